"""Cuts time into the hours, days, weeks, months or years of a time zone."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from topictree import v1
from topictree.errors import InvalidArgumentError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_HOUR = 3_600_000_000
# For each interval: a length that no period of it exceeds and no two fall short of, and its label.
_INTERVALS = {
    v1.INTERVAL_HOUR: (_HOUR, "%Y-%m-%d %H:%M"),
    v1.INTERVAL_DAY: (27 * _HOUR, "%Y-%m-%d"),
    v1.INTERVAL_WEEK: (8 * 24 * _HOUR, "%Y-%m-%d"),
    v1.INTERVAL_MONTH: (32 * 24 * _HOUR, "%Y-%m"),
    v1.INTERVAL_YEAR: (367 * 24 * _HOUR, "%Y"),
}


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
