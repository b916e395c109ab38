# The inner loops. Sums run in four fixed lanes, so that vector and plain code give the same bits.

from libc.stdint cimport int64_t

from topictree_core.counts cimport Entry, Row


cdef extern from "themes/kernels.h" nogil:
    ctypedef struct Walk:
        double sum
        int count

    int widest_kernel  # Each module has its own.
    Walk walk(const Entry* entries, int size, const double* weights, int dish)
    int favour(double* scores, const Entry* entries, int size, double scale, int dish)
    void invert(double* inverse, const double* words, double prior, int size)
    void blend_counts(
        double* blended, double a, const double* local, double b, const double* top, int size
    )
    void weigh_dishes(
        double* pull, const double* inverse, const double* seated,
        double a, const double* local, double b, const double* top, int size,
    )
    void divide_by_rising(double* values, const double* counts, double start, int terms, int size)
    void carry_exponents(double* values, int64_t* exponents, int size)
    void restore_exponents(double* values, const int64_t* exponents, int size)
    double power_of_two(int64_t exponent)


cdef inline double row_dot(const Row* row, const double* weights) noexcept nogil:
    return walk(row.entries, row.size, weights, -1).sum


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
