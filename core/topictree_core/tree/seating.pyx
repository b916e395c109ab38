"""The stream preset's moves: each document takes the path that scores best, and fresh levels."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport BORN, RECENT
from topictree_core.maths cimport power, log
from topictree_core.random cimport uniform
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport ROOT, TreeState, leaf_count, leaf_columns, note_changes

from topictree_core.tree.knobs import knob

cdef double RECENT_VISITS = knob("RECENT_VISITS", 1)
# Older documents revisited for each arrival, at 10,000 documents. Fewer documents get more.
cdef double VISITS = knob("VISITS", 6), MOST_VISITS = knob("MOST_VISITS", 16)
cdef double VPOW = knob("VPOW", 0.3)
# A document stays unless another path is better by this times the root of its length, in nats.
cdef double INERTIA = knob("INERTIA", 0.1)
cdef double HEAT = knob("HEAT", 0), COOL = knob("COOL", 4000), REDRAW = knob("REDRAW", 1)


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
        cdef int own = self.tree.leaves.data[slot], leaf = own, column
        cdef double heat = HEAT * max(0, 1 - self.tree.members.size / COOL)
        self.scorer.score_member(slot)
        cdef double* scores = self.scorer.scores.data
        if not (self.tree.is_stale(slot) or self.holds_a_name(own)):
            scores[own] += INERTIA * sqrt(self.scorer.terms.size) * min(1, self.tree.members.size / COOL)
            if heat > 0:
                heat *= sqrt(self.scorer.terms.size)
                for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
                    scores[column] -= heat * log(-log(uniform(&self.tree.random)))
            leaf = self.scorer.best_leaf()
            if leaf == own and uniform(&self.tree.random) > REDRAW:
                return 0
        note_changes(self.tree, leaf, leaf != own)
        return self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )

    cdef int revisit(self) except -1 nogil:
        cdef double visits = min(VISITS * power(1e4 / self.tree.members.size, VPOW), MOST_VISITS)
        cdef int _
        for _ in range(<int>RECENT_VISITS):
            self.resample(self.tree.pick_recent(RECENT))
        for _ in range(<int>(visits + uniform(&self.tree.random))):
            self.resample(self.tree.pick_next())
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
