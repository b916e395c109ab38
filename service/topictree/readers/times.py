"""Reads the usual spellings of a date and time, and refuses to guess."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from topictree.readers.exports import is_spreadsheet_error
from topictree.readers.results import ReadError

_BLANKS = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"])
_NUMBER = re.compile(r"-?(\d+)(?:\.\d*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[./年-] ?(\d\d?) ?[./月-] ?(\d\d?)(?!\d)[日.]?(.*)")
_MONTH_NAME = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
# Left in, it would make dateutil turn the sign of the offset round, as POSIX does.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=[+-]\d{4}) \(.*\)$")
# The names that mail headers may use (RFC 5322), and two more that mean only one thing.
_ZONE_HOURS = {
    **{"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "CET": 1, "CEST": 2},
}
_CALENDAR_FORMATS = {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 80


class AmbiguousDateError(Exception):
    """The day and the month could be either way round."""


class TimeParser:
    """Parses one file's times. A date that fits only one order settles it for all the others."""

    def __init__(self, order: str | None, zone: str) -> None:
        self.order = order
        self._zone = _time_zone(zone)

    def parse(self, value: Any, zone: str | None = None) -> datetime | None:
        """The moment in UTC, or None for an empty cell. Raises ValueError if it is no date."""
        spelling = value.isoformat() if isinstance(value, date) else " ".join(str(value).split())
        if spelling.lower() in _BLANKS or is_spreadsheet_error(spelling):
            return None
        try:
            moment = self._parse(spelling)
            local = _time_zone(zone) if zone else self._zone
            return (moment if moment.tzinfo else moment.replace(tzinfo=local)).astimezone(UTC)
        except (ValueError, ArithmeticError):
            order = f" in the order {self.order}" if self.order else ""
            raise ValueError(
                f"the time {spelling[:_LONGEST]!r} is not a date{order}; "
                "write it as 2024-03-31 14:30, or ignore the field with --time ''"
            ) from None

    def _parse(self, spelling: str) -> datetime:
        if len(spelling) > _LONGEST:
            raise ValueError
        if number := _NUMBER.fullmatch(spelling):
            return _from_number(spelling, len(number[1]))
        with suppress(ValueError):
            return datetime.fromisoformat(spelling)
        with suppress(ValueError):
            return _from_words(self._in_iso_order(spelling))
        return _from_other_language(spelling)

    def _in_iso_order(self, spelling: str) -> str:
        if found := _YEAR_FIRST.fullmatch(spelling):
            return f"{date(*map(int, found.group(1, 2, 3)))} {found[4].lstrip('T')}"
        if found := _YEAR_LAST.fullmatch(spelling):
            first, separator, second, third, clock = found.groups()
            order = self._order_of(int(first), int(second), separator, third)
            parts = dict(zip(order, (first, second, third), strict=True))
            year = datetime.strptime(parts["y"], "%y" if len(parts["y"]) == 2 else "%Y").year
            return f"{date(year, int(parts['m']), int(parts['d']))} {clock.lstrip('T')}"
        if _MONTH_NAME.search(spelling):
            return spelling
        if re.fullmatch(r"\d{4}-\d\d", spelling):
            return f"{spelling}-01"
        raise ValueError

    def _order_of(self, first: int, second: int, separator: str, last: str) -> str:
        if self.order:
            return self.order
        if separator == "-" and len(last) == 2:
            raise AmbiguousDateError  # 24-03-15 may well start with its year.
        if first > 12 >= second or second > 12 >= first:
            self.order = "dmy" if first > 12 else "mdy"
            return self.order
        if first == second or first > 12 or separator == ".":
            return "dmy"  # No country writes the month first with dots.
        raise AmbiguousDateError


def _time_zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ReadError(f"{name!r} is not a time zone, such as Europe/Paris") from None


def _from_other_language(spelling: str) -> datetime:
    from topictree.readers import months  # Slow to import, and most files never need it.

    moments = set()
    for english in months.in_english(spelling):
        with suppress(ValueError):
            moments.add(_from_words(english))
    (moment,) = moments  # A ValueError if no language reads it, or if two differ.
    return moment


def _from_number(spelling: str, digits: int) -> datetime:
    if spelling.isdecimal() and digits in _CALENDAR_FORMATS:
        return datetime.strptime(spelling, _CALENDAR_FORMATS[digits])
    if digits == 5 and 20_000 < float(spelling) < 80_000:  # A spreadsheet's count of days.
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(spelling) * 86_400))
    if not 9 <= digits <= 19:
        raise ValueError
    # Since 1973, seconds, milliseconds, microseconds and nanoseconds differ in their length.
    return _EPOCH + timedelta(seconds=float(spelling) / 1000 ** ((digits - 9) // 3))


def _from_words(spelling: str) -> datetime:
    from dateutil import parser  # Slow to import, and most files never need it.

    spelling = _ZONE_BEFORE_OFFSET.sub("", spelling)
    # The parser takes what is missing from the default, so two defaults show a missing year.
    one, other = (
        parser.parse(spelling, default=datetime(year, 1, 1), tzinfos=_named_zone)
        for year in (2000, 2004)
    )
    if one != other:
        raise ValueError
    return one


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise ValueError
    return timezone(timedelta(hours=_ZONE_HOURS[name]))
