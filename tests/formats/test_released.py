"""The released log and snapshot open whole and go on learning, under this sampler and the next."""

import json
import shutil
from contextlib import closing

import pytest

from tests.engine.harness import Node
from tests.formats.write import COLLECTIONS, DOCUMENTS, FOLDER, describe
from topictree import v1
from topictree.engine import log
from topictree.store import open_store
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import SAMPLER_VERSION

EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.fixture
def store(tmp_path):
    return shutil.copy(FOLDER / "store.db", tmp_path)


@pytest.fixture(params=[SAMPLER_VERSION, SAMPLER_VERSION + 1], ids=["this sampler", "the next"])
def version(request, monkeypatch):
    for module in "log", "replication.replica", "state.state", "replication.writer":
        monkeypatch.setattr(f"topictree.engine.{module}.SAMPLER_VERSION", request.param)
    return request.param


def check_goes_on_learning(node):
    before = node.stats()
    assert node.learn(DOCUMENTS[-4:-3])[0].status == v1.INGEST_STATUS_UNCHANGED
    [result] = node.learn([{"id": "new", "text": "The orchestra took the ferry to Zanzibar."}])
    assert (result.status, len(result.path)) == (v1.INGEST_STATUS_ADDED, 3)
    node.refine()
    assert node.stats().revision > before.revision
    digest = node.digest()
    node.crash()
    with closing(Node(node.url, collection=node.collection)) as again:
        assert again.digest() == digest


def test_the_log_holds_every_kind_of_entry_that_the_release_had(store):
    kinds = set()
    with closing(open_store(store)) as opened:
        for stored in map(opened.open, COLLECTIONS):
            records = log.read(stored, log.Position(), stored.head().last)
            kinds |= {record.entry.WhichOneof("change") for record in records}
    changes = LogEntry.DESCRIPTOR.oneofs_by_name["change"].fields
    assert kinds == {it.name for it in changes if it.number <= LogEntry.CHECKPOINT_FIELD_NUMBER}


@pytest.mark.parametrize("name", COLLECTIONS)
def test_the_store_opens_whole(store, name, version):
    with closing(Node(store, collection=name)) as node:
        assert describe(node) == EXPECTED[name]["content"]
        if name != "logged":
            assert "a named leaf" in {topic.label for topic in node.topics().values()}
        if name != "uploaded":
            assert node.delete_documents(request_id="remembered", ids=["harbour-3"]).deleted[0]
        check_goes_on_learning(node)


def test_the_snapshot_file_opens_whole(store_url, version):
    with closing(Node(store_url)) as node:
        node.upload((FOLDER / "collection.snapshot").read_bytes())
        assert describe(node) == EXPECTED["saved"]["content"]
        assert "a named leaf" in {topic.label for topic in node.topics().values()}
        assert "a named theme" in {theme.label for theme in node.list_themes().themes}
        check_goes_on_learning(node)
