# How much of their vocabulary two leaves have from the topics above them both.
#
# If each topic adds words of its own, the product of two leaves' profiles is the weight of the
# topics that they share, times a factor for each leaf: its product with the root's profile. Kinship
# is the log of the product without those factors. It is 0 for strangers, which share only the root,
# and more with each further topic that two share. A leaf's kinship with itself counts its own topic
# too. So a topic has words of its own as far as the kinship within it exceeds that with its
# siblings.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Blobs, Doubles, Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.budget cimport Budget


@cython.final
cdef class Kinship:
    cdef TreeState tree
    cdef Budget budget
    cdef Doubles clarities  # By column: the part of a profile's square that is not chance. Stored.
    cdef Ints columns  # The leaves that were measured, as `Similarity` lists them.
    cdef Doubles table  # By two of them.
    cdef Doubles floors  # By one of them: what all share that are under one topic with it.
    cdef double bar  # What a bond needs beyond that.
    cdef double scale  # Of the bars: under 1 if most words are common to all.
    cdef Doubles values  # Scratch, by one of them.
    cdef Ints groups, root  # Scratch.

    cdef int note_profile(self, int leaf, const int32_t* counts, int words) except -1 nogil
    cdef int measure(self, Blobs profiles, const double* products, double unit) except -1 nogil
    # Prepares `bond`, which is positive if two leaves should be under one topic of this level.
    cdef void set_level(self, int level) noexcept nogil
    cdef double bond(self, int one, int other) noexcept nogil
    cdef void find_wordless(self) noexcept nogil

    cdef int guess_factors(self, Blobs profiles, double unit) except -1 nogil
    cdef void fit_factors(self) noexcept nogil
    cdef double usual_step(self) noexcept nogil
    cdef void group_by(self, int level) noexcept nogil
    cdef double beside_others(self, int index) noexcept nogil
    cdef void judge(self, int column, double ratio) noexcept nogil  # Of its own words to the bar.
    cdef int above(self, int column) noexcept nogil
    cdef double own_words(self, int column) noexcept nogil  # NaN if it cannot be told.
