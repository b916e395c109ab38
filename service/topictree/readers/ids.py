"""Ids for rows and messages that have none."""

import hashlib
import re
import sqlite3
import unicodedata
import weakref
from collections.abc import Mapping

from topictree.readers.fields import plain_name

_SHORT_CELL = 2000
_PIECE = re.compile(r"\S.{0,65536}+\S*+", re.DOTALL)
_HASH_ID = re.compile(r"[0-9a-f]{20}-[0-9]+")


class RowIds:
    """A hash of the row and of how often the same row has come before it in its file.

    So an export that overlaps an earlier one gives the shared rows the same ids, in any order of
    rows or columns, while two equal rows of one file stay two documents.
    """

    def __init__(self) -> None:
        self._seen = scratch(self, "CREATE TABLE seen (hash PRIMARY KEY, count) WITHOUT ROWID")

    def next_id(self, fields: Mapping[str, str]) -> str:
        cells = sorted(
            f"{plain_name(name)}\x1f{_single_spaced(value)}"
            for name, value in fields.items()
            if value
        )
        row = unicodedata.normalize("NFC", "\x1e".join(cells)).encode(errors="surrogatepass")
        digest = hashlib.blake2b(row, digest_size=10).digest()
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (digest,)).rowcount:
            return f"{digest.hex()}-1"
        self._seen.execute("UPDATE seen SET count = count + 1 WHERE hash = ?", (digest,))
        (count,) = self._seen.execute("SELECT count FROM seen WHERE hash = ?", (digest,)).fetchone()
        return f"{digest.hex()}-{count}"


def _single_spaced(cell: str) -> str:
    """In pieces, since a list of a long cell's words takes many times its size."""
    if len(cell) <= _SHORT_CELL:
        return " ".join(cell.split())
    return " ".join(" ".join(piece[0].split()) for piece in _PIECE.finditer(cell))


def is_hash_id(id: str) -> bool:
    """Whether it has the form that RowIds gives."""
    return bool(_HASH_ID.fullmatch(id))


def next_hash_id(id: str) -> str:
    """For a row whose own is in use."""
    return f"{hashlib.blake2b(id.encode(), digest_size=10).hexdigest()}-1"


def fingerprint(message: Mapping[str, object]) -> str:
    """The same for the copies of a message, whichever folder or program they come from."""
    parts = " ".join(str(message[name]) for name in ("from", "to", "time", "text"))
    content = " ".join(parts.split()).encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=10).hexdigest()


def scratch(owner: object, tables: str) -> sqlite3.Connection:
    """A database in a temporary file, which keeps memory flat. It goes with its owner."""
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close)
    database.executescript(tables)
    return database
