"""How much of a file is held at once, so that a small file cannot take a lot of memory."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from itertools import islice
from typing import Any, TypeVar

MAX_ROW_CHARACTERS = 16 << 20
MAX_ROW_VALUES = 500_000
"""Each becomes an object many times its size in the file, so they are counted before parsing."""
TOO_LONG = (
    f"the row is longer than {MAX_ROW_CHARACTERS:,} characters, "
    f"or has more than {MAX_ROW_VALUES:,} cells, values or lines"
)
MAX_EXPANSION = 100
"""Of a format that cannot be read as a stream. Text packs to a fifth, and tables to a twentieth."""

_BYTES_OF_AN_OBJECT = 64
_Item = TypeVar("_Item")


def is_too_long(characters: int, values: int = 0) -> bool:
    return characters > MAX_ROW_CHARACTERS or values > MAX_ROW_VALUES


def expands_too_far(packed: int, unpacked: int) -> bool:
    return unpacked > MAX_ROW_CHARACTERS + MAX_EXPANSION * packed


def joined(lines: Iterable[str | None]) -> str | None:
    """The lines as one text, or None if that is too long for a row, as a line of None is."""
    taken: list[str] = []
    length = 0
    for line in lines:
        if line is None or is_too_long(length := length + len(line), len(taken) + 1):
            return None
        taken.append(line)
    return "".join(taken)


def first(items: Iterable[_Item], count: int, room: int = 64 << 20) -> Iterator[_Item]:
    """The next `count` items, or fewer once they take about `room` bytes."""
    for item in islice(items, count):
        yield item
        if (room := room - _weight(item)) <= 0:
            return


def _weight(item: Any) -> int:
    total, parts = 0, [item]
    while parts:
        part = parts.pop()
        total += _BYTES_OF_AN_OBJECT
        if isinstance(part, str | bytes):
            total += len(part)
        elif isinstance(part, dict):
            parts += [*part, *part.values()]
        elif isinstance(part, list | tuple):
            parts += part
        elif is_dataclass(part):
            parts += [getattr(part, name) for name in part.__dataclass_fields__]
    return total
