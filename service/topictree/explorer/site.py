"""Serves the page's files, and the few calls that it needs besides those of the API."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from aiohttp import web
from google.protobuf.message import Message

from topictree import errors
from topictree.explorer import learning, upload
from topictree.explorer.preview import without_path
from topictree.text import stop_lists


class Server(Protocol):
    """It serves the API's calls, guards all that is posted, and gives errors as JSON."""

    encoders: Sequence[str]
    """Those that a collection may have."""

    def permit(self, request: web.Request, name: str) -> None:
        """Raises unless the request's token allows the call."""

    async def call(self, request: web.Request, name: str, message: Message) -> Message: ...

    def client_options(self, request: web.Request) -> str:
        """What the command line needs to reach this server from where the request came."""


STATIC = Path(__file__).with_name("static")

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


def create_app(server: Server) -> web.Application:
    """The files hold no data and are open to all. The page asks for a token when it needs one."""
    app = web.Application()
    app.router.add_get("/", partial(_file, STATIC / "index.html"))
    for file in STATIC.iterdir():  # By name, so that no caller's path reaches the file system.
        app.router.add_get(f"/static/{file.name}", partial(_file, file))
    app.router.add_post("/api/DescribeServer", partial(_describe_server, server))
    room = asyncio.Semaphore(_FILES_AT_ONCE)
    for name, use in ("PreviewFile", learning.foretell), ("LearnFile", learning.learn):
        app.router.add_post(f"/api/{name}", partial(_with_file, server, room, use))
    app.on_response_prepare.append(_add_headers)
    return app


async def _file(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


async def _describe_server(server: Server, request: web.Request) -> web.Response:
    server.permit(request, "ListCollections")
    may_create = False
    with suppress(errors.PermissionDeniedError):
        server.permit(request, "CreateCollection")
        may_create = True
    return web.json_response(
        {
            "client_options": server.client_options(request),
            "file_bytes": upload.MAX_FILE_BYTES,
            "may_create": may_create,
            "languages": stop_lists.codes_by_use(),
            "encoders": server.encoders if may_create else [],
        }
    )


async def _with_file(
    server: Server,
    room: asyncio.Semaphore,
    use: Callable[[upload.Upload, learning.Call], learning.Reports],
    request: web.Request,
) -> web.StreamResponse:
    """Answers with lines of JSON. The work stops if the page goes away."""
    server.permit(request, "Ingest")
    if room.locked():
        message = "the server is busy with other files: try again shortly"
        raise errors.ResourceExhaustedError("QUEUE_FULL", message)
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    async with room, upload.received(request) as file:
        with suppress(ConnectionError):
            try:
                async with aclosing(use(file, partial(server.call, request))) as reports:
                    async for report in reports:
                        await response.prepare(request)
                        await response.write(f"{json.dumps(report)}\n".encode())
            except errors.TopicTreeError as error:
                if not response.prepared:
                    raise
                message = without_path(error.message, file.path)
                refusal = {"code": error.code, "reason": error.reason, "message": message}
                await response.write(f"{json.dumps({'refusal': refusal})}\n".encode())
    return response
