"""Cuts time into the hours, days, weeks, months or years of a time zone."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import times
from topictree.engine.state.documents import DocumentTable
from topictree.errors import InvalidArgumentError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_HOUR = 3_600_000_000
_DAY = 24 * _HOUR
# For each interval: a length that no period of it exceeds and no two fall short of, and its label.
_INTERVALS = {
    v1.INTERVAL_HOUR: (_HOUR, "%Y-%m-%d %H:%M"),
    v1.INTERVAL_DAY: (27 * _HOUR, "%Y-%m-%d"),
    v1.INTERVAL_WEEK: (8 * 24 * _HOUR, "%Y-%m-%d"),
    v1.INTERVAL_MONTH: (32 * 24 * _HOUR, "%Y-%m"),
    v1.INTERVAL_YEAR: (367 * 24 * _HOUR, "%Y"),
}
_NEIGHBOURS = 5  # So many periods show how long a usual silence is.
_SLACK = 0.05  # Of a period.


def find_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name) if name not in ("", "UTC") else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        message = f"{name[:80]!r} is not a time zone: give a name such as Europe/Paris"
        raise InvalidArgumentError("INVALID_TIME_ZONE", message) from error


class Calendar:
    def __init__(self, interval: v1.Interval.ValueType, zone: tzinfo) -> None:
        if interval not in _INTERVALS:
            raise InvalidArgumentError("INVALID_INTERVAL", f"there is no interval {interval}")
        self.interval = interval
        self._zone = zone
        self._longest, self._format = _INTERVALS[interval]

    def _local(self, moment: int) -> datetime:
        return (_EPOCH + moment * _MICROSECOND).astimezone(self._zone)

    def start_of(self, moment: int) -> int:
        local = self._local(moment).replace(minute=0, second=0, microsecond=0)
        if self.interval != v1.INTERVAL_HOUR:
            local = local.replace(hour=0, fold=0)
        if self.interval == v1.INTERVAL_WEEK:
            local -= timedelta(days=local.weekday())
        elif self.interval == v1.INTERVAL_MONTH:
            local = local.replace(day=1)
        elif self.interval == v1.INTERVAL_YEAR:
            local = local.replace(month=1, day=1)
        return min((local - _EPOCH) // _MICROSECOND, moment)

    def edges(self, earliest: int, latest: int, most: int) -> list[int]:
        """The starts of the last `most` periods that cover these moments, and then the end."""
        starts = [self.start_of(latest)]
        end = max(self.start_of(starts[0] + self._longest), latest + 1)
        while starts[-1] > earliest and len(starts) < most:
            starts.append(self.start_of(starts[-1] - 1))
        return [*reversed(starts), end]

    def label(self, start: int) -> str:
        return self._local(start).strftime(self._format)


def finest_calendar(earliest: int, latest: int, zone: tzinfo, most: int) -> Calendar:
    """The one that covers these moments with at most so many periods, or else years."""
    for interval in _INTERVALS:
        calendar = Calendar(interval, zone)
        if calendar.edges(earliest, latest, most)[0] <= earliest:
            break
    return calendar


def mark_coverage(periods: Sequence[v1.Period], table: DocumentTable) -> None:
    """Notes if the collection's documents begin well into the first period, or end in the last.

    A silence that is no longer than others nearby, such as a weekend, is no lack of documents.
    Among three periods or more, the longest of those may be a holiday, and is not counted.
    """
    moments = table.all_times()
    edges = [it.start_time.ToMicroseconds() for it in periods]
    edges.append(periods[-1].end_time.ToMicroseconds())
    if (first := _late_start(moments, edges)) is not None:
        periods[0].covered_start_time.CopyFrom(times.to_timestamp(first))
    # An end is a start with time running backwards, and a period's end is not in it.
    if (last := _late_start(-moments, [1 - edge for edge in reversed(edges)])) is not None:
        periods[-1].covered_end_time.CopyFrom(times.to_timestamp(-last))


def _late_start(moments: NDArray[np.int64], edges: list[int]) -> int | None:
    start, length = edges[0], edges[1] - edges[0]
    near = moments[(moments >= start - length) & (moments < edges[: _NEIGHBOURS + 1][-1])]
    if not len(near) or not start < near.min() < edges[1]:
        return None
    near.sort()
    silences = np.diff(near)
    # Times that are all the same time of day are dates, and each stands for a whole day.
    least = 0 if (silences % _DAY).any() else _DAY
    usual = np.sort(silences[silences <= length])[: -1 if edges[3:] else None].max(initial=least)
    return int(near[0]) if near[0] - start > usual + _SLACK * length else None
