"""Finds the fields that the user means among those that a file has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from topictree.readers.options import ReadOptions
from topictree.readers.results import ReadError
from topictree.readers.streams import NOT_DECODED, UNDECODED

ALL_OTHERS = "*"
CONTENT = ("text", "tokens", "counts")
MISSING: Any = object()
SINGLE_QUOTES = 'the file seems to use single quotes, so give --quote "\'"'

_SEPARATORS = re.compile(r"[\s_-]+")
_PROSE = re.compile(
    r"[^\W\d][,.!?]? [^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]"
)  # Or an unspaced script.
LIKELY_TEXT = re.compile(
    "subject|title|summary|body|content|description|message|comment|abstract|review|text"
)


@lru_cache(maxsize=1024)  # Each row asks about the same few names.
def plain_name(name: str) -> str:
    """Makes "Created At", "created_at" and " CREATED-AT " one name."""
    return _SEPARATORS.sub("", name).casefold()


def look_up(fields: Mapping[str, Any], name: str) -> Any:
    """The value of a field however it is spelled, or MISSING. Dots lead into objects and lists."""
    if name in fields:
        return fields[name]
    wanted = plain_name(name)
    for key, value in fields.items():
        plain = plain_name(key)
        if plain == wanted:
            return value
        if isinstance(value, dict | list) and wanted.startswith(f"{plain}."):
            rest = wanted[len(plain) + 1 :]
            if isinstance(value, dict):
                return look_up(value, rest)
            found = [look_up(item, rest) for item in value if isinstance(item, dict)]
            if (present := [item for item in found if item is not MISSING]) or not value:
                return present or None
    return MISSING


def flattened(fields: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    """A record's values, also those inside its objects, with the names that reach them."""
    for name, value in fields.items():
        if isinstance(value, dict) and value and path.count(".") < 2:
            yield from flattened(value, f"{path}{name}.")
        else:
            yield f"{path}{name}", value


class FieldNames:
    """The name under which each part of a document is looked for; "" if it is not."""

    def __init__(self, options: ReadOptions) -> None:
        self.id = "id" if options.id_field is None else options.id_field
        self.time = "time" if options.time_field is None else options.time_field
        self.clock = options.clock_field or ""
        self.source = "source" if options.source_field is None else options.source_field
        self.vector = options.vector_field or ""
        self.rows = f"{plain_name(options.rows)}." if options.rows else ""
        self.teach = options.teach_fields
        self.texts = options.text_fields
        self.content = self.texts or CONTENT
        self.metadata = [name for name in options.metadata_fields if name != ALL_OTHERS]
        self.joined = frozenset(map(plain_name, [*self.texts, *self.metadata]))
        """Those that several columns may share."""
        self.keeps_others = ALL_OTHERS in options.metadata_fields
        named = [options.id_field, *self.texts, options.time_field, options.source_field]
        asked = [self.clock, self.vector, *self.teach, *self.metadata]
        self.required = [name for name in [*named, *asked] if name]
        used = [self.id, *self.content, self.time, self.source, *asked]
        self.used = frozenset(plain_name(name) for name in used if name)

    def has_content(self, fields: Mapping[str, Any]) -> bool:
        return any(look_up(fields, name) is not MISSING for name in self.content)

    def has_words(self, fields: Mapping[str, Any]) -> bool:
        return any(look_up(fields, name) not in (MISSING, None, "") for name in self.content)

    def header_score(self, cells: Iterable[str]) -> int:
        """How many of the wanted names a row holds."""
        return len(self.used.intersection(plain_name(cell) for cell in cells if len(cell) < 200))


def likely_texts(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """The field that reads most like prose, or two if their names are those of texts."""
    prose: Counter[str] = Counter()
    for name, value in (pair for row in rows for pair in flattened(row)):
        prose[name] += len(_PROSE.findall(value[:500])) if isinstance(value, str) else 0
    ranked = [name for name, count in prose.most_common() if count and len(name) < 40]
    named = [name for name in ranked or prose if LIKELY_TEXT.search(name.lower())]
    best = named[: 2 if ranked else 1] or ranked[:1]
    return [name for name in prose if name in best]


def not_found(name: str | None, rows: Sequence[Mapping[str, Any]]) -> ReadError:
    """The error for a named field that is absent, or with None, for a text field that is."""
    names = list({found: None for row in rows for found, _ in flattened(row) if found})
    if UNDECODED.search("".join(names)):
        return ReadError(NOT_DECODED)
    listed = ", ".join(repr(found_name[:40]) for found_name in names[:60])
    if names and all(len(one) > 2 and one[0] == one[-1] == "'" for one in names):
        return ReadError(f"the fields are {listed}; {SINGLE_QUOTES}")
    if name is not None:
        return ReadError(f"there is no field {name!r}; the fields are {listed}")
    example = " ".join(
        f'--text "{it}"' if " " in it else f"--text {it}" for it in likely_texts(rows)
    )
    return ReadError(
        f"no field is called 'text'; the fields are {listed}. Name the one that holds the text, "
        f"as in {example or '--text FIELD'}. If the file has no header, give --columns, or "
        "--format text for a document on each line",
        names,
    )
