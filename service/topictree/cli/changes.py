"""The commands that follow a collection over time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, get_args

import click

from topictree import results
from topictree.cli import drawing, measures, terminal
from topictree.cli.filters import breakdown_option, metadata_option, warn_if_unused
from topictree.cli.session import WHOLE_NUMBER, Session, in_session, option, parse_time

_SCORE_OF_A_RISE = 3


@click.command()
@option(
    "--by", type=click.Choice(get_args(results.Interval)), help="By default, to suit the times."
)
@option(
    "--periods",
    type=click.IntRange(1, 366),
    default=30,
    show_default=True,
    metavar="N",
    help="How many periods to go back.",
)
@option(
    "--until", metavar="TIME", callback=parse_time, help="Count only before this; by default, now."
)
@option("--time-zone", metavar="ZONE", default="UTC", help="Where periods start, as Europe/Paris.")
@option("--source", metavar="NAME", help="Count only this source.")
@metadata_option
@breakdown_option
@measures.measure_option
@option("--level", type=WHOLE_NUMBER, default=0, metavar="N", help="Count this level, not leaves.")
@option("--themes", is_flag=True, help="Count themes, not topics.")
@option("--id", type=WHOLE_NUMBER, multiple=True, metavar="ID", help="Count only this. Repeatable.")
@in_session()
def trends(
    session: Session,
    by: results.Interval | None,
    periods: int,
    until: datetime | None,
    id: tuple[int, ...],
    **same_names: Any,
) -> None:
    """Count topics over time, the fastest rising first.

    The score is the number of standard deviations by which the latest period exceeds the usual
    rate. Above 3 is rarely chance.
    """
    found = session.client.trends(by, period_count=periods, end_time=until, ids=id, **same_names)
    warn_if_unused(same_names["breakdown"], found.groups)
    session.answer(found, _draw(found) if found.periods else "No documents to count.")


def _draw(found: results.Trends) -> Iterator[str]:
    first, latest = found.periods[0], found.periods[-1]
    state = ", which is unfinished" if latest.unfinished else ""
    if latest.covered_end_time and not state:
        state = ", which is only partly covered"
    yield f"By {found.interval}, from {first.label} to {latest.label}{state}"
    if any(trend.theme_id for trend in found.trends):
        yield "A document counts for each theme that is a tenth of it. Shares split it among them."
    wording = found.measure and measures.Wording(found.measure)
    if wording:
        yield from map(terminal.clean, (*wording.summary(), *measures.impact_note(found.measure)))
        means = [it.measure.mean for it in found.periods if it.measure]
        line = drawing.sparkline_of_means(means)
        yield f"All documents: {line}, latest {wording.mean(means[-1])}"
    yield ""
    yield from _table(found.trends, wording)
    for group in found.groups:
        name = terminal.label(drawing.group_name(group), named=False, bold=True)
        yield from ("", f"{name}  {terminal.count(sum(group.document_counts), 'document')}")
        yield from _table((trend for trend in group.trends if any(trend.counts)), wording)


def _table(found: Iterable[results.Trend], wording: measures.Wording | None) -> list[str]:
    if wording:
        measured = ">id", "mean over time", ">latest", *measures.HEADINGS, ""
        return terminal.table(measured, (_measured_row(it, wording) for it in found))
    headings = ">id", "share over time", ">latest", ">share", ">usual", ">score", ""
    return terminal.table(headings, map(_row, found))


def _measured_row(trend: results.Trend, wording: measures.Wording) -> list[str]:
    means = [it.mean for it in trend.measures]
    return [
        terminal.dim(str(trend.topic_id or trend.theme_id)),
        drawing.sparkline_of_means(means),
        wording.mean(means[-1]),
        *wording.cells(trend.measure),
        terminal.label(trend.label, named=trend.named),
    ]


def _row(trend: results.Trend) -> list[str]:
    rising = trend.score > _SCORE_OF_A_RISE
    return [
        terminal.dim(str(trend.topic_id or trend.theme_id)),
        drawing.sparkline(trend.shares),
        f"{trend.counts[-1]:,.0f}",
        f"{trend.shares[-1]:.1%}",
        f"{trend.expected_count:,.1f}",
        click.style(f"{trend.score:+.1f}", fg="yellow" if rising else None, bold=rising),
        terminal.label(trend.label, named=trend.named, bold=rising),
    ]


@click.command()
@option(
    "--after",
    type=click.IntRange(0, 2**64 - 1),
    metavar="REVISION",
    help="Start after this revision, and not from now.",
)
@option("--themes", is_flag=True, help="Show the changes of themes too.")
@in_session()
def watch(session: Session, after: int | None, themes: bool) -> None:
    """Print changes to the tree as they happen, until Ctrl-C.

    A topic that is born is a new subject, made mostly of recent arrivals. One that is split off is
    an old subject cut finer. Topics are also merged, moved and retired.
    """
    with suppress(KeyboardInterrupt):
        for event in session.client.watch(after, themes=themes):
            session.answer(event, drawing.event(event))
