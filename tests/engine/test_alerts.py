"""Each incident is told of once, and none is missed, whenever and wherever the caller asks."""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.engine.harness import Node, refused
from tests.support.text import SUBJECTS, planted_documents
from topictree import v1

KNOWN = [subject for subject in SUBJECTS if subject != "tennis"]


def stream(prefix, count, *surging):
    """Three quarters are of the surging subject, if there is one."""
    subjects = KNOWN + [*surging] * 14
    return planted_documents(count, prefix=prefix, seed=prefix, subjects=subjects, length=20)


class Follower:
    def __init__(self, node, **start):
        self.cursor = node.next_alert(**start).cursor

    def news(self, node):
        found = []
        while True:
            answer = node.next_alert(cursor=self.cursor)
            self.cursor = answer.cursor
            found += [answer.alert] if answer.HasField("alert") else []
            if answer.caught_up:
                return found

    def live(self, node, documents):
        found = []
        for start in range(0, len(documents), 20):
            node.learn(documents[start : start + 20])
            found += self.news(node)
        return found


def subjects(found):
    return [next(it for it in SUBJECTS if alert.words[0] in SUBJECTS[it]) for alert in found]


@pytest.fixture(scope="module")
def backlog(tmp_path_factory):
    with closing(Node(str(tmp_path_factory.mktemp("alerts") / "store.db"))) as node:
        node.create(themes=False).learn(stream("backlog", 800))
        return node.download()


@pytest.fixture
def node(reference, backlog):
    reference.upload(backlog)
    return reference


def test_an_incident_is_told_early_and_once_and_again_only_if_it_returns(node):
    follower = Follower(node)
    assert not follower.live(node, stream("calm", 200))
    [alert] = follower.live(node, stream("new", 300, "tennis"))
    assert subjects([alert]) == ["tennis"]
    assert alert.expected_count < alert.document_count <= 30
    assert all(set(alert.words) & set(it.excerpt.split()) for it in alert.examples)
    assert len(alert.examples) == 3

    node.refine()
    assert subjects(follower.live(node, stream("spike", 100, "baking"))) == ["baking"]
    node.learn(stream("quiet", 1100))
    assert not follower.news(node)
    [again] = follower.live(node, stream("again", 100, "baking"))
    assert (again.kind, subjects([again])) == (v1.ALERT_KIND_SPIKE, ["baking"])


def test_a_caller_that_was_away_is_told_of_all_and_a_new_one_of_nothing(node, open_node):
    follower = Follower(node)
    node.learn(stream("new", 150, "tennis") + stream("calm", 900) + stream("spike", 150, "baking"))
    node.crash()
    node = open_node(node.url)
    newcomer = Follower(node)
    node.learn(stream("later", 100))
    found = follower.news(node)
    assert subjects(found) == ["tennis", "baking"]
    assert [it.kind for it in found] == [v1.ALERT_KIND_NEW, v1.ALERT_KIND_SPIKE]
    assert not follower.news(node) and not newcomer.news(node)


def test_a_subject_that_is_scattered_over_the_topics_is_found_by_its_word(node):
    documents = stream("calm", 200)
    for document in documents[::4]:
        document["text"] += " outage"
    [alert] = Follower(node).live(node, documents)
    assert (alert.kind, alert.words[0]) == (v1.ALERT_KIND_SPIKE, "outage")
    assert alert.document_count <= 30


@pytest.mark.parametrize(("words", "alerts"), [("2.4.1beta", 0), ("2.4.1beta outage", 1)])
def test_a_new_version_is_an_incident_only_if_something_rises_with_it(node, words, alerts):
    documents = stream("calm", 200)
    for document in documents[::4]:
        document["text"] += f" {words}"
    assert len(Follower(node).live(node, documents)) == alerts


def test_a_cursor_outlasts_a_restore_and_a_new_collection_of_the_same_name(node, backlog):
    follower = Follower(node)
    assert not follower.live(node, stream("calm", 200))
    node.upload(backlog, replace=True)
    assert subjects(follower.live(node, stream("spike", 100, "baking"))) == ["baking"]
    node.delete_collection()
    node.create(themes=False).learn(stream("anew", 400) + stream("spike", 100, "brewing"))
    assert subjects(follower.news(node)) == ["brewing"]


def test_the_same_documents_in_a_random_order_raise_none(node):
    documents = stream("calm", 600) + stream("new", 200, "tennis")
    random.Random(0).shuffle(documents)
    node.delete_collection()
    node.create(themes=False)
    assert not Follower(node).live(node, documents)


def test_it_can_start_in_the_past_and_refuses_nonsense(node):
    node.learn([it | {"time": datetime(2100, 1, 2)} for it in stream("spike", 100, "baking")])
    alert = node.next_alert(start_time=datetime(2100, 1, 1)).alert
    assert alert.start_time.ToDatetime(UTC).year == 2100
    assert not node.next_alert(start_time=datetime(2100, 1, 1), min_score=50).HasField("alert")
    for cursor in "nonsense", "é", "AAAA":
        with refused("INVALID_CURSOR"):
            node.next_alert(cursor=cursor)
    with refused("INVALID_SCORE"):
        node.next_alert(min_score=float("nan"))


def dated(documents, chance=None):
    """Over a hundred days: in their order, or at random."""
    days = (chance.random() if chance else n / len(documents) for n in range(len(documents)))
    return [
        it | {"time": datetime(2024, 1, 1) + timedelta(days=100 * day)}
        for it, day in zip(documents, days, strict=True)
    ]


@pytest.mark.parametrize("times", ["none", "rising in each subject", "at random"])
def test_a_backlog_sorted_by_subject_raises_none_and_what_follows_it_does(reference, times):
    reference.create(themes=False)
    follower = Follower(reference)
    for subject in KNOWN:
        documents = planted_documents(150, prefix=subject, subjects=[subject], length=20)
        chance = random.Random(subject) if times == "at random" else None
        reference.learn(documents if times == "none" else dated(documents, chance))
    assert not follower.news(reference)
    reference.learn(stream("calm", 1000) + stream("new", 100, "tennis"))
    assert subjects(follower.news(reference)) == ["tennis"]


def test_a_backlog_that_came_newest_first_raises_its_incident_with_the_whole_path(reference):
    documents = stream("calm", 500) + stream("spike", 100, "baking") + stream("later", 500)
    follower = Follower(reference.create(themes=False, depth=4))
    reference.learn(dated(documents)[::-1])
    [alert] = follower.news(reference)
    ancestors = reference.get_topic(topic_id=alert.topic_id).ancestors
    assert subjects([alert]) == ["baking"]
    assert alert.branch and alert.branch == [it.label for it in ancestors[1:]]


def test_the_calls_for_one_backlog_answer_alike_whatever_was_asked_between(node):
    cursor = node.next_alert().cursor
    node.learn(stream("new", 150, "tennis") + stream("calm", 900) + stream("spike", 150, "baking"))
    first = node.next_alert(cursor=cursor)
    second = node.next_alert(cursor=first.cursor)
    assert subjects([first.alert, second.alert]) == ["tennis", "baking"]
    assert not node.next_alert(cursor=cursor, min_score=99).HasField("alert")
    assert (node.next_alert(cursor=first.cursor), node.next_alert(cursor=cursor)) == (second, first)
