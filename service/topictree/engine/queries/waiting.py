"""The revision that a question must wait for."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from google.protobuf.message import Message

from topictree import v1
from topictree.engine.queries import feed
from topictree.engine.replication.replica import REVISION_WAIT_SECONDS, Replica
from topictree.errors import TopicTreeError


class Wait(NamedTuple):
    reached: Future[None]
    """Cancel it to stop waiting."""
    refusal: Callable[[], TopicTreeError]
    """The answer if the time runs out."""
    seconds: float


def revision_of(request: Message) -> int:
    """0 if it need not wait."""
    if isinstance(request, v1.ListChangesRequest):
        first_page = feed.Place.of(request.page_token).revision
        return max(request.min_revision, first_page, request.after_revision)
    return getattr(request, "min_revision", 0)


def begin(replica: Replica, request: Message, revision: int) -> Wait | None:
    def refusal() -> TopicTreeError:
        if isinstance(request, v1.ListChangesRequest) and request.after_revision == revision:
            return feed.not_reached(replica.state)
        return replica.short_of(revision)

    if replica.state.revision >= revision:
        return None
    return Wait(replica.when_reached(revision), refusal, REVISION_WAIT_SECONDS)
