"""Jumps to another state, through the log. The caller holds the collection's admin lock."""

from typing import IO

from topictree import v1
from topictree.engine.replication import saving
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.engine.snapshots.archive import capture, describe
from topictree.engine.state.outcomes import check_same_call
from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import LogEntry, Manifest


def earlier_restore(replica: Replica, entry: LogEntry) -> v1.RestoreSnapshotResponse | None:
    with replica.reading() as state:
        outcome = state.outcomes.find(entry.request_key)
    return None if outcome is None else check_same_call(entry, outcome).restore


def restore(
    replica: Replica, writer: Writer, entry: LogEntry, restored: State, source: Manifest | IO[bytes]
) -> v1.RestoreSnapshotResponse:
    """Go on from `restored`, which was loaded from one of our snapshots or from a file."""
    if not isinstance(source, Manifest):
        source = _import(replica, writer, restored, source)
    with writer.paused() as present:
        if earlier := earlier_restore(replica, entry):
            return earlier
        old, new = present.documents, restored.documents
        kept = sum(new.find(old.id_of(slot)) >= 0 for slot in old.live_slots().tolist())
        response = v1.RestoreSnapshotResponse(
            revision=max(present.revision, restored.revision) + 1,
            document_count=len(new),
            dropped_count=len(old) - kept,
            revived_count=len(new) - kept,
        )
        if present.revision:
            response.backup.CopyFrom(_back_up(replica, writer))
        entry.restore.response.CopyFrom(response)
        entry.restore.revision = response.revision
        _jump(replica, writer, entry, restored, source)
    return response


def _back_up(replica: Replica, writer: Writer) -> v1.Snapshot:
    name = f"before-restore-{replica.state.revision}"
    for manifest in replica.archive.listed():
        if manifest.backup and manifest.snapshot.name == name:  # From an attempt that broke off.
            return manifest.snapshot
    marks = Manifest(snapshot=v1.Snapshot(name=name), backup=True)
    return saving.store_present(replica, writer, marks).snapshot


def _import(replica: Replica, writer: Writer, state: State, file: IO[bytes]) -> Manifest:
    manifest = describe(state, file)
    replica.archive.add(writer.lease, file, manifest)
    return manifest


def _jump(
    replica: Replica, writer: Writer, entry: LogEntry, restored: State, source: Manifest
) -> None:
    source.needed_until = writer.tail.sequence + 1
    replica.archive.publish(writer.lease, source)
    entry.restore.last_edit_id = replica.state.edits.last_id
    entry.restore.snapshot_id = source.snapshot.snapshot_id
    entry.id_ceiling = max(entry.id_ceiling, restored.model.id_ceiling(0))
    writer.write(entry, restored)


def rebase(replica: Replica, writer: Writer, entry: LogEntry, state: State) -> None:
    """Make a state that the log does not lead to the next one, for followers too."""
    file, _ = capture(state)
    with file:
        source = _import(replica, writer, state, file)
    entry.restore.revision += max(state.revision, replica.state.revision) + 1
    _jump(replica, writer, entry, state, source)


def adopt(replica: Replica, writer: Writer, state: State) -> None:
    """Make a relearned state the truth for everyone. Only a snapshot takes others there."""
    writer.continue_from(state.position)
    rebase(replica, writer, LogEntry(), state)
    saving.store_present(replica, writer, Manifest())
