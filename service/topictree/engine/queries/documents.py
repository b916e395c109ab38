"""Stored documents, with where they are now."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from topictree import v1
from topictree.engine import checks, paths, times
from topictree.engine.ingest.intake import document_error
from topictree.engine.queries import subjects
from topictree.engine.queries.highlights import add_highlights
from topictree.engine.queries.mixtures import path_shares
from topictree.engine.state.state import State
from topictree.errors import NotFoundError
from topictree.text.markup import readable

_TEXT_BYTES = 768 << 10  # Of one answer, with the details. JSON's escapes make several times that.


def not_found(document_id: str) -> NotFoundError:
    return NotFoundError("DOCUMENT_NOT_FOUND", f"there is no document {document_id[:80]!r}")


def stored_documents(
    state: State, slots: Sequence[int], min_probability: float = 0.0, mixture: bool = False
) -> list[v1.StoredDocument]:
    table, model = state.documents, state.model
    placements = model.locate(slots)
    labels = state.topic_labels(step.topic_id for place in placements for step in place.path)
    documents = []
    for slot, placement in zip(slots, placements, strict=True):
        _, _, time, arrival_time, source = table.rows[slot].item()
        topic_ids, _, novelty, _ = table.arrivals[slot].item()
        document = v1.StoredDocument(
            id=table.id_of(slot).decode(errors="replace"),
            time=times.to_timestamp(arrival_time if time == times.NO_TIME else time),
            source=table.sources.name(source),
            word_count=model.word_count(slot),
            novelty=novelty,
            arrival_topic_ids=filter(None, topic_ids.tolist()),
            arrival_time=times.to_timestamp(arrival_time),
            taught_topic_id=model.steering.lesson(slot)[0] if placement.path else 0,
            **{field.name: value for field, value in table.details(slot).ListFields()},
        )
        document.excerpt = state.configuration.masked(document.excerpt)
        if pattern := state.settings.link_pattern:
            document.link = pattern.replace("{id}", quote(document.id, safe=""))
        paths.fill(document, placement.path, placement.themes, labels, min_probability)
        documents.append(document)
    if mixture:
        subjects.require(state, themes=False)
        for document, shares in zip(
            documents, path_shares(state, model.mixtures(slots)), strict=True
        ):
            document.mixture.extend(shares)
    return documents


def _with_texts(
    state: State, slots: Sequence[int], min_probability: float, mixture: bool
) -> list[v1.StoredDocument]:
    """As many of them as one answer has room for, and at least one."""
    texts, room = list[str](), _TEXT_BYTES
    for slot in slots:
        text = state.configuration.masked(state.texts.get(slot))
        room -= len(text.encode()) + len(state.documents.packed_details(slot))
        if room < 0 and texts:
            break
        texts.append(text)
    documents = stored_documents(state, slots[: len(texts)], min_probability, mixture)
    for slot, document, text in zip(slots, documents, texts, strict=False):
        document.text, document.text_is_cut = text, state.texts.is_cut(slot)
    return documents


def page_of_documents(
    state: State,
    slots: Sequence[int],
    min_probability: float = 0.0,
    mixture: bool = False,
    text: bool = False,
) -> Iterator[v1.StoredDocument]:
    """As many of them as a page has room for."""
    read = _with_texts if text else stored_documents
    return checks.fitting(read(state, slots, min_probability, mixture))


def get_documents(state: State, request: v1.GetDocumentsRequest) -> v1.GetDocumentsResponse:
    slots = [state.documents.find(document_id.encode()) for document_id in request.ids]
    min_probability = checks.probability(request.min_probability)
    there = [slot for slot in slots if slot >= 0]
    found = (
        page_of_documents(state, there, min_probability, request.mixture, text=True)
        if request.text or request.highlights
        else iter(stored_documents(state, there, min_probability, request.mixture))
    )
    response = v1.GetDocumentsResponse(revision=state.revision)
    for document_id, slot in zip(request.ids, slots, strict=True):
        if slot < 0:
            response.documents.add(id=document_id, error=document_error(not_found(document_id)))
            continue
        if (document := next(found, None)) is None:
            break
        if request.plain and document.text:
            document.text = state.configuration.masked(readable(document.text))
        if request.highlights:
            add_highlights(state, slot, document)
        response.documents.append(document)
    return response
