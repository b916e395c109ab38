cimport cython
from libc.stdint cimport int64_t

from topictree_core.tree.seating cimport Seating


@cython.final
cdef class StreamSeating(Seating):
    cdef double inertia(self, int leaf, int64_t arrival) noexcept nogil  # In nats.
