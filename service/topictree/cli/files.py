"""The options that say how to read a file, and the documents that come of it."""

import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from queue import Empty, Queue
from threading import Thread
from time import monotonic
from typing import Any, TypeVar

import click

from topictree import results
from topictree.cli import terminal
from topictree.cli.held_ids import settled
from topictree.cli.session import EXISTING_FILE, option, options
from topictree.client.batching import PATIENCE_SECONDS, PAUSE
from topictree.client.documents import row_message
from topictree.readers import (
    DATE_ORDERS,
    FORMATS,
    SAME_ID,
    Problem,
    Reader,
    ReadError,
    ReadOptions,
    Row,
    SharedIds,
)
from topictree.readers.held import HeldIds

_Answer = TypeVar("_Answer", results.IngestResult, results.Classification)
_SHOWN_ALIKE, _LISTED_ALIKE, _MOST_KINDS = 3, 30, 1000
_PARTICULARS = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")|\d+""")

field_options = options(
    [
        option("--id", metavar="FIELD", help="The field of ids. With none, an id is made."),
        option("--text", metavar="FIELD", multiple=True, help="The field of text. Repeat to join."),
        option(
            "--time",
            metavar="FIELD",
            multiple=True,
            help="The field of times; '' for none. Give two for a date and a time of day.",
        ),
        option("--source", metavar="FIELD", help="The field of sources; '' for none."),
        option("--vector", metavar="FIELD", help="The field of your own vectors."),
        option("--metadata", metavar="FIELD", multiple=True, help="A field to keep; '*' for all."),
        option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 03/04/2024."),
        option("--date-language", metavar="CODE", help="Of a month's name that two have, as hr."),
        option("--time-zone", metavar="ZONE", default="UTC", help="For times that name none."),
    ]
)
reading_options = options(
    [
        option("--format", type=click.Choice(FORMATS), help="When the name does not tell."),
        field_options,
        option(
            "--same-id",
            type=click.Choice(SAME_ID),
            help="For rows that share an id: refuse the later ones, join them, or keep the last.",
        ),
        option("--delimiter", metavar="CHARACTER", help="What parts the cells of a table."),
        option(
            "--quote", metavar="CHARACTER", default='"', help="What quotes a cell; '' for none."
        ),
        option("--columns", metavar="A,B,...", help="The names for a table with no header."),
        option("--encoding", metavar="NAME", default="utf-8", help="Such as cp1252."),
        option("--vocabulary", type=EXISTING_FILE, help="The words of an LDA-C or UCI file."),
        option("--sheet", metavar="NAME", help="The sheet of an Excel file."),
        option("--rows", metavar="PATH", help="The array of rows in JSON, as chats.messages."),
    ]
)


def read_options(
    id: str | None,
    text: tuple[str, ...],
    time: tuple[str, ...],
    source: str | None,
    vector: str | None,
    metadata: tuple[str, ...],
    columns: str | None = None,
    same_id: str | None = None,
    teach: tuple[str, ...] = (),
    **same_names: Any,
) -> ReadOptions:
    if len(time) > 2 or (len(time) == 2 and not all(time)):
        raise click.UsageError("--time takes one field, or two for a date and a time of day.")
    if same_names.get("teach_separator") and not teach:
        raise click.UsageError("--teach-separator needs --teach FIELD.")
    return ReadOptions(
        id_field=id,
        same_id=same_id or "refuse",
        text_fields=text,
        time_field=time[0] if time else None,
        clock_field=time[1] if len(time) > 1 else None,
        source_field=source,
        vector_field=vector,
        teach_fields=teach,
        metadata_fields=metadata,
        columns=tuple(columns.split(",")) if columns else (),
        **same_names,
    )


