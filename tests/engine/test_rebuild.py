"""A rebuild beside a live collection, and in its place."""

import itertools
from pathlib import Path

import pytest

from tests.engine.harness import refused, topic_ids
from tests.engine.mail import FRAMES, framed, messages, word_counts
from tests.support.text import planted_documents
from topictree import errors, v1
from topictree.engine.rebuilding import rebuilds
from topictree.engine.replication.registry import Registry
from topictree.engine.snapshots.archive import Archive
from topictree.passages import recent

DOCUMENTS = planted_documents(700)


@pytest.fixture
def node(reference):
    """No store makes a difference to most of these."""
    reference.learn(DOCUMENTS[:600])
    return reference


@pytest.fixture
def parts(monkeypatch):
    """parts(node, **fields) gives a function that asks for the next part, of one batch."""
    monkeypatch.setattr(rebuilds, "PART_SECONDS", 0)

    def begin(node, request_id="one", **first):
        numbers = itertools.count(1)
        return lambda **fields: node.rebuild_collection(
            request_id=request_id, part=next(numbers), **first, **fields
        )

    return begin


def finish(next_part):
    while not (response := next_part()).done:
        pass
    return response


def members(node):
    return {it: set(node.ids(topic_id=it)) for it in node.topics()}


def kept(node):
    return [
        (it.id, it.time, it.source, dict(it.metadata), it.excerpt, bool(it.taught_topic_id))
        for it in node.listed()
    ]


def make(node, *names, **fields):
    return node.create_topics(topics=[{"names": names, **fields}]).topic_ids[0]


def test_in_place_an_id_stays_with_its_documents_and_no_other_is_used_again(start):
    node = start()
    node.learn(DOCUMENTS[:600])
    before, revision, documents = members(node), node.stats().revision, kept(node)
    theme_ids = {it.theme_id for it in node.list_themes().themes}
    done = node.rebuild_collection(request_id="a", settings={"depth": 2, "seed": 1, "stem": False})
    after = members(node)
    assert done.revision > revision and kept(node) == documents
    assert len(before.keys() & after.keys()) > 2 and before.keys() - after.keys()
    assert theme_ids & {it.theme_id for it in node.list_themes().themes}
    for topic_id, ids in after.items():
        if topic_id <= max(before):
            assert len(ids & before[topic_id]) >= len(ids | before[topic_id]) / 2
    for topic_id in before.keys() - after.keys():
        for heir_id in after.keys() - {1}:
            if len(after[heir_id] & before[topic_id]) > len(before[topic_id]) / 2:
                assert node.get_topic(topic_id=topic_id).topic.topic_id == heir_id
    repeats = node.learn(DOCUMENTS[:600])
    assert {it.status for it in repeats} == {v1.INGEST_STATUS_UNCHANGED}
    assert topic_ids(repeats[-1])[-1] in after
    assert [it.kind for it in node.events(revision)] == [v1.EVENT_KIND_RESET]

    node.learn(DOCUMENTS[600:])
    digest = node.digest()
    node.crash()
    node = start()
    assert node.digest() == digest
    repeat = node.rebuild_collection(request_id="a")
    assert repeat.revision == done.revision and "lost its account" in repeat.warnings[0]
    node.restore_snapshot(snapshot=done.backup.name)
    assert members(node) == before


def test_a_shallower_tree_leads_the_ids_of_leaves_to_their_branches(reference):
    node = reference.create(depth=3)
    node.learn(DOCUMENTS)
    before = members(node)
    node.rebuild_collection(settings={"depth": 2, "max_leaves": 2})
    gone = before.keys() - node.topics().keys()
    assert gone
    for topic_id in gone & {it for it in before if len(before[it]) > 20}:
        heir = node.ids(topic_id=node.get_topic(topic_id=topic_id).topic.topic_id)
        assert len(before[topic_id].intersection(heir)) > len(before[topic_id]) / 2


