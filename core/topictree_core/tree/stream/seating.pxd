cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.tree.seating cimport Seating


@cython.final
cdef class StreamSeating(Seating):
    cdef int settle(self, int32_t slot, int own, int leaf) except -1 nogil  # `own` is 0 at first.
    cdef double inertia(self, int leaf, int64_t arrival) noexcept nogil  # In nats.
