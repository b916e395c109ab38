# The preset `paper`. Once a document is seated, every move leaves the posterior of hLDA
# invariant, given that there are at most `max_leaves` leaves and that no named topic is empty.
# benchmarks/shared/tree_joint.pyx writes that posterior out.

cimport cython
from libc.stdint cimport uint8_t

from topictree_core.tree.paper.choice cimport Choice
from topictree_core.tree.paper.gibbs cimport FixedLevels
from topictree_core.tree.paper.proposal cimport SummedLevels
from topictree_core.tree.paper.visit cimport Visit
from topictree_core.tree.seating cimport Seating


@cython.final
cdef class PaperSeating(Seating):
    cdef Visit visit
    cdef Choice choice
    cdef FixedLevels fixed
    cdef SummedLevels summed

    # These move the document that `visit` has begun. Its path is in view before and after.
    cdef int step_path(self) except -1 nogil  # Gibbs, with the levels fixed.
    cdef int jump(self) except -1 nogil  # Metropolis-Hastings, on the path and the levels at once.

    cdef bint holds_a_name(self, int column) noexcept nogil  # that its last document would leave
    cdef int seat_on(self, int name) except -1 nogil  # With fresh levels.
    cdef int move(self, int name, const uint8_t* levels) except -1 nogil
