"""Paths of varying depth as callers meet them: learned, taught, edited, counted and listed."""

import random

import pytest

from tests.engine.harness import refused, topic_ids
from tests.engine.steering import documents, labels, leaves_by_subject, named, subject_of
from tests.support.text import AREA_OF, SUBJECTS, area_text

# Science has two parts, and food and sport have none.
UNEVEN = "astronomy", "genetics", "baking", "tennis"


@pytest.fixture
def node(reference):
    return reference.create(depth=3, variable_depth=True, ignore_passages=False)


@pytest.fixture
def learned(node):
    node.learn(documents(500, subjects=UNEVEN, length=20))
    return node


def general(count, area, seed=0, **fields):
    generator = random.Random(seed)
    return [
        {"id": f"{area}/{seed}-{number}", "text": area_text(area, generator), **fields}
        for number in range(count)
    ]


def names(placed):
    return [step.label for step in placed.path if step.named]


def levels(node):
    topics = node.topics()
    return {name: topics[leaf].level for name, leaf in leaves_by_subject(node).items()}


def test_subjects_with_no_parts_are_leaves_of_the_root(learned):
    assert [levels(learned)[it] for it in UNEVEN] == [2, 2, 1, 1]
    assert learned.stats().leaf_count == 4
    counted = learned.get_trends().trends
    assert {it.topic_id for it in counted} == {leaves_by_subject(learned)[it] for it in UNEVEN}


def test_general_documents_stay_in_their_branch_and_come_to_leave_its_parts_alone(learned):
    leaves = leaves_by_subject(learned)
    branch = learned.topics()[leaves["astronomy"]].parent_id
    results = learned.learn(general(60, "science"))
    assert {it.path[1].topic_id for it in results[:5]} == {branch}
    assert not {it.path[-1].topic_id for it in results[-10:]} & set(leaves.values())


def test_a_taught_taxonomy_may_be_uneven(node):
    stream = documents(300, ("area", "subject"), subjects=UNEVEN[:2])
    stream += documents(150, ("area",), subjects=["baking"], prefix="food")
    stream += general(60, "science", teach=["science"])
    node.learn(random.Random(0).sample(stream, len(stream)))
    taught = {it["id"]: it["teach"] for it in stream}
    assert {it.id: names(it) for it in node.listed()} == taught
    assert len(named(node)) == 4
    asked = [{"text": " ".join(SUBJECTS[it])} for it in UNEVEN[:3]] + general(1, "science", 1)
    assert list(map(names, node.classify(documents=asked).results)) == [
        ["science", "astronomy"], ["science", "genetics"], ["food"], ["science"],
    ]  # fmt: skip


def test_topics_move_and_merge_across_levels_and_stay(learned):
    leaves = leaves_by_subject(learned)
    science = learned.topics()[leaves["astronomy"]].parent_id
    learned.move_topic(topic_id=leaves["baking"], parent_id=science)
    learned.merge_topics(ids=[leaves["genetics"]], into_id=leaves["tennis"])
    learned.learn(documents(300, subjects=UNEVEN, length=20, seed=1, prefix="later"))
    learned.refine()
    assert [levels(learned)[it] for it in UNEVEN] == [2, 1, 2, 1]
    assert set(map(subject_of, learned.listed(topic_id=science))) == {"astronomy", "baking"}
    with refused("INVALID_EDIT", "would reach down to level 3"):
        learned.move_topic(topic_id=science, parent_id=leaves["tennis"])
    with refused("INVALID_EDIT", "into itself"):
        learned.move_topic(topic_id=science, parent_id=leaves["baking"])


def test_a_shallow_leaf_takes_a_topic_below_it_and_keeps_its_documents(learned):
    food = leaves_by_subject(learned)["baking"]
    held = learned.ids(topic_id=food)
    learned.create_topics(
        topics=[{"parent_id": food, "names": ["Beer"], "words": SUBJECTS["brewing"]}]
    )
    assert named(learned)["Beer"].parent_id == food
    assert learned.ids(topic_id=food) == held
    assert leaves_by_subject(learned)["brewing"] == named(learned)["Beer"].topic_id


