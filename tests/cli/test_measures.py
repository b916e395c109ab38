"""`--measure` and `explain`, as a person and a script read them."""

import re
from datetime import datetime, timedelta

import pytest
from pytest import approx

from tests.cli.conftest import Shell
from tests.support.text import planted
from topictree.cli.measures import Wording
from topictree.results import Measure, MeasureSummary

MARKUP = "<b>partner</b>\x1b[2J"


@pytest.fixture(scope="module")
def rated(shared_server):
    """Two weeks. Baking has a rating of 1, and in the second a new source sends much of it."""
    usual = planted(400, subjects=["baking", "tennis", "astronomy", "football"], length=20)
    partner = planted(100, subjects=["baking"] * 3 + ["tennis"], prefix="partner", length=20)
    with Shell(shared_server.address) as shell:
        shell.client.create_collection(themes=False, ignore_passages=False, taught_only=True)
        documents = (
            {
                "id": it.id,
                "text": it.text,
                "teach": it.subject,
                "time": datetime(2024, 3, 4) + timedelta(days=min(n / 400, 0.99) * 14),
                "source": "mail" if n < 400 else MARKUP,
                "metadata": {
                    "rating": (1 if it.subject == "baking" else 4 + n % 2) if n else MARKUP
                },
            }
            for n, it in enumerate(usual + partner)
        )
        shell.client.ingest(documents, teach="teach")
        shell.baking = next(it for it in shell.client.tree() if it.label == "baking")
        yield shell


def test_the_tree_and_trends_rank_by_impact_and_say_what_is_no_number(rated):
    tree = rated.json("tree --measure rating")
    root, first = tree["topics"][:2]
    assert (first["label"], first["measure"]["mean"]) == ("baking", 1)
    assert root["measure"]["mean"] + first["measure"]["impact"] == approx(4.5, abs=0.05)
    assert (tree["measure"]["count"], tree["measure"]["unreadable_count"]) == (499, 1)
    assert (
        rated.json("trends --measure rating --level 1")["trends"][0]["measure"] == first["measure"]
    )
    for line in "tree", "trends --level 1", f"tree --topic {first['topic_id']}":
        text = rated(f"{line} --measure rating").stdout
        assert "Left out: 1 document whose value is no number, such as '<b>partner" in text
        assert re.search(r"1\.00 +1\.00 to 1\.00 +\+1\.\d\d\d .*baking", text)
        assert "\x1b" not in text
    assert "rating<=2 holds for 3" in rated("tree --measure 'rating<=2'").stdout


def test_a_key_that_none_has_is_said_and_without_a_measure_nothing_is_added(rated):
    for command in "tree", "trends", "report":
        assert "only with --metadata" in rated(f"{command} --measure score").stdout
        assert "only with --metadata" in rated(f"{command} --measure score=1").stdout
        assert "holds for" not in rated(f"{command} --measure score=1").stdout
        assert "Impact is" not in rated(f"{command} --measure score").stdout
        unmet = rated(f"{command} --measure rating=One").stdout
        assert "write it as in the file" in unmet and "What moved" not in unmet
        assert "measure" not in rated(f"{command} --json").stdout
    assert rated.json("tree --measure score")["topics"][0]["measure"]["mean"] is None
    assert "a measure is a metadata key" in rated("tree --measure =1", status=1).stderr


def test_only_topics_that_differ_beyond_chance_are_said_to_pull_the_mean():
    overall = MeasureSummary("rating", False, 100, 3.0, 2.8, 3.2, 0, 0, [])
    rows = [
        (2, "unsure", Measure(40, 2.5, 0.33, 1.9, 3.1)),
        (3, "sure", Measure(10, 1.0, 0.22, 1.0, 1.2)),
    ]
    _, only = Wording(overall).pulls(rows)
    assert only.startswith("  sure #3")


def test_a_report_says_which_topics_moved_the_mean(rated, tmp_path):
    report = rated.json("report --measure rating --level 1")
    change = report["measure_change"]
    parts = [it["from_share"] + it["from_mean"] for it in change["parts"]]
    assert sum(parts) == approx(report["measure"]["mean"] - change["before"]["mean"], abs=1e-12)
    assert change["parts"][0]["label"] == report["topics"][0]["label"] == "baking"
    rated(f"report --measure rating --level 1 --html {tmp_path}/page.html")
    text = rated("report --measure rating --level 1").stdout
    for shown in text, (tmp_path / "page.html").read_text():
        assert "It fell from" in shown
        assert f"{parts[0]:+.3f}" in shown
        assert f"{report['topics'][0]['measure']['impact']:+.3f}" in shown


def test_explain_names_a_new_source_and_its_figures_add_up(rated):
    found = rated.json(f"explain {rated.baking.topic_id}")
    reported = rated.json("report --level 1")["topics"][0]
    assert found["expected_count"] == approx(reported["expected_count"])
    [cause] = found["causes"]
    assert (cause["kind"], cause["value"], cause["mix"]) == ("source", MARKUP, True)
    text = rated(f"explain {rated.baking.topic_id}").stdout
    assert "has 100 of all 300 documents, and had 0 of 200 before" in text
    assert cause["examples"][0]["excerpt"] in text
    parts = map(int, re.findall(r"(?m)^ +([+-]\d+)  ", text))
    assert f"a rise of {sum(parts)}." in text
    assert "\x1b" not in text
    before, now = found["counts"]
    assert f"{before} ({before / 200:.1%}) → {now} ({now / 300:.1%})" in text
    assert rated("explain 1 --since 2999-01-01").stdout.count("partly covered") <= 1
    assert "none just before" in rated("explain 1 --by year").stdout
    assert "there is no topic 999" in rated("explain 999", status=1).stderr


def test_a_topic_with_no_value_keeps_its_place_in_the_drawing(shell):
    documents = (
        {"id": it.id, "text": it.text, "teach": it.subject, "metadata": {"rating": n % 5}}
        for n, it in enumerate(planted(20, subjects=["baking"]))
    )
    shell.client.ingest(documents, teach="teach")
    shell("topic create Empty")
    lines = shell("tree --measure rating --level 1").stdout.splitlines()
    [column] = {found.start() for line in lines if (found := re.search("[├└]", line))}
    assert any(line[column:].startswith('└─ "Empty"') for line in lines)
