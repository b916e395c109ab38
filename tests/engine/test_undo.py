"""Any one edit is taken back, with the old ids and names, and what came since is kept."""

import random
from contextlib import closing
from unittest import mock

import pytest

from tests.core.uneven_trees import Recipe
from tests.engine.harness import Node, refused, stored_bytes
from tests.engine.random_calls import check_numbers, decided
from tests.engine.steering import documents, labels, leaves_by_subject, named, shape, subject_of
from topictree import v1
from topictree.engine.state import edits
from topictree_core.bag import unpack_bag


def ids_by_name(node):
    return {name: topic.topic_id for name, topic in named(node).items()}


@pytest.fixture
def node(reference):
    """Nothing here depends on the kind of store."""
    return reference


@pytest.fixture
def taught(node):
    node.learn(documents(240, ["area", "subject"]))
    return ids_by_name(node)


@pytest.fixture
def learned(node):
    node.learn(documents(400))
    return leaves_by_subject(node)


def test_a_merged_category_comes_back_with_the_documents_that_came_meanwhile(node, taught):
    before = decided(node)
    merge = node.merge_topics(ids=[taught["tennis"]], into_id=taught["baking"], author="Ana")
    node.learn(documents(60, ["area", "subject"], prefix="tagged", seed=1))
    node.learn(documents(60, prefix="bare", seed=2))
    node.set_label(topic_id=taught["baking"], label="Bread")
    answer = node.undo(edit_id=merge.edit_id, author="a script")

    assert (answer.edit.author, answer.edit.undo_author) == ("Ana", "a script")
    assert answer.edit.description == (
        f"Merged “tennis” #{taught['tennis']} into “baking” #{taught['baking']}"
    )
    assert node.topics()[taught["tennis"]].parent_id == before[taught["tennis"]][0]
    listed = node.listed()
    assert len(listed) == 360
    for it in listed:
        assert labels(it)[1] == subject_of(it).replace("baking", "Bread")
        assert it.taught_topic_id == (0 if "bare" in it.id else taught[subject_of(it)])
    [later] = node.learn([{"id": "x", "text": "yeast", "teach": ["sport", "tennis"]}])
    assert later.path[2].topic_id == taught["tennis"]
    for topic in "tennis", "baking":
        assert merge.edit_id in [it.edit_id for it in node.get_topic(topic_id=taught[topic]).edits]


def test_the_first_of_two_merges_is_taken_back_alone(node, learned):
    before, into_id = decided(node), learned["baking"]
    first = node.merge_topics(ids=[learned["tennis"]], into_id=into_id)
    node.merge_topics(ids=[learned["genetics"]], into_id=into_id)
    node.learn(documents(90, prefix="later", seed=1))
    node.undo(edit_id=first.edit_id)
    node.refine()
    assert leaves_by_subject(node) == learned | {"genetics": into_id}
    assert {subject_of(it) for it in node.listed(topic_id=learned["tennis"])} == {"tennis"}
    assert {subject_of(it) for it in node.listed(topic_id=into_id)} == {"baking", "genetics"}
    node.undo()
    assert leaves_by_subject(node) == learned
    assert decided(node)[into_id][1:] == before[into_id][1:]


def test_a_branch_that_lost_its_only_leaf_comes_back(node):
    node.create(depth=3, variable_depth=False).learn(documents(300))
    leaves, topics = node.leaves(), node.topics()
    parents = [it.parent_id for it in leaves]
    leaf = min(leaves, key=lambda it: parents.count(it.parent_id))
    other = next(it for it in parents if it != leaf.parent_id)
    node.set_label(topic_id=leaf.parent_id, label="A title", title=True)
    moved = [it.topic_id for it in leaves if it.parent_id == leaf.parent_id]
    for topic_id in moved:
        node.move_topic(topic_id=topic_id, parent_id=other)
    assert leaf.parent_id not in node.topics()
    for _ in moved:
        node.undo()
    assert {it: topic.parent_id for it, topic in node.topics().items()} == {
        it: topic.parent_id for it, topic in topics.items()
    }
    assert node.get_topic(topic_id=leaf.parent_id).topic.label == "A title"


def test_later_edits_that_depend_on_one_are_named(node, learned):
    split = node.split_topic(topic_id=learned["tennis"], word="lob", name="Lobs")
    node.set_label(topic_id=learned["baking"], label="Bread")
    name = node.set_label(topic_id=split.topic_id, label="High balls")
    lesson = node.teach(ids=node.ids()[:1], topic_id=split.topic_id)
    digest = node.digest()
    with refused("LATER_EDITS", "edits 4, 3 depend on edit 1") as caught:
        node.undo(edit_id=split.edit_id)
    assert (caught.value.details["edit_ids"], node.digest()) == ("4,3", digest)
    for edit in lesson, name, split:
        node.undo(edit_id=edit.edit_id)
    assert list(named(node)) == ["Bread"]
    assert node.get_topic(topic_id=split.topic_id).topic.topic_id == learned["tennis"]
    with refused("INVALID_EDIT", "already"):
        node.undo(edit_id=split.edit_id)
    with refused("EDIT_NOT_FOUND"):
        node.undo(edit_id=99)


