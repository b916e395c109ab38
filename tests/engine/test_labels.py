"""What labels are made of, and the ones that events carry."""

import random

import pytest

from tests.engine.harness import stored_bytes
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine.replication import replica


def labels_then(events):
    return [(it.revision, it.kind, it.topic_id, it.theme_id, it.label) for it in events]


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_a_label_has_no_word_that_only_a_stray_document_has(reference, preset):
    documents = planted_documents(200, length=8)
    documents += [{"id": f"blank-{n}", "text": "No comment"} for n in range(150)]
    documents += [{"id": "odd", "text": "comment trombone"}]
    documents += [{"id": "loud", "text": "comment walrus walrus walrus"}]
    random.Random(0).shuffle(documents)
    reference.create(preset=preset).learn(documents)
    assert "comment" in reference.get_documents(ids=["blank-0"]).documents[0].path[-1].label
    for topic in reference.get_tree().topics[1:]:
        for word in topic.label.split() if topic.document_count > 20 else ():
            assert word[0] == "#" or len(reference.ids(topic_id=topic.topic_id, word=word)) > 2
    themes = [it.label for it in reference.list_themes().themes if "comment" in it.label]
    assert themes and not any("trombone" in label or "walrus" in label for label in themes)


def test_a_few_documents_with_no_word_in_common_still_get_a_label(reference):
    reference.learn([{"id": "a", "text": "printer jammed"}, {"id": "b", "text": "refund overdue"}])
    for topic in reference.get_tree().topics[1:]:
        assert set(topic.label.split()) <= {"printer", "jammed", "refund", "overdue"}


def test_an_event_keeps_its_label_when_its_topic_is_renamed_or_merged_away(reference):
    node = reference
    node.learn(600)
    leaves = {leaf.topic_id: leaf.label for leaf in node.leaves()}
    revision = node.update_collection(max_leaves=2).revision
    early = node.events()[:-10]
    node.learn(planted_documents(600, seed=1, prefix="squeezed"))
    for leaf in node.leaves():
        node.set_label(topic_id=leaf.topic_id, label="successor")
    assert node.events()[: len(early)] == early
    assert all(it.label and not it.named for it in early)
    merged = [it for it in node.events(revision) if it.kind == v1.EVENT_KIND_MERGED]
    assert "successor" not in {it.label for it in merged}
    own = [it for it in merged if it.topic_id in leaves]
    alike = [it for it in own if set(it.label.split()) & set(leaves[it.topic_id].split())]
    assert len(alike) > len(own) / 2


def test_a_topic_is_retired_under_its_name(reference):
    reference.learn(300)
    leaf = reference.leaves()[0].topic_id
    reference.set_label(topic_id=leaf, label="Old product")
    reference.delete_documents(ids=reference.ids())
    reference.purge_collection()
    *_, last = (it for it in reference.events() if it.topic_id == leaf)
    assert (last.kind, last.label, last.named) == (v1.EVENT_KIND_RETIRED, "Old product", True)


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_labels_of_events_do_not_depend_on_batches_or_restarts(
    tmp_path, open_node, monkeypatch, preset
):
    documents = planted_documents(400)
    whole = open_node(str(tmp_path / "whole.db"))
    whole.create(preset=preset, retain_documents=300).learn(documents)
    monkeypatch.setattr(replica, "_SLICE_ALONE", 3)
    node = open_node(str(tmp_path / "pieces.db")).create(preset=preset, retain_documents=300)
    for start in range(0, 400, 40):
        node.learn(documents[start : start + 40], batch=13)
        node.close() if start % 120 else node.crash()
        node = open_node(node.url)
    assert labels_then(node.events(themes=True)) == labels_then(whole.events(themes=True))


def test_a_purge_takes_a_deleted_documents_words_out_of_old_labels(start):
    node, follower = start(address="writer:1"), start(address="follower:1")
    node.learn([{"id": "secret", "text": "xyzzyplugh"}, *planted_documents(200)])
    node.delete_documents(ids=["secret"])
    before = node.events(themes=True)
    assert "xyzzyplugh" in before[0].label
    revision = node.purge_collection().revision
    assert b"xyzzyplugh" not in stored_bytes(node.url)
    after = node.events(themes=True)
    assert [it for it in before if "xyzzyplugh" not in it.label] == [
        it for it, old in zip(after, before, strict=True) if "xyzzyplugh" not in old.label
    ]
    assert not any("xyzzyplugh" in it.label for it in after)
    follower.stats(min_revision=revision)
    assert follower.events(themes=True) == after
    assert node.purge_collection().revision == revision


def test_an_events_label_has_real_words_and_not_stems(reference):
    reference.create(stem=True).learn([{"id": "a", "text": "deliveries"}])
    assert {it.label for it in reference.events(themes=True)} == {"deliveries"}
