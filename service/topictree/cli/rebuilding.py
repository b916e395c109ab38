"""What `collection rebuild` does, and how it tells of it."""

from collections.abc import Iterator
from typing import Any

from topictree import results
from topictree.cli import files, terminal
from topictree.cli.held_ids import held_by
from topictree.cli.progress import Progress
from topictree.cli.session import Session
from topictree.cli.terminal import clean, count
from topictree.readers.held import HeldIds

_LISTED_IDS = 5
_KINDS = {"theme": "theme's name"}


def rebuild(
    session: Session, name: str, into: str, feed: files.Feed | None, settings: dict[str, Any]
) -> None:
    old = session.client.using(name)
    documents = _with_progress(feed, held_by(lambda: old)) if feed else None
    total = old.get_collection().statistics.document_count
    terminal.note(f"Learning {count(total, 'document')} again")
    progress = Progress(lambda learned: learned / max(total, 1))

    def show(learned: int, _: int) -> None:
        progress.advance(learned - progress.documents)

    with progress:
        done = old.rebuild(into, documents, progress=show, **settings)
    for refused in done.refused:
        terminal.note(f"{refused.id}: {refused.error.message if refused.error else ''}")
    session.answer(done, _describe(name, done))
    if done.refused or (feed and feed.failed):
        raise SystemExit(1)


def _with_progress(feed: files.Feed, held: HeldIds) -> Iterator[Any]:
    with Progress(feed.fraction_done) as progress:
        for _, document in feed.documents(held):
            progress.advance()
            yield document


def _describe(name: str, done: results.Rebuild) -> Iterator[str]:
    figures = done.collection.statistics
    where = "in place" if name == done.collection.name else f"as {done.collection.name}"
    yield (
        f"Rebuilt {clean(name)} {where}:"
        f" {count(figures.document_count, 'document')} in"
        f" {count(figures.leaf_count, 'leaf', 'leaves')}."
        " Topics and themes that have mostly the same documents have kept their ids."
    )
    if done.backup:
        yield f"What it was before is the snapshot {done.backup.name}."
    rows = [
        (
            _KINDS.get(it.kind, it.kind),
            clean(it.label),
            str(it.old_id),
            str(it.new_id),
            f"{it.overlap:.0%}",
        )
        for it in done.carried
        if it.new_id
    ]
    if rows:
        yield from ("", *terminal.table(["carried", "", ">old id", ">new id", ">overlap"], rows))
    for it in done.carried:
        if not it.new_id:
            what = f"the {_KINDS.get(it.kind, it.kind)} of {clean(it.label)} #{it.old_id}"
            yield f"Could not place {what}: {clean(it.problem)}"
    if missing := done.missing_ids:
        some = ", ".join(missing[:_LISTED_IDS]) + (" …" if missing[_LISTED_IDS:] else "")
        yield f"{count(len(missing), 'document')} did not come along: {clean(some)}"
    if done.skipped_count:
        yield f"Left out {count(done.skipped_count, 'row')} that {clean(name)} does not hold"
