"""Documents that end at the root or at an inner topic are counted, and can be listed."""

import pytest

from tests.engine.harness import refused
from tests.engine.steering import documents, named
from topictree import v1


@pytest.fixture
def node(reference):
    """Bread is made below food once that has its documents, which leaves them in no child."""
    node = reference.create(themes=False, depth=3, variable_depth=True, ignore_passages=False)
    node.create_topics(topics=[{"names": ["food"]}, {"names": ["sport"]}])
    node.lock_topic(topic_id=1)
    food = documents(20, ["area"], subjects=["brewing"])
    node.learn(food + documents(30, ["area"], subjects=["tennis"]))
    node.learn([{"id": "bread", "text": "flour dough", "teach": ["food", "bread"]}])
    node.learn([{"id": f"blank-{number}", "text": ""} for number in range(3)])
    return node


def test_they_are_counted_and_listed(node):
    food = named(node)["food"].topic_id
    assert node.stats().unsorted_count == 3
    assert node.ids(unsorted=True) == ["blank-0", "blank-1", "blank-2"]
    assert node.ids(unsorted=True, topic_id=food) == node.ids(topic_id=food)[:20]
    found = node.find_similar(document={"text": "flour hops"}, topic_id=food, unsorted=True).results
    assert {it.document.path[-1].topic_id for it in found} == {food}


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (0, {"sport": 30, "food (other)": 20, "bread": 1, "Unsorted": 3}),
        (1, {"sport": 30, "food": 21, "Unsorted": 3}),
    ],
)
def test_each_document_is_in_one_row_and_a_row_leads_to_its_list(node, level, expected):
    trends = node.get_trends(level=level, interval=v1.INTERVAL_YEAR).trends
    report = node.get_report(level=level, interval=v1.INTERVAL_YEAR, breakdown="source").topics
    for rows in trends, report:
        assert {it.label: sum(it.counts) for it in rows} == expected
        for row in rows:
            assert len(node.ids(topic_id=row.topic_id, unsorted=row.unsorted)) == sum(row.counts)
    assert [sum(it.group_counts) for it in report] == [it.document_count for it in report]


def test_the_filter_needs_a_tree(reference):
    with refused("MODEL_OFF"):
        reference.create(tree=False).ids(unsorted=True)
