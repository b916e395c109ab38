"""StreamIngest: a few batches in flight, so that tokenising, logging and learning overlap."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from google.protobuf.message import Message

from topictree import errors, v1
from topictree.server.gateway import Gateway, collection_of
from topictree.server.methods import METHODS
from topictree.server.peers import Caller
from topictree.server.status import Context, receive, shutting_down

T = TypeVar("T")

_IN_FLIGHT = 3
_INGEST = METHODS["Ingest"]  # The stream's messages are those of Ingest, field for field.


@dataclass(frozen=True)
class _Batch:
    request: Message
    size: int
    outcome: Future[v1.IngestResponse]


class IngestStream:
    """Reads a batch only when there is room for it, so HTTP/2 holds a fast producer back."""

    def __init__(self, gateway: Gateway, context: Context) -> None:
        self._gateway = gateway
        self._context = context
        self._room = asyncio.Semaphore(_IN_FLIGHT)
        # After the batches comes None for a proper end, or the error that ends the stream.
        self._unanswered: asyncio.Queue[_Batch | Exception | None] = asyncio.Queue()
        self._following = False  # Once set, batches go one by one the way of an Ingest call.

    async def run(self) -> None:
        with self._gateway.engine.stream_slot():
            tasks = [asyncio.create_task(self._receive()), asyncio.create_task(self._end_on_stop())]
            try:
                await self._answer()
            finally:
                for task in tasks:
                    task.cancel()

    async def _end_on_stop(self) -> None:
        await self._gateway.draining.wait()
        self._unanswered.put_nowait(shutting_down())

    async def _receive(self) -> None:
        outcome = None
        try:
            while await self._room.acquire():
                data = await receive(self._context)
                if data is None:
                    self._unanswered.put_nowait(None)
                if data is None or self._gateway.draining.is_set():
                    return
                request = _INGEST.parse(data)
                outcome = await self._submit(request, len(data), after=outcome)
                self._unanswered.put_nowait(_Batch(request, len(data), outcome))
        except Exception as error:
            self._unanswered.put_nowait(error)

    async def _submit(
        self, request: Message, size: int, after: Future[v1.IngestResponse] | None
    ) -> Future[v1.IngestResponse]:
        assert isinstance(request, v1.IngestRequest)
        unsent: Future[v1.IngestResponse] = Future()
        if self._following:
            return unsent
        work = partial(self._gateway.engine.submit_ingest, request, after)
        attempt = partial(self._gateway.writes.run, collection_of(request), work, size)
        try:
            return await _when_there_is_room(attempt)
        except errors.NotWriterError as refusal:
            unsent.set_exception(refusal)
            return unsent

    async def _answer(self) -> None:
        while isinstance(batch := await self._unanswered.get(), _Batch):
            response = await self._response(batch)
            await self._context.write(response.SerializeToString())
            self._room.release()
        if batch is not None:
            raise batch

    async def _response(self, batch: _Batch) -> Message:
        if not self._following:
            try:
                # Shielded, for the engine's future is not ours to cancel.
                response = await asyncio.shield(asyncio.wrap_future(batch.outcome))
            except errors.NotWriterError:
                # The batches behind this one fail with it, so sending them again keeps the order.
                self._following = True
            else:
                self._gateway.metrics.ingested.inc(len(response.results))
                return response
        caller = Caller.of(self._context)
        return await _when_there_is_room(
            partial(self._gateway.call, _INGEST, batch.request, batch.size, caller)
        )


async def _when_there_is_room(attempt: Callable[[], Awaitable[T]]) -> T:
    """A full queue slows a stream down, where it would fail a single call."""
    while True:
        try:
            return await attempt()
        except errors.ResourceExhaustedError as refusal:
            if refusal.reason != "QUEUE_FULL":
                raise
        await asyncio.sleep(0.1)
