"""What CSV files and spreadsheets share: a header somewhere near the top, then rows of cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from topictree.readers import exports, limits
from topictree.readers.fields import SINGLE_QUOTES, FieldNames, not_found, plain_name
from topictree.readers.results import Cells, ReadError, Record

HEADER_SEARCH_ROWS = 30
_FRACTION = re.compile(r"\d+\.(?!0$)\d+")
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
    start: list[TableRow] = []
    subheaders: list[Sequence[Any]] = []
    if not header:
        start = list(limits.first(filled, HEADER_SEARCH_ROWS))
        if not start:
            return
        index = max(range(len(start)), key=lambda index: header_rank(start[index].cells, names))
        header = _header(start[index])
        subheaders = [row.cells for row in start[index + 1 : index + 3]]
        del subheaders[exports.survey_header_rows(subheaders) :]
        del start[: index + 1]
    _check_header(header, names)
    keys = _keys(header, names)
    time_zone = exports.survey_time_zone(subheaders)
    plain = [plain_name(name) for name in header]
    id_column = plain.index(name) if (name := plain_name(names.id)) in plain else len(plain)
    numbered = not any(_has_fraction(row.cells, id_column) for row in start)
    for line, cells in chain(start, filled):
        if isinstance(cells, str):
            yield Record(line, cells)
        elif cells not in subheaders and not _repeats_header(cells, header):
            numbered = numbered and not _has_fraction(cells, id_column)
            yield Record(line, _fields(cells, keys, names), time_zone, numbered)


def _has_fraction(cells: Sequence[Any], column: int) -> bool:
    return column < len(cells) and bool(_FRACTION.fullmatch(str(cells[column]).strip()))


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
    for name in names.used - names.joined:
        if plain.count(name) > 1:
            raise ReadError(
                f"{plain.count(name)} columns are called {header[plain.index(name)]!r}; "
                "rename all but one, or join them by naming them with --text or --metadata"
            )


def _keys(header: list[str], names: FieldNames) -> list[str]:
    """A name for each column. Only columns that are to be joined share one."""
    keys: list[str] = []
    taken: set[str] = set()
    first_spellings = {plain_name(name): name for name in reversed(header)}
    for number, name in enumerate(header, 1):
        if plain_name(name) in names.joined:
            keys.append(first_spellings[plain_name(name)])
        else:
            keys.append(name if name and name not in taken else f"{name or 'column'} {number}")
        taken.add(keys[-1])
    return keys


def _repeats_header(cells: Sequence[Any], header: list[str]) -> bool:
    """Exports that were joined end to end have their header again in the middle."""
    return len(cells) >= len(header) and all(
        str(cell or "").strip().casefold() == name.casefold()
        for cell, name in zip(cells, header, strict=False)
    )


def _fields(cells: Sequence[Any], keys: list[str], names: FieldNames) -> dict[str, Any] | str:
    """Or what is wrong with the row."""
    if not all(map(_is_empty, cells[len(keys) :])):
        return f"the row has {len(cells)} cells and the header {len(keys)}; " + (
            SINGLE_QUOTES
            if _is_single_quoted(cells)
            else "a cell that holds the delimiter needs quotes around it"
        )
    fields = dict(zip(keys, cells, strict=False))
    if len(fields) < min(len(keys), len(cells)):
        fields = _joined(keys, cells)
    if len(cells) < len(keys):
        if not names.has_content(fields) or len(cells) == 1 < len(keys) - 1:
            return f"the row has only {len(cells)} of the header's {len(keys)} cells"
        fields = dict.fromkeys(keys) | fields
    if str(cells[0]).strip(" :").casefold() in _TOTALS and not names.has_words(fields):
        return "the row is a total, and has no text"
    return fields


def _joined(keys: list[str], cells: Sequence[Any]) -> dict[str, Any]:
    """Jira gives each label and each comment of an issue a column, and all of them one name."""
    columns: dict[str, Cells] = {}
    for key, cell in zip(keys, cells, strict=False):
        columns.setdefault(key, Cells()).append(cell)
    return {key: shared if len(shared) > 1 else shared[0] for key, shared in columns.items()}


def _is_single_quoted(cells: Sequence[Any]) -> bool:
    texts = [str(cell).strip() for cell in cells]
    opened = next((index for index, text in enumerate(texts) if text.startswith("'")), len(texts))
    return any(text.endswith("'") for text in texts[opened + 1 :])


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
