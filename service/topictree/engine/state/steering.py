"""What a person's teaching and edits do to a state. One that is refused changes nothing."""

from collections import defaultdict
from collections.abc import Iterator

from topictree import v1
from topictree.engine.state.examples import MAX_EXAMPLES, example_key, examples_of
from topictree.engine.state.recording import dismiss, recorded
from topictree.engine.state.refitting import refitting
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree.engine.state.undoing import undo
from topictree.v1.stored_pb2 import LogEntry, LoggedEdit, LoggedTopic, StoredOutcome
from topictree_core.results import NonsenseError
from topictree_core.routing import Hints

CHANGES = "teach", "make", "merge", "move", "split", "open", "lock", "unlock", "undo", "dismiss"
_UNITS_PER_STEP = 32


class _GoneError(Exception):
    """The id is that of no live topic or theme."""


def note_gone(outcome: StoredOutcome, state: State, subject_id: int, themes: bool) -> None:
    successor = (state.live_theme if themes else state.live_topic)(subject_id)
    kind = "theme" if themes else "topic"
    if successor:
        outcome.ids.append(successor)
        message = f"{kind} {subject_id} has been merged into {kind} {successor}"
        refusal = "FAILED_PRECONDITION", f"{kind.upper()}_MERGED", message
    else:
        message = (
            f"there is no {kind} {subject_id}: it never existed, or has lost its last document"
        )
        refusal = "NOT_FOUND", f"{kind.upper()}_NOT_FOUND", message
    outcome.refusal.code, outcome.refusal.reason, outcome.refusal.message = refusal


def note_nonsense(outcome: StoredOutcome, nonsense: NonsenseError) -> None:
    outcome.refusal.CopyFrom(
        v1.DocumentError(code="INVALID_ARGUMENT", reason="INVALID_EDIT", message=str(nonsense))
    )


def _costs(steps: Iterator[int]) -> Iterator[int]:
    return (_UNITS_PER_STEP for _ in steps)


