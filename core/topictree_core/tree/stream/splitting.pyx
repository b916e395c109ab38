"""Opens new leaves: by splitting one that holds two subjects, or for one that has just begun."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport BORN
from topictree_core.tree.state cimport Node, leaf_columns, leaf_count, note_changes
from topictree_core.tree.stream.budget cimport NEW_LEAF
from topictree_core.tree.stream.bursts cimport Bursts
from topictree_core.tree.stream.merging cimport Merger
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.stream.sweeping cimport Sweeper
from topictree_core.tree.tuning cimport tuning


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

    cdef int examine(self, int leaf, bint full) except -1 nogil:
        """Renews the leaf's profile, and splits it if that pays and the budget allows."""
        cdef int documents = self.tree.nodes[leaf].documents
        self.tree.nodes[leaf].changes = 0
        self.sample.draw(leaf, leaf)
        self.similarity.take_profile(leaf, self.sample.totals.data)
        if documents < 2 * self.least_leaf():
            return 0
        cdef double scale = documents / <double>self.sample.slots.size
        cdef int least_side = max(<int>(self.least_leaf() / scale), 3)
        if self.bisection.search(least_side) < tuning.least_evidence:
            return 0
        # Recent documents have no earlier topic to keep. A split that is too large for any window
        # may have a quiet one to itself.
        cdef double moved = scale * self.bisection.documents * (1 - self.bisection.recent_share())
        if moved > self.budget.allowance(NEW_LEAF) and self.budget.spent(NEW_LEAF) > moved / 10:
            return 0
        if full and not self.make_room(self.bisection.worth(documents), leaf):
            return 0
        self.budget.note(NEW_LEAF, moved)
        cdef int word, offshoot = self.tree.split_node(leaf)
        self.sweeper.deal_out(leaf, offshoot, self.bisection)
        self.merger.forget_prices(leaf)
        self.found(offshoot)
        cdef int32_t* remaining = self.sample.totals.data
        for word in range(self.sample.words.size):
            remaining[word] -= self.bisection.counts.data[word]
        self.similarity.take_profile(leaf, remaining)
        self.unsettle(leaf)
        self.sweeper.start()
        return 0

    cdef int gather_burst(self, bint full) except -1 nogil:
        """A burst's documents found a leaf beside the one that most of them were in."""
        cdef int beside = self.bursts.find()
        if not beside or self.bisection.evidence() < tuning.least_evidence:
            return 0
        if full and not self.make_room(self.bisection.worth(self.sample.slots.size), beside):
            return 0
        cdef int parent = self.tree.nodes[beside].parent
        cdef int leaf = self.tree.open_node(parent)
        self.tree.emit(BORN, self.tree.nodes[leaf].id, self.tree.nodes[parent].id)
        self.found(leaf)
        self.sweeper.start()
        return 0

    cdef bint make_room(self, double worth, int spared) except -1 nogil:
        """A subject that has just begun need not wait for the budget."""
        cdef int rival = self.merger.cheapest(spared)
        if not rival or worth < tuning.split_margin * self.tree.nodes[rival].merge_cost:
            return False
        if not self.budget.may_lose_an_id() and self.bisection.recent_share() < 0.5:
            return False
        self.merger.merge(rival)
        return True

    cdef int found(self, int leaf) except -1 nogil:
        """Moves side 1 of the bisection to a new leaf."""
        cdef int32_t i, slot
        for i in range(self.sample.slots.size):
            slot = self.sample.slots.data[i]
            if self.bisection.sides.data[i] and not (
                self.tree.nodes[leaf].documents
                and self.sweeper.seating.holds_a_name(self.tree.leaves.data[slot])
            ):
                self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
                self.tree.place(slot, self.tree.terms, leaf, NULL)
        self.budget.charge(10 * self.bisection.terms)
        self.unsettle(leaf)
        return self.similarity.take_profile(leaf, self.bisection.counts.data)

    cdef void unsettle(self, int leaf) noexcept nogil:
        self.tree.nodes[leaf].unsettled = True
        note_changes(self.tree, leaf, self.tree.nodes[leaf].documents)
