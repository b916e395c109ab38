"""Serves the page's files, and passes the calls that it makes, as JSON, on to the server."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from topictree import errors, v1

Call = Callable[[web.Request, str, Message], Awaitable[Message]]
"""Checks the request's token, and answers a call of the API, given by name."""

STATIC = Path(__file__).with_name("static")

_CALLS = (
    "Classify",
    "GetCollection",
    "GetDocuments",
    "GetTheme",
    "GetTopic",
    "GetTree",
    "GetTrends",
    "ListCollections",
    "ListDocuments",
    "ListThemes",
    "SearchWord",
    "SetLabel",
)
_REQUEST_BYTES = 2 << 20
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


def create_app(call: Call) -> web.Application:
    """The files hold no data and are open to all. The page asks for a token when it needs one."""
    app = web.Application(client_max_size=_REQUEST_BYTES)
    app.router.add_get("/", _front_page)
    app.router.add_static("/static", STATIC)
    for name in _CALLS:
        app.router.add_post(f"/api/{name}", partial(_answer, call, name))
    app.on_response_prepare.append(_add_headers)
    return app


async def _front_page(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


async def _answer(call: Call, name: str, request: web.Request) -> web.Response:
    try:
        _require_own_page(request)
        answer = await call(request, name, await _message(request, name))
    except errors.TopicTreeError as error:
        refusal = {"code": error.code, "reason": error.reason, "message": error.message}
        return web.json_response(refusal, status=_STATUSES.get(error.code, 500))
    return web.json_response(
        json_format.MessageToDict(
            answer, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
    )


def _require_own_page(request: web.Request) -> None:
    """Before it sends JSON for another site, a browser asks for leave, and none is ever given."""
    sender = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.content_type != "application/json" or sender != "same-origin":
        raise errors.PermissionDeniedError(
            "CROSS_SITE_REQUEST", "only the explorer's own page may call this, with JSON"
        )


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
