"""What an ingest does with each of its documents: adds, replaces, updates or refuses it."""

from array import array
from collections.abc import Iterator
from enum import IntEnum
from itertools import starmap
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from topictree.engine.document_record import DocumentRecord, read_records
from topictree.engine.state import costs
from topictree.engine.state.categories import Categories, Lesson
from topictree.engine.state.documents import arrival_type
from topictree.engine.state.passages import Arriving
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import LoggedIngest, StoredOutcome
from topictree_core import count_tokens
from topictree_core.results import NonsenseError
from topictree_core.steering import TooDeepError

_LOCATED_AT_ONCE = 64
_SHARE = Struct("<If")


class Status(IntEnum):
    """What became of an ingested document. The first four are those of v1.IngestStatus."""

    ADDED = 1
    UNCHANGED = 2
    REPLACED = 3
    UPDATED = 4
    COLLECTION_FULL = 16
    VOCABULARY_FULL = 17
    MEMORY_FULL = 18
    TOPICS_FULL = 19
    CATEGORY_TOO_DEEP = 20


_ARRIVALS, _REPEATS = {Status.ADDED, Status.REPLACED}, {Status.UNCHANGED, Status.UPDATED}


def arrivals_of(outcome: StoredOutcome) -> NDArray[np.void]:
    return np.frombuffer(outcome.arrivals, arrival_type(outcome.depth))


class Ingestion:
    def __init__(self, state: State, staging: Staging, batch: LoggedIngest) -> None:
        self._state = state
        self._staging = staging
        self._batch = batch
        self._records = read_records(batch)
        self._categories = Categories(state, staging)
        self._retained = state.settings.retain_documents
        self._memory_room = batch.memory_room if batch.HasField("memory_room") else None
        self._cramped = self._nears_a_limit()

    def steps(self, outcome: StoredOutcome) -> Iterator[int]:
        """Yields the cost of each step, and fills in the outcome after the last."""
        table, staging = self._state.documents, self._staging
        statuses, serials = bytearray(), []
        arrivals = {0: bytes(table.arrivals.itemsize)}  # By serial number; 0 for a refusal.
        repeats: list[tuple[int, int]] = []  # Position and slot of each that the models had.
        for position, record in enumerate(self._records):
            status, slot = self._admit(record)
            statuses.append(status)
            serials.append(table.serial_of(slot) if slot >= 0 else 0)
            if status in _REPEATS:
                repeats.append((position, slot))
                arrivals[serials[-1]] = table.arrivals[slot].tobytes()
            yield costs.units(count_tokens(record.bag))
        staging.run()
        arrivals |= staging.paths
        themes = [
            staging.shares[serial] if status in _ARRIVALS else b""
            for status, serial in zip(statuses, serials, strict=True)
        ]
        # A repeat gets its themes as they are after the whole entry. At any earlier point they
        # would depend on where the slices were cut, and so on whether anyone was reading.
        repeats = [(at, slot) for at, slot in repeats if table.serial_of(slot) == serials[at]]
        for start in range(0, len(repeats), _LOCATED_AT_ONCE):
            positions, slots = zip(*repeats[start : start + _LOCATED_AT_ONCE], strict=True)
            for at, placement in zip(positions, self._state.model.locate(slots), strict=True):
                themes[at] = b"".join(starmap(_SHARE.pack, placement.themes))
            yield len(slots)
        outcome.statuses = bytes(statuses)
        outcome.arrivals = b"".join(arrivals[serial] for serial in serials)
        outcome.theme_counts = array("H", [len(it) // _SHARE.size for it in themes]).tobytes()
        outcome.themes = b"".join(themes)

    def _admit(self, record: DocumentRecord) -> tuple[Status, int]:
        """What becomes of a document, and its slot: -1 if it is refused."""
        table = self._state.documents
        slot = table.find(record.id)
        is_same, present = slot >= 0 and self._is_same(slot, record), self._categories.present(slot)
        displaced = table.oldest() if slot < 0 and 0 < self._retained <= len(table) else slot
        arriving = Arriving(self._state, record)
        if self._cramped and not is_same and (refusal := self._refusal(arriving.record, displaced)):
            return refusal, -1
        try:
            lesson = self._categories.wanted(record, present)
        except TooDeepError:
            return Status.CATEGORY_TOO_DEEP, -1
        except NonsenseError:
            return Status.TOPICS_FULL, -1
        if is_same:
            if lesson != present:
                self._categories.teach(slot, lesson)
            if updated := table.update(slot, arriving.record) | self._lengthen_text(slot, arriving):
                self._state.revision += 1
            if not updated and lesson == present:
                return Status.UNCHANGED, slot
            self._state.feed.touch(slot, self._state.revision)
            self._state.search_index.note_change(slot)
            return Status.UPDATED, slot
        if slot >= 0:
            self._staging.take_words(slot, arriving.record.bag)
        if displaced >= 0:
            self._staging.remove(displaced)
        return Status.ADDED if slot < 0 else Status.REPLACED, self._add(arriving, lesson)

    def _add(self, arriving: Arriving, lesson: Lesson) -> int:
        slot = self._staging.add(arriving.record)
        if lesson[0] or self._categories.has_cues:
            self._categories.expect(slot, arriving.record, lesson)
        arriving.settle(slot, self._staging)
        return slot

    def _lengthen_text(self, slot: int, arriving: Arriving) -> bool:
        """A repeat brings more of its text if `text_length` has been raised."""
        texts, record = self._state.texts, arriving.record
        is_whole = texts.has(slot) and not texts.is_cut(slot)
        if is_whole or len(record.text) <= len(texts.get(slot)):
            return False
        texts.put(slot, record.text, record.text_is_cut)
        self._state.documents.set_details(slot, record.details)
        return True

    def _is_same(self, slot: int, record: DocumentRecord) -> bool:
        """Whether the models would be given the very document that they have."""
        table = self._state.documents
        row = table.rows[slot]
        return int(row["content_hash"]) == record.content_hash and (
            not self._state.settings.themes_by_source
            or int(row["source"]) == table.sources.find(record.source)
        )

    def _refusal(self, record: DocumentRecord, displaced: int) -> Status | None:
        """A document that passes has taken its part of the room in memory."""
        batch, model, grows = self._batch, self._state.model, displaced < 0
        if grows and batch.memory_full:
            return Status.MEMORY_FULL
        if grows and len(self._state.documents) >= batch.document_limit:
            return Status.COLLECTION_FULL
        room = max(batch.vocabulary_limit - model.vocabulary_size, 0)
        if len(record.bag) > room and model.new_words(record.bag) > room:
            return Status.VOCABULARY_FULL
        if self._memory_room is not None:
            if (growth := costs.growth(self._state, record, displaced)) > self._memory_room:
                return Status.MEMORY_FULL
            self._memory_room -= growth
        return None

    def _nears_a_limit(self) -> bool:
        """Most batches cannot reach one, and need no check of each document."""
        batch, model = self._batch, self._state.model
        most_new_words = sum(len(record.bag) for record in self._records)
        return (
            batch.memory_full
            or self._memory_room is not None
            or model.document_count + len(self._records) > batch.document_limit
            or model.vocabulary_size + most_new_words > batch.vocabulary_limit
        )
