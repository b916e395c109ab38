"""A Refine as a row of short entries, between which other writes go and the caller may stop."""

from collections.abc import Iterator

from topictree import v1
from topictree.engine.options import Limits
from topictree.engine.replication.collection import Collection
from topictree.errors import InvalidArgumentError
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import REFINE_DOCUMENTS

# A step's cost follows the documents' lengths, so each entry is sized by the time of the last.
# The state does not depend on where the entries are cut.
_ENTRY_SECONDS = 0.03
_FIRST_STEPS = 4
MOST_STEPS = 128


def parts(
    collection: Collection, call: LogEntry, request: v1.RefineRequest, limits: Limits
) -> Iterator[v1.RefineResponse]:
    """Logs one entry for each answer, which says what has been done so far."""
    if (steps := request.steps) > limits.refine_steps:
        message = f"one call can ask for at most {limits.refine_steps} steps, or for a whole pass"
        raise InvalidArgumentError("TOO_MANY_STEPS", message)
    collection.writer()  # A takeover may bring more documents.
    if request.if_taught:
        with collection.replica.reading() as state:
            is_due = state.settings.tree and state.model.routing.is_sorting_due
            is_retry, revision = state.outcomes.find(call.request_key), state.revision
        if not (is_due or is_retry):
            yield v1.RefineResponse(revision=revision)
            return
    left = steps or -(-len(collection.replica.state.documents) // REFINE_DOCUMENTS)
    size, taken = _FIRST_STEPS, 0
    while True:
        size = min(size, left, MOST_STEPS, limits.refine_steps)
        entry = LogEntry(refine=size, steps_left=left - size)
        entry.MergeFrom(call)
        applied = collection.writer().submit(entry).result()
        outcome = applied.outcome
        # Under a request id, the outcome also counts the steps of earlier attempts.
        taken = outcome.number if call.request_key else taken + size
        yield v1.RefineResponse(revision=outcome.revision, steps=taken)
        if not (left := outcome.steps_left):
            return
        size = max(int(size * _ENTRY_SECONDS / max(applied.seconds, _ENTRY_SECONDS / 4)), 1)
