# Looks for two subjects in a sample, and weighs the evidence that two sides differ.
#
# If they do not, each word's occurrences fall on the two sides as all terms do: binomially. If they
# do, a word has a share of its own, drawn from a Beta around that one. This is the ratio of the
# collapsed joints of two topics and one, with the prior centred on the sample's own frequencies.

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.sample cimport Sample


@cython.final
cdef class Bisection:
    cdef Sample sample
    cdef Ints sides  # By document of the sample: 0 or 1.
    cdef Ints counts  # By word: its occurrences on side 1.
    cdef int documents, terms  # On side 1.
    cdef Doubles strengths  # By word: the sum of its Beta's parameters.
    cdef Ints best_sides
    cdef Doubles loadings, scales, positions  # Scratch for the principal direction.
    cdef long long work  # Terms read, for the reshaper's accounts.

    # Both give the evidence in nats. After `search`, side 1 is the smaller.
    cdef double search(self, int least_side) except? -1 nogil
    cdef double compare(self, int leaf) except? -1 nogil  # One leaf's documents against the rest.
    # How much a word, or with -1 a document as such, speaks for side 1.
    cdef double log_odds(self, int word) noexcept nogil

    cdef int prepare(self) except -1 nogil
    cdef void tally(self) noexcept nogil
    cdef void move(self, int document) noexcept nogil
    cdef int improve(self) noexcept nogil
    cdef double evidence(self) noexcept nogil
    cdef int seed_by_direction(self) except -1 nogil
    cdef void seed_by_age(self) noexcept nogil
    cdef int seed_by_word(self) except -1 nogil
