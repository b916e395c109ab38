"""The engine's blocking one-way streams, joined to gRPC's asynchronous ones."""

import asyncio
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import closing
from functools import partial

from google.protobuf.message import Message

from topictree import errors
from topictree.server.gateway import Gateway
from topictree.server.methods import Method
from topictree.server.peers import Caller
from topictree.server.status import Context, receive, shutting_down


async def send_stream(gateway: Gateway, method: Method, data: bytes, context: Context) -> None:
    """Make each answer only once the last has been sent, so a slow reader costs no memory."""
    request = method.parse(data)

    def produce() -> Generator[Message, None, None]:
        with closing(getattr(gateway.engine, method.engine_name)(request)) as responses:
            yield from responses

    answers = produce()
    step = gateway.streams.submit(partial(next, answers, None))
    try:
        while (answer := await asyncio.wrap_future(step)) is not None:
            await context.write(answer.SerializeToString())
            if gateway.draining.is_set():
                raise shutting_down()
            step = gateway.streams.submit(partial(next, answers, None))
    finally:
        # A generator cannot be closed while a thread is inside it.
        step.add_done_callback(lambda _: answers.close())


class Upload:
    """Feeds a caller's stream to the engine, or to the writer if the engine turns it down."""

    def __init__(self, gateway: Gateway, method: Method, context: Context) -> None:
        self._gateway = gateway
        self._method = method
        self._context = context
        self._loop = asyncio.get_running_loop()
        self._first = b""
        self._pieces_read = 0

    async def run(self) -> Message:
        upload = getattr(self._gateway.engine, self._method.engine_name)
        caller = Caller.of(self._context)
        try:
            job = self._gateway.streams.submit(partial(upload, self._requests()))
            response: Message = await asyncio.wrap_future(job)
        except errors.NotWriterError as refusal:
            if self._pieces_read != 1 or not caller.may_go_on(refusal):
                raise
            with self._gateway.engine.stream_slot():
                return await self._gateway.peers.upload(
                    refusal.writer_address, self._method, self._from_the_start(), caller
                )
        return response

    def _requests(self) -> Iterator[Message]:
        """Runs on the engine's thread."""
        while True:
            try:
                data = asyncio.run_coroutine_threadsafe(receive(self._context), self._loop).result()
            except Exception as error:
                raise errors.UnavailableError("UPLOAD_BROKEN", "the upload broke off") from error
            if data is None:
                return
            if not self._pieces_read:
                self._first = data
            self._pieces_read += 1
            yield self._method.parse(data)

    async def _from_the_start(self) -> AsyncIterator[bytes]:
        yield self._first
        while (data := await receive(self._context)) is not None:
            yield data
