# Opens new leaves: by splitting one that holds two subjects, or for a burst. At `max_leaves`, the
# new leaf must be worth more than the cheapest merge costs, and that merge is made.

cimport cython

from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.bursts cimport Bursts
from topictree_core.tree.stream.merging cimport Merger
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.stream.sweeping cimport Sweeper


@cython.final
cdef class Splitter:
    cdef TreeState tree
    cdef Budget budget
    cdef Sample sample
    cdef Bisection bisection
    cdef Bursts bursts
    cdef Similarity similarity
    cdef Merger merger
    cdef Sweeper sweeper

    cdef int most_changed(self) noexcept nogil  # The leaf most in need of a look, or 0.
    # These two say whether they opened a leaf that may need another parent at once: one for
    # newcomers or, where depths vary, any.
    cdef bint examine(self, int leaf) except -1 nogil
    cdef bint gather_burst(self) except -1 nogil

    cdef double least_leaf(self) noexcept nogil
    cdef bint make_room(self, double worth, int spared) except -1 nogil
    cdef int open_beside(self, int leaf) except -1 nogil
    cdef void unsettle(self, int leaf) noexcept nogil
