# The Dirichlet prior on a theme's words. It gives word w the pseudo-count
#
#     flat + slope * (the tokens of w in all documents),
#
# and these add up to `total`. The preset `paper` has no slope.

from topictree_core.counts cimport Row, WordCounts


cdef struct Smoothing:
    double flat
    double slope
    double total


cdef inline double pseudo_count(const Smoothing* smoothing, const Row* row) noexcept nogil:
    return smoothing.flat + smoothing.slope * row.frequency


cdef inline Smoothing symmetric_smoothing(WordCounts counts, double eta) noexcept nogil:
    return Smoothing(eta, 0, eta * max(counts.distinct, 1))


cdef inline Smoothing centred_smoothing(
    WordCounts counts, double strength, double average_length
) noexcept nogil:
    """`strength` words in the collection's proportions, and a little more of every word.

    Without the flat part, one rare word would tie two short texts together more firmly than their
    subject does. In a long text the other words outvote it, so there the flat part fades.
    """
    cdef double distinct = max(counts.distinct, 1)
    cdef double flat_total = min(distinct / 30, 3000 / average_length)
    return Smoothing(flat_total / distinct, strength / max(counts.tokens, 1), strength + flat_total)
