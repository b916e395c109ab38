"""Reads people's own topics from a small file: an indented outline, or JSON."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from topictree.readers.results import ReadError
from topictree.readers.streams import Text

MAX_BYTES = 1 << 20
_OUTLINE_LINE = re.compile(r"(\s*)(?:[-*•]\s+)?(.*?)(?::(?:\s+(.*))?)?")
_TABLES = ".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"


class Entry(NamedTuple):
    names: list[str]
    """From the top down."""
    words: list[str]
    examples: list[str]


def read_taxonomy(file: Path) -> list[Entry]:
    """Parents come before their children."""
    try:
        if file.suffix.lower() in _TABLES:
            raise ValueError("a table is taught by `ingest --teach`; this takes an outline or JSON")
        text = _text(file)
        is_json = file.suffix.lower() == ".json" or text.lstrip().startswith(("[", "{"))
        entries = list(_from_json(json.loads(text), []) if is_json else _from_outline(text))
        if not entries:
            raise ValueError("it names no topic")
    except (ValueError, ReadError, RecursionError) as error:
        raise ReadError(f"{file}: {error}") from None
    return entries


def _text(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a taxonomy can have at most {MAX_BYTES:,} bytes")
    text = "".join(Text(io.BufferedReader(io.BytesIO(data)), "utf-8").pieces())
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError("it is not in UTF-8: save it in that encoding")
    return normalize("NFC", text)


def _from_outline(text: str) -> Iterator[Entry]:
    above: list[tuple[int, str]] = []  # The indentation and name of each ancestor.
    for number, line in enumerate(map(str.rstrip, text.splitlines()), 1):
        if not line or line.lstrip().startswith("# "):
            continue
        parts = _OUTLINE_LINE.fullmatch(line)
        assert parts
        indent, name = len(parts[1].expandtabs(4)), parts[2].strip()
        if not name:
            raise ValueError(f"line {number} has no name")
        above = [*(it for it in above if it[0] < indent), (indent, name)]
        words = filter(None, map(str.strip, (parts[3] or "").split(",")))
        yield Entry([name for _, name in above], list(words), [])


def _from_json(topics: Any, above: list[str]) -> Iterator[Entry]:
    if not isinstance(topics, list):
        raise ValueError('topics must be a list, as in [{"name": "Billing", "words": ["invoice"]}]')
    for topic in topics:
        fields = dict(topic) if isinstance(topic, dict) else {"name": topic}
        name, children = fields.pop("name", None), fields.pop("children", [])
        words, examples = fields.pop("words", []), fields.pop("examples", [])
        if fields or not isinstance(name, str):
            raise ValueError(
                "a topic has a name, and may have words, examples and children:"
                f" {json.dumps(topic, ensure_ascii=False)[:80]} will not do"
            )
        for texts in words, examples:
            if not (isinstance(texts, list) and all(isinstance(it, str) for it in texts)):
                raise ValueError(f"the words and examples of {name!r} must be lists of strings")
        yield Entry([*above, name], words, examples)
        yield from _from_json(children, [*above, name])
