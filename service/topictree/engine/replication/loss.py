"""Going on after a store has lost entries that it had acknowledged."""

from contextlib import suppress

from topictree import store
from topictree.engine import log
from topictree.engine.options import Limits, Options
from topictree.engine.replication import restoring, saving, tombstones
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.role import Role
from topictree.engine.replication.writer import Writer
from topictree.engine.snapshots.archive import Archive
from topictree.v1.stored_pb2 import LogEntry


def accept(home: store.Store, replica: Replica, role: Role, limits: Limits) -> None:
    """Make what this process holds the truth, even if the whole collection has vanished."""
    if not role.writer:
        replica.move_to(_found_or_recreated(home, replica))
    _rebase(replica, role.writer or role.take_over_lost_log(), limits)


def was_settled(home: store.Store, replica: Replica, options: Options) -> bool:
    """Whether an operator has dealt with the loss through another server."""
    if tombstones.was_deleted(home, replica.stored.incarnation):
        return True
    with suppress(store.MissingError):
        manifests = Archive(home.open(replica.stored.name), options.threads).listed()
        return any(it.loss_time > replica.state.loss_time for it in manifests)
    return False


def _found_or_recreated(home: store.Store, replica: Replica) -> store.StoredCollection:
    name = replica.stored.name
    with suppress(store.MissingError):
        return home.open(name)
    return home.create(name, log.first_record(LogEntry(create=replica.state.settings)))


def _rebase(replica: Replica, writer: Writer, limits: Limits) -> None:
    """Put the state that this process holds at the end of whatever log the store has."""
    with writer.paused() as state:
        head = replica.stored.renew(writer.lease)
        entry = LogEntry()
        entry.restore.after_loss = True
        # Entries past our own position may have given out ids and revisions that we never saw.
        unseen = max(head.last - state.position.sequence, 0)
        per_entry = max(2 * limits.batch_documents, limits.refine_steps)
        entry.restore.revision = unseen * per_entry
        entry.id_ceiling = max(
            log.highest_ceiling(replica.stored, max(head.first, head.last - unseen + 1), head.last),
            state.model.id_ceiling(per_entry if unseen else 0),
        )
        writer.continue_from(log.Position(head.last, time=state.position.time))
        restoring.rebase(replica, writer, entry, state)
        saving.empty_log(replica, writer)
