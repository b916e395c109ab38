# Keeps a few pairs of leaves priced for merging. A leaf notes its partner and the cost in its node.

cimport cython

from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.similarity cimport Similarity


@cython.final
cdef class Merger:
    cdef TreeState tree
    cdef Budget budget
    cdef Bisection bisection

    cdef void pair_off(self, Similarity similarity) noexcept nogil
    # These three give a leaf that has a partner, or 0.
    cdef int unpriced(self) noexcept nogil
    cdef int cheapest(self, int spared) noexcept nogil
    cdef int needless(self) noexcept nogil  # One that is not worth keeping apart.
    cdef int price(self, int leaf) except -1 nogil
    cdef int merge(self, int leaf) except -1 nogil  # Into its partner. A sweep must follow.
    cdef void forget_prices(self, int leaf) noexcept nogil

    cdef bint may_merge(self, int leaf, int partner) noexcept nogil
