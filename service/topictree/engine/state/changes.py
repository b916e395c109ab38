"""What each kind of log entry does to a state. Nothing here reads a clock or a store."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from topictree.engine.log import Record
from topictree.engine.settings import changed, core_settings
from topictree.engine.state.documents import arrival_type
from topictree.engine.state.state import Configuration, State
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core import count_tokens
from topictree_core.results import Arrival, Document, Outcome, ThemeShare

THEME_SHARE = np.dtype([("theme_id", "<u4"), ("share", "<f4")])
_BAG_BYTES_PER_UNIT = 2048
_UNITS_PER_REFINE_STEP = 4


class Status(IntEnum):
    """What became of an ingested document. The first four are those of v1.IngestStatus."""

    ADDED = 1
    UNCHANGED = 2
    REPLACED = 3
    UPDATED = 4
    COLLECTION_FULL = 16
    VOCABULARY_FULL = 17
    MEMORY_FULL = 18


def most_operations(entry: LogEntry) -> int:
    """A bound on the operations of the core that an entry can cause."""
    updates = 1 if entry.HasField("update") else 0
    return 2 * len(entry.ingest.ids) + len(entry.delete.ids) + entry.refine + entry.expire + updates


def arrivals_of(outcome: StoredOutcome) -> NDArray[np.void]:
    return np.frombuffer(outcome.arrivals, arrival_type(outcome.depth))


def _new_outcome(entry: LogEntry) -> StoredOutcome:
    return StoredOutcome(
        request_key=entry.request_key, request_fingerprint=entry.request_fingerprint
    )


def begin(record: Record, threads: int) -> State:
    """The state after a log's first record."""
    state = State.empty(record.entry.create, threads)
    state.position = record.position
    state.create_time = record.entry.time
    state.outcomes.remember(_new_outcome(record.entry))
    return state


def restore(present: State, restored: State, record: Record) -> StoredOutcome:
    """Make a snapshot's state the successor of the present one."""
    entry, jump = record.entry, record.entry.restore
    if present.revision or jump.after_loss:  # A new collection goes on just as the original does.
        restored.model.skip_ids(entry.id_ceiling)
    restored.position = record.position
    restored.revision = jump.revision
    restored.create_time = present.create_time
    restored.loss_time = entry.time if jump.after_loss else present.loss_time
    restored.topic_history.record_reset(jump.revision, entry.time)
    outcome = _new_outcome(entry)
    outcome.revision = jump.revision
    if jump.HasField("response"):
        outcome.restore.CopyFrom(jump.response)
        restored.outcomes = present.outcomes
        restored.outcomes.remember(outcome)
    return outcome


