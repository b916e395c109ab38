"""The latest texts of a collection, with a count of their seeds."""

from collections.abc import Container, Iterator
from operator import attrgetter

import numpy as np

from topictree.passages.spans import has_key, hosts_and_others
from topictree.passages.storing import joined, pieces
from topictree.passages.tally import Tally
from topictree.passages.texts import Text, check_outlines
from topictree.passages.vectors import Total
from topictree_core import check_vector
from topictree_core.sections import Fields

MAX_TEXTS = 2000
MAX_WORDS = 125_000
PLAIN = 0
"""In the place of a seed's key: the texts that have no passage."""
_HOSTS_COMPARED = 24
_BYTES_PER_TEXT = 300  # Of Python's own.


class Recent:
    def __init__(self) -> None:
        self.texts: dict[int, Text] = {}
        """By slot, oldest first."""
        self.counts = Tally()
        self._words = 0
        self._bytes = 0
        self._totals: dict[int, Total] = {}  # A cache, by key.

    @property
    def memory_bytes(self) -> int:
        return self._bytes + self.counts.memory_bytes

    def add(self, slot: int, text: Text) -> int:
        """Gives the count of its commonest seed."""
        self._account(text, 1)
        while len(self.texts) >= MAX_TEXTS or self._words > MAX_WORDS:
            self.discard(next(iter(self.texts)))
        self.texts[slot] = text
        return self.counts.add(text.seeds)

    def replace(self, slot: int, text: Text) -> None:
        """By the same text, with more of it marked as ignored."""
        self._account(self.texts[slot], -1)
        self.texts[slot] = text
        self._account(text, 1)

    def discard(self, slot: int) -> None:
        if text := self.texts.pop(slot, None):
            self._account(text, -1)
            self.counts.remove(text.seeds)

    def _account(self, text: Text, sign: int) -> None:
        self._words += sign * (len(text.outline) // 4)
        self._bytes += sign * (sum(map(len, text)) + _BYTES_PER_TEXT)
        for key, total in self._totals.items():
            if _has(text, key):
                total.add(text.vector, sign)

    def total(self, key: int, dimensions: int) -> Total:
        """Of the vectors of the texts that have this seed. It is kept up to date from now on."""
        if key not in self._totals:
            vectors = (it.vector for it in self.texts.values() if _has(it, key))
            self._totals[key] = Total(dimensions, vectors)
        return self._totals[key]

    def keep_totals(self, keys: Container[int]) -> None:
        self._totals = {key: it for key, it in self._totals.items() if key == PLAIN or key in keys}

    def hosts(self, key: int) -> Iterator[int]:
        """The slots of the texts that have this seed, newest first."""
        return (slot for slot, text in reversed(self.texts.items()) if _has(text, key))

    def compared(self, key: int) -> tuple[list[int], list[Text]]:
        """The newest hosts of a seed that differ from each other, and two other texts for each.

        Those are from just before the hosts, since a stream's subjects change with time.
        """
        slots, texts = list(reversed(self.texts)), list(reversed(self.texts.values()))
        seeds = list(map(attrgetter("seeds"), texts))
        hosts, others = hosts_and_others(seeds, key, _HOSTS_COMPARED)
        return [slots[at] for at in hosts], [texts[at] for at in others]

    def save(self) -> dict[str, object]:
        texts = self.texts.values()
        return {
            "slots": np.array(list(self.texts), np.uint32),
            **joined("outline", [it.outline for it in texts]),
            **joined("stem", [it.stems for it in texts]),
            **joined("vector", [it.vector for it in texts]),
        }

    def load(self, fields: Fields, dimensions: int) -> None:
        slots = fields.array("slots", np.uint32).tolist()
        if len(slots) > MAX_TEXTS or len(set(slots)) < len(slots):
            raise ValueError("malformed list of recent texts")
        columns = (pieces(fields, name) for name in ("outline", "stem", "vector"))
        for slot, outline, stemmed, vector in zip(slots, *columns, strict=True):
            check_outlines(outline, stemmed)
            check_vector(vector, dimensions)
            self.add(slot, Text.of(outline, stemmed, vector))


def _has(text: Text, key: int) -> bool:
    return not text.ignored.any() if key == PLAIN else has_key(text.seeds, key)
