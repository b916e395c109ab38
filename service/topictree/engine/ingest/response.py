"""The answer to a batch, from what applying it did."""

from topictree import v1
from topictree.engine.ingest.intake import Batch, document_error
from topictree.engine.replication.writer import Applied
from topictree.engine.state.ingestion import Status
from topictree.engine.wire import ingest_results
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
    ids: list[str], batch: Batch, applied: Applied, min_probability: float
) -> v1.IngestResponse:
    outcome = applied.outcome
    refused = {
        at: _refusal(ids[at], error).SerializeToString() for at, error in batch.errors.items()
    }
    response = v1.IngestResponse(revision=outcome.revision, warnings=batch.warnings)
    response.MergeFromString(ingest_results(ids, outcome, refused, applied.labels, min_probability))
    if not _REFUSALS.keys().isdisjoint(outcome.statuses):
        for result in response.results:
            if result.status in _REFUSALS:
                result.CopyFrom(_refusal(result.id, _REFUSALS[result.status]))
    return response


def _refusal(document_id: str, error: v1.DocumentError) -> v1.IngestResult:
    return v1.IngestResult(id=document_id, status=v1.INGEST_STATUS_REFUSED, error=error)
