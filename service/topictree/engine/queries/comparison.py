"""Every topic's documents in some periods, and how far the last period stands out for it."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.queries import counting, subjects
from topictree.engine.queries.counting import Row
from topictree.engine.queries.significance import Counts, beyond_chance, rising
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core.results import ROOT_ID

_LARGE = 1 / 4  # Of the documents.


class Comparison:
    """Its rows make a tree, in which the documents that stop at a branch are one more child."""

    def __init__(self, state: State, slots: Slots, period_of: Slots, size: int) -> None:
        """`period_of` is -1 for a document that is older than the periods."""
        self._state = state
        self.periods = [slots[period_of == it] for it in range(size)]
        self.so_far, self.latest = slots, self.periods[-1]
        self.earlier = slots[(period_of >= 0) & (period_of < size - 1)]
        self._leaf_ids = subjects.leaf_ids(state)
        self.children: dict[Row, list[Row]] = defaultdict(list)
        for topic in state.topics().values():
            if topic.parent_id:
                self.children[Row(topic.parent_id)].append(Row(topic.topic_id))
        for topic_id in {ROOT_ID, *(row.topic_id for row in self.children)}:
            self.children[Row(topic_id)].append(Row(topic_id, unsorted=True))
        rows = [row for children in self.children.values() for row in children]
        self._at = {row: at for at, row in enumerate(rows)}
        ever = counting.count_topics(state, rows, slots, period_of + 1, size + 1)
        self._counts, self._ever = ever[:, 1:], ever.sum(axis=1)
        self._totals = np.bincount(period_of + 1, minlength=size + 1)[1:].astype(float)
        self.least_score = beyond_chance(int(np.count_nonzero(self._counts.any(axis=1))))
        self._expected, self._scores = self._against_the_calm(rows)

    def below(self, row: Row) -> list[Row]:
        """It and all that is in it."""
        return [row, *(it for child in self.children.get(row, ()) for it in self.below(child))]

    def _against_the_calm(self, rows: list[Row]) -> tuple[Counts, Counts]:
        """Rows that stand out leave the totals, so that a flood in one is no fall in the others."""
        calm, totals, topics = self._counts.copy(), self._totals.copy(), self._state.topics()
        while True:
            scores = np.abs(rising(calm, totals)[1]) * _moves_itself(calm, totals)
            if scores.max() < self.least_score:
                break
            row = rows[scores.argmax()]
            gone = calm[self._at[row]].copy()
            totals -= gone
            calm[[self._at[it] for it in self.below(row)]] = 0
            above = row.topic_id if row.unsorted else topics[row.topic_id].parent_id
            while above != ROOT_ID:
                calm[self._at[Row(above)]] -= gone
                above = topics[above].parent_id
        apart = self._counts - calm
        expected, scores = rising(self._counts, totals + apart)
        # What a row gained is in its total, and must not raise what is usual for it.
        total = totals[-1] + apart[:, -1]
        others, usual_others = total - self._counts[:, -1], total - expected
        rescaled = apart.any(axis=1) & (others > 0) & (usual_others > 0)
        expected[rescaled] *= others[rescaled] / usual_others[rescaled]
        return expected, scores

    def counts(self, row: Row) -> Counts:
        counts: Counts = self._counts[self._at[row]]
        return counts

    def ever(self, row: Row) -> float:
        """Its documents so far, with those that are older than the periods."""
        return float(self._ever[self._at[row]])

    def expected(self, row: Row) -> float:
        return float(self._expected[self._at[row]])

    def gain(self, row: Row) -> float:
        return float(self.counts(row)[-1]) - self.expected(row)

    def score(self, row: Row) -> float:
        return float(self._scores[self._at[row]])

    def holds(self, row: Row, slots: Slots) -> NDArray[np.bool_]:
        return np.isin(self._leaf_ids[slots], [it.topic_id for it in self.below(row)])

    def commonest(self, rows: list[Row], slots: Slots) -> Row:
        """The one that has the most of these documents."""
        counts = counting.count_topics(self._state, rows, slots, np.zeros_like(slots), 1)
        return rows[counts.argmax()]

    def reported(self, row: Row) -> v1.ReportedTopic:
        [(label, named)], counts = counting.row_labels(self._state, [row]), self.counts(row)
        return v1.ReportedTopic(
            **row._asdict(),
            label=label,
            named=named,
            branch=counting.branch_labels(self._state, row.topic_id),
            document_count=int(counts[-1]),
            share=counts[-1] / max(self._totals[-1], 1),
            expected_count=self.expected(row),
            score=self.score(row),
            counts=counts.astype(int).tolist(),
        )


def _moves_itself(counts: Counts, totals: Counts) -> NDArray[np.bool_]:
    """A large row's share also moves when only the others do. Its count then moves less."""

    def change(of: Counts) -> Counts:
        usual = of[:, :-1].sum(axis=1) / max(np.count_nonzero(totals[:-1]), 1)
        changes: Counts = np.abs(np.log((of[:, -1] + 1) / (usual + 1)))
        return changes

    is_small = counts[:, :-1].sum(axis=1) < _LARGE * totals[:-1].sum()
    moves: NDArray[np.bool_] = is_small | (change(counts) > change(totals - counts))
    return moves
