"""Holds rows back until the collection has been asked what it already has of them."""

import time
from collections.abc import Callable, Iterable, Iterator

import topictree
from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS, PATIENCE_SECONDS
from topictree.client.blocking import call
from topictree.readers import Row
from topictree.readers.held import HeldIds


def held_by(client: Callable[[], "topictree.Client"]) -> HeldIds:
    return HeldIds(lambda **fields: call(client(), "MatchDocuments", **fields))


def settled(rows: Iterable[Row | None], held: HeldIds) -> Iterator[Row | None]:
    """None marks a pause. Rows wait to be asked about together, no longer than a batch does."""
    waiting: list[Row] = []
    size, due = 0, 0.0
    held.begin_file()

    def release() -> Iterator[Row]:
        if waiting:
            held.settle(waiting)
            yield from waiting
            waiting.clear()

    for row in rows:
        if row and (waiting or held.may_change(row)):
            if not waiting:
                size, due = 0, time.monotonic() + PATIENCE_SECONDS
            waiting.append(row)
            size += len(row.text or "")
            if len(waiting) >= BATCH_DOCUMENTS or size > BATCH_BYTES or time.monotonic() > due:
                yield from release()
        else:
            yield from release()
            yield row
    yield from release()
