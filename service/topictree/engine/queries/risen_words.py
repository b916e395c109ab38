"""The words that a period has far more of, wherever the tree has put their documents."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topictree.engine.queries.comparison import Comparison
from topictree.engine.queries.matters import is_stamp
from topictree.engine.queries.significance import Counts, beyond_chance, rising, surprise
from topictree.engine.queries.surges import LEAST_RISE
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core.results import FEWEST_HOLDERS

_MOST = 100


class RisenWord(NamedTuple):
    word: str
    slots: Slots
    """The period's documents that have it."""
    counts: Counts
    expected: float
    score: float
    ever: float
    """Its documents so far."""


def risen_words(state: State, compared: Comparison) -> Iterator[RisenWord]:
    """Those that gained the most documents come first."""
    model, latest = state.model, compared.latest
    every = model.shared_words(latest, 1)
    words = sorted(word for word, count in every.items() if count >= FEWEST_HOLDERS)
    if not words:
        return
    counts = np.array([model.count_holders(it, words) for it in compared.periods], float).T
    expected, scores = rising(counts, np.array(list(map(len, compared.periods)), float))
    least = beyond_chance(len(every))
    is_risen = (scores >= least) & (counts[:, -1] >= LEAST_RISE * expected)
    # On a quiet day, the words of what is left have a larger share and no more documents.
    is_risen &= counts[:, -1] > counts[:, :-1].max(axis=1, initial=0)
    risen = [at for at in np.flatnonzero(is_risen).tolist() if not is_stamp(state, words[at])]
    risen = sorted(risen, key=lambda at: expected[at] - counts[at, -1])[:_MOST]
    if not risen:
        return
    # Among so many words, some have had a few quiet periods by chance. All the past tells which.
    chosen, now = [words[at] for at in risen], counts[risen, -1]
    ever = np.array(model.count_holders(compared.so_far, chosen), float)
    in_the_long_run = surprise(now, len(latest), ever - now, len(compared.so_far) - len(latest))
    numbers, positions = model.word_uses(latest, chosen)
    for number in np.flatnonzero(in_the_long_run >= least).tolist():
        at, slots = risen[number], latest[positions[numbers == number]]
        yield RisenWord(words[at], slots, counts[at], expected[at], scores[at], ever[number])
