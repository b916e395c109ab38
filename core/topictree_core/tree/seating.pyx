"""What the tree asks of a preset."""

from libc.stdint cimport int32_t

from topictree_core.tree.scoring cimport Scorer


cdef class Seating:
    def __init__(self, Scorer scorer not None):
        self.tree, self.scorer = scorer.tree, scorer

    cdef int seat(self, int32_t slot) except -1 nogil:
        return 0

    cdef int resample(self, int32_t slot) except -1 nogil:
        return 0

    cdef int revisit(self) except -1 nogil:
        return 0
