"""The one way from either port to the engine: pick a lane, or pass the call on to the writer."""

import asyncio
from functools import partial

from google.protobuf.message import Message

from topictree import errors, v1
from topictree.engine import Engine, Limits
from topictree.server.lanes import Lane
from topictree.server.methods import Method, Role
from topictree.server.metrics import Metrics
from topictree.server.peers import Caller, Peers

_LOOKUPS = ("GetDocuments", "GetTree", "ListThemes")
_SMALL_BYTES = 4096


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
        self.streams = Lane("streams", limits.open_streams + 8, limits.queued_bytes)
        self.metrics = Metrics(engine, [self._lookups, self._queries, self.writes])

    async def call(self, method: Method, request: Message, size: int, caller: Caller) -> Message:
        """Answer a call that is not a stream. The caller's role has been checked."""
        work = partial(getattr(self.engine, method.engine_name), request)
        try:
            response: Message = await self._lane(method, request, size).run(work, size)
        except errors.NotWriterError as refusal:
            if not caller.may_go_on(refusal):
                raise
            leave = self.writes.admit(size)
            try:
                return await self.peers.call(refusal.writer_address, method, request, caller)
            finally:
                leave()
        if isinstance(response, v1.IngestResponse):
            self.metrics.ingested.inc(len(response.results))
        return response

    def _lane(self, method: Method, request: Message, size: int) -> Lane:
        if method.role is not Role.READ:
            return self.writes
        quick = method.name in _LOOKUPS and size <= _SMALL_BYTES
        may_wait = getattr(request, "min_revision", 0)
        return self._lookups if quick and not may_wait else self._queries

    async def close(self) -> None:
        """Wait for the work that is running, and drop what has not begun."""
        await self.peers.close()
        for lane in (self._lookups, self._queries, self.writes, self.streams):
            await asyncio.to_thread(lane.close)
