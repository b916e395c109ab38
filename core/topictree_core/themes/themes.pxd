# The themes are a hierarchical Dirichlet process, in the words of Teh et al. (2006):
#
#     restaurant     a document; above the documents, a source; and above all, the top
#     table          some words of one document that share a theme
#     dish           a theme's column in the counts. Unlike its id, it is used again.
#     seat           a document's tables, and which of its words are at each
#     concentration  how readily a restaurant opens a table: alpha, kappa and gamma, from below

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Longs
from topictree_core.learner cimport Learner
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.offshoots cimport Offshoots
from topictree_core.themes.shares cimport Tally
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.splits cimport Splits
from topictree_core.themes.visit cimport Visit


@cython.final
cdef class Themes(Learner):
    cdef Franchise franchise
    cdef Visit visit
    cdef Offshoots offshoots
    cdef Splits splits
    cdef Tally tally
    cdef Longs sizes  # Scratch for drawing the concentrations.
    cdef bint exact  # The preset `paper`.
    cdef double strength  # Of the prior on words: each word's if exact, or else as learned.
    cdef int64_t credit  # Below zero while revisits have done more work than arrivals allow.
    cdef int64_t visits  # Since the concentrations were last drawn.
    cdef int64_t spare_ids  # How many may be given out before the next arrival or refinement.

    cdef int seat_newcomer(self, int32_t slot) except -1 nogil
    cdef int revisit(self) except -1 nogil
    cdef int resample(self, int32_t slot) except -1 nogil
    cdef int guard_names(self) except -1 nogil
    cdef double average_length(self) noexcept nogil
    cdef double bounded_strength(self) noexcept nogil
    cdef Smoothing smoothing(self) noexcept nogil
    cdef int begin(self, int32_t slot) except -1 nogil
    cdef int end(self, int32_t slot) except -1 nogil
    cdef void learn_strength(self) noexcept nogil
    cdef int review(self) except -1 nogil
    cdef Tally tally_of(self, slots)
    cdef dict numbers(self)
