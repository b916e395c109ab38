"""The released log and snapshot open whole and go on learning, under this sampler and the next."""

import json
import shutil
from contextlib import closing

import pytest

from tests.engine.harness import Node, refused
from tests.engine.mail import with_vectors
from tests.formats.write import (
    COLLECTIONS,
    DOCUMENTS,
    FOLDER,
    describe,
    describe_since_v3,
    describe_tree,
)
from topictree import v1
from topictree.engine import log
from topictree.store import open_store
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import SAMPLER_VERSION

RELEASES = {it.parent: json.loads(it.read_text()) for it in FOLDER.parent.glob("v*/expected.json")}
STORED = [
    (folder, name)
    for folder in sorted(RELEASES)
    for name in COLLECTIONS
    if name in RELEASES[folder]
]


def name_of(value):
    return getattr(value, "name", value)


@pytest.fixture(params=[SAMPLER_VERSION, SAMPLER_VERSION + 1], ids=["this sampler", "the next"])
def version(request, monkeypatch):
    for module in "log", "replication.replica", "state.state", "replication.writer":
        monkeypatch.setattr(f"topictree.engine.{module}.SAMPLER_VERSION", request.param)
    return request.param


def check_goes_on_learning(node):
    before, settings = node.stats(), node.get_collection().collection.settings
    sent = [DOCUMENTS[-4], {"id": "new", "text": "The orchestra took the ferry to Zanzibar."}]
    old, new = node.learn(with_vectors(sent) if settings.dimensions else sent)
    assert (old.status, new.status) == (v1.INGEST_STATUS_UNCHANGED, v1.INGEST_STATUS_ADDED)
    assert len(new.path) == 3 or settings.variable_depth
    node.refine()
    assert node.stats().revision > before.revision
    digest = node.digest()
    node.crash()
    with closing(Node(node.url, collection=node.collection)) as again:
        assert again.digest() == digest


def check_whole(node, folder, name, version):
    expected = RELEASES[folder][name]
    assert describe(node) == expected["content"]
    if version == RELEASES[folder]["sampler_version"]:
        assert (describe_tree(node), node.digest()) == (expected["tree"], expected["digest"])
    if not name.endswith("logged") and "since_v3" in expected:
        assert describe_since_v3(node) == expected["since_v3"]
    if not name.endswith("logged"):
        assert "a named leaf" in {topic.label for topic in node.topics().values()}


@pytest.mark.parametrize(
    ("folder", "last"),
    [
        ("v1", LogEntry.CHECKPOINT_FIELD_NUMBER),
        ("v2", LogEntry.UNLOCK_FIELD_NUMBER),
        ("v3", LogEntry.DISMISS_FIELD_NUMBER),
    ],
)
def test_the_log_holds_every_kind_of_entry_that_the_release_had(folder, last, tmp_path):
    kinds = set()
    with closing(open_store(shutil.copy(FOLDER.with_name(folder) / "store.db", tmp_path))) as store:
        for stored in (store.open(name) for it, name in STORED if it.name == folder):
            records = log.read(stored, log.Position(), stored.head().last)
            kinds |= {record.entry.WhichOneof("change") for record in records}
    changes = LogEntry.DESCRIPTOR.oneofs_by_name["change"].fields
    assert kinds == {it.name for it in changes if it.number <= last}


@pytest.mark.parametrize(("folder", "name"), STORED, ids=name_of)
def test_the_store_opens_whole(folder, name, version, tmp_path):
    with closing(Node(shutil.copy(folder / "store.db", tmp_path), collection=name)) as node:
        # Since v3, a decision that no snapshot has was never acknowledged.
        is_unsaved = name.endswith("logged") and folder.name in ("v1", "v2")
        if is_unsaved and version != RELEASES[folder]["sampler_version"]:
            with refused("OLD_RELEASE_NEEDED", "a named leaf"):  # No snapshot has that leaf.
                node.get_tree()
            assert "a named leaf" in node.accept_data_loss().warnings[0]
        check_whole(node, folder, name, version)
        if name != "uploaded":
            deleted = "doc-3" if name.startswith("steered") else "harbour-3"
            assert node.delete_documents(request_id="remembered", ids=[deleted]).deleted[0]
        check_goes_on_learning(node)


@pytest.mark.parametrize("file", sorted(FOLDER.parent.glob("v*/*.snapshot")), ids=name_of)
def test_the_snapshot_file_opens_whole(file, store_url, version):
    with closing(Node(store_url)) as node:
        node.upload(file.read_bytes())
        check_whole(
            node, file.parent, "steered-saved" if file.stem == "steered" else "saved", version
        )
        if file.stem != "steered":
            assert "a named theme" in {theme.label for theme in node.list_themes().themes}
        check_goes_on_learning(node)
