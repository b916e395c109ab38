"""The answer to a batch, from what applying it did."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from topictree import v1
from topictree.engine import paths
from topictree.engine.ingest.intake import Batch, document_error
from topictree.engine.replication.writer import Applied
from topictree.engine.state.ingestion import THEME_SHARE, Status, arrivals_of
from topictree.errors import InvalidArgumentError, ResourceExhaustedError
from topictree_core.steering import MAX_MADE_TOPICS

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
_REFUSALS[Status.TOPICS_FULL] = document_error(
    ResourceExhaustedError(
        "TOPICS_FULL", f"its category is new, and there can be {MAX_MADE_TOPICS:,} taught topics"
    )
)
_REFUSALS[Status.CATEGORY_TOO_DEEP] = document_error(
    InvalidArgumentError(
        "INVALID_CATEGORIES",
        "one of its categories has been moved down, so the last would lie below the deepest level",
    )
)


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
        paths.fill(result, path, islice(themes, theme_count), applied.labels, min_probability)
    return response
