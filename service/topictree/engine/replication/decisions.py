"""People's decisions in the log, and which of them any sampler can honour from the log alone.

A decision names topics by id, and another sampler knows only the ids of the snapshot that it starts
from. It can keep those topics, and so repeat a name, a lesson or a lock. It cannot promise that the
tree has the shape that an edit needs. So all else is answered only once a snapshot has it.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

from topictree.engine.state import steering
from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome

FIRST_FORMAT = 3
"""The writers of earlier logs answered every decision at once."""
_KEEP_THE_SHAPE = "label", "teach", "lock", "unlock", "dismiss"


class Subject(NamedTuple):
    id: int
    is_theme: bool = False

    def lives_in(self, state: State) -> bool:
        live: Callable[[int], int] = state.live_theme if self.is_theme else state.live_topic
        return live(self.id) == self.id


def is_decision(entry: LogEntry) -> bool:
    return entry.WhichOneof("change") in ("label", *steering.CHANGES)


def keeps_the_shape(entry: LogEntry) -> bool:
    return entry.WhichOneof("change") in _KEEP_THE_SHAPE


def subjects(entry: LogEntry) -> list[Subject]:
    """The topics or themes that it names. The fields of other kinds of entry read as 0."""
    ids = [entry.label.subject_id, entry.teach.topic_id, entry.open, entry.lock, entry.unlock]
    ids += [topic.parent_id for topic in entry.make.topics]
    for edit in entry.merge, entry.move, entry.split:
        ids += [*edit.ids, edit.target_id]
    is_theme = entry.label.theme or entry.merge.themes
    return [Subject(it, is_theme) for it in dict.fromkeys(ids) if it]


def is_refusal(entry: LogEntry, outcome: StoredOutcome) -> bool:
    return outcome.HasField("refusal") or (entry.HasField("label") and not outcome.number)


class Saved(NamedTuple):
    """What a stored snapshot is known to hold."""

    revision: int
    subjects: frozenset[Subject]

    @classmethod
    def of(cls, state: State) -> Self:
        themes = (Subject(it.theme_id, is_theme=True) for it in state.model.themes())
        return cls(state.revision, frozenset([*map(Subject, state.topic_ids()), *themes]))

    def suffices_for(self, entry: LogEntry, outcome: StoredOutcome) -> bool:
        """Whether any sampler would get this outcome, from this snapshot and the log after it."""
        if outcome.revision <= self.revision:
            return True
        named, refused = subjects(entry), is_refusal(entry, outcome)
        are_saved = self.subjects.issuperset(named)
        if refused:  # If a subject has gone since, another sampler may still have it.
            return outcome.refusal.reason == "INVALID_EDIT" or not are_saved
        went_to_successor = entry.HasField("label") and outcome.number != entry.label.subject_id
        return keeps_the_shape(entry) and are_saved and not went_to_successor
