# Keeps a few pairs of leaves priced for merging. A leaf notes its partner and the cost in its node.

cimport cython

from topictree_core.tree.bisection cimport Bisection
from topictree_core.tree.ledger cimport Ledger
from topictree_core.tree.likeness cimport Likeness
from topictree_core.tree.state cimport TreeState


@cython.final
cdef class Merger:
    cdef TreeState tree
    cdef Ledger ledger
    cdef Bisection bisection

    cdef void pair_off(self, Likeness likeness, int surplus) noexcept nogil
    # These two give a leaf that has a partner, or 0.
    cdef int unpriced(self) noexcept nogil
    cdef int cheapest(self, int spared) noexcept nogil
    cdef int price(self, int leaf) except -1 nogil
    cdef int merge(self, int leaf) except -1 nogil  # Into its partner. A sweep must follow.
    cdef void forget_prices(self, int leaf) noexcept nogil

    cdef bint may_merge(self, int leaf, int partner) noexcept nogil
