"""Adds a measure to a tree, to trends or to a report, for the very documents that they count."""

from collections.abc import MutableSequence
from typing import Any

import numpy as np

from topictree import v1
from topictree.engine import times
from topictree.engine.queries import counting
from topictree.engine.queries.counting import Row
from topictree.engine.queries.measure_change import measure_change
from topictree.engine.queries.measures import Measured, Sums
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State

_THEME_RUN = 20_000


def tree(
    state: State, request: v1.GetTreeRequest, response: v1.GetTreeResponse
) -> v1.GetTreeResponse:
    if not (request.measure and response.topics):
        return response
    slots = state.documents.live_slots()
    measured = Measured(state, request.measure, slots, np.zeros_like(slots), 1)
    rows = [Row(it.topic_id, unsorted) for it in response.topics for unsorted in (False, True)]
    fields = measured.figures(measured.of_rows(rows), measured.totals).fields()
    parent_ids = {it.parent_id for it in response.topics}
    for topic, whole, rest in zip(response.topics, fields[::2], fields[1::2], strict=True):
        topic.measure.CopyFrom(v1.Measure(**whole))
        if topic.topic_id in parent_ids:
            topic.unsorted_measure.CopyFrom(v1.Measure(**rest))
    response.topics.sort(key=lambda it: (it.level, *_by_impact(it)))
    response.measure.CopyFrom(measured.summary())
    return response


def trends(
    state: State, request: v1.GetTrendsRequest, response: v1.GetTrendsResponse, now: int
) -> v1.GetTrendsResponse:
    if not request.measure:
        return response
    slots, period_of = _counted(state, request, response, now)
    size = len(response.periods)
    measured = _of_periods(state, request.measure, slots, period_of, response)
    response.measure.CopyFrom(measured.summary())
    _measure_trends(state, measured, response.trends)
    groups = counting.groups(state, slots, request.breakdown)
    for (_, _, members), group in zip(groups, response.groups, strict=False):
        own = Measured(state, request.measure, slots[members], period_of[members], size)
        _measure_trends(state, own, group.trends)
    return response


def report(
    state: State, request: v1.GetReportRequest, response: v1.GetReportResponse, now: int
) -> v1.GetReportResponse:
    if not request.measure:
        return response
    slots, period_of = _counted(state, request, response, now)
    measured = _of_periods(state, request.measure, slots, period_of, response)
    response.measure.CopyFrom(measured.summary(slice(-1, None)))
    if not response.periods:
        return response
    findings = (it for it in (*response.new, *response.rose, *response.fell) if not it.word)
    topics = [*response.topics, *response.reasons, *findings]
    sums = measured.of_rows([Row(it.topic_id, it.unsorted) for it in topics])
    latest = measured.figures(sums[:, -1], measured.totals[-1])
    for topic, fields in zip(topics, latest.fields(), strict=True):
        topic.measure.CopyFrom(v1.Measure(**fields))
    if response.measure.count and measured.totals[:-1, 0].any():
        response.measure_change.CopyFrom(measure_change(state, measured, request.level))
    response.topics.sort(key=_by_impact)
    return response


def _by_impact(row: Any) -> tuple[float, int]:
    return -abs(row.measure.impact), -row.measure.count


def _counted(
    state: State,
    request: v1.GetTrendsRequest | v1.GetReportRequest,
    response: v1.GetTrendsResponse | v1.GetReportResponse,
    now: int,
) -> tuple[Slots, Slots]:
    """The documents of the answer's periods, and each one's period."""
    end = times.from_timestamp(request.end_time) if request.HasField("end_time") else None
    slots, moments = counting.chosen(state, request, end, now)
    period_of = np.full(len(slots), -1)
    if periods := response.periods:
        starts = np.array([it.start_time.ToMicroseconds() for it in periods])
        ends = np.array([it.end_time.ToMicroseconds() for it in periods])
        period_of = starts.searchsorted(moments, "right") - 1
        period_of[moments >= ends[period_of]] = -1
    return slots[period_of >= 0], period_of[period_of >= 0]


def _of_periods(
    state: State,
    name: str,
    slots: Slots,
    period_of: Slots,
    response: v1.GetTrendsResponse | v1.GetReportResponse,
) -> Measured:
    measured = Measured(state, name, slots, period_of, len(response.periods))
    overall = measured.figures(measured.totals, measured.totals)
    for period, fields in zip(response.periods, overall.fields(), strict=True):
        period.measure.CopyFrom(v1.Measure(**fields))
    return measured


def _measure_trends(state: State, measured: Measured, found: MutableSequence[v1.Trend]) -> None:
    if not found:
        return
    if found[0].theme_id:
        sums = _of_themes(state, measured, [it.theme_id for it in found])
    else:
        sums = measured.of_rows([Row(it.topic_id, it.unsorted) for it in found])
    whole = measured.figures(sums.sum(axis=1), measured.totals.sum(axis=0))
    for trend, own, fields in zip(found, sums, whole.fields(), strict=True):
        trend.measure.CopyFrom(v1.Measure(**fields))
        for of_period in measured.figures(own, measured.totals).fields():
            trend.measures.add(**of_period)
    found.sort(key=_by_impact)  # type: ignore[attr-defined]


def _of_themes(state: State, measured: Measured, theme_ids: list[int]) -> Sums:
    """A theme has the documents of its list."""
    order = np.argsort(theme_ids)
    sums = np.zeros((len(theme_ids), *measured.totals.shape))
    for start in range(0, len(measured.slots), _THEME_RUN):
        rows, ids, shares = state.model.theme_shares(measured.slots[start : start + _THEME_RUN])
        kept = (shares >= counting.MIN_THEME_SHARE) & np.isin(ids, theme_ids)
        groups = order[np.searchsorted(theme_ids, ids[kept], sorter=order)]
        sums += measured.sums(start + rows[kept], groups, len(theme_ids))
    return sums
