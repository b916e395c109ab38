"""Real engines on real stores, called without the ceremony of building requests."""

import re
from contextlib import closing, contextmanager
from unittest import mock

import pytest
import zstandard

from tests.support.text import planted_documents
from topictree import v1
from topictree.engine import Engine, Limits, Options
from topictree.engine.replication import saving
from topictree.errors import TopicTreeError
from topictree.store import open_store


class Node:
    """`node.get_tree(word_count=3)` calls the engine with a GetTreeRequest(word_count=3)."""

    def __init__(self, url, *, limits=None, collection="default", **options):
        self.url = url
        self.collection = collection
        self.engine = Engine(open_store(url), Options(Limits(**limits or {}), **options))

    def __getattr__(self, call):
        request = getattr(v1, call.title().replace("_", "") + "Request")
        return lambda **fields: getattr(self.engine, call)(
            request(**{"collection": self.collection, **fields})
        )

    def create(self, **settings):
        self.create_collection(settings=settings)
        return self

    def learn(self, documents, batch=500, **fields):
        """Takes documents, or how many of the planted stream. Returns the results."""
        if isinstance(documents, int):
            documents = planted_documents(documents)
        return [
            result
            for start in range(0, len(documents), batch)
            for result in self.ingest(documents=documents[start : start + batch], **fields).results
        ]

    def stats(self, **fields):
        return self.get_collection(digest=True, **fields).collection.statistics

    def digest(self, **fields):
        return self.stats(**fields).digest

    def listed(self, **filters):
        documents, token = [], ""
        while True:
            page = self.list_documents(**{"page_size": 1000, "page_token": token, **filters})
            documents += page.documents
            if not (token := page.next_page_token):
                return documents

    def ids(self, **filters):
        return [document.id for document in self.listed(**filters)]

    def counting(self, word):
        """The documents in which the models count it. A search finds it in their texts instead."""
        with self.engine._registry.find(self.collection).replica.reading() as state:
            slots = state.model.slots_with_word(*state.prepared().tokenizer.stored_forms([word]))
            return [state.documents.id_of(slot).decode() for slot in slots]

    def placements(self, **filters):
        return [(it.id, it.path[:], it.themes[:]) for it in self.listed(**filters)]

    def topics(self):
        return {topic.topic_id: topic for topic in self.get_tree().topics}

    def leaves(self):
        topics = self.topics()
        parents = {topic.parent_id for topic in topics.values()}
        return [topic for topic in topics.values() if topic.topic_id not in parents]

    def events(self, after=0, **fields):
        with closing(self.watch(after_revision=after, **fields)) as answers:
            return next(answers).events[:]

    def download(self, **fields):
        return b"".join(piece.data for piece in self.download_snapshot(**fields))

    def upload(self, data, piece=1 << 20, **fields):
        first = v1.UploadSnapshotRequest(**{"collection": self.collection, **fields})
        rest = (
            v1.UploadSnapshotRequest(data=data[start : start + piece])
            for start in range(0, len(data), piece)
        )
        return self.engine.upload_snapshot([first, *rest])

    def close(self):
        self.engine.close()

    def crash(self):
        """Leave the store as a killed process would, but for the lease."""
        with mock.patch.object(saving, "take_snapshot"):
            self.engine.close()


@contextmanager
def refused(reason, match=None):
    with pytest.raises(TopicTreeError, match=match) as caught:
        yield caught
    assert caught.value.reason == reason


@contextmanager
def tampering(url, name="default"):
    """A collection as its store has it, and its lease. No engine may be writing it."""
    with closing(open_store(url)) as store:
        stored = store.open(name)
        lease = stored.acquire("")
        yield stored, lease
        stored.release(lease)


def stored_bytes(url, name="default"):
    """All of a collection's log and snapshots, and then whatever is compressed in them."""
    with closing(open_store(url)) as store:
        stored = store.open(name)
        pieces = stored.read(stored.head().first)
        pieces += [stored.get_chunk(snapshot_id, 0) for snapshot_id in stored.manifests()]
    whole = b"".join(pieces)
    frames = (whole[it.start() :] for it in re.finditer(re.escape(zstandard.FRAME_HEADER), whole))
    return whole + b"".join(map(zstandard.ZstdDecompressor().decompress, frames))


def log_head(url, name="default"):
    with closing(open_store(url)) as store:
        return store.open(name).head()


def topic_ids(placed):
    return [step.topic_id for step in placed.path]
