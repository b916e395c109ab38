"""Takes the core through an entry's operations, and keeps the rest of the state in step."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.history import History, words_of
from topictree.engine.state.labels import Writing, wording
from topictree.engine.state.state import State
from topictree.engine.wire import packed_paths, packed_shares
from topictree_core import Document, count_tokens, labels, unpack_bag
from topictree_core.results import EventKind, EventLabel, Outcome, Term

_LAST_KINDS = EventKind.MERGED, EventKind.RETIRED
_RESHAPING_KINDS = EventKind.SPLIT, *_LAST_KINDS


class Staging:
    """Each operation is one revision. The state is whole again only after `run`."""

    def __init__(self, state: State, time: int) -> None:
        self.paths: dict[int, bytes] = {}
        """By serial number: the arrival record of each add that has been run."""
        self.shares: dict[int, bytes] = {}
        """The same for its themes."""
        self._state = state
        self._time = time
        self._revisions: list[int] = []  # Of each staged operation.
        self._added: list[tuple[int, int, int]] = []  # Slot, serial and word count of each add.
        # By slot, of the removed: the label of an event before the removal may quote one.
        self._former: dict[int, Writing] = {}
        self._labels_are_due = False

    def add(self, record: DocumentRecord) -> int:
        """Gives the document's slot."""
        slot = self._state.model.stage_add(record.for_models())
        serial = self._state.documents.add(slot, record, self._time)
        self._state.spellings.add(slot, record.spellings)
        self._state.texts.put(slot, record.text, record.text_is_cut)
        self._state.search_index.note_change(slot)
        self._added.append((slot, serial, count_tokens(record.bag)))
        self._count_operation()
        self._state.feed.touch(slot, self._state.revision)
        return slot

    def take_words(self, slot: int, left: bytes) -> None:
        """Before a document is deleted, replaced or shortened, and has only this bag left."""
        if self._state.kept_labels:
            had = unpack_bag(self._state.model.bag(slot))
            self._state.kept_labels.forget_words(had.keys(), unpack_bag(left).keys())

    def remove(self, slot: int) -> int:
        """The one way out for a document, be it deleted, replaced or expired. Gives its length."""
        document_id = self._state.documents.id_of(slot)
        self._state.model.stage_delete(slot)
        self._former[slot] = self._state.writing(slot)
        self._state.documents.remove(slot)
        self._state.spellings.remove(slot)
        self._state.texts.remove(slot)
        self._state.passages.forget(slot)
        self._state.search_index.note_change(slot)
        self._count_operation()
        self._state.feed.note_removal(document_id, self._state.revision, len(self._state.documents))
        return self._state.model.word_count(slot)

    def shorten(self, slot: int, bag: bytes, vector: bytes) -> None:
        """Leave a document only these of its words, within the revision of the latest operation."""
        self.run()
        self.take_words(slot, bag)
        self._note_rewording(slot, self._state.model.shorten(slot, bag, vector))

    def lengthen(self, slot: int, document: Document) -> None:
        """Likewise, give it words back."""
        self.run()
        self._note_rewording(slot, self._state.model.lengthen(slot, document))

    def _note_rewording(self, slot: int, outcome: Outcome) -> None:
        self.record_events(outcome)
        self._state.search_index.note_change(slot)
        self._state.feed.touch(slot, self._state.revision)
        self._state.forget_answers()

    def refine(self) -> None:
        self._state.model.stage_refine()
        self._count_operation()

    def note_edit(self) -> None:
        """After a change that a person made at once, with nothing staged. It is one revision."""
        self._state.revision += 1
        self._state.forget_answers()
        self.record_events(self._state.model.edited(), by_person=True)

    def _count_operation(self) -> None:
        self._state.revision += 1
        self._revisions.append(self._state.revision)
        self._labels_are_due |= self._state.kept_labels.count_operation()

    def with_labels(self, steps: Iterator[int]) -> Iterator[int]:
        """The costs of an entry's steps, and of renewing labels after those where that is due."""
        for cost in steps:
            if self._labels_are_due:
                self._labels_are_due = False
                self.run()
                yield from (1 for _ in self._state.renew_labels())
            yield cost

    def run(self) -> None:
        if self._revisions:
            outcome = self._state.model.run()
            self._state.forget_answers()
            self.record_events(outcome)
            if self._added:
                self._record_arrivals(outcome)
            self._revisions, self._added, self._former = [], [], {}

    def record_events(self, outcome: Outcome, by_person: bool = False) -> None:
        """Those of a change that was not staged get the present revision."""
        state, gone = self._state, []
        if outcome.moves:
            operations, slots = np.frombuffer(outcome.moves, np.int32).reshape(-1, 2).T
            revisions = np.take(self._revisions, operations) if self._revisions else state.revision
            state.feed.note_moves(slots, revisions)
        for history, events, due in (
            (state.topic_history, outcome.topic_events, deque(outcome.topic_labels)),
            (state.theme_history, outcome.theme_events, deque(outcome.theme_labels)),
        ):
            for position, event in enumerate(events):
                while due and due[0].position == position:
                    self._label(history, due.popleft())
                revision = self._revisions[event.operation] if self._revisions else state.revision
                history.record(event, revision, self._time, by_person)
                if history is state.topic_history and event.kind in _RESHAPING_KINDS:
                    state.kept_labels.forget(event.subject_id, event.other_id)
                    gone += [event.subject_id] * (event.kind in _LAST_KINDS)
            for label in due:
                self._label(history, label)
        for topic_id in gone:
            state.titles.pop(topic_id, None)

    def _label(self, history: History, label: EventLabel) -> None:
        state = self._state
        if label.name:
            history.label(label.subject_id, label.name, None)
        elif history is state.topic_history and label.subject_id in state.titles:
            title = state.titles[label.subject_id]
            history.label(label.subject_id, title.text, title.words)
        else:
            words = words_of(label.terms)
            history.label(label.subject_id, labels.text_of(label.terms, self._worded), words)

    def _worded(self, term: Term) -> str:
        state, former = self._state, self._former
        examples = [former.get(it) or state.writing(it) for it in term.examples]
        return wording(term.words, examples, state.configuration) or labels.plainly(term)

    def _record_arrivals(self, outcome: Outcome) -> None:
        table, depth = self._state.documents.arrivals, self._state.model.settings.depth
        slots, serials, word_counts = map(list, zip(*self._added, strict=True))
        paths = packed_paths(outcome.paths, word_counts, depth)
        table[slots] = np.frombuffer(b"".join(paths), table.dtype)
        self.paths.update(zip(serials, paths, strict=True))
        self.shares.update(zip(serials, packed_shares(outcome.shares, len(slots)), strict=True))
