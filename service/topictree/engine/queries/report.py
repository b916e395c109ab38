"""Sums up one period against the four before it: its findings, reasons and table."""

import copy
from datetime import tzinfo
from itertools import pairwise

import numpy as np

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.queries import counting, periods, subjects
from topictree.engine.queries.comparison import Comparison
from topictree.engine.queries.counting import Row
from topictree.engine.queries.findings import Finder
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError

_PERIODS = 5
_EXAMPLES = 3


def get_report(state: State, request: v1.GetReportRequest, now: int) -> v1.GetReportResponse:
    subjects.require(state, themes=False)
    response = v1.GetReportResponse(revision=state.revision)
    slots, period_of = divide(state, request, now, response)
    if not response.periods:
        return response
    compared = Comparison(state, slots, period_of, len(response.periods))
    table = [it for it in counting.rows_of_level(state, request.level) if compared.counts(it).any()]
    response.topics.extend(sorted(map(compared.reported, table), key=lambda it: -it.document_count))
    finder = Finder(state, compared, table, fixed=bool(request.level))
    finder.add_findings(response, checks.amount(request, "example_count", _EXAMPLES))
    response.reasons.extend(finder.reasons())
    _break_down(state, request.breakdown, compared.latest, finder.with_word, response)
    return response


def divide(
    state: State,
    request: v1.GetReportRequest | v1.ExplainTopicRequest,
    now: int,
    response: v1.GetReportResponse | v1.ExplainTopicResponse,
) -> tuple[Slots, Slots]:
    """Adds the periods. Gives the documents to count and each one's period: -1 if it is older."""
    zone = periods.find_zone(request.time_zone)
    calendar = periods.Calendar(request.interval or v1.INTERVAL_WEEK, zone)
    end = times.from_timestamp(request.end_time) if request.HasField("end_time") else None
    start = times.from_timestamp(request.start_time) if request.HasField("start_time") else None
    if start is not None and (request.interval or request.finished):
        message = "a report with a start of its own has no period of the calendar: give only one"
        raise InvalidArgumentError("INVALID_TIME", message)
    if start is not None and end is not None and end <= start:
        raise InvalidArgumentError("INVALID_TIME", "a report must start before it ends")
    horizon = now if end is None else min(now, end)
    slots, moments = counting.chosen(
        state, request, calendar.start_of(horizon) if request.finished else end, now
    )
    if not len(slots):
        return slots, slots
    earliest, latest = int(moments.min()), int(moments.max())
    if start is None:
        edges = calendar.edges(earliest, latest, _PERIODS)
        labels = list(map(calendar.label, edges))
    else:
        edges = _equal_spans(start, max(latest, start) + 1 if end is None else end, earliest)
        labels = _span_labels(edges, zone)
    period_of = np.searchsorted(edges, moments, "right") - 1
    totals = np.bincount(period_of + 1, minlength=len(edges))[1:].tolist()
    for (first, stop), label, total in zip(pairwise(edges), labels, totals, strict=False):
        response.periods.add(
            start_time=times.to_timestamp(first),
            end_time=times.to_timestamp(stop),
            document_count=total,
            unfinished=stop > horizon,
            label=label,
        )
    periods.mark_coverage(response.periods, state.documents)
    if request.finished and response.periods[-1].HasField("covered_end_time") and len(totals) > 1:
        earlier = copy.copy(request)
        earlier.finished = False
        earlier.end_time.CopyFrom(response.periods[-1].start_time)
        del response.periods[:]
        return divide(state, earlier, now, response)
    return slots, period_of


def _equal_spans(start: int, end: int, earliest: int) -> list[int]:
    edges = [start, end]
    while edges[0] > earliest and len(edges) <= _PERIODS:
        edges.insert(0, max(edges[0] - (end - start), times.EARLIEST))
    return edges


def _span_labels(edges: list[int], zone: tzinfo) -> list[str]:
    days, hours = (periods.Calendar(it, zone) for it in (v1.INTERVAL_DAY, v1.INTERVAL_HOUR))
    return [(days if days.start_of(edge) == edge else hours).label(edge) for edge in edges]


def _break_down(
    state: State,
    breakdown: str,
    slots: Slots,
    with_word: dict[str, Slots],
    response: v1.GetReportResponse,
) -> None:
    groups = counting.groups(state, slots, breakdown or "source")
    if not breakdown and len(groups) < 2:
        return
    response.breakdown = breakdown or "source"
    group_of = np.zeros(len(slots), np.int64)
    for number, (value, other, members) in enumerate(groups):
        response.groups.add(value=value, other=other, document_count=int(members.sum()))
        group_of[members] = number
    if groups:
        rows = [*response.topics, *response.reasons, *response.new, *response.rose, *response.fell]
        counted = [Row(row.topic_id, row.unsorted) for row in rows]
        counts = counting.count_topics(state, counted, slots, group_of, len(groups))
        for row, own in zip(rows, counts.astype(int), strict=True):
            if row.word:
                own[:] = np.bincount(group_of[np.isin(slots, with_word[row.word])], None, len(own))
            row.group_counts.extend(own.tolist())
