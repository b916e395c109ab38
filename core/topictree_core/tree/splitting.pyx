"""Opens new leaves: by splitting one that holds two subjects, or for one that has just begun."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport BORN
from topictree_core.tree.bursts cimport Bursts
from topictree_core.tree.ledger cimport NEW_LEAF
from topictree_core.tree.likeness cimport Likeness
from topictree_core.tree.merging cimport Merger
from topictree_core.tree.state cimport Node, leaf_columns, leaf_count, note_changes
from topictree_core.tree.sweeping cimport Sweeper

# A leaf is looked at again once this share of it, or this many documents, have come or gone.
cdef double CHANGED_SHARE = 0.15, CHANGED_DOCUMENTS = 100
cdef double LEAST_EVIDENCE = 5  # In nats.
cdef double LEAST_LEAF = 0.15  # Times the root of the number of documents.
# How much more a split must be worth than its merge costs, since it was fitted to its sample.
cdef double MARGIN = 1.3


@cython.final
cdef class Splitter:
    def __cinit__(self, Merger merger not None, Likeness likeness not None, Sweeper sweeper):
        self.tree, self.ledger, self.bisection = merger.tree, merger.ledger, merger.bisection
        self.merger, self.likeness, self.sweeper = merger, likeness, sweeper
        self.sample, self.bursts = self.bisection.sample, Bursts(self.bisection)

    cdef int most_changed(self) noexcept nogil:
        cdef const Node* node
        cdef int leaf, best = 0
        cdef double need, most = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            node = &self.tree.nodes[leaf]
            if node.changes > min(CHANGED_SHARE * node.documents, CHANGED_DOCUMENTS):
                need = node.changes / sqrt(node.documents)
                if need > most:
                    best, most = leaf, need
        return best

    cdef double least_leaf(self) noexcept nogil:
        return max(LEAST_LEAF * sqrt(self.tree.members.size) / self.tree.granularity, 3)

    cdef int examine(self, int leaf, bint full) except -1 nogil:
        """Renews the leaf's profile, and splits it if that pays and the ledger allows."""
        cdef int documents = self.tree.nodes[leaf].documents
        self.tree.nodes[leaf].changes = 0
        self.sample.draw(leaf, leaf)
        self.likeness.take_profile(leaf, self.sample.totals.data)
        if documents < 2 * self.least_leaf():
            return 0
        cdef double scale = documents / <double>self.sample.slots.size
        if self.bisection.search(max(<int>(self.least_leaf() / scale), 3)) < LEAST_EVIDENCE:
            return 0
        # Recent documents have no earlier topic to keep. A split that is too large for any window
        # may have a quiet one to itself.
        cdef double moved = scale * self.bisection.documents * (1 - self.bisection.recent_share())
        if moved > self.ledger.allowance(NEW_LEAF) and self.ledger.spent(NEW_LEAF) > moved / 10:
            return 0
        if full and not self.make_room(self.bisection.worth(documents), leaf):
            return 0
        self.ledger.note(NEW_LEAF, moved)
        cdef int word, offshoot = self.tree.split_node(leaf)
        self.sweeper.deal_out(leaf, offshoot, self.bisection)
        self.merger.forget_prices(leaf)
        self.found(offshoot)
        cdef int32_t* remaining = self.sample.totals.data
        for word in range(self.sample.words.size):
            remaining[word] -= self.bisection.counts.data[word]
        self.likeness.take_profile(leaf, remaining)
        self.unsettle(leaf)
        self.sweeper.start()
        return 0

    cdef int gather_burst(self, bint full) except -1 nogil:
        """A burst's documents found a leaf beside the one that most of them were in."""
        cdef int beside = self.bursts.find()
        if not beside or self.bisection.evidence() < LEAST_EVIDENCE:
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
        """A subject that has just begun need not wait for the ledger."""
        cdef int rival = self.merger.cheapest(spared)
        if not rival or worth < MARGIN * self.tree.nodes[rival].merge_cost:
            return False
        if not self.ledger.may_lose_an_id() and self.bisection.recent_share() < 0.5:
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
        self.ledger.charge(10 * self.bisection.terms)
        self.unsettle(leaf)
        return self.likeness.take_profile(leaf, self.bisection.counts.data)

    cdef void unsettle(self, int leaf) noexcept nogil:
        self.tree.nodes[leaf].unsettled = True
        note_changes(self.tree, leaf, self.tree.nodes[leaf].documents)
