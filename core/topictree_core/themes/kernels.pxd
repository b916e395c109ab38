# The inner loops. Sums run in four fixed lanes, so that vector and plain code give the same bits.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from topictree_core.counts cimport Entry, Row


cdef inline double row_dot(const Row* row, const double* weights) noexcept nogil:
    """The sum over the dishes k of count(k) * weights[k]."""
    cdef const Entry* entry = row.entries
    cdef const Entry* end = entry + row.size
    cdef double a = 0, b = 0, c = 0, d = 0
    while end - entry >= 4:
        a += entry[0].count * weights[entry[0].column]
        b += entry[1].count * weights[entry[1].column]
        c += entry[2].count * weights[entry[2].column]
        d += entry[3].count * weights[entry[3].column]
        entry += 4
    while entry < end:
        a += entry.count * weights[entry.column]
        entry += 1
    return (a + b) + (c + d)


cdef inline double total_of(const double* values, int size) noexcept nogil:
    """Trailing zeros do not change it."""
    cdef double[4] lanes = [0, 0, 0, 0]
    cdef int block, lane
    for block in range(size // 4):
        for lane in range(4):
            lanes[lane] += values[4 * block + lane]
    for lane in range(size % 4):
        lanes[lane] += values[size - size % 4 + lane]
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])


cdef inline double rising(double x, int pairs) noexcept nogil:
    """x (x + 1) ... (x + n - 1) for n = 2 pairs, with the i-th and the i-th last taken together."""
    cdef double ends = x * (x + (2 * pairs - 1)), product = ends
    cdef int i
    for i in range(1, pairs):
        product *= ends + i * (2 * pairs - 1 - i)
    return product


cdef inline void divide_by_rising(
    double* values, const double* counts, double start, int terms, int size
) noexcept nogil:
    """values[k] /= x (x + 1) ... (x + terms - 1), where x = counts[k] + start and terms < 32.

    Each bit of `terms` has a loop of its own, whose fixed length lets it be vectorised.
    """
    cdef int k
    if terms & 16:
        for k in range(size):
            values[k] /= rising(counts[k] + start, 8)
    if terms & 8:
        for k in range(size):
            values[k] /= rising(counts[k] + (start + (terms & 16)), 4)
    if terms & 4:
        for k in range(size):
            values[k] /= rising(counts[k] + (start + (terms & 24)), 2)
    if terms & 2:
        for k in range(size):
            values[k] /= rising(counts[k] + (start + (terms & 28)), 1)
    if terms & 1:
        for k in range(size):
            values[k] /= counts[k] + (start + (terms & 30))


cdef inline void carry_exponents(double* values, int64_t* exponents, int size) noexcept nogil:
    """Brings each positive value into [1, 2), and adds the power of two to its exponent."""
    cdef uint64_t bits
    cdef int k
    for k in range(size):
        memcpy(&bits, &values[k], 8)
        exponents[k] += <int64_t>(bits >> 52) - 1023
        bits = bits & 0x000FFFFFFFFFFFFFULL | 0x3FF0000000000000ULL
        memcpy(&values[k], &bits, 8)


cdef inline double power_of_two(int64_t exponent) noexcept nogil:
    """For an exponent up to 0. Zero below -500."""
    cdef uint64_t bits = <uint64_t>(exponent + 1023) << 52 if exponent >= -500 else 0
    cdef double value
    memcpy(&value, &bits, 8)
    return value
