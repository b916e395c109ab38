"""Makes documents of a file's records."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import chain, tee
from typing import Any
from unicodedata import normalize

from topictree.readers import limits, values
from topictree.readers.fields import MISSING, FieldNames, look_up, not_found, plain_name
from topictree.readers.ids import RowIds
from topictree.readers.options import ReadOptions
from topictree.readers.results import Note, Problem, ReadError, Record, Row
from topictree.readers.times import AmbiguousDateError, TimeParser, date_with_clock

LOOK_AHEAD_ROWS = 2000
"""How far to read on for a field that has not appeared, or a date that settles their order."""

_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)(\.0)?")


class RowMaker:
    """Reads the records of one file."""

    def __init__(self, file: str, options: ReadOptions, layout: dict[str, str]) -> None:
        self._file = file
        self._names = FieldNames(options)
        self._new_times = partial(
            TimeParser, options.date_order, options.time_zone, options.date_language
        )
        self._times = self._new_times()
        self._layout = layout
        self._teach_separator = options.teach_separator
        self._ids = RowIds()
        self.fields: list[str] = []

    def rows(self, records: Iterator[Record], notes: list[Problem]) -> Iterator[Row | Problem]:
        records = chain(self._check_fields(records), records)
        while record := next(records, None):
            if isinstance(record.fields, Note):
                notes.append(Problem(self._file, record.line, str(record.fields)))
                continue
            try:
                yield self._outcome(record)
            except AmbiguousDateError:
                records, ahead = tee(records)
                yield self._settled(record, ahead)
                del ahead  # Or it would keep every later record.

    def alone(self, record: Record) -> Row | Problem:
        """One that is read as if no other came before or after it."""
        self._times = self._new_times()
        try:
            return self._outcome(record)
        except AmbiguousDateError as error:
            date = self._field(record.fields, self._names.time)
            return Problem(self._file, record.line, f"the date {date!r} {error}")

    def _check_fields(self, records: Iterator[Record]) -> list[Record]:
        """Reads until every field that is needed has appeared, and gives back what it read."""
        start: list[Record] = []
        found: dict[str, None] = {}
        absent, has_content = self._names.required, False
        for record in limits.first(records, LOOK_AHEAD_ROWS):
            start.append(record)
            if isinstance(fields := record.fields, dict):
                found.update(dict.fromkeys(fields))
                absent = [name for name in absent if look_up(fields, name) is MISSING]
                has_content = has_content or self._names.has_content(fields)
                if has_content and not absent:
                    break
        if len(start) == LOOK_AHEAD_ROWS and all(record.fields == {} for record in start):
            raise ReadError(f"its first {LOOK_AHEAD_ROWS:,} rows are empty objects")
        if found and (absent or not has_content):
            sound = [record.fields for record in start if isinstance(record.fields, dict)]
            raise not_found(absent[0] if absent else None, sound)
        self.fields += found
        self._describe(self.fields)
        return start

    def _describe(self, found: list[str]) -> None:
        names = self._names
        spellings = {plain_name(name): name for name in found}
        spellings |= {plain_name(name): name for name in names.required if "." in name}
        parts = {"id": [names.id], "text": names.content, "time": [names.time, names.clock]}
        for part, wanted in {**parts, "source": [names.source]}.items():
            present = [spellings.get(plain_name(name), "") for name in wanted if name]
            self._layout[part] = ", ".join(filter(None, present)) or "(none)"
        self._layout["fields"] = ", ".join(found)

    def _settled(self, ambiguous: Record, ahead: Iterator[Record]) -> Row | Problem:
        """Reads on until another row's date shows how this one's is meant."""
        for record in limits.first(ahead, LOOK_AHEAD_ROWS):
            with suppress(ValueError, AmbiguousDateError):
                self._time(record.fields)
                self._time(ambiguous.fields)
                break
        try:
            return self._outcome(ambiguous)
        except AmbiguousDateError as error:
            date = self._field(ambiguous.fields, self._names.time)
            raise ReadError(f"line {ambiguous.line}: the date {date!r} {error}") from None

    def _outcome(self, record: Record) -> Row | Problem:
        if isinstance(record.fields, str):
            return Problem(self._file, record.line, record.fields)
        row = Row(self._file, record.line)
        try:
            return self._filled(row, record, record.fields)
        except (ValueError, RecursionError) as error:
            cause = str(error) if isinstance(error, ValueError) else "the row is nested too deeply"
            return Problem(self._file, record.line, cause, row.id)

    def _filled(self, row: Row, record: Record, fields: dict[str, Any]) -> Row:
        row.id = values.as_id(self._field(fields, self._names.id)) or record.id
        self._read_content(row, fields)
        row.time = self._time(fields)
        source = self._field(fields, self._names.source)
        # Intercom and Elasticsearch have the whole message under this name.
        if not isinstance(source, dict) or self._names.source in self._names.required:
            row.source = normalize("NFC", values.as_text(source))
        row.metadata = self._metadata(fields)
        if self._names.vector:
            row.vector = values.as_vector(self._field(fields, self._names.vector))
        if self._names.teach:
            row.teach = [values.as_category(self._field(fields, it)) for it in self._names.teach]
            if mark := self._teach_separator:
                row.teach = [part.strip() for it in row.teach for part in it.split(mark)]
        if record.mail and row.id == record.mail.message_id:
            row.mail = record.mail
        elif not row.id:
            row.id_is_hash = True
            cells = {plain_name(name): values.as_string(value) for name, value in fields.items()}
            # A spreadsheet respells dates when it saves a file, and the row is still the same.
            cells[plain_name(self._names.time)] = values.as_string(row.time)
            row.id = self._ids.next_id(cells)
        elif record.numbered and (number := _WHOLE_NUMBER.fullmatch(row.id)):
            # One gap in a column of numbers makes pandas write 1001 as 1001.0.
            row.id_spellings = (row.id, number[1] if number[2] else f"{row.id}.0")
            row.id = number[1]
        if record.time_zone:  # Only now, so that the hash is of the time as the file has it.
            row.time = self._time(fields, record.time_zone)
        return row

    def _time(self, fields: dict[str, Any] | str, zone: str | None = None) -> datetime | None:
        value = self._field(fields, self._names.time)
        if self._names.clock:
            value = date_with_clock(value, self._field(fields, self._names.clock))
        return self._times.parse(value, zone)

    def _read_content(self, row: Row, fields: dict[str, Any]) -> None:
        found = [look_up(fields, name) for name in self._names.texts or ["text"]]
        texts = [values.as_prose(value) for value in found if value is not MISSING]
        if not self._names.texts and not any(texts):
            if (tokens := self._field(fields, "tokens")) is not None:
                row.tokens = values.as_tokens(tokens)
                return
            if (counts := self._field(fields, "counts")) is not None:
                row.counts = values.as_counts(counts)
                return
        if not texts:
            raise ValueError(f"the row has no field {self._names.content[0]!r}")
        row.text = "\n".join(filter(None, texts))

    def _metadata(self, fields: dict[str, Any]) -> dict[str, str]:
        if not (self._names.metadata or self._names.keeps_others):
            return {}
        kept = {name: look_up(fields, name) for name in self._names.metadata}
        if self._names.keeps_others:
            used = self._names.used
            kept |= {name: value for name, value in fields.items() if plain_name(name) not in used}
        if isinstance(kept.get("metadata"), dict):  # As in topictree's own export.
            kept |= kept.pop("metadata")
        pairs = ((values.as_text(name), values.as_text(value)) for name, value in kept.items())
        return {name: value for name, value in pairs if value}

    @staticmethod
    def _field(fields: dict[str, Any] | str, name: str) -> Any:
        value = look_up(fields, name) if name and isinstance(fields, dict) else None
        return None if value is MISSING else value
