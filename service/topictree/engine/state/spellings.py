"""Stores how each document spelled its stems. There is nothing unless the collection stems."""

from collections.abc import Iterator

from topictree.text.spellings import Spellings
from topictree_core.sections import Section, Sections

_BLOCK_SLOTS = 1024


def save_spellings(spellings: Spellings) -> Iterator[Section]:
    for start in range(0, spellings.slot_count, _BLOCK_SLOTS):
        stop = min(start + _BLOCK_SLOTS, spellings.slot_count)
        yield Section("spellings", {"lines": b"\n".join(map(spellings.of, range(start, stop)))})


def load_spellings(sections: Sections) -> Spellings:
    spellings = Spellings()
    for block, fields in enumerate(sections.each("spellings")):
        lines = fields.get("lines", b"").split(b"\n")
        if len(lines) > _BLOCK_SLOTS:
            raise ValueError("the spellings do not match the documents")
        for slot, line in enumerate(lines, block * _BLOCK_SLOTS):
            spellings.add(slot, line)
    return spellings
