"""What the engine knows of each document, in arrays by the core's slots.

A million documents leave no room for a Python object each.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topictree.engine import times
from topictree.engine.document_record import DocumentRecord
from topictree.engine.state import metadata
from topictree.v1.stored_pb2 import DocumentDetails
from topictree_core import Strings
from topictree_core.sections import Section, Sections, columns

Slots = NDArray[np.int64]
_BLOCK_SLOTS = 2048
_ROW = np.dtype(
    [
        ("serial", "<u8"),  # Counts arrivals from 1; 0 marks a free slot.
        ("content_hash", "<u8"),
        ("time", "<i8"),
        ("arrival_time", "<i8"),
        ("source", "<u4"),
    ]
)


@cache
def arrival_type(depth: int) -> np.dtype[np.void]:
    """Where a document was first put. A path that is short of the depth is padded with zeros."""
    return np.dtype(
        [
            ("topic_ids", "<u4", (depth,)),
            ("probabilities", "<f4", (depth,)),
            ("novelty", "<f4"),
            ("word_count", "<u4"),
        ]
    )


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    grown = np.zeros(max(size, 1024, len(array) * 3 // 2), array.dtype)
    grown[: len(array)] = array
    return grown


def _slot_mark(slot: int) -> bytes:
    return slot.to_bytes(4, "little")


def _as_sent(details: bytes) -> DocumentDetails:
    """Without the excerpt, which another release may have cut otherwise from the same text."""
    sent = DocumentDetails.FromString(details)
    sent.ClearField("excerpt")
    return sent


def block_ranges(slots: int) -> Iterator[tuple[int, int]]:
    for start in range(0, slots, _BLOCK_SLOTS):
        yield start, min(start + _BLOCK_SLOTS, slots)


class Sources:
    """Numbers the sources that documents have at present. The empty source is number 0."""

    def __init__(self) -> None:
        self.names = Strings()
        self.counts = [0]
        self._free: list[int] = []

    def find(self, name: str) -> int:
        """The source's number, or -1."""
        return self.names.find(name.encode()) if name else 0

    def name(self, number: int) -> str:
        return self.names.get(number).decode(errors="replace") if number else ""

    def hold(self, name: str) -> int:
        number = self.find(name)
        if number < 0:
            if not self._free:
                self._free.append(len(self.counts))
                self.counts.append(0)
            number = self._free.pop()
            self.names.put(number, name.encode())
        self.counts[number] += 1
        return number

    def let_go(self, number: int) -> None:
        self.counts[number] -= 1
        if number and not self.counts[number]:
            self.names.remove(number)
            self._free.append(number)

    def recount(self, numbers: NDArray[np.uint32], size: int) -> None:
        if not size or numbers.max(initial=0) >= size:
            raise ValueError("a document has an unknown source")
        self.counts = np.bincount(numbers, minlength=size).tolist()
        self._free = [number for number in range(1, size) if not self.counts[number]]
        if any(bool(self.counts[n]) != bool(self.names.get(n)) for n in range(1, size)):
            raise ValueError("the sources do not match the documents")


class _ArrivalOrder:
    """Slots by arrival. An item is stale once its slot holds another serial number."""

    def __init__(self, slots: Slots, serials: NDArray[np.uint64]) -> None:
        self.slots = slots.astype(np.int32)  # As the core has them.
        self.serials = serials
        self.start = 0
        self.stop = len(slots)

    def append(self, slot: int, serial: int, rows: NDArray[np.void]) -> None:
        if self.stop == len(self.slots):
            fresh = rows["serial"][self.slots] == self.serials
            self.start, self.stop = 0, int(fresh.sum())
            self.slots = with_room(self.slots[fresh], self.stop + 1)
            self.serials = with_room(self.serials[fresh], self.stop + 1)
        self.slots[self.stop] = slot
        self.serials[self.stop] = serial
        self.stop += 1


