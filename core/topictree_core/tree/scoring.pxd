# Weighs one document against every path, with its levels summed out:
#
#     power * log prior(path) + sum over terms w of weight(w) log(sum over l of theta_l phi_l(w))
#         + vector weight * cosine(the document's vector, the leaf's direction)
#
# A scorer changes nothing in the tree, and holds its own scratch, so each asker makes its own.

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.corpus cimport Document
from topictree_core.random cimport Random
from topictree_core.tree.state cimport MAX_DEPTH, Seat, TreeState


cdef extern from "tree/kernels.h" nogil:
    enum: LANES

    ctypedef struct Summand:
        int32_t column, parent, is_leaf
        float per_count, unseen

    ctypedef struct Scoring:
        const Summand* topics
        int topic_count, width
        const int32_t* counts
        const float* rarity
        const float* weight
        float* mixtures
        float* scores


cdef void run_kernel(const Scoring* job) noexcept nogil


cdef class Advisor:
    """Adds what people have taught to a scorer's scores: see steering/advice.pxd."""
    cdef int advise(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil
    cdef void weigh(self, Scorer scorer) noexcept nogil  # Amends the leaves' `probabilities`.


@cython.final
cdef class Scorer:
    cdef TreeState tree
    cdef Advisor advisor  # None unless the tree has been taught.
    cdef Ints terms  # Of the document last scored.
    cdef Doubles scores  # By column, for leaves.
    cdef Doubles probabilities  # By column, once `weigh` has run.
    cdef Ints levels  # Bytes, as `draw_levels` gives them.
    cdef Ints row  # Floats: the document's vector, as `Directions.read` gives it; and scratch.
    cdef Doubles cosines  # By column, for leaves: with that row.
    cdef double vector_weight  # 0 if the document has no vector.
    cdef Scoring job
    cdef Ints memory  # What `job` points into.
    cdef double strengths[MAX_DEPTH]
    cdef Ints totals  # By column: the words of this document that are counted there.

    cdef int score_text(self, const Document* document, const int8_t* vector) except -1 nogil
    cdef int score_member(self, int32_t slot) except -1 nogil  # Leaves its own counts out.
    cdef int best_leaf(self, int under) noexcept nogil
    cdef int weigh(self) except -1 nogil
    cdef double fit(self, int leaf, int strangers) noexcept nogil
    cdef const uint8_t* draw_levels(self, int leaf, Random* random) except NULL nogil

    cdef int score(self, const Seat* seat, int leaf, const int8_t* vector) except -1 nogil
    cdef int lay_out(self) except -1 nogil
    cdef void gather(self, const Seat* seat) noexcept nogil
    cdef void describe_topics(self) noexcept nogil
    cdef void scale_short_paths(self) noexcept nogil
    cdef void add_priors(self, int leaf) noexcept nogil
    cdef int add_cosines(self, int leaf, const int8_t* vector) except -1 nogil
    cdef double temperature(self) noexcept nogil  # Scores over this are log probabilities.
    cdef double word_weight(self) noexcept nogil
    cdef Summand summand(self, int column, double share) noexcept nogil
