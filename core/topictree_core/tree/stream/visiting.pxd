# The stream preset's move: a document takes the path that scores best, of all that there are.
#
# To leave a topic costs an older document more and more as that topic nears its allowance. So an id
# stays with most of its documents, and those that do leave are the ones that gain most.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles
from topictree_core.tree.seating cimport Seating


@cython.final
cdef class Visitor(Seating):
    cdef Doubles bonuses  # Scratch, by column.
    cdef int64_t visits  # So far, up to the number that `usual_fit` is the mean of.

    # Scores a member, and gives its best home under a topic. It leaves the one `released` for free.
    cdef int choose(self, int32_t slot, int under, int released) except -1 nogil
    # Gives where it went: at a fixed depth, a made topic that has no leaf gets one.
    cdef int settle(self, int32_t slot, int column) except -1 nogil
    cdef double lead(self, int leaf) noexcept nogil  # Over the runner-up, for the last one scored.
    cdef void note_fit(self, int column) noexcept nogil
