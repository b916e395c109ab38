"""The stream preset's moves: each document takes the path that scores best, and fresh levels."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport RECENT
from topictree_core.maths cimport power
from topictree_core.random cimport uniform
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport ROOT, leaf_count, note_changes, vector_of
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class StreamSeating(Seating):
    cdef int seat(self, int32_t slot) except -1 nogil:
        if leaf_count(self.tree) == 0:
            self.open_path(ROOT)
            self.scorer.score_text(document_at(self.tree.corpus, slot), vector_of(self.tree, slot))
        cdef int leaf = self.scorer.best_leaf(ROOT)
        note_changes(self.tree, leaf, 1)
        return self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )

    cdef int resample(self, int32_t slot) except -1 nogil:
        cdef int own = self.tree.leaves.data[slot], leaf = own
        self.scorer.score_member(slot)
        cdef double* scores = self.scorer.scores.data
        cdef double age = self.tree.now - self.tree.nodes[own].origin
        cdef double maturity = min(age / tuning.youth, 1)
        if not (self.tree.is_stale(slot) or self.holds_a_name(own)):
            scores[own] += maturity * (tuning.stay + tuning.inertia * sqrt(self.scorer.terms.size) + tuning.x1 * self.scorer.vector_weight)
            leaf = self.scorer.best_leaf(self.tree.holder_of(slot))
        note_changes(self.tree, leaf, leaf != own)
        return self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )

    cdef int revisit(self) except -1 nogil:
        cdef double decline = power(1e4 / self.tree.members.size, tuning.visit_decline)
        cdef double visits = min(tuning.visits * decline, tuning.most_visits)
        cdef int _
        self.resample(self.tree.pick_recent(RECENT))
        for _ in range(<int>(visits + uniform(&self.tree.random))):
            self.resample(self.tree.pick_next())
            self.tree.prefetch_next()
        return 0
