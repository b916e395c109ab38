"""What a report says, alike as text and as a page."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from topictree import results
from topictree.cli import measures
from topictree.cli.terminal import count
from topictree.client.conditions import conditions

REASONS, FINDINGS, OTHERS, ALL = "Largest reasons", "What changed", "All others", "All documents"
NOTE = (
    "Usual is what a topic would have if it had kept pace with the rest since the periods before."
)
_NAMED_FIRST = 3
_VERBS = {"New": "is new, with", "Rose": "has", "Fell": "has only"}


class Scope(NamedTuple):
    """What was asked for."""

    collection: str
    time_zone: str
    source: str | None
    metadata: Sequence[str]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.time_zone or "UTC"))

    @property
    def narrowing(self) -> str:
        """The words that follow a count of documents."""
        return " with " + " and ".join(filters) if (filters := list(_filters(self))) else ""


def title(report: results.Report | results.Explanation, scope: Scope) -> str:
    if not report.periods:
        return scope.collection
    period = report.periods[-1]
    start, end = scope.local(period.start_time), scope.local(period.end_time)
    if start.time() == end.time() == time():
        span = dict.fromkeys([str(start.date()), str(end.date() - timedelta(days=1))])
    else:
        span = dict.fromkeys(f"{moment:%Y-%m-%d %H:%M}" for moment in (start, end))
    return f"{scope.collection}: {' to '.join(span)} ({scope.time_zone or 'UTC'})"


def summary(report: results.Report, scope: Scope) -> list[str]:
    """The sentences that open it."""
    if not report.periods:
        return ["No documents to count."]
    measured = measures.report_sentences(report)
    return [*_volume(report, scope), *measured, *_largest(report), *_changes(report)]


def _volume(report: results.Report, scope: Scope) -> Iterator[str]:
    *earlier, period = report.periods
    text = count(period.document_count, "document") + scope.narrowing
    text += " so far" * period.unfinished
    if not is_compared(report):
        yield f"{text}. There are none just before to compare with."
    else:
        before = _listed([f"{it.document_count:,}" for it in earlier])
        yield f"{text}, after {before} in the period{'s' * (len(earlier) > 1)} before."
    yield from coverage(report.periods, scope)


def coverage(periods: Sequence[results.Period], scope: Scope) -> Iterator[str]:
    for it in periods:
        edges = ("begin", it.covered_start_time), ("end", it.covered_end_time)
        if ends := [f"{verb} on {scope.local(at):%Y-%m-%d at %H:%M}" for verb, at in edges if at]:
            which = "This period" if it is periods[-1] else "The earliest period"
            yield f"{which} is only partly covered: the documents {_listed(ends)}."
        elif it.unfinished and it is periods[-1]:
            yield "This period is only partly covered: it is not over."


def _largest(report: results.Report) -> Iterator[str]:
    if reasons := [f"“{it.label}” ({it.share:.0%})" for it in report.reasons[:_NAMED_FIRST]]:
        yield f"The largest {'reasons are' if reasons[1:] else 'reason is'} {_listed(reasons)}."


def _changes(report: results.Report) -> Iterator[str]:
    for kind, topic in findings(report)[:_NAMED_FIRST]:
        yield f"“{topic.headline}” {_VERBS[kind]} {size(topic)}."
    moved = [
        it for it in report.reasons if measures.is_clear(it.score) and not _is_told(report, it)
    ]
    for sign, side in (1, "above"), (-1, "below"):
        if own := [f"“{it.label}” ({_change(it)})" for it in moved if sign * it.score > 0]:
            verb = "are" if own[1:] else "is"
            yield f"Of the largest reasons, {_listed(own)} {verb} clearly {side} usual."
    if is_compared(report) and not moved and not findings(report):
        yield "No single subject rose or fell by more than chance would explain."


def _is_told(report: results.Report, reason: results.ReportedTopic) -> bool:
    """Whether a finding is the topic itself, or lies above or below it."""
    path = [*reason.branch, reason.label]
    paths = ([*it.branch, it.label] for _, it in findings(report))
    return any(it[: len(path)] == path[: len(it)] for it in paths)


def _change(topic: results.ReportedTopic) -> str:
    change = topic.document_count - round(topic.expected_count)
    return f"{change:+,}" if change else "0"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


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


def _concerned(topic: results.ReportedTopic) -> float:
    return abs(topic.document_count - topic.expected_count)


def findings(report: results.Report) -> list[tuple[str, results.ReportedTopic]]:
    """Each after its kind. Those that concern the most documents come first."""
    kinds = ("New", report.new), ("Rose", report.rose), ("Fell", report.fell)
    pairs = [(kind, topic) for kind, topics in kinds for topic in topics]
    return sorted(pairs, key=lambda pair: -_concerned(pair[1]))


def size(topic: results.ReportedTopic) -> str:
    own = f"{count(topic.document_count, 'document')} ({topic.share:.1%})"
    return f"{own}, {usual(topic.expected_count)}"


def place(topic: results.ReportedTopic) -> str:
    """What comes before a finding's path."""
    if topic.word:
        return f"All that say “{topic.word}”, most often in topic {topic.topic_id}"
    return f"Topic {topic.topic_id}"


def usual(expected_count: float) -> str:
    return f"where {f'{expected_count:,.0f}' if expected_count >= 0.5 else 'none'} would be usual"


def _width(report: results.Report) -> int:
    return 4 if is_compared(report) else 2


def headings(report: results.Report) -> list[str]:
    measured = ["Mean", "95% interval", "Impact"] if report.measure else []
    return ["Documents", "Share", "Usual", "Change"][: _width(report)] + measured


def figures(report: results.Report, topic: results.ReportedTopic) -> list[str]:
    own, expected = [f"{topic.document_count:,}", f"{topic.share:.1%}"], round(topic.expected_count)
    measured = measures.Wording(report.measure).cells(topic.measure)[1:] if report.measure else []
    return [*own, f"{expected:,}", _change(topic)][: _width(report)] + measured


def has_others(report: results.Report) -> bool:
    return sum(it.document_count for it in report.reasons) < report.periods[-1].document_count


def rest(report: results.Report, topics: Sequence[results.ReportedTopic]) -> list[str]:
    """The figures of the period's documents that are in none of these."""
    total = report.periods[-1].document_count
    left = total - sum(topic.document_count for topic in topics)
    return [f"{left:,}", f"{left / max(total, 1):.1%}", *[""] * (len(headings(report)) - 2)]
