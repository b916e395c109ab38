"""A rolling upgrade between two sampler versions, in which no id changes its meaning."""

import sys
from pathlib import Path

import pytest

from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client
from topictree.engine import log
from topictree.engine.replication import snapshot_schedule
from topictree_core import SAMPLER_VERSION, Model

NEXT = [sys.executable, Path(__file__).with_name("next_sampler.py")]
FOOD = planted_documents(150, subjects=("baking", "brewing"), prefix="food")
SPORT = planted_documents(150, subjects=("football", "tennis"), prefix="sport")
SCIENCE = planted_documents(150, subjects=("astronomy", "genetics"), prefix="science")


@pytest.fixture
def old(start):
    """The writer, with a snapshot of the food in which a leaf is named."""
    node = start(address="old:1")
    node.learn(FOOD)
    node.set_label(topic_id=node.leaves()[0].topic_id, label="saved")
    node.create_snapshot()
    return node


@pytest.fixture
def new(old, start_server):
    with Client(start_server(old.url, "--http", "off", launcher=NEXT).address) as client:
        yield client


def topics_of(client):
    return {topic.topic_id: topic for topic in client.tree()}


def test_after_a_clean_stop_the_new_version_goes_on_from_the_very_state(old, new, start):
    saved = old.digest()
    old.learn(SPORT)
    eventually(lambda: "snapshots only" in "".join(new.stats().warnings))
    assert new.stats().digest == saved
    last = old.stats()
    old.close()
    eventually(lambda: new.stats().writer)
    assert (new.stats().digest, new.stats().revision) == (last.digest, last.revision)

    new.ingest(SCIENCE)
    straggler = start(address="straggler:1")
    assert straggler.digest() == last.digest
    new.create_snapshot()
    assert straggler.digest(min_revision=new.stats().revision) == new.stats().digest


def test_after_a_crash_it_keeps_every_document_and_gives_out_only_new_ids(old, new, start):
    saved = old.topics()
    old.learn(SPORT)
    unsaved = old.get_documents(ids=["sport-149"]).documents[0].path[-1].topic_id
    assert unsaved not in saved
    old.set_label(topic_id=unsaved, label="unsaved")
    last, ids, highest = old.stats(), old.ids(), max(it.topic_id for it in old.events())
    old.crash()

    eventually(lambda: new.stats().writer)
    assert new.stats().digest != last.digest
    assert new.stats().revision > last.revision
    assert [document.id for document in new.documents()] == ids
    topics = topics_of(new)
    assert min(topics.keys() - saved.keys()) > highest
    assert "saved" in {topic.label for topic in topics.values()}
    assert "'unsaved'" in new.stats().warnings[0]
    new.create_snapshot()
    assert start().digest() == new.stats().digest


def test_a_name_from_the_log_stays_with_its_topic_where_the_new_sampler_would_merge_it(
    old, start, monkeypatch
):
    """The new sampler is a stand-in under which refining forces merges."""
    old.learn(SPORT + SCIENCE)
    old.refine(steps=100)
    old.create_snapshot()
    leaves = sorted((it for it in old.leaves() if not it.named), key=lambda it: it.document_count)
    old.refine(steps=200)
    smallest = next(it.topic_id for it in leaves if it.topic_id in old.topics())
    old.set_label(topic_id=smallest, label="late")
    old.crash()

    stage_refine = Model.stage_refine
    monkeypatch.setattr(Model, "stage_refine", lambda it: it.resize(1, 3) or stage_refine(it))
    monkeypatch.setattr(log, "SAMPLER_VERSION", SAMPLER_VERSION + 1)
    new = start()
    assert len(new.leaves()) <= 3 < len(leaves)
    assert [it.topic_id for it in new.leaves() if it.label == "late"] == [smallest]


def test_a_name_is_soon_in_a_snapshot(node, monkeypatch):
    node.learn(FOOD)
    node.create_snapshot()
    monkeypatch.setattr(snapshot_schedule, "_REPLAY_SECONDS", 0.5)
    revision = node.set_label(topic_id=node.leaves()[0].topic_id, label="mine").revision
    eventually(lambda: node.list_snapshots().snapshots[0].revision == revision)
