"""The commands that change what is learned."""

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import click

from topictree import errors, results
from topictree.cli import drawing, files, terminal
from topictree.cli.held_ids import held_by
from topictree.cli.progress import Progress
from topictree.cli.ray_option import RayCommand, ray_option
from topictree.cli.session import (
    WHOLE_NUMBER,
    Session,
    in_session,
    min_probability_option,
    option,
)
from topictree.cli.terminal import clean, count, dim
from topictree.explorer.columns import is_name_of_an_id
from topictree.readers import Reader, Row

_DRY_RUN_ROWS = 5
_NAME_OF_A_TIME = re.compile(r"(?<![a-z])(created|opened|date|time)", re.IGNORECASE)


@click.command(cls=RayCommand)
@click.argument("sources", metavar="FILE|FOLDER|-...", nargs=-1, required=True)
@files.reading_options
@option(
    "--teach",
    metavar="FIELD",
    multiple=True,
    help="The field of your own categories. Repeat it for deeper levels.",
)
@option(
    "--teach-separator", default="", metavar="TEXT", help="What parts a category's levels, as '::'."
)
@option(
    "--embed",
    metavar="NAME",
    help="Create the collection with this encoder: sentence, static, a hub name or a folder.",
)
@ray_option("Encode the texts")
@option("--dry-run", is_flag=True, help="Show how the first rows are read, and send nothing.")
@option("--each", is_flag=True, help="Print where each document was put, in place of a summary.")
@min_probability_option
@in_session(may_create_store=True)
def ingest(
    session: Session,
    sources: tuple[str, ...],
    embed: str | None,
    ray: str | None,
    dry_run: bool,
    each: bool,
    min_probability: float,
    **reading: Any,
) -> None:
    """Learn the documents in files, folders or standard input.

    It reads the fields id, text, time and source unless told otherwise. Sending a file again adds
    only what is new. The exit status is 1 if anything was refused.
    """

    def learn(documents: Iterator[Any]) -> Iterator[results.IngestResult]:
        if (first := next(documents, None)) is not None:  # A file that is refused makes no store.
            if embed:
                _require_encoder(session, embed)
            documents = itertools.chain([first], documents)
            if ray:
                from topictree.cli.backfill import encoded_on_ray

                documents = encoded_on_ray(session.client, ray, documents)
            yield from session.client.ingest_stream(documents, min_probability=min_probability)

    feed = files.Feed(sources, files.read_options(**reading))
    tally: Counter[str] = Counter()
    if dry_run:
        _preview(session, feed)
    else:
        with Progress(feed.fraction_done) as progress:
            for result in feed.answers(learn, held_by(lambda: session.client)):
                tally[result.status] += 1
                tally["wordless"] += not (result.word_count or result.error or result.path[1:])
                if each:
                    session.answer(result, drawing.placement(result))
                else:
                    progress.advance()
        if not each and (tally or feed.bad_rows or not feed.unfinished_files):
            tally["refused"] += feed.bad_rows
            _summarise(session, tally, progress.seconds)
    if reading["id"] is None:
        _point_out("id", is_name_of_an_id, "given made-up ids", feed.readers)
    if not reading["time"]:
        _point_out("time", _NAME_OF_A_TIME.search, "dated when they are sent", feed.readers)
    if tally["refused"] or feed.failed:
        raise SystemExit(1)


def _point_out(
    part: str, is_likely: Callable[[str], object], outcome: str, readers: list[Reader]
) -> None:
    """Names a field that seems to hold the ids or the times, and was passed over.

    Or a report would put a whole export in the week of its ingest, and no ticket could be found by
    its number, and nobody would know why.
    """
    lacking = (it for it in readers if it.layout.get(part) == "(none)")
    if name := next((name for it in lacking for name in it.fields if is_likely(name)), None):
        terminal.note(
            f"Warning: no field is called '{part}', so documents are {outcome}. For their own "
            f'{part}s give --{part} "{clean(name)}", and a store or collection that does not have '
            "them yet"
        )


def _require_encoder(session: Session, name: str) -> None:
    """The collection is asked for first, since a token that may write may not create one."""
    try:
        found = session.client.get_collection()
    except errors.NotFoundError:
        try:
            session.client.create_collection(embed=name)
            return
        except errors.AlreadyExistsError:
            found = session.client.get_collection()
    present = found.settings.get("embed")
    if present not in (name, str(Path(name).expanduser().absolute())):
        has = f"the encoder {clean(present)}" if present else "no encoder"
        raise click.ClickException(
            f"Collection {found.name} has {has}, which cannot change: give another --collection"
        )


def _summarise(session: Session, tally: Counter[str], seconds: float) -> None:
    counts = {status: tally[status] for status in get_args(results.Status)}
    total = sum(counts.values())
    parts = [f"{n:,} {status}" for status, n in counts.items() if n or status != "updated"]
    session.answer(counts, f"{count(total, 'document')} in {seconds:.1f} s: {', '.join(parts)}")
    if tally["wordless"]:
        terminal.note(
            f"{count(tally['wordless'], 'document')} had no usable words: kept at the root"
        )
    if total > counts["refused"]:
        for warning in session.client.get_collection().statistics.warnings:
            terminal.note(f"Warning: {warning}")


def _preview(session: Session, feed: files.Feed) -> None:
    previews, lines = [], []
    for reader in feed.readers:
        rows = list(itertools.islice(feed.rows(reader), _DRY_RUN_ROWS))
        previews.append(
            {"file": reader.name, "layout": reader.layout, "rows": [*map(_parts, rows)]}
        )
        lines.append(click.style(clean(reader.name), bold=True))
        lines += drawing.fields(reader.layout)
        for row in rows:
            lines += ["", dim(f"line {row.line}"), *drawing.fields(_shown_fields(row))]
    session.answer({"files": previews}, lines)


def _parts(row: Row) -> dict[str, Any]:
    parts = asdict(row)
    del parts["id_spellings"], parts["id_is_hash"], parts["mail"], parts["vector"]
    if row.teach is None:
        del parts["teach"]
    return parts if row.vector is None else parts | {"vector": list(row.vector)}


def _shown_fields(row: Row) -> dict[str, str]:
    return {
        name: textwrap.shorten(str(value)[:1000], 200, placeholder=" …") if name != "id" else value
        for name, value in _parts(row).items()
        if value and name not in ("file", "line")
    }


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@in_session()
def delete(session: Session, ids: tuple[str, ...]) -> None:
    """Take documents out of the models.

    Their words stay in the log and the snapshots for a while; `purge` removes those at once.
    """
    deleted = session.client.delete(ids)
    for document_id, was_there in zip(ids, deleted, strict=True):
        if not was_there:
            terminal.note(f"There is no document {document_id!r}")
    session.answer({"deleted": deleted}, f"Deleted {count(sum(deleted), 'document')}")


@click.command()
@option("--passes", type=WHOLE_NUMBER, metavar="N", help="Go over the documents N times.")
@option("--steps", type=WHOLE_NUMBER, metavar="N", help="Take N steps of about 16 documents.")
@in_session()
def refine(session: Session, passes: int | None, steps: int | None) -> None:
    """Improve the models without new documents. The default is one pass."""
    if passes and steps:
        raise click.UsageError("Give --passes or --steps, not both.")
    taken = sum(session.client.refine(steps or 0) for _ in range(passes or 1))
    session.answer({"steps": taken}, f"Refined for {count(taken, 'step')}")
