"""The holder of a collection's lease: one thread logs entries, and another applies them.

Entries that arrive while the store is busy are stored together in the next append, and a batch is
logged while the one before it is still being learned. The threads end when entries stop coming.
The lease is then left to lapse, and stays good, since its holder has a heartbeat.

An entry that comes alone gains nothing by changing threads, so its caller may do both steps.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, NamedTuple

from topictree import store
from topictree.engine import log, store_errors, times
from topictree.engine.replication.replica import Replica
from topictree.engine.state import changes
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.ingestion import arrivals_of
from topictree.engine.state.outcomes import check_same_call
from topictree.engine.state.state import Label, State
from topictree.errors import InternalError, ResourceExhaustedError, TopicTreeError
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core import SAMPLER_VERSION

_RENEW_SECONDS = store.LEASE_SECONDS / 4
_RETRY_SECONDS = 0.2
_GROUP_BYTES = 4 << 20
_HELPED_BYTES = 64 << 10  # No other entry is logged while a helper applies its own.
_BYTES_PER_OPERATION = 64  # So that entries which are small but slow fill the queue too.


class StaleConfigurationError(Exception):
    """The settings changed after a batch was tokenised."""


class Applied(NamedTuple):
    outcome: StoredOutcome
    labels: dict[int, Label]
    """Of the topics on an ingest's paths, as they were at its end."""
    seconds: float


@dataclass
class _Job:
    entry: LogEntry
    body: bytes
    operations: int
    words: int
    restored: State | None
    future: Future[Applied] = field(default_factory=Future)
    position: log.Position = field(default_factory=log.Position)

    @property
    def size(self) -> int:
        return len(self.body) + self.words + _BYTES_PER_OPERATION * (self.operations + 1)


