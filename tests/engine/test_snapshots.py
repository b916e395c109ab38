"""Taking, pruning, restoring, moving and purging snapshots, and what damage to them does."""

import pickle
from contextlib import closing

import pytest

from tests.engine.harness import log_head, refused, stored_bytes, tampering
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import v1
from topictree.engine import FrozenModel
from topictree.engine.snapshots import archive, snapshot_file
from topictree.store import FencedError, open_store
from topictree.v1.stored_pb2 import Manifest

DAMAGE = {
    "a flipped bit": lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
    "cut short": lambda data: data[: len(data) // 2],
    "without its end": lambda data: data[:-8],
    "with a tail": lambda data: data + b"x",
    "no snapshot": lambda data: b"id,text\n1,a spreadsheet by mistake\n",
}


def as_newer(data):
    return data[:12] + (snapshot_file.FORMAT + 1).to_bytes(4, "little") + data[16:]


def spoil(url, snapshot_id, damage):
    with tampering(url) as (stored, lease):
        stored.put_chunk(lease, snapshot_id, 0, damage(stored.get_chunk(snapshot_id, 0)))


def three_snapshots(node):
    """Then more documents and a crash. Returns the snapshots' ids and the digest."""
    ids = []
    for prefix in "abc":
        node.learn(planted_documents(20, prefix=prefix))
        ids.append(node.create_snapshot().snapshot.snapshot_id)
    node.learn(10)
    digest = node.digest()
    node.crash()
    return ids, digest


def names(node):
    return [snapshot.name for snapshot in node.list_snapshots().snapshots]


def test_a_writer_replaced_while_it_stores_a_snapshot_reports_no_damage(store_url, monkeypatch):
    with closing(open_store(store_url)) as store:
        stored = store.create("default", b"first")
        lease, read = stored.acquire("one"), stored.get_chunk

        def read_after_a_takeover(*chunk):
            stored.release(lease)
            stored.acquire("other")
            return read(*chunk)

        monkeypatch.setattr(stored, "get_chunk", read_after_a_takeover)
        file, manifest = snapshot_file.spool([b"a state"]), Manifest(snapshot={"snapshot_id": "1"})
        with file, pytest.raises(FencedError):
            archive.Archive(stored, 1).add(lease, file, manifest)


def test_a_changing_collection_is_saved_by_itself_and_on_closing(start):
    node = start(snapshot_interval=0.01)
    node.learn(10)
    assert eventually(lambda: node.list_snapshots().snapshots)[0].revision == 10
    node.close()
    node = start()
    node.learn(20)
    node.close()
    assert [it.revision for it in start().list_snapshots().snapshots] == [20, 10]


def test_two_snapshots_and_the_named_ones_are_kept(start):
    node = start(limits={"named_snapshots": 1})
    node.learn(10)
    node.create_snapshot(name="kept")
    assert log_head(node.url).first == 1
    for _ in range(4):
        node.refine(steps=1)
        node.create_snapshot()
    assert [it.revision for it in node.list_snapshots().snapshots] == [14, 13, 10]
    head = log_head(node.url)
    assert head.last - head.first + 1 == 2  # One refine and one checkpoint.
    with refused("SNAPSHOT_EXISTS"):
        node.create_snapshot(name="kept")
    with refused("TOO_MANY_SNAPSHOTS"):
        node.create_snapshot(name="another")
    node.delete_snapshot(snapshot="kept")
    assert names(node) == ["", ""]
    with refused("SNAPSHOT_NOT_FOUND"):
        node.restore_snapshot(snapshot="kept")


@pytest.mark.parametrize("damage", ["a flipped bit", "cut short"])
def test_a_damaged_snapshot_is_named_and_skipped(node, start, damage):
    ids, digest = three_snapshots(node)
    spoil(node.url, ids[-1], DAMAGE[damage])
    node = start()
    assert node.digest() == digest
    assert ids[-1] in node.stats().warnings[0]
    with refused("SNAPSHOT_DAMAGED"):
        node.restore_snapshot(snapshot=ids[-1])
    with refused("SNAPSHOT_DAMAGED"):
        node.download(snapshot=ids[-1])
    fresh = node.create_snapshot().snapshot.snapshot_id
    assert [it.snapshot_id for it in node.list_snapshots().snapshots] == [fresh, ids[-2]]


def test_a_damaged_manifest_is_named_skipped_and_then_removed(node, start):
    ids, digest = three_snapshots(node)
    with tampering(node.url) as (stored, lease):
        manifest = stored.manifests()[ids[-1]]
        stored.publish(lease, ids[-1], manifest[:-5] + b"\x7f" + manifest[-4:])
    node = start()
    assert node.digest() == digest
    assert ids[-1] in node.stats().warnings[0]
    node.create_snapshot()
    node.close()
    with tampering(node.url) as (stored, _):
        assert stored.get_chunk(ids[-1], 0) is None


def test_with_every_snapshot_damaged_only_that_collection_fails(node, start):
    node.ingest(collection="other", documents=planted_documents(3))
    ids, _ = three_snapshots(node)
    for snapshot_id in ids[1:]:
        spoil(node.url, snapshot_id, DAMAGE["cut short"])
    node = start(address="a:1")
    with refused("SNAPSHOT_DAMAGED", match=ids[-1]):
        node.learn(1)
    assert not node.engine.health().serving
    broken, other = node.engine.list_collections(v1.ListCollectionsRequest()).collections
    assert ("damaged" in broken.statistics.problem, other.statistics.document_count) == (True, 3)
    node.delete_collection()
    assert node.engine.health().serving


def test_a_newer_format_in_the_store_is_refused_and_not_skipped(node, start):
    ids, _ = three_snapshots(node)
    spoil(node.url, ids[-1], as_newer)
    with refused("NEWER_FORMAT", match="upgrade"):
        start().stats()


def test_a_bad_upload_is_refused_and_leaves_nothing(node, reference):
    reference.learn(20)
    data = reference.download()
    for damage in [*DAMAGE.values(), lambda _: b""]:
        with refused("SNAPSHOT_DAMAGED") as caught:
            node.upload(damage(data))
        assert caught.value.code == "INVALID_ARGUMENT"
    with refused("NEWER_FORMAT"):
        node.upload(as_newer(data))
    with refused("COLLECTION_NOT_FOUND"):
        node.stats()


def test_restoring_in_place_saves_the_present_and_counts_what_changes(node, start):
    node.learn(50)
    then = node.digest(), node.placements()
    node.create_snapshot(name="then")
    node.delete_documents(ids=["doc-0", "doc-1", "doc-2"])
    node.learn(planted_documents(7, prefix="new"))
    now = node.stats()

    answer = node.restore_snapshot(snapshot="then")
    assert (answer.document_count, answer.dropped_count, answer.revived_count) == (50, 7, 3)
    assert (node.digest(), node.placements()) == then
    assert node.stats().revision == answer.revision == now.revision + 1
    node.learn(planted_documents(5, prefix="after"))
    assert start().digest() == node.digest()

    undone = node.restore_snapshot(snapshot=answer.backup.name)
    assert (undone.dropped_count, undone.revived_count) == (8, 7)
    assert node.digest() == now.digest


def test_a_restore_replays_when_the_snapshot_after_it_is_damaged(node, start):
    node.learn(20)
    source = node.create_snapshot().snapshot.snapshot_id
    node.learn(40)
    node.restore_snapshot(snapshot=source)
    eventually(lambda: node.list_snapshots().snapshots[0].revision == 41)
    newest, digest = node.list_snapshots().snapshots[0].snapshot_id, node.digest()
    node.crash()
    spoil(node.url, newest, DAMAGE["cut short"])
    assert start().digest() == digest


def test_only_the_latest_backups_are_kept(node, monkeypatch):
    monkeypatch.setattr(archive, "KEPT_BACKUPS", 2)
    node.learn(5)
    node.create_snapshot(name="start")
    backups = [node.restore_snapshot(snapshot="start").backup.name for _ in range(4)]
    node.create_snapshot()
    node.create_snapshot()
    assert list(filter(None, names(node))) == [backups[3], backups[2], "start"]


def test_restoring_into_a_new_collection_leaves_the_old_alone(node, start):
    node.learn(30)
    then = node.digest()
    node.create_snapshot(name="then")
    node.learn(60)
    now = node.stats()
    answer = node.restore_snapshot(snapshot="then", new_collection="copy", request_id="r")
    assert (answer.dropped_count, answer.revived_count, answer.backup.name) == (0, 30, "")
    assert node.restore_snapshot(snapshot="then", new_collection="copy", request_id="r") == answer
    with refused("COLLECTION_EXISTS"):
        node.restore_snapshot(snapshot="then", new_collection="copy")
    assert node.stats() == now
    node.crash()
    assert start().digest(collection="copy") == then


def test_a_file_moves_a_collection_between_stores_and_it_goes_on_exactly(node, reference):
    reference.create(depth=4, stop_words=["today"], themes_by_source=True)
    documents = [it | {"source": f"s{n % 3}"} for n, it in enumerate(planted_documents(150))]
    reference.learn(documents[:100])
    reference.set_label(topic_id=reference.leaves()[0].topic_id, label="mine")
    data = reference.download()
    node.upload(data, piece=997)
    assert (node.listed(), node.topics()) == (reference.listed(), reference.topics())
    assert node.learn(documents) == reference.learn(documents)
    assert node.digest() == reference.digest()

    with refused("COLLECTION_EXISTS"):
        node.upload(data)
    assert node.upload(data, replace=True).dropped_count == 50


def test_an_empty_collection_survives_a_round_trip(node):
    node.create()
    node.upload(node.download(), collection="copy")
    node.collection = "copy"
    assert len(node.classify(documents=[{"text": "comet"}]).results[0].path) == 1
    assert (node.listed(), node.get_trends().periods[:]) == ([], [])


def test_a_purge_removes_deleted_words_but_spares_named_snapshots_unless_forced(node, start):
    secret = {"id": "hushid", "text": "hushword", "source": "hushsource", "metadata": {"hush": ""}}
    node.learn([secret, *planted_documents(20)], request_id="r")
    node.create_snapshot(name="kept")
    node.delete_documents(ids=["hushid"])
    digest = node.digest()
    assert [it.name for it in node.purge_collection().kept_snapshots] == ["kept"]
    assert b"hushword" in stored_bytes(node.url)
    assert b"hush" not in node.download()
    assert not node.purge_collection(force=True).kept_snapshots
    assert b"hush" not in stored_bytes(node.url)
    assert start().digest() == digest


def test_a_purge_removes_the_names_of_sources_that_the_themes_knew(node, start):
    node.create(themes_by_source=True)
    usual = [{**it, "source": f"desk-{n % 2}"} for n, it in enumerate(planted_documents(60))]
    node.learn([{"id": "one", "text": "comet orbit", "source": "hushsource"}, *usual[:40]])
    node.delete_documents(ids=["one"])
    themes = node.list_themes(source="desk-1").themes
    assert b"hush" in node.download()
    node.purge_collection()
    assert b"hush" not in stored_bytes(node.url)
    assert node.list_themes(source="desk-1").themes == themes
    node.learn([{**it, "source": "newcomer"} for it in usual[40:]])
    digest = node.digest()
    node.crash()
    assert start().digest() == digest


def test_a_frozen_model_answers_as_the_collection_did(reference, tmp_path):
    reference.create(stop_words=["orbit"]).learn(200)
    file = tmp_path / "model.snapshot"
    file.write_bytes(reference.download())
    questions = planted_documents(20, seed=3)
    expected = reference.classify(documents=questions), reference.get_tree()
    expected += (reference.list_themes(),)
    frozen = FrozenModel(file)
    file.write_bytes(DAMAGE["cut short"](file.read_bytes()))
    for model in frozen, pickle.loads(pickle.dumps(frozen)):
        assert expected == (
            model.classify(v1.ClassifyRequest(documents=questions)),
            model.get_tree(v1.GetTreeRequest()),
            model.list_themes(v1.ListThemesRequest()),
        )
    with refused("SNAPSHOT_DAMAGED", match="model.snapshot"):
        FrozenModel(file)
