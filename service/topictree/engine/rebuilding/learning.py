"""A private state that follows the documents of a live one, in their order of arrival."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from topictree.engine import settings, times
from topictree.engine.document_record import DERIVED, SENT, DocumentRecord, write_columns
from topictree.engine.ingest.vectors import Encoders
from topictree.engine.log import Position, Record
from topictree.engine.options import Options
from topictree.engine.rebuilding.carrying import Carrier
from topictree.engine.rebuilding.given import Given
from topictree.engine.rebuilding.plan import Plan, texts_needed
from topictree.engine.rebuilding.reading import Reader
from topictree.engine.state import changes
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.documents import Slots, with_room
from topictree.engine.state.ingestion import Status
from topictree.engine.state.state import State
from topictree.errors import ResourceExhaustedError
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome

Reading = Callable[[], AbstractContextManager[State]]

_BATCH_DOCUMENTS = 256
_ORIGIN = np.dtype(
    [("slot", "<i8"), ("serial", "<u8"), ("arrival_time", "<i8"), ("attributes", "<i8")]
)


def _attributes(state: State, slot: int) -> int:
    """A hash of what can change while a document stays the same."""
    table = state.documents
    row, metadata = table.rows[slot], frozenset(table.details(slot).metadata.items())
    return hash((int(row["time"]), table.sources.name(int(row["source"])), metadata))


class Learning:
    def __init__(
        self, reading: Reading, plan: Plan, given: Given, encoders: Encoders, options: Options
    ) -> None:
        self._reading, self._given, self._limits = reading, given, options.limits
        first = settings.creation(encoders.recorded_in(plan.settings), self._limits)
        self.state = changes.begin(Record(first, Position()), options.threads)
        self._configuration = self.state.configuration
        # Until the end it has documents that are gone, which must not push others out.
        first.create.retain_documents = 0
        self.state.configuration = Configuration(first.create, first.cut)
        self.unlearned: set[bytes] = set()
        self.cut_count = 0
        self._origins = np.zeros(0, _ORIGIN)  # By slot.
        self._cursor = 0
        with reading() as old:
            self._old, self._old_settings, self._old_revision = old, old.settings, old.revision
            self._round = len(old.documents), old.documents.last_serial
            self.reader = Reader(old.settings, self.state, plan, encoders, self._limits)
            self.carrier = Carrier(self.state, self.reader.examples)
            self.carrier.prepare(old)
        self.carrier.give_examples()

    def is_stale(self, old: State) -> bool:
        """Whether what it has learned rests on something that has changed since."""
        return not (
            old is self._old and old.settings == self._old_settings and self.carrier.fits(old)
        )

    def is_near_the_end(self) -> bool:
        """So near that writes can wait for the rest, or as near as they will let it come."""
        size, last_serial = self._round
        if self._cursor < last_serial:
            return False
        newest = self._old.documents.last_serial
        self._round = newest - self._cursor, newest
        return not _BATCH_DOCUMENTS < newest - self._cursor < size

    def advance(self) -> bool:
        """Learns one batch, and says whether there was any."""
        with self._reading() as old:
            table = old.documents
            found, cursor = next(table.scan(self._cursor, False, _BATCH_DOCUMENTS), (None, 0))
            if found is None or old is not self._old:
                self._cursor = max(self._cursor, self._round[1])
                return False
            slots = found.tolist()
            sources = self.reader.sources(old, slots, self._given)
            categories = self.carrier.categories_of(old, slots)
            rows = table.rows[found][["serial", "arrival_time"]].tolist()
            origins = [
                (it, *row, _attributes(old, it)) for it, row in zip(slots, rows, strict=True)
            ]
        for source in sources:
            if source.content is None and not len(self._given):
                raise texts_needed(f"the text of {source.id.decode()[:80]!r} is not kept")
        records = self.reader.records(sources)
        at = {source.id: index for index, source in enumerate(sources)}
        for record in records:
            record.categories = categories[at[record.id]]
        self._learn(records)
        new = self.state.documents
        self._origins = with_room(self._origins, new.slot_count)
        for record in records:
            self._origins[new.find(record.id)] = origins[at[record.id]]
        self.unlearned |= at.keys() - {it.id for it in records}
        self.cut_count += sum(it.is_cut for it in sources)
        self._cursor = cursor
        return True

    def _learn(self, records: list[DocumentRecord]) -> None:
        entry, limits = LogEntry(), self._limits
        write_columns(entry.ingest, records, SENT | DERIVED)
        entry.ingest.document_limit = 2 * limits.collection_documents
        entry.ingest.vocabulary_limit = limits.vocabulary_words
        refusals = [Status(it) for it in self._apply(entry).statuses if it > Status.UPDATED]
        if self.state.memory_bytes > limits.collection_memory_bytes:
            refusals.append(Status.MEMORY_FULL)
        if refusals:
            message = "under these settings the collection would pass one of this server's limits"
            raise ResourceExhaustedError(refusals[0].name, message)

    def _apply(self, entry: LogEntry) -> StoredOutcome:
        entry.time = times.now()
        return changes.apply(self.state, Record(entry, Position(time=entry.time)))

    def catch_up(self, old: State) -> tuple[Slots, Slots]:
        """With a state that is held still. Gives each document's old slot, and its new one."""
        while self.advance():
            pass
        table, theirs = self.state.documents, old.documents
        slots = table.live_slots()
        origins = self._origins[slots]
        is_there = theirs.rows["serial"][origins["slot"]] == origins["serial"]
        if gone := slots[~is_there].tolist():
            entry = LogEntry()
            entry.delete.ids.extend(map(table.id_of, gone))
            self._apply(entry)
        slots, origins = slots[is_there], origins[is_there]
        table.rows["arrival_time"][slots] = origins["arrival_time"]
        for at in np.flatnonzero(old.feed.revisions[origins["slot"]] > self._old_revision):
            old_slot = int(origins["slot"][at])
            if _attributes(old, old_slot) != origins["attributes"][at]:
                self._update(int(slots[at]), old, old_slot)
        self.unlearned = {it for it in self.unlearned if table.find(it) < 0 <= theirs.find(it)}
        self.state.configuration = self._configuration
        self.state.feed.forget_removals()
        return origins["slot"], slots

    def _update(self, slot: int, old: State, old_slot: int) -> None:
        table, theirs = self.state.documents, old.documents
        row, details = theirs.rows[old_slot], theirs.details(old_slot)
        details.excerpt = table.details(slot).excerpt
        record = DocumentRecord(
            time=int(row["time"]),
            source=theirs.sources.name(int(row["source"])),
            details=details.SerializeToString(deterministic=True),
        )
        table.update(slot, record)
