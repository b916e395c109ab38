"""What CSV files and spreadsheets share: a header somewhere near the top, then rows of cells."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from topictree.readers.fields import FieldNames, not_found, plain_name
from topictree.readers.results import ReadError, Record

HEADER_SEARCH_ROWS = 30
_TOTALS = ("total", "totals", "subtotal", "grand total", "sum")


class TableRow(NamedTuple):
    line: int
    cells: Sequence[Any] | str
    """Or what is wrong with the row."""


def header_rank(cells: Sequence[Any] | str, names: FieldNames) -> tuple[int, int]:
    """Higher for a likelier header: it has the wanted names, and a title above it is narrower."""
    if isinstance(cells, str):
        return 0, 0
    filled = [str(cell) for cell in cells if not _is_empty(cell)]
    return names.header_score(filled), len(filled)


def read_table(
    rows: Iterable[TableRow], names: FieldNames, columns: Sequence[str]
) -> Iterator[Record]:
    filled = (row for row in rows if not all(map(_is_empty, row.cells)))
    header = list(columns)
    if not header:
        start = list(islice(filled, HEADER_SEARCH_ROWS))
        if not start:
            return
        index = max(range(len(start)), key=lambda index: header_rank(start[index].cells, names))
        header = _header(start[index])
        rest: Iterable[TableRow] = chain(start[index + 1 :], filled)
    else:
        rest = filled
    _check_header(header, names)
    keys = _distinct(header)
    for line, cells in rest:
        if isinstance(cells, str):
            yield Record(line, cells)
        elif not _repeats_header(cells, header):
            yield _record(line, cells, keys, names)


def _header(row: TableRow) -> list[str]:
    if isinstance(row.cells, str):
        raise ReadError(f"line {row.line}: {row.cells}")
    header = ["" if cell is None else str(cell).strip() for cell in row.cells]
    while not header[-1]:
        header.pop()
    return header


def _check_header(header: list[str], names: FieldNames) -> None:
    plain = [plain_name(name) for name in header]
    if not any(plain_name(name) in plain for name in names.content) and not names.texts:
        raise not_found(None, filter(None, header))
    for name in names.required:
        if plain_name(name) not in plain:
            raise not_found(name, filter(None, header))
    for name in names.used:
        if plain.count(name) > 1:
            raise ReadError(
                f"{plain.count(name)} columns are called {header[plain.index(name)]!r}; "
                "rename all but one"
            )


def _distinct(header: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        keys[name if name and name not in keys else f"{name or 'column'} {number}"] = None
    return list(keys)


def _repeats_header(cells: Sequence[Any], header: list[str]) -> bool:
    """Exports that were joined end to end have their header again in the middle."""
    return len(cells) >= len(header) and all(
        str(cell or "").strip().casefold() == name.casefold()
        for cell, name in zip(cells, header, strict=False)
    )


def _record(line: int, cells: Sequence[Any], keys: list[str], names: FieldNames) -> Record:
    if not all(map(_is_empty, cells[len(keys) :])):
        return Record(
            line,
            f"the row has {len(cells)} cells and the header {len(keys)}; "
            "a cell that holds the delimiter needs quotes around it",
        )
    fields = dict(zip(keys, cells, strict=False))
    if len(cells) < len(keys):
        if not names.has_content(fields) or len(cells) == 1 < len(keys) - 1:
            return Record(line, f"the row has only {len(cells)} of the header's {len(keys)} cells")
        fields.update(dict.fromkeys(keys[len(cells) :]))
    if str(cells[0]).strip(" :").casefold() in _TOTALS and not names.has_words(fields):
        return Record(line, "the row is a total, and has no text")
    return Record(line, fields)


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
