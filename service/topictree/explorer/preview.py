"""Shows how a file will be read, and what would go wrong with it in its collection."""

import re
from itertools import combinations, islice
from pathlib import Path
from statistics import median
from typing import Any

from topictree import v1
from topictree.explorer import columns
from topictree.explorer.columns import Choices, Columns, Roles
from topictree.readers import Problem, Reader, ReadError, ReadOptions, Row
from topictree.text.language_hint import languages_in
from topictree_core import MAX_DEPTH

_SHOWN, _SHOWN_LENGTH = 3, 300
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]")


def preview(
    path: Path, options: ReadOptions, choices: Choices, settings: v1.Settings | None
) -> dict[str, Any]:
    """A fault that other roles may mend is part of the answer. A new collection has no settings."""
    found = columns.columns_of(path, options)
    roles = columns.roles_for(path, options, found, choices)
    answer: dict[str, Any] = {
        "columns": [{"name": name, "values": _samples(cells)} for name, cells in found.items()],
        "roles": roles,
        "is_new": settings is None,
    }
    try:
        _require_fit(roles, settings)
        rows, _ = columns.first_rows(Reader(path, columns.with_roles(options, roles)))
    except ReadError as error:
        return answer | {"error": without_path(error.message, path)}
    texts = list(map(columns.content, rows))
    answer |= {
        "documents": list(map(_shown, rows[:_SHOWN])),
        "doubts": _doubts(found, roles, texts),
    }
    if settings is None and texts:
        answer["languages"] = languages_in(texts)
        answer["usual_length"] = median(map(len, texts))
    return answer


def without_path(message: str, path: Path) -> str:
    return message.removeprefix(f"{path}: ").replace(f"{path.parent}/", "")


def worded(problem: Problem) -> str:
    named = f", id {problem.id[:80]!r}" if problem.id else ""
    return f"Line {problem.line}{named}: {problem.message}"


def _require_fit(roles: Roles, settings: v1.Settings | None) -> None:
    """Or else the collection would refuse every row."""
    if settings is not None and settings.dimensions and not settings.embed:
        raise ReadError("this collection needs a vector with each text: use topictree ingest")
    if not (levels := len(roles.get("teach", []))):
        return
    if settings is not None and (not settings.tree or settings.preset == "paper"):
        raise ReadError("this collection cannot be taught: keep the categories for filters instead")
    if levels > (room := (MAX_DEPTH if settings is None else settings.depth) - 1):
        raise ReadError(
            f"this collection has room for {room} level{'s' * (room > 1)} of categories, and "
            f"{levels} are chosen: keep the lowest for filters instead"
        )


def _doubts(found: Columns, roles: Roles, texts: list[str]) -> list[str]:
    doubts = [
        f"“{upper}” looks like a part of “{lower}”, so the tree would be upside down"
        for upper, lower in combinations(roles.get("teach", []), 2)
        if columns.is_within(found[upper], found[lower])
    ]
    if 2 * (wordless := sum(not _WORD.search(text) for text in texts)) > len(texts):
        doubts.append(
            f"{wordless} of the first {len(texts)} documents have no words: check the text's column"
        )
    return doubts


def _samples(cells: list[str]) -> list[str]:
    return [it[:_SHOWN_LENGTH] for it in islice(filter(None, dict.fromkeys(cells)), _SHOWN)]


def _shown(row: Row) -> dict[str, Any]:
    return {
        "id": "" if row.id_is_hash else row.id,
        "excerpt": columns.content(row)[:_SHOWN_LENGTH],
        "time": row.time and row.time.isoformat(),
        "source": row.source,
        "metadata": {name: value[:_SHOWN_LENGTH] for name, value in row.metadata.items()},
        "teach": row.teach,
    }
