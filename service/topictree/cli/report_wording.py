"""What a report says, alike as text and as a page."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topictree import results
from topictree.cli.terminal import count
from topictree.client.conditions import conditions


class Scope(NamedTuple):
    """What was asked for."""

    collection: str
    time_zone: str
    source: str | None
    metadata: Sequence[str]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.time_zone or "UTC"))


def title(report: results.Report, scope: Scope) -> str:
    if not report.periods:
        return scope.collection
    period = report.periods[-1]
    start, end = scope.local(period.start_time), scope.local(period.end_time)
    if start.time() == end.time() == time():
        span = dict.fromkeys([str(start.date()), str(end.date() - timedelta(days=1))])
    else:
        span = dict.fromkeys(f"{moment:%Y-%m-%d %H:%M}" for moment in (start, end))
    return f"{scope.collection}: {' to '.join(span)} ({scope.time_zone or 'UTC'})"


def summary(report: results.Report, scope: Scope) -> str:
    if not report.periods:
        return "No documents to count."
    *earlier, period = report.periods
    text = count(period.document_count, "document")
    if filters := list(_filters(scope)):
        text += " with " + " and ".join(filters)
    if period.unfinished:
        text += " so far"
    if not is_compared(report):
        return f"{text}. There are none just before to compare with."
    before = ", ".join(f"{it.document_count:,}" for it in earlier)
    text += f", after {before} in the period{'s' * (len(earlier) > 1)} before."
    return text if sections(report) else f"{text} No topic rose or fell by more than chance."


def _filters(scope: Scope) -> Iterator[str]:
    if scope.source is not None:
        yield f"source {scope.source}"
    asked = conditions(scope.metadata)
    for key in dict.fromkeys(it.key for it in asked):
        own = [it for it in asked if it.key == key]
        bounds = " and ".join(f"{it.operator} {it.value}" for it in own if it.operator[0] in "<>")
        either = [it.value or "empty" for it in own if it.operator == "="]
        if either or bounds:
            yield f"{key} {' or '.join(filter(None, [*either, bounds]))}"
        yield from (f"{key} not {it.value or 'empty'}" for it in own if it.operator == "!=")


def is_compared(report: results.Report) -> bool:
    return any(period.document_count for period in report.periods[:-1])


def sections(report: results.Report) -> list[tuple[str, list[results.ReportedTopic]]]:
    named = ("New", report.new), ("Rose", report.rose), ("Fell", report.fell)
    return [(name, findings) for name, findings in named if findings]


def size(topic: results.ReportedTopic) -> str:
    own = f"{count(topic.document_count, 'document')} ({topic.share:.1%})"
    return f"{own}, {usual(topic.expected_count)}"


def usual(expected_count: float) -> str:
    return f"where {f'{expected_count:,.0f}' if expected_count >= 0.5 else 'none'} would be usual"


def headings(report: results.Report) -> list[str]:
    return ["Documents", "Share", "Usual", "Score"][: 4 if is_compared(report) else 2]


def figures(report: results.Report, topic: results.ReportedTopic) -> list[str]:
    own = [f"{topic.document_count:,}", f"{topic.share:.1%}"]
    compared = [f"{topic.expected_count:,.0f}", f"{topic.score:+z.1f}"]
    return own + compared if is_compared(report) else own
