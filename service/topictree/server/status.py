"""Errors as gRPC carries them: a status, with the reason in an ErrorInfo and in plain text."""

import logging
from typing import Any, NoReturn, TypeAlias
from urllib.parse import quote

import grpc
from google.rpc import error_details_pb2, status_pb2

from topictree import errors

logger = logging.getLogger("topictree.server")

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_DETAILS_KEY = "grpc-status-details-bin"
_MESSAGE_CHARACTERS = 400  # Clients may drop trailers over 8 KiB, and each takes up to 18 bytes.


def shutting_down() -> errors.UnavailableError:
    return errors.UnavailableError("SHUTTING_DOWN", "the server is shutting down")


def for_caller(error: Exception) -> errors.TopicTreeError:
    """Keep an unforeseen failure, whose text might hold anything, for the log alone."""
    if isinstance(error, errors.TopicTreeError):
        return error
    logger.error("a call failed unexpectedly", exc_info=error)
    return errors.InternalError("INTERNAL", "the server failed; its log has the cause")


async def receive(context: Context) -> bytes | None:
    """Return the next message of the caller's stream, or None after the last."""
    data = await context.read()
    return data if isinstance(data, bytes) else None


async def abort(context: Context, error: errors.TopicTreeError) -> NoReturn:
    # gRPC ties the error into a cycle, which would keep the frames, and the request in them,
    # until the next full collection of garbage.
    error.__traceback__ = error.__context__ = error.__cause__ = None
    code = grpc.StatusCode[error.code]
    message = error.message[:_MESSAGE_CHARACTERS]
    status = status_pb2.Status(code=code.value[0], message=message)
    status.details.add().Pack(
        error_details_pb2.ErrorInfo(
            reason=error.reason, domain=errors.DOMAIN, metadata=error.details
        )
    )
    plain = [
        (f"{errors.DOMAIN}-{name.replace('_', '-')}", quote(value, safe=":[]"))
        for name, value in {"reason": error.reason, **error.details}.items()
    ]
    await context.abort(code, message, (*plain, (_DETAILS_KEY, status.SerializeToString())))


def refusal_in(failure: grpc.aio.AioRpcError) -> errors.TopicTreeError | None:
    """Return the error that another server raised, or None if the call did not get that far."""
    trailers: Any = failure.trailing_metadata() or ()
    status = status_pb2.Status.FromString(dict(list(trailers)).get(_DETAILS_KEY, b""))
    info = error_details_pb2.ErrorInfo()
    if not any(detail.Unpack(info) for detail in status.details):
        return None
    return errors.rebuild(failure.code().name, info.reason, status.message, info.metadata)
