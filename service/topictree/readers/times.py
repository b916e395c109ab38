"""Reads the usual spellings of a date and time, and refuses to guess."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from topictree.readers import months
from topictree.readers.exports import is_spreadsheet_error
from topictree.readers.results import ReadError

_BLANKS = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"])
_NUMBER = re.compile(r"-?(\d+)(?:\.\d*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[./年-] ?(\d\d?) ?[./月-] ?(\d\d?)(?!\d)[日.]?(.*)")
_MONTH_NAME = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_CLOCK = re.compile(r"\d\d?:\d\d")
# Beside an offset a name adds nothing, and dateutil would turn the sign round, as POSIX does.
_OFFSET = re.compile(
    r"(:\d\d[^+-]*?)(?:GMT|UTC)? ?([+-]\d[\d:]*)(?: \(.*\)| [A-Z]{2,5}\b| [+-]\d+$)?"
)
# Names with one usual meaning. Others, such as CST, IST and BST, need a zone that uses them.
_ZONES_BY_HOURS = {
    **{-10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT", -5: "EST CDT", -4: "EDT"},
    **{-3: "BRT ART", 0: "UT WET", 1: "CET MEZ WEST WAT", 2: "CEST MESZ EET SAST", 7: "ICT WIB"},
    **{3: "EEST MSK EAT", 8: "HKT SGT AWST", 9: "JST KST", 10: "AEST", 11: "AEDT"},
    **{12: "NZST", 13: "NZDT"},
}
_BY_ORDER = (
    "can be read in more than one way; give --date-order dmy (day first), mdy (month first) or ymd"
)
_CALENDAR_FORMATS = {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 80


class AmbiguousDateError(Exception):
    """Says how, and which option settles it."""


class _ZoneError(Exception):
    """Has a name that the time zone does not use, and that may mean several."""


class TimeParser:
    """Parses one file's times. A date that fits one order or language settles it for the others."""

    def __init__(self, order: str | None, zone: str, language: str | None = None) -> None:
        self.order = order
        self._zone = _time_zone(zone)
        if language and language not in months.LANGUAGES.split():
            raise ReadError(f"--date-language takes one of {months.LANGUAGES}")
        self._languages = [language] if language else []
        """Those that could have written every month so far."""

    def parse(self, value: Any, zone: str | None = None) -> datetime | None:
        """The moment in UTC, or None for an empty cell. Raises ValueError if it is no date."""
        spelling = value.isoformat() if isinstance(value, date) else " ".join(str(value).split())
        if spelling.lower() in _BLANKS or is_spreadsheet_error(spelling):
            return None
        try:
            moment = self._parse(spelling)
            local = _time_zone(zone) if zone else self._zone
            return (moment if moment.tzinfo else moment.replace(tzinfo=local)).astimezone(UTC)
        except _ZoneError as error:
            cause = (
                f"is in {error}, which may mean several zones; give --time-zone with the one that "
                "is meant, such as America/Chicago for CST or Asia/Kolkata for IST"
            )
        except (ValueError, ArithmeticError):
            cause = f"is not a date{f' in the order {self.order}' if self.order else ''}; " + (
                "if another field has the date, give --time for each of the two"
                if _CLOCK.match(spelling)
                else "write it as 2024-03-31 14:30, or ignore the field with --time ''"
            )
        raise ValueError(f"the time {spelling[:_LONGEST]!r} {cause}")

    def _parse(self, spelling: str) -> datetime:
        if len(spelling) > _LONGEST:
            raise ValueError
        if number := _NUMBER.fullmatch(spelling):
            return _from_number(spelling, len(number[1]))
        with suppress(ValueError):
            return datetime.fromisoformat(spelling)
        spelling = re.sub("[\u200e\u200f]", "", spelling)
        with suppress(ValueError):
            return _from_words(self._in_iso_order(spelling), self._zone)
        spelling = months.in_24_hours(spelling)
        with suppress(ValueError):
            return _from_words(self._in_iso_order(spelling), self._zone)
        return self._from_other_language(spelling)

    def _from_other_language(self, spelling: str) -> datetime:
        moments: dict[str, datetime] = {}
        for languages in self._languages, months.LANGUAGES.split():
            for language, english in months.in_english(spelling, languages).items():
                with suppress(ValueError):
                    moments[language] = _from_words(english, self._zone)
            if len(set(moments.values())) > 1:  # "lis" is October in Croatia, November in Poland.
                choices = " or ".join(sorted(moments))
                raise AmbiguousDateError(f"depends on its language; give --date-language {choices}")
            if moments:
                if languages is self._languages or not self._languages:
                    self._languages = list(moments)
                return moments.popitem()[1]
        raise ValueError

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
            raise AmbiguousDateError(_BY_ORDER)  # 24-03-15 may well start with its year.
        if first > 12 >= second or second > 12 >= first:
            self.order = "dmy" if first > 12 else "mdy"
            return self.order
        if first == second or first > 12 or separator == ".":
            return "dmy"  # No country writes the month first with dots.
        raise AmbiguousDateError(_BY_ORDER)


def _time_zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ReadError(f"{name!r} is not a time zone, such as Europe/Paris") from None


def date_with_clock(*cells: Any) -> str:
    """One spelling of a date and a time of day, given in either order."""
    parts = (str(cell).removesuffix(" 00:00:00").strip() for cell in cells)
    filled = (part for part in parts if part.lower() not in _BLANKS)
    return " ".join(sorted(filled, key=lambda part: bool(_CLOCK.match(part))))


def _from_number(spelling: str, digits: int) -> datetime:
    if spelling.isdecimal() and digits in _CALENDAR_FORMATS:
        return datetime.strptime(spelling, _CALENDAR_FORMATS[digits])
    if digits == 5 and 20_000 < float(spelling) < 80_000:  # A spreadsheet's count of days.
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(spelling) * 86_400))
    if not 9 <= digits <= 19:
        raise ValueError
    # Since 1973, seconds, milliseconds, microseconds and nanoseconds differ in their length.
    return _EPOCH + timedelta(seconds=float(spelling) / 1000 ** ((digits - 9) // 3))


def _from_words(spelling: str, zone: tzinfo) -> datetime:
    from dateutil import parser  # Slow to import, and most files never need it.

    spelling = _OFFSET.sub(r"\1 \2", spelling)
    # The parser takes what is missing from the default, so two defaults show a missing year.
    one, other = (
        parser.parse(spelling, default=datetime(year, 1, 1), tzinfos=partial(_named_zone, zone))
        for year in (2000, 2004)
    )
    if one != other:
        raise ValueError
    return one


def _named_zone(zone: tzinfo, name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    for season in (datetime(2025, month, 1, tzinfo=zone) for month in (1, 7)):
        if season.tzname() == name:
            return timezone(season.utcoffset() or timedelta())
    for hours, names in _ZONES_BY_HOURS.items():
        if name in names.split():
            return timezone(timedelta(hours=hours))
    raise _ZoneError(name) if name.endswith("T") else ValueError
