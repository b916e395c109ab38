"""People's own categories: kept as they were made, followed, and never in the way of new ones."""

import pytest

from tests.engine.harness import refused, stored_bytes, topic_ids
from tests.engine.steering import documents, labels, leaves_by_subject, named, subject_of
from tests.support.text import AREA_OF, SUBJECTS
from topictree import v1
from topictree_core import steering

KNOWN = "astronomy", "genetics", "baking", "brewing"


@pytest.fixture
def node(reference):
    return reference.create(themes=False, ignore_passages=False)


def test_tagged_documents_make_their_topics_and_the_untagged_follow(node):
    taught = node.learn(documents(120, ["area", "subject"]))
    for result in taught + node.learn(documents(120, prefix="later", seed=1)):
        assert labels(result) == [AREA_OF[subject_of(result)], subject_of(result)]
    assert {step.probability for result in taught for step in result.path} == {1}
    assert all(topic.taught for topic in node.topics().values() if topic.level)
    stored = node.listed()
    assert [it.taught_topic_id for it in stored] == [topic_ids(it)[2] for it in taught] + [0] * 120
    assert {(it.kind, it.by_person) for it in node.events()} == {(v1.EVENT_KIND_BORN, True)}


def test_leaves_are_learned_below_a_taught_branch(node):
    node.learn(documents(400, ["area"]))
    topics, leaves = node.topics(), leaves_by_subject(node)
    assert len(set(leaves.values())) == len(SUBJECTS)
    assert {name: topics[topics[it].parent_id].label for name, it in leaves.items()} == AREA_OF


def test_a_taught_document_stays_against_all_evidence(node):
    odd = [
        {"id": "odd", "text": "orbit comet planet", "teach": ["baking"]},
        {"id": "wordless", "text": "the", "teach": ["baking", ""]},
    ]
    node.learn(odd + documents(300, ["subject"]))
    node.refine()
    assert [labels(it)[0] for it in node.listed()[:2]] == ["baking", "baking"]
    assert node.teach(ids=["odd", "wordless", "absent"], forget=True).found == [True, True, False]
    assert [labels(it)[:1] for it in node.listed()[:2]] == [["astronomy"], []]


def test_a_correction_in_a_learned_tree_draws_its_like_and_no_others(node):
    ticket = "orbit comet planet telescope invoice overdue reminder"
    node.learn([*documents(400), {"id": "ticket", "text": ticket}])
    before = leaves_by_subject(node)
    node.teach(ids=["ticket"], topic_id=before["baking"])
    [like] = node.learn([{"id": "like", "text": "overdue invoice reminder: comet, orbit, crater"}])
    assert topic_ids(like)[-1] == before["baking"]
    node.learn(documents(200, prefix="later", seed=1))
    assert leaves_by_subject(node) == before
    assert "ticket" in node.ids(topic_id=before["baking"])
    assert len(node.ids(topic_id=before["astronomy"])) == sum(
        map("astronomy".__eq__, map(subject_of, node.listed()))
    )


def test_a_correction_leaves_the_probabilities_of_other_documents_alone(node):
    node.learn([*documents(200), {"id": "ticket", "text": "orbit invoice overdue"}])
    asked = [{"text": "racket volley"}, {"text": "hops, penalty"}]

    def probabilities():
        return [it.path[-1].probability for it in node.classify(documents=asked).results]

    before = probabilities()
    node.teach(ids=["ticket"], topic_id=leaves_by_subject(node)["baking"])
    assert probabilities() == pytest.approx(before, abs=0.01)


def test_a_correction_outlasts_its_file_but_not_a_new_tag(node):
    file = documents(60, ["subject"])
    node.learn(file)
    first, target = file[0], named(node)["tennis"].topic_id
    node.teach(ids=[first["id"]], topic_id=target)
    assert {it.status for it in node.learn(file)} == {v1.INGEST_STATUS_UNCHANGED}
    node.learn([first | {"text": "edited text"}, first | {"text": "edited again", "teach": []}])
    assert node.listed()[-1].taught_topic_id == target
    [result] = node.learn([first | {"text": "edited again", "teach": ["other"]}])
    assert result.status == v1.INGEST_STATUS_UPDATED
    assert labels(node.listed()[-1])[0] == "other"


