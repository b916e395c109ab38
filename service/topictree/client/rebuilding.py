"""The calls of one rebuild: those that send documents, and then those that wait for its end."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from typing import Any

from topictree import results, v1
from topictree.client import bulk
from topictree.client.batching import Batch
from topictree.client.reading import read, read_placed
from topictree.client.transport import Caller
from topictree.errors import DeadlineExceededError

_refused = partial(v1.IngestResult, status=v1.INGEST_STATUS_REFUSED)


class RebuildInParts:
    def __init__(self, caller: Caller, first: v1.RebuildCollectionRequest) -> None:
        self._caller, self._first = caller, first
        self._parts = 0
        self._unsent: list[v1.IngestResult] = []

    async def _call(self, **fields: Any) -> Any:
        request = v1.RebuildCollectionRequest(part=self._parts + 1, **fields)
        request.MergeFrom(self._first)
        while True:
            try:
                response = await self._caller.call("RebuildCollection", request)
            except DeadlineExceededError:
                # The last part may outlast the timeout. It is waited for while the server answers.
                question = v1.GetCollectionRequest(collection=request.collection)
                await self._caller.call("GetCollection", question)
            else:
                self._first.ClearField("settings")
                self._parts += 1
                return response

    async def give(self, batches: AsyncGenerator[Batch, None]) -> None:
        async def send(batch: Batch) -> v1.IngestResponse:
            await self._call(documents=batch.documents, more_documents=True)
            return v1.IngestResponse()

        async with aclosing(batches):
            await send(Batch())  # Bad settings are refused before any file is read.
            async for batch in batches:
                self._unsent += [it for it, _ in await bulk.answer(batch, send, _refused)]

    async def finish(self, progress: Callable[[int, int], None] | None) -> results.Rebuild:
        while not (response := await self._call()).done:
            if progress:
                progress(response.learned_count, response.document_count)
        self._caller.warn_once(response.warnings)
        return results.Rebuild(
            read(results.Collection, response.collection),
            [read(results.Carried, it) for it in response.carried],
            response.missing_ids[:],
            response.skipped_count,
            [read_placed(results.IngestResult, it) for it in [*self._unsent, *response.refused]],
            read(results.Snapshot, response.backup) if response.HasField("backup") else None,
        )
