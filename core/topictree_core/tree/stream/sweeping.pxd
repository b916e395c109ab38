# After a change of shape, two passes go over the documents of the unsettled topics, in slices.
# The first brings stale seats up to date and deals out a split leaf's documents. The second
# resamples them. The shape does not change again until both have ended.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget


cdef enum Phase:
    IDLE
    CARRYING
    SETTLING


cdef struct Progress:
    int64_t phase
    int64_t cursor  # It goes down `members`, so a deletion makes it miss none.
    int64_t split_id, offshoot_id  # Of a split in progress, or 0.
    int64_t latest  # So many of the latest arrivals are resampled too, wherever they are.
    int64_t bias  # With `votes`, a linear rule for which documents go to the offshoot.


@cython.final
cdef class Sweeper:
    cdef TreeState tree
    cdef Seating seating
    cdef Budget budget
    cdef Progress progress
    cdef Ints row  # Scratch for a vector.
    cdef Ints votes  # By a hash of the word.

    cdef void start(self) noexcept nogil
    cdef int deal_out(self, int leaf, int offshoot, Bisection bisection) except -1 nogil
    cdef bint may_move(self, int32_t slot, int leaf) noexcept nogil
    cdef int advance(self) except -1 nogil

    cdef int carry(self, int32_t slot, int split, int offshoot) except -1 nogil
    cdef bint goes_to_offshoot(self, int32_t slot, int split, int offshoot) noexcept nogil
    cdef void end_pass(self) noexcept nogil
