"""Threads for the engine's blocking calls, with a bound on the work that waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from topictree import errors

T = TypeVar("T")

_CALL_BYTES = 16 << 10  # About what a waiting call costs besides its message.


class Lane:
    """One kind of work. Each kind has threads of its own, and so never waits for another."""

    def __init__(self, name: str, threads: int, capacity_bytes: int) -> None:
        self.name = name
        self.queued_bytes = 0
        self._capacity_bytes = capacity_bytes
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)

    def admit(self, size: int) -> Callable[[], None]:
        """Take room for a message, or refuse it. Return the function that gives the room back."""
        cost = size + _CALL_BYTES
        if self.queued_bytes and self.queued_bytes + cost > self._capacity_bytes:
            raise errors.ResourceExhaustedError(
                "QUEUE_FULL", "the server has too much work waiting: try again shortly"
            )
        self.queued_bytes += cost

        def leave() -> None:
            self.queued_bytes -= cost

        return leave

    def start(self, work: Callable[[], T]) -> Future[T]:
        return self._pool.submit(work)

    async def run(self, work: Callable[[], T], size: int) -> T:
        leave = self.admit(size)
        job = self.start(work)
        try:
            return await asyncio.wrap_future(job)
        finally:
            if job.done():
                leave()
            else:  # The caller has gone, but its work holds the room until it ends.
                loop = asyncio.get_running_loop()
                job.add_done_callback(lambda _: loop.call_soon_threadsafe(leave))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