def test_a_correction_is_taken_back_after_a_new_text_and_a_purge_forgets_its_id(node, taught):
    kept, deleted = node.ids(topic_id=taught["tennis"])[:2]
    node.teach(ids=[kept, deleted], topic_id=taught["baking"])
    node.learn([{"id": kept, "text": "racket lob", "teach": ["sport", "tennis"]}])
    node.delete_documents(ids=[deleted])
    node.purge_collection()
    assert deleted.encode() not in stored_bytes(node.url)
    assert node.undo().edit.description.startswith(f"Taught {kept} and 1 more to “baking”")
    [stored] = node.get_documents(ids=[kept]).documents
    assert (stored.taught_topic_id, labels(stored)[1]) == (taught["tennis"], "tennis")


def test_a_new_topic_goes_unless_documents_have_been_sent_with_its_name(node, learned):
    made = node.create_topics(
        topics=[{"names": ["Bread"], "words": ["yeast"]}, {"names": ["Beer"], "words": ["hops"]}]
    )
    node.learn(documents(60, prefix="later", seed=1))
    node.learn([{"id": "tagged", "text": "hops malt", "teach": ["Beer"]}])
    held = set(node.ids())
    assert node.undo().kept_topic_ids == made.topic_ids[1:]
    assert list(named(node)) == ["Beer"]
    check_numbers(node, held)


def test_themes_are_parted_again_with_their_names(node, learned):
    one, other = (it.theme_id for it in node.list_themes().themes[:2])
    node.set_label(theme_id=one, label="First")
    before = node.list_themes().themes
    node.merge_topics(ids=[one], into_id=other, themes=True)
    node.undo()
    assert node.list_themes().themes == before
    node.undo()
    assert not node.get_theme(theme_id=one).theme.named


def test_edits_outlast_a_crash_and_their_ids_a_restore(node, learned):
    node.create_snapshot(name="early")
    node.lock_topic(topic_id=1)
    node.crash()
    with closing(Node(node.url)) as node:
        assert node.undo(request_id="once").edit.kind == v1.EDIT_KIND_LOCK
        assert node.undo(request_id="once").edit.edit_id == 1
        assert not node.topics()[1].locked
        node.restore_snapshot(snapshot="early")
        assert not node.list_edits().edits
        assert node.lock_topic(topic_id=1).edit_id == 2


def test_the_oldest_edits_are_forgotten_at_either_bound(node, learned):
    with mock.patch.multiple(edits, MAX_EDITS=3, MAX_DOCUMENTS=10):
        for name in "abcd":
            node.set_label(topic_id=learned["baking"], label=name)
        first = node.list_edits(page_size=2)
        rest = node.list_edits(page_token=first.next_page_token)
        assert [it.edit_id for it in (*first.edits, *rest.edits)] == [4, 3, 2]
        node.merge_topics(ids=[learned["tennis"]], into_id=learned["baking"])
    assert [it.edit_id for it in node.list_edits().edits] == [5]
    node.undo()
    assert leaves_by_subject(node) == learned


def test_siblings_cannot_be_given_one_name(node):
    node.create(depth=2).learn(documents(300))
    one, other = (it.topic_id for it in node.leaves()[:2])
    node.set_label(topic_id=one, label="Fees")
    with refused("INVALID_EDIT", f"topic {one} is called 'Fees' already"):
        node.set_label(topic_id=other, label="Fees")
    renamed = node.set_label(topic_id=one, label="Charges")
    node.set_label(topic_id=other, label="Fees")
    with refused("LATER_EDITS", f"take back edit 3 first, or rename topic {other}"):
        node.undo(edit_id=renamed.edit_id)
    node.set_label(topic_id=other, label="Costs")
    node.undo(edit_id=renamed.edit_id)
    with refused("INVALID_EDIT", f"beside topic {one} of that name: rename that one first"):
        node.undo()


def test_a_merged_topic_does_not_come_back_beside_the_survivor_that_took_its_name(node):
    one, other = node.create_topics(topics=[{"names": ["Fees"]}, {"names": ["Costs"]}]).topic_ids
    merge = node.merge_topics(ids=[one], into_id=other)
    renamed = node.set_label(topic_id=other, label="Fees")
    digest = node.digest()
    with refused("LATER_EDITS", f"topic {one} cannot be 'Fees' again") as caught:
        node.undo(edit_id=merge.edit_id)
    assert (caught.value.details["edit_ids"], node.digest()) == (str(renamed.edit_id), digest)
    node.undo(edit_id=renamed.edit_id)
    node.undo(edit_id=merge.edit_id)
    assert ids_by_name(node) == {"Fees": one, "Costs": other}


