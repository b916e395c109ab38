# Finds a subject that has just begun and whose documents lie scattered over the tree, so that no
# one leaf has enough of them for a split. It shows as a word far commoner in the latest arrivals
# than in all documents.

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.sample cimport Sample


@cython.final
cdef class Bursts:
    cdef TreeState tree
    cdef Sample sample
    cdef Bisection bisection
    cdef Doubles surprises  # By word of the sample.
    cdef Ints holders  # By column.

    # Puts the subject's documents on side 1 of the bisection, and gives the commonest leaf of
    # those with its word; or 0.
    cdef int find(self) except -1 nogil

    cdef bint widen(self) noexcept nogil
    cdef int weigh_words(self) except -1 nogil
    cdef int scattered_from(self) except -1 nogil
