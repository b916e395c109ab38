"""Ingests and classifies any number of documents, with one answer for each, in order."""

from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from functools import partial
from operator import attrgetter
from typing import Any

from topictree import v1
from topictree.client.batching import Batch
from topictree.client.transport import Caller, Stream
from topictree.errors import DeadlineExceededError, TopicTreeError

# One batch is on the wire, one is tokenised and one is learned.
BATCHES_IN_FLIGHT = 3

Answers = list[tuple[Any, int]]
"""Result messages, each with the revision that it reflects."""

_IGNORED_KEYS = (
    "ingest ignores {} in documents: such a key sets nothing and is not stored. "
    "To keep a value, put it in the document's 'metadata'. To use vectors, name their key in "
    "the option `vector`"
)
_refused_ingest = partial(v1.IngestResult, status=v1.INGEST_STATUS_REFUSED)


async def answer(
    batch: Batch, send: Callable[[Batch], Awaitable[Any]], refused: Callable[..., Any]
) -> Answers:
    """Send one batch, in halves if the server's limits are lower than the client supposed."""
    try:
        return _answers(batch, await send(batch), refused)
    except TopicTreeError as error:
        if error.reason != "BATCH_TOO_LARGE":
            raise
        if len(batch.documents) > 1:
            first, second = batch.halves()
            answers = await answer(first, send, refused) + await answer(second, send, refused)
        else:
            fault = v1.DocumentError(
                code=error.code, reason="DOCUMENT_TOO_LARGE", message=error.message
            )
            answers = [(refused(id=batch.documents[0].id, error=fault), 0)]
    return _with_refusals(batch, answers, refused)


def _answers(batch: Batch, response: Any, refused: Callable[..., Any]) -> Answers:
    revision = response.revision
    return _with_refusals(batch, [(result, revision) for result in response.results], refused)


def _with_refusals(batch: Batch, answers: Answers, refused: Callable[..., Any]) -> Answers:
    for position, document_id, error in batch.refusals:
        answers.insert(position, (refused(id=document_id, error=error), 0))
    return answers


class IngestPipeline:
    """Keeps a few batches in flight on one stream, so the server never waits for the client.

    If the stream breaks, the batches that it left unanswered go one by one as plain calls, which
    are retried under the same request ids. Later batches open a new stream.
    """

    def __init__(self, caller: Caller, collection: str, min_probability: float) -> None:
        self._caller = caller
        self._options: dict[str, Any] = {
            "collection": collection,
            "min_probability": min_probability,
        }
        self.has_taught = False
        """Whether a batch of several documents had categories."""
        self._stream: Stream | None = None
        self._unanswered: deque[Batch] = deque()

    async def run(self, batches: AsyncIterator[Batch]) -> AsyncGenerator[Answers, None]:
        try:
            async for batch in batches:
                self._start(batch)
                while self._must_wait(batch):
                    yield await self._finish_oldest()
                if not self._unanswered:
                    self._hang_up()
        finally:
            self._hang_up()

    def _start(self, batch: Batch) -> None:
        if len(batch.documents) > 1 and not self.has_taught:
            self.has_taught = any(map(attrgetter("teach"), batch.documents))
        if batch.ignored_keys:
            keys = " and ".join(map(repr, sorted(batch.ignored_keys)))
            self._caller.warn_once([_IGNORED_KEYS.format(keys)])
        if self._stream is None and batch.more_follow:
            self._stream = self._caller.transport.stream("StreamIngest")
        if self._stream is not None:
            self._stream.send(self._request(v1.StreamIngestRequest, batch))
        self._unanswered.append(batch)

    def _must_wait(self, latest: Batch) -> bool:
        streaming = self._stream is not None and latest.more_follow
        return len(self._unanswered) >= (BATCHES_IN_FLIGHT if streaming else 1)

    async def _finish_oldest(self) -> Answers:
        batch = self._unanswered.popleft()
        if (response := await self._receive()) is not None:
            self._caller.note_answer()
            self._caller.warn_once(response.warnings)
            return _answers(batch, response, _refused_ingest)
        self._hang_up()
        return await answer(batch, self._send_alone, _refused_ingest)

    async def _receive(self) -> Any:
        try:
            return await self._stream.receive(self._caller.timeout) if self._stream else None
        except DeadlineExceededError:
            raise
        except TopicTreeError:
            return None  # If the fault lasts, the plain call will raise it.

    async def _send_alone(self, batch: Batch) -> Any:
        response = await self._caller.call("Ingest", self._request(v1.IngestRequest, batch))
        self._caller.warn_once(response.warnings)
        return response

    def _request(self, kind: Callable[..., Any], batch: Batch) -> Any:
        return kind(request_id=batch.request_id, documents=batch.documents, **self._options)

    def _hang_up(self) -> None:
        if self._stream is not None:
            self._stream.close()
            self._stream = None
