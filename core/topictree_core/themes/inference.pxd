cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.corpus cimport Document
from topictree_core.counts cimport WordCounts
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.shares cimport Tally
from topictree_core.themes.smoothing cimport Smoothing

cdef enum:
    CANDIDATES = 16


@cython.final
cdef class Inference:
    cdef Franchise franchise
    cdef WordCounts counts
    cdef Smoothing smoothing
    cdef Ints words, repeats  # The document's different words.

    # By dish.
    cdef Doubles inverse, prior, pull, expected
    cdef Ints lanes  # Its place among the candidates, or CANDIDATES.

    cdef int candidates[CANDIDATES]
    cdef int candidate_count
    cdef float* probabilities  # By word and candidate.
    cdef Py_ssize_t capacity

    cdef int infer(self, const Document* document, Tally tally) except -1 nogil
    cdef int list_words(self, const Document* document) except -1 nogil
    cdef void spread_words(self) noexcept nogil
    cdef void choose_candidates(self) noexcept nogil
    cdef int gather_probabilities(self) except -1 nogil
    cdef int fit(self, Tally tally) except -1 nogil
