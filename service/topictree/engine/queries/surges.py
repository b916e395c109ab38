"""Finds runs of arrivals of which a topic or a word has far more than it had of those before."""

import numpy as np
from numpy.typing import NDArray

from topictree.engine.queries import subjects
from topictree.engine.queries.significance import surprise
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core.sudden import dense_runs

LONGEST_RUN = 10_000
"""In arrivals."""
LOOKBACK = 1000
"""A topic gathers its documents up to so many arrivals after they came."""
_SURGE = np.dtype(
    [
        ("series", "i8"),
        ("first", "i8"),  # The run starts and ends with a document of the series.
        ("last", "i8"),
        ("count", "i8"),
        ("expected", "f8"),
        ("score", "f8"),
    ]
)
_SIZES = np.unique(np.geomspace(4, 2048, 36).astype(int))
LEAST_RISE = 3  # In a large stream, even a slight rise is no chance.
_FEWEST_USES = 10
HANDICAP = 1.5  # On the score of a word: they are many, and one person can repeat one.


class Series:
    """Among some arrivals, the positions of each topic's documents and of each sudden word's.

    A topic's series has its id, and a word's has a negative number. Words show a new subject while
    it is still scattered, or lost in a large topic, or if the tree may not grow.
    """

    def __init__(self, state: State, slots: Slots, recent: int) -> None:
        """Surges end at the position `recent` or later."""
        self._recent = recent
        self.leaf_ids = subjects.leaf_ids(state)[slots]
        paths = paths_of(state, self.leaf_ids)
        cells = np.flatnonzero(paths > 0)
        in_topics = cells // paths.shape[1]
        words, with_words = state.model.sudden_uses(
            slots, recent, LOOKBACK, _FEWEST_USES, LEAST_RISE
        )
        self._paths, self._words, self._with_words = paths, -words, with_words.copy()
        series = np.concatenate([paths.take(cells), self._words])
        keys = series - series.min(initial=0)  # Narrow ones are sorted by radix.
        order = keys.astype(np.min_scalar_type(keys.max(initial=0))).argsort(kind="stable")
        self._series = series[order]
        self._positions: Slots = np.concatenate([in_topics, with_words])[order]

    def members(self, series: int) -> Slots:
        start, stop = np.searchsorted(self._series, [series, series + 1])
        return self._positions[start:stop]

    def documents(self, surge: np.void) -> Slots:
        members = self.members(surge["series"])
        start = int(members.searchsorted(surge["first"]))
        return members[start : start + int(surge["count"])]

    def holding(self, positions: Slots, share: float) -> list[int]:
        """Those that have at least this share of these documents."""
        paths, edges = self._paths[positions], (positions, positions + 1)
        spans = map(slice, *(self._with_words.searchsorted(it).tolist() for it in edges))
        held = np.concatenate([paths[paths > 0], *(self._words[span] for span in spans)])
        found, counts = np.unique(held, return_counts=True)
        return list(found[counts >= share * len(positions)].tolist())

    def surges(self, earliest: int, min_score: float) -> NDArray[np.void]:
        """Those that start at this position or later, by their ends. Of ties, clearest first."""
        ends, counts, earlier = dense_runs(
            self._series, self._positions, _SIZES, earliest, self._recent, LONGEST_RUN, LEAST_RISE
        )
        enough = (self._series[ends] > 0) | (counts >= _FEWEST_USES)
        ends, counts, earlier = ends[enough], counts[enough], earlier[enough]
        first, last = self._positions[ends - counts + 1], self._positions[ends]
        lengths = last - first + 1
        found = np.zeros(len(ends), _SURGE)
        found["series"], found["count"] = self._series[ends], counts
        found["first"], found["last"] = first, last
        found["expected"] = earlier / np.maximum(first, 1) * lengths
        found["score"] = surprise(*(it.astype(float) for it in (counts, lengths, earlier, first)))
        found = found[found["score"] >= min_score * np.where(found["series"] < 0, HANDICAP, 1)]
        return found[np.lexsort((-found["score"], found["last"]))]


def paths_of(state: State, leaf_ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each of these, its topic at each level below the root, or 0."""
    paths: dict[int, list[int]] = {}
    for topic in state.topics().values():
        paths[topic.topic_id] = [*paths[topic.parent_id], topic.topic_id] if topic.level else []
    known, levels = sorted(paths), state.settings.depth - 1
    padded = np.array([(paths[topic_id] + [0] * levels)[:levels] for topic_id in known])
    chosen: NDArray[np.int64] = padded.take(np.searchsorted(known, leaf_ids), axis=0)
    return chosen
