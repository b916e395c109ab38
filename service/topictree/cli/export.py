"""The export command, and CSV that is safe to open in a spreadsheet."""

import csv
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import click

from topictree.cli import json_output, terminal
from topictree.cli.filters import filter_options
from topictree.cli.session import (
    NEW_FILE,
    Session,
    in_session,
    min_probability_option,
    option,
)
from topictree.results import StoredDocument

_COLUMNS = (
    *("id", "topic_id", "label", "probability", "path", "path_ids", "themes"),
    *("novelty", "time", "source", "excerpt"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@click.command()
@option("--format", type=click.Choice(["jsonl", "csv"]), help="By default jsonl, or as FILE ends.")
@option("--output", "-o", type=NEW_FILE, help="Write here, and not to standard output.")
@filter_options
@min_probability_option
@in_session()
def export(
    session: Session,
    format: str | None,
    output: Path | None,
    **filters: Any,
) -> None:
    """Write the path and themes of each document. The oldest arrival comes first."""
    found = session.client.documents(**filters)
    # Asking first means that a wrong collection or filter leaves an existing file alone.
    documents = chain(list(islice(found, 1)), found)
    as_csv = format == "csv" if format else output is not None and output.suffix.lower() == ".csv"
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    encoding = "utf-8-sig" if as_csv else "utf-8"
    with (
        output.open("w", encoding=encoding, newline="") if output else nullcontext(sys.stdout) as to
    ):
        if as_csv:
            _write_csv(documents, to)
        else:
            to.writelines(f"{json_output.dumps(one, full=session.full)}\n" for one in documents)
        to.flush()


def _write_csv(documents: Iterable[StoredDocument], destination: TextIO) -> None:
    """The header needs every metadata key, so the rows wait on disk until all are known."""
    columns = dict.fromkeys(_COLUMNS)
    with tempfile.TemporaryFile("w+") as waiting:
        for row in map(_row, documents):
            columns.update(dict.fromkeys(row))
            print(json.dumps(row), file=waiting)
        waiting.seek(0)
        rows = ([row.get(name, "") for name in columns] for row in map(json.loads, waiting))
        writer = csv.writer(destination, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        on_terminal = destination.isatty()
        writer.writerow(_inert(columns, on_terminal))
        writer.writerows(_inert(row, on_terminal) for row in rows)


def _row(document: StoredDocument) -> dict[str, Any]:
    below_root = document.path[1:]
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
