"""What each kind of log entry does to a state. Nothing here reads a clock or a store."""

from collections.abc import Iterator
from operator import attrgetter

from topictree.engine.log import Record
from topictree.engine.settings import changed, core_settings
from topictree.engine.state import costs, steering
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.ingestion import Ingestion
from topictree.engine.state.labels import Title
from topictree.engine.state.passages import give_back
from topictree.engine.state.recording import recorded
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree.engine.state.stopping import Stopping
from topictree.engine.state.trimming import trim
from topictree.passages import MAX_TEXTS, Finder
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core.results import NonsenseError

_UNITS_PER_REFINE_STEP = 4
_of_shown_text = attrgetter("text_length", "keep_personal")
_UNDO_OPERATIONS = 200  # Their ids are more than a tree can have topics.
LONG_SLICE = 256
"""So many documents keep both of the core's threads busy."""


def most_operations(entry: LogEntry) -> int:
    """A bound on the operations of the core that an entry can cause."""
    updates = 1 if entry.WhichOneof("change") in ("update", "label", *steering.CHANGES) else 0
    updates += len(entry.teach.ids) + len(entry.make.topics) + len(entry.merge.ids)
    updates += sum(len(it.accept) + bool(it.brought or it.left) for it in entry.make.topics)
    updates += _UNDO_OPERATIONS if entry.HasField("undo") else 0
    updates += MAX_TEXTS if entry.update.settings.keep_passages else 0
    return 2 * len(entry.ingest.ids) + len(entry.delete.ids) + entry.refine + entry.expire + updates


def most_revisions(state: State, entry: LogEntry) -> int:
    """A bound on how far an entry can raise the revision."""
    return 2 * most_operations(entry) + len(state.documents) + 1


def _new_outcome(entry: LogEntry) -> StoredOutcome:
    return StoredOutcome(
        request_key=entry.request_key, request_fingerprint=entry.request_fingerprint
    )


def _take_cut(state: State, entry: LogEntry) -> None:
    if entry.HasField("cut") and state.configuration.cut is None:
        state.configuration = Configuration(state.settings, entry.cut)


def begin(record: Record, threads: int) -> State:
    """The state after a log's first record."""
    state = State.empty(record.entry.create, threads)
    _take_cut(state, record.entry)
    state.position = record.position
    state.create_time = record.entry.time
    state.outcomes.remember(_new_outcome(record.entry))
    return state


def restore(present: State, restored: State, record: Record) -> StoredOutcome:
    """Make a snapshot's state the successor of the present one."""
    entry, jump = record.entry, record.entry.restore
    if present.revision or jump.after_loss:  # A new collection goes on just as the original does.
        restored.model.skip_ids(entry.id_ceiling)
    restored.edits.last_id = max(restored.edits.last_id, jump.last_edit_id)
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


def skip(state: State, record: Record) -> None:
    """Go past an entry that fails. Readers may have seen the ids and revisions of a part of it."""
    state.model.skip_ids(record.entry.id_ceiling)
    state.revision += most_revisions(state, record.entry)
    state.position = record.position
    state.topic_history.record_reset(state.revision, record.entry.time)


def apply(state: State, record: Record) -> StoredOutcome:
    """To a state that nobody is reading."""
    application = Application(state, record)
    while application.advance(LONG_SLICE):
        pass
    return application.outcome


