"""Counts topics and themes over time, and scores how far the latest period stands out."""

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import times
from topictree.engine.queries import counting, periods, subjects
from topictree.engine.queries.counting import Row
from topictree.engine.queries.significance import rising
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State

DEFAULT_PERIODS = 60
MAX_PERIODS = 366
_FEW_STRAYS = 5
_EARLY_STRAY_SHARE = 0.02  # Exports write a missing date as 1970 or 1900, in any number of rows.
_NEAREST_STRAY = 30 * 86_400 * times.SECOND


def get_trends(state: State, request: v1.GetTrendsRequest, now: int) -> v1.GetTrendsResponse:
    subjects.require(state, request.themes)
    rows = _rows(state, request)
    end = times.from_timestamp(request.end_time) if request.HasField("end_time") else None
    slots, moments = counting.chosen(state, request, end, now)
    zone = periods.find_zone(request.time_zone)
    if request.interval or not len(slots):
        calendar = periods.Calendar(request.interval or v1.INTERVAL_DAY, zone)
    else:
        earliest, latest = span_without_strays(np.sort(moments))
        calendar = periods.finest_calendar(earliest, latest, zone, DEFAULT_PERIODS)
        # Periods that suit the rest would, by a stray's date, hold nothing else.
        slots, moments = slots[moments <= latest], moments[moments <= latest]
    response = v1.GetTrendsResponse(revision=state.revision, interval=calendar.interval)
    if not len(slots):
        return response
    most = min(request.period_count or DEFAULT_PERIODS, MAX_PERIODS)
    edges = calendar.edges(int(moments.min()), int(moments.max()), most)
    period_of = np.searchsorted(edges, moments, "right") - 1
    slots, period_of = slots[period_of >= 0], period_of[period_of >= 0]
    totals = np.bincount(period_of, minlength=len(edges) - 1)
    for start, stop, total in zip(edges, edges[1:], totals.tolist(), strict=False):
        response.periods.add(
            start_time=times.to_timestamp(start),
            end_time=times.to_timestamp(stop),
            document_count=total,
            unfinished=stop > (now if end is None else min(now, end)),
            label=calendar.label(start),
        )
    periods.mark_coverage(response.periods, state.documents)
    response.trends.extend(_ranked(state, request.themes, rows, slots, period_of, totals))
    for value, other, members in counting.groups(state, slots, request.breakdown):
        own = np.bincount(period_of[members], minlength=len(totals))
        ranked = _ranked(state, request.themes, rows, slots[members], period_of[members], own)
        response.groups.add(value=value, other=other, document_counts=own.tolist(), trends=ranked)
    return response


def _rows(state: State, request: v1.GetTrendsRequest) -> list[Row]:
    """Those of themes have their ids in the place of topics'."""
    if request.ids:
        find = subjects.theme_id if request.themes else subjects.topic_id
        return sorted({Row(find(state, asked)) for asked in set(request.ids)})
    if request.themes:
        return sorted(Row(theme.theme_id) for theme in state.model.themes())
    return counting.rows_of_level(state, request.level)


def span_without_strays(moments: NDArray[np.int64]) -> tuple[int, int]:
    """Of sorted dates. Strays are a few that lie further from the rest than those lie apart."""
    late = min(len(moments) // 5, _FEW_STRAYS)  # Any more are a stream that has started again.
    early = max(late, int(len(moments) * _EARLY_STRAY_SHARE))
    first, last = moments[[early, -1 - late]].tolist()
    reach = max(last - first, _NEAREST_STRAY)
    start, stop = moments.searchsorted([first - reach, last + reach + 1])
    return int(moments[start]), int(moments[stop - 1])


def _ranked(
    state: State, themes: bool, rows: list[Row], slots: Slots, period_of: Slots, totals: Slots
) -> list[v1.Trend]:
    ids = [row.topic_id for row in rows]
    if themes:
        labels = list(map(state.theme_labels(ids).__getitem__, ids))
        counts, parts = counting.count_themes(state, ids, slots, period_of, len(totals))
    else:
        labels = counting.row_labels(state, rows)
        counts = parts = counting.count_topics(state, rows, slots, period_of, len(totals))
    expected, scores = rising(counts, totals.astype(float))
    return [
        v1.Trend(
            topic_id=0 if themes else ids[row],
            theme_id=ids[row] if themes else 0,
            label=labels[row][0],
            named=labels[row][1],
            unsorted=rows[row].unsorted,
            counts=counts[row].tolist(),
            shares=(parts[row] / np.maximum(totals, 1)).tolist(),
            expected_count=expected[row],
            score=scores[row],
        )
        for row in np.argsort(-scores, kind="stable").tolist()
        if counts[row].any() or not rows[row].unsorted
    ]
