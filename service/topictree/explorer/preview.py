"""Shows how a file will be read, and suggests what each of its columns is for."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from topictree.readers import Problem, Reader, ReadError, ReadOptions, Row, limits
from topictree.readers.fields import CONTENT, LIKELY_TEXT, plain_name

Roles = dict[str, list[str]]
"""The columns that give each part of a document: text, id, time, source, metadata and teach."""
_Samples = dict[str, list[str]]

_SAMPLED_ROWS, _SHOWN, _SHOWN_LENGTH = 200, 3, 300
_LIKELY_TIME = re.compile("created|opened|date|time")


def with_roles(options: ReadOptions, roles: Roles) -> ReadOptions:
    texts = roles.get("text", [])
    if not texts:
        raise ReadError("choose the column that holds the text")
    for role in "id", "time", "source":
        if len(roles.get(role, [])) > 1:
            raise ReadError(f"only one column can be the {role}")
    return replace(
        options,
        # Naming a field would make a table of a plain text.
        text_fields=() if len(texts) == 1 and texts[0] in CONTENT else tuple(texts),
        id_field="".join(roles.get("id", [])),
        time_field="".join(roles.get("time", [])),
        source_field="".join(roles.get("source", [])),
        teach_fields=tuple(roles.get("teach", [])),
        metadata_fields=tuple(roles.get("metadata", [])),
    )


def preview(path: Path, options: ReadOptions, roles: Roles) -> dict[str, Any]:
    """A fault that other roles may mend is part of the answer. With no roles, it suggests some."""
    samples = _samples(path, options)
    roles = roles or _suggested(path, options, samples)
    columns = [
        {"name": name, "values": [value[:_SHOWN_LENGTH] for value in values[:_SHOWN]]}
        for name, values in samples.items()
    ]
    try:
        rows, problems = _start(Reader(path, with_roles(options, roles)))
    except ReadError as error:
        return {"columns": columns, "roles": roles, "error": without_path(error.message, path)}
    return {
        "columns": columns,
        "roles": roles,
        "documents": [_shown(row) for row in rows[:_SHOWN]],
        "problems": [f"Line {it.line}: {it.message}" for it in problems[:_SHOWN]],
    }


def without_path(message: str, path: Path) -> str:
    return message.removeprefix(f"{path}: ").replace(f"{path.parent}/", "")


def _start(reader: Reader) -> tuple[list[Row], list[Problem]]:
    items = list(limits.first(reader, _SAMPLED_ROWS))
    problems = [item for item in items if isinstance(item, Problem)]
    return [item for item in items if isinstance(item, Row)], problems


def _samples(path: Path, options: ReadOptions) -> _Samples:
    """The first values of each column. One must be read as the text, and the rest are metadata."""
    bare = replace(options, id_field="", time_field="", source_field="", metadata_fields=("*",))
    try:
        rows, problems = _start(reader := Reader(path, bare))
        names = [reader.layout.get("text", "").partition(", ")[0]]
    except ReadError as error:
        if not (names := list(error.fields)):
            raise
        named = replace(bare, text_fields=(names[0],), metadata_fields=tuple(names[1:]))
        rows, problems = _start(Reader(path, named))
    if not rows:
        raise ReadError(
            f"line {problems[0].line}: {problems[0].message}"
            if problems
            else "the file has no rows"
        )
    samples: _Samples = {name: [] for name in names}
    for row in rows:
        for name, value in {names[0]: _content(row), **row.metadata}.items():
            if value:
                samples.setdefault(name, []).append(value)
    return samples


def _suggested(path: Path, options: ReadOptions, samples: _Samples) -> Roles:
    """The usual names, as `ingest` reads them; failing those, likely ones."""

    def called(*names: str) -> list[str]:
        return [name for name in samples if plain_name(name) in names][:1]

    def is_time(name: str) -> bool:
        try:
            rows, problems = _start(Reader(path, with_roles(options, roles | {"time": [name]})))
        except ReadError:
            return True  # Its dates can be read in two ways, and the user will be asked which.
        return len(problems) < sum(row.time is not None for row in rows)

    by_length = sorted(samples, key=lambda name: -sum(map(len, samples[name])))
    likely = [name for name in by_length if LIKELY_TEXT.search(name.lower())]
    prose = [name for name in likely if " " in "".join(samples[name])][:2] or by_length[:1]
    roles = {"text": called(*CONTENT) or [name for name in samples if name in prose]}
    roles |= {"id": called("id"), "source": called("source")}
    times = (name for name in samples if _LIKELY_TIME.search(name.lower()) and name not in prose)
    return roles | {"time": called("time") or list(islice(filter(is_time, times), 1))}


def _content(row: Row) -> str:
    return row.text or " ".join(row.tokens or row.counts or ())


def _shown(row: Row) -> dict[str, Any]:
    return {
        "id": row.id,
        "excerpt": _content(row)[:_SHOWN_LENGTH],
        "time": row.time and row.time.isoformat(),
        "source": row.source,
        "metadata": {name: value[:_SHOWN_LENGTH] for name, value in row.metadata.items()},
        "teach": row.teach,
    }
