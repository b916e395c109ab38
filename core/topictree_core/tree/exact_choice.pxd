# The paths open to a visited document, with a log score for each, and a draw among them.

cimport cython
from libc.stdint cimport int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.exact_visit cimport Visit
from topictree_core.tree.state cimport TreeState


@cython.final
cdef class Choice:
    cdef TreeState tree
    cdef Visit visit
    cdef Ints paths  # Named as in exact_visit.pxd.
    cdef Doubles priors  # By column: the nested CRP's probability of the path.
    cdef Doubles fits  # By column: the log likelihood of the words, which the caller fills in.
    cdef Doubles weights  # By position in `paths`.

    cdef int list_paths(self) except -1 nogil
    cdef double log_prior(self, int column) noexcept nogil  # With its power.
    cdef int draw(self, double sharpness) except -1 nogil  # by (prior * fit) ** sharpness
    cdef int64_t standing(self, int leaf) noexcept nogil
    cdef int64_t least_standing(self) noexcept nogil
