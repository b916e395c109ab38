"""The latest texts of a collection, with a count of their seeds."""

import copy
from collections.abc import Container, Iterator

import numpy as np

from topictree.passages.spans import has_key, hosts_and_others
from topictree.passages.storing import joined, pieces
from topictree.passages.tally import Tally
from topictree.passages.texts import Text, check_outlines
from topictree.passages.vectors import Total
from topictree_core import check_vector, count_tokens
from topictree_core.sections import Fields

MAX_TEXTS = 2000
MAX_WORDS = 125_000
PLAIN = 0
"""In the place of a seed's key: the texts that have no passage."""
_HOSTS_COMPARED = 24
_TEXT_BYTES = 300  # Of Python's own.


class Recent:
    def __init__(self) -> None:
        self.texts: dict[int, Text] = {}
        """By slot, oldest first."""
        self.counts = Tally()
        self.wholes: dict[int, tuple[bytes, int]] = {}
        """Of those that have lost words: the bag and the title's length that they had."""
        self.owed: dict[int, None] = {}
        """Those that have lost words to a mistake, in their turn to get them back."""
        self._words = 0
        self._bytes = 0
        self._totals: dict[int, Total] = {}  # A cache, by key.

    @property
    def memory_bytes(self) -> int:
        wholes = sum(len(bag) for bag, _ in self.wholes.values())
        return self._bytes + wholes + self.counts.memory_bytes

    def copy(self) -> "Recent":
        other = copy.copy(self)
        other.texts, other.wholes, other.owed = dict(self.texts), dict(self.wholes), dict(self.owed)
        other.counts, other._totals = self.counts.copy(), {}
        return other

    def add(self, slot: int, text: Text) -> int:
        """Gives the count of its commonest seed."""
        self._account(text, 1)
        while len(self.texts) >= MAX_TEXTS or self._words > MAX_WORDS:
            self.discard(next(iter(self.texts)))
        self.texts[slot] = text
        return self.counts.add(text.seeds)

    def replace(self, slot: int, text: Text) -> None:
        """By the same text, with other words marked as ignored."""
        self._account(self.texts[slot], -1)
        self.texts[slot] = text
        self._account(text, 1)

    def discard(self, slot: int) -> None:
        if text := self.texts.pop(slot, None):
            self._account(text, -1)
            self.counts.remove(text.seeds)
            self.wholes.pop(slot, None)
            self.owed.pop(slot, None)

    def _account(self, text: Text, sign: int) -> None:
        outline, stems, seeds, vector = text
        self._words += sign * (len(outline) // 4)
        self._bytes += sign * (len(outline) + len(stems) + len(seeds) + len(vector) + _TEXT_BYTES)
        for key, total in self._totals.items():
            if _has(text, key):
                total.add(vector, sign)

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
        return hosts_and_others(reversed(self.texts.items()), key, _HOSTS_COMPARED)

    def save(self) -> dict[str, object]:
        texts = self.texts.values()
        return {
            "slots": np.array(list(self.texts), np.uint32),
            **joined("outline", [it.outline for it in texts]),
            **joined("stem", [it.stems for it in texts]),
            **joined("vector", [it.vector for it in texts]),
            "whole_slots": np.array(list(self.wholes), np.uint32),
            **joined("bag", [bag for bag, _ in self.wholes.values()]),
            "title_lengths": np.array([length for _, length in self.wholes.values()], np.uint32),
            "owed": np.array(list(self.owed), np.uint32),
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
        slots, lengths, owed = (
            fields.array(name, np.uint32).tolist()
            for name in ("whole_slots", "title_lengths", "owed")
        )
        wholes = zip(pieces(fields, "bag"), lengths, strict=True)
        self.wholes, self.owed = dict(zip(slots, wholes, strict=True)), dict.fromkeys(owed)
        if not self.texts.keys() >= {*slots, *owed} or not all(
            count_tokens(bag) >= max(length, 1) for bag, length in self.wholes.values()
        ):
            raise ValueError("malformed words of recent texts")


def _has(text: Text, key: int) -> bool:
    return not text.ignored.any() if key == PLAIN else has_key(text.seeds, key)
