"""This process's copy of a collection: read by many threads, and moved along the log by one."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import NamedTuple

from topictree.engine import log
from topictree.engine.log import Record
from topictree.engine.replication.deaths import Deaths
from topictree.engine.replication.decisions import Saved
from topictree.engine.replication.locks import TurnLock
from topictree.engine.replication.pacing import Pacer
from topictree.engine.snapshots.archive import Archive
from topictree.engine.state import changes
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.state import State
from topictree.errors import DataLossError, InternalError, TopicTreeError, UnavailableError
from topictree.store import LEASE_SECONDS, StoredCollection, TrimmedError
from topictree.v1.stored_pb2 import StoredOutcome
from topictree_core import SAMPLER_VERSION

REVISION_WAIT_SECONDS = 5.0
# An entry is applied in slices of this many documents, each under one hold of the lock. Short ones
# keep reads quick. No result may depend on it.
_SLICE_ALONE = changes.LONG_SLICE
_SLICE_WITH_READERS = 16
_READERS_LINGER_SECONDS = 2.0
_CATCH_UP_SECONDS = LEASE_SECONDS + 2  # By then a dead writer's lease has lapsed.
_CATCH_UP_POLL_SECONDS = 0.05
_logger = logging.getLogger("topictree.engine")


class Sizes(NamedTuple):
    """For those who cannot wait for the lock."""

    topics: int
    words: int
    memory_bytes: int


class Work(NamedTuple):
    """What applying entries has taken since the replica was loaded."""

    seconds: float = 0.0
    jumps: int = 0
    """Restores, and entries that failed."""


class Replica:
    """Loads the newest sound snapshot, or else the log's first record."""

    def __init__(
        self, stored: StoredCollection, threads: int, failed: frozenset[bytes] = frozenset()
    ) -> None:
        """`failed` has the hashes of entries that are known to fail."""
        self.stored = stored
        self.archive = Archive(stored, threads)
        self.lock = TurnLock()
        self.failure: TopicTreeError | None = None
        """Set for good once the state must not be used."""
        self.loss: DataLossError | None = None
        """Set while the store lacks entries that it once had."""
        self.awaits_snapshot = False
        """Whether the next entry is one that only a snapshot can take this replica past."""
        self.obstacle: TopicTreeError | None = None
        """Why no writer will make that snapshot until an operator acts."""
        self.deaths = Deaths()
        self.work = Work()
        self.warnings: deque[str] = deque(maxlen=20)
        self._saved_work = self.work
        self._threads = threads
        self._failed = failed
        self._readers_wait_until = 0.0
        self._pacer = Pacer(self.lock)
        self._advanced = threading.Condition()
        self._awaited: dict[Future[None], int] = {}
        self.state = self.archive.load_newest() or self._first_state()
        self.sizes = self._measure()
        self.saved = Saved.of(self.state)

    def _measure(self) -> Sizes:
        state = self.state
        return Sizes(len(state.topic_ids()), state.model.vocabulary_size, state.memory_bytes)

    def _first_state(self) -> State:
        try:
            return changes.begin(next(log.read(self.stored, log.Position(), 1)), self._threads)
        except TrimmedError as error:
            damage = "; ".join(self.archive.damage.values()) or "its snapshots are gone"
            raise DataLossError(
                "SNAPSHOT_DAMAGED",
                f"collection {self.stored.name!r} cannot be loaded: {damage}."
                " Load a saved file with `topictree snapshot load --replace`",
            ) from error

    @property
    def unsaved_seconds(self) -> float:
        """What it would cost to replay the changes since the last snapshot."""
        work, saved = self.work, self._saved_work
        # After a jump, a replica that would not make the same one needs a snapshot at once.
        return math.inf if work.jumps > saved.jumps else work.seconds - saved.seconds

    def note_saved(self, work: Work) -> None:
        """A snapshot now holds the state as it was after that much work."""
        self._saved_work = work

    def move_to(self, stored: StoredCollection) -> None:
        self.stored = stored
        self.archive = Archive(stored, self._threads)

    @contextmanager
    def reading(self, min_revision: int = 0, kind: object = None) -> Iterator[State]:
        """A read that may be slow says what kind it is, and is paced with others of that kind."""
        self.wait_to_catch_up()
        if not self.wait_for(min_revision, REVISION_WAIT_SECONDS):
            raise self.short_of(min_revision)
        with self._pacer.reading(kind) if kind else self.lock.reading():
            self.raise_if_failed()
            yield self.state

    @contextmanager
    def reading_if_free(self, min_revision: int) -> Iterator[State | None]:
        """None wherever `reading` would wait or refuse."""
        with self.lock.reading(waiting=False) as held:
            is_sound = held and not (self.failure or self.awaits_snapshot)
            yield self.state if is_sound and self.state.revision >= min_revision else None

    @property
    def lag(self) -> TopicTreeError | None:
        """Why the state lacks entries that are in the log, and so must not be shown."""
        if not self.awaits_snapshot:
            return None
        return self.obstacle or UnavailableError(
            "NOT_CAUGHT_UP",
            f"this server cannot replay the last entries of collection {self.stored.name!r},"
            " and waits for their writer to take a snapshot or to stop",
        )

    def wait_to_catch_up(self) -> None:
        while lag := self.lag:
            self.raise_if_failed()
            if self.obstacle or time.monotonic() > self._readers_wait_until:
                raise lag.with_traceback(None)
            time.sleep(_CATCH_UP_POLL_SECONDS)

    @contextmanager
    def catching_up(self) -> Iterator[None]:
        """Readers wait for as long as this takes."""
        before, self._readers_wait_until = self._readers_wait_until, math.inf
        try:
            yield
        finally:
            self._readers_wait_until = before

    def _await_snapshot(self) -> None:
        self._readers_wait_until = time.monotonic() + _CATCH_UP_SECONDS
        self.awaits_snapshot = True

    def short_of(self, revision: int) -> UnavailableError:
        message = f"this server is at revision {self.state.revision}, short of {revision}"
        return UnavailableError("REVISION_NOT_REACHED", message)

    def configuration(self) -> Configuration:
        """The present one, with its tokeniser. Only making that needs the lock."""
        if (configuration := self.state.configuration).is_prepared:
            return configuration
        with self.reading() as state:
            return state.prepared()

    def raise_if_failed(self) -> None:
        if self.failure:
            raise self.failure.with_traceback(None)

    def raise_if_lost(self) -> None:
        if self.loss:
            raise self.loss.with_traceback(None)

    def wait_for(self, revision: int, seconds: float) -> bool:
        with self._advanced:
            return self._advanced.wait_for(
                lambda: self.state.revision >= revision or self.failure is not None, seconds
            )

    def when_reached(self, revision: int) -> Future[None]:
        """`wait_for` with no thread. Cancel the future to stop waiting."""
        reached: Future[None] = Future()
        self._awaited[reached] = revision
        reached.add_done_callback(self._awaited.pop)
        if self.state.revision >= revision or self.failure:
            self._announce()
        return reached

    def fail(self, error: TopicTreeError) -> None:
        self.failure = self.failure or error
        self._announce()

    def stop_on(self, fault: Exception) -> TopicTreeError:
        """A fault of topictree itself stops the collection until the process starts again."""
        _logger.error("collection %s has stopped", self.stored.name, exc_info=fault)
        message = f"collection {self.stored.name!r} has stopped on a fault: {fault!r}"
        self.fail(error := InternalError("COLLECTION_STOPPED", message))
        return error

    def warn(self, message: str) -> None:
        _logger.warning("collection %s: %s", self.stored.name, message)
        self.warnings.append(message)

    def note_loss(self, error: DataLossError) -> None:
        with self._advanced:  # Two threads may notice it together.
            if self.loss is not None:
                return
            self.loss = error
        _logger.error("collection %s: %s", self.stored.name, error)

    def _announce(self) -> None:
        with self._advanced:
            self._advanced.notify_all()
        for reached, revision in self._awaited.copy().items():
            if self.state.revision >= revision or self.failure:
                with suppress(InvalidStateError):  # It has just been cancelled.
                    reached.set_result(None)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Hold the lock. A change that breaks off leaves a state that nobody may see."""
        with self.lock.writing():
            self.raise_if_failed()
            try:
                yield
            except Exception as error:
                raise self.stop_on(error) from error
        self._announce()

    def apply(
        self, record: Record, restored: State | None = None, *, as_writer: bool = False
    ) -> StoredOutcome:
        """`restored` is the state of a restore's snapshot, if the caller has it at hand.

        An entry that fails raises ENTRY_FAILED. The replica is then past it, if it is or was
        refused by its writer. Otherwise it may have been acknowledged, and the replica stops short.
        """
        started, is_restore = time.monotonic(), record.entry.HasField("restore")
        if is_restore:
            outcome = self._restore(record, restored)
        else:
            with self.deaths.watching(record):
                outcome = self._learn(record, as_writer)
        self.sizes = self._measure()
        if not record.entry.HasField("checkpoint"):
            seconds, jumps = self.work
            self.work = Work(seconds + time.monotonic() - started, jumps + is_restore)
        return outcome

    def _learn(self, record: Record, as_writer: bool) -> StoredOutcome:
        try:
            with self._undoing(record, as_writer):
                application, unfinished = changes.Application(self.state, record), True
            while unfinished:
                has_readers = time.monotonic() - self.lock.last_kept_out < _READERS_LINGER_SECONDS
                units = _SLICE_WITH_READERS if has_readers else _SLICE_ALONE
                with self.lock.writing():
                    self.raise_if_failed()
                    with self._undoing(record, as_writer):
                        unfinished = application.advance(units)
                self._announce()
        except InternalError:
            self._announce()
            raise
        return application.outcome

    @contextmanager
    def _undoing(self, record: Record, as_writer: bool) -> Iterator[None]:
        try:
            yield
        except MemoryError as fault:  # Loading again would need more.
            raise self.stop_on(fault) from fault
        except Exception as fault:
            _logger.error("collection %s: an entry has failed", self.stored.name, exc_info=fault)
            message = f"{log.describe(record)} changed nothing, after a fault: {fault!r}"
            try:
                if as_writer or log.was_refused(self.stored, record):
                    self._failed |= {record.position.entry_hash}
                    self._reload(record.position.sequence)
                    self.warn(message)
                else:
                    self._await_snapshot()
                    self._reload(record.position.sequence - 1)
            except Exception as error:
                raise self.stop_on(error) from error
            raise InternalError("ENTRY_FAILED", message) from fault

    def _reload(self, sequence: int) -> None:
        """To that entry, or to a snapshot beyond it."""
        again = Replica(self.stored, self._threads, self._failed)
        again.catch_up(max(again.state.position.sequence, sequence))
        if lag := again.lag:
            raise lag
        self.state, self.sizes = again.state, again.sizes
        self.awaits_snapshot &= self.state.position.sequence == sequence
        self.work = self.work._replace(jumps=self.work.jumps + 1)

    def _restore(self, record: Record, restored: State | None) -> StoredOutcome:
        try:
            restored = restored or self.archive.load_by_id(record.entry.restore.snapshot_id)
        except DataLossError as error:
            raise log.lost(f"a restore cannot be replayed, since {error}") from error
        with self._changing():
            outcome = changes.restore(self.state, restored, record)
            self.state = restored
        self.saved = Saved.of(restored)
        self.awaits_snapshot, self.obstacle = False, None
        if record.entry.restore.after_loss:
            self.loss = None
        return outcome

    def catch_up(self, last: int, interrupted: Callable[[], bool] = bool) -> None:
        """Replay the log up to `last`, or as far as this sampler gets the writer's own state."""
        if last < self.state.position.sequence:
            raise log.lost(
                f"the store has gone back from entry {self.state.position.sequence} to {last}"
            )
        while self.state.position.sequence < last and not interrupted():
            if self.awaits_snapshot and not self._jump():
                return
            try:
                self._replay(last, interrupted)
            except (TrimmedError, DataLossError) as error:
                if self._jump():
                    continue
                if isinstance(error, TrimmedError):
                    raise log.lost(f"no sound snapshot reaches entry {error.first}") from error
                raise

    def _replay(self, last: int, interrupted: Callable[[], bool]) -> None:
        for record in log.read(self.stored, self.state.position, last):
            if interrupted():
                return
            if record.position.entry_hash in self._failed:
                with self._changing():
                    changes.skip(self.state, record)
                continue
            if log.is_foreign(record.entry) or self.deaths.is_deadly(record, self.state):
                self._await_snapshot()
                return
            if record.entry.failed and record.entry.failed not in self._failed:
                self._failed |= {record.entry.failed}  # It did not fail here.
                with self._changing():
                    self._reload(record.position.sequence)
                return
            if self._differs(record):
                self.warn(f"the digest differs from the writer's at revision {self.state.revision}")
                self._await_snapshot()
                return
            try:
                self.apply(record)
            except InternalError:
                self.raise_if_failed()
                return  # The state was loaded again, perhaps from a snapshot further on.
            if record.entry.HasField("checkpoint"):
                self.note_saved(self.work)
                self.archive.manifests()  # Keeps the age of the newest snapshot up to date.

    def _differs(self, record: Record) -> bool:
        entry = record.entry
        return (
            bool(entry.checkpoint)
            and entry.sampler_version == SAMPLER_VERSION
            and entry.checkpoint != self.state.digest()
        )

    def _jump(self) -> bool:
        """Go to the newest snapshot, if there is one ahead."""
        state = self.archive.load_newest(self.state.position.sequence)
        if state is None:
            return False
        if state.revision < self.state.revision and state.loss_time <= self.state.loss_time:
            raise log.lost(f"the store has gone back from revision {self.state.revision}")
        with self._changing():
            self.state = state
        self.sizes, self.saved = self._measure(), Saved.of(state)
        self.awaits_snapshot, self.obstacle = False, None
        self.note_saved(self.work)
        return True
