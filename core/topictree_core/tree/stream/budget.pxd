# The reshaper's accounts: the work that it may still do, and the upheaval that it has lately
# caused.
#
# The unit of work is about one term read once. Upheaval is counted over the window of steadiness: a
# tenth as many operations as there are documents.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.tree.state cimport TreeState

cdef enum:
    BINS = 9  # The window is kept in bins, of which the newest is partly filled.

cdef enum Churn:
    NEW_LEAF  # Documents that a split gave another leaf.
    NEW_BRANCH  # Documents that got another inner topic.
    LOST_ID  # Topics that were merged away.
    CHURN_KINDS


cdef struct Accounts:
    int64_t credit
    int64_t age  # Operations since the newest bin began.
    double bins[BINS][CHURN_KINDS]  # The newest first.


@cython.final
cdef class Budget:
    cdef TreeState tree
    cdef Accounts accounts

    cdef void earn(self, int64_t work) noexcept nogil  # What was left unspent is lost.
    cdef void charge(self, int64_t work) noexcept nogil
    cdef void pass_time(self, int operations) noexcept nogil
    cdef void note(self, Churn kind, double amount) noexcept nogil
    cdef double spent(self, Churn kind) noexcept nogil
    cdef double allowance(self, Churn kind) noexcept nogil
    cdef bint may_lose_an_id(self) noexcept nogil
    cdef bint is_recent(self, int32_t slot) noexcept nogil  # Whether it came within the window.