class Application:
    """One record being applied in slices, between which the state is whole and can be read.

    The result does not depend on where the slices are cut.
    """

    def __init__(self, state: State, record: Record) -> None:
        self._state = state
        self._record = record
        self._entry = record.entry
        self._staging = Staging(state, record.entry.time)
        earlier = state.outcomes.find(self._entry.request_key)
        self.outcome = earlier or _new_outcome(self._entry)
        self._repeated = earlier is not None and not self._goes_on_from(earlier)
        # Searching the documents changes nothing, so it is done here, before the first slice.
        self._stopping = (
            Stopping(state, words) if (words := record.entry.update.removed_words) else None
        )
        self._steps = iter(()) if self._repeated else self._staging.with_labels(self._stage())

    def _goes_on_from(self, earlier: StoredOutcome) -> bool:
        """The entries of one Refine share a request id, and so does a retry that finishes it."""
        same_call = earlier.request_fingerprint == self._entry.request_fingerprint
        return same_call and earlier.steps_left > 0

    def advance(self, units: int) -> bool:
        """Do about this many documents' worth of work, and say whether any is left."""
        for cost in self._steps:
            units -= cost
            if units <= 0:
                self._staging.run()
                return True
        self._staging.run()
        self._finish()
        return False

    def _stage(self) -> Iterator[int]:
        """Stage one step of the change at a time, and yield its cost."""
        _take_cut(self._state, self._entry)
        match self._entry.WhichOneof("change"):
            case "ingest":
                ingestion = Ingestion(self._state, self._staging, self._entry.ingest)
                yield from ingestion.steps(self.outcome)
            case "delete":
                yield from self._delete()
            case "refine":
                yield from self._refine()
            case "expire":
                yield from self._expire()
            case "label":
                self._label()
            case "scrub_labels":
                self._scrub_labels()
            case "scrub_sources":
                for name in self._state.stale_sources():
                    self._state.model.sources.forget(name)
                self._state.revision += 1
            case "update":
                before = self._state.settings
                self._update()
                yield from trim(self._state, before)
                if self._stopping:
                    self._state.passages.forget_wholes()  # Or the words could come back.
                    yield from self._stopping.steps(self._staging)
                yield from self._give_back()
            case change if change in steering.CHANGES:
                edit = steering.Edit(self._state, self._staging, self.outcome)
                yield from edit.steps(self._entry)

    def _delete(self) -> Iterator[int]:
        found = []
        for document_id in self._entry.delete.ids:
            slot = self._state.documents.find(document_id)
            found.append(slot >= 0)
            if slot >= 0:
                self._staging.take_words(slot, b"")
            yield costs.units(self._staging.remove(slot) if slot >= 0 else 0)
        self.outcome.statuses = bytes(found)

    def _refine(self) -> Iterator[int]:
        entry, outcome = self._entry, self.outcome
        wanted = outcome.steps_left or entry.refine + entry.steps_left
        steps = min(entry.refine, wanted)
        outcome.number, outcome.steps_left = outcome.number + steps, wanted - steps
        for _ in range(steps):
            self._staging.refine()
            yield _UNITS_PER_REFINE_STEP

    def _expire(self) -> Iterator[int]:
        for _ in range(self._entry.expire):
            if not self._state.has_expired(self._entry.time):
                return
            yield costs.units(self._staging.remove(self._state.documents.oldest()))

    def _label(self) -> None:
        state, label = self._state, self._entry.label
        subject_id = (state.live_theme if label.theme else state.live_topic)(label.subject_id)
        if label.exact and subject_id != label.subject_id:
            steering.note_gone(self.outcome, state, label.subject_id, label.theme)
            return
        if label.title and subject_id != label.subject_id:  # It would not fit the successor.
            subject_id = 0
        self.outcome.number = subject_id
        if subject_id:
            if not label.title:
                try:
                    with recorded(state, self._entry, self.outcome):
                        self._name(subject_id)
                except NonsenseError as nonsense:
                    steering.note_nonsense(self.outcome, nonsense)
                    return
            elif label.label:
                words = list(filter(state.knows_word, label.title_words))
                state.titles[subject_id] = Title(label.label, words, label.summary)
            else:
                state.titles.pop(subject_id, None)
            self._staging.note_edit()

    def _name(self, subject_id: int) -> None:
        model, label = self._state.model, self._entry.label
        if label.theme:
            model.name_theme(subject_id, label.label)
        else:
            model.steering.check_unique(subject_id, label.label)
            model.name_topic(subject_id, label.label)

    def _scrub_labels(self) -> None:
        state = self._state
        for history in state.topic_history, state.theme_history:
            history.scrub_labels(state.knows_word)
        state.feed.forget_removals()
        state.edits.scrub_ids(state.documents.find)
        state.edits.scrub_examples(state.model)
        state.examples.prune(state.held_examples(), state.settings.text_length)
        for topic_id in state.titles.stale(state.knows_word):
            del state.titles[topic_id]
        state.kept_labels.clear()
        state.forget_answers()
        state.revision += 1

    def _update(self) -> None:
        state, update = self._state, self._entry.update
        shown_before = _of_shown_text(state.settings)
        state.configuration = Configuration(
            changed(state.settings, update.settings), state.configuration.cut
        )
        state.revision += 1
        if not state.settings.ignore_passages:
            state.passages = Finder()
        state.passages.retract(state.settings.keep_passages)
        state.examples.prune(state.held_examples(), state.settings.text_length)
        state.model.configure(core_settings(state.settings))
        state.documents.deepen(state.settings.depth)
        if update.removed_words or _of_shown_text(state.settings) != shown_before:
            state.kept_labels.clear()
        state.forget_answers()

    def _give_back(self) -> Iterator[int]:
        while self._entry.update.settings.keep_passages and self._state.passages.owes:
            self._state.revision += 1
            give_back(self._state, self._staging)
            yield _UNITS_PER_REFINE_STEP

    def _finish(self) -> None:
        state, outcome = self._state, self.outcome
        state.position = self._record.position
        if self._repeated:
            return
        outcome.revision = state.revision
        outcome.depth = state.model.settings.depth
        state.outcomes.remember(outcome)
