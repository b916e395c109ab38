"""Gives rows the ids under which a collection already holds them, so that none is doubled."""

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from topictree import v1
from topictree.content import content_hash
from topictree.errors import NotFoundError, TopicTreeError
from topictree.migrations.float_ids import held_spellings
from topictree.readers.ids import is_hash_id, next_hash_id, scratch
from topictree.readers.results import Mail, Row
from topictree.readers.same_id import content_of

_TABLES = """
    CREATE TABLE copies (id, likeness, metadata, file);  -- The last file that had a row for it.
    CREATE TABLE mail (id PRIMARY KEY, fingerprint) WITHOUT ROWID;
"""
_INDEXES = """
    CREATE INDEX by_id ON copies (id);
    CREATE INDEX by_likeness ON copies (likeness, file);
    CREATE INDEX by_metadata ON copies (likeness, metadata, file);
"""
_COMPARED_COPIES = 20
_BEYOND_CHANCE = 100
"""Characters. Two people may both write "Thanks", but so much is the same only in a copy."""


class HeldIds:
    """For one run. `match` calls MatchDocuments with the fields that it is given."""

    def __init__(self, match: Callable[..., Any]) -> None:
        self._match = match
        self._is_new = False
        self._known = scratch(self, _TABLES)
        self._is_indexed = False
        self._file_number = 0
        self._file: str | None = None
        self._repeats = _Repeats()

    def begin_file(self) -> None:
        """A change of name says so too, but one file may be given twice."""
        self._file = None

    def may_change(self, row: Row) -> bool:
        return row.id_is_hash or (bool(row.mail or row.id_spellings) and not self._is_new)

    def settle(self, rows: Sequence[Row]) -> None:
        """Changes their ids in place."""
        self._respell([row for row in rows if row.id_spellings])
        self._tell_apart([(row, row.mail) for row in rows if row.mail])
        for file, hashed in groupby((row for row in rows if row.id_is_hash), attrgetter("file")):
            if file != self._file:
                self._file, self._repeats = file, _Repeats()
                self._file_number += 1
            self._recognise(list(hashed))

    def matches(self, rows: Sequence[Row]) -> list[int]:
        """For settled rows: whether each id is absent, or has the row's content, or another."""
        probes = [_probe(row, row.id) for row in rows]
        for probe in probes:
            probe.ClearField("time")
        return self._ask(probes)[0]

    def _ask(self, probes: list[v1.Probe]) -> tuple[list[int], list[tuple[v1.Probe, v1.Copy]]]:
        if self._is_new or not probes:
            return [v1.MATCH_ABSENT] * len(probes), []
        try:
            pages = [self._match(probes=probes)]
            while token := pages[-1].next_page_token:
                pages.append(self._match(probes=probes, page_token=token))
        except NotFoundError:
            self._is_new = True
            return self._ask(probes)
        except TopicTreeError as error:
            if error.reason != "BATCH_TOO_LARGE" or not (half := len(probes) // 2):
                raise
            first, second = self._ask(probes[:half]), self._ask(probes[half:])
            return first[0] + second[0], first[1] + second[1]
        return pages[0].matches[:], [(probes[it.probe], it) for page in pages for it in page.copies]

    def _held(self, ids: list[str]) -> set[str]:
        matches, _ = self._ask([v1.Probe(id=_askable(id)) for id in ids])
        return {id for id, match in zip(ids, matches, strict=True) if match != v1.MATCH_ABSENT}

    def _respell(self, rows: list[Row]) -> None:
        held = held_spellings([row.id for row in rows], self._held)
        for row in rows:
            row.id = next((spelling for spelling in row.id_spellings if spelling in held), row.id)

    def _tell_apart(self, messages: list[tuple[Row, Mail]]) -> None:
        """A Message-ID stays with the first message that the collection got under it."""
        messages = [(row, mail) for row, mail in messages if mail.message_id != mail.fingerprint]
        held = self._held([mail.own_id for _, mail in messages])
        matches, _ = self._ask(
            [
                _probe(row, mail.message_id, text_start=_sound(mail.text_start))
                for row, mail in messages
            ]
        )
        if self._is_new:
            return
        for (row, mail), match in zip(messages, matches, strict=True):
            entry = mail.message_id, mail.fingerprint
            if mail.own_id not in held and match != v1.MATCH_OTHER:
                self._known.execute("INSERT OR IGNORE INTO mail VALUES (?, ?)", entry)
            is_first = self._first("SELECT 1 FROM mail WHERE id = ? AND fingerprint = ?", *entry)
            row.id = mail.message_id if is_first else mail.own_id

    def _recognise(self, rows: list[Row]) -> None:
        """A row's hash changes with any cell, so a new one may stand for an old document."""
        probes = [_probe(row, row.id, source=row.source) for row in rows]
        likenesses = list(map(_likeness, probes))
        if not self._is_indexed:
            self._ask([v1.Probe()])  # To learn whether the collection is new.
        if self._is_new and self._file_number == 1:  # Nothing came before these rows.
            self._add(zip(rows, likenesses, strict=True))
            return
        held = self._look_up(probes, likenesses)
        known = held | self._among("id", [row.id for row in rows], self._file_number + 1)
        with_copies = self._among("likeness", likenesses, self._file_number)
        new: list[tuple[Row, str]] = []
        doubtful: list[tuple[Row, str]] = []
        for row, likeness in zip(rows, likenesses, strict=True):
            is_new = row.id not in known and likeness not in with_copies
            (new if is_new else doubtful).append((row, likeness))
        self._add(new)
        unmet = {row.id for row, _ in new}
        sent_again = self._repeats.among(rows, (row.id not in unmet for row in rows))
        # Those that are held under their own ids come first, so that no other row takes those.
        for row, likeness in sorted(doubtful, key=lambda it: it[0].id not in known):
            if not self._is_free(row.id, held):
                may_be_copy = row.id in sent_again or _is_timed(row)
                row.id = (may_be_copy and self._free_copy(row, likeness)) or self._unused(row.id)
            self._known.execute("DELETE FROM copies WHERE id = ?", (row.id,))
            self._add([(row, likeness)])

    def _look_up(self, probes: list[v1.Probe], likenesses: list[str]) -> set[str]:
        """Notes the copies of what is met for the first time, and gives the ids that are held."""
        if not self._is_indexed:
            self._known.executescript(_INDEXES)
            self._is_indexed = True
        met = self._among("likeness", likenesses, self._file_number + 1)
        for likeness, probe in dict(zip(likenesses, probes, strict=True)).items():
            probe.list_copies = likeness not in met
        matches, copies = self._ask(probes)
        for probe, copy in copies:
            if is_hash_id(copy.id) and self._last_file(copy.id) is None:
                entry = copy.id, _likeness(probe), _packed(dict(copy.metadata))
                self._known.execute("INSERT INTO copies VALUES (?, ?, ?, 0)", entry)
        return {
            it.id for it, match in zip(probes, matches, strict=True) if match != v1.MATCH_ABSENT
        }

    def _among(self, column: str, values: list[str], before_file: int) -> set[str]:
        query = f"""SELECT value FROM json_each(?)
            WHERE EXISTS (SELECT 1 FROM copies WHERE copies.{column} = value AND file < ?)"""
        return {it for (it,) in self._known.execute(query, (json.dumps(values), before_file))}

    def _is_free(self, id: str, held: set[str]) -> bool:
        """Whether it is a document's, and no row of this file has been taken for that one."""
        file = self._last_file(id)
        return id in held if file is None else file < self._file_number

    def _free_copy(self, row: Row, likeness: str) -> str | None:
        free, which = "FROM copies WHERE likeness = ? AND file < ?", (likeness, self._file_number)
        if equal := self._first(
            f"SELECT id {free} AND metadata = ?", *which, _packed(row.metadata)
        ):
            return str(equal)
        is_timed = _is_timed(row)
        others = self._known.execute(f"SELECT id, metadata {free} LIMIT {_COMPARED_COPIES}", which)
        for id, metadata in others.fetchall():
            if is_timed or all(row.metadata.get(key, it) == it for key, it in json.loads(metadata)):
                return str(id)
        return None

    def _unused(self, id: str) -> str:
        while self._last_file(id) is not None:
            id = next_hash_id(id)
        return id

    def _last_file(self, id: str) -> Any:
        return self._first("SELECT file FROM copies WHERE id = ?", id)

    def _add(self, rows: Iterable[tuple[Row, str]]) -> None:
        entries = ((it.id, like, _packed(it.metadata), self._file_number) for it, like in rows)
        self._known.executemany("INSERT INTO copies VALUES (?, ?, ?, ?)", entries)

    def _first(self, query: str, *values: object) -> Any:
        found = self._known.execute(f"{query} LIMIT 1", values).fetchone()
        return found and found[0]


def _is_timed(row: Row) -> bool:
    """Two customers may say "Thanks" on one day, but hardly in one second."""
    return row.time is not None and row.time.timestamp() % (15 * 60) != 0


class _Repeats:
    """Tells the rows of one file that were exported again from those that recur by chance.

    The former come together, or are most of the text around them. The latter are short and lone.
    """

    def __init__(self) -> None:
        self._rows: list[tuple[str, int, bool]] = []

    def among(self, rows: list[Row], is_met: Iterable[bool]) -> set[str]:
        """Their ids. `is_met` says of each row whether an earlier file had its like."""
        ids = (row.id for row in rows)
        self._rows = [
            *self._rows[-_BEYOND_CHANCE:],
            *zip(ids, map(_length, rows), is_met, strict=True),
        ]
        stretches = [list(some) for met, some in groupby(self._rows, itemgetter(2)) if met]
        lengths = [sum(length for _, length, _ in it) for it in stretches]
        is_most = 2 * sum(lengths) >= sum(length for _, length, _ in self._rows)
        return {
            id
            for stretch, length in zip(stretches, lengths, strict=True)
            for id, _, _ in stretch
            if is_most or length >= _BEYOND_CHANCE
        }


def _length(row: Row) -> int:
    """Tokens, counts and vectors are taken to be long."""
    return _BEYOND_CHANCE if row.text is None or row.vector is not None else len(row.text)


def _probe(row: Row, id: str, source: str = "", text_start: str = "") -> v1.Probe:
    vector = b""
    if row.vector is not None:
        from topictree_core import pack_vector  # Slow to import, and most rows have none.

        with suppress(ValueError):  # The ingest will refuse it, and say why.
            vector = pack_vector(array("f", row.vector))
    probe = v1.Probe(
        id=_askable(id),
        content_hash=content_hash(content_of(row), vector),
        source=_askable(source),
        text_start=text_start,
    )
    if row.time:
        with suppress(OverflowError):  # As above.
            probe.time.FromDatetime(row.time)
    return probe


def _likeness(probe: v1.Probe) -> str:
    """The same for the rows that have the same copies."""
    source = probe.source.encode().hex()  # SQLite's JSON would end a string at a zero.
    return f"{probe.content_hash:x} {probe.time.seconds} {probe.time.nanos} {source}"


def _packed(metadata: dict[str, str]) -> str:
    return json.dumps(sorted(metadata.items())) if metadata else "[]"


def _askable(name: str) -> str:
    """One that is far too long must be refused alone, by the ingest, and not stop the run here."""
    return name[:4096]


def _sound(text: str) -> str:
    return text.encode(errors="replace").decode()
