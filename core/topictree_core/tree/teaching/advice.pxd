# Adds the teaching to a scorer's scores.
#
# A topic's class is its keeper: the nearest at or above it that was made or taught, or else the
# root. Within a class, the tree chooses among the paths as ever. Between classes, it is by
#
#     margin = pull of the weights - tree weight * (how much less likely the tree finds the class)
#
# and a bias for the classes that are outside all made topics.

cimport cython
from libc.stdint cimport int8_t, int32_t, uint16_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.scoring cimport Advisor, Scorer
from topictree_core.tree.store cimport Store
from topictree_core.tree.teaching.weights cimport Lengths, Lesson, Weights


cdef struct Calibration:  # See calibrating.pyx.
    double sharpness  # Times the margins, it gives log probabilities.
    double bias
    double redundancy  # The part of a lesson's share that others would have made up for.
    double first_lead  # The mean lead of a new lesson's topic over its best rival.
    # The recent shares that went outside the made topics, of the untaught arrivals; and that would
    # have, of the lessons.
    double outside, strays
    double tagged  # The share of the last few arrivals that were taught.
    # Its mean square, over the untaught arrivals. If they came among taught ones, their having no
    # tag says something. If they came later, their words differ by the mere passing of time.
    double passed_over
    double studies, firsts, untaught  # How many each mean is of, up to a bound.


cpdef enum Hint:  # What is known of a document and a new topic, short of a lesson.
    BROUGHT = 1  # It was found for the topic.
    LEFT = 2  # It was not, though it may be near.
    REJECTED = 3  # A person said that it does not belong. This alone binds the learner.


@cython.final
cdef class Lessons:
    """All that an advisor reads."""
    cdef Store tree
    cdef Weights weights
    cdef Calibration calibration
    cdef Ints memory  # The lessons, in a repeatable order.
    cdef int size
    cdef Ints places  # By slot: the index of the document's lesson plus one, or 0.
    # Each hint is kept as a lesson with one amount, and has its kind for a tag.
    cdef Ints hints
    cdef int hint_count
    cdef Ints hinted, rejected  # By slot: how many hints it has, and how many of those bind.

    cdef Lesson* hint(self, int index) noexcept nogil
    cdef Lesson* at(self, int index) noexcept nogil  # Valid until one is added or dropped.
    cdef Lesson* of(self, int32_t slot) noexcept nogil  # NULL if it has none.


@cython.final
cdef class Advice(Advisor):
    cdef Lessons lessons
    cdef Store tree
    cdef bint seats  # A text, which has no slot, is then an arrival that the tree has counted.
    cdef int topic  # The one that it must go under.
    cdef const uint16_t* cues  # Those that it has.
    cdef bint idle  # Nothing is taught or made, so the scores were left alone.
    cdef Lengths lengths
    cdef Ints classes  # Those in which a path may end.
    cdef Doubles pulls, bests, margins, sums  # By column, for classes.

    # Without the bias. A text has a slot below zero.
    cdef int measure(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil
    cdef void heed_rejections(self, int32_t slot) noexcept nogil
    cdef void add_bias(self, Scorer scorer, bint counted, bint taught) noexcept nogil
    cdef int best_class(self) noexcept nogil
