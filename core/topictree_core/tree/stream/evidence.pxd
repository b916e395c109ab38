# The evidence, in nats, that two sets of documents are about different things.
#
# If they are not, each word's occurrences fall on the two sides as all terms do: binomially. If
# they are, a word has a share of its own, drawn from a Beta around that one. This is the ratio of
# the collapsed joints of two topics and of one, with the prior centred on the two sets' own
# frequencies. No one strength of that prior suits all text, so words are of a few kinds, from
# telling to neutral, whose proportions are fitted.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles

cdef enum:
    KINDS = 4
    SMALL = 16  # Words with the same two counts, both below this, are weighed once.


cdef struct Case:
    double words  # How many have these counts.
    double likelihoods[KINDS]  # Relative to the best kind's.


@cython.final
cdef class Evidence:
    cdef Doubles memory
    cdef Case* cases
    cdef int size
    cdef double share  # Of all terms, on side 1.

    # For each word, its occurrences on side 1 and on both. One with under `least` says nothing.
    cdef double weigh(
        self, const int32_t* ones, const int32_t* totals, int words, int least
    ) except? -1 nogil
    cdef double add_case(self, int one, int zero, int words) noexcept nogil
    cdef double fit_kinds(self) noexcept nogil
