"""Deletes documents that are past their retention: through the log, so that followers agree."""

from topictree.engine import times
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.v1.stored_pb2 import LogEntry

_DOCUMENTS_PER_ENTRY = 500  # A write that comes meanwhile waits for one entry.


def expire_some(replica: Replica, writer: Writer) -> bool:
    """Says whether there were any."""
    with replica.lock.reading():
        due = replica.state.has_expired(times.now())
    if due:
        writer.write(LogEntry(expire=_DOCUMENTS_PER_ENTRY))
    return due


def seconds_left(replica: Replica) -> float:
    with replica.lock.reading():
        return max(replica.state.next_expiry() - times.now(), 0) / times.SECOND
