# Logarithms and their kin from IEEE arithmetic alone. C libraries round these functions
# differently, and a sampler turns a difference in the last bit into another model.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy


cdef inline double log(double x) noexcept nogil:
    """For a positive, normal x: 2 atanh((m - 1) / (m + 1)) of the mantissa m near 1."""
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    cdef int64_t exponent = <int64_t>(bits - 0x3FE6A09E667F3BCDULL) >> 52
    bits -= <uint64_t>exponent << 52
    memcpy(&x, &bits, 8)
    cdef double s = (x - 1) / (x + 1), z = s * s
    cdef double tail = 1.0 / 9 + z * (1.0 / 11 + z * (1.0 / 13 + z * (1.0 / 15 + z * (1.0 / 17))))
    return exponent * 0.6931471805599453 + 2 * s * (
        1 + z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * tail)))
    )


cdef inline double exp(double x) noexcept nogil:
    """Zero below -700, and capped at exp(700)."""
    if not x > -700:
        return 0
    x = min(x, 700)
    cdef int64_t exponent = <int64_t>(x * 1.4426950408889634 + 1100.5) - 1100
    cdef double r = x - exponent * 0.6931471805599453, scale
    cdef double tail = 1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (
        1.0 / 362880 + r * (1.0 / 3628800 + r * (1.0 / 39916800)))))
    cdef uint64_t bits = <uint64_t>(exponent + 1023) << 52
    memcpy(&scale, &bits, 8)
    return scale * (
        1 + r * (1 + r * (0.5 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * tail)))))
    )


cdef inline double power(double x, double y) noexcept nogil:
    return exp(y * log(x))


cdef inline double lgamma(double x) noexcept nogil:
    """For a positive x: Stirling's series, after stepping x up to where it converges."""
    cdef double steps = 1
    while x < 10:
        steps *= x
        x += 1
    cdef double z = 1 / (x * x)
    cdef double series = (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680)))) / x
    return (x - 0.5) * log(x) - x + 0.9189385332046728 + series - log(steps)


cdef inline double log_rising(double x, int64_t n) noexcept nogil:
    """log(x (x + 1) ... (x + n - 1)), the factor that Dirichlet-multinomials are made of."""
    if n > 12:
        return lgamma(x + n) - lgamma(x)
    cdef double product = 1
    cdef int64_t i
    for i in range(n):
        product *= x + i
    return log(product)


cdef inline uint64_t mix(uint64_t x) noexcept nogil:
    """The SplitMix64 finaliser: every bit of x moves every bit of the result."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline uint64_t absorb(uint64_t digest, uint64_t value) noexcept nogil:
    return mix(digest + 0x9E3779B97F4A7C15ULL + value)


cdef inline uint64_t absorb_double(uint64_t digest, double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return absorb(digest, bits)


cdef inline uint64_t absorb_bytes(
    uint64_t digest, const void* data, Py_ssize_t size
) noexcept nogil:
    cdef const unsigned char* at = <const unsigned char*>data
    cdef uint64_t piece
    cdef Py_ssize_t i
    digest += <uint64_t>size << 56
    while size > 8:
        memcpy(&piece, at, 8)
        digest = absorb(digest, piece)
        at += 8
        size -= 8
    piece = 0
    for i in range(size):
        piece |= <uint64_t>at[i] << (8 * i)
    return absorb(digest, piece)
