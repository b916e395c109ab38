"""What CSV files and spreadsheets share: a header somewhere near the top, then rows of cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile
from typing import Any, NamedTuple

from topictree.readers import exports, limits
from topictree.readers.fields import SINGLE_QUOTES, FieldNames, not_found, plain_name
from topictree.readers.results import Cells, Note, ReadError, Record

HEADER_SEARCH_ROWS = 30
_FRACTION = re.compile(r"\d+\.(?!0$)\d+")
_NUMBER = re.compile(r"[\d\s:./+TZ-]*\d[Z\s]*")
_TOTAL = "the row is a total, and has no text"
_TOTALS = ("total", "totals", "subtotal", "grand total", "sum")


class TableRow(NamedTuple):
    line: int
    cells: Sequence[Any] | str
    """Or what is wrong with the row."""


def _find_header(rows: Sequence[TableRow], names: FieldNames) -> int:
    """The first row with most of the wanted names, or else that is as wide as the table."""
    filled = {
        index: {column: str(it) for column, it in enumerate(row.cells, 1) if not _is_empty(it)}
        for index, row in enumerate(rows)
        if not isinstance(row.cells, str) and not _is_blank(row)
    }
    # Neither a title and a footer nor a few stray cells change the upper quartile.
    width = sorted(map(max, filled.values()))[3 * (len(filled) - 1) // 4] if filled else 0
    wide = [
        index for index, it in filled.items() if max(it) >= width and len(it) >= (width > 2) + 1
    ]

    def rank(index: int) -> tuple[int, bool, bool]:
        cells = list(filled[index].values())
        score = names.header_score(cells)
        if score == 1 and not names.required and wide and index > wide[0]:
            score = 0  # A cell of data may say "text".
        return score, score > 0 or not _NUMBER.fullmatch(cells[0][:40]), index in wide

    return max(filled, key=rank, default=0)


def read_table(
    rows: Iterable[TableRow], names: FieldNames, columns: Sequence[str]
) -> Iterator[Record]:
    rows = dropwhile(_is_blank, rows)
    header = list(columns)
    start = [] if header else list(limits.first(rows, HEADER_SEARCH_ROWS))
    subheaders: list[Sequence[Any]] = []
    if not header:
        if not start:
            return
        index = _find_header(start, names)
        header = _header(start[index])
        if any(sum(not _is_empty(it) for it in row.cells) >= len(header) for row in start[:index]):
            yield Record(start[index].line, Note("this is the header, and all above is left out"))
        del start[: index + 1]
        subheaders = [row.cells for row in start if not _is_blank(row)][:2]
        del subheaders[exports.survey_header_rows(subheaders) :]
    _check_header(header, start, names)
    keys = _keys(header, names)
    time_zone = exports.survey_time_zone(subheaders)
    plain = [plain_name(name) for name in header]
    id_column = plain.index(name) if (name := plain_name(names.id)) in plain else len(plain)
    numbered = not any(_has_fraction(row.cells, id_column) for row in start)
    footer: list[Record] = []  # Unless more rows follow.
    is_apart = False
    for row in chain(start, rows):
        line, cells = row
        if _is_blank(row):
            is_apart = len(header) > 1
        elif cells not in subheaders and not _repeats_header(cells, header):
            numbered = numbered and not _has_fraction(cells, id_column)
            fields = cells if isinstance(cells, str) else _fields(cells, keys, names)
            footer.append(Record(line, fields, time_zone, numbered))
            is_apart = fields == _TOTAL or (is_apart and _is_remark(cells, fields, names))
            if not is_apart or len(footer) > HEADER_SEARCH_ROWS:
                yield from footer
                footer.clear()
    if footer:
        yield Record(footer[0].line, Note("from here on is a footer, which was left out"))


def _is_remark(cells: Sequence[Any], fields: dict[str, Any] | str, names: FieldNames) -> bool:
    """One short cell, in a row that is refused or has no text."""
    filled = [cell for cell in cells if not _is_empty(cell)]
    is_lone = len(filled) == 1 and len(str(filled[0])) < 500
    return is_lone and (isinstance(fields, str) or not names.has_words(fields))


def _has_fraction(cells: Sequence[Any], column: int) -> bool:
    return column < len(cells) and bool(_FRACTION.fullmatch(str(cells[column]).strip()))


def _header(row: TableRow) -> list[str]:
    if isinstance(row.cells, str):
        raise ReadError(f"line {row.line}: {row.cells}")
    header = ["" if cell is None else str(cell).strip() for cell in row.cells]
    while not header[-1]:
        header.pop()
    return header


def _check_header(header: list[str], below: list[TableRow], names: FieldNames) -> None:
    plain = [plain_name(name) for name in header]
    absent: list[str | None] = [name for name in names.required if plain_name(name) not in plain]
    if not names.texts and not any(plain_name(name) in plain for name in names.content):
        absent.insert(0, None)
    if absent:
        rows = [dict(zip(header, row.cells, strict=False)) for row in below]
        raise not_found(absent[0], [dict.fromkeys(header), *rows])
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
    if len(cells) < len(header) or len(str(cells[len(header) - 1]).strip()) != len(header[-1]):
        return False  # Quickly, for nearly every row.
    return all(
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
    label = str(next(filter(None, cells), "")).strip(" :").casefold()
    if label in _TOTALS and not names.has_words(fields):
        return _TOTAL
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


def _is_blank(row: TableRow) -> bool:
    return all(map(_is_empty, row.cells))


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
