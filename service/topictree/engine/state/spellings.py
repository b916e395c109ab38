"""How each document spelled its stems, by slot. Empty unless the collection stems its words."""

from collections.abc import Iterator

from topictree.text.spellings import Spellings
from topictree_core import Strings
from topictree_core.sections import Section, Sections

_BLOCK_SLOTS = 1024
_MARK = 4  # Each value starts with its slot, since a Strings holds no repeats.


class SpellingTable:
    def __init__(self) -> None:
        self.counted = Spellings()
        self._by_slot = Strings()
        self._slot_count = 0

    @property
    def memory_bytes(self) -> int:
        return self._by_slot.memory_bytes + self.counted.memory_bytes if self._slot_count else 0

    def of(self, slot: int) -> bytes:
        return self._by_slot.get(slot)[_MARK:]

    def add(self, slot: int, spellings: bytes) -> None:
        if spellings:
            self._by_slot.put(slot, slot.to_bytes(_MARK, "little") + spellings)
            self._slot_count = max(self._slot_count, slot + 1)
            self.counted.add(spellings)

    def remove(self, slot: int) -> None:
        if spellings := self.of(slot):
            self._by_slot.remove(slot)
            self.counted.remove(spellings)

    def slots(self) -> list[int]:
        return [slot for slot in range(self._slot_count) if self._by_slot.get(slot)]

    def save(self) -> Iterator[Section]:
        for start in range(0, self._slot_count, _BLOCK_SLOTS):
            stop = min(start + _BLOCK_SLOTS, self._slot_count)
            yield Section("spellings", {"lines": b"\n".join(map(self.of, range(start, stop)))})

    def load(self, sections: Sections) -> None:
        for block, fields in enumerate(sections.each("spellings")):
            lines = fields.get("lines", b"").split(b"\n")
            if len(lines) > _BLOCK_SLOTS:
                raise ValueError("the spellings do not match the documents")
            for slot, spellings in enumerate(lines, block * _BLOCK_SLOTS):
                self.add(slot, spellings)
