"""Why a topic rose or fell: each kind of cause is named, parts add up, and chance names none."""

import random
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from pytest import approx

from tests.engine.harness import Node, refused
from tests.support.text import planted
from topictree import v1

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
LAST = 4
KITCHEN, OTHERS = ["baking", "brewing"], ["astronomy", "genetics", "football"]


def documents(count, subjects, weeks, prefix, words="", source=None, **metadata):
    """The day and the reference change with the period too, and are no causes."""
    draw = random.Random(prefix)
    for it in planted(count, seed=len(prefix), subjects=subjects, prefix=prefix):
        time = MONDAY + timedelta(weeks=draw.choice(weeks) + draw.random())
        usual = {"plan": draw.choice("abc"), "day": str(time.date()), "reference": it.id}
        yield {
            "id": it.id,
            "text": f"{it.text} {words}",
            "time": time,
            "source": source or draw.choice(["mail", "chat", "web"]),
            "metadata": usual | metadata,
        }


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """Each subject is a taught topic, and two of them are in the kitchen."""
    with closing(Node(str(tmp_path_factory.mktemp("explaining") / "store.db"))) as node:
        node.create(themes=False, ignore_passages=False, taught_only=True)
        for subject in KITCHEN + OTHERS:
            path = ["kitchen", subject] if subject in KITCHEN else [subject]
            usual = documents(200, [subject], range(LAST + 1), subject)
            node.learn([it | {"teach": path} for it in usual])
        node.named = {it.label: it.topic_id for it in node.topics().values() if it.named}
        yield node


@contextmanager
def adding(node, *groups):
    added = [it for group in groups for it in group]
    node.learn(added)
    yield
    node.delete_documents(ids=[it["id"] for it in added])


def explain(node, name="kitchen", **fields):
    found = node.explain_topic(topic_id=node.named.get(name, 1), **fields)
    parts = sum(it.part for it in found.causes) + found.unexplained
    assert parts == approx(found.document_count - found.expected_count)
    return found


def names(causes):
    return [f"{it.key or v1.CauseKind.Name(it.kind)[11:].lower()} {it.value}" for it in causes]


def test_an_even_stream_has_no_cause_and_nor_has_an_even_rise(node):
    for topic_id in node.topics():
        found = node.explain_topic(topic_id=topic_id)
        assert (found.causes[:], found.shifts[:]) == ([], [])
    with adding(node, documents(120, KITCHEN, [LAST], "even")):
        found = explain(node)
    assert found.score > 5
    assert (len(found.causes), len(found.examples)) == (0, 3)


@pytest.mark.parametrize(
    ("cause", "subjects", "marks", "filters"),
    [
        ("topic baking", ["baking"], {}, {}),
        ("word gateway", KITCHEN, {"words": "gateway"}, {"word": "gateway"}),
        ("source chat", KITCHEN, {"source": "chat"}, {"source": "chat"}),
        ("plan b", KITCHEN, {"plan": "b"}, {"metadata": {"plan": "b"}}),
        ("error 42", KITCHEN, {"error": "42"}, {"metadata": {"error": "42"}}),
    ],
)
def test_it_names_the_cause_with_its_part_and_examples(node, cause, subjects, marks, filters):
    with adding(node, documents(120, subjects, [LAST], "planted", **marks)):
        found = explain(node)
        [first], start = found.causes, found.periods[-1].start_time
        listed = node.ids(topic_id=first.topic_id or found.topic_id, start_time=start, **filters)
        assert cause in names([first, *first.also])
        assert cause in names(explain(node, "all").causes) or "word" not in cause
    assert names([first]) == [cause]
    assert (first.document_count, first.mix) == (len(listed), False)
    assert first.part == approx(120, abs=25)
    assert len({it.id for it in first.examples} & set(listed)) == 3


def test_two_causes_have_their_own_parts_and_words_that_go_together_are_one(node):
    errors = documents(80, KITCHEN, [LAST], "errors", words="gateway timeout")
    with adding(node, errors, documents(60, KITCHEN, [LAST], "partner", source="partner")):
        found = explain(node, example_count=0)
        words, source = found.causes
        assert names(explain(node, source="mail").causes) == ["word gateway"]
    assert names([words, *words.also, source]) == ["word gateway", "word timeout", "source partner"]
    assert (words.part, source.part) == approx((80, 60), abs=5)
    assert found.other_count == found.document_count - words.document_count - source.document_count
    assert not words.examples


