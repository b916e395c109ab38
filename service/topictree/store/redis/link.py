"""The way to a Redis of any topology, with its failures turned into the store's own errors."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from redis import Connection, ConnectionPool, Redis, Sentinel, exceptions
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError, SentinelManagedConnection

from topictree.store import errors
from topictree.store.redis import tls
from topictree.store.redis.url import RedisUrl

_FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_SPARE_KEYS = 4096  # Enough to hit any shard with more than a few dozen slots.


class Link:
    def __init__(self, url: RedisUrl) -> None:
        self.url = url
        with self._translated():
            self._client = _connect(url)

    @contextmanager
    def client(self) -> Iterator[Any]:
        """Lend the client, which finds the server of each key. redis-py leaves replies untyped."""
        with self._translated():
            yield self._client

    @contextmanager
    def primaries(self, key: str | None = None) -> Iterator[list[Any]]:
        """Lend a client for each server that takes writes, or for the one that holds a key."""
        client = self._client
        with self._translated():
            if not isinstance(client, RedisCluster):
                yield [client]
                return
            try:
                nodes = [client.get_node_from_key(key)] if key else client.get_primaries()
                yield [client.get_redis_connection(node) for node in nodes]
            except _FAILURES:
                # Talking to a node directly bypasses the client's own discovery of a failover.
                with suppress(*_FAILURES):
                    client.nodes_manager.initialize()
                raise

    def spare_keys(self) -> list[str]:
        """A key that holds nothing, on each server that takes writes."""
        client = self._client
        keys = (f"{self.url.prefix}:spare:{number}" for number in range(_SPARE_KEYS))
        if not isinstance(client, RedisCluster):
            return [next(keys)]
        found: dict[str, str] = {}
        with self.primaries() as servers:
            for key in keys:
                with suppress(exceptions.SlotNotCoveredError):
                    found.setdefault(client.get_node_from_key(key).name, key)
                if len(found) == len(servers):
                    break
            if not found:
                raise exceptions.ClusterDownError("no node has any slots")
        return list(found.values())

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            if isinstance(error, exceptions.ReadOnlyError) and isinstance(self._client, Redis):
                # After a managed failover the same name leads to the new primary, but redis-py
                # would keep its connections to the old one for ever.
                self._client.connection_pool.disconnect(inuse_connections=False)
            # The cause is left out of tracebacks, since Redis may quote a command in its reply.
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> errors.StoreError:
        where = self.url.description
        if isinstance(error, exceptions.OutOfMemoryError):
            return errors.FullError(f"the Redis at {where} is full: raise its maxmemory")
        if distrust := tls.distrust(str(error)):
            return errors.UnavailableError(f"cannot trust the Redis at {where}: {distrust}")
        if isinstance(error, MasterNotFoundError):
            return errors.UnavailableError(
                f"no Sentinel of {where} names a working primary: unless one is being elected,"
                " check their addresses, the name and sentinel_password"
            )
        if isinstance(error, exceptions.ReadOnlyError):
            return errors.UnavailableError(f"the Redis at {where} is a replica, not the primary")
        if isinstance(error, exceptions.AuthenticationError):
            return errors.UnavailableError(f"the Redis at {where} wants another user or password")
        return errors.UnavailableError(
            f"cannot use the Redis at {where}: {self.url.redact(str(error))[:300]}"
        )


def _connect(url: RedisUrl) -> Redis | RedisCluster:
    transport: dict[str, Any] = {
        "protocol": 2,
        "socket_timeout": url.timeout,
        "socket_connect_timeout": url.timeout,
        # By default redis-py retries ten times, which hides an outage for a minute.
        "retry": Retry(NoBackoff(), 0),
    }
    options: dict[str, Any] = transport | {
        "username": url.username,
        "password": url.password,
        "max_connections": 1024,  # Past it a call fails, and the default is only 100.
    }
    if url.socket_path is not None:
        return Redis(unix_socket_path=url.socket_path, db=url.database, **options)
    connection = tls.connection_class(url.tls) if url.tls else Connection

    def plain(host: str, port: int, **settings: Any) -> Redis:
        return Redis.from_pool(ConnectionPool(connection, host=host, port=port, **settings))

    if url.topology == "cluster":
        (host, port), *others = url.hosts
        # Keep the given hosts for discovery: all the addresses that they name may change.
        return RedisCluster(
            # Without a URL, older releases of redis-py take no class of connection.
            url=f"redis://{f'[{host}]' if ':' in host else host}:{port}",
            startup_nodes=[ClusterNode(*other) for other in others],
            dynamic_startup_nodes=False,
            require_full_coverage=False,
            connection_class=connection,
            **options,
        )
    options["db"] = url.database
    if url.topology == "sentinel":
        watchers = Sentinel([])
        watchers.sentinels = [
            plain(*place, password=url.sentinel_password, **transport) for place in url.hosts
        ]
        bases = (SentinelManagedConnection, connection)
        master: Redis = watchers.master_for(
            url.master_name, connection_class=type("Managed", bases, {}), **options
        )
        return master
    return plain(*url.hosts[0], **options)
