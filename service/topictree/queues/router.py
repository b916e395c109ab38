"""Takes messages, has them placed, writes where each belongs, and only then commits them."""

import logging
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypeVar

from topictree import results, v1
from topictree.backoff import Backoff
from topictree.client.batching import BATCH_DOCUMENTS, PAUSE
from topictree.client.documents import row_message
from topictree.errors import ResourceExhaustedError, TopicTreeError, UnavailableError
from topictree.queues.base import Message, Queue, Route
from topictree.readers.queued import MessageReader

Answer = results.IngestResult | results.Classification
Result = TypeVar("Result")

logger = logging.getLogger(__name__)

_WAIT_SECONDS = 0.5
_CAUSE_LENGTH = 1000
# These are no fault of the message, and all that follow would go aside as well.
_FULL = "COLLECTION_FULL", "VOCABULARY_FULL", "MEMORY_FULL"


@dataclass
class _Load:
    """The messages of one `take`. They are written and committed together."""

    messages: list[Message]
    readable: list[tuple[Message, v1.Document]] = field(default_factory=list)
    unreadable: list[tuple[Message, str]] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)


@dataclass
class Router:
    queue: Queue
    reader: MessageReader
    place: Callable[[Iterator[Any]], Generator[Answer, None, None]]
    """A client's `ingest_stream` or `classify_stream`."""
    post: Callable[[object], None] | None
    """Delivers routes, if they do not go to the queue."""
    on_aside: Callable[[Message, str], None]
    patience: float = math.inf
    """How long a failure that may pass is waited out."""

    tally: Counter[str] = field(default_factory=Counter)
    delay_seconds: float = math.nan
    """How old the latest message was when it was committed."""
    stopping: bool = False
    """Once it is set, `run` finishes the messages in hand and returns."""
    _loads: deque[_Load] = field(default_factory=deque)

    @property
    def unfinished(self) -> int:
        return sum(len(load.messages) for load in self._loads)

    def run(self, *, until_drained: bool) -> None:
        last_heard = time.monotonic()
        while not self.stopping:
            if self._take(_WAIT_SECONDS):
                self._patiently(self._route)
                last_heard = time.monotonic()
            elif until_drained and self.queue.is_drained():
                return
            elif until_drained and time.monotonic() - last_heard > self.patience:
                silence = f"the queue gave neither a message nor its end in {self.patience:g} s"
                raise UnavailableError("QUEUE_UNAVAILABLE", silence)

    def _take(self, wait_seconds: float) -> _Load | None:
        messages = self._patiently(
            lambda: [] if self.stopping else self.queue.take(BATCH_DOCUMENTS, wait_seconds)
        )
        if not messages:
            return None
        self._loads.append(load := _Load(messages))
        for message in messages:
            try:
                row = self.reader.row(message.content, message.origin, message.time)
                load.readable.append((message, row_message(row)))
            except ValueError as error:
                load.unreadable.append((message, str(error)))
        return load

    def _route(self) -> None:
        """One stream of calls lasts as long as the backlog, so the server never waits."""
        with closing(self.place(self._documents())) as answers:
            for answer in answers:
                if answer.error and answer.error.reason in _FULL:
                    raise ResourceExhaustedError(answer.error.reason, answer.error.message)
                self._loads[0].answers.append(answer)
                self._finish_answered()

    def _documents(self) -> Iterator[Any]:
        """Those in hand that have no answer, then more for as long as whole loads are waiting."""
        self._finish_answered()
        yield from [it for load in self._loads for _, it in load.readable[len(load.answers) :]]
        load = self._loads[-1] if self._loads else None
        while load and len(load.messages) >= BATCH_DOCUMENTS and (load := self._take(0)):
            self._finish_answered()
            yield from (document for _, document in load.readable)
            if not load.readable:  # Or the answers to earlier ones might wait for ever.
                yield PAUSE

    def _finish_answered(self) -> None:
        while self._loads and len((load := self._loads[0]).answers) == len(load.readable):
            self._finish(load)
            self._loads.popleft()

    def _finish(self, load: _Load) -> None:
        routes, refused = [], load.unreadable[:]
        for (message, _), answer in zip(load.readable, load.answers, strict=True):
            if answer.error:
                refused.append((message, answer.error.message))
            else:
                routes.append(_route_of(answer))
        refused = [(message, _storable(cause)) for message, cause in refused]

        def write() -> None:
            """It is repeated whole: a queue that has failed may have lost its last writes."""
            if routes and not self.post:
                self.queue.publish(routes)
            if refused:
                self.queue.set_aside(refused)
            self.queue.commit(load.messages)

        if routes and self.post:
            self.post({"routes": routes})
        self._patiently(write)
        self.tally.update(routed=len(routes), aside=len(refused))
        if added := load.messages[-1].time:
            self.delay_seconds = time.time() - added.timestamp()
        for message, cause in refused:
            self.on_aside(message, cause)

    def _patiently(self, attempt: Callable[[], Result]) -> Result:
        backoff = Backoff(0.1, 2)
        while True:
            try:
                return attempt()
            except TopicTreeError as error:
                if not error.retryable or (pause := backoff.next_pause(self.patience)) is None:
                    raise
                logger.warning("Trying again: %s", error)
                self.tally["retries"] += 1
                time.sleep(pause)


def _storable(cause: str) -> str:
    return cause[:_CAUSE_LENGTH].encode(errors="backslashreplace").decode()


def _route_of(answer: Answer) -> Route:
    return {
        "id": answer.id,
        "topic_id": answer.topic_id,
        "path": [step.topic_id for step in answer.path],
        "labels": [step.label for step in answer.path],
        "probability": round(answer.probability, 6),
        "novelty": round(answer.novelty, 6),
    }
