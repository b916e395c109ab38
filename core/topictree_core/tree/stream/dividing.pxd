# Looks for parts in a sample of a topic's documents: from a few starts, it moves them between two
# sides. A side's gain is what its documents would score in a child of their own, each left out of
# it, beyond what they score now. That is the scorer's formula, so a part is born and dissolved by
# one measure.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport Store


cdef struct Term:
    int32_t word  # Its number in the sample.
    float count, weight, rarity
    float carried  # The part of a child's mixture that does not depend on its counts.


cdef struct Member:
    int32_t slot, start, stop  # The last two are positions among the terms.
    int32_t side, best_side
    float total, say
    float present  # Its fit where it is.
    float vector_weight, square


cdef struct Side:
    int documents
    double total, gain, arrivals
    double square  # Of the sum of its vectors.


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
    cdef Doubles counts  # By number, then side.
    cdef Doubles merits, positions  # Scratch, by number and by member.
    cdef Ints rows  # Floats: each side's sum of vectors, and then each member's vector.
    cdef Side sides[2]

    cdef int begin(self, int topic) except -1 nogil
    cdef int take(self, int32_t slot) except -1 nogil  # Which the scorer has just scored.
    # Leaves the best division in `sides` and in the members, and gives its gain, or -INFINITY.
    # Each side needs so many documents, unless `one_will_do`: then only such sides have a gain.
    # A smaller side of more than `most` would cost an id, and gains less.
    cdef double search(self, double fewest, double most, bint one_will_do) except? -1 nogil
    cdef bint came_later(self, int side) noexcept nogil  # Than the other, as a surge.
    cdef int side_for(self) except -1 nogil  # Of one more, which the scorer has just scored.

    cdef float* row(self, int index) noexcept nogil
    cdef void count(self, int index, int change) noexcept nogil
    cdef void recount(self) noexcept nogil
    cdef double score(self, int index, int side) noexcept nogil
    cdef double merit(
        self, double fewest, double most, bint one_will_do, double undivided
    ) noexcept nogil
    cdef void improve(self) noexcept nogil
    cdef void weigh_sides(self) noexcept nogil
    cdef void rank_words(self) noexcept nogil
    cdef bint start(self, int number) noexcept nogil
    cdef bint start_from_word(self) noexcept nogil
    cdef void start_from_age(self, bint recent) noexcept nogil
    cdef void start_from_axis(self) noexcept nogil
    cdef void start_from_direction(self) noexcept nogil
