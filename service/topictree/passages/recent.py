"""The latest texts of a collection, with a count of their seeds."""

from collections import OrderedDict
from collections.abc import Iterator

import numpy as np

from topictree.passages.storing import joined, pieces
from topictree.passages.tally import Tally
from topictree.passages.texts import Text, check_outlines
from topictree_core.sections import Fields

MAX_TEXTS = 2000
MAX_WORDS = 125_000
_HOSTS_COMPARED = 24
_BYTES_PER_TEXT = 300  # Of Python's own.


class Recent:
    def __init__(self) -> None:
        self.texts: OrderedDict[int, Text] = OrderedDict()
        """By slot, oldest first."""
        self.counts = Tally()
        self._words = 0
        self._bytes = 0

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

    def discard(self, slot: int) -> None:
        if text := self.texts.pop(slot, None):
            self._account(text, -1)
            self.counts.remove(text.seeds)

    def _account(self, text: Text, sign: int) -> None:
        self._words += sign * (len(text.outline) // 4)
        self._bytes += sign * (sum(map(len, text)) + _BYTES_PER_TEXT)

    def hosts(self, key: int) -> Iterator[int]:
        """The slots of the texts that have this seed, newest first."""
        wanted = key.to_bytes(4, "little")
        return (slot for slot, text in reversed(self.texts.items()) if wanted in text.seeds)

    def compared(self, key: int) -> tuple[list[int], list[Text]]:
        """The newest hosts of a seed that differ from each other, and two other texts for each.

        Those are from just before the hosts, since a stream's subjects change with time.
        """
        wanted = key.to_bytes(4, "little")
        hosts: dict[bytes, int] = {}
        others: list[Text] = []
        for slot, text in reversed(self.texts.items()):
            if wanted in text.seeds:
                if len(hosts) < _HOSTS_COMPARED:
                    hosts.setdefault(text.seeds, slot)
            elif len(others) < 2 * len(hosts):
                others.append(text)
                if len(others) == 2 * _HOSTS_COMPARED:
                    break
        return list(hosts.values()), others

    def save(self) -> dict[str, object]:
        texts = self.texts.values()
        return {
            "slots": np.array(list(self.texts), np.uint32),
            **joined("outline", [it.outline for it in texts]),
            **joined("stem", [it.stems for it in texts]),
        }

    def load(self, fields: Fields) -> None:
        slots = fields.array("slots", np.uint32).tolist()
        if len(slots) > MAX_TEXTS or len(set(slots)) < len(slots):
            raise ValueError("malformed list of recent texts")
        outlines, stems = pieces(fields, "outline"), pieces(fields, "stem")
        for slot, outline, stemmed in zip(slots, outlines, stems, strict=True):
            check_outlines(outline, stemmed)
            self.add(slot, Text.of(outline, stemmed))
