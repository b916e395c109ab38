"""What becomes of the rows of one run that share an id, and so would replace each other."""

import os
import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from operator import attrgetter
from sqlite3 import Connection

from topictree.content import Content, content_hash
from topictree.readers.ids import scratch
from topictree.readers.results import Mail, Problem, Row

_JOINED_BYTES = 64 << 20
_TABLES = """CREATE TABLE first (id PRIMARY KEY, said, file, line) WITHOUT ROWID;
    CREATE TABLE mail (id PRIMARY KEY, hash) WITHOUT ROWID"""

_Items = Iterator[Row | Problem]


def content_of(row: Row) -> Content:
    if row.text is not None:
        return row.text.encode()
    return row.counts if row.counts is not None else Counter(row.tokens)


class SharedIds:
    """Readers that feed one collection share it."""

    def settled(self, items: _Items, same_id: str) -> _Items:
        for item in self._joined(items) if same_id == "join" else items:
            if isinstance(item, Problem) or item.id_is_hash:
                yield item
            elif item.mail:
                yield self._told_apart(item, item.mail)
            else:
                yield item if same_id == "replace" else self._checked(item)

    def _told_apart(self, row: Row, mail: Mail) -> Row:
        """Some programs give many messages one Message-ID. The first and its copies keep it."""
        entry = mail.message_id, mail.fingerprint
        self._first.execute("INSERT OR IGNORE INTO mail VALUES (?, ?)", entry)
        if not self._first.execute("SELECT 1 FROM mail WHERE id=? AND hash=?", entry).fetchone():
            row.id = mail.own_id
        return row

    def _checked(self, row: Row) -> Row | Problem:
        """A row that repeats the text of the first loses nothing, as where two exports overlap."""
        said = content_hash(content_of(row), b"") >> 1  # SQLite's numbers have a sign.
        entry = row.id, said, os.fsencode(row.file), row.line
        if self._first.execute("INSERT OR IGNORE INTO first VALUES (?, ?, ?, ?)", entry).rowcount:
            return row
        _, first_said, file, line = self._first.execute(
            "SELECT * FROM first WHERE id = ?", (row.id,)
        ).fetchone()
        if first_said == said:
            return row
        earlier = f"line {line}" if file == entry[2] else f"{os.fsdecode(file)}, line {line},"
        return Problem(
            row.file,
            row.line,
            f"{earlier} has the id {row.id[:80]!r} too, with other text. --same-id join makes one"
            " document of such rows in a file or folder, and --same-id replace keeps the last",
        )

    @cached_property
    def _first(self) -> Connection:
        return scratch(self, _TABLES)

    def _joined(self, items: _Items) -> _Items:
        """The rows of an id may lie anywhere, so all wait on disk until the last has been read."""
        tables = "CREATE TABLE waiting (id, size, row); CREATE INDEX by_id ON waiting (id, size)"
        with closing(scratch(self, tables)) as spool:
            for item in items:
                if not isinstance(item, Row) or item.id_is_hash or item.mail or item.text is None:
                    yield item
                else:
                    entry = item.id, len(packed := pickle.dumps(item)), packed
                    spool.execute("INSERT INTO waiting VALUES (?, ?, ?)", entry)
            for id, size in spool.execute(
                "SELECT id, sum(size) FROM waiting GROUP BY id ORDER BY min(rowid)"
            ):
                found = spool.execute("SELECT row FROM waiting WHERE id = ? ORDER BY rowid", (id,))
                rows = (pickle.loads(packed) for (packed,) in found)
                if size <= _JOINED_BYTES:
                    yield _as_one(list(rows))
                else:
                    first = next(rows)
                    message = f"the rows of the id {id[:80]!r} are too many to join"
                    yield Problem(first.file, first.line, message)


def _as_one(rows: list[Row]) -> Row:
    """The texts in order of time, if all have one. Of any other field, the first value."""
    if all(row.time for row in rows):
        rows.sort(key=attrgetter("time"))
    whole, *later = rows
    whole.text = "\n".join(row.text for row in rows if row.text)
    for row in later:
        whole.time, whole.source = whole.time or row.time, whole.source or row.source
        whole.metadata = row.metadata | whole.metadata
        whole.teach = whole.teach if any(whole.teach or ()) else row.teach
    return whole
