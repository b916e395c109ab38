"""Whether this process writes a collection or follows it, and how it takes the lease."""

import logging
import threading

from topictree import store
from topictree.engine import log, store_errors
from topictree.engine.options import Options
from topictree.engine.replication import foreign_log, restoring
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer

_logger = logging.getLogger("topictree.engine")


class Role:
    """Any thread may look at it. To call a method, hold the collection's admin lock."""

    def __init__(self, replica: Replica, options: Options, closing: threading.Event) -> None:
        self.writer: Writer | None = None
        """None for a follower. One that has ended stays until `drop_ended_writer`."""
        self.head = store.Head(1, 0, None)
        """The log's extent and the lease's holder, as this process last saw them."""
        self._replica = replica
        self._options = options
        self._closing = closing

    @property
    def live_writer(self) -> Writer | None:
        writer = self.writer
        return writer if writer and not writer.ended else None

    def drop_ended_writer(self) -> None:
        if self.writer and self.writer.ended:
            self.writer.stop(self.writer.ended)
            self.writer = None

    def follow(self) -> bool:
        """Apply what others have logged, take over if nobody writes, and say if there was news."""
        replica, own = self._replica, self._options.address
        before = replica.state.position
        self.head = replica.stored.head()
        replica.catch_up(self.head.last, self._closing.is_set)
        # A library leaves the lease alone, unless only a writer can bring it up to date.
        holders = (None, own) if own else (None,) if replica.awaits_snapshot else ()
        if self.head.writer in holders and not self._closing.is_set():
            self.take_over()
        return replica.state.position != before

    def take_over(self) -> Writer:
        """Take the lease, and go on from the end of the log."""
        replica = self._replica
        replica.raise_if_lost()
        writer = self._new_writer()
        try:
            self.head = head = replica.stored.head()
            replica.catch_up(head.last)
            if replica.awaits_snapshot:
                state = foreign_log.replay(replica, head.last, self._options.threads)
                restoring.adopt(replica, writer, state)
            else:
                if head.first <= head.last:
                    log.check_holds(replica.stored, replica.state.position)
                writer.continue_from(replica.state.position)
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
        lease = self._replica.stored.acquire(self._options.address)
        return Writer(self._replica, lease, self._options.limits.queued_bytes)
