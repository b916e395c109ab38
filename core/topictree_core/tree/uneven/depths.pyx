"""Where documents stop, and which topics are shown."""

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints


@cython.final
cdef class Depths:
    def __cinit__(self, bint vary):
        self.vary = vary
        self.shortfalls, self.stopped, self.kinds, self.faces = Ints(), Ints(), Ints(), Ints()

    cdef int open(self, int column) except -1 nogil:
        self.stopped.grow((column + 1) * SHORTFALLS)
        self.kinds.grow(column + 1)
        self.faces.grow(column + 1)
        self.kinds.data[column] = self.faces.data[column] = 0
        return 0

    cdef void count(self, int32_t slot, int leaf, int change) noexcept nogil:
        cdef int32_t* documents = stopped_in(self, leaf) + self.shortfalls.data[slot]
        if leaf:
            documents[0] += change
            self.changed |= documents[0] == (change > 0)

    cdef int move(self, int32_t slot, int source, int target) except -1 nogil:
        self.shortfalls.grow(slot + 1)
        self.count(slot, source, -1)
        self.count(slot, target, 1)
        if not target:
            self.shortfalls.data[slot] = 0
        return 0
