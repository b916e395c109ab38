# The Dirichlet prior on a theme's words. It gives word w the pseudo-count
#
#     flat + slope * (the tokens of w in all documents),
#
# and these add up to `total`. A symmetric prior has no slope, and a centred one no flat part.

from topictree_core.counts cimport Row


cdef struct Smoothing:
    double flat
    double slope
    double total


cdef inline double pseudo_count(const Smoothing* smoothing, const Row* row) noexcept nogil:
    return smoothing.flat + smoothing.slope * row.frequency