def test_it_catches_up_with_every_kind_of_write(node, parts):
    node.update_collection(retain_documents=620)
    node.teach(ids=["doc-40", "doc-41"], topic_id=make(node, "Early"))
    next_part = parts(node, settings={"seed": 1})
    assert not next_part().done
    node.learn(DOCUMENTS[600:630])
    node.delete_documents(ids=["doc-20", "doc-500"])
    node.learn([{"id": "doc-21", "text": "a walrus instead"}])
    node.learn([{**DOCUMENTS[22], "metadata": {"plan": "team"}, "source": "mail"}])
    node.learn([{**DOCUMENTS[630], "teach": ["Late"]}])
    node.teach(ids=["doc-40"], forget=True)
    node.teach(ids=["doc-23"], topic_id=make(node, "Later", words=["zeppelin"]))
    node.set_label(topic_id=(leaf := node.leaves()[0]).topic_id, label="Named")
    before = kept(node)
    done = finish(next_part)
    assert kept(node) == before and node.ids(word="walrus") == ["doc-21"]
    assert not any(it.problem for it in done.carried)
    assert node.topics()[leaf.topic_id].label == "Named"
    [answer] = node.classify(documents=[{"text": "zeppelin"}]).results
    assert "Later" in [it.label for it in answer.path]
    assert done.collection.settings.retain_documents == 620


def test_it_starts_over_if_a_made_topic_or_a_setting_changes(node, parts):
    node.teach(ids=["doc-1"], topic_id=(topic_id := make(node, "Before")))
    next_part = parts(node)
    next_part()
    node.set_label(topic_id=topic_id, label="After")
    next_part()
    node.update_collection(granularity=0.5)
    assert finish(next_part).collection.settings.granularity == 0.5
    assert [(it.topic_id, it.label) for it in node.topics().values() if it.taught] == [
        (topic_id, "After")
    ]


def test_a_correction_and_a_former_name_outlast_the_file_that_is_sent_again(node):
    tagged = [{**it, "teach": [name]} for it, name in zip(DOCUMENTS, "AABB", strict=False)]
    node.learn(tagged)
    ids = {it.label: it.topic_id for it in node.topics().values() if it.taught}
    node.teach(ids=["doc-0"], topic_id=ids["B"])
    node.set_label(topic_id=ids["A"], label="Renamed")
    node.rebuild_collection(settings={"stem": False})
    node.learn([*tagged, {**DOCUMENTS[4], "teach": ["A"]}])
    lessons = [it.taught_topic_id for it in node.listed()[:5]]
    assert lessons == [ids[name] for name in "BABBA"]


def test_edits_of_topics_with_no_name_are_carried(node):
    first, second, *_, last = node.leaves()
    node.merge_topics(ids=[last.topic_id], into_id=first.topic_id)
    cut = node.split_topic(topic_id=second.topic_id, word=second.words[-1].word).topic_id
    node.move_topic(topic_id=cut, parent_id=first.topic_id)
    before = members(node)
    done = node.rebuild_collection(settings={"seed": 1})
    node.refine()
    edited = {first.topic_id, second.topic_id, cut}
    assert {it.new_id for it in done.carried if it.kind == "edit"} == edited
    after, topics = members(node), node.topics()
    assert all(before[it] <= after[it] and not topics[it].named for it in edited)
    assert topics[cut].parent_id == first.topic_id
    assert not any(it.taught_topic_id for it in node.listed())


def test_one_name_under_several_parents_stays_several_topics(node):
    branches = [it.topic_id for it in node.topics().values() if it.level == 1][:2]
    made = {make(node, "Other", parent_id=it): it for it in branches}
    node.rebuild_collection(settings={"seed": 1})
    assert {it.topic_id: it.parent_id for it in node.topics().values() if it.taught} == made


def test_examples_are_read_again_from_their_texts_after_a_restart(start):
    node = start()
    node.learn(DOCUMENTS[:60])
    topic_id = make(node, "Papers", examples=["the invoices were overcharging us"])
    node.close()
    node = start()
    node.rebuild_collection(settings={"stem": False})
    [answer] = node.classify(documents=[{"text": "overcharging invoices"}]).results
    assert topic_id in topic_ids(answer)


def test_older_documents_get_back_a_passage_that_was_a_mistake(reference, monkeypatch):
    monkeypatch.setattr(recent, "MAX_TEXTS", 50)
    reference.learn(framed(messages(120), FRAMES["signature"]))
    reference.update_collection(add_keep_passages=["Fleet Manager"])
    assert [it > 10 for it in word_counts(reference)] == [False] * 70 + [True] * 50
    reference.rebuild_collection()
    assert min(word_counts(reference)) > 10


