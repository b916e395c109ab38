"""Counts over time, their periods, and what counts as rising."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest

from tests.engine.harness import refused
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine.queries.significance import rising

START = datetime(2024, 3, 1, 12, tzinfo=UTC)


def at(*moments):
    return [{"id": moment, "time": datetime.fromisoformat(moment)} for moment in moments]


def periods(answer):
    return [(it.label, it.document_count) for it in answer.periods]


@pytest.fixture
def week(node):
    """Six ordinary days, and one on which tennis takes over."""
    for day in range(7):
        documents = planted_documents(60, seed=day, prefix=f"day{day}")
        if day == 6:
            documents += planted_documents(60, subjects=("tennis",), prefix="final")
        stamp = {"time": START + timedelta(days=day), "source": "weekend" if day > 4 else "desk"}
        node.learn([document | stamp for document in documents])
    return node


def test_counts_are_of_present_assignments_and_a_surge_comes_first(week):
    week.delete_documents(ids=["day0-0"])
    week.refine()
    documents = week.listed()
    for level in 1, 2:
        answer = week.get_trends(interval=v1.INTERVAL_DAY, level=level)
        assert [it.document_count for it in answer.periods] == [59, 60, 60, 60, 60, 60, 120]
        expected = Counter(
            (it.path[level].topic_id, (it.time.ToDatetime(UTC) - START).days) for it in documents
        )
        for trend in answer.trends:
            assert trend.counts == [expected[trend.topic_id, day] for day in range(7)]
        assert np.allclose(np.sum([it.shares for it in answer.trends], axis=0), 1)
        first = answer.trends[0]
        assert first.score > 3
        assert first.topic_id in {it.path[level].topic_id for it in documents[-60:]}

    themes = week.get_trends(interval=v1.INTERVAL_DAY, themes=True).trends
    assert themes[0].score > 3
    assert themes[0].theme_id in {it.theme_id for it in documents[-1].themes}
    weekend = week.get_trends(interval=v1.INTERVAL_DAY, source="weekend", ids=[1])
    assert (weekend.trends[0].counts, len(weekend.trends)) == ([60, 120], 1)


def test_each_group_of_a_breakdown_is_what_its_filter_gives(reference):
    reference.learn(
        [
            document
            | {"time": START + timedelta(days=n // 100), "source": f"desk {min(n % 20, 14)}"}
            | {"metadata": {"plan": ("free", "team")[n % 3]} if n % 3 < 2 else {}}
            for n, document in enumerate(planted_documents(300))
        ]
    )
    daily = partial(reference.get_trends, interval=v1.INTERVAL_DAY)
    for themes in False, True:
        groups = daily(breakdown="metadata.plan", themes=themes).groups
        assert [it.value for it in groups] == ["", "free", "team"]
        for group in groups[1:]:
            alone = daily(metadata={"plan": group.value}, themes=themes)
            assert group.document_counts == [it.document_count for it in alone.periods]
            assert group.trends == alone.trends
    desks = daily(breakdown="source", metadata={"plan": "team"}).groups
    assert (desks[0].value, [it.other for it in desks]) == ("desk 14", [False] * 12 + [True])
    assert sum(sum(it.document_counts) for it in desks) == 100
    with refused("INVALID_BREAKDOWN", "metadata.plan"):
        daily(breakdown="plan")


@pytest.mark.parametrize(
    "strays",
    [["2062-03-01"], ["1970-01-01", "1900-01-01", "2023-03-02"], ["2025-03-04", "0002-01-02"]],
    ids=["future", "early", "late"],
)
def test_a_few_stray_dates_change_neither_the_interval_nor_the_scores(week, strays):
    before = week.get_trends(period_count=7)
    week.learn(at(*(f"{day}T00:00Z" for day in strays)))
    after = week.get_trends(period_count=7)
    assert after.interval == v1.INTERVAL_DAY
    assert (after.periods, after.trends) == (before.periods, before.trends)


def test_the_future_is_counted_only_when_asked_for_or_when_there_is_nothing_else(node):
    node.learn(at("9000-01-01T00:00Z"))
    assert periods(node.get_trends(interval=v1.INTERVAL_YEAR)) == [("9000", 1)]
    node.learn(at("2020-01-01T00:00Z"))
    assert periods(node.get_trends(interval=v1.INTERVAL_YEAR)) == [("2020", 1)]
    asked = node.get_trends(interval=v1.INTERVAL_YEAR, end_time=datetime(9001, 1, 1))
    assert periods(asked)[-1] == ("9000", 1)


def test_a_stream_that_starts_again_after_a_backlog_is_no_stray(week):
    week.learn(at(*(f"2025-03-0{day}T00:00Z" for day in range(1, 7))))
    answer = week.get_trends()
    assert answer.interval == v1.INTERVAL_WEEK
    assert sum(it.document_count for it in answer.periods) == week.stats().document_count


def test_days_follow_the_time_zone_through_a_change_of_clocks(node):
    node.learn(at("2024-03-30T22:59Z", "2024-03-30T23:00Z", "2024-03-31T22:00Z"))
    assert periods(node.get_trends(interval=v1.INTERVAL_DAY)) == [
        ("2024-03-30", 2),
        ("2024-03-31", 1),
    ]
    paris = node.get_trends(interval=v1.INTERVAL_DAY, time_zone="Europe/Paris")
    assert periods(paris) == [("2024-03-30", 1), ("2024-03-31", 1), ("2024-04-01", 1)]
    assert [(it.end_time.seconds - it.start_time.seconds) / 3600 for it in paris.periods] == [
        24,
        23,
        24,
    ]
    for zone in "Mars/Olympus", "../UTC", "Europe":
        with refused("INVALID_TIME_ZONE"):
            node.get_trends(time_zone=zone)


@pytest.mark.parametrize(
    ("interval", "zone", "expected"),
    [
        (v1.INTERVAL_HOUR, "Asia/Kolkata", [("2024-01-01 05:00", 1), ("2024-01-01 06:00", 1)]),
        (v1.INTERVAL_WEEK, "", [("2023-12-25", 1), ("2024-01-01", 1)]),
        (v1.INTERVAL_MONTH, "", [("2023-12", 1), ("2024-01", 1)]),
        (v1.INTERVAL_YEAR, "", [("2023", 1), ("2024", 1)]),
        (v1.INTERVAL_YEAR, "America/New_York", [("2023", 2)]),
        (v1.INTERVAL_UNSPECIFIED, "", [("2023-12-31 23:00", 1), ("2024-01-01 00:00", 1)]),
    ],
)
def test_each_interval_cuts_where_the_calendar_does(reference, interval, zone, expected):
    reference.learn(at("2023-12-31T23:45Z", "2024-01-01T00:40Z"))
    assert periods(reference.get_trends(interval=interval, time_zone=zone)) == expected


def test_gaps_are_filled_and_the_far_past_is_cut_off(node):
    node.learn(at("0002-01-01T00:00Z", "2024-01-01T00:00Z", "2024-01-03T00:00Z"))
    answer = node.get_trends(interval=v1.INTERVAL_DAY, period_count=3)
    assert periods(answer) == [("2024-01-01", 1), ("2024-01-02", 0), ("2024-01-03", 1)]
    assert node.get_trends().interval == v1.INTERVAL_YEAR


def test_a_period_that_is_still_running_is_marked(node):
    node.learn([*at("2020-05-01T00:00Z", "2020-06-10T00:00Z"), {"id": "just now"}])
    years = node.get_trends(interval=v1.INTERVAL_YEAR).periods
    assert (years[0].unfinished, years[-1].unfinished) == (False, True)
    for end, unfinished in (datetime(2020, 6, 15), True), (datetime(2020, 7, 1), False):
        months = node.get_trends(interval=v1.INTERVAL_MONTH, end_time=end).periods
        assert [it.unfinished for it in months] == [False, unfinished]


def test_the_score_allows_for_small_counts_and_for_topics_that_always_swing():
    counts = np.array([[0, 1, 0, 0, 2], [50, 50, 50, 50, 100], [10, 90, 10, 90, 100]], float)
    expected, scores = rising(counts, np.full(5, 1000.0))
    assert list(expected) == [0.25, 50, 50]
    assert max(scores[0], scores[2]) < 3 < scores[1]


def test_chance_alone_rarely_scores_above_three():
    generator = np.random.default_rng(0)
    rates = np.geomspace(0.0005, 0.2, 5000)[:, None]
    _, scores = rising(generator.binomial(500, rates, (5000, 20)).astype(float), np.full(20, 500.0))
    assert (scores > 3).mean() < 0.005
