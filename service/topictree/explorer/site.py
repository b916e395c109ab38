"""Serves the page's files, and passes the calls that it makes, as JSON, on to the server."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from topictree import errors, v1
from topictree.explorer import upload
from topictree.explorer.preview import preview, without_path


class Server(Protocol):
    """Calls are those of the API, by name."""

    def permit(self, request: web.Request, name: str) -> None:
        """Raises unless the request's token allows the call."""

    async def call(self, request: web.Request, name: str, message: Message) -> Message: ...

    def client_options(self, request: web.Request) -> str:
        """What the command line needs to reach this server from where the request came."""


_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

STATIC = Path(__file__).with_name("static")

_CALLS = (
    "Classify",
    "CreateTopics",
    "FindSimilar",
    "GetCollection",
    "GetDocuments",
    "GetTheme",
    "GetTopic",
    "GetTree",
    "GetTrends",
    "ListCollections",
    "ListDocuments",
    "ListThemes",
    "LockTopic",
    "MergeTopics",
    "MoveTopic",
    "SearchWord",
    "SetLabel",
    "SplitTopic",
    "Teach",
)
_REQUEST_BYTES = 2 << 20
_FILES_AT_ONCE = 4
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "OUT_OF_RANGE": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}


def create_app(server: Server) -> web.Application:
    """The files hold no data and are open to all. The page asks for a token when it needs one."""
    app = web.Application(client_max_size=_REQUEST_BYTES)
    app.router.add_get("/", _front_page)
    app.router.add_static("/static", STATIC)
    handlers: dict[str, _Handler] = {name: partial(_answer, server, name) for name in _CALLS}
    handlers["DescribeServer"] = partial(_describe_server, server)
    for name, handler in handlers.items():
        app.router.add_post(f"/api/{name}", partial(_guarded, "application/json", handler))
    room = asyncio.Semaphore(_FILES_AT_ONCE)
    for name, use in ("PreviewFile", _preview), ("LearnFile", partial(_learn, server)):
        handler = partial(_with_file, server, room, use)
        app.router.add_post(f"/api/{name}", partial(_guarded, "application/octet-stream", handler))
    app.on_response_prepare.append(_add_headers)
    return app


async def _front_page(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


async def _guarded(kind: str, handler: _Handler, request: web.Request) -> web.StreamResponse:
    """Before it sends such content for another site, a browser asks for leave, and gets none."""
    sender = request.headers.get("Sec-Fetch-Site", "same-origin")
    try:
        if request.content_type != kind or sender != "same-origin":
            message = f"only the explorer's own page may call this, with {kind}"
            raise errors.PermissionDeniedError("CROSS_SITE_REQUEST", message)
        return await handler(request)
    except errors.TopicTreeError as error:
        return web.json_response(_refusal(error), status=_STATUSES.get(error.code, 500))


def _refusal(error: errors.TopicTreeError) -> dict[str, Any]:
    return {"code": error.code, "reason": error.reason, "message": error.message}


async def _answer(server: Server, name: str, request: web.Request) -> web.Response:
    answer = await server.call(request, name, await _message(request, name))
    return web.json_response(
        json_format.MessageToDict(
            answer, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
    )


async def _describe_server(server: Server, request: web.Request) -> web.Response:
    server.permit(request, "ListCollections")
    return web.json_response(
        {"client_options": server.client_options(request), "file_bytes": upload.MAX_FILE_BYTES}
    )


async def _with_file(
    server: Server,
    room: asyncio.Semaphore,
    use: Callable[[web.Request, upload.Upload], Awaitable[web.StreamResponse]],
    request: web.Request,
) -> web.StreamResponse:
    server.permit(request, "Ingest")
    if room.locked():
        message = "the server is busy with other files: try again shortly"
        raise errors.ResourceExhaustedError("QUEUE_FULL", message)
    async with room, upload.received(request) as file:
        return await use(request, file)


async def _preview(_: web.Request, file: upload.Upload) -> web.Response:
    return web.json_response(await asyncio.to_thread(preview, file.path, file.options, file.roles))


async def _learn(server: Server, request: web.Request, file: upload.Upload) -> web.StreamResponse:
    """Answers with lines of JSON. Learning stops if the page goes away."""
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            async for report in upload.learn(file, partial(server.call, request)):
                await response.write(f"{json.dumps(report)}\n".encode())
        except errors.TopicTreeError as error:
            refusal = _refusal(error) | {"message": without_path(error.message, file.path)}
            await response.write(f"{json.dumps({'error': refusal})}\n".encode())
    return response


async def _message(request: web.Request, name: str) -> Message:
    message = GetMessageClass(v1.SERVICE.methods_by_name[name].input_type)()
    try:
        return json_format.Parse(await request.read(), message)
    except web.HTTPRequestEntityTooLarge:
        raise errors.InvalidArgumentError(
            "REQUEST_TOO_LARGE", f"the explorer takes up to {_REQUEST_BYTES >> 20} MiB at once"
        ) from None
    except (json_format.ParseError, UnicodeError) as error:
        raise errors.InvalidArgumentError("MALFORMED_REQUEST", str(error)[:200]) from None
