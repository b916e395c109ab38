"""The summary of a period: which period, what is found in it, and its table."""

from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.engine.harness import Node, refused
from tests.support.text import SUBJECTS, planted
from topictree import v1

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
USUAL = {"astronomy": 40, "genetics": 40, "baking": 40, "brewing": 40, "football": 40}
LAST = {"astronomy": 40, "genetics": 40, "baking": 400, "brewing": 4, "football": 40, "tennis": 60}


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Five even weeks, and one in which baking floods, brewing dries up and tennis appears."""
    with closing(Node(str(tmp_path_factory.mktemp("report") / "store.db"))) as node:
        node.create(themes=False, ignore_passages=False)
        for week, sizes in enumerate([USUAL] * 5 + [LAST]):
            documents = [
                {
                    "id": it.id,
                    "text": it.text,
                    "time": MONDAY + timedelta(weeks=week, days=7 * n / size),
                    "source": ("mail", "chat")[n % 4 == 0],
                    "metadata": {"subject": subject},
                }
                for subject, size in sizes.items()
                for n, it in enumerate(
                    planted(size, seed=week, subjects=[subject], prefix=f"{subject}{week}")
                )
            ]
            node.learn(sorted(documents, key=lambda it: it["time"]))
        node.refine()
        yield node


def subjects(findings):
    return {example.metadata["subject"] for it in findings for example in it.examples}


def periods(report):
    return [(it.label, it.document_count) for it in report.periods]


def test_it_finds_what_is_new_rose_and_fell_and_a_flood_is_no_fall_of_the_rest(weeks):
    report = weeks.get_report()
    assert [it.document_count for it in report.periods] == [200, 200, 200, 200, 584]
    assert (subjects(report.new), subjects(report.rose)) == ({"tennis"}, {"baking"})
    assert subjects(report.fell) == {"brewing"}
    assert set(report.new[0].words) <= set(SUBJECTS["tennis"])
    assert (len(report.new[0].words), len(report.new[0].examples)) == (5, 3)
    start = report.periods[-1].start_time.seconds
    assert all(it.time.seconds >= start for it in report.rose[0].examples)

    calm = weeks.get_report(end_time=MONDAY + timedelta(weeks=5))
    assert not calm.new and not calm.rose and not calm.fell


@pytest.mark.parametrize(("breakdown", "level"), [("", 2), ("metadata.subject", 1)])
def test_the_table_counts_the_present_paths_of_the_period(weeks, breakdown, level):
    report = weeks.get_report(breakdown=breakdown, level=level)
    expected = Counter(
        (it.path[level].topic_id, it.metadata["subject"] if breakdown else it.source)
        for it in weeks.listed(start_time=MONDAY + timedelta(weeks=5))
    )
    assert report.breakdown == (breakdown or "source")
    assert (
        +Counter(
            {
                (row.topic_id, group.value): count
                for row in report.topics
                for group, count in zip(report.groups, row.group_counts, strict=True)
            }
        )
        == expected
    )
    assert {len(row.branch) for row in report.topics} == {level - 1}


def test_any_period_can_be_asked_for_and_filtered(weeks):
    wednesday = MONDAY + timedelta(weeks=1, days=2)
    running = weeks.get_report(end_time=wednesday)
    assert periods(running) == [("2024-03-04", 200), ("2024-03-11", 60)]
    assert running.periods[-1].unfinished
    assert periods(weeks.get_report(end_time=wednesday, finished=True)) == [("2024-03-04", 200)]
    fortnight = weeks.get_report(
        start_time=MONDAY + timedelta(weeks=2), end_time=datetime(2024, 4, 1)
    )
    assert periods(fortnight) == [("2024-03-04", 400), ("2024-03-18", 400)]
    chosen = weeks.get_report(
        interval=v1.INTERVAL_YEAR, source="chat", metadata={"subject": "tennis"}
    )
    assert (periods(chosen), chosen.groups[:]) == ([("2024", 15)], [])
    assert not weeks.get_report(source="post").periods
    silent = weeks.get_report(start_time=datetime(2025, 1, 1), end_time=datetime(2026, 1, 1))
    assert (silent.periods[-1].document_count, silent.fell[:]) == (0, [])
    for wrong in {"end_time": MONDAY}, {"interval": v1.INTERVAL_DAY}:
        with refused("INVALID_TIME"):
            weeks.get_report(start_time=wednesday, **wrong)
