# How alike the leaves are, from a sample of each: the cosine of (p(w | leaf) - u(w)) / sqrt(u(w)).

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.sample cimport Sample
from topictree_core.tree.state cimport TreeState


@cython.final
cdef class Likeness:
    cdef TreeState tree
    cdef Sample sample
    cdef int size  # The number of leaves, which are indexed as in `leaf_columns` when measured.
    cdef Ints columns
    cdef Doubles cosines  # size by size
    cdef Ints firsts  # Each leaf's first document in the sample, and then the end.
    cdef Ints slots, cursors, counts, holders  # Scratch.
    cdef Doubles shares, means
    cdef long long work

    cdef int measure(self) except -1 nogil
    cdef int draw(self) except -1 nogil
    cdef int multiply(self) except -1 nogil
    cdef int normalise(self) except -1 nogil
