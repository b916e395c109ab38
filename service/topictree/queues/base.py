"""What the router needs of a queue."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

Route = dict[str, Any]
"""Where one message belongs, in the types that JSON has."""


class Names(NamedTuple):
    """Of the streams or topics, and of the consumers."""

    source: str
    target: str | None
    """None if routes go elsewhere."""
    aside: str
    group: str
    member: str


class Message(NamedTuple):
    origin: str
    """Its place in the queue, which a redelivery keeps and no other message has."""
    time: datetime | None
    content: bytes | dict[bytes, bytes]
    """JSON, or fields."""
    handle: Any
    """The queue's own."""


class Queue(Protocol):
    """A failure is a TopicTreeError, and if that is retryable, the call may be repeated."""

    def take(self, count: int, wait_seconds: float) -> list[Message]:
        """Returns as soon as there is one."""

    def is_drained(self) -> bool:
        """After a `take` that gave nothing: whether that is because nothing is there."""

    def publish(self, routes: Sequence[Route]) -> None:
        """Returns once the queue has them."""

    def set_aside(self, refused: Sequence[tuple[Message, str]]) -> None:
        """Likewise, for messages with their causes."""

    def commit(self, messages: Sequence[Message]) -> None:
        """They come in the order in which they were taken."""

    def lag(self) -> int | None:
        """The messages that the group has not committed, if known. Another thread may ask."""

    def close(self) -> None: ...
