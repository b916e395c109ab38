"""The rebuilds that are under way. Each is driven by its caller, one short part at a time."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import accumulate, takewhile
from typing import IO

from topictree import v1
from topictree.engine import checks
from topictree.engine.ingest.vectors import Encoders
from topictree.engine.options import MEBIBYTE, Options
from topictree.engine.queries import describing
from topictree.engine.rebuilding import succession
from topictree.engine.rebuilding.given import Given
from topictree.engine.rebuilding.learning import Learning
from topictree.engine.rebuilding.plan import plan, texts_needed
from topictree.engine.replication import restoring
from topictree.engine.replication.collection import Collection
from topictree.engine.replication.registry import Registry
from topictree.engine.snapshots.archive import capture
from topictree.engine.state.state import State
from topictree.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    TopicTreeError,
)
from topictree.v1.stored_pb2 import LogEntry

Request = v1.RebuildCollectionRequest
Response = v1.RebuildCollectionResponse

PART_SECONDS = 1.0
_IDLE_SECONDS = 600.0
_MOST_REFUSALS = 1000
# Every rebuild creates its collection under this key, so one can fill what another left empty.
_CREATION_KEY = b"rebuild"


def _lost() -> FailedPreconditionError:
    message = (
        "this rebuild has changed nothing: it has failed, or another has begun, or the server has"
        " restarted or waited too long. Start it again"
    )
    return FailedPreconditionError("REBUILD_LOST", message)


def _require_unfilled(collection: Collection) -> None:
    with collection.replica.reading() as state:
        if state.revision or state.outcomes.find(_CREATION_KEY) is None:
            message = f"there is already a collection {collection.name!r}"
            raise AlreadyExistsError("COLLECTION_EXISTS", message)


class Rebuilds:
    def __init__(self, registry: Registry, encoders: Encoders, options: Options) -> None:
        self.registry, self.encoders, self.options = registry, encoders, options
        self._running: dict[str, _Rebuild] = {}
        self._lock = threading.Lock()

    def parts(self, request: Request) -> Iterator[Response]:
        """The one that is asked for, or all of them. The last is the answer."""
        checks.batch(request.documents, request.ByteSize(), self.options.limits)
        if (request.part and not request.request_id) or (
            request.more_documents and not request.part
        ):
            message = "more_documents needs a rebuild in parts, and that needs a request_id"
            raise InvalidArgumentError("INVALID_ARGUMENT", message)
        collection = self.registry.find(request.collection)
        if self.options.address or not request.new_collection:
            collection.writer()  # Every server passes the parts on to the same one.
        entry = LogEntry(request_key=checks.request_key(request.request_id, self.options.limits))
        rebuild = self._running.get(collection.name)
        if not (rebuild and entry.request_key and rebuild.entry.request_key == entry.request_key):
            if stored := self._stored_earlier(request, entry):
                yield stored
                return
            if request.part > 1:
                raise _lost()
            rebuild = _Rebuild(self, collection, request, entry)
            with self._lock:
                earlier, self._running[collection.name] = (
                    self._running.get(collection.name),
                    rebuild,
                )
            if earlier:
                earlier.end()
        while not (response := rebuild.take_part(request)).done and not request.part:
            yield response
        yield response

    def _stored_earlier(self, request: Request, entry: LogEntry) -> Response | None:
        """Only the state remembers that across a restart."""
        try:
            result = self.registry.find(request.new_collection or request.collection)
        except NotFoundError:
            return None
        if earlier := restoring.earlier_restore(result.replica, entry):
            response = _done(result, earlier)
            response.warnings.append(
                "the rebuild is stored, but a restart has lost its account of the decisions and"
                " documents that did not come along: check the tree"
            )
            return response
        if request.new_collection:
            _require_unfilled(result)
        return None

    def create_from(
        self, name: str, entry: LogEntry, state: State, file: IO[bytes]
    ) -> v1.RestoreSnapshotResponse:
        """Stores a state, of which the file is a snapshot, as a new collection."""
        cut = state.configuration.cut
        first = LogEntry(create=state.settings, cut=cut, request_key=_CREATION_KEY)
        collection = self.registry.create(name, first)
        with collection.administering() as writer:
            _require_unfilled(collection)
            try:
                return restoring.restore(collection.replica, writer, entry, state, file)
            except TopicTreeError as error:
                failure = error
        with suppress(TopicTreeError):  # The store may still be down.
            _require_unfilled(collection)
            self.registry.delete(name)
        raise failure

    def forget(self, name: str, rebuild: "_Rebuild") -> None:
        with self._lock:
            if self._running.get(name) is rebuild:
                del self._running[name]

    def end(self, name: str | None = None) -> None:
        """That of a collection, or all. What they hold of its documents goes with them."""
        for key, rebuild in self._running.copy().items():
            if name in (None, key):
                rebuild.end()


def _done(result: Collection, stored: v1.RestoreSnapshotResponse) -> Response:
    return Response(
        done=True,
        revision=stored.revision,
        learned_count=stored.document_count,
        document_count=stored.document_count,
        collection=describing.describe(result),
        backup=stored.backup if stored.HasField("backup") else None,
    )


class _Rebuild:
    def __init__(
        self, home: Rebuilds, collection: Collection, first: Request, entry: LogEntry
    ) -> None:
        self.entry = entry
        self._home, self._old = home, collection
        self._new_name = first.new_collection
        self._chosen = v1.Settings.FromString(first.settings.SerializeToString())
        self._has_documents = bool(first.documents or first.more_documents)
        self._given = Given(home.options.limits.collection_memory_bytes)
        try:
            self._learning: Learning | None = self._begin()
        except BaseException:
            self._given.close()
            raise
        self._is_giving = True
        self._answered = 0, Response()
        self._lock = threading.RLock()
        self._idle: threading.Timer | None = None

    def _begin(self) -> Learning:
        home, replica = self._home, self._old.replica
        chosen = plan(replica.state.settings, self._chosen, self._has_documents)
        return Learning(replica.reading, chosen, self._given, home.encoders, home.options)

    def end(self) -> None:
        self._home.forget(self._old.name, self)
        with self._lock:
            if self._idle:
                self._idle.cancel()
            self._learning = None
            self._given.close()

    def take_part(self, request: Request) -> Response:
        with self._lock:
            part, response = self._answered
            if response.done or request.part == part > 0:
                return response
            if self._learning is None or request.part not in (0, part + 1):
                raise _lost()
            if (
                request.part
                and not self._is_giving
                and (request.documents or request.more_documents)
            ):
                message = "this rebuild has begun to learn, and takes no more documents"
                raise InvalidArgumentError("INVALID_ARGUMENT", message)
            try:
                self._answered = request.part, self._work(request, self._learning)
            except BaseException:
                self.end()
                raise
            if self._idle:
                self._idle.cancel()
            self._idle = threading.Timer(_IDLE_SECONDS, self.end)
            self._idle.daemon = True
            self._idle.start()
            return self._answered[1]

    def _work(self, request: Request, learning: Learning) -> Response:
        replica, deadline = self._old.replica, time.monotonic() + PART_SECONDS
        with replica.reading() as old:
            is_stale, size = learning.is_stale(old), len(old.documents)
            if self._is_giving:
                self._given.add(request.documents, old)
        self._is_giving = request.more_documents
        if not self._is_giving:
            if self._has_documents and size and not len(self._given):
                message = "no document could be learned: none has the id of one in the collection"
                raise InvalidArgumentError("NO_DOCUMENTS", message)
            if is_stale:
                learning = self._learning = self._begin()
            while learning.advance() and not learning.is_near_the_end():
                if time.monotonic() >= deadline:
                    break
            else:
                if done := self._finish(learning):
                    self._learning = None
                    self._given.close()
                    return done
        learned = len(learning.state.documents)
        return Response(revision=replica.state.revision, learned_count=learned, document_count=size)

    def _finish(self, learning: Learning) -> Response | None:
        """Writes wait meanwhile, so that none is left behind."""
        new, in_place = learning.state, not self._new_name
        with ExitStack() as holding, ExitStack() as cleanup:
            writer = holding.enter_context(self._old.administering()) if in_place else None
            old = holding.enter_context(self._old.at_rest())
            if learning.is_stale(old):
                return None
            slots = learning.catch_up(old)
            missing = sorted(
                learning.unlearned, key=lambda it: old.documents.serial_of(old.documents.find(it))
            )
            self._require_enough(learning, missing)
            carried = succession.succeed(old, new, learning.carrier, slots, keep_events=in_place)
            if not in_place:
                holding.close()
            file = cleanup.enter_context(capture(new)[0])
            if writer:
                stored = restoring.restore(self._old.replica, writer, self.entry, new, file)
            else:
                stored = self._home.create_from(self._new_name, self.entry, new, file)
        response = _done(self._home.registry.find(self._new_name or self._old.name), stored)
        response.carried.extend(carried)
        response.skipped_count = self._given.skipped_count
        _note_shortfalls(response, learning, missing)
        return response

    def _require_enough(self, learning: Learning, missing: list[bytes]) -> None:
        """In the place of the old collection, the new one must have every document."""
        if not missing or (self._new_name and len(learning.state.documents)):
            return
        first = f"{missing[0].decode()[:80]!r}"
        if error := learning.reader.errors.get(missing[0]):
            message = f"nothing was changed, since {first} could not be learned: {error.message}"
            raise InvalidArgumentError("NO_DOCUMENTS", message)
        raise texts_needed(
            f"{len(missing):,} would be lost, such as {first}. Or delete those first"
        )


def _note_shortfalls(response: Response, learning: Learning, missing: list[bytes]) -> None:
    sizes = takewhile(MEBIBYTE.__ge__, accumulate(len(it) + 4 for it in missing))
    response.missing_ids.extend(it.decode() for it, _ in zip(missing, sizes, strict=False))
    if len(response.missing_ids) < len(missing):
        response.warnings.append(f"{len(missing):,} documents are missing, and not all are listed")
    errors = learning.reader.errors
    for document_id in [it for it in missing if it in errors][:_MOST_REFUSALS]:
        response.refused.add(
            id=document_id.decode(), status=v1.INGEST_STATUS_REFUSED, error=errors[document_id]
        )
    if learning.cut_count:
        response.warnings.append(
            f"{learning.cut_count:,} documents were learned from their start alone, which is all"
            " that is kept of them: to learn them whole, give the documents again"
        )