def test_the_feed_keeps_a_copy_right_while_levels_change(node):
    copy, revision = {}, 0
    stream = documents(600, length=20) + [
        it for area in set(AREA_OF.values()) for it in general(30, area)
    ]
    stream.sort(key=lambda it: random.Random(it["id"]).random())
    for start in range(0, len(stream), 15):
        node.learn(stream[start : start + 15])
        page = node.list_changes(after_revision=revision, page_size=1000)
        revision = page.next_after_revision
        copy |= {it.id: [step.topic_id for step in it.path] for it in page.documents}
        assert copy == {it.id: [step.topic_id for step in it.path] for it in node.listed()}


def test_categories_that_a_former_name_leads_too_deep_are_refused(node):
    node.learn(general(3, "science", teach=["A"]) + general(3, "food", teach=["B"]))
    topics = named(node)
    node.move_topic(topic_id=topics["A"].topic_id, parent_id=topics["B"].topic_id)
    too_deep, fine = node.learn(
        general(1, "science", 1, teach=["A", "x"]) + general(1, "science", 2, teach=["A"])
    )
    assert too_deep.error.reason == "INVALID_CATEGORIES"
    assert labels(fine) == ["B", "A"]


def test_an_only_child_is_merged_into_its_parent(learned):
    leaves = leaves_by_subject(learned)
    science = learned.topics()[leaves["astronomy"]].parent_id
    learned.move_topic(topic_id=leaves["baking"], parent_id=science)
    learned.merge_topics(ids=[leaves["astronomy"], leaves["genetics"]], into_id=leaves["baking"])
    held = learned.ids(topic_id=science)
    learned.merge_topics(ids=[leaves["baking"]], into_id=science)
    assert learned.ids(topic_id=science) == held
    assert {it.topic_id for it in learned.leaves()} == {science, leaves["tennis"]}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (6, True)),
        ({"depth": 4}, (4, False)),
        ({"depth": 4, "variable_depth": True}, (4, True)),
        ({"variable_depth": False}, (3, False)),
        ({"preset": "paper"}, (3, False)),
    ],
)
def test_a_new_tree_is_uneven_unless_its_depth_is_given(reference, given, expected):
    settings = reference.create(**given).get_collection().collection.settings
    assert (settings.depth, settings.variable_depth) == expected


def test_a_tree_is_made_deeper_in_place(start):
    node, first = start().create(depth=2, max_leaves=3), documents(300, length=20)
    follower, answer = start(), node.ingest(documents=first, request_id="first")
    leaves, before = {it.topic_id for it in node.leaves()}, node.listed()
    node.create_snapshot(name="flat")
    settings = node.update_collection(depth=4, max_leaves=50).collection.settings
    assert (settings.depth, settings.variable_depth) == (4, True)
    assert node.listed() == before
    for repeat in node.ingest(documents=first, request_id="first").results, node.learn(first):
        assert list(map(topic_ids, repeat)) == list(map(topic_ids, answer.results))

    later = node.learn(documents(600, length=20, seed=1, prefix="later"))
    assert leaves & {it.parent_id for it in node.topics().values()}
    assert len(later[-1].path) > 2
    assert node.listed()[-1].arrival_topic_ids == topic_ids(later[-1])
    assert follower.listed(min_revision=node.stats().revision) == node.listed()
    node.upload(node.download(), collection="copy")
    assert node.listed(collection="copy") == node.listed()
    node.restore_snapshot(snapshot="flat")
    assert len(node.learn(documents(1, prefix="again"))[0].path) == 2


@pytest.mark.parametrize(
    ("settings", "depth", "message"),
    [({"depth": 4}, 3, "only rise"), ({}, 7, "from 2 to 6"), ({"preset": "paper"}, 4, "paper")],
)
def test_a_depth_that_cannot_be_had_is_refused(reference, settings, depth, message):
    before = reference.create(**settings).get_collection()
    with refused("INVALID_SETTINGS", message):
        reference.update_collection(depth=depth, max_leaves=7)
    after = reference.get_collection()
    assert (after.revision, after.collection.settings) == (0, before.collection.settings)
