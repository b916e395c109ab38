"""What a release has stored opens whole, and goes on learning."""

import json
import pickle
import signal
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest

import topictree
from tests.engine.harness import log_head, refused, stored_bytes
from tests.support.waiting import eventually
from tests.upgrade.writing import COLLECTIONS, EARLY, LATE, QUESTIONS, describe, plain

AS_SENT = "id", "time", "source", "metadata", "excerpt", "word_count", "arrival_time"
KINDS = ("topics", "topic_id"), ("themes", "theme_id")


class Written(NamedTuple):
    store: str
    folder: Path
    noted: dict


@pytest.fixture(scope="module", params=["sqlite", "redis"])
def write(request, release, shared_redis, tmp_path_factory):
    def write(ending, status):
        folder = tmp_path_factory.mktemp(ending)
        store = str(folder / "store.db")
        if request.param == "redis":
            store = f"{shared_redis.url}?prefix={uuid.uuid4().hex}&timeout=30"
        release.run("-m", "tests.upgrade.writing", store, folder, ending, status=status)
        return Written(store, folder, json.loads((folder / "noted.json").read_text()))

    return write


@pytest.fixture(scope="module")
def closed(write):
    return write("closed", 0)


@pytest.fixture(scope="module")
def killed(write):
    return write("killed", -signal.SIGKILL)


@pytest.fixture(scope="module")
def abandoned(write):
    """Another that was killed, for whoever no longer has the release."""
    return write("killed", -signal.SIGKILL)


def pick(rows, *fields):
    return [[row[field] for field in fields] for row in rows]


def names(described):
    return {
        (kind, it[key]): it["label"] for kind, key in KINDS for it in described[kind] if it["named"]
    }


def lessons(described):
    return {it["id"]: it.get("taught_topic_id") or 0 for it in described["documents"]}


def check_contents(now, then):
    """What holds whichever sampler has placed the documents."""
    assert now["settings"].items() >= then["settings"].items()
    assert pick(now["documents"], *AS_SENT) == pick(then["documents"], *AS_SENT)
    assert now["statistics"]["vocabulary_size"] == then["statistics"]["vocabulary_size"]
    counts = "word_count", "known_word_count"
    assert pick(now["answers"], *counts) == pick(then["answers"], *counts)


def check_whole(now, then):
    check_contents(now, then)
    placed = "topic_id", "arrival_topic_ids", "novelty", "themes"
    assert pick(now["documents"], *placed) == pick(then["documents"], *placed)
    shape = "topic_id", "parent_id", "document_count"
    assert pick(now["topics"], *shape) == pick(then["topics"], *shape)
    assert pick(now["themes"], "theme_id", "share") == pick(then["themes"], "theme_id", "share")
    assert (names(now), lessons(now)) == (names(then), lessons(then))
    assert pick(now["answers"], "topic_id") == pick(then["answers"], "topic_id")


def check_goes_on(store, name, then):
    """It knows its documents again, learns others, and comes back from the present format."""
    with topictree.open(store, collection=name) as client:
        assert {it.status for it in client.ingest(EARLY[160:])} == {"unchanged"}
        added = client.ingest([it | {"id": f"again-{it['id']}"} for it in LATE[:40]])
        assert {it.status for it in added} == {"added"}
        assert added[0].revision > then["statistics"]["revision"]
        client.refine(2)
        digest = client.stats().digest
    with topictree.open(store, collection=name) as client:
        assert client.stats().digest == digest


def ids_of(described):
    return {(kind, it[key]) for kind, key in KINDS for it in described[kind]}


def unsaved_names(noted, name):
    """Those that were given to a topic which only the log has."""
    saved = ids_of(noted["halfway"]) if "halfway" in noted else set()
    late = "merged" if name == "edited-unsaved" else "born after"
    return {
        it: late for it, label in names(noted["last"]).items() if label == late and it not in saved
    }


def contents_and_lease(store, name):
    return stored_bytes(store, name), log_head(store, name).lease


def test_a_store_that_was_closed(closed):
    for name, noted in closed.noted.items():
        then = noted["last"]
        with topictree.open(closed.store, collection=name) as client:
            now = describe(client)
        check_whole(now, then)
        assert now["create_time"] == then["create_time"]
        assert now["statistics"]["revision"] == then["statistics"]["revision"]
        assert not now["statistics"]["warnings"]
        check_goes_on(closed.store, name, then)


