"""An entry that fails, or that kills the process, costs only itself.

The faults are planted in the core, for any document that has a certain word.
"""

import os
import signal
import tempfile
from contextlib import closing
from unittest import mock

import pytest

import topictree
from tests.engine.harness import Node, refused, stored_bytes, tampering
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client, TopicTreeError, v1
from topictree.engine import log
from topictree.engine.replication import deaths, saving
from topictree_core import Model
from topictree_core.steering import Steering

BEFORE = planted_documents(120)
AFTER = planted_documents(60, prefix="after", seed=1)
BAD = [*planted_documents(300, prefix="bad", seed=2), {"id": "last", "text": "hemlock"}]
SEGFAULT = """
import ctypes, resource
from topictree_core import Model
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
stage_add = Model.stage_add
Model.stage_add = lambda model, it: (
    ctypes.string_at(0) if b"hemlock" in it.bag else stage_add(model, it)
)
"""


def ids(*batches):
    return [it["id"] for batch in batches for it in batch]


@pytest.fixture
def failing(monkeypatch):
    stage_add = Model.stage_add

    def fail(model, document):
        if b"hemlock" in document.bag:
            raise KeyError(7)
        return stage_add(model, document)

    monkeypatch.setattr(Model, "stage_add", fail)


@pytest.mark.usefixtures("failing")
def test_an_entry_that_fails_is_refused_alike_by_writer_and_follower(store_url):
    with closing(Node(store_url)) as writer, closing(Node(store_url)) as follower:
        writer.learn(BEFORE)
        follower.stats()
        placed, revision = writer.placements(), writer.stats().revision
        for _ in range(2):
            with refused("ENTRY_FAILED", "301 documents from 'bad-0' to 'last'.*KeyError"):
                writer.learn(BAD)
        assert writer.placements() == placed
        assert writer.stats().revision > revision + len(BAD)  # A reader may have seen a part.
        writer.learn(AFTER)
        assert writer.ids() == ids(BEFORE, AFTER)
        assert writer.engine.health().serving
        assert follower.digest(min_revision=writer.stats().revision) == writer.digest()


def test_a_value_error_in_the_middle_of_an_edit_is_a_fault_and_leaves_nothing(sqlite_url):
    with closing(Node(sqlite_url)) as node:
        node.learn(BEFORE)
        before = node.topics()
        with (
            mock.patch.object(Steering, "add_examples", side_effect=ValueError("late")),
            refused("ENTRY_FAILED", "ValueError"),
        ):
            node.create_topics(topics=[{"names": ["Billing"]}])
        assert node.topics() == before


@pytest.mark.parametrize("fails_again", [True, False])
@pytest.mark.usefixtures("failing")
def test_a_replay_passes_over_what_the_writer_refused(sqlite_url, monkeypatch, fails_again):
    with mock.patch.object(saving, "take_snapshot"), closing(Node(sqlite_url)) as writer:
        writer.learn(BEFORE)
        with refused("ENTRY_FAILED"):
            writer.learn(BAD)
        writer.learn(AFTER)
        last = writer.stats()
    if not fails_again:
        monkeypatch.undo()
    with closing(Node(sqlite_url)) as replay:
        assert (replay.digest(), replay.stats().revision) == (last.digest, last.revision)


def test_an_acknowledged_entry_that_fails_in_a_replay_is_not_dropped(sqlite_url, request):
    writer = Node(sqlite_url)
    writer.learn(BEFORE + BAD, batch=120)
    writer.crash()
    stored = stored_bytes(sqlite_url)
    request.getfixturevalue("failing")
    with closing(Node(sqlite_url)) as node:
        with refused("ENTRY_BLOCKS", "'last'.*fails with KeyError"):
            node.learn(AFTER)
        assert stored_bytes(sqlite_url) == stored
        assert node.accept_data_loss().document_count == 360


