"""The stream preset's moves: each document takes the path that scores best, and fresh levels."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport BORN, RECENT
from topictree_core.maths cimport power
from topictree_core.random cimport uniform
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport ROOT, TreeState, leaf_count, note_changes

# Older documents revisited for each arrival at 10,000 documents, the power of their number by which
# that falls, and its bound.
cdef double VISITS = 5, DECLINE = 0.4, MOST_VISITS = 16
# A document stays unless another path is better by STAY + INERTIA * sqrt(terms) nats, or by less
# until there are SETTLED documents.
cdef double STAY = 0.3, INERTIA = 0.1, SETTLED = 4000


cdef class Seating:
    def __init__(self, TreeState tree not None, Scorer scorer not None):
        self.tree, self.scorer = tree, scorer

    cdef int seat(self, int32_t slot) except -1 nogil:
        if leaf_count(self.tree) == 0:
            self.open_path(ROOT)
            self.scorer.score_text(document_at(self.tree.corpus, slot))
        cdef int leaf = self.scorer.best_leaf()
        note_changes(self.tree, leaf, 1)
        return self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )

    cdef int resample(self, int32_t slot) except -1 nogil:
        cdef int own = self.tree.leaves.data[slot], leaf = own
        self.scorer.score_member(slot)
        cdef double* scores = self.scorer.scores.data
        cdef double maturity = min(self.tree.members.size / SETTLED, 1)
        if not (self.tree.is_stale(slot) or self.holds_a_name(own)):
            scores[own] += maturity * (STAY + INERTIA * sqrt(self.scorer.terms.size))
            leaf = self.scorer.best_leaf()
        note_changes(self.tree, leaf, leaf != own)
        return self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )

    cdef int revisit(self) except -1 nogil:
        cdef double visits = min(VISITS * power(1e4 / self.tree.members.size, DECLINE), MOST_VISITS)
        cdef int _
        self.resample(self.tree.pick_recent(RECENT))
        for _ in range(<int>(visits + uniform(&self.tree.random))):
            self.resample(self.tree.pick_next())
            self.tree.prefetch_next()
        return 0

    cdef int open_path(self, int column) except -1 nogil:
        cdef int parent
        while self.tree.nodes[column].level < self.tree.depth - 1:
            parent, column = column, self.tree.open_node(column)
            self.tree.emit(BORN, self.tree.nodes[column].id, self.tree.nodes[parent].id)
        return column

    cdef bint holds_a_name(self, int leaf) noexcept nogil:
        """Whether a named topic would be left empty if this leaf lost a document."""
        while leaf != ROOT and self.tree.nodes[leaf].documents == 1:
            if self.tree.is_named(leaf):
                return True
            leaf = self.tree.nodes[leaf].parent
        return False
