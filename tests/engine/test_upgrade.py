"""An upgrade to another sampler, in which no id changes its meaning and no decision is lost."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from tests.engine.harness import log_head, refused, stored_bytes
from tests.engine.next_sampler import next_sampler
from tests.engine.steering import leaves_by_subject
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client, TopicTreeError
from topictree.engine import log
from topictree.engine.replication import replica, saving
from topictree_core import Model

NEXT = [sys.executable, Path(__file__).with_name("next_sampler.py")]
FOOD = planted_documents(150, subjects=("baking", "brewing"), prefix="food")
SPORT = planted_documents(150, subjects=("football", "tennis"), prefix="sport")
SCIENCE = planted_documents(150, subjects=("astronomy", "genetics"), prefix="science")


@pytest.fixture
def old(sqlite_url, open_node):
    """The writer, with a snapshot of the food in which a leaf is named."""
    node = open_node(sqlite_url, address="old:1")
    node.learn(FOOD)
    node.set_label(topic_id=node.leaves()[0].topic_id, label="saved")
    node.create_snapshot()
    return node


@pytest.fixture
def take_over(old, open_node):
    """take_over() kills the old writer, and gives an engine with the next sampler."""

    def take_over():
        old.crash()
        patches.enter_context(next_sampler())
        return open_node(old.url)

    with ExitStack() as patches:
        yield take_over


def decisions_of(node):
    return (
        {it.topic_id: it.label for it in node.topics().values() if it.named},
        {it.id: it.taught_topic_id for it in node.listed()},
    )


def test_a_server_that_cannot_replay_says_so_until_the_writer_stops(
    old, start_server, open_node, monkeypatch
):
    with Client(start_server(old.url, "--http", "off", launcher=NEXT).address) as new:
        assert new.stats().digest == old.digest()
        old.learn(SPORT)
        eventually(lambda: not new.health())
        last = old.stats()
        old.close()
        assert (new.stats().digest, new.stats().revision) == (last.digest, last.revision)
        eventually(new.health)

        new.ingest(SCIENCE)
        monkeypatch.setattr(replica, "_CATCH_UP_SECONDS", 0.1)
        straggler = open_node(old.url, address="straggler:1")
        with refused("NOT_CAUGHT_UP"):
            straggler.get_tree()
        assert "cannot replay" in straggler.engine.health().problems[0]
        new.create_snapshot()
        eventually(lambda: straggler.digest() == new.stats().digest, ignoring=TopicTreeError)


def test_after_a_crash_it_keeps_every_document_and_gives_out_only_new_ids(
    old, take_over, open_node
):
    saved = old.topics()
    old.learn(SPORT)
    last, ids, highest = old.stats(), old.ids(), max(it.topic_id for it in old.events())
    new = take_over()
    assert new.digest() != last.digest
    assert new.stats().revision > last.revision
    assert new.ids() == ids
    assert min(new.topics().keys() - saved.keys()) > highest
    assert "saved" in {topic.label for topic in new.topics().values()}
    assert open_node(old.url).digest() == new.digest()


@pytest.mark.parametrize("call", ["name", "teach", "lock", "merge", "move", "split", "make"])
def test_a_decision_about_what_no_snapshot_had_outlasts_a_crash(old, take_over, call):
    old.learn(SPORT)
    ale, ball, net = map(leaves_by_subject(old).get, ["brewing", "football", "tennis"])
    parents = {it.topic_id: it.parent_id for it in old.topics().values()}
    {
        "name": lambda: old.set_label(topic_id=ball, label="late"),
        "teach": lambda: old.teach(ids=["food-0", "sport-0"], topic_id=ball),
        "lock": lambda: old.lock_topic(topic_id=ball),
        "merge": lambda: old.merge_topics(ids=[ball], into_id=net),
        "move": lambda: old.move_topic(topic_id=ale, parent_id=parents[ball]),
        "split": lambda: old.split_topic(topic_id=ball, word="striker", name="goals"),
        "make": lambda: old.create_topics(topics=[{"names": ["stars"], "words": ["comet"]}]),
    }[call]()
    digest, topics = old.digest(), old.topics()
    new = take_over()
    assert (new.digest(), new.topics()) == (digest, topics)


def test_decisions_about_saved_topics_need_no_snapshot_even_if_the_sampler_would_merge_them(
    old, take_over, monkeypatch
):
    """The new sampler is a stand-in under which refining forces merges."""
    old.learn(SPORT + SCIENCE)
    old.refine(steps=100)
    snapshot = old.create_snapshot().snapshot
    before = {it.topic_id for it in old.leaves() if not it.named}
    old.refine(steps=200)
    old.learn([{"id": "late", "text": "comet"}])
    named, taught, *_ = sorted(before & old.topics().keys())
    old.set_label(topic_id=named, label="late")
    old.teach(ids=["late", "food-1"], topic_id=taught)
    old.set_label(theme_id=old.list_themes().themes[0].theme_id, label="main")
    with refused("TOPIC_NOT_FOUND"):
        old.teach(ids=["late"], topic_id=max(old.topics()) + 1)
    assert old.list_snapshots().snapshots[0] == snapshot
    decided = decisions_of(old)

    stage_refine = Model.stage_refine

    def refine_coarsely(model):
        model.configure(replace(model.settings, max_leaves=3))
        stage_refine(model)

    monkeypatch.setattr(Model, "stage_refine", refine_coarsely)
    new = take_over()
    assert len(new.leaves()) < len(before) + 1
    assert decisions_of(new) == decided
    assert [it.label for it in new.list_themes().themes if it.named] == ["main"]


def test_a_decision_that_was_never_answered_blocks_nothing(old, take_over):
    old.learn(SPORT)
    with mock.patch.object(saving, "take_snapshot"):  # The writer dies before it.
        old.set_label(topic_id=leaves_by_subject(old)["tennis"], label="unanswered")
    assert len(take_over().ids()) == 300


@pytest.fixture
def blocked(old, take_over):
    """A log as the releases wrote it, which ends in a name and a lesson that no snapshot has."""
    with mock.patch.object(log, "FORMAT", 2), mock.patch.object(saving, "take_snapshot"):
        old.learn(SPORT)
        old.set_label(topic_id=leaves_by_subject(old)["tennis"], label="unsaved")
        old.teach(ids=["sport-0"], topic_id=old.listed()[0].path[-1].topic_id)
    return take_over()


def test_a_released_log_with_a_decision_that_cannot_be_honoured_is_left_alone(blocked):
    before = stored_bytes(blocked.url), log_head(blocked.url)
    advice = "'unsaved'.*snapshot create --collection default.*0.2.0"
    for call in blocked.get_tree, lambda: blocked.learn(SCIENCE):
        with refused("OLD_RELEASE_NEEDED", advice):
            call()
    assert not blocked.engine.health().serving
    assert blocked.list_snapshots().snapshots
    assert blocked.upload(blocked.download(), collection="copy").document_count == 300
    assert (stored_bytes(blocked.url), log_head(blocked.url)) == before


def test_whoever_goes_on_without_the_release_is_told_what_was_kept(blocked):
    lost, kept = blocked.accept_data_loss().warnings
    assert "'unsaved'" in lost
    assert "300 documents" in kept
    assert "1 of the 2" in kept
    assert blocked.get_documents(ids=["sport-0"]).documents[0].taught_topic_id
    assert len(blocked.learn(SCIENCE)) == 150