def test_a_fall_is_explained_by_what_was_there_before(node):
    with adding(node, documents(240, KITCHEN, range(LAST), "mended", words="gateway")):
        found = explain(node)
    [cause] = found.causes
    assert (cause.value, cause.document_count, cause.earlier_count) == ("gateway", 0, 240)
    assert cause.part == approx(-cause.expected_count) == approx(-60, abs=20)
    assert all(it.id.startswith("mended") for it in cause.examples)


def test_a_new_source_is_a_change_of_mix_and_a_cause_only_if_it_favours_the_topic(node):
    def partner(count, subjects):
        return documents(count, subjects, [LAST], f"partner {subjects}", source="partner")

    with adding(node, partner(150, KITCHEN), partner(40, OTHERS)):
        [cause] = explain(node).causes
    assert (cause.value, cause.mix, cause.document_count) == ("partner", True, 150)
    assert (cause.total_count, cause.earlier_total_count) == (190, 0)
    with adding(node, partner(200, KITCHEN + OTHERS)):
        found, whole = explain(node), explain(node, "all")
    assert (names(found.causes), names(found.shifts)) == ([], ["source partner"])
    assert names(whole.causes) == ["source partner"]
    assert whole.expected_count == approx(200, abs=20)


def test_what_a_topic_always_had_is_no_cause_though_the_others_gained_it_too(node):
    def relearn(**metadata):
        baking = documents(200, ["baking"], range(LAST + 1), "baking", **metadata)
        node.learn([it | {"teach": ["kitchen", "baking"]} for it in baking])

    relearn(mood="sour")
    others = documents(100, OTHERS, [LAST], "others", mood="sour")
    with adding(node, others, documents(80, ["baking"], [LAST], "more", mood="sour")):
        found = explain(node, "baking")
    relearn()
    assert found.score > 3
    assert not found.causes


def test_a_usual_value_that_goes_with_a_rise_gives_way_to_what_the_documents_say(node):
    """Only most of the new documents have the word, so the value marks them out more clearly."""
    said = documents(90, KITCHEN, [LAST], "said", words="gateway", plan="b")
    with adding(node, said, documents(20, KITCHEN, [LAST], "unsaid", plan="b")):
        first = explain(node).causes[0]
    assert names([first, *first.also]) == ["word gateway", "plan b"]


def test_a_usual_value_that_grew_in_all_topics_is_a_shift_and_no_cause(node):
    here = documents(300, KITCHEN, [LAST], "here", plan="b")
    with adding(node, here, documents(150, OTHERS, [LAST], "there", plan="b")):
        found = explain(node)
    assert found.score > 3
    assert (names(found.causes), names(found.shifts)) == ([], ["plan b"])


def test_a_new_topic_is_told_by_what_sets_it_apart(node):
    new = [
        it | {"teach": ["tennis"]} for it in documents(60, ["tennis"], [LAST], "t", source="web")
    ]
    with adding(node, new):
        found = node.explain_topic(
            topic_id=node.get_documents(ids=[new[0]["id"]]).documents[0].path[1].topic_id
        )
    assert "source web" in names([found.causes[0], *found.causes[0].also])


def test_all_documents_are_compared_by_the_time_that_they_cover(node):
    half = explain(node, "all", end_time=MONDAY + timedelta(weeks=LAST + 0.5))
    assert half.expected_count == approx(100, abs=10)
    days = [{"text": f"day {n}", "time": MONDAY + timedelta(days=n // 20)} for n in range(100)]
    node.learn([it | {"id": it["text"]} for it in days], collection="dates-alone")
    found = node.explain_topic(topic_id=1, interval="INTERVAL_DAY", collection="dates-alone")
    assert (found.document_count, found.expected_count) == (20, approx(20))


def test_with_nothing_to_compare_it_says_only_the_counts(node):
    first = explain(node, end_time=MONDAY + timedelta(weeks=1))
    assert (len(first.periods), first.causes[:], first.unexplained) == (1, [], 0)
    assert not explain(node, source="nowhere").periods
    assert explain(node, unsorted=True).label == "kitchen (other)"
    with refused("TOPIC_NOT_FOUND"):
        node.explain_topic(topic_id=10**6)
