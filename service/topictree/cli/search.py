"""The search command: documents by their words or their meaning, and how many there are."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, get_args

import click

from topictree import results
from topictree.cli import drawing, terminal
from topictree.cli.filters import filter_options
from topictree.cli.session import (
    WHOLE_NUMBER,
    Session,
    in_session,
    min_probability_option,
    mixture_option,
    option,
)
from topictree.cli.terminal import clean

_DOCUMENTS, _TOPICS, _PERIODS_WITH_FIGURES = 20, 8, 6


@click.command()
@click.argument("query", metavar="QUERY", nargs=-1, required=True)
@option("--by-meaning", is_flag=True, help="Compare vectors, and not words.")
@option(
    "--min-similarity",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="S",
    help="The cut-off of a search by meaning; by default 0.5.",
)
@option(
    "--count",
    type=WHOLE_NUMBER,
    metavar="N",
    help=f"How many documents to give; by default {_DOCUMENTS}, and with --json all.",
)
@option("--summary", is_flag=True, help="Give only the total, the topics and the counts over time.")
@option(
    "--by", type=click.Choice(get_args(results.Interval)), help="By default, to suit the times."
)
@option("--time-zone", metavar="ZONE", default="UTC", help="Where periods start, as Europe/Paris.")
@filter_options
@min_probability_option
@mixture_option
@in_session()
def search(
    session: Session,
    query: tuple[str, ...],
    count: int | None,
    summary: bool,
    by: results.Interval | None,
    time_zone: str,
    **options: Any,
) -> None:
    """Find the documents that have every word of QUERY, the newest first.

    \b
    A phrase goes in double quotes, which the shell must pass on:
      topictree search 'error 403 "not working"'
    """
    asked, client = " ".join(query), session.client
    if session.json and not summary:
        for document in islice(client.search_documents(asked, text=session.full, **options), count):
            session.answer(document, ())
        return
    options["snippets"] = True
    count = 0 if summary else _DOCUMENTS if count is None else count
    found = client.search_summary(asked, count=count, interval=by, time_zone=time_zone, **options)
    if len(found.documents) < min(count, found.document_count):  # They do not fit one answer.
        found = found._replace(
            documents=list(islice(client.search_documents(asked, **options), count))
        )
    session.answer(found, _draw(found))


def _draw(found: results.SearchSummary) -> Iterator[str]:
    total = terminal.count(found.document_count, "document")
    if found.min_similarity:
        yield f"{total} with a similarity of {found.min_similarity:.4g} or more"
        others = (f"{it.min_similarity:.1f}: {it.document_count:,}" for it in found.cut_offs[3::2])
        yield terminal.dim(f"With --min-similarity {'  '.join(others)}")
    else:
        yield total if found.document_count else "Nothing found"
    for part in _over_time(found), _topics(found.topics), _documents(found):
        if part:
            yield from ("", *part)


def _over_time(found: results.SearchSummary) -> list[str]:
    if len(periods := found.periods) < 2:
        return []
    latest = (
        f"{it.label}{' so far' * it.unfinished}: {it.document_count:,}"
        for it in periods[-_PERIODS_WITH_FIGURES:]
    )
    outside = found.count_outside_periods
    return [
        f"By {found.interval}, from {periods[0].label} to {periods[-1].label}"
        + f", with {outside:,} at other times" * bool(outside),
        drawing.sparkline([it.document_count for it in periods]),
        terminal.dim("  ".join(latest)),
    ]


def _topics(topics: list[results.WordUse]) -> list[str]:
    rows = [
        [
            terminal.dim(str(it.topic_id)),
            f"{it.document_count:,}",
            f"{it.share:.0%}",
            clean(it.label),
        ]
        for it in topics[:_TOPICS]
    ]
    if rest := topics[_TOPICS:]:
        documents = sum(it.document_count for it in rest)
        rows.append(["", f"{documents:,}", "", f"in {terminal.count(len(rest), 'other topic')}"])
    return terminal.table([">id", ">found", ">of its", "topic"], rows) if rows else []


def _documents(found: results.SearchSummary) -> list[str]:
    if not found.documents:
        return []
    start = 0 if found.min_similarity else 1
    rows = (
        [
            f"{it.similarity:.2f}",
            f"{it.time:%Y-%m-%d}",
            clean(it.id),
            terminal.dim(str(it.topic_id or "")),
            clean((it.snippet or it.excerpt)[:100]),
        ][start:]
        for it in found.documents
    )
    lines = terminal.table([">similarity", "date", "id", ">topic", "text"][start:], rows)
    if more := found.document_count - len(found.documents):
        lines.append(terminal.dim(f"and {more:,} more: see --count and --json"))
    return lines
