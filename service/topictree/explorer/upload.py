"""Takes a file from the page, and learns it as `topictree ingest` would.

The body of a request is a line of JSON, the plan, and then the file. Nothing outlasts the request.
"""

import asyncio
import json
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aiohttp import web

from topictree import errors, v1
from topictree.client import bulk
from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS, Batch
from topictree.client.documents import Named, row_message
from topictree.explorer.preview import Roles, with_roles, without_path
from topictree.readers import DATE_ORDERS, FORMATS, Problem, Reader, ReadError, ReadOptions, Row

MAX_FILE_BYTES = 256 << 20
_SHOWN_PROBLEMS = 20
_TEXT_OPTIONS = ("format", "encoding", "date_order", "time_zone", "sheet", "delimiter", "quote")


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
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message = "the plan of the upload cannot be read"
            raise errors.InvalidArgumentError("MALFORMED_REQUEST", message) from None
        try:
            with upload.path.open("wb") as file:
                async for data in request.content.iter_any():
                    file.write(data)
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
    roles = {role: list(map(str, names)) for role, names in plan.get("roles", {}).items()}
    # The name tells the format, and must not lead out of the folder.
    name = "".join(it if it.isalnum() or it in "._-" else "_" for it in plan["name"][-60:])
    return Upload(folder / (name.lstrip(".") or "file"), str(plan["collection"]), options, roles)


async def learn(
    upload: Upload, ingest: Callable[[v1.IngestRequest], Awaitable[Any]]
) -> AsyncIterator[dict[str, Any]]:
    """Gives the progress so far after each batch. The last report says that it is `done`."""
    reader = Reader(upload.path, with_roles(upload.options, upload.roles))
    batches = _batches(reader)
    tally: Counter[str] = Counter()
    problems: list[str] = []
    warnings: set[str] = set()

    async def send(batch: Batch) -> Any:
        request = v1.IngestRequest(collection=upload.collection, documents=batch.documents)
        response = await ingest(request)
        warnings.update(response.warnings)
        return response

    report: dict[str, Any] = {"tally": tally, "problems": problems}
    while taken := await asyncio.to_thread(next, batches, None):
        batch, lines, bad = taken
        answers = await bulk.answer(batch, send, v1.IngestResult) if batch else []
        for line, (result, _) in zip(lines, answers, strict=True):
            if result.HasField("error"):
                bad.append(Problem("", line, result.error.message))
            else:
                tally[v1.IngestStatus.Name(result.status).rpartition("_")[2].lower()] += 1
        tally["refused"] += len(bad)
        problems += [f"Line {it.line}: {it.message}" for it in bad]
        del problems[_SHOWN_PROBLEMS:]
        yield report | {"share": reader.bytes_read / (reader.total_bytes or 1)}
    yield report | {"share": 1, "done": True, "warnings": sorted(warnings)}


def _batches(reader: Reader) -> Iterator[tuple[Batch, list[int], list[Problem]]]:
    """Each with its documents' lines, and the rows that were left out among them."""
    batch, lines, bad = Batch(), list[int](), list[Problem]()
    for item in reader:
        if isinstance(item, Row):
            batch.add(row_message(item), need_id=True, named=Named())
            lines.append(item.line)
        else:
            bad.append(item)
        if len(lines) + len(bad) >= BATCH_DOCUMENTS or batch.size >= BATCH_BYTES:
            yield batch, lines, bad
            batch, lines, bad = Batch(), [], []
    yield batch, lines, bad
