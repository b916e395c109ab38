"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from topictree.readers import archives, limits
from topictree.readers.fields import FieldNames
from topictree.readers.results import ReadError, missing_extra
from topictree.readers.tables import HEADER_SEARCH_ROWS, TableRow

_ZERO_PADDED = re.compile("00+")
_DAMAGED = (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, RuntimeError)


def read_rows(file: IO[bytes], names: FieldNames, sheet_name: str | None) -> Iterator[TableRow]:
    try:
        import openpyxl
    except ImportError:
        raise missing_extra("reading Excel", "excel") from None
    # Its warnings are about styles and extensions, which do not bear on the cells' values.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        archives.check_workbook(file)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        yield from _rows(_choose_sheet(workbook.worksheets, names, sheet_name))
    except _DAMAGED as error:
        raise ReadError(
            f"not a readable Excel workbook ({error}); if it is a zip archive, unpack it first"
        ) from None


def _choose_sheet(sheets: list[Any], names: FieldNames, name: str | None) -> Any:
    if name is not None:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
    else:
        shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        scores = [_best_score(sheet, names) for sheet in shown]
        best = max([0, *scores])
        chosen = [it for it, score in zip(shown, scores, strict=True) if score == best] or shown[:1]
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise ReadError(f"choose a sheet with --sheet; the sheets are {titles}")
    return chosen[0]


def _best_score(sheet: Any, names: FieldNames) -> int:
    """Of the likeliest header, or -1 for an empty sheet."""
    rows = islice(_rows(sheet), HEADER_SEARCH_ROWS)
    return max((names.header_score(map(str, it.cells)) for it in rows if any(it.cells)), default=-1)


def _rows(sheet: Any) -> Iterator[TableRow]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    width = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > archives.MAX_WORKBOOK_ITEMS:
            raise archives.too_large(f"it has more than {archives.MAX_WORKBOOK_ITEMS:,} rows")
        width = max(width, len(cells))
        if not cells:
            yield TableRow(number, ())
        # Any number of cells may share one long text.
        elif limits.is_too_long(sum(len(it.value) for it in cells if isinstance(it.value, str))):
            yield TableRow(number, limits.TOO_LONG)
        else:
            yield TableRow(number, [*map(_shown_value, cells), *[None] * (width - len(cells))])


def _shown_value(cell: Any) -> Any:
    """The value, with the leading zeros that a format such as 00000 shows."""
    if type(cell.value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "")  # How a workbook writes a carriage return.
    return cell.value
