# How a preset seats and resamples documents. The tree calls one of these for each operation.

from libc.stdint cimport int32_t

from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport Store


cdef class Seating:
    cdef Store tree
    cdef Scorer scorer

    # Seats a newcomer, whose words are in the frequencies and which `scorer` has just scored.
    cdef int seat(self, int32_t slot) except -1 nogil
    cdef int resample(self, int32_t slot) except -1 nogil
    cdef int revisit(self) except -1 nogil  # The resampling that one arrival pays for.
