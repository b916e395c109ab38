"""The one way from either port to the engine: pick a lane, or pass the call on to the writer."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from google.protobuf.message import Message

from topictree import errors, v1
from topictree.engine import Engine, Limits
from topictree.server.lanes import Lane
from topictree.server.methods import Method, Role
from topictree.server.metrics import Metrics
from topictree.server.peers import Caller, Peers
from topictree.server.status import shutting_down
from topictree.v1.options_pb2 import LANE_IN_PARTS, LANE_LOOKUPS

_SMALL_BYTES = 4096


def collection_of(request: Message) -> str:
    return getattr(request, "collection", "") or "default"


class Gateway:
    def __init__(self, engine: Engine, limits: Limits, peers: Peers) -> None:
        self.engine = engine
        self.limits = limits
        self.peers = peers
        self.draining = asyncio.Event()
        self._lookups = Lane("lookups", 8, limits.queued_bytes)
        self._queries = Lane("queries", 16, limits.queued_bytes)
        # Most of these threads wait for the log, and the more that wait, the more share a commit.
        self.writes = Lane("writes", 64, limits.queued_bytes)
        # One for each open stream, and some over to turn further streams away.
        self.streams = ThreadPoolExecutor(limits.open_streams + 8, "streams")
        self.metrics = Metrics(engine, [self._lookups, self._queries, self.writes])

    async def call(self, method: Method, request: Message, size: int, caller: Caller) -> Message:
        """Answer a call that is not a stream. The caller's role has been checked."""
        if method.role is Role.READ:
            return await self._read(method, request, size)
        writing = self._write(method, request, size, caller)
        return await (self._until_draining(writing) if method.lane == LANE_IN_PARTS else writing)

    async def _read(self, method: Method, request: Message, size: int) -> Message:
        if size <= _SMALL_BYTES and (answer := self.engine.answer_at_once(request)) is not None:
            return answer
        is_lookup = method.lane == LANE_LOOKUPS and size <= _SMALL_BYTES
        lane = self._lookups if is_lookup else self._queries
        party = collection_of(request), method.name  # One kind may be resting while others are not.
        if wait := self.engine.catching_up(request):
            with ExitStack() as cleanup:
                cleanup.callback(wait.reached.cancel)
                cleanup.callback(lane.admit((*party, "waiting"), size))
                try:
                    await asyncio.wait_for(asyncio.wrap_future(wait.reached), wait.seconds)
                except TimeoutError:
                    raise wait.refusal() from None
        return await lane.run(party, self._work(method, request), size)

    async def _write(self, method: Method, request: Message, size: int, caller: Caller) -> Message:
        party = collection_of(request)
        try:
            if method.lane == LANE_IN_PARTS:
                return await self._in_parts(method, request, size)
            response = await self.writes.run(party, self._work(method, request), size)
        except errors.NotWriterError as refusal:
            if not caller.may_go_on(refusal):
                raise
            leave = self.writes.admit(party, size)
            try:
                return await self.peers.call(refusal.writer_address, method, request, caller)
            finally:
                leave()
        if isinstance(response, v1.IngestResponse):
            self.metrics.ingested.inc(len(response.results))
        return response

    def _work(self, method: Method, request: Message) -> Callable[[], Message]:
        return partial(getattr(self.engine, method.engine_name), request)

    async def _in_parts(self, method: Method, request: Message, size: int) -> Message:
        """Each part takes its turn in the lane, so that none is begun for a caller who has gone."""
        step = partial(next, getattr(self.engine, f"{method.engine_name}_in_parts")(request), None)
        response = method.response_type()
        while (so_far := await self.writes.run(collection_of(request), step, size)) is not None:
            response = so_far
        return response

    async def _until_draining(self, answer: Coroutine[None, None, Message]) -> Message:
        call, stop = asyncio.create_task(answer), asyncio.create_task(self.draining.wait())
        try:
            await asyncio.wait([call, stop], return_when=asyncio.FIRST_COMPLETED)
            if not call.done():
                raise shutting_down()
            return call.result()
        finally:
            call.cancel()
            stop.cancel()

    async def close(self) -> None:
        """Wait for the work that is running, and drop what has not begun."""
        await self.peers.close()
        for lane in (self._lookups, self._queries, self.writes):
            await asyncio.to_thread(lane.close)
        await asyncio.to_thread(self.streams.shutdown, cancel_futures=True)
