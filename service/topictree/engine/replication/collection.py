"""One collection in one process: its replica, and whether it follows the log or writes it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from topictree import store
from topictree.engine import log, store_errors, times
from topictree.engine.options import Figures, Options
from topictree.engine.replication import saving, tombstones
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.engine.snapshots.archive import Archive
from topictree.engine.state.state import State
from topictree.errors import DataLossError, NotWriterError, TopicTreeError
from topictree.v1.stored_pb2 import LogEntry

_BUSY_POLL_SECONDS = 0.01
_IDLE_POLL_SECONDS = 0.2
_SNAPSHOT_RETRY_SECONDS = 5.0
# A busy collection is saved before its interval is up, so that a restart has little to replay,
# but not so often that saving takes more than a tenth of the time.
_REPLAY_SECONDS = 5.0
_WORK_PER_SNAPSHOT = 10
_EXPIRY_BATCH = 10_000
_logger = logging.getLogger("topictree.engine")


class Collection:
    def __init__(self, home: store.Store, stored: store.StoredCollection, options: Options) -> None:
        self.name = stored.name
        self.replica = Replica(stored, options.threads)
        self.obsolete = False
        """Whether it was deleted, or must be loaded afresh."""
        self._home = home
        self._options = options
        self._duty = threading.RLock()  # Held to follow, to change role, and to touch snapshots.
        self._writer: Writer | None = None
        self._head = store.Head(1, 0, None)
        self._problem: TopicTreeError | None = None
        self._snapshot_seconds = 0.0
        self._snapshot_due = time.monotonic() + options.snapshot_interval
        self._snapshot_retry = 0.0
        self._squeezed_at = 0
        self._closing = threading.Event()
        self._step()
        self._keeper = threading.Thread(target=self._keep, name="topictree-keep", daemon=True)
        self._keeper.start()

    @property
    def is_writer(self) -> bool:
        writer = self._writer
        return writer is not None and not writer.ended

    @property
    def problem(self) -> TopicTreeError | None:
        """Why writes fail at present."""
        writer = self._writer
        fault = writer.problem if writer else self._problem
        return self.replica.failure or self.replica.loss or fault

    def figures(self) -> Figures:
        state, writer, newest = self.replica.state, self._writer, self.replica.archive.newest
        last = writer.tail.sequence if writer else self._head.last
        taken = newest.create_time.ToMicroseconds() if newest else 0
        return Figures(
            collection=self.name,
            writer=self.is_writer,
            revision=state.revision,
            documents=len(state.documents),
            topics=self.replica.sizes.topics,
            vocabulary_words=self.replica.sizes.words,
            memory_bytes=self.replica.sizes.memory_bytes,
            queued_bytes=writer.queued_bytes if writer else 0,
            lag_entries=max(last - state.position.sequence, 0),
            snapshot_age_seconds=(times.now() - taken) / times.SECOND if newest else None,
            snapshot_bytes=newest.size_bytes if newest else 0,
        )

    def writer(self) -> Writer:
        """Become the writer if need be. A server passes writes on; a library waits for a lapse."""
        writer = self._writer
        if writer and not writer.ended:
            return writer
        own, holder = self._options.address, self._head.writer
        if own and holder and holder != own and not self.problem:
            raise store_errors.not_writer(holder)
        deadline = time.monotonic() + store.LEASE_SECONDS + 1
        while True:
            try:
                with self._on_duty():
                    return self._writer or self._take_over()
            except NotWriterError:
                if own or time.monotonic() > deadline:
                    raise
            self._closing.wait(_IDLE_POLL_SECONDS)

    @contextmanager
    def administering(self) -> Iterator[Writer]:
        """The writer, with the snapshots to itself."""
        writer = self.writer()
        with self._on_duty():
            if self.replica.loss:
                raise self.replica.loss.with_traceback(None)
            yield writer
        self._snapshot_retry = 0.0

    @contextmanager
    def at_rest(self) -> Iterator[State]:
        """The state between two entries, held still."""
        with self._on_duty():
            if self._writer:
                with self._writer.paused() as state:
                    yield state
            else:
                self.replica.raise_if_failed()
                yield self.replica.state

    def expire(self, writer: Writer) -> bool:
        """Delete some of the documents that are past their retention, if there are any."""
        with self.replica.lock.reading():
            due = self.replica.state.has_expired(times.now())
        if due:
            writer.write(LogEntry(expire=_EXPIRY_BATCH))
        return due

    def accept_loss(self) -> None:
        with self._on_duty():
            if not self._writer:
                self.replica.move_to(self._found_or_recreated())
                self._writer = self._new_writer()
            saving.rebase_after_loss(self.replica, self._writer, self._options.limits)

    def _found_or_recreated(self) -> store.StoredCollection:
        with suppress(store.MissingError):
            return self._home.open(self.name)
        return self._home.create(
            self.name, log.first_record(LogEntry(create=self.replica.state.settings))
        )

    def _why_closed(self) -> TopicTreeError:
        return store_errors.deleted(self.name) if self.obsolete else store_errors.closed()

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        with self._duty:
            writer, replica = self._writer, self.replica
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

    @contextmanager
    def _on_duty(self) -> Iterator[None]:
        """Take the duty, and draw the consequences of what the store says meanwhile."""
        with self._duty, store_errors.translated():
            if self._closing.is_set():
                raise self._why_closed()
            if self._writer and self._writer.ended:
                self._writer.stop(self._writer.ended)
                self._writer = None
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
        loss = log.lost("the collection has vanished from the store")
        self.replica.note_loss(loss)
        return loss

    def _keep(self) -> None:
        pause = _IDLE_POLL_SECONDS
        try:
            while not self._closing.wait(pause) and not self.obsolete and not self.replica.failure:
                pause = _BUSY_POLL_SECONDS if self._step() else min(2 * pause, _IDLE_POLL_SECONDS)
        except Exception as error:
            self.replica.stop_on(error)

    def _step(self) -> bool:
        """Do what is due, and say whether more may be due soon."""
        try:
            with self._on_duty():
                if self.replica.loss:
                    self.obsolete = self._loss_was_settled()
                    return False
                busy = self._maintain(self._writer) if self._writer else self._follow()
        except NotWriterError:
            return False
        except TopicTreeError as error:
            if not (self._problem or self.replica.loss or self._closing.is_set()):
                _logger.warning("collection %s: %s", self.name, error)
            self._problem = error
            return False
        self._problem = None
        return busy

    def _loss_was_settled(self) -> bool:
        """Whether an operator has dealt with it through another server."""
        if tombstones.was_deleted(self._home, self.replica.stored.incarnation):
            return True
        with suppress(store.MissingError):
            manifests = Archive(self._home.open(self.name), self._options.threads).listed()
            return any(it.loss_time > self.replica.state.loss_time for it in manifests)
        return False

    def _follow(self) -> bool:
        replica, own = self.replica, self._options.address
        before = replica.state.position
        self._head = replica.stored.head()
        replica.catch_up(self._head.last, self._closing.is_set)
        # A library leaves the lease alone, unless only a writer can bring it up to date.
        holders = (None, own) if own else (None,) if replica.awaits_snapshot else ()
        if self._head.writer in holders and not self._closing.is_set():
            self._take_over()
        return replica.state.position != before

    def _new_writer(self) -> Writer:
        lease = self.replica.stored.acquire(self._options.address)
        return Writer(self.replica, lease, self._options.limits.queued_bytes)

    def _take_over(self) -> Writer:
        replica = self.replica
        if replica.loss:
            raise replica.loss.with_traceback(None)
        writer = self._new_writer()
        try:
            self._head = head = replica.stored.head()
            replica.catch_up(head.last)
            if replica.awaits_snapshot:
                saving.adopt(replica, writer, replica.replay_foreign(head.last))
            else:
                if head.first <= head.last:
                    log.check_holds(replica.stored, replica.state.position)
                writer.continue_from(replica.state.position)
        except BaseException:
            writer.stop(store_errors.not_writer(""))
            raise
        self._writer = writer
        _logger.info("writing collection %s from revision %d", self.name, replica.state.revision)
        return writer

    def _maintain(self, writer: Writer) -> bool:
        replica, started = self.replica, time.monotonic()
        if started >= self._snapshot_retry:
            self._snapshot_retry = started + _SNAPSHOT_RETRY_SECONDS
            full = writer.problem is not None and writer.problem.reason == "STORE_FULL"
            if full and self._squeezed_at != replica.state.position.sequence:
                saving.empty_log(replica, writer)
                self._squeezed_at = replica.state.position.sequence
            elif self._snapshot_is_due(started):
                saving.take_snapshot(replica, writer)
                self._snapshot_seconds = time.monotonic() - started
                self._snapshot_due = time.monotonic() + self._options.snapshot_interval
            self._snapshot_retry = 0.0
        return self.expire(writer)

    def _snapshot_is_due(self, now: float) -> bool:
        unsaved = self.replica.unsaved_seconds
        much = max(_REPLAY_SECONDS, _WORK_PER_SNAPSHOT * self._snapshot_seconds)
        return unsaved > much or (unsaved > 0 and now >= self._snapshot_due)
