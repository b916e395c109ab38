"""Documents as JSON Lines, as Parquet, and as CSV that is safe to open in a spreadsheet."""

import csv
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from topictree.cli import json_output, terminal
from topictree.readers.results import missing_extra
from topictree.results import StoredDocument

_COLUMNS = (
    *("id", "topic_id", "label", "probability", "path", "path_ids", "themes"),
    *("novelty", "time", "source", "excerpt"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_ROW_GROUP, _ROW_GROUP_WITH_TEXTS = 20_000, 2000


class Removed(NamedTuple):
    id: str
    deleted: bool = True


Rows = Iterable[StoredDocument | Removed]


def _opened(file: Path | None, encoding: str) -> AbstractContextManager[TextIO]:
    return file.open("w", encoding=encoding, newline="") if file else nullcontext(sys.stdout)


def write_jsonl(rows: Rows, file: Path | None, *, full: bool) -> None:
    with _opened(file, "utf-8") as destination:
        destination.writelines(f"{json_output.dumps(row, full=full)}\n" for row in rows)
        destination.flush()


def write_csv(
    rows: Rows, file: Path | None, *, full: bool, mixture: bool, of_changes: bool
) -> None:
    """The header needs every metadata key, so the rows wait on disk until all are known."""
    columns = dict.fromkeys(_COLUMNS, "") | ({"mixture": ""} if mixture else {})
    columns |= {"text": "", "link": ""} if full else {}
    columns |= {"deleted": "false"} if of_changes else {}
    with tempfile.TemporaryFile("w+") as waiting:
        for cells in map(_csv_cells, rows):
            columns |= {name: "" for name in cells if name not in columns}
            print(json.dumps(cells), file=waiting)
        waiting.seek(0)
        # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        with _opened(file, "utf-8-sig") as destination:
            writer = csv.writer(destination, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
            on_terminal = destination.isatty()
            writer.writerow(_inert(columns, on_terminal))
            for cells in map(json.loads, waiting):
                writer.writerow(_inert((columns | cells).values(), on_terminal))
            destination.flush()


def _csv_cells(document: StoredDocument | Removed) -> dict[str, Any]:
    if isinstance(document, Removed):
        return {"id": document.id, "deleted": "true"}
    below_root = document.path[1:]
    mixture = " ".join(f"{it.topic_id}={it.share:.3f}" for it in document.mixture)
    return {
        "id": document.id,
        "topic_id": document.topic_id,
        "label": document.label,
        "probability": round(document.probability, 4),
        "path": " > ".join(step.label for step in below_root),
        "path_ids": " > ".join(str(step.topic_id) for step in document.path),
        "themes": " ".join(f"{theme.theme_id}={theme.share:.3f}" for theme in document.themes),
        "novelty": round(document.novelty, 4),
        "time": json_output.plain(document.time, full=True),
        "source": document.source,
        "excerpt": document.excerpt,
        **({} if document.text is None else {"text": document.text, "link": document.link}),
        **({"mixture": mixture} if mixture else {}),
        **{f"metadata.{key}": value for key, value in sorted(document.metadata.items())},
    }


def _inert(cells: Iterable[Any], on_terminal: bool) -> Iterator[Any]:
    """An apostrophe before what looks like a formula makes a spreadsheet take it as text."""
    for cell in cells:
        if isinstance(cell, str):
            if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS):
                cell = f"'{cell}"
            cell = terminal.clean(cell) if on_terminal else cell
        yield cell


def write_parquet(rows: Rows, file: Path, *, full: bool, mixture: bool, of_changes: bool) -> None:
    """The schema does not depend on the documents, so one table takes every export."""
    try:
        import pyarrow as pa  # type: ignore[import-untyped]
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("writing Parquet", "parquet") from None
    text, whole, real = pa.string(), pa.int64(), pa.float32()
    path_shares = pa.list_(pa.struct({"topic_id": whole, "share": real, "label": text}))
    schema = pa.schema(
        {
            "id": text,
            "topic_id": whole,
            "label": text,
            "probability": real,
            "path": pa.list_(text),
            "path_ids": pa.list_(whole),
            "themes": pa.list_(pa.struct({"theme_id": whole, "share": real})),
            "novelty": real,
            "time": pa.timestamp("us", "UTC"),
            "source": text,
            "excerpt": text,
            "metadata": pa.map_(text, text),
            **({"mixture": path_shares} if mixture else {}),
            **({"text": text, "link": text} if full else {}),
            **({"deleted": pa.bool_()} if of_changes else {}),
        }
    )
    records = map(_parquet_record, rows)
    with file.open("wb") as destination, parquet.ParquetWriter(destination, schema) as writer:
        while group := list(islice(records, _ROW_GROUP_WITH_TEXTS if full else _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _parquet_record(document: StoredDocument | Removed) -> dict[str, Any]:
    if isinstance(document, Removed):
        return document._asdict()
    return document._asdict() | {
        "path": [step.label for step in document.path[1:]],
        "path_ids": [step.topic_id for step in document.path],
        "metadata": sorted(document.metadata.items()),
        "mixture": [it._asdict() for it in document.mixture],
        "deleted": False,
    }
