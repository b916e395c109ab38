cimport cython

from topictree_core.tree.seating cimport Seating


@cython.final
cdef class StreamSeating(Seating):
    pass
