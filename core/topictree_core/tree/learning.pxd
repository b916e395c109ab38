from libc.stdint cimport int64_t

from topictree_core.learner cimport RECENT
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.reshaping cimport Reshaper


cdef struct Fits:
    int64_t count  # Of all arrivals so far.
    float latest[RECENT]  # How well the tree explained each, by its number modulo RECENT.
    float lengths[RECENT]  # And its terms.


cdef class TreeLearner(TreeState):
    cdef Scorer scorer
    cdef Seating seating
    cdef Reshaper reshaper  # None under the preset `paper`.
    cdef Fits fits

    cdef double novelty(self, float fit, int length) noexcept nogil