def test_a_store_that_was_killed_is_whole_after_at_most_one_command_of_its_release(killed, release):
    left_alone = []
    for name, noted in killed.noted.items():
        then, is_whole = noted["last"], release.has_our_sampler
        with topictree.open(killed.store, collection=name) as client:
            if unsaved_names(noted, name) and not release.has_our_sampler:
                before = contents_and_lease(killed.store, name)
                with refused("OLD_RELEASE_NEEDED", release.version) as caught:
                    client.stats()
                assert contents_and_lease(killed.store, name) == before
                command = caught.value.message.split("`")[1].split()
                release.run("-m", *command, "--store", killed.store)
                eventually(client.stats, ignoring=topictree.TopicTreeError)
                left_alone.append(name)
                is_whole = True
            now = describe(client)
        (check_whole if is_whole else check_contents)(now, then)
        assert set(names(now).values()) == set(names(then).values())
        assert lessons(now) == lessons(then)
        assert now["create_time"] == then["create_time"]
        assert now["statistics"]["revision"] >= then["statistics"]["revision"]
        check_goes_on(killed.store, name, then)
    assert release.has_our_sampler or 0 < len(left_alone) < len(killed.noted)


def test_a_store_that_was_killed_goes_on_without_its_release(abandoned, release, caplog):
    for name, noted in abandoned.noted.items():
        then = noted["last"]
        lost = {} if release.has_our_sampler else unsaved_names(noted, name)
        caplog.clear()
        with topictree.open(abandoned.store, collection=name) as client:
            if lost:
                assert client.accept_data_loss() == len(then["documents"])
                for told in [*map(repr, lost.values()), "kept: "]:
                    assert told in caplog.text
            now = describe(client)
        check_contents(now, then)
        assert set(names(now).values()) == set(names(then).values()) - set(lost.values())
        assert not lost.keys() & ids_of(now)
        check_goes_on(abandoned.store, name, then)


@pytest.mark.parametrize("name", COLLECTIONS)
def test_a_named_snapshot(closed, name):
    then = closed.noted[name]["halfway"]
    with topictree.open(closed.store, collection=name) as client:
        client.restore_snapshot("halfway", new_collection=f"{name}-restored")
        check_whole(describe(client.using(f"{name}-restored")), then)
        client.save_snapshot(closed.folder / "fetched.snapshot", snapshot="halfway")
        client.using(f"{name}-fetched").load_snapshot(closed.folder / "fetched.snapshot")
        check_whole(describe(client.using(f"{name}-fetched")), then)
    check_goes_on(closed.store, f"{name}-restored", then)


@pytest.mark.parametrize("name", COLLECTIONS)
def test_a_snapshot_file_and_a_pickled_model(closed, name):
    then, file = closed.noted[name]["halfway"], closed.folder / f"{name}.snapshot"
    with topictree.open(closed.store, collection=f"{name}-loaded") as client:
        client.load_snapshot(file)
        check_whole(describe(client), then)
    check_goes_on(closed.store, f"{name}-loaded", then)
    fields = "topic_id", "known_word_count"
    for model in (
        topictree.FrozenModel(file),
        pickle.loads(file.with_suffix(".pickle").read_bytes()),
    ):
        assert pick(plain(model.classify(QUESTIONS)), *fields) == pick(then["answers"], *fields)


LARGE = """
import json, sys, topictree
from tests.upgrade.writing import describe
with topictree.open(sys.argv[1] + "/store.db") as client:
    words = lambda n: [f"w{n % 9}x{(n * k) % 401}" for k in range(70)] + [f"{n:0200}"]
    client.ingest({"id": n, "tokens": words(n), "source": f"s{n}"} for n in range(5500))
    client.delete(range(0, 5500, 7))
    client.save_snapshot(sys.argv[1] + "/large.snapshot")
    print(json.dumps(describe(client)))
"""


def test_a_snapshot_whose_tables_have_several_blocks(release, tmp_path):
    then = json.loads(release.run("-c", LARGE, tmp_path))
    with topictree.open(tmp_path / "store.db") as client:
        check_whole(describe(client), then)
        client.save_snapshot(tmp_path / "again.snapshot")
        for name in "large", "again":
            client.using(name).load_snapshot(tmp_path / f"{name}.snapshot")
            check_whole(describe(client.using(name)), then)
