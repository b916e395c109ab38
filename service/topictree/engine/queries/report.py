"""Sums up one period against the four before it: what is new, what rose and what fell."""

from datetime import tzinfo
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.queries import counting, periods, subjects
from topictree.engine.queries.counting import Row
from topictree.engine.queries.gist import Gist
from topictree.engine.queries.significance import Counts, rising
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError

_PERIODS = 5
_LEAST_SCORE = 3
_MOST_FINDINGS = 10
_EXAMPLES = 3
_NEW_SHARE = 0.75  # Of a new topic's documents so far, the period has at least this.


def get_report(state: State, request: v1.GetReportRequest, now: int) -> v1.GetReportResponse:
    subjects.require(state, themes=False)
    response = v1.GetReportResponse(revision=state.revision)
    slots, period_of = _divide(state, request, now, response)
    if not response.periods:
        return response
    size = len(response.periods)
    counted = counting.rows_of_level(state, request.level)
    # The first column is for all that is older than the periods.
    ever = counting.count_topics(state, counted, slots, period_of + 1, size + 1)
    totals = np.array([period.document_count for period in response.periods], float)
    rows = _rows(state, counted, ever[:, 1:], totals)
    latest, earlier = slots[period_of == size - 1], slots[(period_of >= 0) & (period_of < size - 1)]
    _break_down(state, request.breakdown, latest, rows, response)
    response.topics.extend(
        sorted((row for row in rows if any(row.counts)), key=lambda row: -row.document_count)
    )
    for row, count in sorted(zip(rows, ever.sum(axis=1), strict=True), key=lambda it: -it[0].score):
        if row.score >= _LEAST_SCORE:
            sudden = row.document_count >= _NEW_SHARE * max(count, 1) + row.expected_count
            (response.new if sudden else response.rose).append(row)
        elif row.score <= -_LEAST_SCORE:
            response.fell.insert(0, row)
    for findings in response.new, response.rose, response.fell:
        del findings[_MOST_FINDINGS:]
    examples = checks.amount(request, "example_count", _EXAMPLES)
    _illustrate(state, [*response.new, *response.rose], latest, earlier, examples)
    _illustrate(state, list(response.fell), earlier, latest, examples)
    return response


def _divide(
    state: State, request: v1.GetReportRequest, now: int, response: v1.GetReportResponse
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
    return slots, period_of


def _equal_spans(start: int, end: int, earliest: int) -> list[int]:
    edges = [start, end]
    while edges[0] > earliest and len(edges) <= _PERIODS:
        edges.insert(0, max(edges[0] - (end - start), times.EARLIEST))
    return edges


def _span_labels(edges: list[int], zone: tzinfo) -> list[str]:
    days, hours = (periods.Calendar(it, zone) for it in (v1.INTERVAL_DAY, v1.INTERVAL_HOUR))
    return [(days if days.start_of(edge) == edge else hours).label(edge) for edge in edges]


def _rows(
    state: State, counted: list[Row], counts: Counts, totals: Counts
) -> list[v1.ReportedTopic]:
    topics, rows = state.topics(), []
    labels = state.topic_labels(topics)
    for (topic_id, unsorted), (label, named), own, expected, score in zip(
        counted,
        counting.row_labels(state, counted),
        counts,
        *_standing_out(counts, totals),
        strict=True,
    ):
        row = v1.ReportedTopic(
            topic_id=topic_id,
            unsorted=unsorted,
            label=label,
            named=named,
            document_count=int(own[-1]),
            share=own[-1] / max(totals[-1], 1),
            expected_count=expected,
            score=score,
            counts=own.astype(int).tolist(),
        )
        above = topics[topic_id]
        while above.level > 1:
            above = topics[above.parent_id]
            row.branch.insert(0, labels[above.topic_id][0])
        rows.append(row)
    return rows


def _standing_out(counts: Counts, totals: Counts) -> tuple[Counts, Counts]:
    """`rising`, with each topic that stands out taken from the totals before the rest is judged."""
    expected, scores = np.zeros((2, len(counts)))
    rest = np.arange(len(counts))
    while len(rest):
        expected[rest], scores[rest] = rising(counts[rest], totals)
        clearest = rest[np.abs(scores[rest]).argmax()]
        if abs(scores[clearest]) < _LEAST_SCORE:
            break
        rest, totals = rest[rest != clearest], totals - counts[clearest]
    return expected, scores


def _break_down(
    state: State,
    breakdown: str,
    slots: Slots,
    rows: list[v1.ReportedTopic],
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
        counted = [Row(row.topic_id, row.unsorted) for row in rows]
        counts = counting.count_topics(state, counted, slots, group_of, len(groups))
        for row, own in zip(rows, counts.astype(int).tolist(), strict=True):
            row.group_counts.extend(own)


def _illustrate(
    state: State, findings: list[v1.ReportedTopic], slots: Slots, background: Slots, examples: int
) -> None:
    if not findings:
        return
    gist = Gist(state, background)
    leaves: NDArray[np.int64] = subjects.leaf_ids(state)[slots]
    for finding in findings:
        ends = [finding.topic_id] if finding.unsorted else subjects.subtree(state, finding.topic_id)
        gist.describe(finding, slots[np.isin(leaves, ends)], examples)