class Edit:
    """Each step is one revision."""

    def __init__(self, state: State, staging: Staging, outcome: StoredOutcome) -> None:
        self._state = state
        self._staging = staging
        self._outcome = outcome

    def steps(self, entry: LogEntry) -> Iterator[int]:
        """Yields the cost of each."""
        try:
            for cost in self._remembered(entry):
                self._staging.note_edit()
                yield cost
        except _GoneError as gone:
            note_gone(self._outcome, self._state, *gone.args)
        except NonsenseError as nonsense:
            note_nonsense(self._outcome, nonsense)

    def _live(self, subject_id: int, themes: bool = False) -> int:
        live = self._state.live_theme if themes else self._state.live_topic
        if not subject_id or live(subject_id) != subject_id:
            raise _GoneError(subject_id, themes)
        return subject_id

    def _remembered(self, entry: LogEntry) -> Iterator[int]:
        """What is done after the last step needs a revision too, or one would mean two states."""
        if entry.HasField("undo"):
            yield from _costs(undo(self._state, entry, self._outcome))
            return
        if entry.HasField("dismiss"):
            dismiss(self._state, entry, self._outcome)
        else:
            with recorded(self._state, entry, self._outcome):
                yield from self._changes(entry)
        if self._outcome.edit_id or not entry.HasField("teach"):
            yield 1

    def _changes(self, entry: LogEntry) -> Iterator[int]:
        model = self._state.model
        match entry.WhichOneof("change"):
            case "teach":
                yield from self._teach(entry)
            case "make":
                yield from self._make(entry)
            case "merge":
                yield from self._merge(entry.merge)
            case "move":
                (topic_id,) = map(self._live, entry.move.ids)
                parent_id = self._live(entry.move.target_id)
                yield from _costs(refitting(self._state, model.steering.move(topic_id, parent_id)))
            case "split":
                yield from _costs(refitting(self._state, self._split(entry.split)))
            case "open":
                self._outcome.ids.extend(model.steering.open(self._live(entry.open)))
            case change:
                topic_id = self._live(entry.lock or entry.unlock)
                model.steering.lock(topic_id, change == "lock")

    def _teach(self, entry: LogEntry) -> Iterator[int]:
        steering = self._state.model.steering
        topic_id = entry.teach.topic_id and self._live(entry.teach.topic_id)
        steering.check_teachable(topic_id)
        slots = [self._state.documents.find(document_id) for document_id in entry.teach.ids]
        self._outcome.statuses = bytes(slot >= 0 for slot in slots)
        yield from self._teach_each(slots, topic_id)

    def _teach_each(self, slots: list[int], topic_id: int) -> Iterator[int]:
        steering = self._state.model.steering
        for slot in slots:
            if slot >= 0 and steering.lesson(slot)[0] != topic_id:
                steering.teach(slot, topic_id)
                self._state.feed.touch(slot, self._state.revision + 1)
                yield 1

    def _make(self, entry: LogEntry) -> Iterator[int]:
        steering, topics = self._state.model.steering, entry.make.topics
        paths = [
            (self._live(it.parent_id), steering.respelled(it.names, it.parent_id)) for it in topics
        ]
        length = self._state.settings.text_length
        had = defaultdict(set)
        for topic_id, example in steering.examples():
            had[topic_id].add(example_key(example))
        for (parent_id, names), topic in zip(paths, topics, strict=True):
            keys = had[steering.find(names, parent_id)] | set(map(example_key, examples_of(topic)))
            if len(keys) > MAX_EXAMPLES + 1:
                raise NonsenseError(f"a topic can have at most {MAX_EXAMPLES} words and examples")
        known = {it.topic_id for it in self._state.topics().values() if it.taught}
        for topic, topic_id in zip(topics, steering.make_each(paths), strict=True):
            self._outcome.ids.append(topic_id)
            if topic_id not in known or len(topic.bags) > 1:
                examples = examples_of(topic)
                new = {example_key(it): it for it in examples if it.bag or it.vector}
                steering.add_examples(topic_id, [new[it] for it in new if it not in had[topic_id]])
                had[topic_id] |= new.keys()
                self._state.examples.add(zip(examples, topic.texts, strict=False), length)
            known.add(topic_id)
            yield len(topic.bags)
        for topic, topic_id in zip(topics, self._outcome.ids[:], strict=True):
            yield from self._bring(topic, topic_id)
        self._state.examples.prune(self._state.held_examples(), length)

    def _bring(self, topic: LoggedTopic, topic_id: int) -> Iterator[int]:
        accepted, *hints = (
            [slot for slot in map(self._state.documents.find, ids) if slot >= 0]
            for ids in (topic.accept, topic.brought, topic.left, topic.reject)
        )
        yield from self._teach_each(accepted, topic_id)
        if any(hints):
            for _ in self._state.model.routing.bring(topic_id, Hints(*hints)):
                yield _UNITS_PER_STEP

    def _merge(self, edit: LoggedEdit) -> Iterator[int]:
        model, into_id = self._state.model, self._live(edit.target_id, edit.themes)
        ids = [self._live(it, edit.themes) for it in dict.fromkeys(edit.ids) if it != into_id]
        if not ids:
            raise NonsenseError(f"name at least one other to merge into {into_id}")
        if edit.themes:
            model.merge_themes(ids, into_id)
        else:
            yield from _costs(refitting(self._state, model.steering.merge(ids, into_id)))

    def _split(self, edit: LoggedEdit) -> Iterator[int]:
        (topic_id,) = map(self._live, edit.ids)
        sides = (edit.staying, edit.leaving) if edit.leaving or edit.staying else ()
        seeds = [list(map(self._state.documents.find, ids)) for ids in sides]
        for new_id in self._state.model.steering.split(topic_id, edit.word, edit.name, seeds):
            self._outcome.ids[:] = [new_id]
            yield new_id
        self._outcome.number = self._state.topics()[self._outcome.ids[0]].document_count
