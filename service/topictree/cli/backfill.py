"""The two jobs that --ray gives to a cluster: placing documents, and encoding their texts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from topictree import Client, results, v1
from topictree.cli import cluster, drawing, files, json_output
from topictree.cli.progress import Progress
from topictree.cli.session import Session
from topictree.client.local import FrozenModel, add_vectors
from topictree.readers import Reader, ReadOptions


class _Printed(NamedTuple):
    """Workers word the answers too, or one process would limit them all."""

    error: results.DocumentError | None
    lines: str


def classify_on_ray(
    session: Session,
    address: str,
    sources: Sequence[str],
    reading: ReadOptions,
    asked: dict[str, Any],
) -> None:
    feed: Any = files.Feed(sources, reading)
    feed.readers = [Reader(it, reading) for it in sources]  # As in `classify`, ids are by file.
    session.client.get_collection()  # A mistake here is told before Ray has taken time to start.
    work = partial(_place, asked=asked, json=session.json, full=session.full)
    with cluster.connected(address), Progress(feed.fraction_done) as progress:
        failed = False
        for answer in feed.answers(partial(cluster.shared_out, work, session.client)):
            failed |= bool(answer.error)
            click.echo(answer.lines, nl=False)
            progress.advance()
    if failed or feed.failed:
        raise SystemExit(1)


def _place(
    model: FrozenModel, documents: list[v1.Document], asked: dict[str, Any], json: bool, full: bool
) -> Iterator[_Printed]:
    for it in model.classify_stream(documents, **asked):
        lines = [json_output.dumps(it, full=full)] if json else drawing.placement(it)
        yield _Printed(it.error, "".join(f"{line}\n" for line in lines))


def encoded_on_ray(client: Client, address: str, documents: Iterator[Any]) -> Iterator[v1.Document]:
    """The documents, each with the vector that the collection's encoder gives its text."""
    if not client.get_collection().settings.get("embed"):
        raise click.ClickException("--ray encodes texts, and this collection has no encoder")
    click.get_current_context().with_resource(cluster.connected(address))
    encoded = cluster.shared_out(_encode, client, documents, is_learning=True)
    return map(v1.Document.FromString, encoded)


def _encode(model: FrozenModel, documents: list[v1.Document]) -> list[bytes]:
    add_vectors(model, documents)
    return [it.SerializeToString() for it in documents]
