"""Ids for rows that have none."""

import hashlib
import sqlite3
import unicodedata
from collections.abc import Mapping

from topictree.readers.fields import plain_name


class RowIds:
    """A hash of the row and of how often the same row has come before it in its file.

    So an export that overlaps an earlier one gives the shared rows the same ids, in any order of
    rows or columns, while two equal rows of one file stay two documents.
    """

    def __init__(self) -> None:
        # A database with no name lives in a temporary file, which keeps memory flat.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (hash BLOB PRIMARY KEY, count) WITHOUT ROWID")

    def next_id(self, fields: Mapping[str, str]) -> str:
        cells = sorted(
            f"{plain_name(name)}\x1f{' '.join(value.split())}"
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

    def close(self) -> None:
        self._seen.close()