class Complaints:
    """Prints the first problems of each kind, then one a minute, and at last sums up the rest."""

    def __init__(self, sources: Collection[str]) -> None:
        self._sources = sources  # Each has its own first few; the files of a folder share theirs.
        self._kinds: dict[tuple[str, str], _Alike] = {}

    def add(self, problem: Problem) -> None:
        key = problem.file * (problem.file in self._sources), _PARTICULARS.sub("…", problem.message)
        alike = self._kinds.get(key, _Alike())
        if len(self._kinds) < _MOST_KINDS:
            self._kinds[key] = alike
        if alike.shown < _SHOWN_ALIKE or monotonic() > alike.last_shown + 60:
            alike.shown, alike.last_shown = alike.shown + 1, monotonic()
            terminal.note(str(problem))
        else:
            alike.unshown += 1
            if alike.unshown <= _LISTED_ALIKE:
                alike.lines.setdefault(problem.file, []).append(str(problem.line))

    def sum_up(self) -> None:
        for (_, kind), alike in self._kinds.items():
            if alike.unshown:
                places = [f"{file}, line {', '.join(it)}" for file, it in alike.lines.items()]
                places += ["and others"] * (alike.unshown > _LISTED_ALIKE)
                cause = re.split(r"[;.:] ", kind)[0]
                terminal.note(f"{alike.unshown:,} more where {cause}: {'; '.join(places)}")


@dataclass
class _Alike:
    shown: int = 0
    last_shown: float = 0
    unshown: int = 0
    lines: dict[str, list[str]] = field(default_factory=dict)


class Feed:
    """The rows of some files. What cannot be read is reported and counted, and the rest goes on."""

    def __init__(self, sources: Sequence[str], options: ReadOptions) -> None:
        shared = SharedIds()
        self.readers = [Reader(source, options, shared) for source in sources]
        self.bad_rows = 0
        self.unfinished_files = 0
        self._origins: deque[tuple[str, int, str]] = deque()  # Of the rows that have no answer yet.
        self._complaints = Complaints({reader.name for reader in self.readers})
        click.get_current_context().call_on_close(self._complaints.sum_up)

    def fraction_done(self, answered: int) -> float | None:
        """Reading runs ahead of the answers, and with Ray far ahead."""
        if not all(sizes := [reader.total_bytes or 0 for reader in self.readers]):
            return None
        read = sum(reader.bytes_read for reader in self.readers) / sum(sizes)
        return read * answered / (answered + len(self._origins)) if self._origins else read

    @property
    def failed(self) -> bool:
        return bool(self.bad_rows or self.unfinished_files)

    def answers(
        self, ask: Callable[[Iterator[Any]], Iterator[_Answer]], held: HeldIds | None = None
    ) -> Iterator[_Answer]:
        """What a client says of each row. A refusal is reported with its file and line."""
        origins = self._origins

        def documents() -> Iterator[Any]:
            for row, message in self.documents(held):
                if row is not None:
                    origins.append((row.file, row.line, "" if row.id_is_hash else row.id))
                yield message

        for answer in ask(documents()):
            file, line, id = origins.popleft()
            if answer.error:
                self._complaints.add(Problem(file, line, answer.error.message, id))
            yield answer

    def documents(self, held: HeldIds | None) -> Iterator[tuple[Row | None, Any]]:
        """Each row with its message, or None with a pause."""
        for reader in self.readers:
            rows = self.rows(reader) if reader.total_bytes else _with_pauses(self.rows(reader))
            for row in settled(rows, held) if held else rows:
                yield row, PAUSE if row is None else row_message(row)

    def rows(self, reader: Reader) -> Iterator[Row]:
        try:
            for item in reader:
                if isinstance(item, Problem):
                    self.bad_rows += 1
                    self._complaints.add(item)
                else:
                    yield item
        except ReadError as error:
            self.unfinished_files += 1
            terminal.note(f"Error: {error}")
        for note in reader.notes:
            self._complaints.add(note)


def _with_pauses(rows: Iterable[Row]) -> Iterator[Row | None]:
    """None comes when a pipe has gone quiet, as the cue to answer the rows so far."""
    queue: Queue[Row | Exception] = Queue(16)  # Few, since each may be very long.

    # Holding standard input keeps Python from closing it at exit, under a read that is waiting.
    def read(_standard_input: object) -> None:
        try:
            for row in rows:
                queue.put(row)
            queue.put(StopIteration())
        except Exception as error:
            queue.put(error)

    Thread(target=read, args=[sys.stdin], daemon=True).start()
    while True:
        try:
            item = queue.get(timeout=PATIENCE_SECONDS)
        except Empty:
            yield None
            item = queue.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
