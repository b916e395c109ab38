# One price decides whether a topic is born and whether it goes.
#
# Each arrival earns a few visits, which are spent on examining the topic that has changed most or
# waited longest: a sample of its documents is visited. A leaf whose documents lead their runners-up
# by too little is dissolved. Otherwise, if two parts of it would gain the price, it gets them as
# children. The documents of an inner topic, and the unsorted ones, give off a child likewise.
#
# A sweep then deals out the topic's documents, a slice in each operation.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.tree.store cimport Store
from topictree_core.tree.stream.dividing cimport Divider
from topictree_core.tree.stream.grouping cimport Grouper
from topictree_core.tree.stream.visiting cimport Visitor


cdef enum Sweep:
    IDLE
    SETTLING  # Its documents are visited, and may stay.
    DESCENDING  # They go to its children.
    DISSOLVING  # They go anywhere else.
    RISING  # They go to its parent, whose only child it is.


cdef struct Progress:
    int64_t clock  # Arrivals so far, and their worth in refining.
    int64_t regrouped_at
    double credit  # In visits.
    int32_t sweep, topic
    int32_t cursor  # The members before it are still to be looked at.
    int32_t owed  # How many a successor must take to have most of the topic's documents.


@cython.final
cdef class Reshaper:
    cdef Store tree
    cdef Visitor visitor
    cdef Divider divider
    cdef Grouper grouper
    cdef Progress progress
    cdef Ints sample
    cdef int64_t last_id  # That this operation may give out.
    cdef readonly double seconds

    cdef int advance(self, int arrivals) except -1 nogil
    cdef void call_off(self) noexcept nogil  # The sweep, since a person is changing the tree.
    # Of the documents in a topic, or under it too. Gives how many each stands for.
    cdef double draw_sample(self, int topic, bint under) except -1 nogil

    cdef int step(self) except -1 nogil
    cdef double price(self) noexcept nogil
    cdef double least_leaf(self) noexcept nogil
    cdef int most_due(self) noexcept nogil
    cdef int cheapest(self, int spared) noexcept nogil
    cdef bint fold_only_child(self) except -1 nogil
    cdef int examine(self, int topic) except -1 nogil
    cdef double may_give(self, int leaf) noexcept nogil
    cdef bint has_room(self, int topic) noexcept nogil  # for children
    cdef int give_off(self, int topic, double scale) except -1 nogil
    cdef bint give_off_newcomers(self, int topic, double scale) except -1 nogil
    cdef int open_part(self, int topic, int parent, int side, bint hidden) except -1 nogil
    cdef int fill(self, int topic, int side) except -1 nogil
    cdef int movable(self, int side, int parent) noexcept nogil
    cdef int begin_votes(self, int topic) except -1 nogil
    cdef int send(self, int32_t slot, int column) except -1 nogil
    cdef int start_sweep(self, int topic, Sweep sweep) except -1 nogil
    cdef int sweep_on(self) except -1 nogil
    cdef int successor(self) noexcept nogil
