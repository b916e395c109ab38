"""Keeps a collection that holds the id 1001.0 from getting the same row again as 1001."""

import time
from collections.abc import Callable, Iterable, Iterator

import topictree
from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS, PATIENCE_SECONDS
from topictree.errors import NotFoundError
from topictree.readers import Row


class HeldIds:
    """Gives rows their ids as the collection spells them. The first release kept the ".0"."""

    def __init__(self, client: Callable[[], "topictree.Client"]) -> None:
        self._client = client
        self._is_new = False

    def respell(self, rows: Iterable[Row | None]) -> Iterator[Row | None]:
        """None marks a pause. Rows wait to be asked about together, no longer than a batch does."""
        waiting: list[Row] = []
        size, due = 0, 0.0
        for row in rows:
            if row and (waiting or (row.id_spellings and not self._is_new)):
                if not waiting:
                    size, due = 0, time.monotonic() + PATIENCE_SECONDS
                waiting.append(row)
                size += len(row.text or "")
                if len(waiting) >= BATCH_DOCUMENTS or size > BATCH_BYTES or time.monotonic() > due:
                    yield from self._release(waiting)
            else:
                yield from self._release(waiting)
                yield row
        yield from self._release(waiting)

    def _release(self, waiting: list[Row]) -> Iterator[Row]:
        if not waiting:
            return
        numbered = [row for row in waiting if row.id_spellings]
        held = self._held([f"{row.id}.0" for row in numbered])
        held |= self._held([spelling.removesuffix(".0") for spelling in held])
        for row in numbered:
            row.id = next((spelling for spelling in row.id_spellings if spelling in held), row.id)
        yield from waiting
        waiting.clear()

    def _held(self, ids: list[str]) -> set[str]:
        try:
            return {document.id for document in self._client().get(ids) if not document.error}
        except NotFoundError:
            self._is_new = True
            return set()
