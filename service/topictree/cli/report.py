"""The report command, and a report as text."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

import click

from topictree import results
from topictree.cli import drawing, report_wording, terminal
from topictree.cli.filters import (
    breakdown_option,
    examples_option,
    metadata_option,
    single_option,
    warn_if_unused,
)
from topictree.cli.report_page import report_page
from topictree.cli.session import NEW_FILE, WHOLE_NUMBER, Session, in_session, option, parse_time
from topictree.cli.terminal import clean, dim, label

_HEADING_LENGTH = 16


def _in_zone(context: click.Context, given: click.Parameter, text: str | None) -> datetime | None:
    return parse_time(context, given, text, context.params["time_zone"])


@click.command()
@option("--by", type=click.Choice(get_args(results.Interval)), help="The period; by default, week.")
@option("--finished", is_flag=True, help="Leave out the period that is still running.")
@single_option(
    "--since", "start_time", metavar="TIME", callback=_in_zone, help="Sum up from this time."
)
@single_option(
    "--until", "end_time", metavar="TIME", callback=_in_zone, help="Count only before this."
)
@option(
    "--time-zone",
    metavar="ZONE",
    default="UTC",
    is_eager=True,
    help="Of periods and of these times, as Europe/Paris.",
)
@single_option("--source", metavar="NAME", help="Count only this source.")
@metadata_option
@breakdown_option
@option("--level", type=WHOLE_NUMBER, default=0, metavar="N", help="Count this level, not leaves.")
@examples_option
@option("--html", type=NEW_FILE, help="Write a page that needs nothing else, to read or send.")
@in_session()
def report(
    session: Session, by: results.Interval | None, html: Path | None, **same_names: Any
) -> None:
    """Sum up a period: the largest reasons, what changed, and a table of the topics.

    The period is the latest week that has documents, unless the options say otherwise. It is
    compared with the four before it.
    """
    if same_names["start_time"] and (by or same_names["finished"]):
        raise click.UsageError("--since cannot be combined with --by or --finished.")
    found = session.client.report(by, **same_names)
    warn_if_unused(found.breakdown, found.groups)
    scope = report_wording.Scope(
        session.collection, same_names["time_zone"], same_names["source"], same_names["metadata"]
    )
    if html:
        html.write_text(report_page(found, scope), encoding="utf-8")
        session.answer({"html": str(html)}, f"Wrote {clean(str(html))}")
    else:
        session.full = True  # An example is of no use without its excerpt.
        session.answer(found, _draw(found, scope))


def _draw(found: results.Report, scope: report_wording.Scope) -> Iterator[str]:
    yield label(report_wording.title(found, scope), named=False, bold=True)
    yield from map(clean, report_wording.summary(found, scope))
    if found.reasons:
        yield from _heading(report_wording.REASONS)
        yield from _reasons(found)
    if findings := report_wording.findings(found):
        yield from _heading(report_wording.FINDINGS)
    for kind, topic in findings:
        headline = label(f"{kind}: {topic.headline}", named=False, bold=True)
        yield f"  {headline}  {report_wording.size(topic)}"
        yield f"    Topic {topic.topic_id}: {drawing.whole_path(topic)}"
        yield from (f"    {line}" for line in drawing.evidence(topic))
    if found.topics:
        yield from _heading("All topics")
        yield from _table(found)
    if report_wording.is_compared(found):
        yield from ("", dim(report_wording.NOTE))


def _heading(title: str) -> list[str]:
    return ["", click.style(title, bold=True)]


def _columns(found: results.Report) -> list[str]:
    return [">id", *(f">{heading.lower()}" for heading in report_wording.headings(found))]


def _figures(found: results.Report, topic: results.ReportedTopic) -> list[str]:
    return [dim(str(topic.topic_id)), *report_wording.figures(found, topic)]


def _reasons(found: results.Report) -> list[str]:
    rows = [[*_figures(found, it), label(it.label, named=it.named)] for it in found.reasons]
    others = ["", *report_wording.rest(found, found.reasons), dim(report_wording.OTHERS)]
    return terminal.table([*_columns(found), ""], [*rows, others])


def _table(found: results.Report) -> list[str]:
    groups = (f">{clean(drawing.group_name(group)[:_HEADING_LENGTH])}" for group in found.groups)
    rows = (
        [
            *_figures(found, topic),
            *(f"{count:,}" if count else dim("·") for count in topic.group_counts),
            label(topic.label, named=topic.named)
            + dim("".join(f"  in {clean(top)}" for top in topic.branch[:1])),
        ]
        for topic in found.topics
    )
    totals = [*report_wording.rest(found, []), *(f"{it.document_count:,}" for it in found.groups)]
    last = ["", *totals, dim(report_wording.ALL)]
    return terminal.table([*_columns(found), *groups, ""], [*rows, last])
