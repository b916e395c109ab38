"""A store in one SQLite file, which the processes of one machine can share."""

import os
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from topictree.store import errors, file_lock, forks
from topictree.store.base import (
    LEASE_SECONDS,
    READ_BYTES,
    READ_ENTRIES,
    Head,
    Lease,
    Store,
    StoredCollection,
    holder_of,
)

_APPLICATION_ID = int.from_bytes(b"TTre")
_SCHEMA_VERSION = 1
_BUSY_SECONDS = 5.0
# The log leaves this much of the disk alone. Right at the brim, small writes would still fit, so
# a check would pass while batches fail; and then leases could no longer be renewed.
_SPARE_BYTES = 32 << 20
_SCHEMA = (
    """CREATE TABLE collections (
        incarnation TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE,
        first INTEGER NOT NULL DEFAULT 1, last INTEGER NOT NULL DEFAULT 1,
        token TEXT, holder TEXT, address TEXT, expires REAL NOT NULL DEFAULT 0)""",
    """CREATE TABLE entries (
        incarnation TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
        sequence INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (incarnation, sequence))""",
    """CREATE TABLE manifests (
        incarnation TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
        snapshot TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (incarnation, snapshot))""",
    """CREATE TABLE chunks (
        incarnation TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
        snapshot TEXT NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (incarnation, snapshot, position))""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_SCHEMA_VERSION}",
)
# The first release has no such table, and passes over it.
_HEARTBEATS = """CREATE TABLE IF NOT EXISTS roll (
    session TEXT PRIMARY KEY, expires REAL NOT NULL, note BLOB NOT NULL)"""


class _Connection:
    """A connection that threads take turns on, and whose failures are the store's own errors."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._real_path = path.resolve()  # A link to the file must lead to the same lock.
        self._turn = threading.Lock()
        forks.refuse_inherited(path)
        self._database = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._database.row_factory = sqlite3.Row
        forks.note_open(self._turn, path)

    @contextmanager
    def borrow(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._turn:
                yield self._database
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise errors.FullError(f"the disk that holds {self._path} is full") from error
            raise errors.UnavailableError(f"cannot use {self._path}: {error}") from error

    @contextmanager
    def alone(self) -> Iterator[sqlite3.Connection]:
        """For whatever changes the file."""
        with self.borrow() as database, file_lock.locked(self._real_path, _BUSY_SECONDS):
            yield database

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        with self.alone() if writes else self.borrow() as database, database:
            # One that starts as a reader fails at once, without waiting, if it must upgrade.
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield database

    def close(self) -> None:
        with self._turn:
            self._database.close()
        forks.note_closed(self._turn)


class SqliteStore(Store):
    """Keeps two connections, so that a read does not wait for a write to reach the disk."""

    def __init__(self, path: str) -> None:
        # An absolute path keeps SQLite from taking "" or ":memory:" for a database with no file.
        file = Path(path).expanduser().absolute()
        self.description = str(file)
        self._file = file
        try:
            self._writer = _Connection(file)
            self._reader = _Connection(file)
        except sqlite3.Error as error:
            raise errors.UnsuitableError(
                f"cannot open {file}: it must be a file in a folder that exists and can be written"
            ) from error
        self._opened = file.stat()
        try:
            self._prepare()
        except errors.StoreError:
            self.close()
            raise

    def _prepare(self) -> None:
        with self._writer.borrow() as database:
            self._refuse_foreign_file(database)
        with self._writer.alone() as database:
            _enter_wal_mode(database)
            for pragma in (
                "synchronous = FULL",
                "fullfsync = ON",  # On macOS a plain fsync stops at the drive's cache.
                "foreign_keys = ON",
                "secure_delete = ON",
                f"journal_size_limit = {64 << 20}",
            ):
                database.execute(f"PRAGMA {pragma}")
        with self.writing() as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
            database.execute(_HEARTBEATS)

    def _refuse_foreign_file(self, database: sqlite3.Connection) -> None:
        foreign = errors.UnsuitableError(f"{self.description} is not a topictree store")
        try:
            application, version, tables = database.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise foreign from error
            raise
        if tables and application != _APPLICATION_ID:
            raise foreign
        if version > _SCHEMA_VERSION:
            raise errors.UnsuitableError(f"{self.description} was written by a newer topictree")

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._reader.transaction(writes=False)

    def has_moved(self) -> bool:
        """SQLite goes on writing to a file that has been deleted or replaced, and says nothing."""
        try:
            return not os.path.samestat(self._file.stat(), self._opened)
        except OSError:
            return True

    def require_room(self) -> None:
        if shutil.disk_usage(self._file.parent).free < _SPARE_BYTES:
            raise errors.FullError(f"the disk that holds {self._file} is full")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        if self.has_moved():
            raise errors.UnavailableError(
                f"{self._file} has been deleted or replaced: put it back, or save each"
                " collection with `topictree snapshot save` before you restart"
            )
        return self._writer.transaction(writes=True)

    def empty_journal(self) -> None:
        with self._writer.alone() as database:
            blocked, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if blocked:
            raise errors.UnavailableError(f"another process keeps {self.description} busy")

    def create(self, name: str, first_entry: bytes) -> StoredCollection:
        incarnation = secrets.token_hex(16)
        with self.writing() as database:
            if first_entry:
                self.require_room()
            if not database.execute(
                "INSERT OR IGNORE INTO collections (incarnation, name) VALUES (?, ?)",
                (incarnation, name),
            ).rowcount:
                raise errors.ExistsError(f"collection {name!r} exists already")
            database.execute("INSERT INTO entries VALUES (?, 1, ?)", (incarnation, first_entry))
        return _SqliteCollection(self, name, incarnation)

    def open(self, name: str) -> StoredCollection:
        with self.reading() as database:
            row = database.execute("SELECT * FROM collections WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise errors.MissingError(f"collection {name!r} is not in the store")
        return _SqliteCollection(self, name, row["incarnation"])

    def names(self) -> list[str]:
        with self.reading() as database:
            return sorted(name for (name,) in database.execute("SELECT name FROM collections"))

    def most_names(self) -> int:
        with self.reading() as database:
            return int(database.execute("SELECT count(*) FROM collections").fetchone()[0])

    def exchange_heartbeats(self, session: str, note: bytes | None) -> dict[str, bytes]:
        with self.writing() if note else self.reading() as database:
            rows = database.execute("SELECT * FROM roll").fetchall()
            notes = {row["session"]: row["note"] for row in rows if _lasts(row)}
            if note:
                lapsed = [(row["session"],) for row in rows if row["session"] not in notes]
                database.executemany("DELETE FROM roll WHERE session = ?", lapsed)
                expires = time.time() + LEASE_SECONDS
                database.execute("REPLACE INTO roll VALUES (?, ?, ?)", (session, expires, note))
        return notes

    def check(self) -> None:
        with self.writing() as database:
            self.require_room()
            # Rewriting the header is a real write, which a quota or a read-only disk refuses.
            database.execute(f"PRAGMA user_version = {_SCHEMA_VERSION}")

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def _enter_wal_mode(database: sqlite3.Connection) -> None:
    """Changing the journal mode ignores the busy timeout, so two first openers can collide."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _lasts(row: sqlite3.Row) -> bool:
    # What seems to last too long was written before the clock was set back.
    return bool(0 < row["expires"] - time.time() <= LEASE_SECONDS)


def _head_of(row: sqlite3.Row) -> Head:
    lease = Lease(row["token"], row["address"]) if row["token"] else None
    return Head(row["first"], row["last"], row["address"] if _lasts(row) else None, lease)


class _SqliteCollection(StoredCollection):
    def __init__(self, store: SqliteStore, name: str, incarnation: str) -> None:
        self._store = store
        self.name = name
        self.incarnation = incarnation

    def _row(self, database: sqlite3.Connection) -> sqlite3.Row:
        row: sqlite3.Row | None = database.execute(
            "SELECT * FROM collections WHERE incarnation = ?", (self.incarnation,)
        ).fetchone()
        if row is None:
            raise errors.MissingError(f"collection {self.name!r} is no longer in the store")
        return row

    def _update(self, database: sqlite3.Connection, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        database.execute(
            f"UPDATE collections SET {assignments} WHERE incarnation = ?",
            (*columns.values(), self.incarnation),
        )

    @contextmanager
    def _reading(self) -> Iterator[tuple[sqlite3.Connection, Head]]:
        with self._store.reading() as database:
            yield database, _head_of(self._row(database))

    @contextmanager
    def _fenced(self, lease: Lease) -> Iterator[tuple[sqlite3.Connection, Head]]:
        if self._store.has_moved():
            raise errors.FencedError
        with self._store.writing() as database:
            row = self._row(database)
            if row["token"] != lease.token:
                raise errors.FencedError
            self._update(database, expires=time.time() + LEASE_SECONDS)
            yield database, Head(row["first"], row["last"], row["address"], lease)

    def head(self) -> Head:
        with self._reading() as (_, head):
            return head

    def acquire(self, address: str, session: str = "") -> Lease:
        lease = Lease.new(address, session)
        holder = holder_of(address)
        with self._store.writing() as database:
            row = self._row(database)
            writer = _head_of(row).writer
            if writer is not None and not (holder and holder == row["holder"]):
                raise errors.LeaseHeldError(writer)
            database.execute(
                "DELETE FROM chunks WHERE incarnation = :it AND snapshot NOT IN"
                " (SELECT snapshot FROM manifests WHERE incarnation = :it)",
                {"it": self.incarnation},
            )
            expires = time.time() + LEASE_SECONDS
            self._update(
                database, token=lease.token, holder=holder, address=address, expires=expires
            )
        return lease

    def renew(self, lease: Lease) -> Head:
        with self._fenced(lease) as (_, head):
            return head

    def release(self, lease: Lease) -> None:
        with self._fenced(lease) as (database, _):
            self._update(database, token=None, expires=0)

    def append(self, lease: Lease, sequence: int, entries: Sequence[bytes]) -> None:
        with self._fenced(lease) as (database, head):
            if not head.first <= sequence <= head.last + 1:
                raise errors.OutOfSequenceError(head.last)
            if sequence + len(entries) - 1 > head.last:
                self._store.require_room()
            for number, entry in enumerate(entries, sequence):
                row = (self.incarnation, number, entry)
                if number > head.last:
                    database.execute("INSERT INTO entries VALUES (?, ?, ?)", row)
                elif not database.execute(
                    "SELECT 1 FROM entries WHERE incarnation = ? AND sequence = ? AND data = ?", row
                ).fetchone():
                    raise errors.OutOfSequenceError(head.last)
            self._update(database, last=max(head.last, sequence + len(entries) - 1))

    def read(self, sequence: int) -> list[bytes]:
        entries: list[bytes] = []
        size = 0
        with self._reading() as (database, head):
            if sequence < head.first:
                raise errors.TrimmedError(head.first)
            rows = database.execute(
                "SELECT data FROM entries WHERE incarnation = ? AND sequence >= ?"
                " ORDER BY sequence LIMIT ?",
                (self.incarnation, sequence, READ_ENTRIES),
            )
            with closing(rows):  # An unfinished query would keep the journal from being emptied.
                for (entry,) in rows:
                    entries.append(entry)
                    size += len(entry)
                    if size >= READ_BYTES:
                        break
        return entries

    def trim(self, lease: Lease, through: int) -> None:
        with self._fenced(lease) as (database, head):
            database.execute(
                "DELETE FROM entries WHERE incarnation = ? AND sequence <= ?",
                (self.incarnation, through),
            )
            self._update(database, first=max(head.first, min(through, head.last) + 1))

    def put_chunk(self, lease: Lease, snapshot: str, index: int, data: bytes) -> None:
        with self._fenced(lease) as (database, _):
            database.execute(
                "REPLACE INTO chunks VALUES (?, ?, ?, ?)", (self.incarnation, snapshot, index, data)
            )

    def get_chunk(self, snapshot: str, index: int) -> bytes | None:
        with self._reading() as (database, _):
            row = database.execute(
                "SELECT data FROM chunks WHERE incarnation = ? AND snapshot = ? AND position = ?",
                (self.incarnation, snapshot, index),
            ).fetchone()
        return None if row is None else bytes(row["data"])

    def publish(self, lease: Lease, snapshot: str, manifest: bytes) -> None:
        with self._fenced(lease) as (database, _):
            database.execute(
                "REPLACE INTO manifests VALUES (?, ?, ?)", (self.incarnation, snapshot, manifest)
            )

    def manifests(self) -> dict[str, bytes]:
        with self._reading() as (database, _):
            rows = database.execute(
                "SELECT snapshot, data FROM manifests WHERE incarnation = ?", (self.incarnation,)
            )
            return {row["snapshot"]: row["data"] for row in rows}

    def delete_snapshot(self, lease: Lease, snapshot: str) -> None:
        with self._fenced(lease) as (database, _):
            for table in ("manifests", "chunks"):
                database.execute(
                    f"DELETE FROM {table} WHERE incarnation = ? AND snapshot = ?",
                    (self.incarnation, snapshot),
                )

    def scrub(self) -> None:
        self._store.empty_journal()

    def delete(self) -> None:
        with self._store.writing() as database:
            self._row(database)
            database.execute("DELETE FROM collections WHERE incarnation = ?", (self.incarnation,))
