"""Every call that does not stream, as JSON over HTTP, and the guard of all that is posted."""

import asyncio
import itertools
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from google.protobuf import json_format
from google.protobuf.message import Message

from topictree import errors
from topictree.engine import Limits
from topictree.server.methods import METHODS, Method, request_bytes

T = TypeVar("T")

STATUSES = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "OUT_OF_RANGE": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "ALREADY_EXISTS": 409,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}

_GUARDED_TYPE = re.compile(r"application/(json|octet-stream) *(;[^,]*)?", re.IGNORECASE)
_SMALL_BYTES = 4096  # Such a message needs no room, and is converted sooner than a thread wakes.
_SILENCE_SECONDS = 60
_OBJECTS_PER_DOCUMENT = 8  # Twice what one can have.


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Keep other sites' pages out, and give each error as JSON."""
    try:
        if request.method == "POST":
            _require_own_site(request)
        return await handler(request)
    except errors.TopicTreeError as error:
        status = STATUSES.get(error.code, 500)
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        body = {name: getattr(error, name) for name in ("code", "reason", "message", "details")}
        return web.json_response(body, status=status, headers=headers)


def _require_own_site(request: web.Request) -> None:
    """Before it sends these types for another site, a browser asks for leave, and gets none."""
    # Not request.content_type, which takes a body of no type, sent unasked, for an octet stream.
    if not _GUARDED_TYPE.fullmatch(request.headers.get("Content-Type", "")):
        problem = "send the header Content-Type: application/json"
    elif request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        problem = "call from a program, or from the explorer's own page"
    else:
        return
    raise errors.PermissionDeniedError(
        "CROSS_SITE_REQUEST", f"{problem}: that keeps other sites' pages out"
    )


def method_named(name: str) -> Method:
    method = METHODS.get(name)
    if method and not method.streams:
        return method
    problem = f"{name} streams, and so needs gRPC" if method else f"there is no call {name[:80]!r}"
    raise errors.NotFoundError("CALL_NOT_FOUND", f"{problem}; /openapi.json lists the calls")


class Bodies:
    """Reads requests. Large ones take room as they arrive, until they have been parsed."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held_bytes = 0

    async def read(self, request: web.Request, method: Method) -> Message:
        body = bytearray()
        try:
            self._check(request.content_length or 0, held_by_others=0)
            while piece := await _next_piece(request):
                body += piece
                self._held_bytes += len(piece)
                self._check(len(body), self._held_bytes - len(body))
            return await _convert(partial(self._parse, body, method), len(body))
        finally:
            self._held_bytes -= len(body)

    def _check(self, size: int, held_by_others: int) -> None:
        if size > (most := request_bytes(self._limits)):
            message = f"a request may have up to {most:,} bytes: send fewer documents at once"
            raise errors.InvalidArgumentError("REQUEST_TOO_LARGE", message)
        crowded = held_by_others and held_by_others + size > self._limits.queued_bytes
        if crowded and size > _SMALL_BYTES:
            message = "the server is reading too many large requests: try again shortly"
            raise errors.ResourceExhaustedError("QUEUE_FULL", message)

    def _parse(self, body: bytearray, method: Method) -> Message:
        most = max(self._limits.batch_documents, Limits().batch_documents) * _OBJECTS_PER_DOCUMENT
        numbers = itertools.count()

        def counted(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            """Millions of empty documents would take a minute to reach the engine's own check."""
            if next(numbers) > most:
                message = f"a batch may have up to {self._limits.batch_documents:,} documents"
                raise errors.InvalidArgumentError("BATCH_TOO_LARGE", message)
            if len(fields := dict(pairs)) < len(pairs):
                raise ValueError("an object has a key twice, and the first would be dropped")
            return fields

        try:
            fields = json.loads(body or b"{}", object_pairs_hook=counted)
            if not isinstance(fields, dict):
                raise ValueError("it must be a JSON object")
            return json_format.ParseDict(fields, method.request_type())
        except errors.TopicTreeError:
            raise
        except Exception as error:  # json_format lets many kinds out besides its own.
            cause = str(error).partition("\n")[0][:300]
            message = f"the body is not a valid {method.request_type.__name__}: {cause}"
            raise errors.InvalidArgumentError("MALFORMED_REQUEST", message) from None


async def _next_piece(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(_SILENCE_SECONDS):
            return await request.content.readany()
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        message = "the body broke off, or is not encoded as its headers say"
        raise errors.InvalidArgumentError("MALFORMED_REQUEST", message) from None


async def response_of(answer: Message) -> web.Response:
    def write() -> web.Response:
        return web.json_response(
            json_format.MessageToDict(
                answer, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
            )
        )

    return await _convert(write, answer.ByteSize())


async def _convert(work: Callable[[], T], size: int) -> T:
    """json_format is pure Python, and on the event loop a large message would stall both ports."""
    return work() if size <= _SMALL_BYTES else await asyncio.to_thread(work)
