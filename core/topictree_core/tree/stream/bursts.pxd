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
    cdef Ints slots  # The documents of the burst that was found.

    cdef int find(self) except -1 nogil  # Gives the leaf that has most of them, or 0.

    cdef int gather(self) except -1 nogil
    cdef int weigh_words(self) except -1 nogil
    cdef int housed(self, int commonest) noexcept nogil
    cdef int commonest_leaf(self) except -1 nogil