@pytest.mark.usefixtures("failing")
def test_a_snapshot_soon_spares_others_the_failure(sqlite_url):
    with closing(Node(sqlite_url)) as writer:
        with refused("ENTRY_FAILED"):
            writer.learn(BAD)
        [snapshot] = eventually(lambda: writer.list_snapshots().snapshots)
        assert snapshot.revision == writer.stats().revision


@pytest.fixture
def killed(start_server, sqlite_url, tmp_path):
    """A server that an entry has killed, started again."""
    (tmp_path / "sitecustomize.py").write_text(SEGFAULT)
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    environment = {"PYTHONPATH": paths, "TMPDIR": str(tmp_path)}
    server = start_server(sqlite_url, "--http", "off", environment=environment)
    with Client(server.address) as client:
        client.using("other").ingest(AFTER)
        client.ingest(BEFORE[:60])
        client.create_snapshot("early")
        client.ingest(BEFORE[60:])
    with Client(server.address, timeout=1) as client, pytest.raises(TopicTreeError):
        client.ingest(BAD[-5:])
    assert server.wait() == -signal.SIGSEGV
    server.start()
    with Client(server.address) as client:
        yield client


def test_an_entry_that_kills_is_named_at_the_next_start_and_can_be_set_aside(killed, tmp_path):
    with pytest.raises(TopicTreeError, match=r"entry 5 .*'last'.* kills") as caught:
        killed.tree()
    assert caught.value.reason == "ENTRY_BLOCKS"
    other = killed.using("other")
    assert {it.status for it in other.ingest(BEFORE)} == {"added"}
    assert [it.name for it in killed.snapshots()] == ["early"]
    killed.save_snapshot(tmp_path / "rest")
    assert killed.using("copy").load_snapshot(tmp_path / "rest").document_count == 120

    assert killed.accept_data_loss() == 120
    killed.ingest(AFTER)
    assert [it.id for it in killed.documents()] == ids(BEFORE, AFTER)
    eventually(killed.health)


def test_a_snapshot_is_restored_over_an_entry_that_kills(killed):
    with pytest.raises(TopicTreeError, match="no snapshot"):
        killed.restore_snapshot("misspelt")
    assert "kills" in killed.collections()[0].statistics.problem
    restored = killed.restore_snapshot("early")
    assert (restored.document_count, restored.backup.document_count) == (60, 120)


@pytest.mark.parametrize(("retries", "is_blamed"), [(0, False), (2, True)])
def test_an_entry_that_passes_its_trial_is_blamed_only_for_repeated_deaths(
    sqlite_url, tmp_path, monkeypatch, retries, is_blamed
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    node = Node(sqlite_url)
    node.learn(BEFORE)
    node.crash()
    with tampering(sqlite_url) as (stored, _):
        *_, record = log.read(stored, log.Position(), 2)
    traces = [tmp_path / f"topictree-applying-{death}" for death in range(1 + retries)]
    for death, trace in enumerate(traces):
        trace.write_bytes(deaths._note(record) + deaths._RETRY * bool(death))
    with closing(Node(sqlite_url)) as node:
        [described] = node.engine.list_collections(v1.ListCollectionsRequest()).collections
        assert ("kills" in described.statistics.problem) == is_blamed
    assert any(trace.exists() for trace in traces) == is_blamed


def test_snapshots_of_a_collection_that_is_too_damaged_to_load(sqlite_url):
    with closing(Node(sqlite_url)) as node:
        node.learn(BEFORE)
        file = node.download()
        node.purge_collection()
    with tampering(sqlite_url) as (stored, lease):
        for snapshot_id in stored.manifests():
            stored.put_chunk(lease, snapshot_id, 0, b"damaged")
    with topictree.open(sqlite_url) as client:
        assert not client.health()  # Though no call has asked for the collection.
    with closing(Node(sqlite_url)) as node:
        with refused("SNAPSHOT_DAMAGED", "--replace"):
            node.get_tree()
        assert len(node.list_snapshots().snapshots) == 2
        with refused("SNAPSHOT_DAMAGED"):
            node.upload(file)
        assert node.upload(file, replace=True).document_count == 120
