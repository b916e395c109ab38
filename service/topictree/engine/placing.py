"""Answers that say where documents belong: on ingest, on lookup and on classifying."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from topictree import v1
from topictree.engine import checks, times
from topictree.engine.changes import THEME_SHARE, Status, arrivals_of
from topictree.engine.intake import Batch, document_error
from topictree.engine.state import Label, State
from topictree.engine.writer import Applied
from topictree.errors import NotFoundError, ResourceExhaustedError
from topictree_core.results import Classification

_FULL = {
    Status.COLLECTION_FULL: "the collection has as many documents as it may",
    Status.VOCABULARY_FULL: "the document has new words, and the vocabulary is at its limit",
    Status.MEMORY_FULL: "the collection takes as much memory as it may",
}
_REFUSALS = {
    int(status): document_error(
        ResourceExhaustedError(
            status.name, f"{cause}: delete documents, set a retention or raise the limit"
        )
    )
    for status, cause in _FULL.items()
}
_Placed = v1.IngestResult | v1.StoredDocument | v1.Classification


def _fill(
    result: _Placed,
    path: Iterable[tuple[int, float]],
    themes: Iterable[tuple[int, float]],
    labels: Mapping[int, Label],
    min_probability: float,
) -> None:
    add_step, add_theme = result.path.add, result.themes.add
    for topic_id, probability in path:
        if not topic_id or (probability < min_probability and result.path):
            break
        label, named = labels[topic_id]
        add_step(topic_id=topic_id, label=label, probability=probability, named=named)
    for theme_id, share in themes:
        add_theme(theme_id=theme_id, share=share)


def ingested(
    ids: Sequence[str], batch: Batch, applied: Applied, min_probability: float
) -> v1.IngestResponse:
    outcome = applied.outcome
    arrivals = arrivals_of(outcome)
    themes = iter(np.frombuffer(outcome.themes, THEME_SHARE).tolist())
    rows = zip(
        outcome.statuses,
        np.frombuffer(outcome.theme_counts, "<u2").tolist(),
        *(
            arrivals[name].tolist()
            for name in ("topic_ids", "probabilities", "novelty", "word_count")
        ),
        strict=True,
    )
    response = v1.IngestResponse(revision=outcome.revision, warnings=batch.warnings)
    add = response.results.add
    for position, document_id in enumerate(ids):
        if position in batch.errors:
            add(id=document_id, status=v1.INGEST_STATUS_REFUSED, error=batch.errors[position])
            continue
        status, theme_count, topic_ids, probabilities, novelty, word_count = next(rows)
        if status in _REFUSALS:
            add(id=document_id, status=v1.INGEST_STATUS_REFUSED, error=_REFUSALS[status])
            continue
        result = add(id=document_id, status=status, novelty=novelty, word_count=word_count)
        path = zip(topic_ids, probabilities, strict=True)
        _fill(result, path, islice(themes, theme_count), applied.labels, min_probability)
    return response


def stored_documents(
    state: State, slots: Sequence[int], min_probability: float = 0.0
) -> list[v1.StoredDocument]:
    table, model = state.documents, state.model
    placements = model.locate(slots)
    labels = state.topic_labels(step.topic_id for place in placements for step in place.path)
    documents = []
    for slot, placement in zip(slots, placements, strict=True):
        _, _, time, arrival_time, source = table.rows[slot].item()
        topic_ids, _, novelty, _ = table.arrivals[slot].item()
        details = table.details(slot)
        document = v1.StoredDocument(
            id=table.id_of(slot).decode(errors="replace"),
            time=times.to_timestamp(arrival_time if time == times.NO_TIME else time),
            source=table.sources.name(source),
            metadata=details.metadata,
            excerpt=details.excerpt,
            word_count=model.word_count(slot),
            novelty=novelty,
            arrival_topic_ids=filter(None, topic_ids.tolist()),
            arrival_time=times.to_timestamp(arrival_time),
        )
        _fill(document, placement.path, placement.themes, labels, min_probability)
        documents.append(document)
    return documents


def get_documents(state: State, request: v1.GetDocumentsRequest) -> v1.GetDocumentsResponse:
    slots = [state.documents.find(document_id.encode()) for document_id in request.ids]
    min_probability = checks.probability(request.min_probability)
    found = iter(stored_documents(state, [slot for slot in slots if slot >= 0], min_probability))
    response = v1.GetDocumentsResponse(revision=state.revision)
    for document_id, slot in zip(request.ids, slots, strict=True):
        if slot >= 0:
            response.documents.append(next(found))
        else:
            error = NotFoundError(
                "DOCUMENT_NOT_FOUND", f"there is no document {document_id[:80]!r}"
            )
            response.documents.add(id=document_id, error=document_error(error))
    return response


class Classified:
    """The core's answers, taken under the lock so that the message can be built outside it."""

    def __init__(self, state: State, request: v1.ClassifyRequest, batch: Batch) -> None:
        self._request = request
        self._batch = batch
        self._min_probability = checks.probability(request.min_probability)
        self._revision = state.revision
        sources = [it.source for n, it in enumerate(request.documents) if n not in batch.errors]
        self._answers = state.model.classify(batch.bags, min(request.path_count or 3, 10), sources)
        self._labels = state.topic_labels(
            step.topic_id for answer in self._answers for path in answer.paths for step in path
        )

    def response(self) -> v1.ClassifyResponse:
        response = v1.ClassifyResponse(revision=self._revision)
        answers, errors = iter(self._answers), self._batch.errors
        for position, document in enumerate(self._request.documents):
            if position in errors:
                response.results.add(id=document.id, error=errors[position])
            else:
                self._describe(response.results.add(id=document.id), next(answers))
        return response

    def _describe(self, result: v1.Classification, answer: Classification) -> None:
        result.novelty = answer.novelty
        result.word_count, result.known_word_count = answer.total_words, answer.known_words
        paths = [path for path in answer.paths if path]
        _fill(result, paths[0] if paths else (), answer.themes, self._labels, self._min_probability)
        for path in paths:
            add_step = result.paths.add().steps.add
            for topic_id, probability in path:
                label, named = self._labels[topic_id]
                add_step(topic_id=topic_id, label=label, probability=probability, named=named)
