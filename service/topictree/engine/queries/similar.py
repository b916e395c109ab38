"""The documents most like a stored one, or like one that is sent."""

import numpy as np

from topictree import errors, v1
from topictree.engine import checks
from topictree.engine.ingest.intake import Batch
from topictree.engine.queries.documents import stored_documents
from topictree.engine.queries.listing import Filter
from topictree.engine.state.state import State
from topictree_core import Document

_CANDIDATES = 10_000  # How many of the most similar are put through the costly filters.
_RUN = 256


def find_similar(
    state: State, request: v1.FindSimilarRequest, sent: Batch
) -> v1.FindSimilarResponse:
    count, chosen = min(request.count or 10, 100), Filter(state, request)
    min_probability = checks.probability(request.min_probability)
    allowed = np.zeros(state.documents.slot_count, bool)
    allowed[chosen.passing_cheap(np.arange(len(allowed)))] = True
    wanted, own_slot = _wanted(state, request, sent)
    if own_slot is not None:
        allowed[own_slot] = False
    costly = request.theme_id or request.metadata
    slots, scores = state.model.similar(wanted, allowed, _CANDIDATES if costly else count)
    found: list[int] = []
    for start in range(0, len(slots), _RUN):
        found += chosen.passing_costly(slots[start : start + _RUN]).tolist()
        if len(found) >= count:
            break
    similarities = dict(zip(slots.tolist(), scores.tolist(), strict=True))
    response = v1.FindSimilarResponse(revision=state.revision)
    documents = stored_documents(state, found[:count], min_probability)
    for slot, document in zip(found[:count], documents, strict=True):
        response.results.add(document=document, similarity=similarities[slot])
    return response


def _wanted(
    state: State, request: v1.FindSimilarRequest, sent: Batch
) -> tuple[Document, int | None]:
    """What to look for, and its slot if it is stored."""
    if error := sent.errors.get(0):
        raise errors.rebuild(error.code, error.reason, error.message)
    if sent.records:
        return sent.records[0].for_models(), None
    if not request.HasField("id"):
        raise errors.InvalidArgumentError("MISSING_SUBJECT", "give an id or a document to compare")
    if (slot := state.documents.find(request.id.encode())) < 0:
        message = f"there is no document {request.id[:80]!r}"
        raise errors.NotFoundError("DOCUMENT_NOT_FOUND", message)
    return state.model.document(slot), slot
