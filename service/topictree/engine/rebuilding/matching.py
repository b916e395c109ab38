"""Which topics and themes of a rebuilt collection have the documents of which old ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core.results import Topic

SAME = 0.5
"""The share of two topics' documents that must be in both."""


def line_of(topics: Mapping[int, Topic], topic_id: int) -> list[Topic]:
    """From level 1 down to it."""
    topic = topics.get(topic_id)
    return [*line_of(topics, topic.parent_id), topic] if topic and topic.level else []


def _grouped(keys: NDArray[np.int64], slots: Slots) -> dict[int, Slots]:
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(slots[order], starts)[1:], strict=True))


def _counted(ids: NDArray[np.int64]) -> Iterable[tuple[int, int]]:
    return zip(*(it.tolist() for it in np.unique(ids, return_counts=True)), strict=True)


class Topics:
    """Documents are named by their new slots."""

    def __init__(self, old: State, new: State, old_slots: Slots, new_slots: Slots) -> None:
        self._new = new
        self._parts: dict[int, list[Slots]] = defaultdict(list)
        self._leaves = -1, np.zeros(0, np.int64)  # As at that revision.
        if topics := old.topics():
            for leaf_id, slots in _grouped(old.model.leaf_ids()[old_slots], new_slots).items():
                for topic in line_of(topics, leaf_id):
                    self._parts[topic.topic_id].append(slots)

    def members(self, old_id: int) -> Slots:
        return np.concatenate([np.zeros(0, np.int64), *self._parts[old_id]])

    def _homes(self, slots: Slots) -> NDArray[np.int64]:
        if self._leaves[0] != self._new.revision:
            self._leaves = self._new.revision, self._new.model.leaf_ids()
        return self._leaves[1][slots]

    def shared(self, old_id: int) -> Counter[int]:
        """How many of its documents each new topic has, but for the root."""
        counts = Counter[int]()
        if topics := self._new.topics():
            for leaf_id, count in _counted(self._homes(self.members(old_id))):
                counts.update({it.topic_id: count for it in line_of(topics, leaf_id)})
        return counts

    def overlaps(self, old_id: int) -> dict[int, float]:
        size, topics = len(self.members(old_id)), self._new.topics()
        return {
            new_id: count / (size + topics[new_id].document_count - count)
            for new_id, count in self.shared(old_id).items()
        }

    def strays(self, old_id: int, new_id: int) -> list[int]:
        """The old topic's documents that are outside the new one."""
        topics, slots = self._new.topics(), self.members(old_id)
        homes = self._homes(slots)
        inside = [it for it, _ in _counted(homes) if topics[new_id] in line_of(topics, it)]
        outside: list[int] = slots[~np.isin(homes, inside)].tolist()
        return outside


class Themes:
    """A document counts for its main theme alone."""

    def __init__(self, old: State, new: State, old_slots: Slots, new_slots: Slots) -> None:
        before, after = _main_themes(old, old_slots), _main_themes(new, new_slots)
        self.sizes = dict(_counted(after))
        """By new id."""
        self.shared = {
            old_id: Counter(dict(_counted(found)))
            for old_id, found in _grouped(before, after).items()
            if old_id
        }
        """By old id: how many of its documents each new theme has. Those with none are under 0."""

    def overlaps(self, old_id: int) -> dict[int, float]:
        shared = self.shared.get(old_id, Counter())
        return {
            new_id: count / (shared.total() + self.sizes[new_id] - count)
            for new_id, count in shared.items()
            if new_id
        }


def _main_themes(state: State, slots: Slots) -> NDArray[np.int64]:
    main = np.zeros(len(slots), np.int64)
    if state.settings.themes:
        positions, ids, shares = state.model.theme_shares(slots)
        order = np.lexsort((-shares, positions))
        having, first = np.unique(positions[order], return_index=True)
        main[having] = ids[order][first]
    return main
