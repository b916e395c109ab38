"""Shows how often the taught topics are right, and what a new one would take."""

from collections.abc import Iterator, Sequence

import click

from topictree import results
from topictree.cli import terminal
from topictree.cli.session import WHOLE_NUMBER, Session, in_session, option
from topictree.cli.terminal import clean, count, dim

_SHOWN = 10
_EXCERPT_LENGTH = 110


@click.command()
@option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.95,
    metavar="SHARE",
    help="Name the threshold at which this share of the routed is right; 0.95 by default.",
)
@option("--topic", type=WHOLE_NUMBER, metavar="ID", help="List only its doubtful tags.")
@option("--count", "listed", type=WHOLE_NUMBER, metavar="N", help="List N doubtful tags.")
@option("--all", "whole", is_flag=True, help="Show every category, and 20 confusions.")
@in_session()
def evaluate(
    session: Session, precision: float, topic: int | None, listed: int | None, whole: bool
) -> None:
    """Say how often the taught topics are right, and which tags are probably wrong.

    Each tagged document is placed by a copy of the tree that has not learned its tag.
    """
    found = session.client.evaluate(
        precision=precision, topic_id=topic or 0, count=listed or _SHOWN
    )
    session.answer(found, _evaluation(found, None if whole else _SHOWN))


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _quoted(document: results.StoredDocument) -> str:
    text = document.excerpt
    text = text if len(text) <= _EXCERPT_LENGTH else f"{text[:_EXCERPT_LENGTH]}…"
    return f"{dim(clean(document.id))}  {clean(text)}"


def _arrow(it: results.Confusion | results.DoubtfulTag) -> str:
    placed = f"{clean(it.placed)} {dim(f'#{it.placed_id}')}" if it.placed_id else "no category"
    return f"{clean(it.tag)} -> {placed}"


def _evaluation(found: results.Evaluation, shown: int | None) -> Iterator[str]:
    if found.accuracy is None:
        yield "There are no tags to tell by: ingest documents with --teach FIELD."
        yield "Those that were only corrected by hand are no fair sample."
        return
    if found.too_few:
        yield "There are too few tags to tell. It takes about 400, picked at random."
    yield (
        f"{click.style(_share(found.accuracy), bold=True)} of"
        f" {count(found.examined_count, 'tagged document')} go to the topic of their tag,"
        f" give or take {100 * found.margin:.1f} points."
    )
    if best := found.threshold:
        yield (
            f"For a precision of {100 * found.precision:g}%, route by --min-probability"
            f" {best.min_probability:g}: {_share(best.routed)} are routed, and"
            f" {_share(best.precision)} of those are right."
        )
    else:
        yield f"No threshold can be trusted to give a precision of {100 * found.precision:g}%."
    yield ""
    yield from terminal.table(
        [">min-probability", ">routed", ">right"],
        ([f"{it.min_probability:g}", *map(_share, it[1:])] for it in found.thresholds),
    )
    yield from _categories(found.categories, shown)
    if found.confusions:
        yield from ("", dim("Commonest confusions: the tag, and where it went"))
    for it in found.confusions[: shown and shown // 2]:
        yield f"  {it.document_count:,}  {_arrow(it)}"
        yield from (f"      {_quoted(example)}" for example in it.examples[: 2 if shown else None])
    if found.doubtful:
        listed = f"{len(found.doubtful):,} of {found.doubtful_count:,}"
        yield from (
            "",
            dim(f"Tags that are probably wrong ({listed}). To mend: teach ID --topic ID"),
        )
    for tag in found.doubtful:
        yield f"  {_quoted(tag.document)}"
        yield f"      {_arrow(tag)}, {tag.probability:.0%}"


def _categories(scores: Sequence[results.CategoryScore], shown: int | None) -> Iterator[str]:
    yield ""
    yield from terminal.table(
        [">id", ">tags", ">precision", ">recall", "category, by its mistakes"],
        (
            [
                dim(str(it.topic_id)),
                f"{it.tag_count:,}",
                _share(it.precision),
                _share(it.recall),
                clean(it.name) + dim(" (too few tags to tell)") * it.too_few,
            ]
            for it in scores[:shown]
        ),
    )
    if shown and len(scores) > shown:
        yield dim(f"and {len(scores) - shown:,} more, which --all shows")


def held_note(found: results.Candidates) -> str:
    return (
        f"{count(found.held_count, 'document')} like it stay where people put them."
        " --take-held teaches them to it."
    )


def candidates(found: results.Candidates) -> Iterator[str]:
    yield f"It would take {count(found.document_count, 'document')}. Nothing was made."
    if found.held_count:
        yield held_note(found)
    groups = {
        "The best": found.candidates,
        "Just inside the line: give --reject ID for a stranger": [
            it for it in found.borderline if it.found
        ],
        "Just outside: give --accept ID for one that belongs": [
            it for it in found.borderline if not it.found
        ],
    }
    for title, some in groups.items():
        yield from ("", dim(title)) if some else ()
        for it in some:
            yield f"  {_quoted(it.document)}" + dim("  (held)") * it.held
