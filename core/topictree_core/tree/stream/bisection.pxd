# Looks for two subjects in a sample: from a few starts, it moves documents between two sides.

cimport cython

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.stream.evidence cimport Evidence
from topictree_core.tree.stream.points cimport Points
from topictree_core.tree.stream.sample cimport Sample


@cython.final
cdef class Bisection:
    cdef Sample sample
    cdef Evidence weigher
    cdef Points points
    cdef Ints sides  # By document of the sample: 0 or 1.
    cdef Ints counts  # By word: its occurrences on side 1.
    cdef int documents, terms  # On side 1.
    cdef Ints recent  # By document of the sample: 0 or 1.
    cdef int tallies[2][2]  # Documents, by whether they are recent and then by side.
    cdef Doubles strengths  # By word: the sum of its Beta's parameters.
    cdef Ints best_sides
    cdef Doubles loadings, scales, positions  # Scratch for the principal direction.

    # Ways to divide the sample. The first two say whether they found a division with enough
    # evidence, whose side 1 is the one that would leave. `only_newcomers` admits no other side 1.
    cdef bint search(self, int least_side, bint only_newcomers) except -1 nogil
    cdef bint search_from(self, int count) except -1 nogil  # The first so many, as newcomers.
    cdef int divide_at(self, int leaf) except -1 nogil  # Its documents are side 1.
    cdef int divide_by(self, int word) except -1 nogil  # Those that have it are. `prepare` first.

    cdef int improve(self) noexcept nogil  # Any division, by one pass.

    # About the present sides.
    cdef double evidence(self) except? -1 nogil
    cdef double worth(self, int documents) except? -1 nogil  # If the sample stands for so many.
    cdef bint has_newcomers(self) noexcept nogil  # Whether side 1 came later than the others.
    cdef double recent_share(self, int side) noexcept nogil
    cdef double prior_log_odds(self) noexcept nogil  # Of side 1, for a document as such.
    cdef double log_odds(self, int word) noexcept nogil  # What each of its words adds.

    cdef double merit(self, int least_side, bint only_newcomers) except? -1 nogil
    cdef void count_early(self, int* early) noexcept nogil
    cdef double word_gain(self) except? -1 nogil
    cdef double word_evidence(self, int least) except? -1 nogil
    cdef double price(self) noexcept nogil
    cdef double promise(self) noexcept nogil
    cdef int prepare(self) except -1 nogil
    cdef void tally(self) noexcept nogil
    cdef void move(self, int document) noexcept nogil
    cdef int seed_by_direction(self) except -1 nogil
    cdef void seed_by_age(self) noexcept nogil
    cdef void seed_by_word(self, int word) noexcept nogil
    cdef int telling_word(self) noexcept nogil
