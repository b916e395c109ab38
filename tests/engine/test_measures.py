"""Measures in the tree, trends and reports, against what pandas makes of the same documents."""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from tests.engine.harness import Node, refused
from tests.support.text import planted

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
USUAL = {"astronomy": (40, 4), "genetics": (40, 3), "baking": (40, 4), "brewing": (40, 1)}
# Baking gets worse, brewing gets larger, genetics is gone and tennis is new.
LAST = {"astronomy": (40, 4), "baking": (40, 2), "brewing": (120, 1), "tennis": (40, 5)}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    draw = random.Random(0)

    def metadata(mean):
        score = draw.choice([f"{draw.gauss(mean, 1):.3f}"] * 16 + ["n/a", "n/a", "1e999", ""])
        return {"score": score} | ({"escalated": "yes"} if draw.random() < 0.2 else {})

    with closing(Node(str(tmp_path_factory.mktemp("measures") / "store.db"))) as node:
        node.create(ignore_passages=False)
        for week, subjects in enumerate([USUAL] * 3 + [LAST]):
            documents = [
                {
                    "id": it.id,
                    "text": it.text,
                    "time": MONDAY + timedelta(weeks=week, days=7 * n / size),
                    "source": ("mail", "chat")[n % 4 == 0],
                    "metadata": metadata(mean),
                }
                for subject, (size, mean) in subjects.items()
                for n, it in enumerate(
                    planted(size, seed=week, subjects=[subject], prefix=f"{subject}{week}")
                )
            ]
            node.learn(sorted(documents, key=lambda it: it["time"]))
        node.learn([{"id": "no words", "text": "…", "time": MONDAY, "metadata": {"score": "2"}}])
        node.refine()
        yield node


@pytest.fixture(scope="module")
def frame(node):
    frame = pd.DataFrame(
        {
            "id": it.id,
            "path": [step.topic_id for step in it.path],
            "week": (it.time.ToDatetime(UTC) - MONDAY).days // 7,
            "source": it.source,
            "text": it.metadata.get("score", ""),
            "escalated=yes": float(it.metadata.get("escalated") == "yes"),
        }
        for it in node.listed()
    )
    frame["score"] = pd.to_numeric(frame.text.replace("1e999", "n/a"), errors="coerce")
    frame["score <= 2"] = (frame.score <= 2).astype(float).mask(frame.text.isin(["", "n/a"]))
    return frame


def within(frame, topic_id, unsorted=False):
    return frame.path.map(lambda path: topic_id == path[-1] if unsorted else topic_id in path)


def check(measure, values, chosen):
    own, others = values[chosen].dropna(), values[~chosen].dropna()
    assert (measure.count, measure.HasField("mean")) == (len(own), len(own) > 0)
    assert measure.mean == approx(own.mean() if len(own) else 0)
    assert measure.impact == approx(others.mean() - values.mean() if len(others) else 0)


@pytest.mark.parametrize("name", ["score", "escalated=yes", "score <= 2"])
def test_each_topic_has_its_mean_interval_and_impact_and_the_largest_comes_first(node, frame, name):
    tree, values = node.get_tree(measure=name), frame[name]
    for at, topic in enumerate(tree.topics):
        check(topic.measure, values, chosen := within(frame, topic.topic_id))
        own = values[chosen].dropna()
        if tree.measure.is_share:
            interval = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
        else:
            interval = stats.t.interval(0.95, len(own) - 1, own.mean(), own.sem())
        assert (topic.measure.low, topic.measure.high) == approx(tuple(interval), abs=1e-3)
        below = [it for it in tree.topics[at:] if it.parent_id == topic.topic_id]
        if below:
            check(topic.unsorted_measure, values, within(frame, topic.topic_id, unsorted=True))
            assert topic.measure.count == topic.unsorted_measure.count + sum(
                it.measure.count for it in below
            )
        impacts = [abs(it.measure.impact) for it in below]
        assert impacts == sorted(impacts, reverse=True)
    assert len(tree.topics) > 5


