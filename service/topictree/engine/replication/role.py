"""Whether this process writes a collection or follows it, and how it takes the lease."""

import logging
import threading
from functools import partial

from topictree import store
from topictree.engine import log, store_errors
from topictree.engine.options import Options
from topictree.engine.replication import relearning, restoring
from topictree.engine.replication.heartbeats import Heartbeats
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.engine.state.state import State

_logger = logging.getLogger("topictree.engine")


class Role:
    """Any thread may look at it. To call a method, hold the collection's admin lock."""

    def __init__(
        self, replica: Replica, options: Options, heartbeats: Heartbeats, closing: threading.Event
    ) -> None:
        self.writer: Writer | None = None
        """None for a follower. One that has ended stays until `drop_ended_writer`."""
        self.head = store.Head(1, 0, None)
        """The log's extent and the lease's holder, as this process last saw them."""
        self.account: list[str] = []
        """What was set aside and what was kept, when an operator last accepted that."""
        self._replica = replica
        self._options = options
        self._heartbeats = heartbeats
        self._closing = closing
        self._blocked_at = 0  # The log's end when the replica got its obstacle.

    @property
    def live_writer(self) -> Writer | None:
        writer = self.writer
        return writer if writer and not writer.ended else None

    @property
    def session(self) -> str:
        """That of the lease which this process last saw, if there was one."""
        lease = self.head.lease
        return lease.session if lease else ""

    @property
    def holder(self) -> str | None:
        """The writer's address. A lease that has lapsed counts while its holder has a heartbeat."""
        head = self.head
        return (
            head.lease.address if head.lease and self._heartbeats.has(self.session) else head.writer
        )

    @property
    def will_hear(self) -> bool:
        """Whether heartbeats will tell this follower of whatever it must act on."""
        if self._replica.awaits_snapshot:
            return False
        return self._heartbeats.has(self.session) or (
            self.holder is None and not self._options.address
        )

    def _look(self) -> store.Head:
        self.head = head = self._replica.stored.head()
        if head.last != self._blocked_at:
            self._replica.obstacle = None
        return head

    def drop_ended_writer(self) -> None:
        if self.writer and self.writer.ended:
            self.writer.stop(self.writer.ended)
            self.writer = None

    def follow(self) -> bool:
        """Apply what others have logged, take over if nobody writes, and say if there was news."""
        replica, own = self._replica, self._options.address
        before = replica.state.position
        replica.catch_up(self._look().last, self._closing.is_set)
        # A library leaves the lease alone, unless only a writer can bring it up to date, or others
        # take it for the writer.
        wanted = own or replica.awaits_snapshot or self.session == self._heartbeats.session
        if wanted and self._is_free() and not self._closing.is_set():
            self.take_over()
        return replica.state.position != before

    def _is_free(self) -> bool:
        """A lease under this server's own address is its predecessor's."""
        return self.holder in (None, self._options.address or None)

    def take_over(self, accepting_losses: bool = False) -> Writer:
        """Take the lease, and go on from the end of the log."""
        replica = self._replica
        replica.raise_if_lost()
        last = self._look().last
        if not self._is_free():
            raise store_errors.not_writer(self.holder or "")
        replica.catch_up(last)
        if not replica.awaits_snapshot:
            return self._start_writing(None)
        if replica.obstacle and not accepting_losses:
            raise replica.obstacle.with_traceback(None)
        with replica.catching_up():
            # Before the lease is taken, so that a refusal leaves the store as it was.
            relearned = relearning.relearn(replica.stored, last, self._options.threads)
            if relearned.losses and not accepting_losses:
                replica.obstacle, self._blocked_at = relearned.refusal(replica.stored.name), last
                raise replica.obstacle
            writer = self._start_writing(relearned.state)
        self.account = relearned.account()
        replica.warnings.extend(self.account)
        for line in self.account:
            _logger.info("collection %s: %s", replica.stored.name, line)
        return writer

    def _start_writing(self, relearned: State | None) -> Writer:
        replica, writer = self._replica, self._new_writer()
        try:
            head = self._look()
            replica.catch_up(head.last)
            if not replica.awaits_snapshot:
                if head.first <= head.last:
                    log.check_holds(replica.stored, replica.state.position)
                writer.continue_from(replica.state.position)
            elif relearned and relearned.position.sequence == head.last:
                restoring.adopt(replica, writer, relearned)
            else:  # Another process has written meanwhile.
                raise store_errors.not_writer("")
        except BaseException:
            writer.stop(store_errors.not_writer(""))
            raise
        self.writer = writer
        _logger.info(
            "writing collection %s from revision %d", replica.stored.name, replica.state.revision
        )
        return writer

    def take_over_lost_log(self) -> Writer:
        """Take the lease and read nothing. The caller tells the writer where to go on."""
        self.writer = self._new_writer()
        return self.writer

    def _new_writer(self) -> Writer:
        replica, options = self._replica, self._options
        lease = replica.stored.acquire(options.address, self._heartbeats.session)
        announce = partial(self._heartbeats.announce, replica.stored.name)
        return Writer(replica, lease, options.limits.queued_bytes, announce)
