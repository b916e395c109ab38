# The reshaper's accounts: the work that it may still do, and how much it may still change.
#
# The unit of work is about one term read once. Splits and merges of leaves are paid for by the
# leaves' growth, since only that brings new evidence about them: a flood into one leaf earns next
# to nothing. Young leaves are paid by the collection's growth, so a subject that comes late is cut
# only as finely as its share warrants. Moves between parents are counted over a window of a tenth
# as many operations as there are documents.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.tree.state cimport TreeState

cdef enum:
    BINS = 9  # The window is kept in bins, of which the newest is partly filled.


cdef struct Accounts:
    int64_t credit
    int64_t reopened  # When `granularity` last changed, which makes every topic young again.
    int64_t age  # Operations since the newest bin began.
    double moved[BINS]  # Documents that got another inner topic. The newest bin first.
    double reshapes[2]  # The splits and merges that may be made: of established leaves, and young.


@cython.final
cdef class Budget:
    cdef TreeState tree
    cdef Accounts accounts

    cdef void earn(self, int64_t work) noexcept nogil  # What was left unspent is lost.
    cdef void charge(self, int64_t work) noexcept nogil
    cdef void note_growth(self, int leaf) noexcept nogil  # By one document.
    cdef bint may_reshape(self, int leaf) noexcept nogil
    cdef void note_reshape(self, int leaf) noexcept nogil
    cdef void pass_time(self, int operations) noexcept nogil
    cdef void note_moved(self, int documents) noexcept nogil
    cdef double may_move(self) noexcept nogil  # So many documents.
    cdef void reopen(self) noexcept nogil
    # A young topic changes readily, and an established one seldom.
    cdef bint is_young(self, int column) noexcept nogil
    # For splits and merges a leaf of short texts is young for longer, as they bring less evidence.
    cdef bint is_forming(self, int leaf) noexcept nogil
    cdef int64_t age(self, int column) noexcept nogil
    cdef bint yields_to(self, int column, int other) noexcept nogil  # Which would go in a merge.
    cdef bint is_lately(self, int64_t time) noexcept nogil
    cdef bint is_recent(self, int32_t slot) noexcept nogil  # Whether it came within the window.
