# A SplitMix64 stream. Its whole state is one integer, which snapshots and digests hold.

from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from topictree_core.maths cimport exp, log, mix


cdef struct Random:
    uint64_t state


cdef inline uint64_t random_bits(Random* random) noexcept nogil:
    random.state += 0x9E3779B97F4A7C15ULL
    return mix(random.state)


cdef inline double uniform(Random* random) noexcept nogil:
    """Strictly between 0 and 1."""
    return (<long long>(random_bits(random) >> 12) + 0.5) * (1.0 / 4503599627370496.0)


cdef inline int below(Random* random, int limit) noexcept nogil:
    return <int>(((random_bits(random) >> 32) * <uint64_t>limit) >> 32)


cdef inline int choose(Random* random, const double* weights, int size) noexcept nogil:
    """An index in proportion to its weight. At least one weight must be positive."""
    cdef double left = 0
    cdef int i, last = 0
    for i in range(size):
        left += weights[i]
    left *= uniform(random)
    for i in range(size):
        if weights[i] > 0:
            last = i
            left -= weights[i]
            if left < 0:
                break
    return last


cdef inline double normal(Random* random) noexcept nogil:
    """Marsaglia's polar method."""
    cdef double x = 0, y, radius = 1
    while radius >= 1:
        x = 2 * uniform(random) - 1
        y = 2 * uniform(random) - 1
        radius = x * x + y * y
    return x * sqrt(-2 * log(radius) / radius)


cdef inline double gamma(Random* random, double shape) noexcept nogil:
    """A Gamma(shape, 1) draw by the method of Marsaglia and Tsang."""
    cdef double boost = 1, x, v
    if shape < 1:
        boost = max(exp(log(uniform(random)) / shape), 1e-300)
        shape += 1
    shape -= 1.0 / 3
    while True:
        x = normal(random)
        v = 1 + x / sqrt(9 * shape)
        v = v * v * v
        if v > 1e-300 and log(uniform(random)) < 0.5 * x * x + shape * (1 - v + log(v)):
            return boost * shape * v


cdef inline double beta(Random* random, double a, double b) noexcept nogil:
    cdef double x = gamma(random, a)
    return x / (x + gamma(random, b))
