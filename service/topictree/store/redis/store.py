"""The operations of a store, as scripts run on Redis."""

import secrets
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from topictree.store import errors
from topictree.store.base import Head, Lease, Store, StoredCollection, holder_of
from topictree.store.redis import files, fitness, scripts
from topictree.store.redis.link import Link
from topictree.store.redis.url import RedisUrl, parse_url


class RedisStore(Store):
    def __init__(self, location: str) -> None:
        url = parse_url(location)
        self.description = url.description
        self._link = Link(url)
        self.room = fitness.Room(self._link)
        self._names_key = f"{url.prefix}:names"
        self._heartbeats_key = f"{url.prefix}:roll"
        try:
            fitness.vet(self._link)
        except errors.StoreError:
            self.close()
            raise

    # The set of names may lie on another shard than a collection, so the two cannot change in one
    # step. The set is kept a superset: each change ends by adding the name if it is in use.

    def create(self, name: str, first_entry: bytes) -> StoredCollection:
        collection = _RedisCollection(self, self._link, name, secrets.token_hex(16))
        size = len(first_entry)
        refusal = self.room.refusal(self._state_key(name), size) if size else b""
        self._add_name(name)
        try:
            collection.run(scripts.CREATE, first_entry, refusal)
        except errors.FullError:
            self.forget(name)
            raise
        self._add_name(name)
        return collection

    def _add_name(self, name: str) -> None:
        with self._link.client() as client:
            client.eval(scripts.ADD_NAME, 1, self._names_key, name)

    def forget(self, name: str) -> None:
        with self._link.client() as client:
            client.srem(self._names_key, name)
            if client.exists(self._state_key(name)):
                self._add_name(name)

    def names(self) -> list[str]:
        with self._link.client() as client:
            names = sorted(name.decode() for name in client.smembers(self._names_key))
            pipeline = client.pipeline(transaction=False)
            for name in names:
                pipeline.exists(self._state_key(name))
            return [name for name, exists in zip(names, pipeline.execute(), strict=True) if exists]

    def most_names(self) -> int:
        with self._link.client() as client:
            return int(client.scard(self._names_key))

    def exchange_heartbeats(self, session: str, note: bytes | None) -> dict[str, bytes]:
        with self._link.client() as client:
            flat = client.eval(scripts.HEARTBEATS, 1, self._heartbeats_key, session, note or b"")
        return {name.decode(): data for name, data in zip(flat[::2], flat[1::2], strict=True)}

    def open(self, name: str) -> StoredCollection:
        with self._link.client() as client:
            incarnation = client.hget(self._state_key(name), "incarnation")
        if incarnation is None:
            raise errors.MissingError(f"collection {name!r} is not in the store")
        return _RedisCollection(self, self._link, name, incarnation.decode())

    def check(self) -> None:
        url = self._link.url
        for key in self._link.spare_keys():
            _results(url, "", [self.room.refusal(key, 0)])
            with self._link.primaries(key) as (server,):
                server.eval(scripts.CHECK, 1, key)
                replication = server.info("replication") if url.replicas else {}
                if replication.get("connected_slaves", url.replicas) < url.replicas:
                    raise errors.UnavailableError(
                        f"the Redis at {url.description} has fewer replicas than {url.replicas}"
                    )

    def close(self) -> None:
        self._link.close()

    def _state_key(self, name: str) -> str:
        return _keys(self._link.url, name)[0]


def _keys(url: RedisUrl, name: str) -> list[str]:
    """The braces put a collection's keys on one shard, and quoting keeps its name within them."""
    return [f"{url.prefix}:{{{quote(name, safe='')}}}:{part}" for part in scripts.KEY_NAMES]


def _results(url: RedisUrl, name: str, answer: list[Any]) -> list[Any]:
    """Return what a script found, or raise the error that its first word stands for."""
    outcome, *results = answer
    match outcome:
        case b"missing":
            raise errors.MissingError(f"collection {name!r} is no longer in the store")
        case b"exists":
            raise errors.ExistsError(f"collection {name!r} exists already")
        case b"held":
            raise errors.LeaseHeldError(results[0].decode())
        case b"fenced":
            raise errors.FencedError
        case b"out of sequence":
            raise errors.OutOfSequenceError(results[0])
        case b"trimmed":
            raise errors.TrimmedError(results[0])
        case b"evicting":
            raise errors.UnavailableError(fitness.evicting(url))
        case b"full":
            raise errors.FullError(f"the Redis at {url.description} is full: raise its maxmemory")
    return results