def test_the_learner_does_not_bring_two_of_one_name_together(node, learned):
    topics = node.topics()
    area_id = topics[learned["tennis"]].parent_id
    uncle = next(it for it in topics.values() if it.parent_id == 1 and it.topic_id != area_id)
    for topic_id in learned["tennis"], uncle.topic_id:
        node.set_label(topic_id=topic_id, label="Other")
    beside = {*node.ids(topic_id=area_id)} - {*node.ids(topic_id=learned["tennis"])}
    node.delete_documents(ids=sorted(beside))
    node.refine()
    assert sorted(it.parent_id for it in node.topics().values() if it.named) == [1, area_id]


def test_what_the_learner_regrouped_in_a_merged_branch_goes_back_with_it(node):
    bags, _ = Recipe(["A1a", "A1b", "A2", "B1", "B2", "C", "D"], 700, 20).draw(0)
    tokens = ({"tokens": list(unpack_bag(it))} for it in bags)
    node.learn([{"id": str(at), "tokens": it} for at, it in enumerate(tokens)])
    parents = shape(node)
    leaf_id = next(it.topic_id for it in node.leaves() if it.level == 3)
    middle_id = parents[leaf_id]
    top_id = parents[middle_id]
    into_id = next(it for it in parents.values() if parents.get(it) == 1 and it != top_id)
    node.set_label(topic_id=leaf_id, label="Kept")
    node.merge_topics(ids=[top_id], into_id=into_id)
    beside = {*node.ids(topic_id=middle_id)} - {*node.ids(topic_id=leaf_id)}
    node.delete_documents(ids=sorted(beside))
    node.refine()
    assert middle_id not in node.topics()
    node.undo()
    assert {*node.ids(topic_id=leaf_id)} < {*node.ids(topic_id=top_id)}


def test_a_purge_forgets_the_examples_that_no_topic_has(node, learned):
    def make(name, text):
        return node.create_topics(topics=[{"names": [name], "examples": [text]}])

    make("Kept", "marzipan")
    make("Kept", "nougat")
    assert node.undo().edit.description.startswith("Added to “Kept”")
    [removed_id] = make("Removed", "liquorice").topic_ids
    node.set_label(topic_id=removed_id, label="")
    node.purge_collection()
    stored = stored_bytes(node.url)
    assert [it in stored for it in (b"marzipan", b"nougat", b"liquoric")] == [True, False, False]
    for _ in range(3):
        node.undo()
    assert not named(node)


def test_an_example_comes_back_with_its_text_after_a_restart(node):
    made = node.create_topics(topics=[{"names": ["Sweets"], "examples": ["Marzipan, please!"]}])
    node.set_label(topic_id=made.topic_ids[0], label="")
    node.create_topics(topics=[{"names": ["Other"]}])
    node.crash()
    with closing(Node(node.url)) as node:
        node.undo(edit_id=2)
        node.purge_collection()
        assert b"Marzipan, please!" in stored_bytes(node.url)


def test_a_correction_made_during_a_merge_is_taken_back_after_it(node, taught):
    [corrected, *_] = node.ids(topic_id=taught["tennis"])
    merge = node.merge_topics(ids=[taught["tennis"]], into_id=taught["baking"])
    node.teach(ids=[corrected], topic_id=taught["genetics"])
    node.undo(edit_id=merge.edit_id)
    node.undo()
    [stored] = node.get_documents(ids=[corrected]).documents
    assert (stored.taught_topic_id, labels(stored)[1]) == (taught["tennis"], "tennis")


def test_neither_a_merge_nor_its_undo_draws_the_documents_of_other_categories(node):
    chance, names = random.Random(0), "abcdefghijkl"

    def text(name):
        own = [f"{name}{name}{letter}" for letter in chance.choices("klmnopqr", k=2)]
        return " ".join(own + [f"zz{letter}" for letter in chance.choices("klmnopqrst", k=6)])

    node.learn(
        [{"id": f"{it}{at}", "text": text(it), "teach": [it]} for at in range(25) for it in names]
    )
    asked = [{"text": text(it)} for it in names * 15]

    def wrong(among):
        answers = zip(node.classify(documents=asked).results, names * 15, strict=True)
        return sum(labels(it)[:1] != [name] for it, name in answers if name in among)

    ids = ids_by_name(node)
    node.merge_topics(ids=[ids["a"], ids["b"]], into_id=ids["c"])
    assert wrong(names[2:]) <= 1
    node.undo()
    assert wrong(names) <= 1
