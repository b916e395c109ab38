"""Durable homes for logs and snapshots: an SQLite file or a Redis."""

import os

from topictree.store.base import (
    CHUNK_BYTES,
    LEASE_SECONDS,
    Head,
    Lease,
    Store,
    StoredCollection,
)
from topictree.store.errors import (
    ExistsError,
    FencedError,
    FullError,
    LeaseHeldError,
    MissingError,
    OutOfSequenceError,
    StoreError,
    TrimmedError,
    UnavailableError,
    UnsuitableError,
)
from topictree.store.sqlite import SqliteStore

__all__ = [
    "CHUNK_BYTES",
    "LEASE_SECONDS",
    "ExistsError",
    "FencedError",
    "FullError",
    "Head",
    "Lease",
    "LeaseHeldError",
    "MissingError",
    "OutOfSequenceError",
    "Store",
    "StoreError",
    "StoredCollection",
    "TrimmedError",
    "UnavailableError",
    "UnsuitableError",
    "open_store",
]


def open_store(location: str | os.PathLike[str]) -> Store:
    """Open the Redis at a URL, or the SQLite file at a path, creating the file if need be."""
    location = os.fspath(location)
    if ":/" in location:
        # Loading redis-py takes a tenth of a second that users of a file need not wait.
        from topictree.store.redis import RedisStore

        return RedisStore(location)
    return SqliteStore(location)
