"""Learns in private the end of a log that cannot be replayed as it was written.

That is so from an entry of another sampler on, or from one that fails or kills. The result is a
valid state, but not the writer's, so it takes its new ids from above the writer's.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from topictree.engine import log
from topictree.engine.log import Record
from topictree.engine.replication import decisions
from topictree.engine.replication.decisions import Subject
from topictree.engine.replication.replica import Replica
from topictree.engine.state import changes
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree.errors import FailedPreconditionError
from topictree.store import StoredCollection
from topictree.v1.stored_pb2 import StoredOutcome
from topictree_core.results import ROOT_ID

_RELEASES = {1: "topictree 0.1.0", 2: "topictree 0.2.0"}  # By the format of their logs.
_NAMED_LOSSES = 3


class Loss(NamedTuple):
    record: Record
    cause: str

    def __str__(self) -> str:
        return f"{log.describe(self.record)} {self.cause}"


class Relearned(NamedTuple):
    state: State
    """Nobody may see it until it is in the log."""
    losses: list[Loss]
    decision_count: int

    def refusal(self, name: str) -> FailedPreconditionError:
        """Why an operator must choose."""
        listed = "; ".join(map(str, self.losses[:_NAMED_LOSSES]))
        if (more := len(self.losses) - _NAMED_LOSSES) > 0:
            listed += f"; and {more:,} more"
        start = f"collection {name!r} is left as it is, since {listed}."
        accept = f"`topictree collection accept-data-loss {name}`"
        last = self.losses[-1].record
        if not log.is_foreign(last.entry):
            message = f"{start} To set that aside and keep all the rest, run {accept}"
            return FailedPreconditionError("ENTRY_BLOCKS", message)
        release = _RELEASES.get(last.format, "the release that wrote it")
        return FailedPreconditionError(
            "OLD_RELEASE_NEEDED",
            f"{start} To keep everything, run `topictree snapshot create --collection {name}` on"
            f" this store with {release}. Without that release, {accept} keeps all the rest",
        )

    def account(self) -> list[str]:
        """For the operator who has chosen to go on."""
        if not self.losses:
            return []
        lost = sum(decisions.is_decision(it.record.entry) for it in self.losses)
        kept = (
            f"kept: {len(self.state.documents):,} documents, all that came before the entries set"
            f" aside, and {self.decision_count - lost:,} of the {self.decision_count:,} names,"
            " lessons and edits that no snapshot had"
        )
        return [*(f"set aside: {it}" for it in self.losses), kept]


class _FailedError(Exception):
    """An entry has broken off, so the state is of no more use."""


def relearn(stored: StoredCollection, last: int, threads: int) -> Relearned:
    """The state at entry `last`. It changes nothing in the store."""
    failures: dict[int, str] = {}
    while True:
        try:
            return _Attempt(Replica(stored, threads), last, failures).run()
        except _FailedError:
            continue


class _Attempt:
    def __init__(self, private: Replica, last: int, failures: dict[int, str]) -> None:
        private.catch_up(last)
        self._ceiling, self._last_uses, restore = 0, dict[Subject, int](), None
        self._refused: set[bytes] = set()
        for record in log.read(private.stored, private.state.position, last):
            self._refused.add(record.entry.failed)
            self._ceiling = max(self._ceiling, record.entry.id_ceiling)
            restore = record if record.entry.HasField("restore") else restore
            for subject in decisions.subjects(record.entry):
                self._last_uses[subject] = record.position.sequence
        if restore:  # It undoes all that came before it.
            private.apply(restore)
        self._private, self._state, self._last = private, private.state, last
        self._failures = failures
        self._known = {it for it in self._last_uses if it.lives_in(self._state)}
        # A snapshot further on than the state is damaged, and its decisions were answered.
        self._damaged_until = max((it.sequence for it in private.archive.listed()), default=0)
        self._pinned: set[Subject] = set()
        self._losses: dict[Hashable, Loss] = {}

    def run(self) -> Relearned:
        state, decision_count, unseen = self._state, 0, 0
        state.model.skip_ids(self._ceiling)
        self._pin(self._last_uses)
        for record in log.read(self._private.stored, state.position, self._last):
            is_decision = decisions.is_decision(record.entry)
            bound = changes.most_revisions(state, record.entry)
            outcome = self._decide(record) if is_decision else self._apply(record)
            decision_count += is_decision
            unseen += bound if is_decision or outcome is None else 0
            state.position = record.position
        state.revision += unseen  # The writer may have counted so many more.
        return Relearned(state, list(self._losses.values()), decision_count)

    def _apply(self, record: Record) -> StoredOutcome | None:
        deaths, sequence = self._private.deaths, record.position.sequence
        if record.position.entry_hash in self._refused:
            return None
        if deaths.is_deadly(record, self._state):
            self._failures[sequence] = "kills the process that applies it"
        if sequence in self._failures:
            self._losses[sequence] = Loss(record, self._failures[sequence])
            return None
        try:
            with deaths.watching(record):
                return changes.apply(self._state, record)
        except MemoryError:
            raise
        except Exception as fault:
            self._failures[sequence] = f"fails with {fault!r}"
            raise _FailedError from fault

    def _decide(self, record: Record) -> StoredOutcome | None:
        entry, sequence = record.entry, record.position.sequence
        named = decisions.subjects(entry)
        if not entry.HasField("teach"):  # The others may read or set a name.
            self._unpin(named)
        outcome = self._apply(record)
        if outcome is not None and decisions.is_refusal(entry, outcome):
            self._note_refusal(record, outcome)
        self._state.position = record.position
        self._unpin(it for it in named if self._last_uses[it] == sequence)
        self._pin(named)
        return outcome

    def _note_refusal(self, record: Record, outcome: StoredOutcome) -> None:
        """It is a loss unless the writer cannot have told anyone that it was done."""
        entry, sequence = record.entry, record.position.sequence
        named, is_gone = decisions.subjects(entry), outcome.refusal.reason != "INVALID_EDIT"
        answered_at_once = record.format < decisions.FIRST_FORMAT or (
            decisions.keeps_the_shape(entry) and self._known.issuperset(named) and is_gone
        )
        never_existed = any(it.id > entry.id_ceiling for it in named)
        if never_existed or not (answered_at_once or sequence <= self._damaged_until):
            return
        key = (*named, entry.label.title) if entry.HasField("label") else sequence
        cause = "is about what was learned after the last snapshot"
        self._losses[key] = Loss(record, cause if is_gone else f"fails: {outcome.refusal.message}")
        if entry.HasField("label") and not entry.label.label:  # The name was taken back.
            del self._losses[key]

    def _pin(self, subjects: Iterable[Subject]) -> None:
        """Those that a decision is still to name get a name for now, so the sampler keeps them."""
        state = self._state
        for subject in subjects:
            is_wanted = self._last_uses[subject] > state.position.sequence
            if is_wanted and subject not in self._pinned and subject.lives_in(state):
                labels = state.theme_labels if subject.is_theme else state.topic_labels
                text, is_named = labels([subject.id])[subject.id]
                if not is_named and subject != Subject(ROOT_ID):
                    self._name(subject, f"{text} #{subject.id}")
                    self._pinned.add(subject)

    def _unpin(self, subjects: Iterable[Subject]) -> None:
        for subject in filter(self._pinned.__contains__, subjects):
            self._pinned.remove(subject)
            if subject.lives_in(self._state):
                self._name(subject, "")

    def _name(self, subject: Subject, name: str) -> None:
        state = self._state
        (state.model.name_theme if subject.is_theme else state.model.name_topic)(subject.id, name)
        Staging(state, state.position.time).note_edit()
