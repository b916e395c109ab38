"""Every failure that a caller can see: one class for each canonical code, and a stable reason."""

from collections.abc import Mapping
from typing import ClassVar

DOMAIN = "topictree"
"""The domain of the google.rpc.ErrorInfo that carries the reason and the details over gRPC."""

_RETRYABLE_REASONS = frozenset({"QUEUE_FULL", "TOO_MANY_STREAMS"})


class TopicTreeError(Exception):
    """`code` names a gRPC status code, `reason` is for programs and `message` for people."""

    code: ClassVar[str] = "UNKNOWN"

    def __init__(self, reason: str, message: str, details: Mapping[str, str] | None = None) -> None:
        super().__init__(reason, message, details)
        self.reason = reason
        self.message = message
        self.details = dict(details or {})

    def __str__(self) -> str:
        return self.message

    @property
    def retryable(self) -> bool:
        """Whether the same call, with the same request id, may succeed a little later."""
        return (
            self.code in ("UNAVAILABLE", "DEADLINE_EXCEEDED") or self.reason in _RETRYABLE_REASONS
        )


class InvalidArgumentError(TopicTreeError):
    """The request is wrong, whatever the state of the collection."""

    code = "INVALID_ARGUMENT"


class NotFoundError(TopicTreeError):
    """There is no such collection, document, topic, theme or snapshot."""

    code = "NOT_FOUND"


class AlreadyExistsError(TopicTreeError):
    """The name is taken."""

    code = "ALREADY_EXISTS"


class FailedPreconditionError(TopicTreeError):
    """Something must be changed before the call can succeed."""

    code = "FAILED_PRECONDITION"


class OutOfRangeError(TopicTreeError):
    """The revision is no longer remembered."""

    code = "OUT_OF_RANGE"


class ResourceExhaustedError(TopicTreeError):
    """A limit has been reached."""

    code = "RESOURCE_EXHAUSTED"


class UnavailableError(TopicTreeError):
    """The server or its store cannot do this now. A write may or may not have been stored."""

    code = "UNAVAILABLE"


class NotWriterError(UnavailableError):
    """A write reached a follower."""

    @property
    def writer_address(self) -> str:
        """Where the writer listens; empty if it is not a server."""
        return self.details.get("writer_address", "")


class DeadlineExceededError(TopicTreeError):
    """No answer came in time. A write may or may not have been stored."""

    code = "DEADLINE_EXCEEDED"


class DataLossError(TopicTreeError):
    """Something that was stored is damaged or missing."""

    code = "DATA_LOSS"


class UnauthenticatedError(TopicTreeError):
    """The token is missing or unknown."""

    code = "UNAUTHENTICATED"


class PermissionDeniedError(TopicTreeError):
    """The token does not allow this call."""

    code = "PERMISSION_DENIED"


class InternalError(TopicTreeError):
    """A fault of topictree itself."""

    code = "INTERNAL"


_BY_CODE = {kind.code: kind for kind in TopicTreeError.__subclasses__()}


def rebuild(
    code: str, reason: str, message: str, details: Mapping[str, str] | None = None
) -> TopicTreeError:
    """The error that was raised on the other side of the wire."""
    kind = NotWriterError if reason == "NOT_WRITER" else _BY_CODE.get(code, TopicTreeError)
    return kind(reason or code, message, details)
