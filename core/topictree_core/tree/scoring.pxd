# Weighs one document against every path of the tree.
#
# Its words come from the topics along a path, in fixed shares. So for each topic t and word w,
#
#     mixture(t, w) = (1 - own share) mixture(parent, w) + own share (rest + topic share phi / u)
#
# where phi is the word's share of all that is counted under t, and u its share of the collection.
# A topic's fit is the weighted sum of log mixture over the terms, plus a weight times the cosine of
# the document's vector with the directions along the path. A path's score is its last topic's fit,
# blended with its first one's, plus a power of the nested-CRP prior.
#
# A scorer changes nothing in the tree, and holds its own scratch, so each asker makes its own.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.corpus cimport Document
from topictree_core.tree.store cimport Store


cdef extern from "tree/kernels.h" nogil:
    enum: LANES
    int widest_kernel

    ctypedef struct Summand:
        int32_t column, parent
        float carry, per_count, unseen

    ctypedef struct Scoring:
        const Summand* topics
        int topic_count, width
        float* cells
        const float* rarity
        const float* weight
        float* scores

    float quick_log(float x)


cdef void run_kernel(const Scoring* job) noexcept nogil
# Room for so many columns and words, with the counts, rarities and weights at zero.
cdef int lay_out_job(Scoring* job, Ints memory, Py_ssize_t columns, int words) except -1 nogil


cdef class Advisor:
    """Adds what people have taught to a scorer's scores: see teaching/advice.pxd."""
    cdef int advise(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil
    cdef void weigh(self, Scorer scorer) noexcept nogil  # Amends the ends' `probabilities`.


@cython.final
cdef class Scorer:
    cdef Store tree
    cdef Advisor advisor  # None unless the tree has been taught.
    # Of the document last scored:
    cdef const Document* document
    cdef Ints terms
    cdef double word_weight, vector_weight  # The latter is 0 if it has no vector.
    cdef double say  # A score over this is a mean, so that a long text counts for no more.
    cdef Ints row  # Floats: its vector, as `Directions.read` gives it.
    cdef Ints ends  # The columns where its path could end.
    # By column:
    cdef Doubles fits, cosines  # With the levels above blended in.
    cdef Doubles scores  # For the ends.
    cdef Doubles probabilities  # Of all paths through it, once `weigh` has run.
    cdef Doubles tops  # Scratch.
    # What follows holds for every document of one home, until the tree changes:
    cdef int64_t version
    cdef int home, sorted_ends  # The latter leaves out the root.
    cdef Doubles totals  # Its counts, with those under it.
    cdef Doubles priors, chances  # The latter is scratch.
    cdef Ints summands, places  # The latter is by column: its index in the former.
    cdef double strength  # Of the prior on a topic's words.
    cdef Scoring job
    cdef Ints memory  # What `job` points into.

    cdef int score_text(self, const Document* document, const int8_t* vector) except -1 nogil
    cdef int score_member(self, int32_t slot) except -1 nogil  # Leaves its own counts out.
    cdef int score_words(self, int32_t slot) except -1 nogil  # Only fills `job`, from `terms`.
    cdef int best_end(self, int under) noexcept nogil  # NOWHERE if it has none that is open.
    cdef int weigh(self) except -1 nogil
    cdef double fit(self, int column) noexcept nogil  # As a mean.
    cdef double temperature(self) noexcept nogil  # Scores over this are log probabilities.

    cdef int score(self, int32_t slot, const int8_t* vector) except -1 nogil
    cdef int prepare(self, int home) except -1 nogil
    cdef void weigh_paths(self, int home) noexcept nogil
    cdef void describe(self, int column, double total) noexcept nogil
    cdef void sum_subtrees(self, int home) noexcept nogil
    cdef void read_layers(self, int32_t slot) noexcept nogil
    cdef int score_paths(self, int home, const int8_t* vector) noexcept nogil  # Gives the best.
    cdef void score_root(self, int home, int best) noexcept nogil
