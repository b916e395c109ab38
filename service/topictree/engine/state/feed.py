"""When each document last changed, and which were removed: what the feed of changes is made of.

A topic that gets another parent changes its documents' paths too. The tree's history has that.
"""

from array import array
from collections import deque
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from topictree.engine.state.documents import block_ranges, with_room
from topictree_core.sections import Section, Sections

FEWEST_REMOVALS = 100_000
"""So many are remembered, or as many as there are documents: past that, starting anew is less."""
_BLOCK_REMOVALS = 2048


class _Removals(NamedTuple):
    revisions: "array[int]"
    lengths: "array[int]"
    ids: bytearray


class Feed:
    def __init__(self) -> None:
        self.revisions = np.zeros(0, np.int64)
        """By slot."""
        self.forgotten_revision = 0
        """The changes up to this one are not all known."""
        self._removals: deque[_Removals] = deque()

    @property
    def memory_bytes(self) -> int:
        removals = sum(16 * len(it.revisions) + len(it.ids) for it in self._removals)
        return self.revisions.nbytes + removals

    @property
    def has_removals(self) -> bool:
        return bool(self._removals)

    def touch(self, slot: int, revision: int) -> None:
        self.revisions = with_room(self.revisions, slot + 1)
        self.revisions[slot] = revision

    def note_moves(self, slots: ArrayLike, revisions: ArrayLike) -> None:
        """The core tells of them after a run, when later changes may have been noted already."""
        np.maximum.at(self.revisions, np.asarray(slots), np.asarray(revisions))

    def note_removal(self, document_id: bytes, revision: int, document_count: int) -> None:
        blocks = self._removals
        if not blocks or len(blocks[-1].revisions) >= _BLOCK_REMOVALS:
            while (len(blocks) - 1) * _BLOCK_REMOVALS >= max(FEWEST_REMOVALS, document_count):
                self.forgotten_revision = blocks.popleft().revisions[-1]
            blocks.append(_Removals(array("q"), array("q"), bytearray()))
        blocks[-1].revisions.append(revision)
        blocks[-1].lengths.append(len(document_id))
        blocks[-1].ids.extend(document_id)

    def forget_removals(self) -> None:
        if self._removals:
            self.forgotten_revision = self._removals[-1].revisions[-1]
            self._removals.clear()

    def removals(self, after: int, until: int) -> Iterator[tuple[int, bytes]]:
        """Each revision and id, oldest first. No two have one revision."""
        for revisions, lengths, ids in self._removals:
            if revisions[-1] > after and revisions[0] <= until:
                spans = pairwise(accumulate(lengths, initial=0))
                for revision, (start, stop) in zip(revisions, spans, strict=True):
                    if after < revision <= until:
                        yield revision, bytes(ids[start:stop])

    def save(self, slot_count: int) -> Iterator[Section]:
        yield Section("feed", {"forgotten_revision": self.forgotten_revision})
        for start, stop in block_ranges(slot_count):
            yield Section("feed.revisions", {"revisions": self.revisions[start:stop]})
        for revisions, lengths, ids in self._removals:
            columns = {"revisions": np.array(revisions), "lengths": np.array(lengths)}
            yield Section("feed.removals", {**columns, "ids": bytes(ids)})

    def load(self, sections: Sections, slot_count: int, revision: int) -> None:
        """Of a snapshot that has no feed, no earlier change is known."""
        self.forgotten_revision = sections.get("feed").get("forgotten_revision", revision)
        blocks = [it.array("revisions", np.int64) for it in sections.each("feed.revisions")]
        self.revisions = np.concatenate(blocks) if blocks else np.zeros(slot_count, np.int64)
        if len(self.revisions) != slot_count or not 0 <= self.forgotten_revision <= revision:
            raise ValueError("the feed does not match the documents")
        for fields in sections.each("feed.removals"):
            revisions, lengths = (
                array("q", fields.array(name, np.int64).tobytes())
                for name in ("revisions", "lengths")
            )
            ids = bytearray(fields.get("ids", b""))
            if not 0 < len(revisions) == len(lengths) or sum(lengths) != len(ids):
                raise ValueError("the list of removed documents is malformed")
            if not 0 < min(revisions) <= max(revisions) <= revision:
                raise ValueError("a document was removed at a revision that is out of range")
            self._removals.append(_Removals(revisions, lengths, ids))