class DocumentTable:
    def __init__(self, depth: int) -> None:
        self.rows = np.zeros(0, _ROW)
        self.arrivals = np.zeros(0, arrival_type(depth))
        self.sources = Sources()
        self.slot_count = 0
        self.last_serial = 0
        self._ids = Strings()
        self._details = Strings()  # Each starts with its slot, since a Strings holds no repeats.
        self._order = _ArrivalOrder(np.zeros(0, np.int64), np.zeros(0, np.uint64))

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def memory_bytes(self) -> int:
        arrays = self.rows, self.arrivals, self._order.slots, self._order.serials
        tables = self._ids, self._details, self.sources.names
        return sum(array.nbytes for array in arrays) + sum(table.memory_bytes for table in tables)

    def find(self, document_id: bytes) -> int:
        """The document's slot, or -1."""
        return self._ids.find(document_id) if document_id else -1

    def id_of(self, slot: int) -> bytes:
        return self._ids.get(slot)

    def serial_of(self, slot: int) -> int:
        """The document's number in order of arrival, or 0 if the slot is free."""
        return int(self.rows["serial"][slot])

    def details(self, slot: int) -> DocumentDetails:
        return DocumentDetails.FromString(self.packed_details(slot))

    def packed_details(self, slot: int) -> bytes:
        return self._details.get(slot)[4:]

    def column(self, slots: Slots, key: str) -> tuple[list[str], Slots]:
        """A metadata key's different values, the empty one first, and each document's index."""
        return metadata.column(self._details, np.ascontiguousarray(slots, np.int64), key)

    def shared_pairs(self, slots: Slots, fewest: int) -> tuple[list[tuple[str, str]], Slots, Slots]:
        """Metadata that so many have. For each use: an index into that, and one into `slots`."""
        return metadata.shared_pairs(self._details, slots, fewest)

    def times(self, slots: Slots | slice) -> NDArray[np.int64]:
        own = self.rows["time"][slots]
        return np.where(own == times.NO_TIME, self.rows["arrival_time"][slots], own)

    def all_times(self) -> NDArray[np.int64]:
        """Reading whole columns takes half the time of picking the live slots."""
        return self.times(slice(None)).compress(self.rows["serial"] != 0)

    def live_slots(self) -> Slots:
        return np.flatnonzero(self.rows["serial"])

    def by_arrival(self, slots: Slots) -> Slots:
        """Which slot a document gets depends on restarts, so no result may go by their order."""
        return slots[np.argsort(self.rows["serial"][slots])]

    def oldest(self) -> int:
        """The slot of the earliest arrival. The table must not be empty."""
        order, serials = self._order, self.rows["serial"]
        position = order.start
        while serials[order.slots[position]] != order.serials[position]:
            position += 1
        order.start = position
        return int(order.slots[position])

    def scan(self, after: int | None, backwards: bool, step: int) -> Iterator[tuple[Slots, int]]:
        """Runs of slots in order of arrival, each with the serial number that it got to."""
        order = self._order
        slots, serials = (array[order.start : order.stop] for array in (order.slots, order.serials))
        if after is not None:
            cut = serials.searchsorted(np.uint64(after), "left" if backwards else "right")
            rest = slice(cut) if backwards else slice(cut, None)
            slots, serials = slots[rest], serials[rest]
        if backwards:
            slots, serials = slots[::-1], serials[::-1]
        for start in range(0, len(slots), step):
            run = slots[start : start + step].astype(np.int64)
            expected = serials[start : start + step]
            yield run[self.rows["serial"][run] == expected], int(expected[-1])

    def add(self, slot: int, record: DocumentRecord, arrival_time: int) -> int:
        """Gives the document's serial number."""
        if slot >= self.slot_count:
            self._extend(slot + 1)
        self.last_serial += 1
        source = self.sources.hold(record.source)
        self.rows[slot] = self.last_serial, record.content_hash, record.time, arrival_time, source
        self._ids.put(slot, record.id)
        self._put_details(slot, record.details)
        self._order.append(slot, self.last_serial, self.rows)
        return self.last_serial

    def update(self, slot: int, record: DocumentRecord) -> bool:
        """Change what does not reach the models, and say whether any of it differed."""
        row = self.rows[slot]
        if (
            row["time"] == record.time
            and row["source"] == self.sources.find(record.source)
            and _as_sent(self._details.get(slot)[4:]) == _as_sent(record.details)
        ):
            return False
        self._drop_attributes(slot)
        row["time"], row["source"] = record.time, self.sources.hold(record.source)
        self._put_details(slot, record.details)
        return True

    def set_details(self, slot: int, details: bytes) -> None:
        self._details.remove(slot)
        self._put_details(slot, details)

    def remove(self, slot: int) -> None:
        self._drop_attributes(slot)
        self._ids.remove(slot)
        self.rows[slot] = 0, 0, 0, 0, 0

    def deepen(self, depth: int) -> None:
        """Makes room for paths of this length."""
        if (old := self.arrivals).dtype == arrival_type(depth):
            return
        self.arrivals = np.zeros(len(old), arrival_type(depth))
        for name in old.dtype.names or ():
            self.arrivals[name][tuple(map(slice, old[name].shape))] = old[name]

    def _extend(self, slot_count: int) -> None:
        self.slot_count = slot_count
        if slot_count > len(self.rows):
            self.rows = with_room(self.rows, slot_count)
            self.arrivals = with_room(self.arrivals, slot_count)

    def _put_details(self, slot: int, details: bytes) -> None:
        if details:
            self._details.put(slot, _slot_mark(slot) + details)

    def _drop_attributes(self, slot: int) -> None:
        self.sources.let_go(int(self.rows["source"][slot]))
        if self._details.get(slot):
            self._details.remove(slot)

    def save(self) -> Iterator[Section]:
        sizes = {"slots": self.slot_count, "source_slots": len(self.sources.counts)}
        yield Section("documents", {**sizes, "last_serial": self.last_serial})
        for start, stop in block_ranges(len(self.sources.counts)):
            names = self.sources.names.dump(start, stop)
            yield Section("documents.sources", {"start": start, "names": names})
        for start, stop in block_ranges(self.slot_count):
            rows, arrivals = self.rows[start:stop], self.arrivals[start:stop].copy()
            arrivals[rows["serial"] == 0] = 0
            texts = {"ids": self._ids.dump(start, stop), "details": self._details.dump(start, stop)}
            yield Section("documents.rows", {**columns(rows), **columns(arrivals), **texts})

    def load(self, sections: Sections) -> None:
        """Fill an empty table, or raise ValueError."""
        sizes = sections.require("documents")
        for fields in sections.each("documents.rows"):
            start, rows = self.slot_count, fields.records(_ROW)
            self._extend(start + len(rows))
            self.rows[start : self.slot_count] = rows
            self.arrivals[start : self.slot_count] = fields.records(self.arrivals.dtype)
            self._ids.load(start, fields.get("ids", b""))
            self._details.load(start, fields.get("details", b""))
        source_slots = sizes.get("source_slots", 0)
        if sizes.get("slots", 0) != self.slot_count or not 0 < source_slots <= self.slot_count + 1:
            raise ValueError("it has a wrong number of documents or of sources")
        for fields in sections.each("documents.sources"):
            if (start := fields.get("start", 0)) >= source_slots:
                raise ValueError("the sources do not match the documents")
            self.sources.names.load(start, fields.get("names", b""))
        self.last_serial = sizes.get("last_serial", 0)
        live = self.live_slots()
        self._check(live)
        self.sources.recount(self.rows["source"][live], source_slots)
        slots = live[self.rows["serial"][live].argsort()]
        self._order = _ArrivalOrder(slots, self.rows["serial"][slots])

    def _check(self, live: Slots) -> None:
        if len(live) != len(self):
            raise ValueError("the ids do not match the documents")
        if not self.rows["serial"].max(initial=0) <= self.last_serial < 2**62:
            raise ValueError("the documents are numbered wrongly")
        for moments in self.times(live), self.rows["arrival_time"]:
            if moments.min(initial=0) < times.EARLIEST or moments.max(initial=0) > times.LATEST:
                raise ValueError("a document's time is out of range")

    def audit(self) -> None:
        """Raise ValueError or DecodeError unless each document has an id and sound details."""
        described = 0
        for slot in self.live_slots().tolist():
            details = self._details.get(slot)
            if not self.id_of(slot).decode() or details[:4] not in (b"", _slot_mark(slot)):
                raise ValueError("the ids and details do not match the documents")
            DocumentDetails.FromString(details[4:])
            described += bool(details)
        if described != len(self._details):
            raise ValueError("there are details of no document")
