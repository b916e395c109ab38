"""One batch on its way from a request, through the writer, to its answer."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, wait

from topictree import v1
from topictree.engine import checks
from topictree.engine.document_record import DocumentRecord
from topictree.engine.ingest import intake
from topictree.engine.ingest.response import ingested
from topictree.engine.ingest.vectors import Embed, Encoders, reuse_vectors
from topictree.engine.options import Limits
from topictree.engine.replication.collection import Collection
from topictree.engine.replication.replica import Replica
from topictree.engine.replication.writer import Applied, StaleConfigurationError, Writer
from topictree.engine.state import costs
from topictree.engine.state.configuration import Configuration
from topictree.errors import ResourceExhaustedError
from topictree.v1.stored_pb2 import LogEntry

Request = v1.IngestRequest | v1.StreamIngestRequest
Read = Callable[[list[v1.Document], Configuration, Limits, Embed], tuple[LogEntry, intake.Batch]]


class Ingest:
    _batch: intake.Batch
    _applied: Future[Applied]

    def __init__(
        self,
        request: Request,
        limits: Limits,
        encoders: Encoders,
        read: Read = intake.read_arrivals,
    ) -> None:
        checks.batch(request.documents, request.ByteSize(), limits)
        self._min_probability = checks.probability(request.min_probability)
        self._key = checks.request_key(request.request_id, limits)
        self._documents = request.documents[:]
        self._limits = limits
        self._encoders = encoders
        self._read = read

    def submit(
        self, collection: Collection, after: Future[v1.IngestResponse] | None, helping: bool = False
    ) -> None:
        """A caller that will only wait for the answer may as well be `helping` the writer."""
        replica, limits = collection.replica, self._limits

        def embed(settings: v1.Settings, records: list[DocumentRecord], texts: list[str]) -> None:
            with replica.reading() as state:
                reuse_vectors(records, state)
            self._encoders.embed_arrivals(settings, records, texts, writer.paused, self._documents)

        while True:
            writer, configuration = collection.writer(), replica.configuration()
            entry, self._batch = self._read(self._documents, configuration, limits, embed)
            entry.request_key = self._key
            words = checks.words([record.bag for record in self._batch.records], limits)
            try:
                with writer.gate:
                    self._note_room(entry, words, replica, writer)
                    self._applied = writer.submit(
                        entry,
                        configuration=configuration,
                        after=after,
                        words=words,
                        helping=helping,
                    )
                if helping:
                    writer.help()
                return
            except StaleConfigurationError:
                continue
            except ResourceExhaustedError:
                if after is None or after.done():
                    raise
                wait([after])  # A stream that fills the queue is slowed down, and not refused.

    def _note_room(self, entry: LogEntry, words: int, replica: Replica, writer: Writer) -> None:
        """Near the limit on memory, the entry says how much is left once those before it are in."""
        limit = self._limits.collection_memory_bytes
        coming = writer.queued_bytes + entry.ByteSize() + words  # Read first, as it falls last.
        if replica.sizes.memory_bytes + costs.MOST_GROWTH_PER_BYTE * coming > limit:
            with writer.paused():
                entry.ingest.memory_room = max(limit - replica.sizes.memory_bytes, 0)

    def response(self) -> v1.IngestResponse:
        ids = [document.id for document in self._documents]
        return ingested(ids, self._batch, self._applied.result(), self._min_probability)

    def future(self, executor: Executor) -> Future[v1.IngestResponse]:
        """The answer is built on the executor, to leave the writer's thread to the models."""
        answer: Future[v1.IngestResponse] = Future()
        answer.set_running_or_notify_cancel()

        def finish() -> None:
            try:
                answer.set_result(self.response())
            except Exception as error:
                answer.set_exception(error)

        def hand_over(applied: Future[Applied]) -> None:
            # A failure shows at once, before the writer can take the stream's next batch.
            if error := applied.exception():
                answer.set_exception(error)
                return
            try:
                executor.submit(finish)
            except RuntimeError:  # The engine has closed meanwhile.
                finish()

        self._applied.add_done_callback(hand_over)
        return answer
