"""Learns an upload as `topictree ingest` would, or foretells what that would do."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from functools import partial
from operator import attrgetter
from typing import Any

from topictree import errors, v1
from topictree.client import bulk
from topictree.client.batching import Batch
from topictree.client.documents import row_message
from topictree.content import content_hash
from topictree.explorer import apart
from topictree.explorer.advice import advised
from topictree.explorer.columns import Choices
from topictree.explorer.parts import SHOWN_PROBLEMS, Part, parts, preview_and_parts
from topictree.explorer.preview import worded
from topictree.explorer.upload import Upload
from topictree.readers import Problem, Row
from topictree.readers.held import HeldIds
from topictree.readers.ids import scratch
from topictree.readers.same_id import content_of

Call = Callable[[str, Any], Coroutine[Any, Any, Any]]
Reports = AsyncGenerator[dict[str, Any]]


async def foretell(upload: Upload, call: Call) -> Reports:
    """The preview, and then reports like those of `learn`. Nothing is changed."""
    run = _Run(upload, call)
    collection = await run.collection()
    read = partial(preview_and_parts, upload.path, upload.options, upload.choices)
    async with aclosing(apart.each(read)) as items:
        settings = collection.settings if collection else None
        yield (shown := await asyncio.to_thread(advised, await anext(items), settings))
        if "error" in shown:
            return
        run.upload = upload._replace(choices=Choices(shown["roles"]))
        async for part in items:
            yield await run.report_on(part, run.count)
    yield run.report | {"share": 1, "done": True}


async def learn(upload: Upload, call: Call) -> Reports:
    """Gives the progress after each batch, with the ids that it added. The last says `done`."""
    run = _Run(upload, call)
    read = partial(parts, upload.path, upload.options, upload.choices.roles)
    async with aclosing(apart.each(read)) as items:
        async for part in items:
            yield await run.report_on(part, run.ingest)
    if collection := await run.collection():
        if upload.choices.roles.get("teach"):
            await call("Refine", v1.RefineRequest(collection=upload.collection, if_taught=True))
        run.warnings.update(collection.statistics.warnings)
    yield run.report | {"share": 1, "done": True, "warnings": sorted(run.warnings)}


class _Run:
    """One pass over a file. Its methods that are not asynchronous run on other threads."""

    def __init__(self, upload: Upload, call: Call) -> None:
        self.upload = upload
        self.warnings: set[str] = set()
        self._tally: Counter[str] = Counter()
        self.report: dict[str, Any] = {"tally": self._tally, "problems": [], "wordless": 0}
        self._call, self._loop = call, asyncio.get_running_loop()
        self._held = HeldIds(partial(self._ask, "MatchDocuments"))
        self._met = scratch(self, "CREATE TABLE met (id PRIMARY KEY, said, details, teach)")
        self._must_create = bool(upload.settings)

    async def collection(self) -> v1.Collection | None:
        request = v1.GetCollectionRequest(collection=self.upload.collection)
        try:
            found: v1.Collection = (await self._call("GetCollection", request)).collection
        except errors.NotFoundError:
            return None
        return found

    async def report_on(
        self, part: Part, take: Callable[[Part], Coroutine[Any, Any, list[str]]]
    ) -> dict[str, Any]:
        await asyncio.to_thread(self._held.settle, part.rows)
        added = await take(part) if part.rows else []
        self._tally["refused"] += len(part.problems)
        shown = self.report["problems"]
        shown += map(worded, part.problems[: SHOWN_PROBLEMS - len(shown)])
        self.report["notes"] = list(map(worded, part.notes))
        return self.report | {"share": part.share, "added": added}

    async def count(self, part: Part) -> list[str]:
        await asyncio.to_thread(self._count, part.rows)
        return []

    async def ingest(self, part: Part) -> list[str]:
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
        stored = self._stored(rows, same_text := self._held.matches(rows))
        hashes = [content_hash(content_of(row), b"") for row in rows]
        taught = [
            v1.Probe(id=row.id, content_hash=said, teach=row.teach)
            for row, said in zip(rows, hashes, strict=True)
            if row.teach and row.id in stored
        ]
        answers = self._in_halves("MatchDocuments", "probes", taught, attrgetter("matches"))
        retaught = {
            it.id for it, match in zip(taught, answers, strict=True) if match != v1.MATCH_SAME
        }
        for row, said, match in zip(rows, hashes, same_text, strict=True):
            old = stored.get(row.id)
            now = f"{said:x}", _details(self._message(row, old)), repr(row.teach)
            query = "SELECT said, details, teach FROM met WHERE id = ?"
            before = self._met.execute(query, (row.id,)).fetchone()
            if old and not before:
                before = (
                    now[0] if match == v1.MATCH_SAME else None,
                    _details(old),
                    None if row.id in retaught else now[2],
                )
            self._met.execute("INSERT OR REPLACE INTO met VALUES (?, ?, ?, ?)", (row.id, *now))
            if not before or before[0] != now[0]:
                self._tally["replaced" if before else "added"] += 1
            else:
                self._tally["unchanged" if before == now else "updated"] += 1

    def _messages(self, rows: list[Row]) -> list[v1.Document]:
        stored = self._stored(rows, self._held.matches(rows))
        return [self._message(row, stored.get(row.id)) for row in rows]

    def _message(self, row: Row, old: v1.StoredDocument | None) -> v1.Document:
        """A document that is there keeps what no chosen column speaks of."""
        roles, message = self.upload.choices.roles, row_message(row)
        if old:
            if not roles.get("source"):
                message.source = old.source
            if not roles.get("time") and old.HasField("time"):
                message.time.CopyFrom(old.time)
            for key in set(old.metadata).difference(message.metadata, roles.get("metadata", [])):
                message.metadata[key] = old.metadata[key]
        return message

    def _stored(self, rows: list[Row], matches: list[int]) -> dict[str, v1.StoredDocument]:
        """By id. One that came with no time of its own has none here."""
        pairs = zip(rows, matches, strict=True)
        ids = [row.id for row, match in pairs if match != v1.MATCH_ABSENT]
        found = self._in_halves("GetDocuments", "ids", ids, attrgetter("documents"))
        for document in found:
            if document.time == document.arrival_time:
                document.ClearField("time")
        return {it.id: it for it in found if not it.HasField("error")}

    def _in_halves(
        self, name: str, field: str, items: list[Any], answers: Callable[[Any], Any]
    ) -> list[Any]:
        """The answers for all items, however few the server takes at once."""
        try:
            return list(answers(self._ask(name, **{field: items}))) if items else []
        except errors.TopicTreeError as error:
            if error.reason != "BATCH_TOO_LARGE" or not (half := len(items) // 2):
                raise
        halves = items[:half], items[half:]
        return [it for some in halves for it in self._in_halves(name, field, some, answers)]


def _details(document: v1.Document | v1.StoredDocument) -> str:
    """What an ingest updates in a document whose text stays."""
    time = document.HasField("time") and document.time.ToMicroseconds()
    return repr((time, document.source, sorted(document.metadata.items())))
