# How alike the leaves are. A leaf's profile is the root of each word's count in it, hashed with a
# sign into a short vector of length 1. With vectors, its direction counts as well.
#
# Within a topic, two leaves are as alike as the cosine of their profiles from that topic's mean.
# Two sets of leaves are as alike as their pairs on average, a leaf weighing the root of its size.

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.store cimport Store


@cython.final
cdef class Likeness:
    cdef Store tree
    cdef Ints leaves  # Those that are shown and have documents, but for people's own.
    cdef Ints places  # By column: its index there, or that of the leaf that it is a part of, or -1.
    cdef Doubles weights  # By leaf.
    cdef Doubles products  # By leaf, then leaf.
    cdef Doubles sums  # By column, then leaf: its products with those under the column, weighted.
    cdef Doubles masses  # By column: the weight of the leaves under it.
    cdef Doubles means, others  # By column: what `compare` gives.
    cdef Doubles scales  # Scratch, and so is the next.
    cdef Ints own

    cdef int measure(self) except -1 nogil
    cdef int sum_up(self) except -1 nogil  # After that, and after each change of shape.
    # For each child of the parent: the weight of its leaves that are not the topic's, and how alike
    # those and the topic's are.
    cdef int compare(self, int topic, int parent) except -1 nogil

    cdef int multiply(self, Ints profiles) except -1 nogil
