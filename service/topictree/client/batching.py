"""Cuts a stream of documents into batches, and puts refusals back in their places afterwards."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from topictree import v1
from topictree.client.documents import content_id, each_document, given_id, to_message

BATCH_DOCUMENTS = 256
BATCH_BYTES = 1 << 20

PAUSE = object()
"""Among the documents, says that no more are at hand: answer those so far without waiting."""


@dataclass
class Batch:
    documents: list[v1.Document] = field(default_factory=list)
    refusals: list[tuple[int, str, v1.DocumentError]] = field(default_factory=list)
    """The position, id and fault of each input that could not be sent."""
    more_follow: bool = False
    request_id: str = field(default_factory=lambda: uuid4().hex)

    def __len__(self) -> int:
        return len(self.documents) + len(self.refusals)

    def refuse(self, document_id: str, reason: str, message: str) -> None:
        error = v1.DocumentError(code="INVALID_ARGUMENT", reason=reason, message=message)
        self.refusals.append((len(self), document_id, error))

    def halves(self) -> tuple["Batch", "Batch"]:
        """Its documents in two batches. The refusals stay with this one."""
        middle = len(self.documents) // 2
        return Batch(self.documents[:middle]), Batch(self.documents[middle:])


async def batches(documents: Any, *, need_ids: bool) -> AsyncIterator[Batch]:
    batch, size = Batch(), 0
    async for document in _iterate(each_document(documents)):
        if document is PAUSE or len(batch) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
            batch.more_follow = document is not PAUSE
            if batch:
                yield batch
            batch, size = Batch(), 0
        if document is PAUSE:
            continue
        try:
            message = to_message(document)
        except (ValueError, TypeError, OverflowError) as fault:
            batch.refuse(given_id(document), "INVALID_DOCUMENT", f"Cannot send it: {fault}")
            continue
        if need_ids and not message.id:
            message.id = content_id(message)
        batch.documents.append(message)
        size += message.ByteSize()
    if batch:
        yield batch


async def _iterate(items: Iterable[Any] | AsyncIterable[Any]) -> AsyncIterator[Any]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
