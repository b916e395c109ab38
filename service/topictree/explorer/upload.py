"""Takes a file from the page, and learns it as `topictree ingest` would.

The body of a request is a line of JSON, the plan, and then the file. Nothing outlasts the request.
"""

import asyncio
import json
import tempfile
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Iterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from aiohttp import web
from aiohttp.http import HttpProcessingError

from topictree import errors, v1
from topictree.client import bulk
from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS, Batch
from topictree.client.documents import row_message
from topictree.explorer import apart
from topictree.explorer.preview import Roles, preview, with_roles, without_path
from topictree.readers import (
    DATE_ORDERS,
    FORMATS,
    SAME_ID,
    Problem,
    Reader,
    ReadError,
    ReadOptions,
    Row,
    limits,
)
from topictree.readers.held import HeldIds

MAX_FILE_BYTES = 256 << 20
_SHOWN_PROBLEMS = 20
_TEXT_OPTIONS = (
    *("format", "encoding", "date_order", "time_zone", "sheet", "delimiter", "quote", "same_id"),
    "teach_separator",
)
_BAD_PLAN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_BAD_BODY = (HttpProcessingError, web.RequestPayloadError)
_Call = Callable[[str, Any], Coroutine[Any, Any, Any]]


class Upload(NamedTuple):
    path: Path
    collection: str
    options: ReadOptions
    roles: Roles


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
    # The name tells the format, and must not lead out of the folder.
    name = "".join(it if it.isalnum() or it in "._-" else "_" for it in plan["name"][-60:])
    return Upload(folder / (name.lstrip(".") or "file"), str(plan["collection"]), options, roles)


async def previewed(upload: Upload) -> str:
    """As JSON."""
    [answer] = [it async for it in apart.each(partial(_preview, upload))]
    return answer


def _preview(upload: Upload) -> Iterator[str]:
    yield json.dumps(preview(upload.path, upload.options, upload.roles))


async def learn(upload: Upload, call: _Call) -> AsyncGenerator[dict[str, Any]]:
    """Gives the progress so far after each batch. The last report says that it is `done`."""
    tally: Counter[str] = Counter()
    problems: list[str] = []
    warnings: set[str] = set()

    async def send(batch: Batch) -> Any:
        request = v1.IngestRequest(collection=upload.collection, documents=batch.documents)
        response = await call("Ingest", request)
        warnings.update(response.warnings)
        return response

    def match(**fields: Any) -> Any:
        """On another thread."""
        request = v1.MatchDocumentsRequest(collection=upload.collection, **fields)
        return asyncio.run_coroutine_threadsafe(call("MatchDocuments", request), loop).result()

    loop, held = asyncio.get_running_loop(), HeldIds(match)
    report: dict[str, Any] = {"tally": tally, "problems": problems}
    async with aclosing(apart.each(partial(_batches, upload))) as batches:
        async for some, share in batches:
            rows = [item for item in some if isinstance(item, Row)]
            bad = [item for item in some if isinstance(item, Problem)]
            batch = Batch(await asyncio.to_thread(_messages, rows, held))
            answers = await bulk.answer(batch, send, v1.IngestResult) if rows else []
            for row, (result, _) in zip(rows, answers, strict=True):
                if result.HasField("error"):
                    bad.append(Problem(row.file, row.line, result.error.message))
                else:
                    tally[v1.IngestStatus.Name(result.status).rpartition("_")[2].lower()] += 1
            tally["refused"] += len(bad)
            problems += [f"Line {it.line}: {it.message}" for it in bad]
            del problems[_SHOWN_PROBLEMS:]
            yield report | {"share": share}
    if upload.roles.get("teach") and tally.total() > tally["refused"]:
        await call("Refine", v1.RefineRequest(collection=upload.collection, if_taught=True))
    yield report | {"share": 1, "done": True, "warnings": sorted(warnings)}


def _batches(upload: Upload) -> Iterator[tuple[list[Row | Problem], float]]:
    """Each with the share of the file that has been read."""
    reader = Reader(upload.path, with_roles(upload.options, upload.roles))
    items = iter(reader)
    while some := list(limits.first(items, BATCH_DOCUMENTS, BATCH_BYTES)):
        yield some, reader.bytes_read / (reader.total_bytes or 1)


def _messages(rows: list[Row], held: HeldIds) -> list[v1.Document]:
    held.settle(rows)
    return list(map(row_message, rows))
