"""Puts a date that names its month in another language into English, with Unicode's CLDR data."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

LANGUAGES = (
    "ar bg ca cs da de de_AT el es es_MX et fi fr fr_CA he hi hr hu id it ja ko nb nl pl pt "
    "pt_PT ro ru sk sl sv tr uk zh"
)
_ENGLISH = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
_OLDER_NAMES = {"de": {"MRZ": "MAR"}}
# Babel lacks CLDR's patterns with a word before the time of day.
_AT_TIME = "a las|a la|à|às|alle|ore|um|Uhr|om|kl|klo|o|u|v|в"
_LETTER = r"[^\W\d]"


def in_english(spelling: str, languages: Iterable[str]) -> dict[str, str]:
    """A reading for each language that has a month in it. Words that it lacks stay as they are."""
    folded = _fold(spelling)
    return {name: english for name in languages if (english := _language(name).read(folded))}


class _Language:
    def __init__(self, name: str) -> None:
        from babel import Locale  # Slow to import, and most files never need it.

        locale = Locale.parse(name)
        self._months = _month_names(locale) | _OLDER_NAMES.get(name, {})
        periods = locale.day_periods["format"]["abbreviated"]
        self._halves = {_fold(periods.get(half, half)): half.upper() for half in ("am", "pm")}
        self._halves = {word.rstrip("."): half for word, half in self._halves.items()}
        self._fillers = _fillers(locale)
        words = sorted({*self._months, *self._halves, *self._fillers}, key=len, reverse=True)
        self._words = re.compile(
            rf"(?<!{_LETTER})(?!(?<=\d)\d)({'|'.join(map(re.escape, words))})(?!{_LETTER})\.?"
        )

    def read(self, spelling: str) -> str | None:
        pieces = self._words.split(spelling)
        words = pieces[1::2]
        months = [word for word in words if word in self._months]
        # In Spanish, "mar" before another month is a Tuesday.
        if not months or not self._fillers.issuperset(months[:-1]):
            return None
        pieces[1::2] = [self._months[word] if word == months[-1] else "" for word in words]
        if len(months) > 1:
            pieces[1 + 2 * words.index(months[0])] = ""
        halves = [self._halves[word] for word in words if word in self._halves]
        return " ".join(" ".join([*pieces, *halves]).replace("/", " ").split())


_language = cache(_Language)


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
