"""Cuts a stream of documents into batches, and puts refusals back in their places afterwards."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from topictree import v1
from topictree.client.documents import (
    Named,
    content_id,
    each_document,
    given_id,
    misleading_keys,
    to_message,
)

BATCH_DOCUMENTS = 256
BATCH_BYTES = 1 << 20
PATIENCE_SECONDS = 0.2

PAUSE = object()
"""Among the documents, says that no more are at hand: answer those so far without waiting."""


@dataclass
class Batch:
    documents: list[v1.Document] = field(default_factory=list)
    refusals: list[tuple[int, str, v1.DocumentError]] = field(default_factory=list)
    """The position, id and fault of each input that could not be sent."""
    hashed: list[v1.Document] = field(default_factory=list)
    """Those of the documents whose ids were made here."""
    ignored_keys: set[str] = field(default_factory=set)
    size: int = 0
    more_follow: bool = False
    request_id: str = field(default_factory=lambda: uuid4().hex)

    def __len__(self) -> int:
        return len(self.documents) + len(self.refusals)

    def add(self, document: Any, *, need_id: bool, named: Named) -> None:
        try:
            message = to_message(document, named)
        except (ValueError, TypeError, OverflowError) as fault:
            error = v1.DocumentError(
                code="INVALID_ARGUMENT",
                reason="INVALID_DOCUMENT",
                message=f"Cannot send it: {fault}",
            )
            self.refusals.append((len(self), given_id(document), error))
            return
        if need_id and not message.id:
            message.id = content_id(message)
            self.hashed.append(message)
        if message is not document:
            self.ignored_keys |= misleading_keys(document) - {named.vector, *named.teach}
        self.documents.append(message)
        self.size += message.ByteSize()

    def halves(self) -> tuple["Batch", "Batch"]:
        """Its documents in two batches. The refusals stay with this one."""
        middle = len(self.documents) // 2
        return Batch(self.documents[:middle]), Batch(self.documents[middle:])


async def batches(documents: Any, *, need_ids: bool, named: Named) -> AsyncGenerator[Batch, None]:
    """A batch ends when it is full, or when its source has kept it waiting."""
    batch, due = Batch(), time.monotonic() + PATIENCE_SECONDS
    async with aclosing(_iterate(each_document(documents, named))) as source:
        async for document in source:
            if document is not PAUSE:
                if len(batch) >= BATCH_DOCUMENTS or batch.size >= BATCH_BYTES:
                    batch.more_follow = True
                    yield batch
                    batch, due = Batch(), time.monotonic() + PATIENCE_SECONDS
                batch.add(document, need_id=need_ids, named=named)
            if batch and (document is PAUSE or time.monotonic() > due):
                yield batch
                batch, due = Batch(), time.monotonic() + PATIENCE_SECONDS
    if batch:
        yield batch


async def _iterate(items: Iterable[Any] | AsyncIterable[Any]) -> AsyncGenerator[Any, None]:
    """The items, with a PAUSE whenever an asynchronous source goes quiet."""
    if not isinstance(items, AsyncIterable):
        for item in items:
            yield item
        return

    async def read() -> None:
        try:
            async for item in items:
                await queue.put((item, None))
            raise StopAsyncIteration
        except Exception as ending:
            await queue.put((None, ending))

    queue: asyncio.Queue[tuple[Any, Exception | None]] = asyncio.Queue(BATCH_DOCUMENTS)
    reader = asyncio.get_running_loop().create_task(read())
    try:
        while True:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS if queue.empty() else None):
                    item, ending = await queue.get()
            except TimeoutError:
                item, ending = PAUSE, None
            if isinstance(ending, StopAsyncIteration):
                return
            if ending:
                raise ending
            yield item
    finally:
        reader.cancel()
