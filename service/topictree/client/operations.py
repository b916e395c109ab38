"""Every method of the clients, written once."""

import copy
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from contextlib import aclosing, closing
from typing import Any, Self, Unpack, get_args
from uuid import uuid4

from topictree import results, v1
from topictree.client import bulk, reading, snapshot_files
from topictree.client.batching import BATCH_DOCUMENTS, Batch, batches
from topictree.client.conditions import Metadata, conditions
from topictree.client.documents import (
    DocumentLike,
    Documents,
    Named,
    NewTopic,
    Time,
    id_text,
    moment,
    to_message,
)
from topictree.client.reading import read, read_placed
from topictree.client.rebuilding import RebuildInParts
from topictree.client.searching import SearchOptions, search_fields
from topictree.client.short_ids import with_held_ids
from topictree.client.transport import Caller, Stream, Transport
from topictree.errors import (
    DeadlineExceededError,
    InvalidArgumentError,
    TopicTreeError,
    UnavailableError,
)

Ids = str | int | Iterable[str | int]
Names = str | Sequence[str]

_PAGE_SIZE = 1000
_LISTS = "stop_words", "keep_words", "ignore_patterns", "keep_passages"


class Operations:
    """`min_probability` stops a path at the last topic that is at least so probable.

    `min_revision` makes a follower wait until it has caught up with an earlier answer.
    `vector` names the key or column that holds your own vectors, and `teach` those that hold your
    own categories, one for each level. `mixture` adds each document's one to three paths.
    `metadata` filters, as {"plan": "team"}, {"score": [1, 2]} or ["score<=2", "plan!=free"].
    `measure` is a metadata key with numbers, or a condition such as "escalated=yes". Each topic
    gets its mean and its impact on the overall mean, and those with the largest impact come first.
    """

    _author = ""  # Of the class, since a pickled model may have none.

    def __init__(self, transport: Transport, collection: str, timeout: float) -> None:
        self._caller = Caller(transport, timeout)
        self._collection = collection

    def using(self, collection: str) -> Self:
        """The same connection, turned to another collection."""
        other = copy.copy(self)
        other._collection = collection
        return other

    def acting_as(self, author: str) -> Self:
        """The same connection, whose edits are listed as made by this person or program."""
        other = copy.copy(self)
        other._author = author
        return other

    async def close(self) -> None:
        """Close the connection or the store, also for those that share it through `using`."""
        await self._caller.transport.close()

    async def health(self) -> bool:
        """Whether writes work. Raises UnavailableError if nothing answers."""
        return await self._caller.retry(self._caller.transport.serving)

    # Learn

    async def ingest(
        self,
        documents: Documents,
        *,
        min_probability: float = 0,
        vector: str = "",
        teach: Names = (),
    ) -> list[results.IngestResult]:
        """Learn documents, and return where each was put. One that is refused has an `error`.

        They may be strings, lists of tokens, Documents, dicts or the rows of a DataFrame.
        """
        stream = self.ingest_stream(
            documents, min_probability=min_probability, vector=vector, teach=teach
        )
        return [result async for result in stream]

    async def ingest_stream(
        self,
        documents: Documents,
        *,
        min_probability: float = 0,
        vector: str = "",
        teach: Names = (),
    ) -> AsyncGenerator[results.IngestResult, None]:
        """`ingest` in flat memory. It reads at most a thousand documents ahead of the results."""
        pipeline = bulk.IngestPipeline(self._caller, self._collection, min_probability)
        sent = batches(documents, need_ids=True, named=Named(vector, _names(teach)))
        async with (
            aclosing(with_held_ids(sent, self.get)) as source,
            aclosing(pipeline.run(source)) as answered,
        ):
            async for answers in answered:
                for message, revision in answers:
                    yield read_placed(results.IngestResult, message, revision)
        if pipeline.has_taught:
            await self._refine(if_taught=True)

    async def delete(self, ids: Ids) -> list[bool]:
        """Take documents out of the models, and say of each whether it was there."""
        responses = self._call_by_ids("DeleteDocuments", ids)
        return [was_there async for response in responses for was_there in response.deleted]

    async def refine(self, steps: int = 0) -> int:
        """Improve the models, by default with one pass over the documents. Returns the steps."""
        return await self._refine(steps=steps)

    async def _refine(self, **fields: Any) -> int:
        request, reached = self._request("Refine", **fields), -1
        while True:
            try:
                return int((await self._caller.call("Refine", request)).steps)
            except DeadlineExceededError:
                # A pass may outlast the timeout. Under the same request id it goes on.
                before, reached = reached, (await self._call("GetCollection")).revision
                if reached == before:
                    raise

    # Ask

    async def get(
        self,
        ids: Ids,
        *,
        min_probability: float = 0,
        min_revision: int = 0,
        mixture: bool = False,
        text: bool = False,
        highlights: bool = False,
    ) -> list[results.StoredDocument]:
        """Where documents sit now. One that is not there has an `error`.

        `highlights` gives the text too, with its passages and the words that speak for its path.
        """
        responses = self._call_by_ids(
            "GetDocuments",
            ids,
            min_probability=min_probability,
            min_revision=min_revision,
            mixture=mixture,
            text=text,
            highlights=highlights,
        )
        return [
            read_placed(results.StoredDocument, one)
            async for some in responses
            for one in some.documents
        ]

    async def documents(
        self,
        *,
        topic_id: int = 0,
        unsorted: bool = False,
        theme_id: int = 0,
        start_time: Time | None = None,
        end_time: Time | None = None,
        source: str | None = None,
        metadata: Metadata | None = None,
        word: str = "",
        newest_first: bool = False,
        by_time: bool = False,
        least_certain_first: bool = False,
        min_probability: float = 0,
        min_revision: int = 0,
        mixture: bool = False,
        text: bool = False,
    ) -> AsyncGenerator[results.StoredDocument, None]:
        """The documents that pass every filter given, in order of arrival or `by_time`.

        `word` is a query, as for `search_documents`.
        `unsorted` keeps those that are in none of the children of `topic_id`, or of the root.
        `least_certain_first` ranks the untaught among the latest 5,000 by their probability.
        With `mixture`, any of a document's paths may pass `topic_id`.
        """
        pages = self._pages(
            "ListDocuments",
            topic_id=topic_id,
            unsorted=unsorted,
            theme_id=theme_id,
            start_time=moment(start_time),
            end_time=moment(end_time),
            source=source,
            conditions=conditions(metadata),
            word=word,
            newest_first=newest_first,
            by_time=by_time,
            least_certain_first=least_certain_first,
            min_probability=min_probability,
            min_revision=min_revision,
            mixture=mixture,
            text=text,
        )
        async for page in pages:
            self._caller.warn_once(page.warnings)
            for document in page.documents:
                yield read_placed(results.StoredDocument, document)

    async def search_documents(
        self, query: str = "", **options: Unpack[SearchOptions]
    ) -> AsyncGenerator[results.StoredDocument, None]:
        """The documents that have every term and "quoted phrase" of the query, newest first.

        `by_meaning` gives those whose vectors reach `min_similarity`, the most similar first.
        It takes the filters of `documents`.
        """
        async for page in self._pages("SearchDocuments", query=query, **search_fields(options)):
            self._caller.warn_once(page.warnings)
            for document in page.documents:
                yield read_placed(results.StoredDocument, document)

    async def search_summary(
        self,
        query: str = "",
        *,
        count: int = 10,
        interval: results.Interval | None = None,
        time_zone: str = "UTC",
        **options: Unpack[SearchOptions],
    ) -> results.SearchSummary:
        """How many `search_documents` finds, by topic and over time, with the first `count`."""
        response = await self._call(
            "SearchDocuments",
            query=query,
            page_size=count or 1,
            interval=_interval(interval),
            time_zone=time_zone,
            **search_fields(options),
        )
        del response.documents[count:]
        self._caller.warn_once(response.warnings)
        return read(results.SearchSummary, response)

    async def changes(
        self, after_revision: int, *, mixture: bool = False, text: bool = False
    ) -> AsyncGenerator[results.Changes, None]:
        """Pages of what was removed, added, moved or updated since. Start an empty copy from 0.

        Raises OutOfRangeError if the copy must be made anew.
        """
        async for page in self._pages(
            "ListChanges", after_revision=after_revision, mixture=mixture, text=text
        ):
            yield read(results.Changes, page)

    async def classify(
        self,
        documents: Documents,
        *,
        path_count: int = 3,
        min_probability: float = 0,
        min_revision: int = 0,
        vector: str = "",
        mixture: bool = False,
    ) -> list[results.Classification]:
        """Say where documents would belong, and learn nothing. It takes what `ingest` takes."""
        stream = self.classify_stream(
            documents,
            path_count=path_count,
            min_probability=min_probability,
            min_revision=min_revision,
            vector=vector,
            mixture=mixture,
        )
        return [result async for result in stream]

    async def classify_stream(
        self,
        documents: Documents,
        *,
        path_count: int = 3,
        min_probability: float = 0,
        min_revision: int = 0,
        vector: str = "",
        mixture: bool = False,
    ) -> AsyncGenerator[results.Classification, None]:
        """`classify` in flat memory."""

        async def send(batch: Batch) -> Any:
            return await self._call(
                "Classify",
                documents=batch.documents,
                path_count=path_count,
                min_probability=min_probability,
                min_revision=min_revision,
                mixture=mixture,
            )

        async with aclosing(batches(documents, need_ids=False, named=Named(vector))) as source:
            async for batch in source:
                for message, revision in await bulk.answer(batch, send, v1.Classification):
                    yield read_placed(results.Classification, message, revision)

    async def similar(
        self,
        document: DocumentLike | None = None,
        *,
        id: str | int | None = None,
        count: int = 10,
        topic_id: int = 0,
        unsorted: bool = False,
        theme_id: int = 0,
        start_time: Time | None = None,
        end_time: Time | None = None,
        source: str | None = None,
        metadata: Metadata | None = None,
        word: str = "",
        min_probability: float = 0,
        min_revision: int = 0,
    ) -> list[results.SimilarDocument]:
        """The documents most like a text or Document, or else like the stored one with this id."""
        if (document is None) == (id is None):
            raise TypeError("similar takes either a document or an id")
        try:
            like = {"document": to_message(document)} if id is None else {"id": id_text(id)}
        except (ValueError, TypeError, OverflowError) as fault:
            raise InvalidArgumentError("INVALID_DOCUMENT", f"Cannot send it: {fault}") from None
        response = await self._call(
            "FindSimilar",
            count=count,
            topic_id=topic_id,
            unsorted=unsorted,
            theme_id=theme_id,
            start_time=moment(start_time),
            end_time=moment(end_time),
            source=source,
            conditions=conditions(metadata),
            word=word,
            min_probability=min_probability,
            min_revision=min_revision,
            **like,
        )
        self._caller.warn_once(response.warnings)
        return _read_all(results.SimilarDocument, response.results)

    # Topics and themes

    async def tree(
        self, *, word_count: int = 10, min_revision: int = 0, measure: str = "", lines: bool = False
    ) -> results.Tree:
        """All the topics, each with its most distinctive words, and on request its `line`."""
        response = await self._call(
            "GetTree",
            word_count=word_count,
            min_revision=min_revision,
            measure=measure,
            lines=lines,
        )
        overall = read(results.MeasureSummary, response.measure) if response.measure.name else None
        return results.Tree(_read_all(results.Topic, response.topics), response.revision, overall)

    async def topic(
        self, topic_id: int, *, word_count: int = 10, typical_count: int = 5
    ) -> results.TopicDetails:
        """One topic in full, or its successor if it was merged away."""
        response = await self._call(
            "GetTopic", topic_id=topic_id, word_count=word_count, typical_count=typical_count
        )
        return read(results.TopicDetails, response)

    async def themes(
        self, *, source: str | None = None, word_count: int = 10, min_revision: int = 0
    ) -> list[results.Theme]:
        """The themes that matter, largest first; with a source, in its own proportions."""
        pages = self._pages(
            "ListThemes", source=source, word_count=word_count, min_revision=min_revision
        )
        return [read(results.Theme, theme) async for page in pages for theme in page.themes]

    async def theme(
        self, theme_id: int, *, word_count: int = 10, typical_count: int = 5
    ) -> results.ThemeDetails:
        """One theme in full, or its successor if it was merged away."""
        response = await self._call(
            "GetTheme", theme_id=theme_id, word_count=word_count, typical_count=typical_count
        )
        return read(results.ThemeDetails, response)

    async def sources(self) -> list[results.Source]:
        """Each source, with the themes that it favours."""
        pages = self._pages("ListSources")
        return [read(results.Source, source) async for page in pages for source in page.sources]

    async def passages(self) -> list[results.Passage]:
        """The signatures, forms and other repeated passages being ignored, commonest first."""
        pages = self._pages("ListPassages")
        return [read(results.Passage, it) async for page in pages for it in page.passages]

    async def search(self, word: str) -> list[results.WordUse]:
        """Only the topics of `search_summary`."""
        response = await self._call("SearchWord", word=word)
        self._caller.warn_once(response.warnings)
        return _read_all(results.WordUse, response.topics)

    async def label_topic(self, topic_id: int, label: str, *, exact: bool = False) -> int:
        """Name a topic or, unless `exact`, its successor, whose id is returned. "" clears it."""
        response = await self._call("SetLabel", topic_id=topic_id, label=label, exact=exact)
        return int(response.topic_id)

    async def title_topic(self, topic_id: int, title: str, *, summary: str = "") -> None:
        """Show this in place of the automatic label, and any summary in place of the typical line.

        Unlike a name, it holds nothing in place.
        """
        await self._call("SetLabel", topic_id=topic_id, label=title, title=True, summary=summary)

    async def label_theme(self, theme_id: int, label: str, *, exact: bool = False) -> int:
        """Name a theme or, unless `exact`, its successor, whose id is returned. "" clears it."""
        response = await self._call("SetLabel", theme_id=theme_id, label=label, exact=exact)
        return int(response.theme_id)

    async def trends(
        self,
        interval: results.Interval | None = None,
        *,
        time_zone: str = "UTC",
        source: str | None = None,
        themes: bool = False,
        level: int = 0,
        ids: Iterable[int] = (),
        period_count: int = 60,
        end_time: Time | None = None,
        metadata: Metadata | None = None,
        breakdown: str = "",
        measure: str = "",
    ) -> results.Trends:
        """Count the leaves, the topics of one level, or the themes, by the documents' own time.

        `breakdown` is "source" or "metadata.KEY", and adds a group for each value.
        """
        response = await self._call(
            "GetTrends",
            interval=_interval(interval),
            time_zone=time_zone,
            source=source,
            themes=themes,
            level=level,
            ids=ids,
            period_count=period_count,
            conditions=conditions(metadata),
            breakdown=breakdown,
            measure=measure,
            end_time=moment(end_time),
        )
        return read(results.Trends, response)

    async def report(
        self,
        interval: results.Interval | None = None,
        *,
        time_zone: str = "UTC",
        start_time: Time | None = None,
        end_time: Time | None = None,
        finished: bool = False,
        source: str | None = None,
        metadata: Metadata | None = None,
        breakdown: str = "",
        level: int = 0,
        example_count: int = 3,
        measure: str = "",
    ) -> results.Report:
        """Sum up the latest week or other interval that has documents, or all from `start_time`.

        `finished` leaves out a last period that is not whole. `breakdown` is as in `trends`.
        """
        response = await self._call(
            "GetReport",
            interval=_interval(interval),
            time_zone=time_zone,
            start_time=moment(start_time),
            end_time=moment(end_time),
            finished=finished,
            source=source,
            conditions=conditions(metadata),
            breakdown=breakdown,
            level=level,
            example_count=example_count,
            measure=measure,
        )
        return read(results.Report, response)

    async def explain(
        self,
        topic_id: int,
        interval: results.Interval | None = None,
        *,
        unsorted: bool = False,
        time_zone: str = "UTC",
        start_time: Time | None = None,
        end_time: Time | None = None,
        finished: bool = False,
        source: str | None = None,
        metadata: Metadata | None = None,
        example_count: int = 3,
    ) -> results.Explanation:
        """Why a topic rose or fell, in the period that `report` would sum up."""
        response = await self._call(
            "ExplainTopic",
            topic_id=topic_id,
            unsorted=unsorted,
            interval=_interval(interval),
            time_zone=time_zone,
            start_time=moment(start_time),
            end_time=moment(end_time),
            finished=finished,
            source=source,
            conditions=conditions(metadata),
            example_count=example_count,
        )
        return read(results.Explanation, response)

    async def next_alert(
        self,
        cursor: str = "",
        *,
        start_time: Time | None = None,
        min_score: float = 0,
        example_count: int = 3,
    ) -> results.NextAlert:
        """The next new topic or spike, if any, and the cursor to go on from. It does not wait.

        With no cursor it starts now, or at the first arrival of `start_time` or later.
        """
        response = await self._call(
            "NextAlert",
            cursor=cursor,
            start_time=moment(start_time),
            min_score=min_score,
            example_count=example_count,
        )
        return read(results.NextAlert, response)

    async def watch(
        self, after_revision: int | None = None, *, themes: bool = False
    ) -> AsyncGenerator[results.Event, None]:
        """Changes of shape without end, from now or after a revision. It resumes after a break."""

        async def start(seconds: float) -> tuple[Stream, Any]:
            request = self._request("Watch", after_revision=after_revision, themes=themes)
            stream = self._caller.transport.stream("Watch", request)
            try:
                if (response := await stream.receive(seconds)) is None:
                    raise UnavailableError("STREAM_ENDED", "The server ended the watch")
            except BaseException:
                stream.close()
                raise
            return stream, response

        while True:
            stream, response = await self._caller.retry(start)
            with closing(stream):
                while response is not None:
                    for event in response.events:
                        yield read(results.Event, event)
                    after_revision = response.revision
                    response = await self._receive_unless_broken(stream)

    # Teach and edit. An id that was merged away is refused.

    async def teach(self, ids: Ids, topic_id: int) -> list[bool]:
        """Put documents under a topic for good, and say of each whether it was there."""
        responses = self._call_by_ids("Teach", ids, topic_id=topic_id)
        return [was_there async for response in responses for was_there in response.found]

    async def forget(self, ids: Ids) -> list[bool]:
        """Take back what documents were taught, and say of each whether it was there."""
        responses = self._call_by_ids("Teach", ids, forget=True)
        return [was_there async for response in responses for was_there in response.found]

    async def create_topic(
        self,
        name: Names,
        *,
        parent_id: int = 1,
        words: Sequence[str] = (),
        examples: Sequence[str] = (),
        accept: Sequence[str | int] = (),
        reject: Sequence[str | int] = (),
        search: str = "",
        take_held: bool = False,
    ) -> int:
        """Make a topic, or a path of them, and return its id. It takes its `candidates` at once.

        One that exists is used, and keeps the words and examples that it has.
        """
        topic = NewTopic(name, words, examples, parent_id, accept, reject, search, take_held)
        return (await self.create_topics([topic]))[0]

    async def create_topics(self, topics: Iterable[NewTopic]) -> list[int]:
        """Make a whole taxonomy, or none of it."""
        response = await self._call("CreateTopics", topics=list(map(_new_topic, topics)))
        if len(response.topic_ids) > 1:
            await self._refine(if_taught=True)
        return list(response.topic_ids)

    async def candidates(
        self, topic: NewTopic, *, count: int = 0, min_revision: int = 0
    ) -> results.Candidates:
        """The documents that a topic would take if it were made now; 20 are listed by default."""
        response = await self._call(
            "FindCandidates", topic=_new_topic(topic), page_size=count, min_revision=min_revision
        )
        return read(results.Candidates, response)

    async def evaluate(
        self, *, precision: float = 0.95, topic_id: int = 0, count: int = 0, min_revision: int = 0
    ) -> results.Evaluation:
        """How often the taught topics are right, and the threshold that gives this precision.

        `count` tags that are probably wrong are listed, 20 by default, of `topic_id` or of all.
        """
        response = await self._call(
            "Evaluate",
            precision=precision,
            topic_id=topic_id,
            page_size=count,
            min_revision=min_revision,
        )
        return read(results.Evaluation, response)

    async def merge_topics(self, ids: int | Iterable[int], *, into: int) -> None:
        """Merge topics into another. Under a fixed depth, it must be of their level."""
        await self._call("MergeTopics", ids=[ids] if isinstance(ids, int) else ids, into_id=into)

    async def merge_themes(self, ids: int | Iterable[int], *, into: int) -> None:
        """Merge themes into another."""
        many = [ids] if isinstance(ids, int) else ids
        await self._call("MergeTopics", ids=many, into_id=into, themes=True)

    async def move_topic(self, topic_id: int, parent_id: int) -> None:
        """Put a topic under another. Under a fixed depth, that must be of the level above it."""
        await self._call("MoveTopic", topic_id=topic_id, parent_id=parent_id)

    async def split_topic(self, topic_id: int, *, word: str = "", name: str = "") -> results.Split:
        """Cut a leaf in two. With a word, the documents that use it go to the new leaf."""
        response = await self._call("SplitTopic", topic_id=topic_id, word=word, name=name)
        return read(results.Split, response)

    async def open_topic(self, topic_id: int) -> list[int]:
        """Show the hidden parts of a named or merged topic as its children. Returns their ids."""
        return list((await self._call("OpenTopic", topic_id=topic_id)).topic_ids)

    async def lock_topic(self, topic_id: int = 1) -> None:
        """Keep the learner from reshaping a topic, or by default the whole tree."""
        await self._call("LockTopic", topic_id=topic_id)

    async def unlock_topic(self, topic_id: int = 1) -> None:
        """Take away a topic's lock, and any below it."""
        await self._call("LockTopic", topic_id=topic_id, unlock=True)

    async def edits(self) -> list[results.Edit]:
        """People's recent edits, newest first."""
        pages = self._pages("ListEdits")
        return [read(results.Edit, one) async for page in pages for one in page.edits]

    async def undo(self, edit_id: int = 0) -> results.Undo:
        """Take back an edit, by default the latest that stands. What has arrived since is kept."""
        return read(results.Undo, await self._call("Undo", edit_id=edit_id))

    async def suggestions(self, *, min_revision: int = 0) -> list[results.Suggestion]:
        """The edits that the learner would make to people's own topics, if it might."""
        response = await self._call("ListSuggestions", min_revision=min_revision)
        return _read_all(results.Suggestion, response.suggestions)

    async def accept_suggestion(self, suggestion_id: str, *, name: str = "") -> results.Edit:
        """Make that edit. `name` is for the topic that it makes, if any."""
        response = await self._call("DecideSuggestion", suggestion_id=suggestion_id, name=name)
        return read(results.Edit, response.edit)

    async def dismiss_suggestion(self, suggestion_id: str) -> results.Edit:
        """It is not suggested again, unless this edit is taken back."""
        response = await self._call("DecideSuggestion", suggestion_id=suggestion_id, dismiss=True)
        return read(results.Edit, response.edit)

    # Snapshots

    async def create_snapshot(self, name: str = "") -> results.Snapshot:
        """Save the present state in the store. One with a name is kept until it is deleted."""
        return read(results.Snapshot, (await self._call("CreateSnapshot", name=name)).snapshot)

    async def snapshots(self) -> list[results.Snapshot]:
        """The snapshots in the store, newest first."""
        pages = self._pages("ListSnapshots")
        return [read(results.Snapshot, one) async for page in pages for one in page.snapshots]

    async def restore_snapshot(self, snapshot: str, *, new_collection: str = "") -> results.Restore:
        """Go back to the snapshot with this id or name: in place, or in a new collection."""
        response = await self._call(
            "RestoreSnapshot", snapshot=snapshot, new_collection=new_collection
        )
        return read(results.Restore, response)

    async def delete_snapshot(self, snapshot: str) -> None:
        """Let go of a named snapshot."""
        await self._call("DeleteSnapshot", snapshot=snapshot)

    async def save_snapshot(self, path: str | os.PathLike[str], *, snapshot: str = "") -> int:
        """Write the present state, or a stored snapshot, to a file. Returns its revision."""
        request = self._request("DownloadSnapshot", snapshot=snapshot)
        return await snapshot_files.download(self._caller, request, path)

    async def load_snapshot(
        self, path: str | os.PathLike[str], *, replace: bool = False
    ) -> results.Restore:
        """Make the collection from a snapshot file. If it exists already, `replace` is needed."""
        request = self._request("UploadSnapshot", replace=replace)
        return read(results.Restore, await snapshot_files.upload(self._caller, request, path))

    # Collections

    async def create_collection(self, **settings: Unpack[results.Settings]) -> results.Collection:
        """Create the collection with chosen settings. A first ingest creates it with defaults."""
        _check_lists(*map(settings.get, _LISTS))
        response = await self._call("CreateCollection", settings=settings)
        return read(results.Collection, response.collection)

    async def get_collection(self) -> results.Collection:
        """The collection's settings and statistics."""
        return read(results.Collection, (await self._call("GetCollection")).collection)

    async def stats(self, *, min_revision: int = 0) -> results.Statistics:
        """The statistics with the digest, which pauses writes for a pass over all the words."""
        response = await self._call("GetCollection", digest=True, min_revision=min_revision)
        return read(results.Statistics, response.collection.statistics)

    async def update_collection(
        self,
        *,
        add_stop_words: Iterable[str] = (),
        add_keep_words: Iterable[str] = (),
        add_ignore_patterns: Iterable[str] = (),
        remove_ignore_patterns: Iterable[str] = (),
        add_keep_passages: Iterable[str] = (),
        remove_keep_passages: Iterable[str] = (),
        keep_numbers: bool | None = None,
        keep_noise: bool | None = None,
        keep_personal: bool | None = None,
        granularity: float | None = None,
        max_leaves: int | None = None,
        depth: int | None = None,
        taught_only: bool | None = None,
        retain_documents: int | None = None,
        retain_seconds: int | None = None,
        ignore_passages: bool | None = None,
        text_length: int | None = None,
        link_pattern: str | None = None,
    ) -> results.Collection:
        """Change the settings that can be changed. Ids and names stay. `depth` can only rise."""
        _check_lists(add_stop_words, add_keep_words, add_ignore_patterns, remove_ignore_patterns)
        _check_lists(add_keep_passages, remove_keep_passages)
        response = await self._call(
            "UpdateCollection",
            add_stop_words=add_stop_words,
            add_keep_words=add_keep_words,
            add_ignore_patterns=add_ignore_patterns,
            remove_ignore_patterns=remove_ignore_patterns,
            add_keep_passages=add_keep_passages,
            remove_keep_passages=remove_keep_passages,
            keep_numbers=keep_numbers,
            keep_noise=keep_noise,
            keep_personal=keep_personal,
            granularity=granularity,
            max_leaves=max_leaves,
            depth=depth,
            taught_only=taught_only,
            retain_documents=retain_documents,
            retain_seconds=retain_seconds,
            ignore_passages=ignore_passages,
            text_length=text_length,
            link_pattern=link_pattern,
        )
        return read(results.Collection, response.collection)

    async def rebuild(
        self,
        new_collection: str = "",
        documents: Documents | None = None,
        *,
        vector: str = "",
        progress: Callable[[int, int], None] | None = None,
        **settings: Unpack[results.Settings],
    ) -> results.Rebuild:
        """Learn the collection again, into a new one or else in place, with all its decisions.

        Settings that are not given stay. `documents` are needed where the texts are not kept.
        `progress` is told how many documents have been learned, and how many there are.
        """
        _check_lists(*map(settings.get, _LISTS))
        first = self._request("RebuildCollection", new_collection=new_collection, settings=settings)
        rebuild = RebuildInParts(self._caller, first)
        if documents is not None:
            sent = batches(documents, need_ids=True, named=Named(vector))
            await rebuild.give(with_held_ids(sent, self.get))
        return await rebuild.finish(progress)

    async def collections(self) -> list[results.Collection]:
        """All collections, by name."""
        pages = self._pages("ListCollections")
        return [read(results.Collection, one) async for page in pages for one in page.collections]

    async def delete_collection(self) -> None:
        """Delete the collection with its log and all its snapshots."""
        await self._call("DeleteCollection")

    async def purge(self, *, force: bool = False) -> results.Purge:
        """Remove deleted documents from the log and snapshots; from named ones only by force."""
        return read(results.Purge, await self._call("PurgeCollection", force=force))

    async def accept_data_loss(self) -> int:
        """Go on without entries that are lost or cannot be applied. Gives the documents held."""
        response = await self._call("AcceptDataLoss")
        self._caller.warn_once(response.warnings)
        return int(response.document_count)

    def _request(self, method: str, **fields: Any) -> Any:
        kind = getattr(v1, f"{method}Request")
        own = {"collection": self._collection, "request_id": uuid4().hex, "author": self._author}
        for name, value in own.items():
            if name in kind.DESCRIPTOR.fields_by_name:
                fields[name] = value
        try:
            return kind(**fields)
        except ValueError as fault:
            raise InvalidArgumentError("INVALID_ARGUMENT", str(fault)) from None

    async def _call(self, method: str, **fields: Any) -> Any:
        return await self._caller.call(method, self._request(method, **fields))

    async def _call_by_ids(self, method: str, ids: Ids, **fields: Any) -> AsyncIterator[Any]:
        """In batches, which shrink if the server's limit is lower than the client supposed."""
        many = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        texts = [id_text(one) for one in many]
        start, size = 0, BATCH_DOCUMENTS
        while some := texts[start : start + size]:
            try:
                yield (response := await self._call(method, ids=some, **fields))
                # An answer with texts may end early.
                start += len(response.documents if method == "GetDocuments" else some)
            except TopicTreeError as error:
                if error.reason != "BATCH_TOO_LARGE" or not (size := size // 2):
                    raise

    async def _pages(self, method: str, **fields: Any) -> AsyncIterator[Any]:
        token = ""
        while True:
            page = await self._call(method, page_size=_PAGE_SIZE, page_token=token, **fields)
            yield page
            if not (token := page.next_page_token):
                return

    async def _receive_unless_broken(self, stream: Stream) -> Any:
        try:
            return await stream.receive(self._caller.timeout)
        except TopicTreeError as error:
            if error.retryable:
                return None
            raise


def _read_all(kind: type[reading.Result], messages: Iterable[Any]) -> list[reading.Result]:
    return [read(kind, message) for message in messages]


def _names(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _interval(name: str | None) -> str | None:
    if name not in (None, *get_args(results.Interval)):
        choices = ", ".join(get_args(results.Interval))
        raise InvalidArgumentError("INVALID_ARGUMENT", f"The interval is one of {choices}")
    return name and f"INTERVAL_{name.upper()}"


def _check_lists(*lists: object) -> None:
    if any(isinstance(it, str) for it in lists):  # It would be taken letter by letter.
        raise TypeError("words and patterns must be a list of strings, not one string")


def _new_topic(topic: NewTopic) -> dict[str, Any]:
    _check_lists(topic.words, topic.examples, topic.accept, topic.reject)
    return topic._asdict() | {
        "names": _names(topic.names),
        "accept": list(map(id_text, topic.accept)),
        "reject": list(map(id_text, topic.reject)),
        "search": {"query": topic.search} if topic.search else None,
    }
