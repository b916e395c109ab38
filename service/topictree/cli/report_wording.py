"""What a report says, alike as text and as a page."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topictree import results
from topictree.cli.terminal import count


class Scope(NamedTuple):
    """What was asked for."""

    collection: str
    time_zone: str
    source: str | None
    metadata: Mapping[str, str]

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
    pairs = [*([] if scope.source is None else [("source", scope.source)]), *scope.metadata.items()]
    text = count(period.document_count, "document")
    if pairs:
        text += " with " + " and ".join(f"{key} {value}" for key, value in pairs)
    if period.unfinished:
        text += " so far"
    if not is_compared(report):
        return f"{text}. There are none just before to compare with."
    before = ", ".join(f"{it.document_count:,}" for it in earlier)
    text += f", after {before} in the period{'s' * (len(earlier) > 1)} before."
    return text if sections(report) else f"{text} No topic rose or fell by more than chance."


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
