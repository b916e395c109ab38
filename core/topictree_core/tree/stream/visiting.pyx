"""Puts each document on the path that scores best."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles
from topictree_core.learner cimport RECENT
from topictree_core.tree.constraints cimport holder_of
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.store cimport (
    IN_LOCK, MAX_DEPTH, NOWHERE, ROOT, Node, common_ancestor, has_mark, home_of, is_under, trace,
)
from topictree_core.tree.stream.ages cimport allowance, is_recent, note_loss
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class Visitor(Seating):
    def __init__(self, Scorer scorer not None):
        super().__init__(scorer)
        self.bonuses = Doubles()

    cdef int seat(self, int32_t slot) except -1 nogil:
        cdef int column = self.scorer.best_end(ROOT)
        self.note_fit(column)
        if self.tree.order.size == 1 and not has_mark(self.tree, ROOT, IN_LOCK):
            column = self.tree.open_path(ROOT, 1)
        self.settle(slot, column)
        return 0

    cdef int resample(self, int32_t slot) except -1 nogil:
        cdef int home = home_of(self.tree, slot)
        self.settle(slot, self.choose(slot, ROOT, NOWHERE))
        return self.tree.prune(home, NOWHERE)

    cdef int choose(self, int32_t slot, int under, int released) except -1 nogil:
        cdef const Node* nodes = self.tree.nodes
        cdef int column, home = home_of(self.tree, slot), holder = holder_of(self.tree, slot)
        under = holder if is_under(self.tree, holder, under) else under
        self.scorer.score_member(slot)
        cdef int best = self.scorer.best_end(under)
        if best == NOWHERE:
            return home
        self.note_fit(best)
        if best == home or nodes[best].keeper != nodes[home].keeper:  # Teaching comes first.
            return best
        if nodes[home].documents == 1 and home != self.tree.emptying:
            return home  # A leaf goes by its price alone.
        if is_recent(self.tree, self.tree.corpus.sequences.data[slot]):
            return best
        self.bonuses.grow(self.tree.node_count)
        cdef double* bonuses = self.bonuses.data
        cdef const double* scores = self.scorer.scores.data
        cdef double spent, unit = tuning.stay * sqrt(self.scorer.say)
        cdef int path[MAX_DEPTH + 1]
        trace(self.tree, home, path)
        for column in self.tree.order.data[1:self.tree.order.size]:
            bonuses[column] = bonuses[nodes[column].parent]
            if path[nodes[column].level] == column and column != released and nodes[column].id > 0:
                spent = min(nodes[column].lost / allowance(&nodes[column]), 0.99)
                bonuses[column] += unit * spent / (1 - spent)
        for column in self.scorer.ends.data[:self.scorer.ends.size]:
            if scores[column] + bonuses[column] > scores[best] + bonuses[best]:
                if column != self.tree.emptying and is_under(self.tree, column, under):
                    best = column
        note_loss(self.tree, home, common_ancestor(self.tree, home, best), 1)
        return best

    cdef int settle(self, int32_t slot, int column) except -1 nogil:
        if column != ROOT and not (self.tree.uneven or self.tree.nodes[column].children):
            column = self.tree.open_path(column, self.tree.depth - 1)
        self.tree.place(slot, column, NULL)
        return column

    cdef double lead(self, int leaf) noexcept nogil:
        """Of two children, each is most of what its parent is, so that is no rival."""
        cdef int column, parent = self.tree.nodes[leaf].parent
        cdef int spared = parent if parent and self.tree.nodes[parent].children <= 2 else leaf
        cdef double rival = -INFINITY
        for column in self.scorer.ends.data[:self.scorer.ends.size]:
            if column != leaf and column != spared:
                rival = max(rival, self.scorer.scores.data[column])
        return min(max(self.scorer.scores.data[leaf] - rival, 0) / self.scorer.say, 100)

    cdef void note_fit(self, int column) noexcept nogil:
        self.visits = min(self.visits + 1, 4 * RECENT)
        self.tree.usual_fit += (max(self.scorer.fit(column), 0) - self.tree.usual_fit) / self.visits
