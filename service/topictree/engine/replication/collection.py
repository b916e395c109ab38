"""One collection in one process: its parts, and the thread that keeps them going."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from topictree import store
from topictree.engine import log, store_errors
from topictree.engine.options import Options
from topictree.engine.replication import expiry, loss, saving, tombstones
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.role import Role
from topictree.engine.replication.snapshot_schedule import SnapshotSchedule
from topictree.engine.replication.writer import Writer
from topictree.engine.state.state import State
from topictree.errors import DataLossError, NotWriterError, TopicTreeError

_BUSY_POLL_SECONDS = 0.01
_IDLE_POLL_SECONDS = 0.2
_logger = logging.getLogger("topictree.engine")


class Collection:
    """Its admin lock is held to follow the log, to change role, and to touch snapshots.

    Ordinary reads and writes do not need that lock.
    """

    def __init__(self, home: store.Store, stored: store.StoredCollection, options: Options) -> None:
        self._home = home
        self._options = options
        self._admin_lock = threading.RLock()
        self._closing = threading.Event()
        self._problem: TopicTreeError | None = None
        self.name = stored.name
        self.obsolete = False
        """Whether it was deleted, or must be loaded afresh."""
        self.replica = Replica(stored, options.threads)
        self.role = Role(self.replica, options, self._closing)
        self._snapshots = SnapshotSchedule(self.replica, options.snapshot_interval)
        self._step()
        self._thread = threading.Thread(target=self._run, name="topictree-keep", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> TopicTreeError | None:
        """Why writes fail at present."""
        writer = self.role.writer
        fault = writer.problem if writer else self._problem
        return self.replica.failure or self.replica.loss or fault

    def writer(self) -> Writer:
        """Become the writer if need be. A server passes writes on; a library waits for a lapse."""
        if writer := self.role.live_writer:
            return writer
        own, holder = self._options.address, self.role.head.writer
        if own and holder and holder != own and not self.problem:
            raise store_errors.not_writer(holder)
        deadline = time.monotonic() + store.LEASE_SECONDS + 1
        while True:
            try:
                with self._locked():
                    return self.role.writer or self.role.take_over()
            except NotWriterError:
                if own or time.monotonic() > deadline:
                    raise
            self._closing.wait(_IDLE_POLL_SECONDS)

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
        """The state between two entries, held still."""
        with self._locked():
            if self.role.writer:
                with self.role.writer.paused() as state:
                    yield state
            else:
                self.replica.raise_if_failed()
                yield self.replica.state

    def accept_loss(self) -> None:
        with self._locked():
            loss.accept(self._home, self.replica, self.role, self._options.limits)

    def discard(self) -> None:
        """Close it with no last snapshot."""
        self.obsolete = True
        self.close()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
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

    def _run(self) -> None:
        pause = _IDLE_POLL_SECONDS
        try:
            while not self._closing.wait(pause) and not self.obsolete and not self.replica.failure:
                pause = _BUSY_POLL_SECONDS if self._step() else min(2 * pause, _IDLE_POLL_SECONDS)
        except Exception as error:
            self.replica.stop_on(error)

    def _step(self) -> bool:
        """Do what is due, and say whether more may be due soon."""
        try:
            with self._locked():
                if self.replica.loss:
                    self.obsolete = loss.was_settled(self._home, self.replica, self._options)
                    return False
                if writer := self.role.writer:
                    self._snapshots.take_if_due(writer)
                    busy = expiry.expire_some(self.replica, writer)
                else:
                    busy = self.role.follow()
        except NotWriterError:
            return False
        except TopicTreeError as error:
            if not (self._problem or self.replica.loss or self._closing.is_set()):
                _logger.warning("collection %s: %s", self.name, error)
            self._problem = error
            return False
        self._problem = None
        return busy
