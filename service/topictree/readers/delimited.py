"""CSV and TSV."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from topictree.readers.fields import FieldNames
from topictree.readers.limits import MAX_ROW_CHARACTERS, TOO_LONG, is_too_long
from topictree.readers.results import ReadError
from topictree.readers.streams import Text
from topictree.readers.tables import HEADER_SEARCH_ROWS, TableRow

DELIMITERS = ",;\t|"
ONE_COLUMN = "\x1f"
"""A delimiter that no text holds, so that the commas in a file's only column stay in it."""

_SPELLED_OUT = {"\\t": "\t", "tab": "\t"}
_UNCLOSED = "a quote opens on this line and is not closed; --quote '' reads quotes as text"
_Line = tuple[int, str | None]


class Dialect:
    def __init__(self, delimiter: str, quote: str) -> None:
        self.delimiter = _SPELLED_OUT.get(delimiter.lower(), delimiter)
        self.quote = quote
        if len(self.delimiter) != 1 or len(quote) > 1 or len({self.delimiter, quote, "\n"}) < 3:
            raise ReadError("--delimiter and --quote each take one character, and not the same one")
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))

    def parse(
        self, lines: Iterable[str], *, strict: bool, trim: bool = True
    ) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=trim and self.quote != " ",
            strict=strict,
        )


def best_dialect(text: Text, names: FieldNames, quote: str, columns: int) -> Dialect:
    """The delimiter that gives the likeliest header, or the stated number of columns."""
    start = text.peek(HEADER_SEARCH_ROWS)

    def fit(dialect: Dialect) -> tuple[int, float]:
        rows = list(filter(None, dialect.parse(start, strict=False))) or [[]]
        if columns:
            return sum(len(cells) == columns for cells in rows), 0
        score, width = max((names.header_score(cells), len(cells)) for cells in rows)
        if score:
            return score, width
        share = max([0, *Counter(len(it) for it in rows if len(it) > 1).values()]) / len(rows)
        # A few commas under a lone name are part of the only column.
        return 0, share if share > 0.5 or len(rows[0]) > 1 else 0

    return max((Dialect(delimiter, quote) for delimiter in ONE_COLUMN + DELIMITERS), key=fit)


def has_header(text: Text, names: FieldNames) -> bool:
    """Whether text of no stated format has a row of short names over rows as wide.

    Prose may well read "source, please", so more is asked of a header below the first line.
    """
    for dialect in (Dialect(delimiter, '"') for delimiter in DELIMITERS):
        rows = list(dialect.parse(text.glance(HEADER_SEARCH_ROWS), strict=False))
        for index, (header, below) in enumerate(pairwise([*rows, []])):
            if len(header) < 2 or any(len(name.split()) > 3 for name in header):
                continue
            narrowest = 2 if names.has_content(dict.fromkeys(header)) else 3
            if names.header_score(header) and (not index or len(header) == len(below) >= narrowest):
                return True
            top = [] if index else list(dialect.parse(text.peek(5), strict=False))[:4]
            if len(top) > 1 and all(len(cells) == len(header) for cells in top):
                return True
    return False


def is_table(text: Text) -> bool:
    """Whether the first rows are all as wide, whatever their header says and if they have none.

    Prose has a space after a comma or a semicolon, and a program that writes a table puts none.
    """
    start = text.glance(HEADER_SEARCH_ROWS)
    for delimiter in DELIMITERS:
        rows = list(Dialect(delimiter, '"').parse(start, strict=False, trim=False))
        rows = rows[:-1] if len(rows) > 3 else rows  # The last may be cut short inside a cell.
        if len(rows) < 3 or len({len(cells) for cells in rows}) > 1:
            continue
        parted = [cells for cells in rows if len([cell for cell in cells if cell]) > 1]
        spaced = [cells for cells in rows if any(cell.startswith(" ") for cell in cells[1:])]
        if len(spaced) < len(rows) / 2 < len(parted):
            return True
    return False


def read_rows(text: Text, dialect: Dialect) -> Iterator[TableRow]:
    lines, width = text.lines(), 0
    again: list[_Line] = []
    while True:
        taken: list[_Line] = []
        try:
            for cells in dialect.parse(_fed(chain(again, lines), taken, dialect), strict=True):
                width = len(cells) or width
                yield TableRow(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error:
            # The last line's quote may be the start of a sound cell of several lines.
            again = [taken.pop()] if len(taken) > 1 else []
            yield from _rescue(taken, dialect, width)


def _fed(lines: Iterator[_Line], taken: list[_Line], dialect: Dialect) -> Iterator[str]:
    """Feeds the parser, and adds each line to `taken`, which holds those of the present row."""
    length = cells = 0
    for number, line in lines:
        own_cells = (line or "").count(dialect.delimiter) + 1
        if not taken:
            length = cells = 0
        length, cells = length + len(line or ""), cells + own_cells
        taken.append((number, None if is_too_long(0, own_cells) else line))
        if line is None or is_too_long(length, cells):
            raise csv.Error(TOO_LONG)
        yield line


def _rescue(swallowed: list[_Line], dialect: Dialect, width: int) -> Iterator[TableRow]:
    """Reads one by one the lines that a stray quote ran together, so that it costs no other row."""
    for index, (number, line) in enumerate(swallowed):
        if line is None:
            yield TableRow(number, TOO_LONG)
            continue
        cells = next(dialect.parse([line.removesuffix("\n") + "\n"], strict=False))
        if cells and cells[-1].endswith("\n"):
            cells = line.split(dialect.delimiter)
            # Many programs write TSV with no quoting, and there a quote is just text.
            is_sound = dialect.delimiter == "\t" and len(cells) == width
            yield TableRow(number, cells if is_sound else _UNCLOSED)
        elif index and cells and len(cells) != width:
            yield TableRow(number, f"the line belongs to the broken row on line {swallowed[0][0]}")
        else:
            yield TableRow(number, cells)