def test_an_encoder_can_be_added_with_no_files(reference):
    node = reference
    node.learn([*DOCUMENTS[:60], {"id": "car", "text": "my car has a flat tyre"}])
    node.learn([{"id": "counted", "tokens": {"tokens": ["walrus"]}}])
    node.rebuild_collection(settings={"embed": "static"})
    best = node.find_similar(document={"text": "vehicle puncture"}).results[0]
    assert best.document.id == "car" and node.ids(word="walrus") == ["counted"]


def test_a_document_whose_text_is_not_kept_stops_it_until_that_is_given(reference):
    node = reference.create(text_length=0)
    node.learn(DOCUMENTS[:5])
    node.update_collection(text_length=1000)
    node.learn(DOCUMENTS[5:10])
    digest, change = node.digest(), {"stem": False}
    with refused("TEXTS_NEEDED", "doc-0"):
        node.rebuild_collection(settings=change)
    assert node.digest() == digest
    node.rebuild_collection(settings=change, documents=DOCUMENTS[:5])
    assert node.ids() == [it["id"] for it in DOCUMENTS[:10]]


def test_a_later_rebuild_ends_an_earlier_and_a_repeated_part_does_nothing(node, parts):
    earlier = parts(node, new_collection="first")
    answer = earlier()
    assert node.rebuild_collection(request_id="one", part=1, new_collection="first") == answer
    finish(parts(node, "two", new_collection="second"))
    with refused("REBUILD_LOST"):
        earlier()
    names = node.engine.list_collections(v1.ListCollectionsRequest()).collections
    assert [it.name for it in names] == ["default", "second"]


@pytest.mark.parametrize("change", [{"tree": False}, {"themes": False}, {"preset": "paper"}])
def test_what_the_new_collection_has_no_place_for_is_reported(reference, change):
    node = reference.create(depth=3)
    node.learn(DOCUMENTS[:200])
    node.teach(ids=["doc-1"], topic_id=make(node, "Made"))
    node.set_label(theme_id=node.list_themes().themes[0].theme_id, label="Theme")
    done = node.rebuild_collection(settings=change)
    assert {it.label for it in done.carried if it.problem} == {
        "Theme" if "themes" in change else "Made"
    }
    node.rebuild_collection(settings={"tree": True, "themes": True, "preset": "stream"})
    assert len(node.leaves()) > 1


@pytest.mark.parametrize("file", ["v1/collection", "v2/collection", "v2/steered"])
def test_a_collection_of_an_earlier_release_is_rebuilt_from_its_counts(reference, file):
    node = reference
    node.upload((Path(__file__).parents[1] / "formats" / f"{file}.snapshot").read_bytes())
    names = {it.topic_id: it.label for it in node.topics().values() if it.named}
    before = kept(node)
    done = node.rebuild_collection(settings={"seed": 7})
    assert kept(node) == before and not any(it.problem for it in done.carried)
    assert names and names == {it.topic_id: it.label for it in node.topics().values() if it.named}


def test_single_documents_can_be_copied(node):
    node.create_collection(collection="copy")
    wanted = [{"id": "doc-1", "teach": ["Copied"]}, {"id": "absent"}]
    found, absent = node.copy_documents(collection="copy", documents=wanted).results
    assert found.path[1].label == "Copied" and absent.error.reason == "DOCUMENT_NOT_FOUND"
    assert found.word_count == node.listed()[1].word_count


@pytest.mark.parametrize("stays_down", [False, True])
def test_a_store_that_fails_at_the_end_does_not_take_up_the_new_name(
    start, monkeypatch, stays_down
):
    def fail(*_):
        raise errors.UnavailableError("STORE_UNAVAILABLE", "the store is down")

    node = start()
    node.learn(DOCUMENTS[:50])
    with monkeypatch.context() as patch, refused("STORE_UNAVAILABLE"):
        patch.setattr(Archive, "add", fail)
        if stays_down:
            patch.setattr(Registry, "delete", fail)
        node.rebuild_collection(new_collection="new", request_id="one")
    node.close()
    node, new = start(), start(collection="new")
    if not stays_down:
        with refused("COLLECTION_NOT_FOUND"):
            new.stats()
    assert node.rebuild_collection(new_collection="new", request_id="two").document_count == 50
    with refused("COLLECTION_EXISTS"):
        node.rebuild_collection(new_collection="new", request_id="three")


def test_an_empty_collection_that_a_person_created_is_not_filled(node):
    node.collection = "mine"
    node.create()
    node.collection = "default"
    with refused("COLLECTION_EXISTS"):
        node.rebuild_collection(new_collection="mine")
