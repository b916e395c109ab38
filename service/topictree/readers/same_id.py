"""What becomes of the rows of one run that share an id, and so would replace each other."""

import os
import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from operator import attrgetter

from topictree.content import Content, content_hash
from topictree.readers.ids import scratch
from topictree.readers.results import Problem, Row

_JOINED_BYTES = 64 << 20
_TABLE = "CREATE TABLE first (id PRIMARY KEY, said, file, line) WITHOUT ROWID"

_Items = Iterator[Row | Problem]


def content_of(row: Row) -> Content:
    if row.text is not None:
        return row.text.encode()
    return row.counts if row.counts is not None else Counter(row.tokens)


class SharedIds:
    """Readers that feed one collection share it."""

    def __init__(self) -> None:
        self._first = scratch(self, _TABLE)

    def settled(self, items: _Items, same_id: str) -> _Items:
        for item in self._joined(items) if same_id == "join" else items:
            if isinstance(item, Problem) or item.id_is_hash:
                yield item
            elif item.mail:
                # Some programs give many messages one Message-ID. The first and its copies keep it.
                if self._other(item, item.mail.fingerprint):
                    item.id = item.mail.own_id
                yield item
            else:
                yield item if same_id == "replace" else self._checked(item)

    def _other(self, row: Row, said: int | str) -> tuple[bytes, int] | None:
        """The file and line of the first row with this id, if that one says something else."""
        entry = row.id, said, os.fsencode(row.file), row.line
        if self._first.execute("INSERT OR IGNORE INTO first VALUES (?, ?, ?, ?)", entry).rowcount:
            return None
        query = "SELECT file, line FROM first WHERE id = ? AND said != ?"
        return next(self._first.execute(query, entry[:2]), None)

    def _checked(self, row: Row) -> Row | Problem:
        """A row that repeats the text of the first loses nothing, as where two exports overlap."""
        said = content_hash(content_of(row), b"") >> 1  # SQLite's numbers have a sign.
        if not (other := self._other(row, said)):
            return row
        file, line = os.fsdecode(other[0]), other[1]
        earlier = f"line {line}" if file == row.file else f"{file}, line {line},"
        return Problem(
            row.file,
            row.line,
            f"{earlier} has the id {row.id[:80]!r} too, with other text. --same-id join makes one"
            " document of such rows in a file or folder, and --same-id replace keeps the last",
        )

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
