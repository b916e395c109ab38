"""Planted faults of a taxonomy are found, and mended or dismissed in one step."""

import random
from contextlib import closing

import pytest

from tests.engine.harness import Node, refused
from tests.engine.random_calls import decided
from tests.engine.steering import documents, labels, leaves_by_subject, named, subject_of
from tests.support.text import SUBJECTS
from topictree import v1


def tagged(node, tags_of, count=480, **options):
    rows = documents(count, **options)
    node.learn([it | {"teach": tags_of(it["id"].partition("/")[0])} for it in rows])


def only(node, kind):
    [found] = node.list_suggestions().suggestions
    assert found.kind == kind
    return found


def test_a_sound_taxonomy_and_a_tree_with_no_names_get_none(reference):
    reference.learn(documents(200, prefix="bare"))
    assert not reference.list_suggestions().suggestions
    reference.learn(documents(400, ["area", "subject"], seed=1))
    digest = reference.digest()
    assert not reference.list_suggestions().suggestions
    assert reference.digest() == digest


def test_twins_stay_dismissed_until_that_is_taken_back(reference):
    chance = random.Random(0)
    tagged(reference, lambda it: [chance.choice([it, "rackets"]) if it == "tennis" else it])
    found = only(reference, v1.EDIT_KIND_MERGE)
    assert {subject_of(it) for it in (*found.examples, *found.other_examples)} == {"tennis"}
    reference.decide_suggestion(suggestion_id=found.suggestion_id, dismiss=True)
    reference.learn(documents(60, prefix="later", seed=1))
    reference.crash()
    with closing(Node(reference.url)) as node:
        assert not node.list_suggestions().suggestions
        with refused("SUGGESTION_NOT_FOUND"):
            node.decide_suggestion(suggestion_id=found.suggestion_id)
        node.undo()
        accepting = {"suggestion_id": found.suggestion_id, "request_id": "once"}
        assert node.decide_suggestion(**accepting) == node.decide_suggestion(**accepting)
        assert len(named(node)) == 6
        assert not node.list_suggestions().suggestions


@pytest.mark.parametrize("settings", [{}, {"depth": 3, "variable_depth": False}])
@pytest.mark.parametrize("name", ["tennis", "baking"])
def test_a_lump_is_split_and_its_name_stays_with_what_it_describes(reference, settings, name):
    node, word = reference.create(**settings), {"tennis": "racket", "baking": "yeast"}[name]
    tagged(node, lambda it: [word if it in ("tennis", "baking") else it])
    found, before = only(node, v1.EDIT_KIND_SPLIT), decided(node)
    node.decide_suggestion(suggestion_id=found.suggestion_id, name="The other")
    for it in node.listed():
        lumped = {"tennis": "The other", "baking": "The other", name: word}
        assert labels(it)[0] == lumped.get(subject_of(it), subject_of(it))
        assert it.taught_topic_id == it.path[1].topic_id
    node.undo()
    assert {it.label for it in node.topics().values() if it.named} >= {word}
    assert {key: it[1] for key, it in decided(node).items() if isinstance(key, str)} == {
        key: it[1] for key, it in before.items() if isinstance(key, str)
    }


def test_a_topic_under_the_wrong_parent_is_moved(reference):
    chance, rows = random.Random(0), []
    for number in range(400):
        area, topic = chance.choice("ab"), chance.choice("wxyz")
        words = [f"{area}{area}{letter}" for letter in chance.choices("klmnopqrstuv", k=8)]
        words += [f"{area}{topic}{letter}" for letter in chance.choices("klmnop", k=4)]
        parent = "b" if area + topic == "aw" else area
        rows.append({"id": str(number), "text": " ".join(words), "teach": [parent, area + topic]})
    reference.learn(rows)
    reference.decide_suggestion(suggestion_id=only(reference, v1.EDIT_KIND_MOVE).suggestion_id)
    topics = named(reference)
    assert topics["aw"].parent_id == topics["a"].topic_id


def test_a_missing_category_stays_dismissed_as_it_grows_and_can_be_made(reference):
    node = reference
    tagged(node, lambda it: [] if it == "tennis" else [it])
    found = only(node, v1.EDIT_KIND_CREATE)
    node.decide_suggestion(suggestion_id=found.suggestion_id, dismiss=True)
    tagged(node, lambda it: [] if it == "tennis" else [it], 300, prefix="later", seed=1)
    assert not node.list_suggestions().suggestions
    node.undo()
    made = node.decide_suggestion(suggestion_id=found.suggestion_id, name="Tennis").edit
    tennis = {it.id for it in node.listed() if subject_of(it) == "tennis"}
    assert set(node.ids(topic_id=made.subject_ids[0])) == tennis
    assert not node.list_suggestions().suggestions


def test_twins_and_a_gap_are_found_from_few_tags(reference):
    chance, rows = random.Random(1), documents(900)
    for row in rows:
        subject = row["id"].partition("/")[0]
        if subject != "baking" and chance.random() < 0.11:
            row["teach"] = [chance.choice([subject, "rackets"]) if subject == "tennis" else subject]
    reference.learn(rows)
    merge, create = reference.list_suggestions().suggestions
    assert {subject_of(it) for it in (*merge.examples, *merge.other_examples)} == {"tennis"}
    assert {subject_of(it) for it in create.examples} == {"baking"}


def test_a_missing_category_in_two_wordings_is_suggested_and_dismissed_once(reference):
    chance, rows = random.Random(0), documents(400, ["subject"])
    for row in rows[:300]:
        row["text"] += " shared common" * (chance.random() < 0.3)
    for number in range(120):
        wording = "xy"[number % 3 == 0]
        words = [f"{wording}{wording}{letter}" for letter in chance.choices("klmnop", k=6)]
        words += ["shared", "common"]
        words += chance.choices(SUBJECTS["baking"], k=8) * (wording == "y")
        rows.append({"id": f"gap/{number}", "text": " ".join(words)})
    reference.learn(rows)
    found = only(reference, v1.EDIT_KIND_CREATE)
    answer = reference.decide_suggestion(suggestion_id=found.suggestion_id, dismiss=True)
    assert answer.edit.description.startswith("Dismissed the suggestion of a new topic near")
    assert not reference.list_suggestions().suggestions


def test_texts_that_say_nothing_are_no_subject(reference):
    tagged(reference, lambda it: [it])
    chance = random.Random(0)
    texts = ["".join(chance.choices("bcdfgklmpq", k=9)) for _ in range(60)]
    reference.learn([{"id": f"odd/{it}", "text": it, "teach": ["tennis"]} for it in texts])
    assert not reference.list_suggestions().suggestions


def test_a_named_topic_is_no_missing_category(reference):
    reference.learn(documents(480))
    leaves = leaves_by_subject(reference)
    for subject, topic_id in leaves.items():
        if subject == "tennis":
            reference.set_label(topic_id=topic_id, label="Tennis")
        else:
            [made] = reference.create_topics(topics=[{"names": [subject]}]).topic_ids
            reference.move_topic(topic_id=topic_id, parent_id=made)
    assert not reference.list_suggestions().suggestions
