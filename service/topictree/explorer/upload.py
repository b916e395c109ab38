"""Takes a file from the page.

The body of a request is a line of JSON, the plan, and then the file. Nothing outlasts the request.
"""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aiohttp import web
from aiohttp.http import HttpProcessingError

from topictree import errors
from topictree.explorer.columns import Choices
from topictree.explorer.preview import without_path
from topictree.readers import DATE_ORDERS, FORMATS, SAME_ID, ReadError, ReadOptions

MAX_FILE_BYTES = 256 << 20
_TEXT_OPTIONS = (
    *("format", "encoding", "date_order", "time_zone", "sheet", "delimiter", "quote", "same_id"),
    *("date_language", "rows", "teach_separator"),
)
_BAD_PLAN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_BAD_BODY = (HttpProcessingError, web.RequestPayloadError)


class Upload(NamedTuple):
    path: Path
    collection: str
    options: ReadOptions
    choices: Choices
    settings: dict[str, Any]
    """Those that the collection is to be created with, if it needs any."""


@asynccontextmanager
async def received(request: web.Request) -> AsyncIterator[Upload]:
    if not 0 < (request.content_length or 0) <= MAX_FILE_BYTES:
        message = f"the page takes files of up to {MAX_FILE_BYTES >> 20} MiB: use topictree ingest"
        raise errors.InvalidArgumentError("REQUEST_TOO_LARGE", message)
    with tempfile.TemporaryDirectory(prefix="topictree-upload-") as folder:
        try:
            upload = _planned(json.loads(await request.content.readline()), Path(folder))
        except (*_BAD_PLAN, *_BAD_BODY):
            message = "the plan of the upload cannot be read"
            raise errors.InvalidArgumentError("MALFORMED_REQUEST", message) from None
        try:
            with upload.path.open("wb") as file:
                async for data in request.content.iter_any():
                    await asyncio.to_thread(file.write, data)
        except _BAD_BODY:
            message = "the file is not encoded as the request's headers say"
            raise errors.InvalidArgumentError("MALFORMED_REQUEST", message) from None
        except OSError as error:
            message = f"the server could not take the file: {error.strerror}"
            raise errors.UnavailableError("SPOOL_FAILED", message) from None
        try:
            yield upload
        except ReadError as error:
            raise ReadError(without_path(error.message, upload.path)) from None


def _planned(plan: Any, folder: Path) -> Upload:
    given: dict[str, Any] = {name: str(plan[name]) for name in _TEXT_OPTIONS if plan.get(name)}
    if columns := plan.get("columns"):
        given["columns"] = tuple(columns.split(","))
    options = ReadOptions(**given)
    if options.format not in (None, *FORMATS) or options.date_order not in (None, *DATE_ORDERS):
        raise ValueError
    if options.same_id not in SAME_ID:
        raise ValueError
    roles = {role: list(map(str, names)) for role, names in plan.get("roles", {}).items()}
    choices = Choices(roles, list(map(str, plan.get("seen", []))), bool(plan.get("is_ordered")))
    settings = {name: str(plan[name]) for name in ("language", "embed") if plan.get(name)}
    # The name tells the format, and must not lead out of the folder.
    name = "".join(it if it.isalnum() or it in "._-" else "_" for it in plan["name"][-60:])
    path = folder / (name.lstrip(".") or "file")
    return Upload(path, str(plan["collection"]), options, choices, settings)
