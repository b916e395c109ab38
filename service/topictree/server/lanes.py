"""Threads for the engine's blocking calls, shared out so that no collection can take them all."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from topictree import errors

T = TypeVar("T")

_CALL_BYTES = 16 << 10  # About what a waiting call costs besides its message.
_SHARES = 3  # A party may have one in so many of the threads and bytes that the others have left.


@dataclass
class _Party:
    held_bytes: int = 0
    threads: int = 0
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)


class Lane:
    """One kind of work. Each kind has threads of its own, and so never waits for another.

    A call belongs to a party, such as its collection. One party alone gets `threads` and
    `capacity_bytes`, and each further one a little less, so those that are stuck leave room for
    the rest. Only the event loop may call the methods.
    """

    def __init__(self, name: str, threads: int, capacity_bytes: int) -> None:
        self.name = name
        self.queued_bytes = 0
        self._free_threads = _SHARES * threads
        self._capacity_bytes = _SHARES * capacity_bytes
        self._parties: dict[Hashable, _Party] = {}
        self._in_line: dict[Hashable, _Party] = {}  # Those with waiting calls, in turn.
        self._pool = ThreadPoolExecutor(self._free_threads, thread_name_prefix=name)

    def admit(self, key: Hashable, size: int) -> Callable[[], None]:
        """Take room for a message, or refuse it. Return the function that gives the room back."""
        party, cost = self._parties.get(key) or _Party(), size + _CALL_BYTES
        share = (self._capacity_bytes - self.queued_bytes + party.held_bytes) // _SHARES
        if share <= 0 or (party.held_bytes and party.held_bytes + cost > share):
            raise errors.ResourceExhaustedError(
                "QUEUE_FULL", "the server has too much work waiting: try again shortly"
            )
        self._parties[key] = party
        self.queued_bytes += cost
        party.held_bytes += cost

        def leave() -> None:
            self.queued_bytes -= cost
            party.held_bytes -= cost
            if not party.held_bytes:
                del self._parties[key]

        return leave

    async def run(self, key: Hashable, work: Callable[[], T], size: int) -> T:
        """Work whose caller goes before it has a thread is never begun."""
        leave = self.admit(key, size)
        party, job = self._parties[key], None
        turn = None if self._take_thread(party) else self._join_line(key, party)
        try:
            if turn:
                await turn
            job = self._pool.submit(work)
            return await asyncio.wrap_future(job)
        finally:
            if turn and turn.cancelled():
                with suppress(ValueError):
                    party.waiting.remove(turn)
                leave()
            elif job is None or job.done():
                self._finish(party, leave)
            else:  # The caller has gone, but its work holds the thread and the room until it ends.
                end = partial(self._finish, party, leave)
                job.add_done_callback(partial(_call_on, asyncio.get_running_loop(), end))

    def _take_thread(self, party: _Party) -> bool:
        if _SHARES * party.threads >= self._free_threads + party.threads:
            return False
        party.threads += 1
        self._free_threads -= 1
        return True

    def _join_line(self, key: Hashable, party: _Party) -> asyncio.Future[None]:
        party.waiting.append(turn := asyncio.get_running_loop().create_future())
        self._in_line[key] = party
        return turn

    def _finish(self, party: _Party, leave: Callable[[], None]) -> None:
        leave()
        party.threads -= 1
        self._free_threads += 1
        for key, other in list(self._in_line.items()):
            while other.waiting and other.waiting[0].cancelled():
                other.waiting.popleft()
            if not other.waiting:
                del self._in_line[key]
            elif self._take_thread(other):
                other.waiting.popleft().set_result(None)
                self._in_line[key] = self._in_line.pop(key)
            if not self._free_threads:
                return

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _call_on(loop: asyncio.AbstractEventLoop, function: Callable[[], None], _: Future[T]) -> None:
    loop.call_soon_threadsafe(function)
