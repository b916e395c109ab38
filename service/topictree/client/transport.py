"""What carries calls to an engine, and the rule for trying them again."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

from topictree.backoff import Backoff
from topictree.errors import TopicTreeError

Result = TypeVar("Result")

CONNECTION_FAILED = "CONNECTION_FAILED"
# A server that has never answered is more likely absent than restarting, so say so soon.
FIRST_CONTACT_SECONDS = 2.0

logger = logging.getLogger("topictree.client")


class Stream(Protocol):
    def send(self, request: Message) -> None:
        """Queue a request without waiting."""

    async def receive(self, timeout: float) -> Any:
        """The next response, or None after the last."""

    def close(self) -> None: ...


class Transport(Protocol):
    """Methods have their gRPC names, and every failure is a TopicTreeError."""

    async def call(self, method: str, request: Message | Iterator[Message], timeout: float) -> Any:
        """Call a method that has one response."""

    def stream(self, method: str, request: Message | None = None) -> Stream:
        """Call a method that has many. With no request, the stream takes them through `send`."""

    async def serving(self, timeout: float) -> bool: ...

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None: ...


class Caller:
    """Repeats a call that may yet succeed, until its time is up. Request ids make that safe."""

    def __init__(self, transport: Transport, timeout: float) -> None:
        self.transport = transport
        self.timeout = timeout
        self._has_answered = False
        self._warned: set[str] = set()

    async def call(self, method: str, request: Message) -> Any:
        return await self.retry(lambda seconds: self.transport.call(method, request, seconds))

    async def retry(self, attempt: Callable[[float], Awaitable[Result]]) -> Result:
        """`attempt` is given the seconds that are left."""
        backoff = Backoff(0.05, 0.5)
        while True:
            try:
                result = await attempt(self.timeout - backoff.waited)
            except TopicTreeError as error:
                if not (error.retryable and (pause := backoff.next_pause(self._patience(error)))):
                    raise
                if backoff.waited > FIRST_CONTACT_SECONDS:
                    logger.info("Trying again: %s", error)
                await self.transport.sleep(pause)
            else:
                self._has_answered = True
                return result

    def note_answer(self) -> None:
        self._has_answered = True

    def warn_once(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                logger.warning("Warning: %s", warning)

    def _patience(self, error: TopicTreeError) -> float:
        if error.reason == CONNECTION_FAILED and not self._has_answered:
            return min(self.timeout, FIRST_CONTACT_SECONDS)
        return self.timeout
