"""Up to 0.2.0 the id of a document that had none left out its metadata. Those ids stay in use."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from topictree import results
from topictree.client.batching import Batch
from topictree.errors import NotFoundError

_Get = Callable[[list[str]], Awaitable[list[results.StoredDocument]]]


async def with_held_ids(
    batches: AsyncGenerator[Batch, None], get: _Get
) -> AsyncGenerator[Batch, None]:
    """A document takes its short id if the collection has it there, with the same metadata."""
    exists = True
    async with aclosing(batches):
        async for batch in batches:
            if exists and (asked := [it for it in batch.hashed if it.metadata]):
                try:
                    found = await get([it.id.partition("-")[0] for it in asked])
                except NotFoundError:
                    exists = False
                else:
                    for document, held in zip(asked, found, strict=True):
                        if held.metadata == dict(document.metadata):
                            document.id = held.id
            yield batch
