"""The recent edits of people, each with what it changed, and the suggestions they dismissed."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from topictree.engine import times
from topictree.engine.compatibility import refuse_unknown_fields
from topictree.engine.state.examples import example_key
from topictree.v1.stored_edits_pb2 import RecentEdits, StoredEdit, SubjectState
from topictree_core import Document, Model
from topictree_core.sections import Section, Sections
from topictree_core.tree.reverting import STANDING

MAX_EDITS = 1000
MAX_DOCUMENTS = 1_000_000
"""That the remembered edits changed, in all. The latest is kept whatever its size."""
MAX_DISMISSED = 10_000
ROW = np.dtype([("slot", "<i4"), ("before", STANDING), ("after", STANDING)])


def rows_of(stored: StoredEdit) -> NDArray[np.void]:
    return np.frombuffer(stored.documents, ROW)


class Edits:
    def __init__(self) -> None:
        self.last_id = 0
        self.by_id: dict[int, StoredEdit] = {}
        """Oldest first."""
        self.dismissed: dict[str, None] = {}
        self.memory_bytes = 0

    def add(self, stored: StoredEdit) -> list[StoredEdit]:
        """Gives it an id, and returns those that are forgotten to make room."""
        self.last_id = stored.edit.edit_id = self.last_id + 1
        self.by_id[self.last_id] = stored
        self.memory_bytes += len(stored.documents)
        forgotten = []
        while len(self.by_id) > (
            1 if self.memory_bytes > MAX_DOCUMENTS * ROW.itemsize else MAX_EDITS
        ):
            forgotten.append(self.by_id.pop(next(iter(self.by_id))))
            self.memory_bytes -= len(forgotten[-1].documents)
        return forgotten

    def standing(self, after: int = 0) -> list[StoredEdit]:
        """Those that have not been taken back, oldest first."""
        later = (it for edit_id, it in self.by_id.items() if edit_id > after)
        return [it for it in later if not it.edit.HasField("undo_time")]

    def dismiss(self, suggestion_id: str) -> None:
        self.dismissed[suggestion_id] = None
        if len(self.dismissed) > MAX_DISMISSED:
            del self.dismissed[next(iter(self.dismissed))]

    def stale_ids(self, find: Callable[[bytes], int]) -> list[tuple[StoredEdit, int]]:
        """Where an edit has the id of a document that is gone."""
        return [
            (stored, at)
            for stored in self.by_id.values()
            for at, document_id in enumerate(stored.document_ids)
            if document_id and find(document_id) < 0
        ]

    def scrub_ids(self, find: Callable[[bytes], int]) -> None:
        for stored, at in self.stale_ids(find):
            stored.document_ids[at] = b""

    def examples(self) -> Iterator[tuple[SubjectState, int, Document]]:
        """Each after the list that has it, and its place there."""
        for subject in (it for stored in self.by_id.values() for it in stored.subjects):
            for state in subject.before, subject.after:
                for at, it in enumerate(state.examples):
                    yield state, at, Document(it.bag, "", it.vector, it.title_length)

    def stale_examples(self, model: Model) -> list[tuple[SubjectState, int]]:
        """Where an edit has an example that no topic has any more."""
        own = list(self.examples())
        live = {example_key(it) for _, it in model.steering.examples()} if own else ()
        return [(state, at) for state, at, it in own if example_key(it) not in live]

    def scrub_examples(self, model: Model) -> None:
        for state, at in reversed(self.stale_examples(model)):
            del state.examples[at]

    def save(self) -> Iterator[Section]:
        if self.last_id:
            stored = RecentEdits(
                edits=self.by_id.values(), last_id=self.last_id, dismissed=self.dismissed
            )
            yield Section("edits", {"message": stored.SerializeToString()})

    def load(self, sections: Sections) -> None:
        stored = RecentEdits.FromString(sections.get("edits").get("message", b""))
        refuse_unknown_fields(stored, "the snapshot")
        self.last_id, self.dismissed = stored.last_id, dict.fromkeys(stored.dismissed)
        self.by_id = {it.edit.edit_id: it for it in stored.edits}
        self.memory_bytes = sum(len(it.documents) for it in stored.edits)
        for it in stored.edits:
            moments = it.edit.time.ToMicroseconds(), it.edit.undo_time.ToMicroseconds()
            if (
                not 0 < it.edit.edit_id <= self.last_id < 2**31
                or not all(0 <= moment <= times.LATEST for moment in moments)
                or len(it.document_ids) not in (0, len(rows_of(it)))
            ):
                raise ValueError("an edit is malformed")