def test_topics_made_from_words_take_documents_and_last_while_empty(node):
    made = node.create_topics(
        topics=[
            {"names": ["Space"], "words": ["orbit", "comet", "planet"]},
            {"names": ["Food", "Bread"], "examples": ["knead the dough, and heat the oven"]},
        ]
    ).topic_ids
    before = {it.label: it.document_count for it in node.topics().values()}
    assert before == {"all": 0, "Space": 0, "Food": 0, "Bread": 0}
    asked = node.classify(documents=[{"text": "a comet"}, {"text": "dough"}]).results
    assert [topic_ids(it)[-1] for it in asked] == made
    node.learn(documents(100, subjects=("astronomy", "baking")))
    assert {(subject_of(it), labels(it)[0]) for it in node.listed()} == {
        ("astronomy", "Space"),
        ("baking", "Food"),
    }
    node.delete_documents(ids=node.ids())
    assert named(node).keys() == {"Space", "Food", "Bread"}
    assert node.get_topic(topic_id=made[0]).topic.document_count == 0
    node.set_label(topic_id=made[0], label="")
    assert made[0] not in node.topics()


@pytest.mark.parametrize("taught_only", [False, True])
def test_what_fits_no_taught_topic_founds_one_unless_told_not_to(node, taught_only):
    node.learn(documents(200, ["subject"], subjects=KNOWN))
    revision = node.update_collection(taught_only=taught_only).revision
    node.learn(documents(300, prefix="later", seed=1))
    outside = {subject_of(it) for it in node.listed() if not it.path[1].named}
    assert outside == (set() if taught_only else SUBJECTS.keys() - KNOWN)
    if not taught_only:
        leaves, born = leaves_by_subject(node), node.events(revision)[0]
        assert leaves["football"] != leaves["tennis"]
        assert (born.kind, born.other_id, born.by_person) == (v1.EVENT_KIND_BORN, 1, False)


def test_taught_topics_do_not_count_against_max_leaves(reference):
    node = reference.create(themes=False, max_leaves=2)
    names = [f"queue{'x'.join(f'{number:03}')}" for number in range(1000)]
    node.learn([{"id": it, "tokens": {"tokens": [it]}, "teach": [it]} for it in names])
    node.learn(documents(200, subjects=("baking", "tennis")))
    asked = node.classify(documents=[{"tokens": {"tokens": [it]}} for it in names[::50]]).results
    assert [labels(it)[0] for it in asked] == names[::50]
    leaves = leaves_by_subject(node)
    assert leaves["baking"] != leaves["tennis"]


def test_bad_categories_fail_alone(node, monkeypatch):
    monkeypatch.setattr(steering, "MAX_MADE_TOPICS", 2)
    tags = list("abcdef"), ["x" * 201], ["a", "b"], ["c"], ["a"]
    results = node.learn(
        [{"id": str(n), "text": "comet", "teach": it} for n, it in enumerate(tags)]
    )
    reasons = ["INVALID_CATEGORIES", "INVALID_LABEL", "", "TOPICS_FULL", ""]
    assert [it.error.reason for it in results] == reasons
    with refused("INVALID_EDIT", "at most 2 taught"):
        node.create_topics(topics=[{"names": ["a"]}, {"names": ["c"]}])


def test_the_paper_preset_is_not_taught(reference):
    [result] = reference.create(preset="paper").learn(documents(1, ["area"]))
    assert result.error.reason == "INVALID_CATEGORIES"
    with refused("INVALID_EDIT", "paper preset"):
        reference.lock_topic(topic_id=1)


def test_deleting_a_taught_document_erases_its_teaching(node):
    node.learn(documents(100, ["subject"]))
    node.learn([{"id": "secret", "text": "xylophone orbit comet", "teach": ["baking"]}])
    assert labels(node.classify(documents=[{"text": "xylophone"}]).results[0])[0] == "baking"
    node.delete_documents(ids=["secret"])
    node.purge_collection()
    assert b"xylophone" not in stored_bytes(node.url)
    # The new word takes the old one's place in the vocabulary, where no weight may be left.
    node.learn([{"id": "next", "text": "zither"}])
    asked = [{"text": "zither"}, {"text": "orbit comet"}]
    answers = node.classify(documents=asked).results
    node.upload(node.download(), collection="copy")
    assert node.classify(documents=asked, collection="copy").results == answers
