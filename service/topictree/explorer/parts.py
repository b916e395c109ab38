"""What the process `apart` does with an upload. Each request starts one, so it imports little."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS
from topictree.explorer.columns import Choices, Roles, with_roles
from topictree.explorer.preview import preview
from topictree.readers import Problem, Reader, ReadOptions, Row, limits

SHOWN_PROBLEMS = 20


class Part(NamedTuple):
    rows: list[Row]
    problems: list[Problem]
    notes: list[Problem]
    """All so far."""
    share: float
    """Of the file, that has been read."""


def preview_and_parts(path: Path, options: ReadOptions, choices: Choices) -> Iterator[Any]:
    yield (shown := preview(path, options, choices))
    yield from parts(path, options, shown["roles"])


def parts(path: Path, options: ReadOptions, roles: Roles) -> Iterator[Part]:
    reader = Reader(path, with_roles(options, roles))
    items, is_over = iter(reader), False
    while not is_over:  # A note may come after the last row.
        some = list(limits.first(items, BATCH_DOCUMENTS, BATCH_BYTES))
        is_over = not some
        yield Part(
            [item for item in some if isinstance(item, Row)],
            [item for item in some if isinstance(item, Problem)],
            reader.notes[:SHOWN_PROBLEMS],
            reader.bytes_read / (reader.total_bytes or 1),
        )
