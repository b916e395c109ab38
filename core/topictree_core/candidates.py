"""Finds the documents of a topic that is known only by a name and an example or two.

Likeness to those alone gives no line to stop at, and misses documents in other words. So it is
spread among each document's nearest neighbours. A subject's documents then hold each other up, and
a stranger that shares a word is pulled down by its own kind.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree_core.bag import pack_bag, unpack_bag
from topictree_core.model import Model
from topictree_core.results import FEWEST_HOLDERS, Document
from topictree_core.vectors import pack_vector

MOST_FOUND = 10_000
Floats = NDArray[np.float32]

_POOL = 1250  # The documents among which it spreads. Any others follow their neighbours in it.
_WORDS, _VOCABULARY = 100, 2000  # Of a document; and of all, the commonest.
_WORD_SHARE = 0.2  # Of the likeness, beside vectors.
_PADDING = 0.8  # Of the rarest word. It lengthens each text, or the shortest would be like all.
_SPREAD, _ROUNDS = 0.9, 25
_LINE, _LINE_BY_WORDS = 0.5, 0.4  # Shares of what the best have.
# The subject may not be there at all. So all scores fall if no seed has documents as like it as
# nearest neighbours usually are, or as the first. And the best is taken to have the second.
_FAINT, _LEAST_BEST = 0.5, 0.18
_MARGIN = 0.8  # Of the line. Those between that and the line are not counted against the topic.
_MOST_LEFT, _STRANGERS = 800, 400


class Found(NamedTuple):
    """Slots, best first."""

    inside: list[int]
    outside: list[int]
    """The nearest of the others."""
    left: list[int]
    """Some that surely do not belong: near ones, and others of all kinds."""

    def borderline(self) -> list[tuple[int, bool]]:
        """Ten whose answers would say most, each with whether it is inside."""
        step = max(len(self.inside) // 10, 1)
        inside, outside = self.inside[::-step][:5][::-1], self.outside[::step][:5]
        return [(it, True) for it in inside] + [(it, False) for it in outside]


class Candidates:
    def __init__(
        self,
        model: Model,
        live: NDArray[np.int64],
        seeds: Sequence[Document],
        accepted: Sequence[int] = (),
        rejected: Sequence[int] = (),
    ) -> None:
        """`live` are all slots. The accepted documents count as seeds."""
        self._accepted, self._rejected = accepted, rejected
        self._seeds = [*seeds, *map(model.document, accepted[:: len(accepted) // 100 + 1])]
        self._seeds = [_in_known_words(it, model) for it in self._seeds]
        self._strangers = live[:: len(live) // _STRANGERS + 1].tolist()
        self._centre = _vectors([model.document(it) for it in self._strangers], model).mean(axis=0)
        allowed = np.zeros(live.max() + 1, bool)
        allowed[live] = True
        near, likeness = model.similar(_blend(self._seeds, model), allowed, MOST_FOUND)
        # A subject that would fill the pool is judged by every n-th of its documents.
        close = np.count_nonzero(likeness > 0.7 * likeness[:5].mean()) if len(near) else 0
        self._step = math.ceil(2 * close / _POOL) or 1
        self._slots = list(dict.fromkeys([*near[: self._step * _POOL].tolist(), *rejected]))
        documents = [*self._seeds, *map(model.document, self._slots)]
        self._vectors = _vectors(documents, model)
        self._has_vectors = self._vectors[: len(self._seeds)].any()
        self._words = [list(islice(unpack_bag(it.bag), _WORDS)) for it in documents]
        words, count = set(chain.from_iterable(self._words)), len(live) + 1
        self._rarity = {it: 1 + math.log(count / (model.rarity.uses(it) + 1)) for it in words}
        self._rarest = 1 + math.log(count)

    def _features(self) -> Floats:
        """A row of about unit length for each seed and each document."""
        uses = Counter(chain.from_iterable(self._words))
        asked = chain.from_iterable(self._words[: len(self._seeds)])
        shared = (word for word, count in uses.most_common(_VOCABULARY) if count > 1)
        columns = {
            word: at
            for at, word in enumerate(islice(dict.fromkeys(chain(asked, shared)), _VOCABULARY))
        }
        rows = np.zeros((len(self._words), len(columns)), np.float32)
        for row, words in zip(rows, self._words, strict=True):
            weights = [self._rarity[it] * (1 + 10 / (10 + at)) for at, it in enumerate(words)]
            length = math.hypot(*weights, _PADDING * self._rarest)
            for word, weight in zip(words, weights, strict=True):
                if word in columns:
                    row[columns[word]] = weight / length
        if not self._has_vectors:
            return rows
        vectors = _unit((self._vectors - self._centre) * self._vectors.any(axis=1, keepdims=True))
        return np.hstack([rows * _WORD_SHARE**0.5, vectors * (1 - _WORD_SHARE) ** 0.5])

    def find(self) -> Found:
        scores = self._scores() if self._slots else np.zeros(0, np.float32)
        answered = {*self._accepted, *self._rejected}
        order = np.argsort(-scores, kind="stable").tolist()
        ranked = [(self._slots[at], scores[at]) for at in order if self._slots[at] not in answered]
        near = [slot for slot, score in ranked if score < _MARGIN]
        known = answered.union(self._slots)
        return Found(
            inside=[slot for slot, score in ranked if score >= 1],
            outside=[slot for slot, score in ranked if score < 1],
            left=near[:: self._step][:_MOST_LEFT]
            + [it for it in self._strangers if it not in known],
        )

    def _scores(self) -> Floats:
        """In which 1 is the line."""
        seeds, rows = np.split(self._features(), [len(self._seeds)])
        likeness = rows @ seeds.mean(axis=0)
        accepted, rejected = (np.isin(self._slots, it) for it in (self._accepted, self._rejected))
        best = float(np.sort(likeness)[-5:].mean())
        in_pool = accepted | rejected | (np.arange(len(rows)) % self._step == 0)
        pool = np.flatnonzero(in_pool)[: 2 * _POOL]
        close = np.count_nonzero(likeness[pool] > 0.6 * best)
        ties = _ties(rows, pool, min(max(int(1.2 * math.sqrt(close)), 5), 40))
        usual = min(math.sqrt(np.median(ties.max(axis=1))), _FAINT) + 1e-6
        clearest = float(np.sort(rows @ seeds.T, axis=0)[-5:].mean(axis=0).max())
        start = (np.clip(likeness / max(best, 1e-6), 0, 1) * min(clearest / usual, 1)) ** 4
        totals = ties.sum(axis=1) + 1e-3
        scores = start
        for _ in range(_ROUNDS):
            scores = (1 - _SPREAD) * start + _SPREAD * (ties @ scores[pool]) / totals
            scores[accepted], scores[rejected] = np.sort(scores)[-10:].mean(), 0
        line = _LINE if self._has_vectors else _LINE_BY_WORDS
        scores /= line * max(float(np.sort(scores)[-10:].mean()), _LEAST_BEST)
        return np.asarray(scores, np.float32)


def _ties(rows: Floats, pool: NDArray[np.intp], count: int) -> Floats:
    """From each row to those in the pool. Within that, they are the same both ways."""
    ties = rows @ rows[pool].T
    ties[pool, np.arange(len(pool))] = 0
    last = max(len(pool) - count, 0)
    ties *= (ties >= np.partition(ties, last, axis=1)[:, last : last + 1]) & (ties > 0)
    ties[pool] = (ties[pool] + ties[pool].T) / 2
    return np.asarray(ties * ties)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))


def _vectors(documents: Sequence[Document], model: Model) -> Floats:
    size = model.settings.dimensions
    packed = b"".join(it.vector or bytes(size) for it in documents)
    return _unit(np.frombuffer(packed, np.int8).reshape(len(documents), size).astype(np.float32))


def _blend(documents: Sequence[Document], model: Model) -> Document:
    words = Counter(word for it in documents for word in islice(unpack_bag(it.bag), _WORDS))
    vector = _vectors(documents, model).sum(axis=0)
    bag = pack_bag(dict(words.most_common(_WORDS)))
    return Document(bag, vector=pack_vector(vector) if vector.any() else b"")


def _in_known_words(seed: Document, model: Model) -> Document:
    """A name says "expiry" where documents say "expire", and those have different stems."""
    words = (
        max((it, it[: max(len(it) - 1, 5)], it[: max(len(it) - 2, 5)]), key=model.rarity.uses)
        if model.rarity.uses(it) < FEWEST_HOLDERS
        else it
        for it in unpack_bag(seed.bag)
    )
    return Document(pack_bag(dict.fromkeys(words, 1)), vector=seed.vector)
