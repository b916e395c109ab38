"""What a writer does with snapshots. The caller holds the collection's duty throughout."""

import math
from contextlib import ExitStack
from typing import IO

from topictree import v1
from topictree.engine import log
from topictree.engine.options import Limits
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.engine.snapshots.archive import capture, describe
from topictree.engine.state.outcomes import check_same_call
from topictree.engine.state.state import State
from topictree.errors import AlreadyExistsError, ResourceExhaustedError, UnavailableError
from topictree.v1.stored_pb2 import LogEntry, Manifest


def _store_present(replica: Replica, writer: Writer, marks: Manifest) -> Manifest:
    """Writes pause while the state is set aside, and go on while it is stored."""
    with ExitStack() as cleanup:
        with writer.paused() as state:
            try:
                writer.write(LogEntry(checkpoint=state.model.digest()))
            except UnavailableError as error:
                if error.reason != "STORE_FULL":  # A snapshot is the way to make room.
                    raise
            with writer.paused():
                file, manifest = capture(state)
            cleanup.enter_context(file)
            unsaved, replica.unsaved_seconds = replica.unsaved_seconds, 0.0
        manifest.MergeFrom(marks)
        try:
            replica.archive.add(writer.lease, file, manifest)
        except Exception:
            replica.unsaved_seconds += unsaved
            raise
    return manifest


def take_snapshot(replica: Replica, writer: Writer) -> int:
    """Returns how many older snapshots were pruned."""
    _store_present(replica, writer, Manifest())
    return replica.archive.prune(writer.lease)


def empty_log(replica: Replica, writer: Writer) -> int:
    """The log is trimmed to the older of two snapshots, so this takes two."""
    return take_snapshot(replica, writer) + take_snapshot(replica, writer)


def create(
    replica: Replica, writer: Writer, name: str, request_key: bytes, limits: Limits
) -> v1.Snapshot:
    manifests = replica.archive.listed()
    for manifest in manifests:
        if request_key and manifest.request_key == request_key:
            return manifest.snapshot
    if name and any(name in (it.snapshot.name, it.snapshot.snapshot_id) for it in manifests):
        raise AlreadyExistsError("SNAPSHOT_EXISTS", f"there is already a snapshot {name!r}")
    if name and sum(bool(it.snapshot.name) for it in manifests) >= limits.named_snapshots:
        raise ResourceExhaustedError(
            "TOO_MANY_SNAPSHOTS",
            f"a collection can have {limits.named_snapshots} named snapshots: delete one",
        )
    marks = Manifest(snapshot=v1.Snapshot(name=name), request_key=request_key)
    snapshot = _store_present(replica, writer, marks).snapshot
    replica.archive.prune(writer.lease)
    return snapshot


def unname(replica: Replica, writer: Writer, manifest: Manifest) -> None:
    manifest.snapshot.name = ""
    replica.archive.publish(writer.lease, manifest)


def purge(replica: Replica, writer: Writer, force: bool) -> v1.PurgeCollectionResponse:
    for manifest in replica.archive.manifests():
        if force and manifest.snapshot.name:
            unname(replica, writer, manifest)
    deleted = empty_log(replica, writer)
    replica.stored.scrub()
    return v1.PurgeCollectionResponse(
        revision=replica.state.revision,
        deleted_snapshot_count=deleted,
        kept_snapshots=[it.snapshot for it in replica.archive.listed() if it.snapshot.name],
    )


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
    return _store_present(replica, writer, marks).snapshot


def _import(replica: Replica, writer: Writer, state: State, file: IO[bytes]) -> Manifest:
    manifest = describe(state, file)
    replica.archive.add(writer.lease, file, manifest)
    return manifest


def _jump(
    replica: Replica, writer: Writer, entry: LogEntry, restored: State, source: Manifest
) -> None:
    source.needed_until = writer.tail.sequence + 1
    replica.archive.publish(writer.lease, source)
    entry.restore.snapshot_id = source.snapshot.snapshot_id
    entry.id_ceiling = max(entry.id_ceiling, restored.model.id_ceiling(0))
    writer.write(entry, restored)
    replica.awaits_snapshot = False
    replica.unsaved_seconds = math.inf  # Followers of another version need a snapshot now.


def _rebase(replica: Replica, writer: Writer, entry: LogEntry, state: State) -> None:
    file, _ = capture(state)
    with file:
        source = _import(replica, writer, state, file)
    entry.restore.revision += max(state.revision, replica.state.revision) + 1
    _jump(replica, writer, entry, state, source)


def adopt(replica: Replica, writer: Writer, state: State) -> None:
    """Make the result of replaying another sampler's entries the truth for everyone."""
    writer.continue_from(state.position)
    _rebase(replica, writer, LogEntry(), state)


def rebase_after_loss(replica: Replica, writer: Writer, limits: Limits) -> None:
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
        _rebase(replica, writer, entry, state)
        replica.loss = None
        empty_log(replica, writer)
