"""The documents' texts by slot, compressed in blocks: a short text alone would hardly shrink."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree.engine.compression import SEPARATOR, SMALL, packed, unpacked
from topictree.engine.settings import MAX_TEXT_LENGTH
from topictree.engine.state.documents import Slots, with_room
from topictree_core.sections import Section, Sections

_BLOCK_BYTES = 1 << 18
_MOST_BLOCK_BYTES = _BLOCK_BYTES + 4 * MAX_TEXT_LENGTH


class Block(NamedTuple):
    packed_slots: bytes
    packed_texts: bytes

    @classmethod
    def of(cls, texts: dict[int, bytes]) -> "Block":
        steps = np.diff(list(texts), prepend=0).astype("<i4").tobytes()
        return cls(packed(steps, SMALL), packed(SEPARATOR.join(texts.values()), SMALL))

    def slots(self) -> Slots:
        steps = np.frombuffer(unpacked(self.packed_slots, 4 * _BLOCK_BYTES), "<i4")
        return steps.cumsum(dtype=np.int64)

    def joined(self) -> bytes:
        """The texts of those slots in UTF-8, with SEPARATOR between them."""
        return unpacked(self.packed_texts, _MOST_BLOCK_BYTES)

    def texts(self) -> dict[int, bytes]:
        return dict(zip(self.slots().tolist(), self.joined().split(SEPARATOR), strict=True))


class Texts:
    """A removed text stays in its block until half of the block is gone, or until it is saved."""

    def __init__(self) -> None:
        self._newest: dict[int, bytes] = {}  # Too few to fill a block.
        self._newest_bytes = 0
        self._blocks: dict[int, Block] = {}  # By number, from 1. None is used twice.
        self._last_number = 0
        self._block_bytes = 0
        self._spare: dict[int, int] = {}  # By number: the removals until it is dissolved.
        self._stale: set[int] = set()  # The blocks that have a removed text.
        self._numbers = np.zeros(0, np.uint32)  # By slot: its block, or 0.
        self._cut = np.zeros(0, np.bool_)
        self._opened: tuple[int, dict[int, bytes]] = 0, {}

    @property
    def memory_bytes(self) -> int:
        return self._block_bytes + self._newest_bytes + self._numbers.nbytes + self._cut.nbytes

    def get(self, slot: int) -> str:
        """Empty if none is kept. Slots that arrived together are quickest to get together."""
        if not (number := self._number(slot)):
            return self._newest.get(slot, b"").decode()
        if (opened := self._opened)[0] != number:
            self._opened = opened = number, self._blocks[number].texts()
        return opened[1][slot].decode()

    def stored_with(self, slot: int) -> list[int]:
        """The slots that are quick to get along with this one, which is among them."""
        number = self._number(slot)
        return self._blocks[number].slots().tolist() if number else [slot]

    def has(self, slot: int) -> bool:
        return slot in self._newest or bool(self._number(slot))

    def is_cut(self, slot: int) -> bool:
        """Whether only the start of its text is kept."""
        return self.has(slot) and bool(self._cut[slot])

    def __iter__(self) -> Iterator[tuple[int, str]]:
        """Every slot that has a text, with the text, in no set order."""
        for number in list(self._blocks):
            yield from ((slot, text.decode()) for slot, text in self._left_in(number).items())
        yield from ((slot, text.decode()) for slot, text in self._newest.items())

    def put(self, slot: int, text: str, is_cut: bool) -> None:
        """In the place of the one that the slot has, if any."""
        self.remove(slot)
        if text:
            self._extend(slot + 1)
            self._cut[slot] = is_cut
            self._append(slot, text.encode())

    def remove(self, slot: int) -> None:
        if slot in self._newest:
            self._newest_bytes -= len(self._newest.pop(slot)) + 1
        elif number := self._number(slot):
            self._numbers[slot] = 0
            self._stale.add(number)
            self._spare[number] -= 1
            if self._spare[number] <= 0:
                self._dissolve(number)

    def _number(self, slot: int) -> int:
        return int(self._numbers[slot]) if slot < len(self._numbers) else 0

    def _extend(self, slot_count: int) -> None:
        if slot_count > len(self._numbers):
            self._numbers = with_room(self._numbers, slot_count)
            self._cut = with_room(self._cut, slot_count)

    def _append(self, slot: int, text: bytes) -> None:
        self._newest[slot] = text
        self._newest_bytes += len(text) + 1
        if self._newest_bytes >= _BLOCK_BYTES:
            self._add_block(Block.of(self._newest), np.array(list(self._newest)))
            self._newest, self._newest_bytes = {}, 0

    def _add_block(self, block: Block, slots: Slots) -> None:
        self._last_number = number = self._last_number + 1
        self._blocks[number], self._spare[number] = block, (len(slots) + 1) // 2
        self._block_bytes += sum(map(len, block))
        self._numbers[slots] = number

    def _left_in(self, number: int) -> dict[int, bytes]:
        texts = self._blocks[number].texts()
        return {slot: text for slot, text in texts.items() if self._numbers[slot] == number}

    def _dissolve(self, number: int) -> None:
        left = self._left_in(number)
        self._block_bytes -= sum(map(len, self._blocks.pop(number)))
        del self._spare[number]
        self._stale.remove(number)
        for slot, text in left.items():
            self._numbers[slot] = 0
            self._append(slot, text)

    def save(self) -> Iterator[Section]:
        """With nothing of a removed text. Readers may go on meanwhile."""
        for number in list(self._stale):
            block = Block.of(self._left_in(number))
            self._block_bytes += sum(map(len, block)) - sum(map(len, self._blocks[number]))
            self._blocks[number] = block
            self._stale.discard(number)
        newest = [Block.of(self._newest)] if self._newest else []
        for block in [*self._blocks.values(), *newest]:
            slots = block.slots()
            cut = slots[self._cut[slots]].astype(np.uint32)
            fields = {"slots": block.packed_slots, "texts": block.packed_texts, "cut": cut}
            yield Section("texts", fields)

    def load(self, sections: Sections, serials: NDArray[np.uint64]) -> None:
        """Fill an empty table for documents with these serial numbers, or raise ValueError."""
        count = 0
        for fields in sections.each("texts"):
            block = Block(fields.get("slots", b""), fields.get("texts", b""))
            slots, cut = block.slots(), fields.array("cut", np.uint32)
            if not 0 <= slots.min() <= max(slots.max(), cut.max(initial=0)) < len(serials):
                raise ValueError("there are texts of no document")
            self._extend(len(serials))
            self._add_block(block, slots)
            self._cut[cut] = True
            count += len(slots)
        if count != np.count_nonzero(serials[np.flatnonzero(self._numbers)]):
            raise ValueError("the texts do not match the documents")
        if count and len(block.joined()) < _BLOCK_BYTES:  # Or each restart would leave a small one.
            self._stale.add(self._last_number)
            self._dissolve(self._last_number)

    def audit(self) -> None:
        """Raise ValueError unless every text can be read."""
        if not all(0 < len(text) <= MAX_TEXT_LENGTH for _, text in self):
            raise ValueError("a text is empty or too long")
