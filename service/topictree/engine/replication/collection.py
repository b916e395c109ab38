"""One collection in one process: its parts, and the step that keeps them going."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from topictree import store
from topictree.engine import log, store_errors
from topictree.engine.options import Options
from topictree.engine.replication import expiry, loss, relearning, saving, tombstones
from topictree.engine.replication.heartbeats import Heartbeats
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.role import Role
from topictree.engine.replication.snapshot_schedule import SnapshotSchedule
from topictree.engine.replication.writer import Writer
from topictree.engine.state.state import State
from topictree.errors import (
    DataLossError,
    FailedPreconditionError,
    InternalError,
    NotWriterError,
    TopicTreeError,
)
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome

POLL_SECONDS = 0.2
_BUSY_POLL_SECONDS = 0.01
_LOST_POLL_SECONDS = 1.0
_FAILED_EXPIRY_SECONDS = 60.0  # Each try that fails costs a load and a snapshot.
_logger = logging.getLogger("topictree.engine")


class Collection:
    """Its admin lock is held to follow the log, to change role, and to touch snapshots.

    Ordinary reads and writes do not need that lock. It has no thread: the keeper calls `step`.
    """

    def __init__(
        self,
        home: store.Store,
        stored: store.StoredCollection,
        options: Options,
        heartbeats: Heartbeats,
    ) -> None:
        self._home = home
        self._options = options
        self._admin_lock = threading.RLock()
        self._closing = threading.Event()
        self._problem: TopicTreeError | None = None
        self._pause = POLL_SECONDS
        self._expire_after = 0.0
        self.name = stored.name
        self.used = False
        """Whether a call has come since its last step."""
        self.obsolete = False
        """Whether it was deleted, or must be loaded afresh."""
        self.replica = Replica(stored, options.threads)
        self.role = Role(self.replica, options, heartbeats, self._closing)
        self._snapshots = SnapshotSchedule(self.replica, options.snapshot_interval)
        self._step()

    @property
    def problem(self) -> TopicTreeError | None:
        """Why writes fail at present."""
        writer = self.role.writer
        fault = writer.problem if writer else self._problem
        return self.replica.failure or self.replica.loss or self.replica.lag or fault

    def writer(self, accepting_losses: bool = False) -> Writer:
        """Become the writer if need be. A server passes writes on; a library waits for a lapse."""
        if writer := self.role.live_writer:
            return writer
        own, holder = self._options.address, self.role.holder
        if own and holder and holder != own and not self.problem:
            raise store_errors.not_writer(holder)
        deadline = time.monotonic() + store.LEASE_SECONDS + 1
        while True:
            try:
                with self._locked():
                    return self.role.writer or self.role.take_over(accepting_losses)
            except NotWriterError:
                if own or time.monotonic() > deadline:
                    raise
            self._closing.wait(POLL_SECONDS)

    def decide(self, entry: LogEntry) -> StoredOutcome:
        """Write a person's decision, and return once any sampler could honour it."""
        outcome = self.writer().write(entry)
        if not self.replica.saved.suffices_for(entry, outcome):
            with self.administering() as writer:
                # Callers that have waited for the lock share one snapshot.
                if not self.replica.saved.suffices_for(entry, outcome):
                    saving.take_snapshot(self.replica, writer)
        return outcome

    @contextmanager
    def administering(self) -> Iterator[Writer]:
        """The writer, under the admin lock."""
        writer = self.writer()
        with self._locked():
            self.replica.raise_if_lost()
            yield writer
        self._snapshots.end_pause()  # The store works, and may have room again.

    @contextmanager
    def at_rest(self) -> Iterator[State]:
        """The state between two entries, held still. At an obstacle, all that can be kept."""
        replica = self.replica
        with suppress(FailedPreconditionError):  # The obstacle.
            replica.wait_to_catch_up()
        with self._locked():
            if self.role.writer:
                with self.role.writer.paused() as state:
                    yield state
            elif replica.awaits_snapshot:
                last = replica.stored.head().last
                yield relearning.relearn(replica.stored, last, self._options.threads).state
            else:
                replica.raise_if_failed()
                yield replica.state

    def clear_the_way(self) -> list[str]:
        """Set aside any entries that keep the collection from loading, and say what was done."""
        if not self.replica.awaits_snapshot:
            return []
        self.writer(accepting_losses=True)
        return self.role.account

    def accept_loss(self) -> list[str]:
        if self.replica.awaits_snapshot and not self.replica.loss:
            return self.clear_the_way()
        with self._locked():
            loss.accept(self._home, self.replica, self.role, self._options.limits)
        return []

    def discard(self) -> None:
        """Close it with no last snapshot."""
        self.obsolete = True
        self.close()

    def close(self) -> None:
        self._closing.set()
        with self._admin_lock:
            writer, replica = self.role.writer, self.replica
            if writer and not self.obsolete and not replica.loss:
                try:
                    with store_errors.translated(), writer.paused():
                        if replica.unsaved_seconds:
                            saving.take_snapshot(replica, writer)
                except TopicTreeError as error:
                    _logger.warning(
                        "collection %s was closed with no snapshot: %s", self.name, error
                    )
            if writer:
                writer.stop(self._why_closed())
            replica.fail(self._why_closed())

    def _why_closed(self) -> TopicTreeError:
        return store_errors.deleted(self.name) if self.obsolete else store_errors.closed()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the admin lock, and notice if the store turns out to have lost something."""
        with self._admin_lock, store_errors.translated():
            if self._closing.is_set():
                raise self._why_closed()
            self.role.drop_ended_writer()
            try:
                yield
            except store.MissingError as error:
                raise self._explain_absence() from error
            except DataLossError as error:
                if error.reason == "LOG_LOST":
                    self.replica.note_loss(error)
                raise

    def _explain_absence(self) -> TopicTreeError:
        if tombstones.was_deleted(self._home, self.replica.stored.incarnation):
            self.obsolete = True
            return store_errors.deleted(self.name)
        error = log.lost("the collection has vanished from the store")
        self.replica.note_loss(error)
        return error

    def step(self) -> float:
        """Do what is due, and say in how many seconds more will be, if no news or call comes."""
        self.used = False
        if self.replica.failure:
            return math.inf
        if not self._admin_lock.acquire(blocking=False):  # Others need the keeper's thread.
            return POLL_SECONDS
        try:
            return self._step()
        except Exception as error:
            self.replica.stop_on(error)
            return math.inf
        finally:
            self._admin_lock.release()

    def _step(self) -> float:
        try:
            with self._locked():
                if self.replica.loss:
                    self.obsolete = loss.was_settled(self._home, self.replica, self._options)
                    return _LOST_POLL_SECONDS
                writer = self.role.writer
                delay = self._step_as_writer(writer) if writer else self._step_as_follower()
        except NotWriterError:
            return POLL_SECONDS
        except TopicTreeError as error:
            if not (self._problem or self.replica.loss or self._closing.is_set()):
                _logger.warning("collection %s: %s", self.name, error)
            self._problem = error
            return POLL_SECONDS
        self._problem = None
        return delay

    def _step_as_writer(self, writer: Writer) -> float:
        writer.confirm()
        if writer.ended:
            return 0
        self._snapshots.take_if_due(writer)
        if (pause := self._expire_after - time.monotonic()) > 0:
            return min(pause, _LOST_POLL_SECONDS)
        try:
            if expiry.expire_some(self.replica, writer):
                return _BUSY_POLL_SECONDS
        except InternalError:
            self._expire_after = time.monotonic() + _FAILED_EXPIRY_SECONDS
            raise
        if not writer.resting or writer.ended:
            return POLL_SECONDS
        return min(self._snapshots.seconds_left(), expiry.seconds_left(self.replica))

    def _step_as_follower(self) -> float:
        """After news it looks again soon, and then ever more slowly."""
        self._pause = _BUSY_POLL_SECONDS if self.role.follow() else 2 * self._pause
        if self.role.writer:
            return 0
        if self._pause < POLL_SECONDS:
            return self._pause
        self._pause = POLL_SECONDS
        return math.inf if self.role.will_hear else POLL_SECONDS
