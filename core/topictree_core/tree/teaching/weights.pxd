# What the taught documents say: a linear classifier over the topics that they were taught to.
#
# A document's features are its terms and its cues, weighed by rarity and scaled to length 1, and
# its vector from the centre. Early terms weigh more. Cues are the stop words that it opens with,
# by their numbers: they name no subject, but they tell "how do I" from "why did".
#
# A topic's weights are the sum of the lessons' features, each times the amount that its lesson has
# for that topic. The sums are of integers, and rarity and the centre come in only when they are
# read. So the weights are a pure function of the lessons, and a lesson that is taken out leaves
# none of its words or its vector in them.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t
from libc.string cimport memcpy

from topictree_core.buffers cimport Blobs, Ints, Longs
from topictree_core.corpus cimport Document
from topictree_core.counts cimport WordCounts
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport Store

cdef enum:
    AMOUNTS = 6  # For a lesson's own topic, and against its closest rivals.
    AMOUNT_UNIT = 1024
    MOST_AMOUNT = 32 * AMOUNT_UNIT


cdef struct Lesson:
    int32_t pupil  # A document's slot, or ~n for example n.
    int32_t topic  # The column that it was taught to.
    int32_t tag  # A hash of the categories that the document was last sent with, or 0.
    int32_t is_correction  # Whether a person moved the document there.
    float scale  # What gave its terms length 1 then.
    int32_t columns[AMOUNTS]
    int32_t amounts[AMOUNTS]  # 0 where unused.
    int32_t has_cues  # Whether its document had any when those were found.


cdef struct Lengths:
    double scale  # As in a lesson.
    double square  # Of all of a document's features.


@cython.final
cdef class Weights:
    cdef Store tree
    cdef WordCounts words  # These counts may be below zero.
    cdef Longs sums  # Of the vectors, by column and then dimension.
    cdef Longs totals  # By column: the amounts of those vectors.
    cdef Ints rows  # By column: the sums as floats.
    cdef Ints uses  # By word: the taught documents that have it as a term.
    cdef int64_t all_uses
    cdef Blobs cues  # By slot, in 16 bits each.
    cdef Blobs cue_rows  # By cue: a weight for each column, as far as the last that has had one.
    cdef Ints cue_uses  # By cue: the taught documents that have it.
    cdef int cued  # Those that have any.
    cdef Ints terms  # Scratch.

    cdef int reserve(self) except -1 nogil  # For all of the tree's words and columns.
    # The one routine that changes them. `sign` is 1 or -1.
    cdef int add(
        self, const Lesson* lesson, const Document* document, const int8_t* vector, int sign
    ) except -1 nogil
    # Adds to `pulls`, by column, the product with the document that the scorer has just scored.
    cdef Lengths pull(
        self, Scorer scorer, const uint16_t* cues, bint has_vector, double* pulls
    ) noexcept nogil

    cdef int count_uses(self, const Document* document, int change) except -1 nogil
    cdef int count_cues(self, int32_t slot, int change) except -1 nogil
    # How much more its terms are those of the untaught documents than those of the taught ones. It
    # is left out of both, if it is `counted` in the tree and if it is `taught`.
    cdef double strangeness(self, Ints terms, bint counted, bint taught) noexcept nogil

    cdef void add_vector(self, int column, const int8_t* vector, int amount) noexcept nogil
    cdef int add_cues(self, const Lesson* lesson, int sign) except -1 nogil
    cdef double pull_cues(self, const uint16_t* cues, double* pulls) noexcept nogil


cdef inline const uint16_t* cues_in(Blobs cues, Py_ssize_t index) noexcept nogil:
    """NULL if there are none."""
    return <uint16_t*>cues.data[index] if 0 <= index < cues.size else NULL


cdef inline int put_cues(Blobs all_cues, Py_ssize_t index, bytes cues) except -1:
    if cues:
        memcpy(all_cues.allocate(index, len(cues)), <const char*>cues, len(cues))
    else:
        all_cues.release(index)
    return 0