class Application:
    """One record being applied in slices, between which the state is whole and can be read.

    The result does not depend on where the slices are cut.
    """

    def __init__(self, state: State, record: Record) -> None:
        self._state = state
        self._record = record
        self._entry = record.entry
        self._revisions: list[int] = []  # Of each staged operation.
        self._added: list[tuple[int, int]] = []  # The slot and word count of each staged add.
        self._answered: list[int] = []  # The slot of each document of this slice; -1 if refused.
        self._statuses = bytearray()
        self._arrivals: list[bytes] = []
        self._themes: list[list[ThemeShare]] = []
        earlier = state.outcomes.find(self._entry.request_key)
        self.outcome = earlier or _new_outcome(self._entry)
        self._repeated = earlier is not None
        self._steps = iter(()) if self._repeated else self._stage()

    def advance(self, units: int) -> bool:
        """Do about this many documents' worth of work, and say whether any is left."""
        for cost in self._steps:
            units -= cost
            if units <= 0:
                self._run()
                return True
        self._run()
        self._finish()
        return False

    def _stage(self) -> Iterator[int]:
        """Stage one step of the change at a time, and yield its cost."""
        match self._entry.WhichOneof("change"):
            case "ingest":
                yield from self._ingest()
            case "delete":
                yield from self._delete()
            case "refine":
                yield from self._refine()
            case "expire":
                yield from self._expire()
            case "label":
                self._label()
            case "update":
                self._update()

    def _ingest(self) -> Iterator[int]:
        batch, documents = self._entry.ingest, self._state.documents
        bags = batch.bags[:]
        others = batch.content_hashes, batch.times, batch.sources, batch.details
        rows = zip(batch.ids[:], bags, *(column[:] for column in others), strict=True)
        arrival_time, retained = self._entry.time, self._state.settings.retain_documents
        cramped = self._nears_a_limit(bags)
        for document_id, bag, content_hash, time, source, details in rows:
            slot = documents.find(document_id)
            if slot >= 0 and self._is_same(slot, content_hash, source):
                status = Status.UNCHANGED
                if documents.update(slot, time, source, details):
                    status = Status.UPDATED
                    self._state.revision += 1
            else:
                if slot < 0 and 0 < retained <= len(documents):
                    status, displaced = Status.ADDED, documents.oldest()
                else:
                    status, displaced = Status.ADDED if slot < 0 else Status.REPLACED, slot
                if cramped and (refusal := self._refusal(bag, grows=displaced < 0)):
                    status, slot = refusal, -1
                else:
                    if displaced >= 0:
                        self._remove(displaced)
                    slot = self._add(bag, source)
                    documents.add(
                        slot, document_id, content_hash, time, arrival_time, source, details
                    )
            self._statuses.append(status)
            self._answered.append(slot)
            yield 1 + len(bag) // _BAG_BYTES_PER_UNIT

    def _is_same(self, slot: int, content_hash: int, source: str) -> bool:
        """Whether the models would be given the very document that they have."""
        documents = self._state.documents
        row = documents.rows[slot]
        return int(row["content_hash"]) == content_hash and (
            not self._state.settings.themes_by_source
            or int(row["source"]) == documents.sources.find(source)
        )

    def _refusal(self, bag: bytes, grows: bool) -> Status | None:
        batch, model = self._entry.ingest, self._state.model
        if grows and batch.memory_full:
            return Status.MEMORY_FULL
        if grows and len(self._state.documents) >= batch.document_limit:
            return Status.COLLECTION_FULL
        room = max(batch.vocabulary_limit - model.vocabulary_size, 0)
        if len(bag) > room and model.new_words(bag) > room:
            return Status.VOCABULARY_FULL
        return None

    def _nears_a_limit(self, bags: list[bytes]) -> bool:
        """Most batches cannot reach one, and need no check of each document."""
        batch, model = self._entry.ingest, self._state.model
        return (
            batch.memory_full
            or model.document_count + len(bags) > batch.document_limit
            or model.vocabulary_size + sum(map(len, bags)) > batch.vocabulary_limit
        )

    def _delete(self) -> Iterator[int]:
        for document_id in self._entry.delete.ids:
            slot = self._state.documents.find(document_id)
            self._statuses.append(slot >= 0)
            if slot >= 0:
                self._remove(slot)
            yield 1

    def _refine(self) -> Iterator[int]:
        self.outcome.number = self._entry.refine
        for _ in range(self._entry.refine):
            self._state.model.stage_refine()
            self._count_operation()
            yield _UNITS_PER_REFINE_STEP

    def _expire(self) -> Iterator[int]:
        for _ in range(self._entry.expire):
            if not self._state.has_expired(self._entry.time):
                return
            self._remove(self._state.documents.oldest())
            yield 1

    def _label(self) -> None:
        state, label = self._state, self._entry.label
        subject_id = (state.live_theme if label.theme else state.live_topic)(label.subject_id)
        self.outcome.number = subject_id
        if subject_id:
            name = state.model.name_theme if label.theme else state.model.name_topic
            name(subject_id, label.label)
            state.revision += 1
            state.forget_answers()

    def _update(self) -> None:
        state, update = self._state, self._entry.update
        state.configuration = Configuration(
            changed(state.settings, update.settings, update.settings.stop_words)
        )
        state.revision += 1
        if (core := core_settings(state.settings)) != state.model.settings:
            state.model.resize(core.granularity, core.max_leaves)
        if update.removed_words:
            self._record_events(state.model.remove_words(update.removed_words))
        state.forget_answers()

    def _add(self, bag: bytes, source: str) -> int:
        slot = self._state.model.stage_add(Document(bag, source))
        self._added.append((slot, count_tokens(bag)))
        self._count_operation()
        return slot

    def _remove(self, slot: int) -> None:
        self._state.model.stage_delete(slot)
        self._state.documents.remove(slot)
        self._count_operation()

    def _count_operation(self) -> None:
        self._state.revision += 1
        self._revisions.append(self._state.revision)

    def _run(self) -> None:
        themes: dict[int, list[ThemeShare]] = {-1: []}
        if self._revisions:
            outcome = self._state.model.run()
            self._state.forget_answers()
            self._record_events(outcome)
            themes.update(self._record_arrivals(outcome.arrivals))
        if self._answered:
            self._answer(themes)
        self._revisions, self._added, self._answered = [], [], []

    def _record_events(self, outcome: Outcome) -> None:
        state = self._state
        for history, events in (
            (state.topic_history, outcome.topic_events),
            (state.theme_history, outcome.theme_events),
        ):
            for event in events:
                revision = self._revisions[event.operation] if self._revisions else state.revision
                history.record(event, revision, self._entry.time)

    def _record_arrivals(self, arrivals: list[Arrival]) -> dict[int, list[ThemeShare]]:
        if not arrivals:
            return {}
        table, depth = self._state.documents.arrivals, self._state.model.settings.depth
        padding = [(0, 0.0)] * depth
        steps = chain.from_iterable((arrival.path + padding)[:depth] for arrival in arrivals)
        paths = np.fromiter(chain.from_iterable(steps), float).reshape(-1, depth, 2)
        slots, word_counts = zip(*self._added, strict=True)
        records = np.empty(len(arrivals), table.dtype)
        records["topic_ids"], records["probabilities"] = paths[..., 0], paths[..., 1]
        records["novelty"] = [arrival.novelty for arrival in arrivals]
        records["word_count"] = word_counts
        table[list(slots)] = records
        return {slot: arrival.themes for slot, arrival in zip(slots, arrivals, strict=True)}

    def _answer(self, themes: dict[int, list[ThemeShare]]) -> None:
        """Note each document's arrival record and themes: its present ones if it was not new."""
        documents = self._state.documents
        slots = np.array(self._answered)
        records = np.zeros(len(slots), documents.arrivals.dtype)
        records[slots >= 0] = documents.arrivals[slots[slots >= 0]]
        self._arrivals.append(records.tobytes())
        known = [slot for slot in self._answered if slot not in themes and documents.id_of(slot)]
        for slot, placement in zip(known, self._state.model.locate(known), strict=True):
            themes[slot] = placement.themes
        self._themes += [themes.get(slot, []) for slot in self._answered]

    def _finish(self) -> None:
        state, outcome = self._state, self.outcome
        state.position = self._record.position
        if self._repeated:
            return
        outcome.revision = state.revision
        outcome.statuses = bytes(self._statuses)
        outcome.depth = state.model.settings.depth
        outcome.arrivals = b"".join(self._arrivals)
        outcome.theme_counts = np.fromiter(map(len, self._themes), "<u2").tobytes()
        outcome.themes = np.fromiter(chain.from_iterable(self._themes), THEME_SHARE).tobytes()
        state.outcomes.remember(outcome)
