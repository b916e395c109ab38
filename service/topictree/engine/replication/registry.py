"""The collections that an engine serves: finding, creating, deleting and watching over them."""

import logging
import threading
from contextlib import suppress
from fnmatch import fnmatchcase

from topictree import store
from topictree.engine import checks, log, store_errors
from topictree.engine.options import Health, Options
from topictree.engine.replication import tombstones
from topictree.engine.replication.collection import Collection
from topictree.errors import (
    AlreadyExistsError,
    DataLossError,
    FailedPreconditionError,
    NotFoundError,
    ResourceExhaustedError,
    TopicTreeError,
    UnavailableError,
)
from topictree.v1.stored_pb2 import LogEntry

_SURVEY_SECONDS = 1.0
_logger = logging.getLogger("topictree.engine")


def _not_found(name: str) -> NotFoundError:
    message = f"there is no collection {name!r}: ingest documents to create it"
    return NotFoundError("COLLECTION_NOT_FOUND", message)


class Registry:
    def __init__(self, home: store.Store, options: Options) -> None:
        self._store = home
        self._options = options
        self._collections: dict[str, Collection] = {}
        self._unloadable: dict[str, tuple[str, TopicTreeError]] = {}  # With its incarnation.
        self._store_problem = ""
        self._changing = threading.RLock()
        self._closing = threading.Event()
        self._surveyor = threading.Thread(
            target=self._keep_surveying, name="topictree-survey", daemon=True
        )
        if options.address:
            self._survey()
            self._surveyor.start()

    def loaded(self) -> list[Collection]:
        return [it for it in list(self._collections.values()) if not it.obsolete]

    def names(self) -> list[str]:
        """A server has loaded all that it serves, so it can list them while the store is down."""
        try:
            return self._names()
        except UnavailableError:
            if not self._options.address:
                raise
            return sorted(collection.name for collection in self.loaded())

    def _names(self) -> list[str]:
        with store_errors.translated():
            stored = [name for name in self._store.names() if self._serves(name)]
        return sorted({*stored, *(collection.name for collection in self.loaded())})

    def health(self) -> Health:
        problems = [(name, error) for name, (_, error) in self._unloadable.copy().items()]
        problems += [(it.name, problem) for it in self.loaded() if (problem := it.problem)]
        lines = [self._store_problem, *(f"collection {name}: {error}" for name, error in problems)]
        return Health(("closed",) if self._closing.is_set() else tuple(filter(None, lines)))

    def _serves(self, name: str) -> bool:
        patterns = self._options.collections or ("*",)
        return checks.is_name(name) and any(fnmatchcase(name, pattern) for pattern in patterns)

    def _checked(self, name: str) -> str:
        name = checks.collection_name(name)
        if self._closing.is_set():
            raise store_errors.closed()
        if not self._serves(name):
            served = ", ".join(self._options.collections)
            message = f"this server serves only {served}, not collection {name!r}"
            raise FailedPreconditionError("COLLECTION_NOT_SERVED", message)
        return name

    def find(self, name: str) -> Collection:
        collection = self._collections.get(name or "default")
        if collection and not collection.obsolete:
            return collection
        name = self._checked(name)
        with self._changing, store_errors.translated():
            collection = self._collections.get(name)
            if collection and not collection.obsolete:
                return collection
            self._drop(name)
            try:
                return self._load(self._store.open(name))
            except store.MissingError as error:
                self._unloadable.pop(name, None)
                raise _not_found(name) from error

    def _load(self, stored: store.StoredCollection) -> Collection:
        name = self._checked(stored.name)
        incarnation, failure = self._unloadable.get(name, ("", None))
        if failure and incarnation == stored.incarnation:
            raise failure.with_traceback(None)
        try:
            collection = self._collections[name] = Collection(self._store, stored, self._options)
        except (DataLossError, FailedPreconditionError) as error:
            _logger.error("collection %s cannot be loaded: %s", name, error)
            self._unloadable[name] = stored.incarnation, error
            raise
        self._unloadable.pop(name, None)
        return collection

    def _drop(self, name: str) -> None:
        if collection := self._collections.pop(name, None):
            collection.discard()

    def create(self, name: str, entry: LogEntry, exist_ok: bool = False) -> Collection:
        """A collection that the same call created earlier counts as new."""
        name, limit = self._checked(name), self._options.limits.collections
        with self._changing, store_errors.translated():
            with suppress(NotFoundError):
                return self._existing(name, entry, exist_ok)
            if sum(map(checks.is_name, self._store.names())) >= limit:
                message = f"a store can have {limit} collections: delete one or raise the limit"
                raise ResourceExhaustedError("TOO_MANY_COLLECTIONS", message)
            try:
                return self._load(self._store.create(name, log.first_record(entry)))
            except store.ExistsError:
                return self._existing(name, entry, exist_ok)

    def _existing(self, name: str, entry: LogEntry, exist_ok: bool) -> Collection:
        collection = self.find(name)
        with collection.replica.reading() as state:
            earlier = state.outcomes.find(entry.request_key)
        if exist_ok or (earlier and earlier.request_fingerprint == entry.request_fingerprint):
            return collection
        raise AlreadyExistsError("COLLECTION_EXISTS", f"there is already a collection {name!r}")

    def delete(self, name: str) -> int:
        """Needs no lease, and works on a collection that cannot be loaded. Returns its revision."""
        name = self._checked(name)
        with self._changing, store_errors.translated():
            loaded = next((it for it in self.loaded() if it.name == name), None)
            if loaded:
                tombstones.mark_deleted(self._store, loaded.replica.stored.incarnation)
            try:
                stored = self._store.open(name)
                if not loaded or loaded.replica.stored.incarnation != stored.incarnation:
                    tombstones.mark_deleted(self._store, stored.incarnation)
                stored.delete()
            except store.MissingError as error:
                if not loaded:
                    raise _not_found(name) from error
            self._unloadable.pop(name, None)
            self._drop(name)
            return loaded.replica.state.revision if loaded else 0

    def _keep_surveying(self) -> None:
        while not self._closing.wait(_SURVEY_SECONDS):
            self._survey()

    def _survey(self) -> None:
        """Load the collections that others have made, let go of deleted ones, and try the store."""
        try:
            for name in sorted(
                {*self._names(), *self._collections.copy(), *self._unloadable.copy()}
            ):
                with suppress(NotFoundError, DataLossError, FailedPreconditionError):
                    self.find(name)
            self._store.check()
            self._store_problem = ""
        except (TopicTreeError, store.StoreError) as error:
            self._store_problem = str(error)

    def close(self) -> None:
        self._closing.set()
        if self._surveyor.is_alive():
            self._surveyor.join()
        with self._changing:
            for collection in self._collections.values():
                collection.close()
            self._collections.clear()
            self._store.close()
