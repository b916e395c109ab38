"""The commands that say where documents are, or would be."""

import os
import re
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click

from topictree.cli import drawing, files, terminal
from topictree.cli.filters import filter_options
from topictree.cli.ray_option import RayCommand, ray_option
from topictree.cli.session import (
    Session,
    in_session,
    min_probability_option,
    mixture_option,
    option,
)
from topictree.cli.terminal import clean
from topictree.results import Classification

_FILE_NAME = re.compile(r"\S+\.(jsonl?|[ct]sv|txt|xlsx|parquet|mbox|eml|zip|gz|bz2|xz|zst)", re.I)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@min_probability_option
@mixture_option
@in_session()
def path(session: Session, ids: tuple[str, ...], min_probability: float, mixture: bool) -> None:
    """Show where documents sit now. The exit status is 1 if one is not there.

    --full also gives each text, its repeated passages, and the words that speak for its path.
    """
    documents = session.client.get(
        ids, min_probability=min_probability, mixture=mixture, highlights=session.full
    )
    for document in documents:
        if document.error:
            terminal.note(f"Error: {document.error.message}")
        session.answer(document, drawing.placement(document))
    if any(document.error for document in documents):
        raise SystemExit(1)


@click.command(cls=RayCommand)
@click.argument("inputs", metavar="TEXT|FILE|FOLDER|-...", nargs=-1, required=True)
@option(
    "--paths",
    type=click.IntRange(1, 10),
    default=3,
    show_default=True,
    metavar="N",
    help="How many ranked paths to give.",
)
@min_probability_option
@mixture_option
@ray_option("Place the files' rows")
@files.reading_options
@in_session()
def classify(
    session: Session,
    inputs: tuple[str, ...],
    paths: int,
    min_probability: float,
    mixture: bool,
    ray: str | None,
    **reading: Any,
) -> None:
    """Say where texts would belong, and learn nothing.

    An argument that names a file or folder is read as `ingest` reads it, and any other is a text.
    """
    asked: dict[str, Any] = {
        "path_count": paths,
        "min_probability": min_probability,
        "mixture": mixture,
    }
    reading["same_id"] = reading["same_id"] or "replace"  # Nothing is stored, so nothing is lost.
    if ray:
        from topictree.cli.backfill import classify_on_ray

        if text := next((it for it in inputs if not _is_file(it)), None):
            raise click.UsageError(f"--ray takes files, and there is none named {text[:80]!r}.")
        classify_on_ray(session, ray, inputs, files.read_options(**reading), asked)
        return
    ask: Callable[[Any], Iterator[Classification]] = partial(
        session.client.classify_stream, **asked
    )
    failed = False
    for given in inputs:
        feed = files.Feed([given], files.read_options(**reading)) if _is_file(given) else None
        for result in feed.answers(ask) if feed else ask(given):
            if result.error and not feed:
                terminal.note(f"Error: {result.error.message}")
            failed |= bool(result.error)
            title = textwrap.shorten(given, 80) if len(inputs) > 1 and not feed else ""
            session.answer(result, drawing.placement(result, title))
        failed |= bool(feed and feed.failed)
    if failed:
        raise SystemExit(1)


@click.command()
@click.argument("like", metavar="ID|TEXT")
@option(
    "--count",
    type=click.IntRange(1, 100),
    default=10,
    show_default=True,
    metavar="N",
    help="How many to give.",
)
@filter_options
@min_probability_option
@in_session()
def similar(session: Session, like: str, **filters: Any) -> None:
    """Find the documents most like a stored one, or like a text.

    An argument that is no document's id is a text. It compares words, and vectors if there are any.
    """
    [stored] = session.client.get(like)
    filters["document" if stored.error else "id"] = like
    found = session.client.similar(**filters)
    if not found:
        text = f"There is no document {like!r}, and as a text, nothing is like it"
        terminal.note(text if stored.error and " " not in like else "Nothing is like it")
    rows = (
        (f"{similarity:.2f}", clean(one.id), clean(one.label), clean(one.excerpt[:80]))
        for one, similarity in found
    )
    lines = terminal.table([">similarity", "id", "topic", "text"], rows) if found else []
    session.answer({"results": found}, lines)


def _is_file(given: str) -> bool:
    """A mistyped file name is reported as missing, and not classified as if it were a text."""
    # Path.exists would raise for a text that is too long to be a name.
    return given == "-" or os.path.exists(given) or bool(_FILE_NAME.fullmatch(given))  # noqa: PTH110
