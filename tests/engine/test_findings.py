"""What a report tells of, at which level and in which order, and what it leaves untold."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tests.support.text import SUBJECTS, planted_text
from topictree import v1
from topictree.engine.queries.significance import rising

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
SCATTER = [f"{a}{b}{c}" for a in ("kor", "vel", "zam", "plu") for b in "aeiou" for c in "bdfgkt"]
USUAL = dict.fromkeys(["astronomy", "genetics", "football", "tennis", "baking", "brewing"], 30)


def text_of(kind, chance):
    if kind == "anything":
        return " ".join(chance.sample(SCATTER, 4))
    if kind == "praise":
        return chance.choice(["nice", "good", "very nice app", "great"])
    return planted_text(kind, chance, 20) if kind in SUBJECTS else kind


def report_after(node, usual, last, paths=None, **asked):
    """Of a day that follows four usual ones. With `paths`, each kind is taught to its own."""
    chance = random.Random(0)
    node.create(themes=False, ignore_passages=False)
    for day, sizes in enumerate([usual] * 4 + [usual | last]):
        kinds = [kind for kind, size in sizes.items() for _ in range(size)]
        chance.shuffle(kinds)
        node.learn(
            [
                {
                    "id": f"{day}-{n}",
                    "text": text_of(kind, chance),
                    "time": MONDAY + timedelta(days=day + n / len(kinds)),
                    "teach": paths[kind] if paths else [],
                    "metadata": {"kind": kind},
                }
                for n, kind in enumerate(kinds)
            ]
        )
    return node.get_report(interval=v1.INTERVAL_DAY, **asked)


def kinds_of(findings):
    return [{example.metadata["kind"] for example in it.examples} for it in findings]


FOOD = {kind: [kind] for kind in USUAL} | {it: ["food", it] for it in ("baking", "brewing")}


@pytest.mark.parametrize(
    ("last", "told"),
    [({"baking": 90}, ["baking"]), ({"baking": 90, "brewing": 90}, ["food"])],
    ids=["in a leaf", "all over a branch"],
)
def test_a_rise_is_told_once_at_the_level_where_it_is(reference, last, told):
    report = report_after(reference, USUAL, last, FOOD)
    assert [it.label for it in report.rose] == told and not report.fell and not report.new
    assert report.rose[0].expected_count == pytest.approx(30 * len(last))


def test_the_rise_that_concerns_more_documents_comes_first_and_not_the_clearer(reference):
    report = report_after(
        reference,
        USUAL | {"astronomy": 100, "tennis": 4},
        {"astronomy": 190, "tennis": 55},
        {kind: [kind] for kind in USUAL},
    )
    first, second = report.rose
    assert (first.label, second.label) == ("astronomy", "tennis") and first.score < second.score
    assert set(first.headline.replace(",", "").split()) & set(SUBJECTS["astronomy"])


def test_documents_that_share_nothing_or_only_a_mood_make_no_finding_and_no_reason(reference):
    usual = USUAL | {"anything": 10, "praise": 10}
    report = report_after(reference, usual, {"anything": 120, "praise": 120, "tennis": 80})
    assert kinds_of([*report.new, *report.rose]) == [{"tennis"}] and not report.fell
    assert sum(it.score > 4 for it in report.topics) > 2
    start = report.periods[-1].start_time
    lists = [reference.listed(topic_id=it.topic_id, start_time=start) for it in report.reasons]
    assert {it.metadata["kind"] for listed in lists for it in listed} == set(USUAL)
    assert list(map(len, lists)) == sorted(map(len, lists), reverse=True)


def test_a_flood_in_the_largest_topic_is_no_fall_of_the_other(reference):
    report = report_after(reference, {"baking": 60, "tennis": 30}, {"baking": 300})
    assert not report.fell and {"baking"} == set().union(*kinds_of(report.rose))


def test_an_earlier_surge_neither_hides_the_next_nor_makes_a_fall_of_the_calm():
    expected, scores = rising(np.array([[6, 40, 6, 6, 41], [6, 6, 6, 90, 6.0]]), np.full(5, 1000.0))
    assert list(expected) == [6, 6] and scores[0] > 5 and scores[1] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("first", "last", "partly"), [(0, 25, (False, False)), (3, 22, (True, True))]
)
def test_a_period_that_the_documents_cover_in_part_is_marked_but_a_weekend_is_no_lack(
    reference, first, last, partly
):
    days = (MONDAY + timedelta(days=day) for day in range(first, last + 1) if day % 7 < 5)
    moments = [day + timedelta(hours=hour) for day in days for hour in (9, 13, 17)]
    reference.learn([{"id": str(it), "time": it, "text": "late"} for it in moments])
    weekly = {"interval": v1.INTERVAL_WEEK}
    found = reference.search_documents(query="late", **weekly)
    for answer in reference.get_report(), reference.get_trends(**weekly), found:
        begins = [it.HasField("covered_start_time") for it in answer.periods]
        ends = [it.HasField("covered_end_time") for it in answer.periods]
        assert (begins, ends) == (
            [partly[0], False, False, False],
            [False, False, False, partly[1]],
        )
    if partly[1]:
        assert answer.periods[-1].covered_end_time.ToDatetime(UTC) == moments[-1]
    whole = reference.get_report(finished=True).periods[-1]
    assert whole.start_time.ToDatetime(UTC) == MONDAY + timedelta(weeks=2 if partly[1] else 3)


def test_one_long_silence_does_not_hide_that_the_documents_end_early(reference):
    hours = [*range(0, 19 * 24, 6), *range(23 * 24, 25 * 24, 6)]
    reference.learn([{"id": str(it), "time": MONDAY + timedelta(hours=it)} for it in hours])
    assert reference.get_report().periods[-1].HasField("covered_end_time")


def test_one_matter_in_two_topics_is_told_once(reference):
    usual = USUAL | {"lost keys": 5, "keys lost": 5}
    paths = {kind: [kind] for kind in usual}
    report = report_after(reference, usual, {"lost keys": 60, "keys lost": 40}, paths)
    assert [it.label for it in (*report.new, *report.rose)] == ["lost keys"]


def _scattered(node, words, sizes):
    """Days of six subjects. On each, so many documents of all subjects have these words too."""
    chance = random.Random(0)
    node.create(themes=False, ignore_passages=False)
    for day, (size, marked) in enumerate(sizes):
        kinds = ([*USUAL] * size)[:size]
        node.learn(
            [
                {
                    "id": f"{day}-{n}",
                    "text": (words if n < marked else "{}").format(planted_text(kind, chance, 60)),
                    "time": MONDAY + timedelta(days=day + n / size),
                    "teach": [kind],
                    "source": ("mail", "chat")[n % 4 == 0],
                }
                for n, kind in enumerate(kinds)
            ]
        )
    return node.get_report(interval=v1.INTERVAL_DAY)


def test_a_matter_that_no_topic_holds_is_told_by_its_word_and_counts_its_list(reference):
    report = _scattered(reference, "{} gateway timeout", [(120, 0)] * 4 + [(120, 18)])
    [finding] = report.new
    assert not report.rose and finding.headline == "gateway timeout"
    assert list(finding.counts) == [0, 0, 0, 0, 18]
    query = f"counted:{finding.word}"
    lists = [reference.listed(word=query, source=it.value) for it in report.groups]
    assert list(map(len, lists)) == list(finding.group_counts) == [13, 5]
    [at_a_level] = reference.get_report(interval=v1.INTERVAL_DAY, level=1).new
    assert at_a_level.document_count == 18


@pytest.mark.parametrize(
    ("words", "sizes"),
    [
        ("2.4.1beta 2.4.1rc {}", [(120, 0)] * 4 + [(120, 18)]),
        ("gateway {}", [(120, 0)] * 4 + [(120, 18)]),
        ("gateway timeout {}", [(180, 12)] * 4 + [(18, 12)]),
    ],
    ids=["a version", "a lone word", "what is left on a quiet day"],
)
def test_not_every_word_with_a_larger_share_is_a_finding(reference, words, sizes):
    report = _scattered(reference, words, sizes)
    assert not report.new and not report.rose


@pytest.mark.parametrize(("words", "told"), [("gateway timeout {}", 1), ("{} gateway timeout", 0)])
def test_known_words_are_a_matter_only_if_the_documents_open_with_them(reference, words, told):
    report = _scattered(reference, words, [(120, 3)] * 4 + [(120, 24)])
    assert len(report.rose) == told and not report.new


def test_only_swings_beyond_chance_count_against_a_rise():
    counts = np.array([[1, 1, 1, 1, 12], [0, 3, 0, 1, 12], [20, 60, 60, 20, 80], [40] * 4 + [80.0]])
    even, uneven, swinging, steady = rising(counts, np.full(5, 250.0))[1]
    assert uneven == pytest.approx(even) and swinging < 3 < steady


def test_a_counted_word_lists_fewer_than_a_search_for_it(reference):
    texts = {"whole": "v115 crashes", "part": "v115.0.1 crashes", "none": "it crashes"}
    reference.learn([{"id": name, "text": text} for name, text in texts.items()])
    assert [it.id for it in reference.listed(word="v115")] == ["whole", "part"]
    assert [it.id for it in reference.listed(word="counted:v115")] == ["whole"]
