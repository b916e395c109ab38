"""Questions that are answered in less time than handing them to another thread would take."""

from google.protobuf.message import Message

from topictree import v1
from topictree.engine import checks
from topictree.engine.options import Limits
from topictree.engine.queries import classifying, documents
from topictree.engine.replication.replica import Replica

_MOST_DOCUMENTS = 4


def answer(replica: Replica, request: Message, limits: Limits) -> Message | None:
    """To a request of a few kilobytes. None if it is of another kind, or would have to wait."""
    if isinstance(request, v1.GetDocumentsRequest):
        checks.batch(request.ids, request.ByteSize(), limits)
        is_slow = request.text or request.highlights or request.mixture
        if len(request.ids) <= _MOST_DOCUMENTS and not is_slow:
            with replica.reading_if_free(request.min_revision) as state:
                return documents.get_documents(state, request) if state else None
    elif isinstance(request, v1.ClassifyRequest):
        checks.batch(request.documents, request.ByteSize(), limits)
        are_texts = all(it.HasField("text") for it in request.documents)
        if len(request.documents) <= _MOST_DOCUMENTS and are_texts and not request.mixture:
            with replica.reading_if_free(request.min_revision) as state:
                if not state or state.settings.embed or state.settings.ignore_patterns:
                    return None
                if state.configuration.is_prepared:
                    return classifying.classify(state, request, limits, lambda *_: None)
    return None
