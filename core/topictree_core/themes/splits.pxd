# Moves of many tables at once: a dish splits in two, or two merge (Wang and Blei, 2012).
#
# What moves is a group of tables. For the exact moves it is a customer of the top restaurant: a
# table of a document with no source, or all those at one table of a source. Nothing here outlasts
# a move but `work`.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.learner cimport Learner
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.halves cimport Halves
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.visit cimport Visit


cdef struct Found:  # A document's table that serves one of the dishes.
    int32_t slot, table, dish
    int32_t source, source_table  # Both 0 if it is a group by itself.
    int64_t sequence
    int32_t group


@cython.final
cdef class Splits:
    cdef Visit visit
    cdef Franchise franchise
    cdef Halves halves
    cdef Found* found
    cdef Py_ssize_t found_size, found_capacity
    cdef Ints present  # By group: whether it serves the second dish.
    cdef int64_t work  # Of the latest move, in the units of `Visit.work`.

    # One step of Metropolis and Hastings, on themes that no person has named or merged.
    cdef int split_or_merge(self, Learner learner, Smoothing s) except -1 nogil
    # Gives a new dish to the tables of a subject that has crept into this one. It is not exact.
    cdef int part_latecomers(self, Learner learner, Smoothing s, int dish) except -1 nogil

    cdef int split(self, Learner learner, Smoothing s, int dish) except -1 nogil
    cdef int merge(self, Learner learner, Smoothing s, int dish, int second) except -1 nogil
    cdef int draw_dish(self, Learner learner, int other) noexcept nogil
    cdef int find(self, Learner learner, int dish, int second, int stride) except -1 nogil
    cdef int seat_at_sources(self, Learner learner) except -1 nogil
    cdef int gather(self, Learner learner, Smoothing s, int second) except -1 nogil
    cdef void launch(self, Learner learner, int first, int second) noexcept nogil
    cdef int move_side(self, Learner learner, int side, int dish) except -1 nogil
