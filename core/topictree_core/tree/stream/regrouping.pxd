# Groups the topics of each level under parents, so that siblings are alike.
#
# It climbs the sum, over pairs of leaves under one parent, of weight * weight * (cosine - bar),
# where a weight is the root of a leaf's size. It moves one topic, merges two parents or divides
# one. Nodes change at once, and seats go stale.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.similarity cimport Similarity


cdef struct Change:
    double gain
    int source  # The parent that gives.
    int target  # The parent that takes, or -1 for a new one.
    int child  # The index of the one child that goes, or ALL, or PART for those marked in `part`.


@cython.final
cdef class Regrouper:
    cdef TreeState tree
    cdef Similarity similarity
    cdef Budget budget
    cdef int level, size  # Of the parents; and the number of their children.
    cdef Ints children  # Columns.
    cdef Doubles bonds  # size by size: what each pair of children adds when they are siblings.
    cdef Doubles weights  # By child.
    cdef Doubles pulls  # By child, then by parent's column: its bonds with that parent's children.
    cdef Ints part, best_part, owners

    cdef int regroup(self) except -1 nogil  # Gives the number of changes.
    cdef double bar(self) noexcept nogil
    cdef int bind(self) except -1 nogil
    cdef int sum_pulls(self) except -1 nogil
    cdef Change best_move(self, double allowed, bint has_room) noexcept nogil
    cdef int upheaval(self, int child) noexcept nogil
    cdef int leaving_side(self, int parent) noexcept nogil
    cdef Change best_merge(self) noexcept nogil
    cdef Change best_division(self, double allowed) noexcept nogil
    cdef bint take_part(self, int side, double allowed) noexcept nogil
    cdef double divide(self, int parent) noexcept nogil
    cdef int apply(self, Change change) except -1 nogil
    cdef int adopt(self, int column, int parent) except -1 nogil
    cdef bint came_apart(self, int column, int other) noexcept nogil  # By longer than youth lasts.
    cdef bint swamps(self, int parent, int more) noexcept nogil
    cdef int parent_of(self, int child) noexcept nogil
    cdef double pull(self, int child, int parent) noexcept nogil
