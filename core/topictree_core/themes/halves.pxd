# Groups of words, each on one of two sides that stand for two dishes. A group draws its side as a
# table draws its dish, in proportion to
#
#     (the other groups on that side) * (the probability of its words, given theirs).
#
# This is the restricted Gibbs scan of Jain and Neal (2004). It has counts of its own, so a split
# can be tried without touching the model.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.counts cimport WordCounts
from topictree_core.random cimport Random
from topictree_core.themes.smoothing cimport Smoothing


@cython.final
cdef class Halves:
    cdef WordCounts counts
    cdef Smoothing smoothing
    cdef Ints numbers  # By word: its place in `words` plus one, or 0.
    cdef Ints words  # The different ones, in order of first appearance.
    cdef Doubles pseudo  # By place in `words`.
    cdef Ints seen  # By place in `words`, and then by side.
    cdef Ints tokens  # As places in `words`, group by group.
    cdef Ints ends, sides  # By group.
    cdef int anchors[2]  # By side: the group that never leaves it.
    cdef int64_t groups[2]
    cdef int64_t totals[2]

    cdef int clear(self, Smoothing smoothing) except -1 nogil
    cdef int add_word(self, int32_t word) except -1 nogil
    cdef int end_group(self, int side) except -1 nogil
    cdef void put(self, int group, int side) noexcept nogil
    # Draws the side of all but the anchors or, given `targets`, takes those.
    # Gives the log probability of the draws.
    cdef double scan(self, Random* random, const int32_t* targets) noexcept nogil
    # The log probability of the words and of the groups' seating, less that with all on one side.
    cdef double gain(self, double gamma) noexcept nogil

    cdef void count(self, int group, int side, int change) noexcept nogil
    cdef double log_odds(self, int group) noexcept nogil
