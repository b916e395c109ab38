"""Reads other languages' names of months and parts of the day, with Unicode's CLDR data."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import time
from functools import cache
from itertools import product
from typing import Any

LANGUAGES = (
    "ar bg ca cs da de de_AT el es es_MX et fi fr fr_CA he hi hr hu id it ja ko nb nl pl pt "
    "pt_PT ro ru sk sl sv tr uk zh zh_Hant"
)
_ENGLISH = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
_OLDER_NAMES = {"de": {"MRZ": "MAR"}}
# Babel lacks CLDR's patterns with a word before the time of day.
_AT_TIME = "a las|a la|à|às|alle|ore|um|Uhr|om|kl|klo|o|u|v|в"
_LETTER = r"[^\W\d]"


def in_english(spelling: str, languages: Iterable[str]) -> dict[str, str]:
    """A reading for each language that has a month in it. Words that it lacks stay as they are."""
    readings, folded = {}, _fold(spelling)
    for language in languages:
        pattern, names, fillers = _words(language)
        pieces = pattern.split(folded)
        months = [index for index in range(1, len(pieces), 2) if pieces[index] in names]
        # In Spanish, "mar" before another month is a Tuesday.
        if months and fillers.issuperset(pieces[index] for index in months[:-1]):
            pieces[months[-1] - 1] += f" {names[pieces[months[-1]]]}"
            readings[language] = " ".join(" ".join(pieces[::2]).replace("/", " ").split())
    return readings


def in_24_hours(spelling: str) -> str:
    """For a time of day with a word beside it, as in "下午2:30" and "2:30 nachts"."""
    pattern, hours = _parts_of_day()
    found = pattern.search(_fold(spelling))
    if not found or int(found["hour"]) > 12 or not (word := found["before"] or found["after"]):
        return spelling
    early, usual = int(found["hour"]) % 12, hours[word.rstrip(".")]
    # The nearer of the two, since programs differ on where a part of the day ends.
    hour = min(early, early + 12, key=lambda it: min(abs((it - at + 12) % 24 - 12) for at in usual))
    return found.string.replace(found[0], f" {hour}{found['rest']} ").strip()


@cache
def _parts_of_day() -> tuple[re.Pattern[str], dict[str, set[int]]]:
    from babel.dates import format_time  # Slow to import, and most files never need it.

    hours = defaultdict(set)
    for language, hour, field in product(LANGUAGES.split(), range(24), "aB"):
        hours[_fold(format_time(time(hour, 30), field, locale=language)).rstrip(".")].add(hour)
    word = rf"(?<!{_LETTER})(?:{_any_of(hours)})(?!{_LETTER})\.?"
    clock = r"(?<![\d:])(?P<hour>\d\d?)(?P<rest>(?::\d\d)+)"
    return re.compile(rf"(?:(?P<before>{word}) ?)?{clock}(?: ?(?P<after>{word}))?"), hours


@cache
def _words(language: str) -> tuple[re.Pattern[str], dict[str, str], set[str]]:
    from babel import Locale

    locale = Locale.parse(language)
    names, fillers = _month_names(locale) | _OLDER_NAMES.get(language, {}), _fillers(locale)
    pattern = rf"(?<!{_LETTER})(?!(?<=\d)\d)({_any_of({*names, *fillers})})(?!{_LETTER})\.?"
    return re.compile(pattern), names, fillers


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _month_names(locale: Any) -> dict[str, str]:
    names = {
        _fold(name).rstrip("."): _ENGLISH.split()[number - 1]
        for widths in locale.months.values()
        for width in ("wide", "abbreviated")
        for number, name in widths[width].items()
        if not name.rstrip(".").isdecimal()
    }
    # Many programs cut names to three letters, which will do where no two months share them.
    for short in {name[:3] for name in names if name[:3].isalpha()} - names.keys():
        months = {month for name, month in names.items() if name.startswith(short)}
        if len(months) == 1 and short not in _ENGLISH.split():
            names[short] = months.pop()
    return names


def _fillers(locale: Any) -> set[str]:
    """Weekdays, and the words between the parts of a date, as in "9 de enero a las 15:04"."""
    days = locale.days["format"]
    words = [*_AT_TIME.split("|"), *days["wide"].values(), *days["abbreviated"].values()]
    for formats in locale.date_formats, locale.datetime_formats, locale.time_formats:
        for pattern in map(str, formats.values()):
            words += map("".join, re.findall(r"'([^']+)'|([^\W\x00-\x7f]+)", pattern))
    return {_fold(word).strip(". ") for word in words} - {""}


def _fold(text: str) -> str:
    """In capitals, as the name of a time zone must be, and without accents."""
    letters = unicodedata.normalize("NFKD", text.upper())
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")
