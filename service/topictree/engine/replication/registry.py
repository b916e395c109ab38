"""The collections that an engine serves: finding, creating, deleting and watching over them."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from weakref import WeakValueDictionary

from topictree import store
from topictree.engine import checks, log, store_errors
from topictree.engine.options import Health, Options
from topictree.engine.replication import tombstones
from topictree.engine.replication.collection import POLL_SECONDS, Collection
from topictree.engine.replication.heartbeats import Heartbeats
from topictree.engine.replication.keeper import Keeper
from topictree.engine.snapshots.archive import Archive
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

_CHECK_SECONDS = 1.0
# A store that loses a key announces nothing, and nor does a process that dies right after a write.
# So the names are listed now and then, and the collections are visited in turn, one at a time.
_SURVEY_SECONDS = 60.0
_VISIT_SECONDS = 1.0
_logger = logging.getLogger("topictree.engine")


def _not_found(name: str) -> NotFoundError:
    message = f"there is no collection {name!r}: ingest documents to create it"
    return NotFoundError("COLLECTION_NOT_FOUND", message)


def _start(name: str, target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, name=f"topictree-{name}", daemon=True)
    thread.start()
    return thread


class Registry:
    """A collection gets a turn when it is in use, on a heartbeat's news, or at its own time.

    A server loads all that it serves in the background, and at once any that a call needs.
    """

    def __init__(self, home: store.Store, options: Options) -> None:
        self._store = home
        self._options = options
        self._collections: dict[str, Collection] = {}
        self._unloadable: dict[str, tuple[str, TopicTreeError]] = {}  # With its incarnation.
        self._troubled: set[str] = set()  # Those that had a problem at their last turn.
        self._store_problem = ""
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()
        self._creating = threading.Lock()
        self._closing, self._closed = threading.Event(), threading.Event()
        self._next_survey = 0.0
        self._keeper = Keeper(self._tend)
        self._heartbeats = Heartbeats(home)
        self._heartbeats.exchange()
        self._threads = [_start("heartbeats", self._keep_exchanging_heartbeats)]
        if options.address:
            self._threads.append(_start("survey", self._keep_surveying))

    def _lock(self, name: str) -> threading.RLock:
        """Held to load, create or drop that collection."""
        with self._locks_lock:
            return self._locks.setdefault(name, threading.RLock())

    def loaded(self) -> list[Collection]:
        return [it for it in list(self._collections.values()) if not it.obsolete]

    def names(self) -> list[str]:
        """While the store is down, a server lists those that it has loaded."""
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
        troubled = filter(None, map(self._loaded, sorted(self._troubled.copy())))
        problems += [(it.name, problem) for it in troubled if (problem := it.problem)]
        lines = [
            self._store_problem or self._heartbeats.problem,
            *(f"collection {name}: {error}" for name, error in problems),
        ]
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

    def _loaded(self, name: str) -> Collection | None:
        collection = self._collections.get(name)
        return None if collection is None or collection.obsolete else collection

    def peek(self, name: str) -> Collection | None:
        """For a call: the collection if it is loaded. It never waits."""
        collection = self._loaded(name or "default")
        if collection and not collection.used:
            collection.used = True
            self._keeper.call(collection.name, POLL_SECONDS)
        return collection

    def find(self, name: str) -> Collection:
        return self.peek(name) or self._open(self._checked(name))

    def archive(self, name: str) -> tuple[Archive, int]:
        """A collection's snapshots and its revision, which is 0 if it cannot be loaded."""
        name = self._checked(name)
        try:
            replica = self.find(name).replica
        except (DataLossError, FailedPreconditionError):
            with store_errors.translated():
                return Archive(self._store.open(name), self._options.threads), 0
        return replica.archive, replica.state.revision

    def find_to_replace(self, name: str) -> Collection | None:
        """One that is too damaged to load has no sound snapshot either, and is deleted."""
        try:
            collection = self.find(name)
        except NotFoundError:
            return None
        except DataLossError:
            self.delete(name)
            return None
        collection.clear_the_way()
        return collection

    def _open(self, name: str) -> Collection:
        with self._lock(name), store_errors.translated():
            if collection := self._loaded(name):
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
            collection = Collection(self._store, stored, self._options, self._heartbeats)
        except (DataLossError, FailedPreconditionError) as error:
            _logger.error("collection %s cannot be loaded: %s", name, error)
            self._unloadable[name] = stored.incarnation, error
            raise
        self._collections[name] = collection
        self._unloadable.pop(name, None)
        self._note_trouble(collection)
        self._keeper.call(name)
        return collection

    def _drop(self, name: str) -> None:
        self._troubled.discard(name)
        if collection := self._collections.pop(name, None):
            collection.discard()

    def create(self, name: str, entry: LogEntry, exist_ok: bool = False) -> Collection:
        """A collection that the same call created earlier counts as new."""
        name = self._checked(name)
        with self._lock(name), store_errors.translated():
            with suppress(NotFoundError):
                return self._existing(name, entry, exist_ok)
            try:
                with self._creating:
                    self._require_room()
                    stored = self._store.create(name, log.first_record(entry))
            except store.ExistsError:
                return self._existing(name, entry, exist_ok)
            self._heartbeats.announce(name)
            return self._load(stored)

    def _require_room(self) -> None:
        home, limit = self._store, self._options.limits.collections
        if home.most_names() >= limit and sum(map(checks.is_name, home.names())) >= limit:
            message = f"a store can have {limit} collections: delete one or raise the limit"
            raise ResourceExhaustedError("TOO_MANY_COLLECTIONS", message)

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
        with self._lock(name), store_errors.translated():
            loaded = self._loaded(name)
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
            self._heartbeats.announce(name)
            return loaded.replica.state.revision if loaded else 0

    def _note_trouble(self, collection: Collection) -> None:
        (self._troubled.add if collection.problem else self._troubled.discard)(collection.name)

    def _tend(self, name: str) -> float:
        if collection := self._loaded(name):
            delay = collection.step()
            self._note_trouble(collection)
            if not collection.obsolete:
                return delay
        lock = self._lock(name)
        if not lock.acquire(blocking=False):
            return POLL_SECONDS
        try:
            self._reload(name)
        finally:
            lock.release()
        return math.inf

    def _reload(self, name: str) -> None:
        """Let go of a deleted collection. A server loads what the store now has of that name."""
        try:
            if not self._loaded(name):
                self._drop(name)
                if self._options.address and not self._closing.is_set():
                    self._open(name)
        except UnavailableError:
            self._next_survey = 0.0
        except TopicTreeError:
            pass  # It is gone, or `health` says why it cannot be loaded.
        except Exception:
            _logger.exception("collection %s cannot be loaded", name)

    def _keep_exchanging_heartbeats(self) -> None:
        unvisited: list[str] = []
        next_visit = time.monotonic() + _VISIT_SECONDS
        while not self._closed.wait(POLL_SECONDS):
            news = self._heartbeats.exchange()
            names = set(filter(self._serves, news.changed))
            if news.incomplete:
                self._look_at_all()
            elif news.departed:
                names.update(it.name for it in self.loaded() if it.role.session in news.departed)
            if time.monotonic() >= next_visit and not (
                self._store_problem or self._heartbeats.problem
            ):
                next_visit = time.monotonic() + _VISIT_SECONDS
                if unvisited := unvisited or list(self._collections.copy()):
                    names.add(unvisited.pop())
            for name in names:
                self._keeper.call(name)

    def _look_at_all(self) -> None:
        self._next_survey = 0.0
        for name in self._collections.copy():
            self._keeper.call(name)

    def _keep_surveying(self) -> None:
        while not self._closing.is_set():
            try:
                if time.monotonic() >= self._next_survey:
                    self._survey()
                self._store.check()
            except (TopicTreeError, store.StoreError) as error:
                self._store_problem = str(error)
            else:
                if self._store_problem:  # One shard may have gone back, and the heartbeats' not.
                    self._look_at_all()
                self._store_problem = ""
            self._closing.wait(_CHECK_SECONDS)

    def _survey(self) -> None:
        """Load, one at a time, the collections that no call or news has asked for."""
        names = {*self._names(), *self._unloadable.copy()}.difference(self._collections.copy())
        self._next_survey = time.monotonic() + _SURVEY_SECONDS
        for name in sorted(names):
            with self._lock(name):
                self._reload(name)
            if not self._next_survey:  # The store has failed, so it starts again.
                return
        if names.difference(self._unloadable.copy()) and not self._closing.is_set():
            _logger.info("%d collections are loaded", len(self._collections))

    def close(self) -> None:
        """Heartbeats go on to the end, so that no lease is taken before its last snapshot."""
        self._closing.set()
        with self._locks_lock:
            loading = list(self._locks)
        for name in sorted({*loading, *self._collections.copy()}):
            with self._lock(name):
                if collection := self._collections.pop(name, None):
                    collection.close()
        self._closed.set()
        for thread in self._threads:
            thread.join()
        self._keeper.close()
        self._heartbeats.leave()
        self._store.close()
