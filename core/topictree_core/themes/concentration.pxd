# The concentration c of some Chinese restaurants, given their seating and a Gamma(1, rate) prior:
#
#     p(c | seating)  ~  exp(-rate c) c^tables / product over restaurants of c (c+1) ... (c+n-1)
#
# Restaurants of one size count as one term, so a draw costs the same for a million documents.

from libc.stdint cimport int64_t

from topictree_core.maths cimport exp, log, log_rising
from topictree_core.random cimport Random, uniform


cdef struct Restaurants:
    double rate
    int64_t tables
    const int64_t* sizes  # In pairs: a number of customers, and how many restaurants have it.
    Py_ssize_t pairs


cdef inline bint is_concentration(double value) noexcept nogil:
    return 1e-6 <= value <= 1e6


cdef inline double log_density(const Restaurants* restaurants, double x) noexcept nogil:
    """Of x = log c."""
    cdef double c = exp(x), total = (restaurants.tables + 1) * x - restaurants.rate * c
    cdef Py_ssize_t i
    for i in range(restaurants.pairs):
        total -= restaurants.sizes[2 * i + 1] * log_rising(c, restaurants.sizes[2 * i])
    return total


cdef inline double draw_concentration(
    Random* random, const Restaurants* restaurants, double present
) noexcept nogil:
    """One step of slice sampling on log c, shrinking a window placed at random (Neal, 2003)."""
    cdef double start = log(present), width = 0.5 + 50.0 / (10 + restaurants.tables), x
    cdef double level = log_density(restaurants, start) + log(uniform(random))
    cdef double low = start - width * uniform(random), high = low + width
    while high - low > 1e-9:
        x = low + (high - low) * uniform(random)
        if is_concentration(exp(x)) and log_density(restaurants, x) > level:
            return exp(x)
        if x < start:
            low = x
        else:
            high = x
    return present
