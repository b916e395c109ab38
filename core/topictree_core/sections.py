"""The state as named sections of named fields, which is all that the core knows of a snapshot.

Each part of the state yields its sections in `save` and asks for them by name in `load`. What a
snapshot lacks gets its default. What it has and nobody asks for came from a newer release.
"""

import struct
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

_Value = TypeVar("_Value")
_MOST_SECTIONS = 200_000  # Far more than any collection has. It bounds what a hostile file costs.


class Section(NamedTuple):
    """A field is bytes, an array of numbers, or anything that JSON holds.

    Cython turns a struct into such fields by itself. A large table is a run of sections with one
    name, of about a megabyte each.
    """

    name: str
    fields: Mapping[str, Any]

    def packed(self) -> bytes:
        """For digests: the values side by side, with eight bytes for each plain number."""
        return b"".join(map(_packed, self.fields.values()))


def _packed(value: Any) -> bytes:
    if isinstance(value, int):
        return (value % 2**64).to_bytes(8, "little")
    if isinstance(value, float):
        return struct.pack("<d", value)
    if isinstance(value, list):
        return b"".join(map(_packed, value))
    return value.tobytes() if isinstance(value, np.ndarray) else bytes(value)


def columns(records: NDArray[np.void] | Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One field for each member of these records or structs."""
    if isinstance(records, np.ndarray):
        return {name: records[name] for name in records.dtype.names or ()}
    return {name: [record[name] for record in records] for name in (records[0] if records else ())}


class Fields:
    """The fields of a loaded section. Each is read once, and has the type that is asked for."""

    def __init__(self, name: str, values: Mapping[str, Any]) -> None:
        self.name = name
        self.unread = dict(values)

    def get(self, field: str, default: _Value) -> _Value:
        value = self.unread.pop(field, default)
        if isinstance(default, list) and isinstance(value, np.ndarray):
            value = value.tolist()
        if type(value) is not type(default):
            raise self._wrong(field)
        return value

    def given(self, fields: Iterable[str]) -> dict[str, Any]:
        """Those of these fields that are there, each None, a number or a string."""
        values = {field: self.unread.pop(field) for field in fields if field in self.unread}
        for field, value in values.items():
            if not isinstance(value, int | float | str | None):
                raise self._wrong(field)
        return values

    def array(self, field: str, dtype: DTypeLike) -> NDArray[Any]:
        """A flat array, by default an empty one."""
        array = self.get(field, np.zeros(0, dtype))
        if array.dtype != dtype or array.ndim != 1:
            raise self._wrong(field)
        return array

    def fill(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        """For a struct: `self.progress = fields.fill(self.progress)`."""
        return {field: self.get(field, default) for field, default in defaults.items()}

    def structs(self, blank: Mapping[str, Any], most: int) -> list[dict[str, Any]]:
        """The structs that `columns` was given. A missing member is as in `blank`."""
        found = {field: self.get(field, list[Any]()) for field in blank if field in self.unread}
        if any(len(column) > most for column in found.values()):
            raise self._wrong("length")
        rows = zip(*found.values(), strict=True)
        return [{**blank, **dict(zip(found, row, strict=True))} for row in rows]

    def records(self, dtype: np.dtype[np.void]) -> NDArray[np.void]:
        """The records that `columns` was given. A missing member is zero."""
        names = [name for name in dtype.names or () if name in self.unread]
        found = {name: self.get(name, np.zeros(0)) for name in names}
        size = min((len(column) for column in found.values() if column.size), default=0)
        records = np.zeros(size, dtype)
        for name, column in found.items():
            if (column.dtype, column.shape) != (records[name].dtype, records[name].shape):
                raise self._wrong(name)
            records[name] = column
        return records

    def _wrong(self, field: str) -> ValueError:
        return ValueError(f"malformed section {self.name}: bad {field}")


class Sections:
    """Hands out a snapshot's sections by name, and reads no further ahead than it must."""

    def __init__(self, sections: Iterable[Section]) -> None:
        self._rest = enumerate(sections)
        self._ahead: defaultdict[str, deque[Section]] = defaultdict(deque)
        self._given: list[Fields] = []

    def get(self, name: str) -> Fields:
        """A section that older snapshots may lack. It then has no fields, so defaults apply."""
        return self._one(name) or Fields(name, {})

    def require(self, name: str) -> Fields:
        if fields := self._one(name):
            return fields
        raise ValueError(f"malformed snapshot: it has no section {name}")

    def _one(self, name: str) -> Fields | None:
        found = list(self.each(name))
        if len(found) > 1:
            raise ValueError(f"malformed snapshot: it has the section {name} twice")
        return found[0] if found else None

    def each(self, name: str) -> Iterator[Fields]:
        """The run of sections that make up a table. There may be none."""
        waiting = self._ahead[name]
        while not waiting and self._read_ahead():
            pass
        while waiting:
            self._given.append(Fields(*waiting.popleft()))
            yield self._given[-1]
            if not waiting:
                self._read_ahead()

    def _read_ahead(self) -> bool:
        number, section = next(self._rest, (0, None))
        if number >= _MOST_SECTIONS:
            raise ValueError("malformed snapshot: it has too many sections")
        if section is not None:
            self._ahead[section.name].append(section)
        return section is not None

    def unread(self) -> list[str]:
        """The sections and fields that nobody has asked for, to the end of the snapshot."""
        while self._read_ahead():
            pass
        names = {name for name, waiting in self._ahead.items() if waiting}
        if twice := names & {fields.name for fields in self._given}:
            raise ValueError(f"malformed snapshot: it has the section {min(twice)} twice")
        return sorted(names | {f"{it.name}.{field}" for it in self._given for field in it.unread})
