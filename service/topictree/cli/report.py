"""The report command, and a report as text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from topictree import results
from topictree.cli import drawing, measures, report_wording, terminal
from topictree.cli.filters import (
    breakdown_option,
    check_period,
    examples_option,
    period_options,
    warn_if_unused,
)
from topictree.cli.report_page import report_page
from topictree.cli.session import NEW_FILE, WHOLE_NUMBER, Session, in_session, option
from topictree.cli.terminal import clean, dim, label

_HEADING_LENGTH = 16


@click.command()
@period_options
@breakdown_option
@option("--level", type=WHOLE_NUMBER, default=0, metavar="N", help="Count this level, not leaves.")
@measures.measure_option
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
    check_period(by, same_names)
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
    if parts := measures.parts_table(found):
        title, (_, *headings), rows = parts
        yield from _heading(clean(title))
        columns = [*(f">{it.lower()}" for it in headings), ""]
        yield from terminal.table(columns, ([*figures, clean(name)] for name, *figures in rows))
    if found.reasons:
        yield from _heading(report_wording.REASONS)
        yield from _reasons(found)
    if findings := report_wording.findings(found):
        yield from _heading(report_wording.FINDINGS)
    for kind, topic in findings:
        headline = label(f"{kind}: {topic.headline}", named=False, bold=True)
        yield f"  {headline}  {report_wording.size(topic)}"
        yield f"    {report_wording.place(topic)}: {drawing.whole_path(topic)}"
        yield from (f"    {line}" for line in drawing.evidence(topic))
    if found.topics:
        yield from _heading("All topics")
        yield from _table(found)
    if report_wording.is_compared(found):
        yield from ("", dim(report_wording.NOTE))
    yield from map(dim, measures.impact_note(found.measure))


def _heading(title: str) -> list[str]:
    return ["", click.style(title, bold=True)]


def _columns(found: results.Report) -> list[str]:
    return [">id", *(f">{heading.lower()}" for heading in report_wording.headings(found))]


def _figures(found: results.Report, topic: results.ReportedTopic) -> list[str]:
    return [dim(str(topic.topic_id)), *report_wording.figures(found, topic)]


def _reasons(found: results.Report) -> list[str]:
    rows = [[*_figures(found, it), label(it.label, named=it.named)] for it in found.reasons]
    if report_wording.has_others(found):
        rows.append(["", *report_wording.rest(found, found.reasons), dim(report_wording.OTHERS)])
    return terminal.table([*_columns(found), ""], rows)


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
