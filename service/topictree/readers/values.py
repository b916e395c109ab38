"""Turns the value of a field, of whatever type its format gave it, into a part of a document."""

import json
import re
from array import array
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from topictree.readers import exports
from topictree.readers.fields import MISSING
from topictree.readers.results import Cells
from topictree.readers.streams import NOT_DECODED, UNDECODED

_SURROGATE = re.compile(r"[\ud800-\udfff]")
# UTF-8 that was read as Latin-1, Windows-1252 or -1251, or Mac Roman. It spares most texts ftfy.
_MAY_BE_GARBLED = re.compile(r"[Â-ô√‚РСв](?:(?<=[^РСв])[\x80-¿ÄŒ-˜–-™]|(?<=[РС]).[РС]|Ђ)")
# Mail is padded with these, so that an inbox previews no more than its first line.
_INVISIBLE = "\u00ad\u034f\u200b-\u200d\u2060\ufeff"
_PADDING = re.compile(f"[{_INVISIBLE}][{_INVISIBLE} \u00a0\u2007]{{5,}}")
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
_MAX_COUNT = 2**32 - 1


def as_string(value: Any) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="surrogateescape")
    if isinstance(value, str):
        return value.strip()
    if value is None or value is MISSING or value != value:  # NaN marks a missing value.
        return ""
    if isinstance(value, float | Decimal) and -(10**30) < value < 10**30 and value == int(value):
        return str(int(value))  # A column of numbers with a gap in it is stored as floats.
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Cells):
        return ", ".join(filter(None, map(as_string, value)))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=_as_json)
    return str(value)


def as_text(value: Any, mends: bool = True) -> str:
    """A string that is safe to send. Raises ValueError if its bytes could not be decoded."""
    if mends and isinstance(value, str) and not value.isascii():
        if _MAY_BE_GARBLED.search(value):
            import ftfy  # Slow to import, and most files never need it.

            value = ftfy.fix_encoding(value)
        value = _PADDING.sub(" ", value)
    text = value.strip() if isinstance(value, str) else as_string(value)
    if exports.is_spreadsheet_error(text):
        return ""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    if UNDECODED.search(text):
        raise ValueError(NOT_DECODED)
    return _SURROGATE.sub("\ufffd", text)  # Half an emoji, left by a program that cut a text short.


def as_prose(value: Any) -> str:
    if not isinstance(value, str) and exports.is_rich_text(value):
        value = exports.rich_text(value)
    if isinstance(value, dict):
        raise ValueError("the text field holds an object; name a field inside it, as in body.text")
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_prose, value)))
    return exports.without_jira_byline(as_text(value)).replace("\r\n", "\n")


def as_category(value: Any) -> str:
    if isinstance(value, list | dict):
        if isinstance(value, dict) or len(value) > 1:
            raise ValueError(
                "the field to teach holds several values, and teaching needs one category for each"
                " row: teach by such a field, and keep this one with --metadata to filter by"
            )
        value = value[0] if value else None
    return normalize("NFC", as_text(value))


def as_id(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        raise ValueError("the id must be a string or a number")
    spelling = as_text(value, mends=False)
    if _ROUNDED_BY_SPREADSHEET.fullmatch(spelling):
        raise ValueError(
            f"the id {spelling} was rounded by a spreadsheet; export that column as text, "
            "or ignore it with --id ''"
        )
    return spelling


def as_tokens(value: Any) -> list[str]:
    if isinstance(value, str):
        return as_text(value).split()
    if not isinstance(value, list) or any(isinstance(token, list | dict) for token in value):
        raise ValueError("the tokens must be a list of words")
    return [as_text(token) for token in value]


def as_counts(value: Any) -> dict[str, int]:
    if isinstance(value, dict):
        counts = {as_text(word): as_string(count) or "0" for word, count in value.items()}
        if all(count.isdecimal() and int(count) <= _MAX_COUNT for count in counts.values()):
            return {word: int(count) for word, count in counts.items()}
    raise ValueError("the counts must be an object that gives each word a whole number from 0")


def as_vector(value: Any) -> Sequence[float] | None:
    """A cell holds it as a list is printed: with or without brackets and commas."""
    try:
        if isinstance(value, str):
            value = list(map(float, value.strip().strip("[]{}()").replace(",", " ").split()))
        return array("f", value) if isinstance(value, list) or as_string(value) else None
    except (ValueError, TypeError, OverflowError):
        raise ValueError("the vector must be a list of numbers, as in [0.1, -0.2]") from None


def _as_json(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else as_string(value)
