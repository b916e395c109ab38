"""The API: one thread-safe method for each call of TopicTreeService."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain, compress
from typing import IO, Any, Protocol, Self, cast

from google.protobuf.message import Message

from topictree import v1
from topictree.engine import checks, settings, store_errors, times
from topictree.engine.ingest import copying, intake, refining, steering, submission
from topictree.engine.ingest.entries import Entries
from topictree.engine.ingest.vectors import Encoders, first_size
from topictree.engine.options import Figures, Health, Options
from topictree.engine.queries import (
    accepting,
    alerts,
    candidates,
    classifying,
    describing,
    documents,
    edits,
    evaluation,
    events,
    explaining,
    feed,
    listing,
    matching,
    measured,
    passages,
    quick,
    report,
    search_summary,
    searching,
    similar,
    sources,
    subjects,
    suggestions,
    themes,
    topics,
    trends,
    waiting,
)
from topictree.engine.rebuilding.rebuilds import Rebuilds
from topictree.engine.replication import deaths, expiry, restoring, saving
from topictree.engine.replication.collection import Collection
from topictree.engine.replication.registry import Registry
from topictree.engine.replication.replica import REVISION_WAIT_SECONDS
from topictree.engine.snapshots import snapshot_file
from topictree.engine.snapshots.archive import capture
from topictree.engine.state import costs
from topictree.engine.state.passages import without_passages
from topictree.engine.state.state import State
from topictree.errors import (
    DataLossError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    ResourceExhaustedError,
    TopicTreeError,
)
from topictree.store import Store
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome
from topictree_core.suggesting import Finding, Kind

_HEARTBEAT_SECONDS = 0.9
_WATCH_PAUSE_SECONDS = 0.05
_BRIEF_DOCUMENTS = 16  # A question about so few is never made to rest for the writer's sake.


class _Read(Protocol):
    collection: str
    min_revision: int


def _made(outcome: StoredOutcome) -> dict[str, Any]:
    """What the answer to each edit has."""
    return {"revision": outcome.revision, "edit_id": outcome.edit_id}


class Engine:
    """Owns the store, and raises only the errors of topictree.errors."""

    def __init__(self, store: Store, options: Options | None = None) -> None:
        self._options = options or Options()
        self._limits = self._options.limits
        self._entries = Entries(self._limits)
        self._streams = threading.Semaphore(self._limits.open_streams)
        self._answering = ThreadPoolExecutor(1, "topictree-answer")
        self._closed = threading.Event()
        self._encoders = Encoders(self._options.encoders, self._options.encoder_threads)
        self._registry = Registry(store, self._options)
        self._rebuilds = Rebuilds(self._registry, self._encoders, self._options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the writes in hand, snapshot what has changed, and give up the leases."""
        if not self._closed.is_set():
            self._closed.set()
            self._rebuilds.end()
            self._registry.close()
            self._answering.shutdown()
            deaths.remove_blank_files()

    def health(self) -> Health:
        return self._registry.health()

    def figures(self) -> list[Figures]:
        return [describing.figures(collection) for collection in self._registry.loaded()]

    @contextmanager
    def stream_slot(self) -> Iterator[None]:
        """Counts a stream against the limit for as long as it is held."""
        if not self._streams.acquire(blocking=False):
            message = f"this server takes {self._limits.open_streams} streams at once"
            raise ResourceExhaustedError("TOO_MANY_STREAMS", message)
        try:
            yield
        finally:
            self._streams.release()

    def _reading(self, request: _Read, brief: bool = False) -> AbstractContextManager[State]:
        replica = self._registry.find(request.collection).replica
        return replica.reading(request.min_revision, None if brief else type(request))

    # Learning

    def _begin_ingest(
        self, request: submission.Request, after: Future[v1.IngestResponse] | None, helping: bool
    ) -> submission.Ingest:
        ingest = submission.Ingest(request, self._limits, self._encoders)
        ingest.submit(self._find_or_create(request.collection, request.documents), after, helping)
        return ingest

    def _find_or_create(self, name: str, documents: Sequence[v1.Document]) -> Collection:
        try:
            return self._registry.find(name)
        except NotFoundError:
            given = v1.Settings(dimensions=first_size(documents))
            if any(it.WhichOneof("content") in ("tokens", "counts") for it in documents):
                given.stem = False  # They are taken as spelled, and texts must match them.
            first = settings.creation(given, self._limits)
            return self._registry.create(name, first, exist_ok=True)

    def ingest(self, request: v1.IngestRequest) -> v1.IngestResponse:
        return self._begin_ingest(request, None, helping=True).response()

    def submit_ingest(
        self, request: submission.Request, after: Future[v1.IngestResponse] | None = None
    ) -> Future[v1.IngestResponse]:
        """One batch of a StreamIngest: tokenise and queue it, without waiting for it.

        It fails if `after`, the batch before it, does. How many are in flight is up to the caller.
        """
        return self._begin_ingest(request, after, helping=False).future(self._answering)

    def copy_documents(self, request: v1.CopyDocumentsRequest) -> v1.CopyDocumentsResponse:
        checks.batch(request.documents, request.ByteSize(), self._limits)
        target, ids = self._registry.find(request.collection), [it.id for it in request.documents]
        configuration = target.replica.configuration()
        with self._registry.find(request.from_collection).replica.reading() as state:
            stored = copying.stored_records(state, ids, configuration, self._limits.batch_bytes)
        sent = v1.IngestRequest(request_id=request.request_id, documents=request.documents)
        read = partial(intake.read_copies, stored=stored)
        ingest = submission.Ingest(sent, self._limits, self._encoders, read)
        ingest.submit(target, None)
        answer = ingest.response()
        return v1.CopyDocumentsResponse(revision=answer.revision, results=answer.results)

    def delete_documents(self, request: v1.DeleteDocumentsRequest) -> v1.DeleteDocumentsResponse:
        entry = self._entries.delete(request)
        outcome = self._registry.find(request.collection).writer().write(entry)
        return v1.DeleteDocumentsResponse(
            revision=outcome.revision, deleted=map(bool, outcome.statuses)
        )

    def refine(self, request: v1.RefineRequest) -> v1.RefineResponse:
        return deque(self.refine_in_parts(request), maxlen=1).pop()

    def refine_in_parts(self, request: v1.RefineRequest) -> Iterator[v1.RefineResponse]:
        """Each part is short, and is done only when it is asked for. The last is the answer."""
        collection, entry = self._registry.find(request.collection), self._entries.bare(request)
        yield from refining.parts(collection, entry, request, self._limits)

    # Asking

    def answer_at_once(self, request: Message) -> Message | None:
        """A small read, if that needs no waiting and so no thread of its own."""
        collection = self._registry.peek(getattr(request, "collection", ""))
        return quick.answer(collection.replica, request, self._limits) if collection else None

    def catching_up(self, request: Message) -> waiting.Wait | None:
        """What a read would wait for, so that a server can wait with no thread. It never blocks."""
        revision = waiting.revision_of(request)
        collection = self._registry.peek(cast(_Read, request).collection) if revision else None
        return waiting.begin(collection.replica, request, revision) if collection else None

    def get_documents(self, request: v1.GetDocumentsRequest) -> v1.GetDocumentsResponse:
        checks.batch(request.ids, request.ByteSize(), self._limits)
        with self._reading(request, brief=len(request.ids) <= _BRIEF_DOCUMENTS) as state:
            return documents.get_documents(state, request)

    def match_documents(self, request: v1.MatchDocumentsRequest) -> v1.MatchDocumentsResponse:
        checks.batch(request.probes, request.ByteSize(), self._limits)
        with self._reading(request, brief=True) as state:  # It is part of an ingest: no resting.
            return matching.match_documents(state, request)

    def list_documents(self, request: v1.ListDocumentsRequest) -> v1.ListDocumentsResponse:
        with self._listing(request) as (state, sent):
            return listing.list_documents(state, request, sent)

    def search_documents(self, request: v1.SearchDocumentsRequest) -> v1.SearchDocumentsResponse:
        with self._listing(listed := search_summary.as_listing(request)) as (state, sent):
            return search_summary.search_documents(state, request, listed, sent, times.now())

    @contextmanager
    def _listing(
        self, request: v1.ListDocumentsRequest
    ) -> Iterator[tuple[State, intake.Batch | None]]:
        self._prepare_search(request)
        if request.HasField("meaning"):
            with self._asking_about([searching.question(request.meaning)], request) as asked:
                yield asked
        else:
            with self._reading(request) as state:
                yield state, None

    def _prepare_search(
        self, request: v1.ListDocumentsRequest | v1.FindSimilarRequest | v1.SearchWordRequest
    ) -> None:
        replica = self._registry.find(request.collection).replica
        searching.prepare(replica, request.word, request.min_revision)

    def list_changes(self, request: v1.ListChangesRequest) -> v1.ListChangesResponse:
        replica = self._registry.find(request.collection).replica
        # A follower may lag behind the server that gave this revision. If it never gets there, the
        # revision is of another collection.
        replica.wait_for(request.after_revision, REVISION_WAIT_SECONDS)
        first_page = feed.Place.of(request.page_token).revision
        with replica.reading(max(request.min_revision, first_page), type(request)) as state:
            return feed.list_changes(state, request)

    @contextmanager
    def _asking_about(
        self, documents: Sequence[v1.Document], request: _Read, may_be_brief: bool = False
    ) -> Iterator[tuple[State, intake.Batch]]:
        """Texts are read before the lock is taken, and again if the settings changed meanwhile."""
        replica = self._registry.find(request.collection).replica
        held = partial(replica.reading, request.min_revision)
        embed = partial(self._encoders.embed_questions, held=held)
        while True:
            configuration = replica.configuration()
            batch = intake.read_questions(documents, configuration, self._limits, embed)
            words = checks.words([record.bag for record in batch.records], self._limits)
            brief = may_be_brief and len(documents) + costs.units(words) <= 2 * _BRIEF_DOCUMENTS
            with replica.reading(request.min_revision, None if brief else type(request)) as state:
                if state.configuration is configuration:
                    batch.records = without_passages(state, batch.records)
                    yield state, batch
                    return

    def classify(self, request: v1.ClassifyRequest) -> v1.ClassifyResponse:
        checks.batch(request.documents, request.ByteSize(), self._limits)
        texts = []
        if request.mixture:
            configuration = self._registry.find(request.collection).replica.configuration()
            texts = classifying.read_sentences(request, configuration)
        with self._asking_about(request.documents, request, may_be_brief=True) as (state, batch):
            classified = classifying.Classified(state, request, batch, texts)
        return classified.response()

    def find_similar(self, request: v1.FindSimilarRequest) -> v1.FindSimilarResponse:
        sent = [request.document] if request.HasField("document") else []
        self._prepare_search(request)
        with self._asking_about(sent, request) as (state, batch):
            return similar.find_similar(state, request, batch)

    # Topics and themes

    def get_tree(self, request: v1.GetTreeRequest) -> v1.GetTreeResponse:
        with self._reading(request) as state:
            return measured.tree(state, request, topics.get_tree(state, request))

    def get_topic(self, request: v1.GetTopicRequest) -> v1.GetTopicResponse:
        with self._reading(request) as state:
            return topics.get_topic(state, request)

    def list_themes(self, request: v1.ListThemesRequest) -> v1.ListThemesResponse:
        with self._reading(request) as state:
            return themes.list_themes(state, request)

    def get_theme(self, request: v1.GetThemeRequest) -> v1.GetThemeResponse:
        with self._reading(request) as state:
            return themes.get_theme(state, request)

    def list_sources(self, request: v1.ListSourcesRequest) -> v1.ListSourcesResponse:
        with self._reading(request) as state:
            return sources.list_sources(state, request)

    def list_passages(self, request: v1.ListPassagesRequest) -> v1.ListPassagesResponse:
        with self._reading(request) as state:
            return passages.list_passages(state, request)

    def search_word(self, request: v1.SearchWordRequest) -> v1.SearchWordResponse:
        self._prepare_search(request)
        with self._reading(request) as state:
            return search_summary.search_word(state, request)

    def get_trends(self, request: v1.GetTrendsRequest) -> v1.GetTrendsResponse:
        with self._reading(request) as state:
            now = times.now()
            return measured.trends(state, request, trends.get_trends(state, request, now), now)

    def get_report(self, request: v1.GetReportRequest) -> v1.GetReportResponse:
        with self._reading(request) as state:
            now = times.now()
            return measured.report(state, request, report.get_report(state, request, now), now)

    def explain_topic(self, request: v1.ExplainTopicRequest) -> v1.ExplainTopicResponse:
        with self._reading(request) as state:
            return explaining.explain_topic(state, request, times.now())

    def next_alert(self, request: v1.NextAlertRequest) -> v1.NextAlertResponse:
        with self._reading(request) as state:
            return alerts.next_alert(state, request)

    def set_label(self, request: v1.SetLabelRequest) -> v1.SetLabelResponse:
        collection = self._registry.find(request.collection)
        entry = self._entries.label(request, collection.replica)
        theme, subject_id = entry.label.theme, entry.label.subject_id
        subjects.require(collection.replica.state, theme)
        if request.title:
            with collection.replica.reading() as state:
                topics.check_title(state, subject_id, entry.label.title_words)
        outcome = steering.accepted(collection.decide(entry))
        if not outcome.number:
            raise subjects.not_found(theme, subject_id)
        return v1.SetLabelResponse(
            revision=outcome.revision,
            topic_id=0 if theme else outcome.number,
            theme_id=outcome.number if theme else 0,
            edit_id=outcome.edit_id,
        )

    def watch(self, request: v1.WatchRequest) -> Generator[v1.WatchResponse, None, None]:
        """A watcher holds only a revision, so a slow one costs nothing."""
        replica = self._registry.find(request.collection).replica
        revision = request.after_revision if request.HasField("after_revision") else None
        with self.stream_slot():
            while True:
                with replica.reading(revision or 0) as state:
                    after = state.revision if revision is None else revision
                    response = events.events_after(state, after, request.themes)
                revision = response.revision
                yield response
                self._closed.wait(_WATCH_PAUSE_SECONDS)
                replica.wait_for(revision + 1, _HEARTBEAT_SECONDS)

    # Teaching and edits

    def _steer(self, name: str, entry: LogEntry, of_themes: bool = False) -> StoredOutcome:
        collection = self._registry.find(name)
        subjects.require(collection.replica.state, of_themes)
        return steering.accepted(collection.decide(entry))

    def teach(self, request: v1.TeachRequest) -> v1.TeachResponse:
        outcome = self._steer(request.collection, self._entries.teach(request))
        return v1.TeachResponse(**_made(outcome), found=map(bool, outcome.statuses))

    def create_topics(self, request: v1.CreateTopicsRequest) -> v1.CreateTopicsResponse:
        outcome = self._steer(request.collection, self._making(request))
        return v1.CreateTopicsResponse(**_made(outcome), topic_ids=outcome.ids)

    def _making(self, request: v1.CreateTopicsRequest) -> LogEntry:
        checks.batch((), request.ByteSize(), self._limits)
        configuration = self._find_or_create(request.collection, ()).replica.configuration()
        entry = self._entries.make(request, configuration, self._encoders.embed)
        wanted = candidates.worth_seeking(request.topics)
        for topic, logged in compress(zip(request.topics, entry.make.topics, strict=True), wanted):
            listed = candidates.listing_for(topic, request.collection, 0)
            with self._listing(listed) as (state, sent):
                candidates.Survey(state, topic, logged, listed, sent).log()
        return entry

    def find_candidates(self, request: v1.FindCandidatesRequest) -> v1.FindCandidatesResponse:
        checks.batch((), request.ByteSize(), self._limits)
        configuration = self._registry.find(request.collection).replica.configuration()
        asked = v1.CreateTopicsRequest(topics=[request.topic])
        [logged] = self._entries.make(asked, configuration, self._encoders.embed).make.topics
        listed = candidates.listing_for(request.topic, request.collection, request.min_revision)
        with self._listing(listed) as (state, sent):
            return candidates.Survey(state, request.topic, logged, listed, sent).response(request)

    def evaluate(self, request: v1.EvaluateRequest) -> v1.EvaluateResponse:
        with self._reading(request) as state:
            examination = evaluation.Evaluation(state, request)
        examination.examine()
        with self._reading(request) as state:
            return examination.response(state)

    def merge_topics(self, request: v1.MergeTopicsRequest) -> v1.MergeTopicsResponse:
        outcome = self._steer(request.collection, self._entries.merge(request), request.themes)
        return v1.MergeTopicsResponse(**_made(outcome))

    def move_topic(self, request: v1.MoveTopicRequest) -> v1.MoveTopicResponse:
        entry = self._entries.move(request)
        return v1.MoveTopicResponse(**_made(self._steer(request.collection, entry)))

    def split_topic(self, request: v1.SplitTopicRequest) -> v1.SplitTopicResponse:
        entry = self._entries.split(request, self._registry.find(request.collection).replica)
        outcome = self._steer(request.collection, entry)
        return v1.SplitTopicResponse(
            **_made(outcome), topic_id=outcome.ids[0], document_count=outcome.number
        )

    def open_topic(self, request: v1.OpenTopicRequest) -> v1.OpenTopicResponse:
        outcome = self._steer(request.collection, self._entries.open(request))
        return v1.OpenTopicResponse(**_made(outcome), topic_ids=outcome.ids)

    def lock_topic(self, request: v1.LockTopicRequest) -> v1.LockTopicResponse:
        entry = self._entries.lock(request)
        return v1.LockTopicResponse(**_made(self._steer(request.collection, entry)))

    def list_edits(self, request: v1.ListEditsRequest) -> v1.ListEditsResponse:
        with self._reading(request) as state:
            return edits.list_edits(state, request)

    def undo(self, request: v1.UndoRequest) -> v1.UndoResponse:
        collection = self._registry.find(request.collection)
        outcome = steering.accepted(collection.decide(self._entries.undo(request)))
        with collection.replica.reading() as state:
            edit = edits.edit_with_id(state, outcome.edit_id)
        return v1.UndoResponse(revision=outcome.revision, edit=edit, kept_topic_ids=outcome.ids)

    def list_suggestions(self, request: v1.ListSuggestionsRequest) -> v1.ListSuggestionsResponse:
        return suggestions.list_suggestions(partial(self._reading, request))

    def decide_suggestion(self, request: v1.DecideSuggestionRequest) -> v1.DecideSuggestionResponse:
        collection = self._registry.find(request.collection)
        collection.writer()  # A follower says so before the survey.
        bare, reading = self._entries.bare(request), collection.replica.reading
        with reading() as state:
            is_retry = state.outcomes.find(bare.request_key) is not None
        entry = accepting.nothing()  # For a retry, which gets its first answer.
        if not is_retry:
            entry = self._decision(request, suggestions.with_id(reading, request.suggestion_id))
        entry.MergeFrom(bare)
        outcome = self._steer(request.collection, entry)
        with reading() as state:
            edit = edits.edit_with_id(state, outcome.edit_id)
        return v1.DecideSuggestionResponse(revision=outcome.revision, edit=edit)

    def _decision(self, request: v1.DecideSuggestionRequest, finding: Finding) -> LogEntry:
        if request.dismiss:
            return accepting.dismissal(finding)
        with self._registry.find(request.collection).replica.reading() as state:
            if finding.kind != Kind.CREATE:
                return accepting.reshaping(state, finding, checks.label(request.name))
            topic = accepting.new_topic(state, finding, request.name)
        return self._making(v1.CreateTopicsRequest(collection=request.collection, topics=[topic]))

    # Snapshots

    def create_snapshot(self, request: v1.CreateSnapshotRequest) -> v1.CreateSnapshotResponse:
        name = request.name and checks.name_of("snapshot", request.name)
        key = checks.request_key(request.request_id, self._limits)
        collection = self._registry.find(request.collection)
        with collection.administering() as writer:
            snapshot = saving.create(collection.replica, writer, name, key, self._limits)
        return v1.CreateSnapshotResponse(revision=snapshot.revision, snapshot=snapshot)

    def list_snapshots(self, request: v1.ListSnapshotsRequest) -> v1.ListSnapshotsResponse:
        archive, revision = self._registry.archive(request.collection)
        with store_errors.translated():
            snapshots = [manifest.snapshot for manifest in archive.listed()]
        part, token = checks.page(request, len(snapshots))
        return v1.ListSnapshotsResponse(
            revision=revision, snapshots=snapshots[part], next_page_token=token
        )

    def delete_snapshot(self, request: v1.DeleteSnapshotRequest) -> v1.DeleteSnapshotResponse:
        collection = self._registry.find(request.collection)
        replica = collection.replica
        with collection.administering() as writer:
            saving.unname(replica, writer, replica.archive.find(request.snapshot))
            replica.archive.prune(writer.lease)
        return v1.DeleteSnapshotResponse(revision=replica.state.revision)

    def restore_snapshot(self, request: v1.RestoreSnapshotRequest) -> v1.RestoreSnapshotResponse:
        (archive, _), entry = (
            self._registry.archive(request.collection),
            self._entries.bare(request),
        )
        if request.new_collection:
            checks.collection_name(request.new_collection)
            file, _ = archive.fetch(request.snapshot)
            with file:
                return self._restore_file(request.new_collection, entry, file, replace=False)
        collection = self._registry.find(request.collection)
        replica = collection.replica
        if replica.lag:
            with store_errors.translated():
                archive.load(archive.find(request.snapshot))  # Or nothing may be set aside.
            collection.clear_the_way()
        with collection.administering() as writer:
            if earlier := restoring.earlier_restore(replica, entry):
                return earlier
            source = replica.archive.find(request.snapshot)
            return restoring.restore(replica, writer, entry, replica.archive.load(source), source)

    def download_snapshot(
        self, request: v1.DownloadSnapshotRequest
    ) -> Generator[v1.DownloadSnapshotResponse, None, None]:
        archive, _ = self._registry.archive(request.collection)
        with self.stream_slot():
            if request.snapshot:
                file, manifest = archive.fetch(request.snapshot)
            else:
                with self._registry.find(request.collection).at_rest() as state:
                    file, manifest = capture(state)
            with file:
                for data in snapshot_file.chunks(file):
                    yield v1.DownloadSnapshotResponse(
                        revision=manifest.snapshot.revision, data=data
                    )

    def upload_snapshot(
        self, requests: Iterable[v1.UploadSnapshotRequest]
    ) -> v1.UploadSnapshotResponse:
        with self.stream_slot():
            pieces = iter(requests)
            first = next(pieces, v1.UploadSnapshotRequest())
            name = checks.collection_name(first.collection)
            entry = LogEntry(request_key=checks.request_key(first.request_id, self._limits))
            # A follower says so before it has read the whole file.
            with suppress(NotFoundError, DataLossError, FailedPreconditionError):
                self._registry.find(name).writer()
            data = (piece.data for piece in chain([first], pieces))
            with snapshot_file.spool(data, self._limits.collection_memory_bytes) as file:
                response = self._restore_file(name, entry, file, first.replace)
        return v1.UploadSnapshotResponse.FromString(response.SerializeToString())

    def _restore_file(
        self, name: str, entry: LogEntry, file: IO[bytes], replace: bool
    ) -> v1.RestoreSnapshotResponse:
        try:
            restored = snapshot_file.load(
                snapshot_file.chunks(file), "the file", self._options.threads
            )
        except DataLossError as error:
            raise InvalidArgumentError(error.reason, error.message) from error
        # Under a key of its own, so that a retry knows the collection that it has half made.
        first = LogEntry(create=restored.settings, cut=restored.configuration.cut)
        first.request_key = entry.request_key[:-1]
        collection = (self._registry.find_to_replace(name) if replace else None) or (
            self._registry.create(name, first, exist_ok=replace)
        )
        with collection.administering() as writer:
            earlier = restoring.earlier_restore(collection.replica, entry)
            return earlier or restoring.restore(collection.replica, writer, entry, restored, file)

    # Collections

    def create_collection(self, request: v1.CreateCollectionRequest) -> v1.CreateCollectionResponse:
        entry = self._entries.create(request, self._encoders.recorded_in(request.settings))
        described = describing.describe(self._registry.create(request.collection, entry))
        return v1.CreateCollectionResponse(
            revision=described.statistics.revision, collection=described
        )

    def get_collection(self, request: v1.GetCollectionRequest) -> v1.GetCollectionResponse:
        collection = self._registry.find(request.collection)
        described = describing.describe(collection, request.digest, request.min_revision)
        described.statistics.warnings.extend(self._encoders.warnings(described.settings))
        return v1.GetCollectionResponse(
            revision=described.statistics.revision, collection=described
        )

    def update_collection(self, request: v1.UpdateCollectionRequest) -> v1.UpdateCollectionResponse:
        collection = self._registry.find(request.collection)
        writer = collection.writer()
        with writer.paused() as state:
            writer.write(self._entries.update(request, state))
        while expiry.expire_some(collection.replica, writer):  # Other writes go on in between.
            pass
        with writer.paused():
            described = describing.describe(collection)
        return v1.UpdateCollectionResponse(
            revision=described.statistics.revision, collection=described
        )

    def save_upload_choices(
        self, request: v1.SaveUploadChoicesRequest
    ) -> v1.SaveUploadChoicesResponse:
        writer = self._registry.find(request.collection).writer()
        with writer.paused() as state:
            outcome = writer.write(self._entries.upload_choices(request, state))
        return v1.SaveUploadChoicesResponse(revision=outcome.revision)

    def rebuild_collection(
        self, request: v1.RebuildCollectionRequest
    ) -> v1.RebuildCollectionResponse:
        return deque(self.rebuild_collection_in_parts(request), maxlen=1).pop()

    def rebuild_collection_in_parts(
        self, request: v1.RebuildCollectionRequest
    ) -> Iterator[v1.RebuildCollectionResponse]:
        """As `refine_in_parts`."""
        return self._rebuilds.parts(request)

    def list_collections(self, request: v1.ListCollectionsRequest) -> v1.ListCollectionsResponse:
        """A page token is the last name of the page before."""
        names = [name for name in self._registry.names() if name > request.page_token]
        size = checks.page_size(request)
        response = v1.ListCollectionsResponse(
            next_page_token=names[size - 1] if len(names) > size else ""
        )
        for name in names[:size]:
            try:
                described = describing.describe(self._registry.find(name))
                for name_of_list in settings.LISTS:
                    del getattr(described.settings, name_of_list)[:]
                response.collections.append(described)
            except NotFoundError:
                continue
            except TopicTreeError as error:
                response.collections.add(name=name, statistics=v1.Statistics(problem=error.message))
        return response

    def delete_collection(self, request: v1.DeleteCollectionRequest) -> v1.DeleteCollectionResponse:
        revision = self._registry.delete(request.collection)
        self._rebuilds.end(checks.collection_name(request.collection))
        return v1.DeleteCollectionResponse(revision=revision)

    def purge_collection(self, request: v1.PurgeCollectionRequest) -> v1.PurgeCollectionResponse:
        collection = self._registry.find(request.collection)
        with collection.administering() as writer:
            return saving.purge(collection.replica, writer, request.force)

    def accept_data_loss(self, request: v1.AcceptDataLossRequest) -> v1.AcceptDataLossResponse:
        collection = self._registry.find(request.collection)
        account = collection.accept_loss()
        with collection.replica.reading() as state:
            return v1.AcceptDataLossResponse(
                revision=state.revision, document_count=len(state.documents), warnings=account
            )
