"""Fits the classifier again once an edit has taught many documents to another topic.

Studied alone, they would draw the documents of other topics too: those have to answer back.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from topictree.engine.state.state import State

_SLICE = 200  # Documents.
_OTHERS = 20_000  # The most lessons that are studied beside the changed ones.


def in_slices(work: Iterator[None]) -> Iterator[int]:
    """From a step for each document to one for each slice of them."""
    return (done for done, _ in enumerate(work, 1) if done % _SLICE == 0)


def _lessons(state: State) -> NDArray[np.int32]:
    """By slot, the topic that each document is taught to, or 0."""
    tree = state.model.steering.reverter()
    slots, taught = np.flatnonzero(tree.sequences()), np.zeros(len(tree.sequences()), np.int32)
    taught[slots] = tree.standings(slots)["taught"]
    return taught


def refitting(state: State, steps: Iterator[int]) -> Iterator[int]:
    """The steps of an edit of the tree, and then those of the fit, if it changed any lesson."""
    before = _lessons(state)
    yield from steps
    tree, after = state.model.steering.reverter(), _lessons(state)
    if np.array_equal(before, after):
        return
    slots = np.flatnonzero(after)
    slots = slots[np.argsort(tree.sequences()[slots] * 2654435761 % 2**32)]  # Shuffled.
    is_due = (after != before)[slots] | (np.arange(len(slots)) < _OTHERS)
    tree.begin()
    yield from in_slices(map(tree.study, slots[is_due].tolist()))
