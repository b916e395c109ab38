"""The export command: all documents, some of them, or the changes since a revision."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from topictree.cli import export_files, json_output, terminal
from topictree.cli.export_files import Removed
from topictree.cli.filters import filter_options
from topictree.cli.session import (
    NEW_FILE,
    Session,
    in_session,
    min_probability_option,
    mixture_option,
    option,
)
from topictree.results import StoredDocument


@click.command()
@option(
    "--format",
    type=click.Choice(["jsonl", "csv", "parquet"]),
    help="By default jsonl, or as FILE ends.",
)
@option("--output", "-o", type=NEW_FILE, help="Write here, and not to standard output.")
@option(
    "--changed-since",
    type=click.IntRange(0, 2**64 - 1),
    metavar="REVISION",
    help="Only what was added, moved or removed since. Start with 0; it says how to go on.",
)
@filter_options
@min_probability_option
@mixture_option
@in_session()
def export(
    session: Session,
    format: str | None,
    output: Path | None,
    changed_since: int | None,
    mixture: bool,
    **filters: Any,
) -> None:
    """Write the path and themes of each document. The oldest arrival comes first.

    With --mixture, --topic also takes the documents that have it on a further path.
    --full also writes each text, in any format.
    """
    format = format or (output.suffix.lower()[1:] if output else None)
    if format == "parquet" and not output:
        raise click.UsageError("Parquet needs a file: add --output FILE.")
    if changed_since is None:
        found = session.client.documents(mixture=mixture, text=session.full, **filters)
        _write(found, format, output, session.full, mixture, of_changes=False)
        return
    if any(filters.values()) or filters["source"] is not None:
        raise click.UsageError("--changed-since takes no filter and no --min-probability.")
    summary = {"revision": changed_since, "document_count": 0, "deleted_count": 0}

    def changes() -> Iterator[StoredDocument | Removed]:
        for page in session.client.changes(changed_since, mixture=mixture, text=session.full):
            summary["revision"] = page.next_after_revision
            summary["document_count"] += len(page.documents)
            summary["deleted_count"] += len(page.deleted_ids)
            yield from map(Removed, page.deleted_ids)
            yield from page.documents

    _write(changes(), format, output, session.full, mixture, of_changes=True)
    line = (
        f"{terminal.count(summary['document_count'], 'document')} added or changed, and"
        f" {summary['deleted_count']:,} removed. Go on with --changed-since {summary['revision']}"
    )
    if output:
        session.answer(summary, line)
    else:
        terminal.note(json_output.dumps(summary, full=True) if session.json else line)


def _write(
    found: Iterator[StoredDocument | Removed],
    format: str | None,
    output: Path | None,
    full: bool,
    mixture: bool,
    of_changes: bool,
) -> None:
    # Asking first means that a wrong collection or filter leaves an existing file alone.
    rows = chain(list(islice(found, 1)), found)
    if format == "parquet" and output:
        export_files.write_parquet(rows, output, full=full, mixture=mixture, of_changes=of_changes)
    elif format == "csv":
        export_files.write_csv(rows, output, full=full, mixture=mixture, of_changes=of_changes)
    else:
        export_files.write_jsonl(rows, output, full=full)
