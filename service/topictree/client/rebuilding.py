"""Learns a collection again under other settings, into a new one."""

from array import array
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from topictree import results, v1
from topictree.client import bulk
from topictree.client.batching import Batch, batches
from topictree.client.carrying import Carrier, Places
from topictree.client.documents import Documents, Named, timestamp
from topictree.client.reading import read_placed
from topictree.client.short_ids import with_held_ids
from topictree.errors import FailedPreconditionError, InvalidArgumentError, TopicTreeError

if TYPE_CHECKING:
    from topictree.client.operations import Operations

Copy = Callable[[Batch], Awaitable[Any]]
"""Sends a batch of ids for the new collection to take from the old."""

_OF_TEXT = (
    *("language", "stem", "stop_words", "keep_words", "ignore_patterns"),
    *("keep_numbers", "keep_noise", "ignore_passages", "embed", "dimensions"),
)
_refused = partial(v1.IngestResult, status=v1.INGEST_STATUS_REFUSED)


def new_settings(old: results.Settings, chosen: results.Settings, has_texts: bool) -> Any:
    """The old ones with those chosen. Lists are added to."""
    before: dict[str, Any] = dict(old)
    if not has_texts:  # The first release, which has no such settings, counted all of a text.
        before = {"keep_noise": True, "keep_numbers": False, "ignore_passages": False} | before
    changes = {
        name: [*before.get(name, []), *value] if isinstance(value, list) else value
        for name, value in chosen.items()
        if value not in (None, [], before.get(name))
    }
    if chosen.get("ignore_passages") is False:  # It may have been on when the documents came.
        changes["ignore_passages"] = False
    needy = [name for name in _OF_TEXT if changes.get(name) not in (None, "")]
    needy += ["keep_personal"] if changes.get("keep_personal") else []  # A copy can be masked.
    if needy and not has_texts:
        message = f"to change {needy[0]}, give the documents again: their texts are not kept"
        raise FailedPreconditionError("TEXTS_NEEDED", message)
    if changes.keys() & {"embed", "dimensions"}:
        for name in "embed", "embed_fingerprint", "dimensions":
            before.pop(name, None)
    if "language" in changes and before.get("stem") and not chosen.get("stem"):
        del before["stem"]  # The new language may have no stemmer.
    return before | changes


class Rebuild:
    def __init__(self, old: "Operations", new: "Operations", copy: Copy) -> None:
        self._old, self._new, self._copy = old, new, copy
        self._rows: dict[str, int] = {}
        self._lessons: dict[str, int] = {}
        self._learned: set[str] = set()
        self._refused: list[results.IngestResult] = []
        self._skipped = 0

    async def run(
        self, documents: Documents | None, named: Named, chosen: results.Settings
    ) -> results.Rebuild:
        """If it fails, it deletes what it had made."""
        present = (await self._old.get_collection()).settings
        settings = new_settings(present, chosen, documents is not None)
        made = await self._new.create_collection(**settings)
        try:
            return await self._fill(made, documents, named)
        except BaseException:
            with suppress(TopicTreeError):
                await self._new.delete_collection()
            raise

    async def _fill(
        self, made: results.Collection, documents: Documents | None, named: Named
    ) -> results.Rebuild:
        tree, themes = await self._old.tree(), await self._old.themes(word_count=0)
        places = await self._survey()
        teachable = made.settings["tree"] and made.settings["preset"] == "stream"
        carrier = Carrier(self._new, tree, made.settings["depth"] if teachable else 0)
        await carrier.begin(self._old, self._lessons)
        sent = (v1.Document(id=it) for it in self._rows) if documents is None else documents
        batched = with_held_ids(batches(sent, need_ids=True, named=named), self._old.get)
        async with aclosing(batched) as source:
            async for batch in source:
                await self._learn(batch, carrier, is_copy=documents is None)
        if self._rows and not self._learned:
            cause = self._refused[0].error if self._refused else None
            message = cause.message if cause else "none has the id of one in the old collection"
            raise InvalidArgumentError("NO_DOCUMENTS", f"no document could be learned: {message}")
        named_themes = [theme for theme in themes if theme.named]
        carried = await carrier.finish(self._rows, places, self._lessons, named_themes)
        missing = [it for it in self._rows if it not in self._learned]
        collection = await self._new.get_collection()
        return results.Rebuild(collection, carried, missing, self._skipped, self._refused)

    async def _survey(self) -> Places:
        flat = array("I")
        async for document in self._old.documents():
            if document.id not in self._rows:  # One that is replaced meanwhile comes twice.
                self._rows[document.id] = len(self._rows)
                flat.extend(Places.row(document))
            if document.taught_topic_id:
                self._lessons[document.id] = document.taught_topic_id
        places = Places(len(self._rows))
        if self._rows:
            places.put(slice(None), np.array(flat, np.uint32).reshape(len(self._rows), -1))
        return places

    async def _learn(self, batch: Batch, carrier: Carrier, is_copy: bool) -> None:
        """A document that the old collection lacks is left out: it may have been erased."""
        refusals = [_refused(id=document_id, error=it) for _, document_id, it in batch.refusals]
        self._refused += [read_placed(results.IngestResult, it, 0) for it in refusals]
        held = [
            v1.Document.FromString(it.SerializeToString())  # The caller's own stays as it is.
            for it in batch.documents
            if it.id in self._rows
        ]
        self._skipped += len(batch.documents) - len(held)
        for document in held:
            document.teach[:] = carrier.categories(self._lessons.get(document.id, 0))
        if is_copy:
            answers = await bulk.answer(Batch(held), self._copy, _refused)
            outcomes = [read_placed(results.IngestResult, *it) for it in answers]
        else:
            for document, was in zip(
                held, await self._old.get([it.id for it in held]), strict=True
            ):
                _complete(document, was)
            outcomes = await self._new.ingest(held)
        self._learned.update(it.id for it in outcomes if not it.error)
        self._refused += [it for it in outcomes if it.error]


def _complete(document: v1.Document, was: results.StoredDocument) -> None:
    """What a document does not bring, it keeps from the old collection."""
    if not document.HasField("time") and (time := timestamp(was.time)):
        document.time.CopyFrom(time)
    document.source = document.source or was.source
    document.metadata.update(was.metadata | dict(document.metadata))
