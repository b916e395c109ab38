"""What a set of documents is about, against a background: a few words and a few examples."""

from collections import Counter
from itertools import chain

import numpy as np

from topictree import v1
from topictree.engine.queries.documents import stored_documents
from topictree.engine.queries.significance import CLEAR, surprise
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core import unpack_bag
from topictree_core.results import Word

_WORDS = 5
_SAMPLE = 200
_BACKGROUND_SAMPLE = 1000


def spread(state: State, slots: Slots, most: int) -> Slots:
    """A sample of documents that is spread evenly through the order of arrival."""
    ordered = slots[state.documents.rows["serial"][slots].argsort(kind="stable")]
    return ordered if len(slots) <= most else ordered[np.arange(most) * len(slots) // most]


class Gist:
    def __init__(self, state: State, background: Slots) -> None:
        self._state = state
        self._background = spread(state, background, _BACKGROUND_SAMPLE)

    def describe(self, answer: v1.Alert | v1.ReportedTopic, slots: Slots, examples: int) -> None:
        bag, chosen = self._state.model.bag, spread(self._state, slots, _SAMPLE).tolist()
        sample = {slot: list(unpack_bag(bag(slot))) for slot in chosen}
        scores = self._telling_words(sample)
        words = self._state.shown_words(map(Word._make, scores.items()))
        answer.words.extend(word.word for word in words)

        def merit(slot: int) -> float:
            """A long document has many words by chance."""
            own = sample[slot]
            return float(sum(scores.get(word, 0) for word in own) / (len(own) + _WORDS) ** 0.25)

        different: dict[frozenset[str], int] = {}
        for slot in sorted(sample, key=merit, reverse=True):
            different.setdefault(frozenset(sample[slot]), slot)
        answer.examples.extend(stored_documents(self._state, [*different.values()][:examples]))

    def _telling_words(self, sample: dict[int, list[str]]) -> dict[str, float]:
        uses = Counter(chain.from_iterable(sample.values()))
        is_rare = self._state.model.rarity.is_rare
        words = sorted(word for word, count in uses.items() if count > 1 and not is_rare(word))
        here = np.array([uses[word] for word in words], float)
        there = np.array(self._state.model.count_holders(self._background, words), float)
        scores = surprise(here, len(sample), there, len(self._background))
        best = np.argsort(-scores, kind="stable")[:_WORDS]
        return {words[at]: float(scores[at]) for at in best if scores[at] >= CLEAR}
