"""What --json prints: the API's field names, with ids and counts as numbers."""

import json
from datetime import datetime
from functools import cache
from typing import Any

from topictree import results
from topictree.cli.terminal import UNSAFE

_DOCUMENT = ("id", "path", "themes", "error")

_FIXED_FIELDS: dict[type, tuple[str, ...]] = {
    results.StoredDocument: (*_DOCUMENT, "mixture", "similarity"),
    results.Classification: (*_DOCUMENT, "mixture"),
    results.IngestResult: (*_DOCUMENT, "status", "novelty"),
    results.Step: ("topic_id", "label", "probability"),
    results.PathShare: ("topic_id", "share", "label", "spans"),
    results.Topic: (
        *("topic_id", "parent_id", "level", "document_count", "label", "words"),
        *("measure", "unsorted_measure"),
    ),
    results.Theme: ("theme_id", "share", "label", "words"),
    results.Statistics: ("document_count", "revision", "digest"),
}
"""What is printed without --full. Scripts rely on it, so it never changes."""

_REPEATS_OF_LAST_STEP = ("topic_id", "label", "probability")
_ADDING_UP = (
    "change",
    "from_share",
    "from_mean",
    "part",
    "unexplained",
)  # So with all their digits.
_LEFT_OUT_IF_EMPTY = (
    "similarity",
    "snippet",
    "mixture",
    "spans",
    "text_is_cut",
    "link",
    "highlights",
    "telling_words",
    "measures",
)


def dumps(value: object, *, full: bool) -> str:
    text = json.dumps(plain(value, full=full), ensure_ascii=False)
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def plain(value: Any, *, full: bool) -> Any:
    """The value in the types that JSON has."""
    match value:
        case float():
            return float(f"{value:.6g}")  # All that the API's 32 bits hold.
        case str() | int() | None:
            return value
        case list():
            return [plain(item, full=full) for item in value]
        case dict():
            return {key: plain(item, full=full) for key, item in value.items()}
        case results.Measure() | results.MeasureSummary():
            return value._asdict()  # With null for the mean of no values.
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
    kind: type = type(value)
    fields = {
        name: item if name in _ADDING_UP else plain(item, full=full)
        for name, even_if_empty in _printed_fields(kind, full)
        if (item := getattr(value, name)) or (even_if_empty and item is not None)
    }
    if "paths" in fields:
        fields["paths"] = [{"steps": steps} for steps in fields["paths"]]
    return fields


@cache
def _printed_fields(kind: Any, full: bool) -> list[tuple[str, bool]]:
    """Each with whether it is printed even if it is empty."""
    names = kind._fields if full else _FIXED_FIELDS.get(kind, kind._fields)
    repeats = _REPEATS_OF_LAST_STEP if "path" in names else ()
    return [(name, name not in _LEFT_OUT_IF_EMPTY) for name in names if name not in repeats]
