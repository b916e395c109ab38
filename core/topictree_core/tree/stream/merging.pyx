"""Finds the leaves that are cheapest to merge, and merges them."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from topictree_core.tree.state cimport (
    Node, leaf_columns, leaf_count, note_changes, set_leaf, spare_leaves,
)
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class Merger:
    def __cinit__(self, Bisection bisection not None):
        self.tree, self.budget = bisection.sample.tree, bisection.sample.budget
        self.bisection = bisection

    cdef void pair_off(self, Similarity similarity) noexcept nogil:
        """Takes the pairs that Ward's criterion favours. Their prices are found one by one."""
        cdef const int32_t* columns = similarity.columns.data
        cdef Node* nodes = self.tree.nodes
        cdef int a, b, _, leaf, partner, size = similarity.size
        cdef double one, other, distance, guess, best
        for leaf in columns[:size]:
            nodes[leaf].partner = 0
        cdef int surplus = max(-spare_leaves(self.tree), 0)
        for _ in range(min(tuning.priced_pairs + surplus, 3 * tuning.priced_pairs)):
            best, leaf, partner = INFINITY, 0, 0
            for a in range(size):
                for b in range(0 if nodes[columns[a]].partner else size):
                    one, other = nodes[columns[a]].documents, nodes[columns[b]].documents
                    distance = max(1 - similarity.cosines.data[a * size + b], 0.05)
                    guess = distance * one * other / (one + other)
                    if guess < best and self.may_merge(columns[a], columns[b]):
                        best, leaf, partner = guess, columns[a], columns[b]
            if not leaf:
                return
            nodes[leaf].partner, nodes[leaf].merge_cost = nodes[partner].id, INFINITY
            self.budget.charge(2 * size * size)

    cdef bint may_merge(self, int leaf, int partner) noexcept nogil:
        """To obey `max_leaves`, a named topic may take in a smaller one."""
        if leaf == partner or self.tree.empties_a_name(leaf, partner):
            return False
        if self.tree.is_fenced(leaf, partner):
            return False
        return self.budget.yields_to(leaf, partner) and (
            spare_leaves(self.tree) < 0
            or self.tree.may_pass(leaf, partner, self.tree.nodes[leaf].origin)
        )

    cdef int unpriced(self) noexcept nogil:
        cdef int leaf
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if self.tree.nodes[leaf].partner and self.tree.nodes[leaf].merge_cost == INFINITY:
                return leaf
        return 0

    cdef int cheapest(self, int spared) noexcept nogil:
        cdef const Node* nodes = self.tree.nodes
        cdef int leaf, partner, best = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            partner = self.tree.find_leaf(nodes[leaf].partner)
            if (
                partner
                and leaf != spared
                and partner != spared
                and (not best or nodes[leaf].merge_cost < nodes[best].merge_cost)
                and self.may_merge(leaf, partner)
            ):
                best = leaf
        return best

    cdef int needless(self) noexcept nogil:
        """Two young leaves are merged readily, and any others only if they are much the same."""
        cdef const Node* nodes = self.tree.nodes
        cdef int leaf, partner
        cdef bint young
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            partner = self.tree.find_leaf(nodes[leaf].partner)
            if partner and self.may_merge(leaf, partner) and self.budget.may_reshape(leaf):
                young = self.budget.is_forming(leaf) and self.budget.is_forming(partner)
                if nodes[leaf].merge_cost < (
                    tuning.young_merge_worth if young else tuning.merge_worth
                ):
                    return leaf
        return 0

    cdef int price(self, int leaf) except -1 nogil:
        cdef Node* nodes = self.tree.nodes
        cdef int partner = self.tree.find_leaf(nodes[leaf].partner)
        if not partner:
            nodes[leaf].partner = 0
            return 0
        self.bisection.sample.draw(leaf, partner)
        self.bisection.divide_at(leaf)
        nodes[leaf].merge_cost = self.bisection.worth(
            nodes[leaf].documents + nodes[partner].documents
        )
        return 0

    cdef int merge(self, int leaf) except -1 nogil:
        cdef Node* nodes = self.tree.nodes
        cdef int32_t* leaves = self.tree.leaves.data
        cdef int32_t slot, partner = self.tree.find_leaf(nodes[leaf].partner)
        for slot in range(self.tree.leaves.size):
            if leaves[slot] == leaf:
                set_leaf(self.tree, slot, partner)
        self.budget.note_reshape(leaf)
        if not self.budget.is_young(leaf) and nodes[leaf].parent != nodes[partner].parent:
            self.budget.note_moved(nodes[leaf].documents)
        self.tree.directions.merge(leaf, partner)
        self.forget_prices(partner)
        nodes[partner].unsettled = True
        note_changes(self.tree, partner, nodes[leaf].documents)
        return self.tree.hand_over(leaf, partner, nodes[leaf].documents)

    cdef void forget_prices(self, int leaf) noexcept nogil:
        """Of all pairs with this leaf in them, since it has changed."""
        cdef Node* nodes = self.tree.nodes
        cdef int other
        for other in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if other == leaf or nodes[other].partner == nodes[leaf].id:
                nodes[other].partner = 0
