"""Remembers an edit as the difference between the state before it and after it.

So no kind of edit has to know how it is taken back.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from topictree import v1
from topictree.engine import times
from topictree.engine.state.edits import ROW
from topictree.engine.state.state import State
from topictree.v1.stored_edits_pb2 import StoredEdit, StoredExample, SubjectState
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core.tree.reverting import Marks

NO_MARKS = Marks((), "", False, False, False, 0, 0, False)


def _described(entry: LogEntry, outcome: StoredOutcome) -> v1.Edit:
    change = entry.WhichOneof("change")
    edit = v1.Edit(time=times.to_timestamp(entry.time), author=entry.author)
    match change:
        case "label":
            edit.kind, edit.themes = v1.EDIT_KIND_NAME, entry.label.theme
            edit.subject_ids.append(outcome.number)
        case "teach":
            edit.target_id = entry.teach.topic_id
            edit.kind = v1.EDIT_KIND_TEACH if edit.target_id else v1.EDIT_KIND_FORGET
        case "make":
            edit.kind = v1.EDIT_KIND_CREATE
            edit.subject_ids.extend(dict.fromkeys(outcome.ids))
        case "merge" | "move" | "split":
            logged = getattr(entry, change)
            edit.kind, edit.themes = v1.EditKind.Value(f"EDIT_KIND_{change.upper()}"), logged.themes
            edit.target_id = logged.target_id or sum(outcome.ids[:1])
            edit.subject_ids.extend(it for it in dict.fromkeys(logged.ids) if it != edit.target_id)
        case "open" | "lock" | "unlock":
            edit.kind = v1.EditKind.Value(f"EDIT_KIND_{change.upper()}")
            edit.subject_ids.append(getattr(entry, change))
    return edit


def _lasting(marks: Marks | None) -> object:
    """A topic is not changed by what happens to those above it."""
    return marks and marks._replace(line=marks.line[-1:])


class _Picture:
    def __init__(self, state: State, entry: LogEntry, edit: v1.Edit) -> None:
        self.marks: dict[int, Marks] = {}
        self.examples: defaultdict[int, list[StoredExample]] = defaultdict(list)
        self.hints: dict[int, bytes] = {}
        self.dishes: dict[int, list[int]] = {}
        self.aliases: dict[tuple[int, str], int] = {}
        self.rows, self.arrivals = np.zeros(0, ROW), 0
        if edit.themes:
            for it in edit.target_id, *edit.subject_ids:
                if it and state.live_theme(it) == it:
                    name, self.dishes[it] = state.model.theme_parts(it)
                    self.marks[it] = NO_MARKS._replace(name=name)
        elif state.settings.tree:
            self._take_tree(state, entry)

    def _take_tree(self, state: State, entry: LogEntry) -> None:
        steering = state.model.steering
        reverter = steering.reverter()
        self.marks, self.aliases = reverter.marks(), steering.aliases
        self.arrivals = reverter.arrivals
        if entry.HasField("teach"):
            found = set(map(state.documents.find, entry.teach.ids)) - {-1}
            slots = np.array(sorted(found, key=state.documents.serial_of), np.int64)
        else:
            slots = np.flatnonzero(reverter.sequences())
            for topic_id, it in steering.examples():
                example = StoredExample(bag=it.bag, vector=it.vector, title_length=it.title_length)
                self.examples[topic_id].append(example)
            for topic_id, hints in state.model.routing.hints().items():
                pairs = [(slot, kind) for kind, some in enumerate(hints) for slot in some]
                pairs.sort(key=lambda it: state.documents.serial_of(it[0]))
                self.hints[topic_id] = np.array(pairs, "<i4").tobytes()
        self.rows = np.zeros(len(slots), ROW)
        self.rows["slot"], self.rows["before"] = slots, reverter.standings(slots)

    def examples_of(self, topic_id: int) -> list[StoredExample]:
        return sorted(self.examples[topic_id], key=StoredExample.SerializeToString)

    def state_of(self, subject_id: int, with_examples: bool) -> SubjectState | None:
        if subject_id not in self.marks:
            return None
        return SubjectState(
            **self.marks[subject_id]._asdict(),
            examples=self.examples_of(subject_id) if with_examples else (),
            hints=self.hints.get(subject_id, b"") if with_examples else b"",
            dishes=self.dishes.get(subject_id),
        )


def _difference(edit: v1.Edit, before: _Picture, after: _Picture) -> StoredEdit | None:
    stored, subjects = StoredEdit(edit=edit), {edit.target_id, *edit.subject_ids}
    rows = before.rows
    rows["after"] = after.rows["before"]
    rows = rows[rows["before"] != rows["after"]]
    stored.documents, stored.arrivals = rows.tobytes(), before.arrivals
    stored.edit.document_count = changes = len(rows)
    if edit.kind in (v1.EDIT_KIND_MERGE, v1.EDIT_KIND_MOVE):  # Those of a branch keep their leaves.
        below = [
            it for it, marks in before.marks.items() if {it, *marks.line} & {*edit.subject_ids}
        ]
        stored.edit.document_count = np.isin(before.rows["before"]["leaf"], below).sum()
    for it in before.marks | after.marks:
        has_new_examples = before.examples_of(it) != after.examples_of(it)
        has_new_examples |= before.hints.get(it) != after.hints.get(it)
        differs = _lasting(before.marks.get(it)) != _lasting(after.marks.get(it))
        changes += differs or has_new_examples
        if differs or has_new_examples or it in subjects:
            old, new = (picture.state_of(it, has_new_examples) for picture in (before, after))
            stored.subjects.add(id=it, before=old, after=new)
    for it, marks in before.marks.items() if edit.kind == v1.EDIT_KIND_MERGE else ():
        if not subjects.isdisjoint(marks.line):
            stored.below.add(id=it, before=SubjectState(line=marks.line))
    for key in before.aliases | after.aliases:
        if (was := before.aliases.get(key, 0)) != (now := after.aliases.get(key, 0)):
            stored.aliases.add(parent_id=key[0], name=key[1], before=was, after=now)
    return stored if changes else None


@contextmanager
def recorded(state: State, entry: LogEntry, outcome: StoredOutcome) -> Iterator[None]:
    """What is done within becomes an edit, unless it changed nothing."""
    before = _Picture(state, entry, _described(entry, outcome))
    titles = dict(state.titles)
    yield
    state.forget_answers()
    edit = _described(entry, outcome)
    if stored := _difference(edit, before, _Picture(state, entry, edit)):
        if entry.HasField("teach"):
            slots = np.frombuffer(stored.documents, ROW)["slot"].tolist()
            stored.document_ids.extend(map(state.documents.id_of, slots))
        state.titles |= titles  # A topic that comes back has its title again.
        _remember(state, stored, outcome)


def dismiss(state: State, entry: LogEntry, outcome: StoredOutcome) -> None:
    if entry.dismiss.name and entry.dismiss.name not in state.edits.dismissed:
        state.edits.dismiss(entry.dismiss.name)
        stored = StoredEdit(edit=_described(entry, outcome), suggestion_id=entry.dismiss.name)
        stored.edit.kind = v1.EDIT_KIND_DISMISS
        for it in filter(state.topic_ids().__contains__, entry.dismiss.ids):
            same = SubjectState(name=state.model.steering.name(it))
            stored.subjects.add(id=it, before=same, after=same)
            stored.edit.subject_ids.append(it)
        _remember(state, stored, outcome)


def _remember(state: State, stored: StoredEdit, outcome: StoredOutcome) -> None:
    for forgotten in state.edits.add(stored):
        for it in () if forgotten.edit.themes else forgotten.subjects:
            if it.id not in state.topic_ids():
                state.titles.pop(it.id, None)
    outcome.edit_id = stored.edit.edit_id
