"""The order in which the requests of one connection are read."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.02
_MOST_AT_ONCE = 32


class Turns:
    """One at a time, since a request takes memory from the moment that reading it begins.

    Behind a proxy they come from different callers, so a slow one is read on beside the next.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._room = asyncio.Semaphore(_MOST_AT_ONCE)

    async def take(self, read: Callable[[], Awaitable[T]]) -> T:
        passed_on = False

        def pass_on() -> None:
            nonlocal passed_on
            if not passed_on:
                passed_on = True
                self._turn.release()

        async with self._room:
            await self._turn.acquire()
            lapse = asyncio.get_running_loop().call_later(_TURN_SECONDS, pass_on)
            try:
                return await read()
            finally:
                lapse.cancel()
                pass_on()
