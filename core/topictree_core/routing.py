"""The classifier of the taught topics: its cues, its hints, and how often it is right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree_core.tree import Tree, bringing
from topictree_core.tree.examining import examine

_LEAST_PROBABILITY, _MOST_ODDS = 0.5, 0.1
"""For a tag to be doubted: that of another topic, and the tag's own against that."""
_NEWS_WORTH_SORTING = 3
"""A new topic with eleven tags, or a hundred topics with 3% more."""


class Hints(NamedTuple):
    """Slots, for one made topic."""

    brought: Sequence[int]
    left: Sequence[int]
    rejected: Sequence[int]


class Routing:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @property
    def has_cues(self) -> bool:
        """If so, each document that is staged needs `set_cues`."""
        return self._tree.steered and self._tree.teacher.has_cues

    def set_cues(self, slot: int, cues: bytes) -> None:
        self._tree.set_cues(slot, cues)

    def restudy(self) -> None:
        """Fits the lessons to cues that have changed, with nothing staged."""
        self._tree.restudy()

    @property
    def is_sorting_due(self) -> bool:
        """Whether so much has been taught since the last refining that the others would move."""
        tree = self._tree
        return tree.steered and tree.teacher.news >= _NEWS_WORTH_SORTING and tree.untaught > 0

    def is_held(self, slot: int, parent_id: int) -> bool:
        return bringing.is_held(self._tree, slot, parent_id)

    def hints(self) -> dict[int, Hints]:
        return {key: Hints(*lists) for key, lists in bringing.hints(self._tree).items()}

    def bring(self, topic_id: int, hints: Hints) -> Iterator[None]:
        return bringing.bring(self._tree, topic_id, *hints, moves=True)

    def repeat_hints(self, topic_id: int, hints: Hints) -> Iterator[None]:
        """With no document moved."""
        return bringing.bring(self._tree, topic_id, *hints, moves=False)

    def examine(self, most: int) -> tuple[NDArray[np.void], int]:
        """See tree/examining.pyx. The model is of no use afterwards."""
        return examine(self._tree, most)


def most_doubtful(examined: NDArray[np.void]) -> NDArray[np.intp]:
    """The positions of the tags that are probably wrong, worst first. None is a correction."""
    differs = (examined["placed_id"] != examined["tag_id"]) & (examined["is_correction"] == 0)
    positions = np.flatnonzero(differs & (examined["probability"] > _LEAST_PROBABILITY))
    odds = examined["tag_probability"][positions] / examined["probability"][positions]
    return positions[np.argsort(odds, kind="stable")[: np.count_nonzero(odds < _MOST_ODDS)]]
