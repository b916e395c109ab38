# How new a document is: the share of the latest arrivals that the tree explained better.

cimport cython
from libc.stdint cimport int64_t

from topictree_core.learner cimport RECENT
from topictree_core.tree.scoring cimport Scorer


cdef struct Fits:
    int64_t count  # Of all arrivals so far.
    float latest[RECENT]  # How well the tree explained each, by its number modulo RECENT.
    float lengths[RECENT]  # And its terms.


@cython.final
cdef class Novelty:
    cdef Fits fits

    # Both are of the text that was just scored. It had so many more words that are not known.
    cdef double of(self, Scorer scorer, int strangers) noexcept nogil
    cdef void note(self, Scorer scorer) noexcept nogil
