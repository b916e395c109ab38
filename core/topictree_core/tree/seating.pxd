# How a preset seats and resamples documents. The tree calls one of these for each operation.

from libc.stdint cimport int32_t

from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport TreeState


cdef class Seating:
    cdef TreeState tree
    cdef Scorer scorer
    cdef double turmoil  # As the reshaper last measured it.

    # Seats a newcomer, whose words are in the frequencies and which `scorer` has just scored
    # unless the tree has no leaf yet.
    cdef int seat(self, int32_t slot) except -1 nogil
    cdef int resample(self, int32_t slot) except -1 nogil
    cdef int revisit(self) except -1 nogil  # The resampling that one arrival pays for.
    # By how many levels a text would stop short of this leaf, as that scorer has scored it.
    cdef int shortfall(self, Scorer scorer, int leaf) noexcept nogil
    cdef int open_path(self, int column) except -1 nogil  # New topics below it; gives the leaf.
    cdef bint holds_a_name(self, int leaf) noexcept nogil
