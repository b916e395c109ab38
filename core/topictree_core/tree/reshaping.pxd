# Size control: splits leaves that hold two subjects, merges those that hold one, and regroups them.
#
# Each operation earns a fixed credit of work, and bounded steps are taken while any is left. A step
# is a survey of all leaves, a look at one leaf, or a slice of the sweep that follows a change.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.tree.bisection cimport Bisection
from topictree_core.tree.churn cimport Churn
from topictree_core.tree.grouping cimport Grouping
from topictree_core.tree.likeness cimport Likeness
from topictree_core.tree.sample cimport Sample
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport TreeState


cdef enum Phase:
    IDLE
    CARRYING  # Stale seats are brought up to date, and a split leaf's documents are dealt out.
    SETTLING  # The documents of unsettled topics are resampled.


cdef struct Plan:
    int64_t credit
    int64_t since_survey  # Operations.
    int64_t phase
    int64_t cursor  # The sweep goes down `members`, so a deletion makes it miss none.
    int64_t split_id, offshoot_id  # Of a split in progress, or 0.
    int64_t bias  # With `votes`, a linear rule for which documents go to the offshoot.
    Churn leaf_churn, branch_churn


@cython.final
cdef class Reshaper:
    cdef TreeState tree
    cdef Seating seating
    cdef Sample sample
    cdef Bisection bisection
    cdef Likeness likeness
    cdef Grouping grouping
    cdef Plan plan
    cdef Ints votes  # By a hash of the word.
    cdef double seconds

    cdef int advance(self, int operations) except -1 nogil
    cdef bint step(self) except -1 nogil
    cdef int ceiling(self) noexcept nogil
    cdef double worth(self, double evidence, int documents) noexcept nogil

    cdef int survey(self) except -1 nogil
    cdef int price_merges(self) except -1 nogil
    cdef int cheapest_merge(self, int spared) noexcept nogil
    cdef int merge(self, int leaf) except -1 nogil

    cdef int most_changed(self) noexcept nogil
    cdef int examine(self, int leaf) except -1 nogil
    cdef int split(self, int leaf) except -1 nogil
    cdef bint goes_to_offshoot(self, Ints terms) noexcept nogil

    cdef void start_sweep(self) noexcept nogil
    cdef int sweep(self) except -1 nogil
    cdef int carry(self, int32_t slot, int split, int offshoot) except -1 nogil
