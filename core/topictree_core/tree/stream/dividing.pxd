# Looks for parts in a sample of a topic's documents: from a few starts, it moves them between two
# sides. A side's gain is what its documents would score in a child of their own, each left out of
# it, beyond what they score now. That is the scorer's formula, so a part is born and dissolved by
# one measure.
#
# All starts are followed at once, each in two lanes of a vector: its number, and that plus STARTS.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.scoring cimport LANES, Scorer
from topictree_core.tree.store cimport Store


cdef extern from "tree/kernels.h" nogil:
    ctypedef struct Term:
        int32_t word
        float count, weight, rarity, carried


cdef enum:
    STARTS = LANES // 2


cdef struct Member:
    int32_t slot, start, stop  # The last two are positions among the terms.
    int32_t side  # In the best division.
    int32_t lanes  # A bit for each that it is counted in.
    float total, say
    float present  # Its fit where it is.
    float vector_weight, square


cdef struct Side:
    int documents
    double gain, arrivals


@cython.final
cdef class Divider:
    cdef Store tree
    cdef Scorer scorer
    cdef int topic  # The one whose children the sides would be.
    cdef Member* members
    cdef Term* terms
    cdef Py_ssize_t size, member_capacity, term_count, term_capacity
    cdef Ints words  # By number: the slot of each word of the sample.
    cdef Ints numbers  # By slot of a word: its number plus one, or 0.
    cdef Doubles merits, positions  # Scratch, by number and by member.
    cdef Ints rows  # Floats: an axis, and then each member's vector.
    cdef Ints memory  # Of the next two.
    cdef float* counts  # By number, then lane.
    cdef float* sums  # Of the vectors: by dimension, then lane.
    # By lane:
    cdef float documents[LANES]
    cdef float totals[LANES]
    cdef double squares[LANES]  # Of the sums.
    cdef float products[LANES]  # Of those and the vector of the member last scored,
    cdef float scores[LANES]  # and its scores.
    cdef int best  # The start that gave the best division,
    cdef Side sides[2]  # and its sides.

    cdef int begin(self, int topic) except -1 nogil
    cdef int take(self, int32_t slot) except -1 nogil  # Which the scorer has just scored.
    # Leaves the best division in `sides` and in the members, and gives its gain, or -INFINITY.
    # Each side needs so many documents, unless `one_will_do`: then only such sides have a gain.
    # A smaller side of more than `most` would cost an id, and gains less.
    cdef double search(self, double fewest, double most, bint one_will_do) except? -1 nogil
    cdef int take_sides(self) except -1 nogil  # In place of a search: as the members have them.
    cdef int side_for(self) except -1 nogil  # Of one more, which the scorer has just scored.

    cdef float* row(self, int index) noexcept nogil
    cdef int make_room(self) except -1 nogil
    cdef void project(self, int index) noexcept nogil
    cdef void move(self, int index, int lanes) noexcept nogil  # It must just have been projected.
    cdef void score(self, int index) noexcept nogil
    cdef double merit(
        self, Side* sides, double fewest, double most, bint one_will_do, double undivided
    ) noexcept nogil
    cdef void improve(self) noexcept nogil
    cdef void weigh_sides(self, Side* sides) noexcept nogil  # By start, then side.
    cdef void rank_words(self) noexcept nogil
    # Each of these sets a bit of `side` for the members that start on the second side.
    cdef void start_from_words(self) noexcept nogil
    cdef void start_from_ages(self) noexcept nogil
    cdef void start_from_axis(self) noexcept nogil
    cdef void start_from_direction(self) noexcept nogil