def test_what_is_no_number_is_counted_and_shown(node, frame):
    overall = node.get_tree(measure="score").measure
    assert overall.missing_count == (frame.text == "").sum()
    assert overall.count + overall.missing_count + overall.unreadable_count == len(frame)
    assert overall.unreadable_values == ["n/a", "1e999"]
    nothing = node.get_report(measure="no such key")
    assert (nothing.measure.count, nothing.measure.missing_count) == (0, 240)
    assert not nothing.measure.HasField("mean")
    assert not nothing.HasField("measure_change")
    assert not node.get_trends(measure="score", source="nowhere").measure.count
    assert not node.get_report(measure="score", source="nowhere").measure.count
    with refused("INVALID_MEASURE"):
        node.get_tree(measure="=yes")
    with refused("INVALID_FILTER"):
        node.get_trends(measure="score<low")


def test_trends_have_it_for_each_period_group_and_theme(node, frame):
    asked = {"measure": "score", "interval": "INTERVAL_WEEK", "period_count": 3}
    found, frame = node.get_trends(breakdown="source", **asked), frame[frame.week > 0]
    parts = [(it.trends, frame[frame.source == it.value]) for it in found.groups]
    for trends, part in (found.trends, frame), *parts:
        for trend in trends:
            check(trend.measure, part.score, within(part, trend.topic_id, trend.unsorted))
            for measure, (_, week) in zip(trend.measures, part.groupby("week"), strict=True):
                check(measure, week.score, within(week, trend.topic_id, trend.unsorted))
    means = [it.measure.mean for it in found.periods]
    assert means == approx(frame.groupby("week").score.mean().tolist())
    impacts = [abs(it.measure.impact) for it in found.trends]
    assert impacts == sorted(impacts, reverse=True)
    themes = node.get_trends(themes=True, **asked).trends
    for trend in themes:
        check(trend.measure, frame.score, frame.id.isin(node.ids(theme_id=trend.theme_id)))
    assert len(themes) > 3


@pytest.mark.parametrize("filters", [{}, {"level": 1}, {"source": "mail"}])
def test_a_reports_parts_add_up_to_the_change(node, frame, filters):
    report = node.get_report(measure="score", **filters)
    frame = frame[frame.source == "mail"] if "source" in filters else frame
    before, latest = frame[frame.week < 3], frame[frame.week == 3]
    for topic in *report.topics, *report.new, *report.rose, *report.fell:
        check(topic.measure, latest.score, within(latest, topic.topic_id, topic.unsorted))
    change = report.measure_change
    for part in change.parts:
        check(part.before, before.score, within(before, part.topic_id, part.unsorted))
        check(part.measure, latest.score, within(latest, part.topic_id, part.unsorted))
    assert change.change == approx(latest.score.mean() - before.score.mean())
    assert change.change == approx(change.from_share + change.from_mean)
    assert change.from_share == approx(sum(it.from_share for it in change.parts))
    assert change.from_mean == approx(sum(it.from_mean for it in change.parts))
    assert change.score == approx(
        stats.ttest_ind(latest.score, before.score, nan_policy="omit").statistic, rel=0.1
    )


def test_more_documents_are_told_from_worse_ones(node, frame):
    def subject(part):
        return frame[within(frame, part.topic_id, part.unsorted)].id.str[:6].mode()[0]

    parts = pd.DataFrame(
        {"subject": subject(it), "share": it.from_share, "mean": it.from_mean}
        for it in node.get_report(measure="score").measure_change.parts
    )
    sums = parts.groupby("subject").sum()
    assert tuple(sums.loc["brewin"]) == approx((-0.5, 0), abs=0.15)
    assert tuple(sums.loc["baking"]) == approx((-0.08, -0.33), abs=0.15)
    assert tuple(sums.loc["tennis"]) == approx((0.33, 0), abs=0.15)
