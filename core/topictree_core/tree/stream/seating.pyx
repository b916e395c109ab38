"""The stream preset's moves: each document takes the path that scores best, and fresh levels."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport RECENT
from topictree_core.maths cimport power
from topictree_core.random cimport uniform
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport ROOT, leaf_count, note_changes, set_shortfall, vector_of
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.stopping cimport best_shortfall


@cython.final
cdef class StreamSeating(Seating):
    cdef int seat(self, int32_t slot) except -1 nogil:
        if leaf_count(self.tree) == 0:
            self.open_path(ROOT)
            self.scorer.score_text(document_at(self.tree.corpus, slot), vector_of(self.tree, slot))
        cdef int leaf = self.scorer.best_leaf(ROOT)
        note_changes(self.tree, leaf, 1)
        return self.settle(slot, ROOT, leaf)

    cdef int resample(self, int32_t slot) except -1 nogil:
        cdef int own = self.tree.leaves.data[slot], leaf = own
        self.scorer.score_member(slot)
        cdef double* scores = self.scorer.scores.data
        cdef int64_t arrival = self.tree.corpus.sequences.data[slot]
        if not (self.tree.is_stale(slot) or self.holds_a_name(own)):
            scores[own] += self.inertia(own, arrival)
            leaf = self.scorer.best_leaf(self.tree.holder_of(slot))
            if self.tree.nodes[leaf].origin - arrival > tuning.youth:  # It is not of that subject.
                leaf = own
        note_changes(self.tree, leaf, leaf != own)
        return self.settle(slot, own, leaf)

    cdef int settle(self, int32_t slot, int own, int leaf) except -1 nogil:
        cdef int shortfall = best_shortfall(self.tree, self.scorer, leaf, own, slot)
        self.tree.place(
            slot, self.scorer.terms, leaf, self.scorer.draw_levels(leaf, &self.tree.random)
        )
        return set_shortfall(self.tree, slot, shortfall)

    cdef int shortfall(self, Scorer scorer, int leaf) noexcept nogil:
        return best_shortfall(self.tree, scorer, leaf, ROOT, -1)

    cdef double inertia(self, int leaf, int64_t arrival) noexcept nogil:
        """Strangers that crowd into a leaf must not drive out the documents that it had."""
        cdef double maturity = min((self.tree.now - self.tree.nodes[leaf].origin) / tuning.youth, 1)
        cdef double root = sqrt(self.scorer.terms.size + 1)
        cdef double turmoil = self.turmoil * (self.tree.now - arrival > tuning.latest_arrivals)
        turmoil *= tuning.turmoil_inertia * root
        return maturity * (tuning.stay + tuning.inertia * root) + turmoil

    cdef int revisit(self) except -1 nogil:
        cdef double decline = power(1e4 / self.tree.members.size, tuning.visit_decline)
        cdef double visits = min(tuning.visits * decline, tuning.most_visits)
        cdef int _
        self.resample(self.tree.pick_recent(RECENT))
        for _ in range(<int>(visits + uniform(&self.tree.random))):
            self.resample(self.tree.pick_next())
            self.tree.prefetch_next()
        return 0
