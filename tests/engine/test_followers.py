"""Several engines on one store: the fence, following, taking over, and a store that loses data."""

from contextlib import closing

import pytest

from tests.engine.harness import refused, tampering
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree.engine import log
from topictree.errors import NotWriterError, TopicTreeError
from topictree.store import open_store


@pytest.fixture
def writer(start):
    node = start(address="writer:1")
    node.learn(40)
    return node


def replica_of(node):
    return node.engine._registry.find(node.collection).replica


def held_up(node):
    """While this is held, the engine neither follows the log nor changes its role."""
    return node.engine._registry.find(node.collection)._admin_lock


def rewrite_log(url, edit):
    """Make the collection anew in the store, with its log's records edited and no snapshots."""
    with closing(open_store(url)) as store:
        stored = store.open("default")
        first, *rest = edit(stored.read(1))
        stored.delete()
        stored = store.create("default", first)
        lease = stored.acquire("")
        stored.append(lease, 2, rest)
        stored.release(lease)


def test_a_follower_serves_reads_and_names_the_writer(writer, start):
    follower = start(address="follower:1")
    writer.set_label(topic_id=1, label="everything")
    writer.create_snapshot(name="early")
    writer.learn(80)
    writer.restore_snapshot(snapshot="early")
    revision = writer.update_collection(add_stop_words=["orbit"]).revision
    assert follower.digest(min_revision=revision) == writer.digest()
    assert (follower.listed(), follower.get_tree()) == (writer.listed(), writer.get_tree())
    assert (writer.stats().writer, follower.stats().writer) == (True, False)
    with refused("NOT_WRITER") as caught:
        follower.learn(1)
    assert caught.value.writer_address == "writer:1"


def test_a_revision_that_does_not_come_is_worth_a_retry(writer, monkeypatch):
    monkeypatch.setattr("topictree.engine.replication.replica.REVISION_WAIT_SECONDS", 0.01)
    with refused("REVISION_NOT_REACHED") as caught:
        writer.get_tree(min_revision=41)
    assert caught.value.retryable


def test_a_follower_takes_over_and_remembers_the_writers_calls(writer, start, reference):
    follower = start(address="follower:1")
    answer = writer.refine(request_id="r", steps=2)
    writer.crash()
    eventually(lambda: follower.stats().writer)
    assert follower.refine(request_id="r", steps=2) == answer
    follower.learn(80)
    reference.learn(40)
    reference.refine(steps=2)
    reference.learn(80)
    assert follower.digest() == reference.digest()


def test_a_writer_that_has_been_fenced_writes_nothing(writer, start):
    with closing(open_store(writer.url)) as store, held_up(writer):
        stored = store.open("default")
        stored.release(stored.acquire("writer:1"))  # As its own successor would.
        lease = stored.acquire("other:1")
        last = stored.head().last
        with pytest.raises(NotWriterError):
            writer.learn(planted_documents(5, prefix="late"))
        assert (stored.head().last, writer.stats().document_count) == (last, 40)
        stored.release(lease)
    eventually(lambda: writer.learn(50), ignoring=NotWriterError)
    assert start().digest() == writer.digest()


def test_a_follower_that_lags_past_the_trim_loads_a_snapshot(writer, start):
    follower = start(address="follower:1")
    with held_up(follower):
        writer.learn(80)
        writer.purge_collection()
        writer.learn(90)
        assert follower.stats().revision == 40
    assert follower.digest(min_revision=90) == writer.digest()


def test_a_follower_whose_digest_differs_loads_a_snapshot(writer, start):
    follower = start(address="follower:1")
    with held_up(follower):
        model = replica_of(follower).state.model
        model.stage_refine()
        model.run()
    assert follower.digest() != writer.digest()
    writer.create_snapshot()
    writer.learn(50)
    eventually(lambda: follower.digest() == writer.digest())
    assert "digest differs" in follower.stats().warnings[0]


def test_a_collection_made_anew_is_not_mistaken_for_the_old(writer, start):
    follower = start(address="follower:1")
    with held_up(follower):
        writer.delete_collection()
        writer.learn(planted_documents(60, prefix="new"))
    eventually(lambda: follower.ids() == writer.ids(), ignoring=TopicTreeError)
    assert follower.engine.health().serving


def test_a_server_serves_only_the_collections_that_it_is_told_to(writer, start):
    other = start(address="other:1", collections=("eu-*",), collection="eu-west")
    other.learn(3)
    with refused("COLLECTION_NOT_SERVED"):
        other.stats(collection="default")
    assert [it.collection for it in other.engine.figures()] == ["eu-west"]


def test_a_store_that_loses_the_collection_stops_writes_until_that_is_accepted(writer, start):
    follower = start(address="follower:1")
    before = writer.stats()
    with held_up(follower):
        with closing(open_store(writer.url)) as store:
            store.open("default").delete()
        eventually(lambda: "accept" in writer.stats().problem)
        with refused("LOG_LOST"):
            writer.learn(50)
        assert (writer.digest(), writer.engine.health().serving) == (before.digest, False)
        answer = writer.accept_data_loss()
    assert (answer.document_count, answer.revision > before.revision) == (40, True)
    writer.learn(50)
    assert start().digest() == writer.digest()
    eventually(lambda: follower.digest() == writer.digest(), ignoring=TopicTreeError)


@pytest.mark.parametrize("fault", ["a damaged entry", "a missing entry"])
def test_a_broken_chain_serves_what_came_before_it(start, fault):
    node = start()
    node.learn(30, batch=10)
    last_revision, highest = node.stats().revision, max(node.topics())
    node.crash()
    if fault == "a damaged entry":
        rewrite_log(node.url, lambda records: [*records[:2], records[2][:-1], records[3]])
    else:
        rewrite_log(node.url, lambda records: [*records[:2], records[3]])
    node = start()
    assert node.stats().document_count == 10
    with refused("LOG_LOST", match="entry 3"):
        node.learn(30)
    assert node.accept_data_loss().revision > last_revision
    known = node.topics().keys()
    node.learn(200)
    assert min(node.topics().keys() - known) > highest
    assert start().digest() == node.digest()


def test_a_log_that_ends_before_its_snapshot_has_gone_backwards(start):
    node = start()
    node.learn(30, batch=10)
    node.close()
    with tampering(node.url) as (stored, _):
        [(snapshot_id, manifest)] = stored.manifests().items()
        chunk = stored.get_chunk(snapshot_id, 0)
    rewrite_log(node.url, lambda records: records[:2])
    with tampering(node.url) as (stored, lease):
        stored.put_chunk(lease, snapshot_id, 0, chunk)
        stored.publish(lease, snapshot_id, manifest)
    node = start()
    with refused("LOG_LOST", match="gone back"):
        node.learn(40)
    assert node.accept_data_loss().document_count == 30
    node.learn(40)
    assert start().digest() == node.digest()


def test_an_entry_of_a_newer_format_is_refused_and_not_taken_for_damage(start, monkeypatch):
    node = start()
    node.learn(10)
    with monkeypatch.context() as patch:
        patch.setattr(log, "FORMAT", log.FORMAT + 1)
        node.learn(20)
    node.crash()
    with refused("NEWER_FORMAT"):
        start().learn(30)