class Writer:
    """Takes entries once it is told where the log ends.

    It calls `announce` whenever the log or the lease may have changed.
    """

    def __init__(
        self,
        replica: Replica,
        lease: store.Lease,
        queue_limit: int,
        announce: Callable[[], None],
    ) -> None:
        self.lease = lease
        self.queued_bytes = 0
        self.problem: TopicTreeError | None = None
        """Why the store last failed, until it works again."""
        self.ended: TopicTreeError | None = None
        """Why this writer takes no more entries."""
        self._replica = replica
        self._queue_limit = queue_limit
        self.gate = threading.RLock()
        """While a thread holds it, no other can queue an entry."""
        lock = threading.RLock()
        self._changed = threading.Condition(lock)  # The log's thread waits for this.
        self._drained = threading.Condition(lock)
        self._logging = threading.Lock()  # Held by whichever thread speaks to the store.
        self.tail = log.Position()
        self._clock = 0
        self._queued_operations = 0
        self._unlogged: list[_Job] = []
        self._in_doubt: list[_Job] = []
        self._doubt: TopicTreeError | None = None
        self._logged: SimpleQueue[_Job | None] = SimpleQueue()
        self._announce = announce
        self._thread: threading.Thread | None = None
        announce()

    @property
    def resting(self) -> bool:
        return self._thread is None

    def _wake(self) -> None:
        with self._changed:
            if self.resting and not self.ended:
                thread = threading.Thread(target=self._run, name="topictree-log", daemon=True)
                thread.start()
                self._thread = thread

    def _rest(self) -> bool:
        """Only with nothing in hand. A server that has seen a loss stays the one to settle it."""
        with self._changed:
            if self.queued_bytes or self.problem or self._replica.loss:
                return False
            self._thread = None
            return True

    def confirm(self) -> None:
        """Find out what a renewal would, without writing. At work, the writer does so itself."""
        if not self.resting:
            return
        tail = self.tail
        try:
            head = self._replica.stored.head()
        except store.MissingError as error:
            self.ended = store_errors.translate(error)
            return
        if head.lease != self.lease:
            self.ended = store_errors.translate(store.FencedError())
        elif head.last < tail.sequence:
            self._wake()

    def continue_from(self, tail: log.Position) -> None:
        with self._changed:
            self.tail, self._clock = tail, max(self._clock, tail.time)

    def submit(
        self,
        entry: LogEntry,
        *,
        configuration: Configuration | None = None,
        after: Future[Any] | None = None,
        restored: State | None = None,
        words: int = 0,
        helping: bool = False,
    ) -> Future[Applied]:
        """Queue an entry, unless `configuration` is out of date or `after` has failed.

        A caller that is `helping` must then call `help`.
        """
        # No read lock is needed: the settings change only under the gate, and an entry that is
        # being applied still counts as queued, so the ceiling errs upwards.
        with self.gate, self._changed:
            state = self._replica.state
            self._check_usable(entry, after)
            if configuration is not None and configuration is not state.configuration:
                raise StaleConfigurationError
            operations = changes.most_operations(entry)
            self._clock = entry.time = max(self._clock, times.now())
            entry.sampler_version = SAMPLER_VERSION
            ceiling = state.model.id_ceiling(self._queued_operations + operations)
            entry.id_ceiling = max(entry.id_ceiling, ceiling)
            job = _Job(entry, entry.SerializeToString(), operations, words, restored)
            if self.queued_bytes and self.queued_bytes + job.size > self._queue_limit:
                raise ResourceExhaustedError(
                    "QUEUE_FULL", "too many writes are waiting: try again shortly"
                )
            self._wake()
            self.queued_bytes += job.size
            self._queued_operations += operations
            self._unlogged.append(job)
            if not helping:
                self._changed.notify()
            return job.future

    def help(self) -> None:
        """Log and apply the queued entry on this thread, if it is small and the only one."""
        # A signal could break off the main thread's work half way.
        is_safe = threading.current_thread() is not threading.main_thread()
        try:
            if is_safe and self._logging.acquire(blocking=False):
                try:
                    if jobs := self._lone_job():
                        self._log(jobs, self._apply_and_settle)
                except BaseException:
                    self._break_down()
                    raise
                finally:
                    self._logging.release()
        finally:
            with self._changed:
                if self._unlogged or self._doubt or self.ended:
                    self._changed.notify()

    def _lone_job(self) -> list[_Job]:
        with self._changed:
            jobs = self._unlogged
            if not jobs or not jobs[0].size == self.queued_bytes <= _HELPED_BYTES:
                return []
            self._unlogged = []
            return jobs

    def write(self, entry: LogEntry, restored: State | None = None) -> StoredOutcome:
        return self.submit(entry, restored=restored).result().outcome

    def _check_usable(self, entry: LogEntry, after: Future[Any] | None) -> None:
        self._replica.raise_if_failed()
        loss = None if entry.restore.after_loss else self._replica.loss
        earlier = after.exception() if after is not None and after.done() else None
        if error := loss or self.ended or self._doubt or earlier:
            raise error.with_traceback(None)

    @contextmanager
    def paused(self) -> Iterator[State]:
        """Hold back other threads' entries, and wait until the queued ones have been applied."""
        with self.gate:
            with self._changed:
                self._drained.wait_for(lambda: not self.queued_bytes or self._doubt)
                if self._doubt:
                    raise self._doubt.with_traceback(None)
            self._replica.raise_if_failed()
            yield self._replica.state

    def stop(self, reason: TopicTreeError) -> None:
        """Apply what is in the log, fail what is not, and give up the lease."""
        with self._changed:
            self.ended = self.ended or reason
            self._changed.notify_all()
            thread = self._thread
        if thread:
            thread.join()
        with suppress(store.StoreError):
            self._replica.stored.release(self.lease)
        self._announce()

    def _run(self) -> None:
        logged = self._logged = SimpleQueue()
        applier = threading.Thread(
            target=self._keep_applying, args=[logged], name="topictree-apply", daemon=True
        )
        rested = False
        try:
            applier.start()
            while not (self.ended or rested):
                rested = not self._log_once() and self._rest()
        finally:
            if not rested:
                with self._logging:
                    self._break_down()
            logged.put(None)
            applier.join()

    def _break_down(self) -> None:
        self.ended = self.ended or InternalError("COLLECTION_STOPPED", "the log's thread failed")
        self._refuse(self._in_doubt, self.ended)

    def _log_once(self) -> bool:
        """Says whether the writer must go on, as it must unless all it did was renew the lease."""
        with self._changed:
            if self._doubt and self._in_doubt:
                self._changed.wait_for(lambda: self.ended, _RETRY_SECONDS)
            elif not (self.ended or self._unlogged):
                self._changed.wait(_RENEW_SECONDS)
        with self._logging:
            jobs = self._in_doubt or self._next_group()
            self._log(jobs, self._logged.put)
        return bool(jobs or self.ended)

    def _log(self, jobs: list[_Job], pass_on: Callable[[_Job], None]) -> None:
        """With no jobs, it renews the lease."""
        repeating, self._in_doubt = bool(self._in_doubt), jobs
        try:
            if self.ended:
                return
            if jobs:
                self._append(jobs)
            else:
                self._renew()
        except (store.FencedError, store.MissingError) as error:
            self.ended = store_errors.translate(error)
        except store.OutOfSequenceError as error:
            loss = log.lost(
                f"the store has gone back from entry {self.tail.sequence} to {error.last}"
            )
            self._replica.note_loss(loss)
            self._refuse(jobs, loss)
        except store.StoreError as error:
            self.problem = store_errors.translate(error)
            if isinstance(error, store.FullError) and (not repeating or self._none_landed()):
                self._refuse(jobs, self.problem)
            elif jobs:
                self._hold_in_doubt(jobs, self.problem)
        else:
            self.problem = None
            for job in jobs:
                pass_on(job)
        if jobs or self.ended:
            self._announce()

    def _next_group(self) -> list[_Job]:
        with self._changed:
            size = count = 0
            while count < len(self._unlogged) and size < _GROUP_BYTES:
                size += len(self._unlogged[count].body)
                count += 1
            jobs, self._unlogged = self._unlogged[:count], self._unlogged[count:]
            return jobs

    def _append(self, jobs: list[_Job]) -> None:
        tail, records = self.tail, []
        for job in jobs:
            record, tail = log.seal(job.body, job.entry.time, tail)
            job.position = tail
            records.append(record)
        self._replica.stored.append(self.lease, self.tail.sequence + 1, records)
        self.tail, self._in_doubt = tail, []

    def _renew(self) -> None:
        tail = self.tail
        head = self._replica.stored.renew(self.lease)
        if head.last < tail.sequence and tail is self.tail:
            message = f"the store has gone back from entry {tail.sequence} to {head.last}"
            self._replica.note_loss(log.lost(message))

    def _none_landed(self) -> bool:
        try:
            return self._replica.stored.head().last <= self.tail.sequence
        except store.StoreError:
            return False

    def _hold_in_doubt(self, jobs: list[_Job], error: TopicTreeError) -> None:
        """The append may have landed, so nothing else can be logged until it is known to have."""
        with self._changed:
            self._refuse([], error)
            self._doubt = error
            self._in_doubt = jobs
            for job in jobs:
                if not job.future.done():
                    job.future.set_exception(error)

    def _refuse(self, jobs: list[_Job], error: TopicTreeError) -> None:
        """Fail these jobs and all behind them, so that no batch of a stream overtakes another."""
        with self._changed:
            jobs, self._unlogged, self._in_doubt = jobs + self._unlogged, [], []
            for job in jobs:
                self._settle(job, error)
            self._drained.notify_all()

    def _settle(self, job: _Job, result: Applied | TopicTreeError) -> None:
        with self._changed:
            self.queued_bytes -= job.size
            self._queued_operations -= job.operations
            if not self.queued_bytes:
                self._doubt = None
                self._drained.notify_all()
            if job.future.done():
                return
            if isinstance(result, Applied):
                job.future.set_result(result)
            else:
                job.future.set_exception(result)

    def _keep_applying(self, logged: SimpleQueue[_Job | None]) -> None:
        while job := logged.get():
            self._apply_and_settle(job)

    def _apply_and_settle(self, job: _Job) -> None:
        try:
            self._settle(job, self._apply(job))
        except TopicTreeError as error:
            if error.reason == "ENTRY_FAILED":
                self._log_failure(job)
            self._settle(job, error)
        except Exception as error:
            self._settle(job, self._replica.stop_on(error))

    def _log_failure(self, failed: _Job) -> None:
        """It needs no gate: whoever pauses the writer is still waiting for the job that failed."""
        with self._changed:
            entry = LogEntry(
                failed=failed.position.entry_hash, time=self._clock, sampler_version=SAMPLER_VERSION
            )
            job = _Job(entry, entry.SerializeToString(), 0, 0, None)
            if not (self.ended or self._doubt):
                self.queued_bytes += job.size
                self._unlogged.append(job)
                self._changed.notify()

    def _apply(self, job: _Job) -> Applied:
        started = time.monotonic()
        outcome = self._replica.apply(
            log.Record(job.entry, job.position), job.restored, as_writer=True
        )
        check_same_call(job.entry, outcome)
        state = self._replica.state
        topic_ids = arrivals_of(outcome)["topic_ids"]
        labels = state.topic_labels(topic_ids.ravel().tolist())
        return Applied(outcome, labels, time.monotonic() - started)
