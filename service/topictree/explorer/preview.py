"""Shows how a file will be read."""

import re
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from topictree.explorer import columns
from topictree.explorer.columns import Choices, Columns, Roles
from topictree.readers import Problem, Reader, ReadError, ReadOptions, Row

SHOWN_LENGTH = 300
_SHOWN, _START_OF_TEXT = 3, 4000
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]")


def preview(path: Path, options: ReadOptions, choices: Choices) -> dict[str, Any]:
    """A fault that other roles may mend is part of the answer. Its `texts` are for `advised`."""
    found = columns.columns_of(path, options)
    roles = columns.roles_for(path, options, found, choices)
    answer: dict[str, Any] = {
        "columns": [{"name": name, "values": _samples(cells)} for name, cells in found.items()],
        "roles": roles,
    }
    try:
        rows, _ = columns.first_rows(Reader(path, columns.with_roles(options, roles)))
    except ReadError as error:
        return answer | {"error": without_path(error.message, path)}
    texts = [columns.content(row)[:_START_OF_TEXT] for row in rows]
    documents = list(map(_shown, rows[:_SHOWN]))
    return answer | {"documents": documents, "doubts": _doubts(found, roles, texts), "texts": texts}


def without_path(message: str, path: Path) -> str:
    return message.removeprefix(f"{path}: ").replace(f"{path.parent}/", "")


def worded(problem: Problem) -> str:
    named = f", id {problem.id[:80]!r}" if problem.id else ""
    return f"Line {problem.line}{named}: {problem.message}"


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
    return [it[:SHOWN_LENGTH] for it in islice(filter(None, dict.fromkeys(cells)), _SHOWN)]


def _shown(row: Row) -> dict[str, Any]:
    return {
        "id": "" if row.id_is_hash else row.id,
        "time": row.time and row.time.isoformat(),
        "source": row.source,
        "metadata": {name: value[:SHOWN_LENGTH] for name, value in row.metadata.items()},
        "teach": row.teach,
    }