def _head_of(first: int, last: int, writer: bytes | None, lease: list[bytes]) -> Head:
    token, address = lease
    held = Lease(token.decode(), address.decode()) if token else None
    return Head(first, last, None if writer is None else writer.decode(), held)


class _RedisCollection(StoredCollection):
    def __init__(self, store: RedisStore, link: Link, name: str, incarnation: str) -> None:
        self._store = store
        self._link = link
        self._keys = _keys(link.url, name)
        self.name = name
        self.incarnation = incarnation

    def _call(self, script: str, *arguments: str | bytes | int) -> tuple[str | bytes | int, ...]:
        # Sending the text each time costs microseconds, and needs no reloading after a failover.
        return (script, len(self._keys), *self._keys, self.incarnation, *arguments)

    def run(self, script: str, *arguments: str | bytes | int) -> list[Any]:
        with self._link.client() as client:
            answer = client.eval(*self._call(script, *arguments))
        return _results(self._link.url, self.name, answer)

    def _await_durability(self, lease: Lease, last: int = 0) -> None:
        """Wait for the replicas and disks that the URL asks for to hold everything so far.

        Redis waits only for the writes of the asking connection, so a renewal goes ahead on it.
        """
        url = self._link.url
        if not (url.replicas or url.fsync):
            return
        patience = int(url.timeout * 1000 * 2 / 3)
        wanted = [1, url.replicas] if url.fsync else [url.replicas]
        with self._link.primaries(self._keys[0]) as (server,):
            pipeline = server.pipeline(transaction=False)
            pipeline.eval(*self._call(scripts.RENEW, lease.token))
            pipeline.execute_command("WAITAOF" if url.fsync else "WAIT", *wanted, patience)
            renewal, reached = pipeline.execute()
        head = _head_of(*_results(url, self.name, renewal))
        counts = zip(reached if url.fsync else [reached], wanted, strict=True)
        if head.last < last or any(count < needed for count, needed in counts):
            raise errors.UnavailableError(
                f"the Redis at {url.description} did not get the write to enough"
                f" {'disks' if url.fsync else 'replicas'} in time"
            )

    def head(self) -> Head:
        return _head_of(*self.run(scripts.HEAD))

    def acquire(self, address: str, session: str = "") -> Lease:
        lease = Lease.new(address, session)
        self.run(scripts.ACQUIRE, lease.token, holder_of(address), address)
        return lease

    def renew(self, lease: Lease) -> Head:
        return _head_of(*self.run(scripts.RENEW, lease.token))

    def release(self, lease: Lease) -> None:
        self.run(scripts.RELEASE, lease.token)

    def append(self, lease: Lease, sequence: int, entries: Sequence[bytes]) -> None:
        refusal = self._store.room.refusal(self._keys[0], sum(map(len, entries)), recent=True)
        self.run(scripts.APPEND, lease.token, sequence, refusal, *entries)
        self._await_durability(lease, sequence + len(entries) - 1)

    def read(self, sequence: int) -> list[bytes]:
        return self.run(scripts.READ, sequence)

    def trim(self, lease: Lease, through: int) -> None:
        self.run(scripts.TRIM, lease.token, through)

    def put_chunk(self, lease: Lease, snapshot: str, index: int, data: bytes) -> None:
        refusal = self._store.room.refusal(self._keys[0], len(data), share=1)
        self.run(scripts.PUT_CHUNK, lease.token, f"{index}:{snapshot}", data, refusal)

    def get_chunk(self, snapshot: str, index: int) -> bytes | None:
        chunk: bytes | None = self.run(scripts.GET_CHUNK, f"{index}:{snapshot}")[0]
        return chunk

    def publish(self, lease: Lease, snapshot: str, manifest: bytes) -> None:
        self.run(scripts.PUBLISH, lease.token, snapshot, manifest)
        self._await_durability(lease)

    def manifests(self) -> dict[str, bytes]:
        (flat,) = self.run(scripts.MANIFESTS)
        return {name.decode(): data for name, data in zip(flat[::2], flat[1::2], strict=True)}

    def delete_snapshot(self, lease: Lease, snapshot: str) -> None:
        self.run(scripts.DELETE_SNAPSHOT, lease.token, snapshot)

    def scrub(self) -> None:
        self.head()
        files.rewrite(self._link, self._keys[0])

    def delete(self) -> None:
        self.run(scripts.DELETE)
        self._store.forget(self.name)
