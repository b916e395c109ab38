"""Takes out of a text what is not prose, and gives each word one spelling.

Every pattern here takes linear time: a repetition never gives characters back, and it stops at
the character that could begin the next match.
"""

import html
import re
import unicodedata
from collections.abc import Callable

import regex

# Groups repeat as (?>(...)*), since early releases of Python 3.11 get (...)*+ wrong.
_MARKUP = re.compile(
    r"""<(?:
        (script|style)(?=[\s>]) (?>(?:[^<]++|<(?!/?\1))*) </\1\s*+>
      | !-- (?>(?:[^<-]++|<(?!!--)|-(?!->))*) -->
      | (?:!doctype|\?xml) [^<>]*+ >
      | /?[a-z][a-z0-9:-]*+ (?: \s*+/? | \s[^<>=]*+=[^<>]*+ ) >  # But not "if a<b and c>d".
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Only with the semicolon: a browser would also read the "&not" in "this&nothing".
_ENTITY = re.compile(r"&#?\w{1,31};")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")

# Normalising sorts a run of marks in quadratic time. No script stacks this many.
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{31,}")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_BEYOND_LATIN = re.compile(r"[^\x00-\xac\xae-\u024f\u2010-\u2027€][^a-zA-Z]*+")
_FINAL_SIGMA = re.compile(r"σ\b")
_BEFORE_NORMALIZING = {"’": "'", "ʼ": "'", "´": "'", "‑": "-", "‐": "-", "™": " ", "\u200b": " "}
# A Turkish capital I leaves its dot behind, and dictionaries spell the Thai and Lao "am" whole.
_AFTER_NORMALIZING = {"i\u0307": "i", "\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_EXCERPT_WINDOW = 20_000


def strip_markup(text: str) -> str:
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    return text


def fold(text: str) -> str:
    """One spelling for all cases, widths, ligatures and ways to compose an accent."""
    if text.isascii():
        return text.lower()
    text = _replace(text, _BEFORE_NORMALIZING)
    text = edit_other_scripts(text, lambda run: _PILE_OF_MARKS.sub("", _INVISIBLE.sub("", run)))
    text = unicodedata.normalize("NFKC", text).casefold()
    return _FINAL_SIGMA.sub("ς", _replace(text, _AFTER_NORMALIZING))


def edit_other_scripts(text: str, edit: Callable[[str], str]) -> str:
    """Applies an edit that Latin letters never need, skipping quickly over them."""
    return text if text.isascii() else _BEYOND_LATIN.sub(lambda run: edit(run[0]), text)


def excerpt(text: str, length: int) -> str:
    """The start of a text on one line, without markup, in at most `length` characters."""
    if length <= 0:
        return ""
    start = strip_markup(text[: length + _EXCERPT_WINDOW])
    line = " ".join(start[: length + length // 4].split())
    if len(line) <= length < len(start):  # Much of that was white space.
        line = " ".join(start.split())
    if len(line) > length:
        whole_words = line[:length].rpartition(" ")[0]
        line = (whole_words if len(whole_words) > length // 2 else line[: length - 1]) + "…"
    return _CONTROL.sub("\ufffd", line)


def _replace(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text
