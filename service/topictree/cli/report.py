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
    """Sum up a period: what is new, what rose and what fell, and a table of the topics.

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
    yield clean(report_wording.summary(found, scope))
    for title, findings in report_wording.sections(found):
        yield from ("", click.style(title, bold=True))
        for topic in findings:
            name = label(topic.label, named=topic.named, bold=True)
            yield f"  {name} {dim(f'#{topic.topic_id}')}  {report_wording.size(topic)}"
            yield from (f"    {line}" for line in drawing.evidence(topic))
    if found.topics:
        yield ""
        yield from _table(found)


def _table(found: results.Report) -> list[str]:
    groups = (f">{clean(drawing.group_name(group)[:_HEADING_LENGTH])}" for group in found.groups)
    rows = (
        [
            dim(str(topic.topic_id)),
            *report_wording.figures(found, topic),
            *(f"{count:,}" if count else dim("·") for count in topic.group_counts),
            dim("".join(f"{clean(above)} > " for above in topic.branch))
            + label(topic.label, named=topic.named),
        ]
        for topic in found.topics
    )
    figures = (f">{heading.lower()}" for heading in report_wording.headings(found))
    return terminal.table([">id", *figures, *groups, ""], rows)
