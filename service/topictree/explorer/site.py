"""Serves the page's files, and the few calls that it needs besides those of the API."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from aiohttp import web
from google.protobuf.message import Message

from topictree import errors
from topictree.explorer import upload
from topictree.explorer.preview import without_path


class Server(Protocol):
    """It serves the API's calls, guards all that is posted, and gives errors as JSON."""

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
    for name, use in ("PreviewFile", _preview), ("LearnFile", partial(_learn, server)):
        app.router.add_post(f"/api/{name}", partial(_with_file, server, room, use))
    app.on_response_prepare.append(_add_headers)
    return app


async def _file(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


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
    return web.json_response(text=await upload.previewed(file))


async def _learn(server: Server, request: web.Request, file: upload.Upload) -> web.StreamResponse:
    """Answers with lines of JSON. Learning stops if the page goes away."""
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            async with aclosing(upload.learn(file, partial(server.call, request))) as reports:
                async for report in reports:
                    await response.write(f"{json.dumps(report)}\n".encode())
        except errors.TopicTreeError as error:
            message = without_path(error.message, file.path)
            refusal = {"code": error.code, "reason": error.reason, "message": message}
            await response.write(f"{json.dumps({'error': refusal})}\n".encode())
    return response
