"""Learns an upload as `topictree ingest` would, or foretells what that would do."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from contextlib import aclosing
from functools import partial
from typing import Any, NamedTuple

from topictree import errors, v1
from topictree.client import bulk
from topictree.client.batching import BATCH_BYTES, BATCH_DOCUMENTS, Batch
from topictree.client.documents import row_message
from topictree.content import content_hash
from topictree.explorer import apart
from topictree.explorer.columns import Choices, with_roles
from topictree.explorer.preview import preview, worded
from topictree.explorer.upload import Upload
from topictree.readers import Problem, Reader, Row, limits
from topictree.readers.held import HeldIds
from topictree.readers.ids import scratch
from topictree.readers.same_id import content_of

Call = Callable[[str, Any], Coroutine[Any, Any, Any]]
Reports = AsyncGenerator[dict[str, Any]]

_SHOWN_PROBLEMS = 20
_FORETOLD: dict[int, str] = {
    v1.MATCH_ABSENT: "added",
    v1.MATCH_SAME: "unchanged",
    v1.MATCH_OTHER: "replaced",
}


class _Part(NamedTuple):
    rows: list[Row]
    problems: list[Problem]
    notes: list[Problem]
    """All so far."""
    share: float
    """Of the file, that has been read."""


async def foretell(upload: Upload, call: Call) -> Reports:
    """The preview, and then reports like those of `learn`. Nothing is changed."""
    run = _Run(upload, call)
    collection = await run.collection()
    stored = collection and collection.settings.SerializeToString()
    [shown] = [it async for it in apart.each(partial(_preview, upload, stored))]
    yield shown
    if "error" not in shown:
        run.upload = upload._replace(choices=Choices(shown["roles"]))
        async with aclosing(run.reports(run.count)) as reports:
            async for report in reports:
                yield report
        yield run.report | {"share": 1, "done": True}


async def learn(upload: Upload, call: Call) -> Reports:
    """Gives the progress after each batch, with the ids that it added. The last says `done`."""
    run = _Run(upload, call)
    async with aclosing(run.reports(run.ingest)) as reports:
        async for report in reports:
            yield report
    if collection := await run.collection():
        if upload.choices.roles.get("teach"):
            await call("Refine", v1.RefineRequest(collection=upload.collection, if_taught=True))
        run.warnings.update(collection.statistics.warnings)
    yield run.report | {"share": 1, "done": True, "warnings": sorted(run.warnings)}


def _preview(upload: Upload, stored: bytes | None) -> Iterator[dict[str, Any]]:
    settings = None if stored is None else v1.Settings.FromString(stored)
    yield preview(upload.path, upload.options, upload.choices, settings)


def _parts(upload: Upload) -> Iterator[_Part]:
    reader = Reader(upload.path, with_roles(upload.options, upload.choices.roles))
    items, is_over = iter(reader), False
    while not is_over:  # A note may come after the last row.
        some = list(limits.first(items, BATCH_DOCUMENTS, BATCH_BYTES))
        is_over = not some
        yield _Part(
            [item for item in some if isinstance(item, Row)],
            [item for item in some if isinstance(item, Problem)],
            reader.notes[:_SHOWN_PROBLEMS],
            reader.bytes_read / (reader.total_bytes or 1),
        )


class _Run:
    """One pass over a file. Its methods that are not asynchronous run on other threads."""

    def __init__(self, upload: Upload, call: Call) -> None:
        self.upload = upload
        self.warnings: set[str] = set()
        self._tally: Counter[str] = Counter()
        self.report: dict[str, Any] = {"tally": self._tally, "problems": [], "wordless": 0}
        self._call, self._loop = call, asyncio.get_running_loop()
        self._held = HeldIds(partial(self._ask, "MatchDocuments"))
        self._met = scratch(self, "CREATE TABLE met (id PRIMARY KEY, said) WITHOUT ROWID")
        self._must_create = bool(upload.settings)

    async def collection(self) -> v1.Collection | None:
        request = v1.GetCollectionRequest(collection=self.upload.collection)
        try:
            found: v1.Collection = (await self._call("GetCollection", request)).collection
        except errors.NotFoundError:
            return None
        return found

    async def reports(self, take: Callable[[_Part], Coroutine[Any, Any, list[str]]]) -> Reports:
        async with aclosing(apart.each(partial(_parts, self.upload))) as parts:
            async for part in parts:
                await asyncio.to_thread(self._held.settle, part.rows)
                added = await take(part) if part.rows else []
                self._tally["refused"] += len(part.problems)
                shown = self.report["problems"]
                shown += map(worded, part.problems[: _SHOWN_PROBLEMS - len(shown)])
                self.report["notes"] = list(map(worded, part.notes))
                yield self.report | {"share": part.share, "added": added}

    async def count(self, part: _Part) -> list[str]:
        await asyncio.to_thread(self._count, part.rows)
        return []

    async def ingest(self, part: _Part) -> list[str]:
        if self._must_create:  # Only now, so that a file which is refused makes no collection.
            settings = v1.Settings(stem=None if part.rows[0].text is not None else False)
            settings.MergeFrom(v1.Settings(**self.upload.settings))
            name, self._must_create = self.upload.collection, False
            request = v1.CreateCollectionRequest(collection=name, settings=settings)
            await self._call("CreateCollection", request)
        batch = Batch(await asyncio.to_thread(self._messages, part.rows))
        answers, added = await bulk.answer(batch, self._send, v1.IngestResult), []
        for row, (result, _) in zip(part.rows, answers, strict=True):
            if result.HasField("error"):
                named = "" if row.id_is_hash else row.id
                part.problems.append(Problem(row.file, row.line, result.error.message, named))
                continue
            self._tally[v1.IngestStatus.Name(result.status).rpartition("_")[2].lower()] += 1
            self.report["wordless"] += not (result.word_count or result.path[1:])
            added += [result.id] * (result.status == v1.INGEST_STATUS_ADDED)
        return added

    async def _send(self, batch: Batch) -> Any:
        request = v1.IngestRequest(collection=self.upload.collection, documents=batch.documents)
        response = await self._call("Ingest", request)
        self.warnings.update(response.warnings)
        return response

    def _ask(self, name: str, **fields: Any) -> Any:
        request = getattr(v1, f"{name}Request")(collection=self.upload.collection, **fields)
        return asyncio.run_coroutine_threadsafe(self._call(name, request), self._loop).result()

    def _count(self, rows: list[Row]) -> None:
        for row, match in zip(rows, self._held.matches(rows), strict=True):
            said = content_hash(content_of(row), b"") >> 1  # SQLite's numbers have a sign.
            earlier = self._met.execute("SELECT said FROM met WHERE id = ?", (row.id,)).fetchone()
            if earlier:
                match = v1.MATCH_SAME if earlier == (said,) else v1.MATCH_OTHER
            self._met.execute("INSERT OR REPLACE INTO met VALUES (?, ?)", (row.id, said))
            self._tally[_FORETOLD[match]] += 1

    def _messages(self, rows: list[Row]) -> list[v1.Document]:
        """A document that is there keeps what no chosen column speaks of."""
        pairs = zip(rows, self._held.matches(rows), strict=True)
        stored = self._stored([row.id for row, match in pairs if match != v1.MATCH_ABSENT])
        roles, messages = self.upload.choices.roles, list(map(row_message, rows))
        for message in messages:
            if old := stored.get(message.id):
                if not roles.get("source"):
                    message.source = old.source
                if not roles.get("time") and old.time != old.arrival_time:
                    message.time.CopyFrom(old.time)
                for key in set(old.metadata).difference(
                    message.metadata, roles.get("metadata", [])
                ):
                    message.metadata[key] = old.metadata[key]
        return messages

    def _stored(self, ids: list[str]) -> dict[str, v1.StoredDocument]:
        try:
            found = self._ask("GetDocuments", ids=ids).documents if ids else []
        except errors.TopicTreeError as error:
            if error.reason != "BATCH_TOO_LARGE" or not (half := len(ids) // 2):
                raise
            return self._stored(ids[:half]) | self._stored(ids[half:])
        return {it.id: it for it in found if not it.HasField("error")}
