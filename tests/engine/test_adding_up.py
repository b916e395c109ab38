"""Each document is in one row, and a list is as long as the count that led to it."""

import random
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.engine.harness import Node
from tests.support.text import AREA_OF, SUBJECTS, area_text, planted_text
from topictree import results, v1
from topictree.client.reading import read

START = datetime(2024, 3, 4, tzinfo=UTC)
FILTERS = [
    {},
    {"source": "chat"},
    {"conditions": [{"key": "stars", "operator": "<=", "value": "2"}]},
]


def _document(chance, number):
    subject, other = chance.sample(list(SUBJECTS), 2)
    text = planted_text(subject, chance, 16)
    texts = [
        text,
        f"{text} {planted_text(other, chance, 4)}",
        area_text(AREA_OF[subject], chance),
        "",
    ]
    return {
        "id": str(number),
        "text": chance.choices(texts, [10, 5, 4, 1])[0],
        "time": START + timedelta(hours=number * 72 / 500 + chance.random()),
        "source": chance.choice(["mail", "chat", ""]),
        "metadata": {"stars": str(chance.randint(1, 5))},
    }


@pytest.fixture(scope="module", params=[1, 2])
def node(request, tmp_path_factory):
    """An uneven tree that a person has edited, with documents at the root and at a branch."""
    chance = random.Random(request.param)
    with closing(Node(str(tmp_path_factory.mktemp("sums") / "store.db"))) as node:
        node.create(seed=request.param, ignore_passages=False)
        node.learn([_document(chance, number) for number in range(500)])
        node.set_label(topic_id=chance.choice(node.leaves()).topic_id, label="named")
        node.learn(
            [{"id": "deep", "text": "flour dough", "teach": ["food", "bread"], "time": START}]
        )
        node.lock_topic(topic_id=1)
        node.delete_documents(ids=list(map(str, chance.sample(range(500), 30))))
        yield node


def _span(period):
    return {"start_time": period.start_time, "end_time": period.end_time}


def _listed(node, row, **filters):
    return node.ids(topic_id=row.topic_id, unsorted=row.unsorted, **filters)


@pytest.mark.parametrize("filters", FILTERS)
@pytest.mark.parametrize("level", [0, 1])
def test_a_table_has_each_document_once_and_each_count_is_its_lists(node, filters, level):
    asked = {"interval": v1.INTERVAL_DAY, "level": level, "breakdown": "source", **filters}
    report, trends = node.get_report(**asked), node.get_trends(**asked)
    assert report.periods == trends.periods and len(report.periods) >= 3
    assert any(row.unsorted for row in report.topics) and report.reasons
    for at, period in enumerate(report.periods):
        within = filters | _span(period)
        everything = node.ids(**within)
        assert len(everything) == period.document_count
        for rows in report.topics, trends.trends:
            lists = [_listed(node, row, **within) for row in rows]
            assert list(map(len, lists)) == [row.counts[at] for row in rows]
            assert Counter(it for listed in lists for it in listed) == Counter(everything)
        lists = [_listed(node, row, **within) for row in report.reasons]
        assert list(map(len, lists)) == [row.counts[at] for row in report.reasons]
        assert max(Counter(it for listed in lists for it in listed).values(), default=1) == 1
        assert sum(group.document_counts[at] for group in trends.groups) == len(everything)
    for row in *report.topics, *report.reasons:
        sizes = [len(_listed(node, row, **within | {"source": it.value})) for it in report.groups]
        assert sizes == row.group_counts and sum(sizes) == row.document_count


@pytest.mark.parametrize("filters", FILTERS)
def test_a_theme_counts_the_documents_that_it_lists(node, filters):
    found = node.get_trends(interval=v1.INTERVAL_DAY, themes=True, **filters)
    assert len(found.trends) > 1
    for trend in found.trends:
        lists = (node.ids(theme_id=trend.theme_id, **filters, **_span(it)) for it in found.periods)
        assert list(map(len, lists)) == trend.counts


def test_the_tree_counts_what_its_topics_list_and_prints_it_all(node):
    answer = node.get_tree()
    tree = results.Tree([read(results.Topic, it) for it in answer.topics], answer.revision)
    for topic in tree:
        assert len(node.ids(topic_id=topic.topic_id)) == topic.document_count
        rest = node.ids(topic_id=topic.topic_id, unsorted=True)
        assert len(rest) == tree.unsorted_count(topic.topic_id)
    lines = str(tree).splitlines()
    indents = [len(line) - len(line.lstrip(" │├└─")) for line in lines]
    ends = (
        it for it, own, then in zip(lines, indents, [*indents[1:], 0], strict=True) if then <= own
    )
    assert sum(int(line.rpartition("(")[2][:-1]) for line in ends) == node.stats().document_count
    assert lines[-1] == f"└─ unsorted ({node.stats().unsorted_count})"
