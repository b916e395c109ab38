"""Counts topics and themes over time, and scores how far the latest period stands out."""

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import times
from topictree.engine.queries import periods, subjects
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State

_DEFAULT_PERIODS = 60
_MAX_PERIODS = 366
_THEME_RUN = 20_000
_FEW_STRAYS = 5
_EARLY_STRAY_SHARE = 0.02  # Exports write a missing date as 1970 or 1900, in any number of rows.
_NEAREST_STRAY = 30 * 86_400 * times.SECOND
Counts = NDArray[np.float64]


def get_trends(state: State, request: v1.GetTrendsRequest, now: int) -> v1.GetTrendsResponse:
    subjects.require(state, request.themes)
    subject_ids = _subjects(state, request)
    end = times.from_timestamp(request.end_time) if request.HasField("end_time") else None
    slots, moments = _documents(state, request, end)
    if end is None:
        # The writer's clock may be ahead of this one, and no arrival lies in the future.
        past = moments <= max(now, state.position.time)
        if past.any():
            slots, moments = slots[past], moments[past]
    zone = periods.find_zone(request.time_zone)
    if request.interval or not len(slots):
        calendar = periods.Calendar(request.interval or v1.INTERVAL_DAY, zone)
    else:
        earliest, latest = _span_without_strays(moments)
        calendar = periods.finest_calendar(earliest, latest, zone, _DEFAULT_PERIODS)
        # Periods that suit the rest would, by a stray's date, hold nothing else.
        slots, moments = slots[moments <= latest], moments[moments <= latest]
    response = v1.GetTrendsResponse(revision=state.revision, interval=calendar.interval)
    if not len(slots):
        return response
    most = min(request.period_count or _DEFAULT_PERIODS, _MAX_PERIODS)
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
    count = _count_themes if request.themes else _count_topics
    counts = count(state, subject_ids, slots, period_of, len(totals))
    response.trends.extend(
        _ranked(state, request.themes, subject_ids, counts, totals.astype(float))
    )
    return response


def _subjects(state: State, request: v1.GetTrendsRequest) -> list[int]:
    if request.ids:
        find = subjects.theme_id if request.themes else subjects.topic_id
        return sorted({find(state, asked) for asked in set(request.ids)})
    if request.themes:
        return sorted(theme.theme_id for theme in state.model.themes())
    deepest = state.settings.depth - 1
    level = min(request.level or deepest, deepest)
    return sorted(topic.topic_id for topic in state.topics().values() if topic.level == level)


def _documents(
    state: State, request: v1.GetTrendsRequest, end: int | None
) -> tuple[Slots, NDArray[np.int64]]:
    table = state.documents
    slots = table.live_slots()
    if request.HasField("source"):
        slots = slots[table.rows["source"][slots] == table.sources.find(request.source)]
    moments = table.times(slots)
    return (slots, moments) if end is None else (slots[moments < end], moments[moments < end])


def _span_without_strays(moments: NDArray[np.int64]) -> tuple[int, int]:
    """Strays are a few dates that lie further from the rest than those lie from each other."""
    late = min(len(moments) // 5, _FEW_STRAYS)  # Any more are a stream that has started again.
    early = max(late, int(len(moments) * _EARLY_STRAY_SHARE))
    ranks = [early, len(moments) - 1 - late]
    first, last = np.partition(moments, ranks)[ranks].tolist()
    reach = max(last - first, _NEAREST_STRAY)
    usual = moments[(moments >= first - reach) & (moments <= last + reach)]
    return int(usual.min()), int(usual.max())


def _tally(
    known_ids: list[int],
    ids: NDArray[np.int64],
    period_of: Slots,
    weights: Counts | None,
    size: int,
) -> Counts:
    """A row of counts by period for each of the sorted known ids. Other ids are left out."""
    rows = np.where(np.isin(ids, known_ids), np.searchsorted(known_ids, ids), len(known_ids))
    cells = np.bincount(rows * size + period_of, weights, (len(known_ids) + 1) * size)
    return cells.reshape(-1, size)[:-1].astype(float)


def _count_topics(
    state: State, topic_ids: list[int], slots: Slots, period_of: Slots, size: int
) -> Counts:
    topics = state.topics()
    every = sorted(topics)
    rows = dict(
        zip(
            every,
            _tally(every, subjects.leaf_ids(state)[slots], period_of, None, size),
            strict=True,
        )
    )
    for topic in reversed(topics.values()):
        if topic.parent_id:
            rows[topic.parent_id] += rows[topic.topic_id]
    return np.array([rows[topic_id] for topic_id in topic_ids]).reshape(-1, size)


def _count_themes(
    state: State, theme_ids: list[int], slots: Slots, period_of: Slots, size: int
) -> Counts:
    counts = np.zeros((len(theme_ids), size))
    # Sums of shares are rounded, so they are taken in order of arrival and not of slot.
    order = state.documents.rows["serial"][slots].argsort()
    for start in range(0, len(order), _THEME_RUN):
        run = order[start : start + _THEME_RUN]
        rows, ids, shares = state.model.theme_shares(slots[run])
        counts += _tally(theme_ids, ids, period_of[run][rows], shares, size)
    return counts


def _ranked(
    state: State, themes: bool, ids: list[int], counts: Counts, totals: Counts
) -> list[v1.Trend]:
    labels = state.theme_labels(ids) if themes else state.topic_labels(ids)
    expected, scores = rising(counts, totals)
    return [
        v1.Trend(
            topic_id=0 if themes else ids[row],
            theme_id=ids[row] if themes else 0,
            label=labels[ids[row]][0],
            named=labels[ids[row]][1],
            counts=counts[row].tolist(),
            shares=(counts[row] / np.maximum(totals, 1)).tolist(),
            expected_count=expected[row],
            score=scores[row],
        )
        for row in np.argsort(-scores, kind="stable").tolist()
    ]


def rising(counts: Counts, totals: Counts) -> tuple[Counts, Counts]:
    """For each row, the count expected in the last period, and the score of the actual one.

    The score is the signed root of the likelihood-ratio statistic for "the share is what it was",
    which stays near a standard normal at small counts. It is scaled down for a subject whose share
    swung by more than chance in the earlier periods too.
    """
    latest, total = counts[:, -1], totals[-1]
    past, past_totals = counts[:, :-1][:, totals[:-1] > 0], totals[:-1][totals[:-1] > 0]
    if not len(past_totals):
        return latest, np.zeros(len(counts))
    before, total_before = past.sum(axis=1), past_totals.sum()
    usual = before / total_before
    pooled = (before + latest) / (total_before + total)
    statistic = _deviance(latest, total, pooled) + _deviance(before, total_before, pooled)
    swings = _deviance(past, past_totals, usual[:, None]).sum(axis=1)
    dispersion = np.maximum(swings / max(len(past_totals) - 1, 1), 1)
    return usual * total, np.sign(latest - usual * total) * np.sqrt(statistic / dispersion)


def _deviance(count: Counts, total: Counts | float, rate: Counts) -> Counts:
    """Twice the log of how much likelier a binomial count is at its own rate than at this one."""
    deviance = np.zeros(count.shape)
    for seen, expected in (count, total * rate), (total - count, total * (1 - rate)):
        deviance += 2 * seen * np.log(np.maximum(seen, 1e-12) / np.maximum(expected, 1e-12))
    return np.maximum(deviance, 0)
