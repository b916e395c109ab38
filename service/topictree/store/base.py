"""What every store offers: for each collection a log, snapshots and one fenced writer.

A store keeps opaque bytes. Every method blocks, is thread-safe and is atomic. Any of them may
raise UnavailableError within a few seconds, and none of them retries a write by itself.
"""

import secrets
import socket
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

LEASE_SECONDS = 4.0
CHUNK_BYTES = 1 << 20  # Larger values stall the other clients of a Redis.
READ_BYTES = 4 << 20
READ_ENTRIES = 1024


@dataclass(frozen=True)
class Lease:
    """The right to write. Its random token is the fence that every write is checked against."""

    token: str
    address: str

    @classmethod
    def new(cls, address: str, session: str) -> Self:
        return cls(f"{secrets.token_hex(16)}.{session}", address)

    @property
    def session(self) -> str:
        """Its holder's name in its heartbeats. The first release had none."""
        return self.token.partition(".")[2]


@dataclass(frozen=True)
class Head:
    """The extent of a log, and who is writing it."""

    first: int  # The oldest entry kept; last + 1 when all are trimmed. Entries count from 1.
    last: int
    writer: str | None  # The address in the lease; None once it has lapsed or been released.
    lease: Lease | None = field(default=None, compare=False)  # Even if it has lapsed.


def holder_of(address: str) -> str:
    """Name a server in a way that only its own successor can repeat.

    One host lets one process listen on an address, so whoever comes with the same host and
    address knows that the former holder is dead, and need not wait for its lease to lapse.
    """
    return f"{socket.gethostname()} {address}" if address else ""


class StoredCollection(ABC):
    """One incarnation of a collection.

    Once it has been deleted, or the store has been emptied, every method raises MissingError, even
    if the name is in use again. Every method that takes a lease may raise FencedError.
    """

    name: str
    incarnation: str

    @abstractmethod
    def head(self) -> Head:
        """Look at the log and the lease."""

    @abstractmethod
    def acquire(self, address: str, session: str = "") -> Lease:
        """Become the writer, or raise LeaseHeldError. Discards unpublished chunks."""

    @abstractmethod
    def renew(self, lease: Lease) -> Head:
        """Keep others from acquiring for another LEASE_SECONDS, as every fenced write also does.

        A lease that has lapsed stays good until somebody else acquires.
        """

    @abstractmethod
    def release(self, lease: Lease) -> None:
        """Let the next writer in at once."""

    @abstractmethod
    def append(self, lease: Lease, sequence: int, entries: Sequence[bytes]) -> None:
        """Store entries under the numbers from `sequence` on, as durably as configured.

        Entries that are there already with the same bytes count as stored, so a call whose
        outcome is unknown can be repeated, with or without further entries at its end. A gap or
        other bytes raise OutOfSequenceError.
        """

    @abstractmethod
    def read(self, sequence: int) -> list[bytes]:
        """Return some entries from `sequence` on: none past the end, TrimmedError before the start.

        The answer stops at READ_ENTRIES, or with the entry that reaches READ_BYTES.
        """

    @abstractmethod
    def trim(self, lease: Lease, through: int) -> None:
        """Drop the entries up to and including `through`. Numbering goes on as before."""

    @abstractmethod
    def put_chunk(self, lease: Lease, snapshot: str, index: int, data: bytes) -> None:
        """Store a piece of a snapshot, of about CHUNK_BYTES."""

    @abstractmethod
    def get_chunk(self, snapshot: str, index: int) -> bytes | None:
        """Return a piece of a snapshot, published or not, or None if it is not there."""

    @abstractmethod
    def publish(self, lease: Lease, snapshot: str, manifest: bytes) -> None:
        """Make a snapshot appear in `manifests`, or replace its manifest."""

    @abstractmethod
    def manifests(self) -> dict[str, bytes]:
        """Return the manifest of each published snapshot, in no particular order."""

    @abstractmethod
    def delete_snapshot(self, lease: Lease, snapshot: str) -> None:
        """Drop a snapshot's manifest and chunks, whichever of them exist."""

    @abstractmethod
    def scrub(self) -> None:
        """Have the store rid its own files of what was trimmed and deleted, as far as it can."""

    @abstractmethod
    def delete(self) -> None:
        """Drop the whole collection. It takes no lease: the writer finds it missing."""


class Store(ABC):
    """A place for collections. Any text is safe as the name of a collection or a snapshot."""

    description: str  # Where it is, without credentials.

    @abstractmethod
    def create(self, name: str, first_entry: bytes) -> StoredCollection:
        """Make a collection together with entry 1 of its log, or raise ExistsError.

        An empty entry is let into a full store, since marking a deletion is a way to make room.
        """

    @abstractmethod
    def open(self, name: str) -> StoredCollection:
        """Return the present incarnation of a collection, or raise MissingError."""

    @abstractmethod
    def names(self) -> list[str]:
        """List the collections in sorted order."""

    @abstractmethod
    def most_names(self) -> int:
        """No fewer than there are names, and quick however many those are."""

    @abstractmethod
    def exchange_heartbeats(self, session: str, note: bytes | None) -> dict[str, bytes]:
        """Return the notes of the last LEASE_SECONDS by session, and then post this one, if any.

        It replaces the session's earlier note, and is let into a full store.
        """

    @abstractmethod
    def check(self) -> None:
        """Raise UnavailableError if an append could not be stored now."""

    @abstractmethod
    def close(self) -> None:
        """Close the connections. Leases are left to lapse."""
