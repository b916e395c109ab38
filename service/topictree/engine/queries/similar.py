"""The documents most like a stored one, or like one that is sent."""

import math
from collections import Counter
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from topictree import errors, v1
from topictree.engine import checks
from topictree.engine.ingest.intake import Batch
from topictree.engine.queries.documents import not_found, stored_documents
from topictree.engine.queries.listing import Filter
from topictree.engine.state.passages import excerpt_of_question
from topictree.engine.state.state import State
from topictree_core import Document

_CANDIDATES = 10_000  # How many of the most similar are put through the costly filters first.
_RUN = 256
_FINALISTS = 50  # How many are then compared by their excerpts too.
_EXCERPT_SHARE, _EXCERPT_LENGTH = 1 / 3, 200


def find_similar(
    state: State, request: v1.FindSimilarRequest, sent: Batch
) -> v1.FindSimilarResponse:
    count, chosen = min(request.count or 10, 100), Filter(state, request)
    min_probability = checks.probability(request.min_probability)
    everyone = np.arange(state.documents.slot_count)
    allowed = np.ones(len(everyone), bool)
    if len(passing := chosen.passing_cheap(everyone)) < len(everyone):
        allowed[:] = False
        allowed[passing] = True
    wanted, own_excerpt, own_slot = _wanted(state, request, sent)
    if own_slot is not None:
        allowed[own_slot] = False
    found, scores = _finalists(state, wanted, allowed, chosen, max(count, _FINALISTS))
    if own_excerpt:
        others = [state.documents.details(slot).excerpt for slot in found]
        scores = scores + _EXCERPT_SHARE * (_spelled_alike(own_excerpt, others) - scores)
    best = np.argsort(-scores, kind="stable")[:count].tolist()
    response = v1.FindSimilarResponse(revision=state.revision, warnings=chosen.warnings())
    documents = stored_documents(state, [found[at] for at in best], min_probability)
    for at, document in zip(best, documents, strict=True):
        response.results.add(document=document, similarity=scores[at])
    return response


def _finalists(
    state: State, wanted: Document, allowed: NDArray[np.bool_], chosen: Filter, count: int
) -> tuple[list[int], NDArray[np.float64]]:
    """The most similar of all that pass, and their scores."""
    asked = _CANDIDATES if chosen.is_costly else count
    slots, scores = state.model.similar(wanted, allowed, asked)
    found: list[int] = []
    for start in range(0, len(slots), _RUN):
        found += chosen.passing_costly(slots[start : start + _RUN]).tolist()
        if len(found) >= count:
            break
    if len(found) >= count or len(slots) < asked:
        return found[:count], scores[np.isin(slots, found[:count])]
    # Few pass, so it is quicker to filter all documents than to rank them all.
    live, passing = state.documents.live_slots(), np.zeros_like(allowed)
    rest = live[allowed[live]]
    for start in range(0, len(rest), _CANDIDATES):
        passing[chosen.passing_costly(rest[start : start + _CANDIDATES])] = True
    slots, scores = state.model.similar(wanted, passing, count)
    return slots.tolist(), scores


def _spelled_alike(own: str, others: list[str]) -> NDArray[np.float64]:
    """The cosine of their runs of four characters, each weighted by its rarity among the others.

    This sees what the words leave out: numbers, versions, links and near spellings.
    """
    padded = (f" {text[:_EXCERPT_LENGTH].strip('… ').casefold()} " for text in (own, *others))
    wanted, *runs = ({text[at : at + 4] for at in range(len(text) - 3)} for text in padded)
    uses = Counter(chain.from_iterable(runs))
    weights = {run: math.log((len(runs) + 1) / count) ** 2 for run, count in uses.items()}

    def total(some: set[str]) -> float:
        return math.fsum(map(weights.__getitem__, some))  # Exact, so a set's order is no matter.

    length = total(wanted & uses.keys())
    return np.array([total(wanted & it) / (math.sqrt(length * total(it)) or 1) for it in runs])


def _wanted(
    state: State, request: v1.FindSimilarRequest, sent: Batch
) -> tuple[Document, str, int | None]:
    """What to look for, its excerpt, and its slot if it is stored."""
    if error := sent.errors.get(0):
        raise errors.rebuild(error.code, error.reason, error.message)
    if sent.records:
        [record] = sent.records
        return record.for_models(), excerpt_of_question(state, record, request.document.text), None
    if not request.HasField("id"):
        raise errors.InvalidArgumentError("MISSING_SUBJECT", "give an id or a document to compare")
    if (slot := state.documents.find(request.id.encode())) < 0:
        raise not_found(request.id)
    return state.model.document(slot), state.documents.details(slot).excerpt, slot
