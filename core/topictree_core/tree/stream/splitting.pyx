"""Opens new leaves: by splitting one that holds two subjects, or for one that has just begun."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from topictree_core.corpus cimport document_at
from topictree_core.tree.state cimport (
    IS_CLOSED, IS_STEADY, Node, has_mark, leaf_columns, leaf_count, note_changes, set_shortfall,
    spare_leaves,
)
from topictree_core.tree.stream.bursts cimport Bursts
from topictree_core.tree.stream.merging cimport Merger
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.stream.sweeping cimport Sweeper
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.depths cimport IS_STOP, has_kind


@cython.final
cdef class Splitter:
    def __cinit__(self, Merger merger not None, Similarity similarity not None, Sweeper sweeper):
        self.tree, self.budget, self.bisection = merger.tree, merger.budget, merger.bisection
        self.merger, self.similarity, self.sweeper = merger, similarity, sweeper
        self.sample, self.bursts = self.bisection.sample, Bursts(self.bisection)

    cdef int most_changed(self) noexcept nogil:
        cdef const Node* node
        cdef int leaf, best = 0
        cdef double need, most = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            node = &self.tree.nodes[leaf]
            if node.changes > min(tuning.changed_share * node.documents, tuning.changed_documents):
                need = node.changes / sqrt(node.documents)
                if need > most:
                    best, most = leaf, need
        return best

    cdef double least_leaf(self) noexcept nogil:
        cdef double usual = tuning.least_leaf * sqrt(self.tree.members.size)
        return max(usual / self.tree.granularity, 3)

    cdef bint examine(self, int leaf) except -1 nogil:
        """Renews the leaf's profile, and splits it if that pays and the budget allows."""
        cdef int documents = self.tree.nodes[leaf].documents
        self.tree.nodes[leaf].changes = 0
        if documents == 0 or has_mark(self.tree, leaf, IS_CLOSED):
            return False
        self.sample.draw(leaf, leaf)
        self.similarity.take_profile(leaf, self.sample.totals.data)
        if documents < 2 * min(self.least_leaf(), tuning.least_newcomers):
            return False
        cdef double scale = documents / <double>self.sample.slots.size
        cdef int least_side = max(<int>(self.least_leaf() / scale), 3)
        cdef bint keeps_whole = self.tree.is_named(leaf) or has_mark(self.tree, leaf, IS_STEADY)
        keeps_whole |= has_kind(self.tree.depths, leaf, IS_STOP)
        keeps_whole |= not self.budget.may_reshape(leaf)
        if not self.bisection.search(least_side, keeps_whole):
            return False
        cdef bint newcomers = self.bisection.has_newcomers()
        cdef double worth = self.bisection.worth(documents)
        if worth < 1 or not self.make_room(worth, leaf):
            return False
        if not newcomers:
            self.budget.note_reshape(leaf)
        self.sweeper.deal_out(leaf, self.open_beside(leaf), self.bisection)
        self.merger.forget_prices(leaf)
        cdef int32_t word
        cdef int32_t* remaining = self.sample.totals.data
        for word in range(self.sample.words.size):
            remaining[word] -= self.bisection.counts.data[word]
        self.similarity.take_profile(leaf, remaining)
        self.unsettle(leaf)
        self.sweeper.start()
        return newcomers or self.tree.depths.vary

    cdef bint gather_burst(self) except -1 nogil:
        """A burst's documents found a leaf if they are unlike the one that most of them are in."""
        cdef int leaf = self.bursts.find()
        if not leaf or has_mark(self.tree, leaf, IS_CLOSED):
            return False
        self.sample.draw_beside(self.bursts.slots, leaf)
        if not self.bisection.search_from(self.bursts.slots.size):
            return False
        cdef double worth = self.bisection.worth(self.sample.slots.size)
        if worth < 1 or not self.make_room(worth, leaf):
            return False
        self.open_beside(leaf)
        self.sweeper.start()
        return True

    cdef bint make_room(self, double worth, int spared) except -1 nogil:
        if spare_leaves(self.tree) > 0:
            return True
        cdef int rival = self.merger.cheapest(spared)
        if not rival or self.tree.nodes[rival].merge_cost > tuning.young_merge_worth * worth:
            return False
        self.merger.merge(rival)
        return True

    cdef int open_beside(self, int leaf) except -1 nogil:
        """Moves side 1 of the bisection to a new leaf, but for those that a name holds."""
        cdef bint newcomers = self.bisection.has_newcomers()
        cdef int64_t origin = self.tree.now if newcomers else self.tree.nodes[leaf].origin
        cdef int offshoot = self.tree.split_node(leaf, self.bisection.recent_share(1) > 0.5, origin)
        cdef int32_t i, slot
        for i in range(self.sample.slots.size):
            slot = self.sample.slots.data[i]
            if self.bisection.sides.data[i] and self.sweeper.may_move(slot, offshoot):
                self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
                self.tree.place(slot, self.tree.terms, offshoot, NULL)
                set_shortfall(self.tree, slot, 0)
        self.budget.charge(10 * self.bisection.terms)
        self.unsettle(offshoot)
        self.sweeper.progress.latest = newcomers * tuning.latest_arrivals
        self.similarity.take_profile(offshoot, self.bisection.counts.data)
        return offshoot

    cdef void unsettle(self, int leaf) noexcept nogil:
        self.tree.nodes[leaf].unsettled = True
        note_changes(self.tree, leaf, self.tree.nodes[leaf].documents)
