"""Takes back one edit: what it changed is put back, and what has come since follows its like."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np

from topictree import v1
from topictree.engine import times
from topictree.engine.state.categories import tag_of
from topictree.engine.state.dependence import LESSONS, changed, dependants, present_rows
from topictree.engine.state.edits import rows_of
from topictree.engine.state.recording import NO_MARKS
from topictree.engine.state.refitting import in_slices, refitting
from topictree.engine.state.state import State
from topictree.v1.stored_edits_pb2 import StoredEdit, SubjectChange, SubjectState
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core import Document
from topictree_core.results import NonsenseError
from topictree_core.routing import Hints
from topictree_core.tree.reverting import Marks

_HOLDING = v1.EDIT_KIND_MERGE, v1.EDIT_KIND_MOVE, v1.EDIT_KIND_SPLIT
_Key = TypeVar("_Key", bound=Hashable)


class _LaterEditsError(Exception):
    def __init__(self, message: str, edit_ids: list[int]) -> None:
        super().__init__(message)
        self.edit_ids = edit_ids


def undo(state: State, entry: LogEntry, outcome: StoredOutcome) -> Iterator[int]:
    """Yields after each step, unless it is refused."""
    standing = [it.edit.edit_id for it in state.edits.standing()]
    edit_id, refusal = entry.undo or max(standing, default=0), outcome.refusal
    if not (stored := state.edits.by_id.get(edit_id)):
        refusal.code, refusal.reason = "NOT_FOUND", "EDIT_NOT_FOUND"
        refusal.message = (
            f"there is no edit {edit_id}: it was never made, or is no longer remembered"
            if edit_id
            else "there is no edit to take back"
        )
        return
    if edit_id not in standing:
        raise NonsenseError(f"edit {edit_id} has been taken back already")
    try:
        _check_dependants(state, stored)
        if stored.suggestion_id:
            state.edits.dismissed.pop(stored.suggestion_id, None)
        elif stored.edit.themes:
            _undo_for_themes(state, stored)
        else:
            yield from _TreeUndo(state, stored, outcome).steps()
    except _LaterEditsError as error:
        refusal.code, refusal.reason = "FAILED_PRECONDITION", "LATER_EDITS"
        refusal.message = str(error)
        outcome.ids.extend(error.edit_ids)
        return
    stored.edit.undo_time.CopyFrom(times.to_timestamp(entry.time))
    stored.edit.undo_author, outcome.edit_id = entry.author, edit_id
    yield 0


def _check_dependants(state: State, stored: StoredEdit) -> None:
    if later := dependants(state, stored):
        edit_id = stored.edit.edit_id
        listed = ", ".join(map(str, later[:20])) + (" and more" if later[20:] else "")
        raise _LaterEditsError(
            f"edits {listed} depend on edit {edit_id}: take those back first, in that order"
            if later[1:]
            else f"edit {listed} depends on edit {edit_id}: take that back first",
            later,
        )


def _undo_for_themes(state: State, stored: StoredEdit) -> None:
    for it in stored.subjects if state.settings.themes else ():
        if "gone" in changed(it) and (heir_id := state.live_theme(it.id)):
            state.model.part_theme(heir_id, it.id, it.before.dishes)
        if "name" in changed(it):
            with suppress(KeyError):  # It has lost its words since.
                state.model.name_theme(it.id, it.before.name)


def _marks(state: SubjectState) -> Marks:
    return Marks(tuple(state.line), *(getattr(state, name) for name in Marks._fields[1:]))


def _majorities(keys: Iterable[_Key], goals: Iterable[int]) -> dict[_Key, int]:
    """For each key, the goal that more than half of its documents have, if any."""
    votes, totals = Counter(zip(keys, goals, strict=True)), Counter[_Key]()
    for (key, _), count in votes.items():
        totals[key] += count
    return {key: goal for (key, goal), count in votes.items() if 2 * count > totals[key]}


class _TreeUndo:
    def __init__(self, state: State, stored: StoredEdit, outcome: StoredOutcome) -> None:
        self._state, self._stored, self._outcome = state, stored, outcome
        self._steering = state.model.steering
        self._tree = self._steering.reverter()
        self._present = self._tree.marks()
        olds = (it for it in stored.subjects if it.HasField("before"))
        self._olds = sorted(olds, key=lambda it: len(it.before.line))
        self._gone = {it.id for it in self._olds if "gone" in changed(it)} - self._present.keys()
        born = {it.id for it in stored.subjects if "born" in changed(it)}
        self._born = [it for it, marks in self._present.items() if it in born and marks.line]
        is_made = stored.edit.kind in (v1.EDIT_KIND_CREATE, *LESSONS)
        self._heir = 0 if is_made else state.live_topic(sum(stored.edit.subject_ids[:1]))

    def steps(self) -> Iterator[int]:
        wanted = {it.id: marks for it in self._olds if (marks := self._wanted(it))}
        self._check_names(wanted)
        self._tree.begin()
        self._plan_documents(wanted)
        self._plan_siblings(wanted)
        self._restore_topics(wanted)
        yield 0
        yield from refitting(self._state, in_slices(self._restore_documents(wanted)))
        yield from in_slices(self._place_newcomers())
        self._tree.tidy()
        self._restore_aliases()

    def _wanted(self, it: SubjectChange) -> Marks | None:
        """As the topic is now, but for what the edit changed."""
        old, new = _marks(it.before), _marks(it.after)
        if not (present := self._present.get(it.id)):
            return old if it.id in self._gone else None
        fields = {
            name: getattr(old, name)
            for name in Marks._fields[1:]
            if getattr(old, name) != getattr(new, name) == getattr(present, name)
        }
        if "place" in changed(it):
            fields["line"] = old.line
        if self._later_holder(it.id):
            fields |= {"edited": present.edited, "named_at": present.named_at, "has_parts": True}
        marks = present._replace(**fields)  # Only a name or an edit hides parts.
        return marks if marks.name or marks.edited else marks._replace(has_parts=False)

    def _later_holder(self, topic_id: int) -> SubjectChange | None:
        """The first later edit that also keeps this topic's documents together."""
        for later in self._state.edits.standing(after=self._stored.edit.edit_id):
            edit = later.edit
            held = edit.subject_ids[:] if edit.kind == v1.EDIT_KIND_MOVE else [edit.target_id]
            held += edit.subject_ids if edit.kind == v1.EDIT_KIND_SPLIT else []
            if edit.kind in _HOLDING and not edit.themes and topic_id in held:
                return next((it for it in later.subjects if it.id == topic_id), None)
        return None

    def _check_names(self, wanted: dict[int, Marks]) -> None:
        """That no topic would come to be beside another of its name."""
        staying = {at: it for at, it in (self._present | wanted).items() if at not in self._born}
        holders: dict[tuple[int, str], int] = {}

        def key(marks: Marks) -> tuple[int, str]:
            return next((it for it in reversed(marks.line) if it in staying), 0), marks.name

        def is_new(topic_id: int) -> bool:
            present = self._present.get(topic_id)
            return not present or key(present) != key(staying[topic_id])

        for topic_id in sorted((at for at, it in staying.items() if it.name), key=is_new):
            twin_id = holders.setdefault(key(staying[topic_id]), topic_id)
            if twin_id != topic_id and is_new(topic_id):
                raise self._clash(topic_id, twin_id, staying[topic_id].name)

    def _clash(self, topic_id: int, twin_id: int, name: str) -> Exception:
        """Points to the last edit that named or moved either, if there is one."""
        problem = f"topic {topic_id} cannot be {name!r} again beside topic {twin_id} of that name"
        placed = self._changed_later("name", "place")
        if edit_id := max(placed.get(topic_id, 0), placed.get(twin_id, 0)):
            advice = f"take back edit {edit_id} first, or rename topic {twin_id}"
            return _LaterEditsError(f"{problem}: {advice}", [edit_id])
        return NonsenseError(f"{problem}: rename that one first. The two can be merged afterwards")

    def _live(self, topic_id: int) -> int:
        """Once the edit is taken back."""
        seen = self._state.topic_history.resolve(topic_id, until=self._gone)
        return seen if seen in self._gone or seen in self._present else 0

    def _is_under(self, topic_id: int, others: Iterable[int]) -> bool:
        return not {topic_id, *self._present[topic_id].line}.isdisjoint(others)

    def _plan_documents(self, wanted: dict[int, Marks]) -> None:
        """Sets `_goals`, which is where each of `_slots` is to be, and how it is to be taught."""
        sequences, rows = self._tree.sequences(), present_rows(self._state, self._stored)
        is_lesson = self._stored.edit.kind in LESSONS and not self._born
        slots = np.unique(rows["slot"]).astype(np.int64) if is_lesson else np.flatnonzero(sequences)
        self._slots = slots = slots[np.argsort(sequences[slots])]
        self._now = now = self._tree.standings(slots)
        self._goals = goals = now.copy()
        self._is_new = sequences[slots] > self._stored.arrivals
        self._as_part = np.zeros(len(slots), bool)
        places = np.zeros(len(sequences), np.int64)
        places[slots] = np.arange(len(slots))
        live = {it: self._live(it) for it in self._ids_in(rows["before"], rows["after"])}
        for at, (_, old, new) in zip(places[rows["slot"]].tolist(), rows.tolist(), strict=True):
            leaf, taught, tag, _ = now[at].tolist()
            is_as_left = (taught, tag) == (live[new[1]], new[2])  # Or it was taught anew since.
            if is_as_left and (old[1] != new[1] or self._is_under(leaf, [live[new[0]]])):
                goals[at] = live[old[0]], live[old[1]], old[2], old[3]
        if self._stored.edit.kind not in LESSONS:
            self._plan_newcomers(wanted)
        self._plan_closing()

    @staticmethod
    def _ids_in(*standings: np.ndarray) -> set[int]:
        return {it for one in standings for name in ("leaf", "taught") for it in one[name].tolist()}

    def _plan_newcomers(self, wanted: dict[int, Marks]) -> None:
        """One that came later goes where most of the earlier ones with its tag go, or its home."""
        now, goals, is_new = self._now, self._goals, self._is_new
        near = np.isin(now["leaf"], now["leaf"][now["leaf"] != goals["leaf"]])
        homes = np.full(len(now), -2)
        homes[near] = self._tree.homes(self._slots[near])
        old = near & ~is_new
        by_home = _majorities(homes[old].tolist(), goals["leaf"][old].tolist())
        for at in np.flatnonzero(near).tolist():
            if (goal := by_home.get(homes[at])) is None:
                continue
            if is_new[at] and self._stored.edit.kind != v1.EDIT_KIND_CREATE:
                goals["leaf"][at] = goal
            self._as_part[at] = goal == goals["leaf"][at] in wanted and wanted[goal].has_parts

        near = (now["tag"] != 0) & np.isin(now["taught"], [it.id for it in self._stored.subjects])
        old = near & ~is_new
        by_tag = _majorities(now[["taught", "tag"]][old].tolist(), goals["taught"][old].tolist())
        for topic_id in filter(wanted.__contains__, self._gone):
            line = [*wanted[topic_id].line[1:], topic_id]
            names = [marks.name for it in line if (marks := wanted.get(it, self._present.get(it)))]
            by_tag[self._state.live_topic(topic_id), tag_of("\n".join(names))] = topic_id
        for at in np.flatnonzero(near & is_new).tolist():
            _, taught, tag, _ = now[at].tolist()
            goals["taught"][at] = by_tag.get((taught, tag), taught)
        self._amend_later_lessons(by_tag)

    def _amend_later_lessons(self, by_tag: dict[tuple[int, int], int]) -> None:
        """If one is taken back too, its documents go to where their tags lead from now on."""
        for later in self._state.edits.standing(after=self._stored.edit.edit_id):
            if later.edit.kind in LESSONS:
                rows = rows_of(later).copy()
                keys = rows["before"][["taught", "tag"]].tolist()
                rows["before"]["taught"] = [by_tag.get(it, it[0]) for it in keys]
                later.documents = rows.tobytes()

    def _plan_siblings(self, wanted: dict[int, Marks]) -> None:
        """An only child that the edit left may have been folded into its parent since.

        It comes back too, or the topic that returns would be the only child, and be folded in turn.
        """
        present, since = self._present, self._stored.edit.time.ToMicroseconds()
        parents = {above for marks in wanted.values() for above in marks.line[-1:]} & present.keys()
        parents -= {above for marks in present.values() for above in marks.line}
        for event in self._state.topic_history.after(0) if parents else ():
            parent, is_fold = (
                event.other_id,
                event.kind == v1.EVENT_KIND_MERGED and not event.by_person,
            )
            if is_fold and parent in parents and event.time.ToMicroseconds() >= since:
                parents.remove(parent)
                if not (present[parent].edited or event.topic_id in present):
                    self._gone.add(event.topic_id)
                    wanted[event.topic_id] = NO_MARKS._replace(line=(*present[parent].line, parent))
                    self._goals["leaf"][self._goals["leaf"] == parent] = event.topic_id

    def _plan_closing(self) -> None:
        """A topic that the edit made goes, unless categories have made it theirs since."""
        goals, present = self._goals, self._present
        tagged = set(goals["taught"][goals["tag"] != 0].tolist())
        needed = [
            topic_id
            for topic_id, marks in present.items()
            if marks.made and (topic_id in tagged or topic_id not in self._born)
        ]
        kept = {above for it in needed for above in (it, *present[it].line)}
        self._outcome.ids.extend(it for it in self._born if it in kept and present[it].name)
        self._closing = [it for it in self._born if it not in kept]
        going = [it for it in present if self._is_under(it, self._closing)]
        for name in "leaf", "taught":
            goals[name][np.isin(goals[name], going)] = self._heir

    def _restore_topics(self, wanted: dict[int, Marks]) -> None:
        tree = self._tree
        for topic_id, marks in wanted.items():
            if topic_id in self._gone:
                tree.revive(topic_id, marks.line, self._state.live_topic(topic_id))
            elif marks.line != self._present[topic_id].line:
                tree.hang(topic_id, marks.line)
        self._sort_out_below()
        live = tree.marks()
        for it in self._olds:
            if it.id in wanted and it.id in live:
                tree.mark(it.id, marks := wanted[it.id])
                if "examples" in changed(it) and marks.made and marks.name and live[it.id].line:
                    self._set_examples(it.id, it.before)
                if holder := self._later_holder(it.id):
                    for name in "edited", "named_at", "has_parts":
                        setattr(holder.before, name, getattr(it.before, name))
        for topic_id in self._outcome.ids:
            self._steering.set_examples(topic_id, [])
        for topic_id in self._closing:
            tree.condemn(topic_id)

    def _sort_out_below(self) -> None:
        """Since a merge, the learner may have mixed what was below the one and the other."""
        edit, live = self._stored.edit, self._tree.marks()
        heads = {edit.target_id, *edit.subject_ids}
        placed = self._changed_later("place")

        def head(line: Iterable[int]) -> list[int]:
            return [it for it in line if it in heads][-1:]

        for it in sorted(self._stored.below, key=lambda it: len(it.before.line)):
            is_free = it.id in live and it.id not in placed
            if is_free and head(live[it.id].line) not in ([], head(it.before.line)):
                self._tree.hang(it.id, it.before.line)
                live = self._tree.marks()

    def _changed_later(self, *aspects: str) -> dict[int, int]:
        """By topic, the last edit that changed one of these."""
        return {
            it.id: later.edit.edit_id
            for later in self._state.edits.standing(after=self._stored.edit.edit_id)
            for it in later.subjects
            if changed(it).intersection(aspects) and not later.edit.themes
        }

    def _set_examples(self, topic_id: int, old: SubjectState) -> None:
        examples = (Document(it.bag, "", it.vector, it.title_length) for it in old.examples)
        self._steering.set_examples(topic_id, examples)
        slots, kinds = np.frombuffer(old.hints, "<i4").reshape(-1, 2).T
        is_there = np.isin(slots, np.flatnonzero(self._tree.sequences() <= self._stored.arrivals))
        if is_there.any():
            hints = Hints(*(slots[is_there & (kinds == it)].tolist() for it in range(3)))
            deque(self._state.model.routing.repeat_hints(topic_id, hints), 0)

    def _restore_documents(self, wanted: dict[int, Marks]) -> Iterator[None]:
        """Yields after each."""
        tree, slots, now, goals = self._tree, self._slots, self._now, self._goals
        moving = goals != now
        plans = slots[moving].tolist(), goals[moving].tolist(), self._as_part[moving].tolist()
        for slot, (leaf, taught, tag, is_correction), as_part in zip(*plans, strict=True):
            tree.put(slot, leaf, taught, tag, is_correction, as_part)
            self._state.feed.touch(slot, self._state.revision + 1)
            yield
        strays = np.array(tree.misplaced(self._stored.arrivals), np.int64)
        for slot, (_, taught, tag, is_correction) in zip(
            strays.tolist(), tree.standings(strays).tolist(), strict=True
        ):
            tree.put(slot, 0, taught, tag, is_correction, False)
            yield
        for topic_id in reversed(self._closing):
            if topic_id in self._state.model.topic_ids():
                tree.close(topic_id, self._heir)
        whole = [it.id for it in self._olds if it.id in wanted and not wanted[it.id].has_parts]
        for slot in slots[np.isin(tree.standings(slots)["leaf"], whole)].tolist():
            tree.join_parts(slot)
            yield

    def _place_newcomers(self) -> Iterator[None]:
        """The untaught ones, by the classifier as it is now. Yields after each."""
        tree, slots, now, goals = self._tree, self._slots, self._now, self._goals
        is_near = np.isin(
            now["leaf"], [*now["leaf"][goals != now], *map(self._state.live_topic, self._gone)]
        )
        is_free = (
            self._is_new
            & is_near
            & (goals["taught"] == 0)
            & (self._stored.edit.kind not in LESSONS)
        )
        for slot in slots[is_free].tolist():
            tree.study(slot)
            yield

    def _restore_aliases(self) -> None:
        aliases = self._steering.aliases
        for it in self._stored.aliases:
            if aliases.get((it.parent_id, it.name), 0) == it.after:
                aliases[it.parent_id, it.name] = it.before
        self._steering.replace_aliases(aliases)
