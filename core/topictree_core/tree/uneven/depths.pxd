# What `variable_depth` adds to a tree whose leaves are all at the deepest level.
#
# Every document still has such a leaf, but it may stop some levels short of it. And a column may
# be hidden, so that no answer shows it. A document is shown in the face of the column that it
# stops at: see showing.pxd.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints

cdef enum:
    SHORTFALLS = 6  # As many as the greatest depth.

cdef enum Kind:
    IS_SHOWN = 1
    IS_WORDLESS = 2  # Its documents have no words but those of the topics above it.
    IS_STOP = 4  # It is there only to hold the documents of a topic above it.
    IS_JUDGED = 8  # Whether it is wordless has been looked into.


@cython.final
cdef class Depths:
    cdef bint vary  # If not, nothing here is used, and all columns are shown.
    cdef bint changed  # Something that decides what is shown may have.
    cdef Ints shortfalls  # By slot: the levels by which it stops short of its leaf.
    cdef Ints stopped  # By leaf, then shortfall: its documents.
    cdef Ints kinds  # By column.
    cdef Ints faces  # By column: the shown one that stands for it.

    cdef int open(self, int column) except -1 nogil
    cdef void count(self, int32_t slot, int leaf, int change) noexcept nogil  # 0 is no leaf.
    cdef int move(self, int32_t slot, int source, int target) except -1 nogil


cdef inline bint has_kind(Depths depths, int column, int kind) noexcept nogil:
    return depths.kinds.data[column] & kind != 0


cdef inline void set_kind(Depths depths, int column, int kind, bint wanted) noexcept nogil:
    depths.changed |= has_kind(depths, column, kind) != wanted
    depths.kinds.data[column] = depths.kinds.data[column] & ~kind | kind * wanted


cdef inline bint is_shown(Depths depths, int column) noexcept nogil:
    return not depths.vary or has_kind(depths, column, IS_SHOWN)


cdef inline int32_t* stopped_in(Depths depths, int leaf) noexcept nogil:
    return depths.stopped.data + leaf * SHORTFALLS
