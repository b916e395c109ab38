"""Taking, naming and purging snapshots. The caller holds the collection's admin lock."""

from contextlib import ExitStack

from topictree import v1
from topictree.engine.options import Limits
from topictree.engine.replication.decisions import Saved
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Writer
from topictree.engine.snapshots.archive import capture
from topictree.errors import AlreadyExistsError, ResourceExhaustedError, UnavailableError
from topictree.v1.stored_pb2 import LogEntry, Manifest


def store_present(replica: Replica, writer: Writer, marks: Manifest) -> Manifest:
    """Writes pause while the state is set aside, and go on while it is stored."""
    with ExitStack() as cleanup:
        with writer.paused() as state:
            try:
                writer.write(LogEntry(checkpoint=state.digest()))
            except UnavailableError as error:
                if error.reason != "STORE_FULL":  # A snapshot is the way to make room.
                    raise
            with writer.paused():
                file, manifest = capture(state)
                saved = Saved.of(state)
            cleanup.enter_context(file)
            work = replica.work
        manifest.MergeFrom(marks)
        replica.archive.add(writer.lease, file, manifest)
        replica.note_saved(work)
        replica.saved = saved
    return manifest


def take_snapshot(replica: Replica, writer: Writer) -> int:
    """Returns how many older snapshots were pruned."""
    store_present(replica, writer, Manifest())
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
    snapshot = store_present(replica, writer, marks).snapshot
    replica.archive.prune(writer.lease)
    return snapshot


def unname(replica: Replica, writer: Writer, manifest: Manifest) -> None:
    manifest.snapshot.name = ""
    replica.archive.publish(writer.lease, manifest)


def purge(replica: Replica, writer: Writer, force: bool) -> v1.PurgeCollectionResponse:
    for manifest in replica.archive.manifests():
        if force and manifest.snapshot.name:
            unname(replica, writer, manifest)
    with writer.paused() as state:
        histories = state.topic_history, state.theme_history
        stale = (history.stale_labels(state.knows_word) for history in histories)
        has_ids = state.feed.has_removals or state.edits.stale_ids(state.documents.find)
        has_words = state.titles.stale(state.knows_word) or state.edits.stale_examples(state.model)
        if any(stale) or has_words or has_ids:
            writer.write(LogEntry(scrub_labels=True))
        if state.stale_sources():
            writer.write(LogEntry(scrub_sources=True))
    deleted = empty_log(replica, writer)
    replica.stored.scrub()
    return v1.PurgeCollectionResponse(
        revision=replica.state.revision,
        deleted_snapshot_count=deleted,
        kept_snapshots=[it.snapshot for it in replica.archive.listed() if it.snapshot.name],
    )
