"""Takes out of a text what is not prose, and gives each word one spelling.

Every pattern here takes linear time: a repetition never gives characters back, and it stops at
the character that could begin the next match.
"""

import html
import re
import unicodedata

import regex

_MARKUP = re.compile(
    r"""<(?:
        (script|style)(?=[\s>]) (?:[^<]++|<(?!/?\1))*+ </\1\s*+>
      | !-- (?:[^<-]++|<(?!!--)|-(?!->))*+ -->
      | (?:!doctype|\?xml) [^<>]*+ >
      | /?[a-z][a-z0-9:-]*+ (?: \s*+/? | \s[^<>=]*+=[^<>]*+ ) >  # But not "if a<b and c>d".
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Only with the semicolon: a browser would also read the "&not" in "this&nothing".
_ENTITY = re.compile(r"&#?\w{1,31};")

# An address ends where Chinese, Japanese or Thai goes on without a space.
_ADDRESS_REST = r"""[^\s<>"\u0e00-\u0eff\u3000-\u9fff]*+"""
_ADDRESS = re.compile(
    rf"""(?<![a-z0-9_.%+\xdf-\u024f-]) (?:
        www\. {_ADDRESS_REST}
      | [a-z0-9_.%+\xdf-\u024f-]++ (?:
            :// {_ADDRESS_REST}
          | (?:(?<=\.com)|(?<=\.org)|(?<=\.edu)|(?<=\.gov)|(?<=\.io)|(?<=\.ly)) / {_ADDRESS_REST}
          | @ [a-z0-9\xdf-\u024f-]++ (?:\.[a-z0-9-]++)++
        )
      | mailto:
      | data:[a-z]++/ {_ADDRESS_REST}
    )""",
    re.VERBOSE,
)

# English endings ("Ada's", "we'll") and Romance elisions ("l'eau", "qu'il", "dell'arte").
_CLITIC = re.compile(r"'(?:(?:s|d|m|ll|re|ve)\b|(?<=\b[cdjlmnst]')|(?<=qu')|(?<=ll'))")

# Normalising sorts a run of marks in quadratic time. No script stacks this many.
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{31,}")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_FINAL_SIGMA = re.compile(r"σ\b")
_BEFORE_NORMALIZING = {"’": "'", "ʼ": "'", "´": "'", "‑": "-", "‐": "-", "™": " ", "\u200b": " "}
# A Turkish capital I leaves its dot behind, and dictionaries spell the Thai and Lao "am" whole.
_AFTER_NORMALIZING = {"i\u0307": "i", "\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_EXCERPT_WINDOW = 20_000


def clean(text: str) -> str:
    """The text in lower case, without markup, addresses or clitics."""
    return _CLITIC.sub(" ", _ADDRESS.sub(" ", fold(strip_markup(text))))


def strip_markup(text: str) -> str:
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def fold(text: str) -> str:
    """One spelling for all cases, widths, ligatures and ways to compose an accent."""
    if text.isascii():
        return text.lower()
    text = _INVISIBLE.sub("", _replace(text, _BEFORE_NORMALIZING))
    text = unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub("", text)).casefold()
    return _FINAL_SIGMA.sub("ς", _replace(text, _AFTER_NORMALIZING))


def excerpt(text: str, length: int) -> str:
    """The start of a text on one line, without markup, in at most `length` characters."""
    if length <= 0:
        return ""
    start = strip_markup(text[: length + _EXCERPT_WINDOW])
    line = " ".join(start.split(maxsplit=length)[:length])
    if len(line) > length:
        whole_words = line[:length].rpartition(" ")[0]
        line = (whole_words if len(whole_words) > length // 2 else line[: length - 1]) + "…"
    return _CONTROL.sub("\ufffd", line)


def _replace(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text
