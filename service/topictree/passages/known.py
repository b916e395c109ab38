"""The passages that are being ignored."""

import copy
from collections.abc import Iterator

import numpy as np

from topictree.passages.spans import SPAN, Kind
from topictree.passages.storing import joined, pieces
from topictree.passages.tally import Tally
from topictree_core.sections import Fields

MAX_PASSAGES = 500
MAX_SPANS = 100_000
"""Of all passages together."""


class Passage:
    def __init__(self, anchor: int, spans: bytes, wording: str, witnesses: set[int]) -> None:
        self.anchor = anchor
        """The key of the seed that led to it."""
        self.spans = spans
        self.wording = wording
        self.witnesses = witnesses
        """The slots of some texts that have it. It is forgotten when too few are left."""
        self.keys = Tally(spans)
        table = np.frombuffer(spans, SPAN)
        self.seeds = table[table["kind"] < int(Kind.TRIPLE)].tobytes()

    def with_witnesses(self, witnesses: set[int]) -> "Passage":
        other = copy.copy(self)
        other.witnesses = witnesses
        return other


class Known:
    def __init__(self) -> None:
        self.passages: dict[int, Passage] = {}
        """By anchor. The one that was reviewed longest ago is first, and makes room."""
        self._spans = 0
        self._seeds = Tally()
        self._by_seed: dict[int, list[Passage]] = {}
        self._by_witness: dict[int, list[Passage]] = {}

    @property
    def memory_bytes(self) -> int:
        """Roughly, since most of it is in Python's objects."""
        return 64 * self._spans + 4000 * len(self.passages)

    def copy(self) -> "Known":
        """The two share their passages, which never change."""
        other = copy.copy(self)
        other.passages, other._seeds = dict(self.passages), self._seeds.copy()
        other._by_seed = {key: it[:] for key, it in self._by_seed.items()}
        other._by_witness = {key: it[:] for key, it in self._by_witness.items()}
        return other

    def suggested_by(self, seeds: bytes) -> list[Passage]:
        """Those that have one of a text's seeds, in the order in which they come in it."""
        keys = self._seeds.held_keys(seeds)
        return list(dict.fromkeys(it for key in keys for it in self._by_seed[key])) if keys else []

    def witnessed_by(self, slot: int) -> list[Passage]:
        return list(self._by_witness.get(slot, ()))

    def add(self, passage: Passage) -> None:
        self._spans += len(passage.spans) // SPAN.itemsize
        while self.passages and (len(self.passages) >= MAX_PASSAGES or self._spans > MAX_SPANS):
            self.pop(next(iter(self.passages)))
        self.passages[passage.anchor] = passage
        self._seeds.add(passage.seeds)
        for index, key in self._entries(passage):
            index.setdefault(key, []).append(passage)

    def pop(self, anchor: int) -> Passage | None:
        if passage := self.passages.pop(anchor, None):
            self._spans -= len(passage.spans) // SPAN.itemsize
            self._seeds.remove(passage.seeds)
            for index, key in self._entries(passage):
                index[key].remove(passage)
                if not index[key]:
                    del index[key]
        return passage

    def _entries(self, passage: Passage) -> Iterator[tuple[dict[int, list[Passage]], int]]:
        for key in set(np.frombuffer(passage.seeds, SPAN)["key"].tolist()):
            yield self._by_seed, key
        for slot in passage.witnesses:
            yield self._by_witness, slot

    def save(self) -> dict[str, object]:
        passages = self.passages.values()
        return {
            "anchors": np.array(list(self.passages), np.uint32),
            **joined("span", [it.spans for it in passages]),
            **joined("wording", [it.wording.encode() for it in passages]),
            **joined("host", [np.array(sorted(it.witnesses), "<u4").tobytes() for it in passages]),
        }

    def load(self, fields: Fields) -> None:
        anchors = fields.array("anchors", np.uint32).tolist()
        if len(anchors) > MAX_PASSAGES or len(set(anchors)) < len(anchors):
            raise ValueError("malformed list of passages")
        columns = (pieces(fields, name) for name in ("span", "wording", "host"))
        for anchor, spans, wording, hosts in zip(anchors, *columns, strict=True):
            if (
                len(spans) > MAX_SPANS * SPAN.itemsize
                or not np.frombuffer(spans, SPAN)["key"].all()
            ):
                raise ValueError("malformed passage")
            witnesses = set(np.frombuffer(hosts, "<u4").tolist())
            self.add(Passage(anchor, spans, wording.decode(), witnesses))
