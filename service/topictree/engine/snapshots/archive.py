"""A collection's snapshots in its store: writing, verifying, choosing and pruning them."""

import logging
import secrets
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from topictree import v1
from topictree.engine import store_errors, times
from topictree.engine.snapshots import snapshot_file
from topictree.engine.state.state import State
from topictree.errors import DataLossError, NotFoundError
from topictree.store import Lease, StoredCollection, StoreError
from topictree.v1.stored_pb2 import Manifest

KEPT_BACKUPS = 5
_logger = logging.getLogger("topictree.engine")


def capture(state: State) -> tuple[IO[bytes], Manifest]:
    """The file and manifest of a state, which must not change meanwhile."""
    file = snapshot_file.spool(snapshot_file.save(state))
    manifest = describe(state, file)
    manifest.sequence = state.position.sequence
    return file, manifest


def describe(state: State, file: IO[bytes]) -> Manifest:
    snapshot = v1.Snapshot(
        snapshot_id=f"{state.revision}-{secrets.token_hex(4)}",
        revision=state.revision,
        create_time=times.to_timestamp(times.now()),
        document_count=len(state.documents),
        size_bytes=file.seek(0, 2),
    )
    return Manifest(snapshot=snapshot, loss_time=state.loss_time)


def _with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4, "little")


class Archive:
    def __init__(self, stored: StoredCollection, threads: int) -> None:
        self.damage: dict[str, str] = {}
        """What is wrong with each snapshot that was found to be damaged."""
        self.newest: v1.Snapshot | None = None
        """As of the last look at the store."""
        self._stored = stored
        self._threads = threads
        self._verified: set[str] = set()

    def manifests(self) -> list[Manifest]:
        """Newest first."""
        manifests = []
        for snapshot_id, data in self._stored.manifests().items():
            if data == _with_checksum(data[:-4]) and data[:-4]:
                manifests.append(Manifest.FromString(data[:-4]))
            else:
                self._note_damage(snapshot_id, f"the manifest of snapshot {snapshot_id} is damaged")
        manifests.sort(
            key=lambda it: (it.loss_time, it.sequence, it.snapshot.create_time.ToMicroseconds()),
            reverse=True,
        )
        self.newest = next((it.snapshot for it in manifests if it.sequence), None)
        return manifests

    def listed(self) -> list[Manifest]:
        """The snapshots of this collection's own past, newest first."""
        return [manifest for manifest in self.manifests() if manifest.sequence]

    def find(self, id_or_name: str) -> Manifest:
        for manifest in self.listed():
            if id_or_name and id_or_name in (manifest.snapshot.snapshot_id, manifest.snapshot.name):
                return manifest
        raise NotFoundError("SNAPSHOT_NOT_FOUND", f"there is no snapshot {id_or_name!r}")

    def chunks(self, manifest: Manifest) -> Iterator[bytes]:
        """The file's pieces, up to the first that is missing."""
        for index in range(manifest.chunk_count):
            chunk = self._stored.get_chunk(manifest.snapshot.snapshot_id, index)
            if chunk is None:
                return
            yield chunk

    def fetch(self, id_or_name: str) -> tuple[IO[bytes], Manifest]:
        """A checked copy of a snapshot's file, which pruning cannot take away."""
        with store_errors.translated():
            manifest = self.find(id_or_name)
            try:
                blocks, version = snapshot_file.unframe(self.chunks(manifest))
                return snapshot_file.spool(snapshot_file.frame(blocks, version)), manifest
            except ValueError as error:
                raise snapshot_file.damaged(f"snapshot {id_or_name}", error) from error

    def load(self, manifest: Manifest) -> State:
        snapshot_id = manifest.snapshot.snapshot_id
        try:
            state = snapshot_file.load(
                self.chunks(manifest), f"snapshot {snapshot_id}", self._threads, trusted=True
            )
        except DataLossError as error:
            if snapshot_id in self._stored.manifests():  # Else it was pruned while we read it.
                self._note_damage(snapshot_id, error.message)
            raise
        self._verified.add(snapshot_id)
        return state

    def load_by_id(self, snapshot_id: str) -> State:
        for manifest in self.manifests():
            if manifest.snapshot.snapshot_id == snapshot_id:
                return self.load(manifest)
        raise DataLossError("SNAPSHOT_DAMAGED", f"snapshot {snapshot_id} is missing")

    def load_newest(self, after: int = 0) -> State | None:
        """The newest state past that entry of the log, skipping damaged snapshots."""
        tried = set(self.damage)
        while untried := [
            manifest
            for manifest in self.listed()
            if manifest.sequence > after and manifest.snapshot.snapshot_id not in tried
        ]:
            tried.add(untried[0].snapshot.snapshot_id)
            with suppress(DataLossError):
                return self.load(untried[0])
        return None

    def add(self, lease: Lease, file: IO[bytes], manifest: Manifest) -> None:
        """Store a file, read it back, and only then publish it."""
        snapshot_id = manifest.snapshot.snapshot_id
        try:
            for index, chunk in enumerate(snapshot_file.chunks(file)):
                self._stored.put_chunk(lease, snapshot_id, index, chunk)
                manifest.chunk_count = index + 1
            self._verify(manifest)
            self.publish(lease, manifest)
        except (StoreError, DataLossError):
            # A new writer discards unpublished chunks. Then this is fenced, and so names the cause.
            self._stored.delete_snapshot(lease, snapshot_id)
            raise

    def publish(self, lease: Lease, manifest: Manifest) -> None:
        data = _with_checksum(manifest.SerializeToString())
        self._stored.publish(lease, manifest.snapshot.snapshot_id, data)

    def prune(self, lease: Lease) -> int:
        """Trim the log to the older of two sound snapshots, and count the others that then go."""
        manifests = self.manifests()
        sound = (it for it in manifests if it.sequence and self._is_sound(it))
        newest, older = next(sound, None), next(sound, None)
        if newest is None or older is None:
            return 0
        self._stored.trim(lease, older.sequence)
        backups = [it for it in manifests if it.backup and it.snapshot.name]
        wanted = {
            it.snapshot.snapshot_id
            for it in manifests
            if (it.snapshot.name and it not in backups[KEPT_BACKUPS:])
            or it in (newest, older)
            or it.needed_until > older.sequence
        }
        unwanted = self._stored.manifests().keys() - wanted
        for snapshot_id in unwanted:
            self._stored.delete_snapshot(lease, snapshot_id)
            self._verified.discard(snapshot_id)
            self.damage.pop(snapshot_id, None)
        return len(unwanted)

    def _is_sound(self, manifest: Manifest) -> bool:
        snapshot_id = manifest.snapshot.snapshot_id
        if snapshot_id not in self._verified and snapshot_id not in self.damage:
            try:
                self._verify(manifest)
            except DataLossError as error:
                self._note_damage(snapshot_id, error.message)
        return snapshot_id not in self.damage

    def _verify(self, manifest: Manifest) -> None:
        snapshot_id = manifest.snapshot.snapshot_id
        try:
            blocks, _ = snapshot_file.unframe(self.chunks(manifest))
            for _block in blocks:
                pass
        except ValueError as error:
            raise snapshot_file.damaged(f"snapshot {snapshot_id}", error) from error
        self._verified.add(snapshot_id)

    def _note_damage(self, snapshot_id: str, message: str) -> None:
        if snapshot_id not in self.damage:
            _logger.warning("collection %s: %s; it is skipped", self._stored.name, message)
        self.damage[snapshot_id] = message
