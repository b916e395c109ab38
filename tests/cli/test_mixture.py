"""--mixture, for people and in each format."""

import csv
from pathlib import Path

import pytest
from pyarrow import parquet

from tests.support.text import SUBJECTS, planted_documents

SKY, BREAD = (f"{' '.join(SUBJECTS[it])}." for it in ("astronomy", "baking"))


@pytest.fixture
def both(shell):
    shell.client.ingest([*planted_documents(600), {"id": "both", "text": f"{SKY} {BREAD}"}])
    return shell.client.get("both", mixture=True)[0]


def test_it_adds_a_field_only_when_asked(shell, both):
    expected = [{"topic_id": it.topic_id, "share": 0.5, "label": it.label} for it in both.mixture]
    assert shell.json("path both --mixture") == shell.json("path both") | {"mixture": expected}
    assert "mixture" not in shell.json("path both --full")
    for export in "export", "export --changed-since 600":
        assert shell.objects(f"{export} --mixture")[-1]["mixture"] == expected
    for part in both.mixture:
        assert f"50% of its words: {part.label}" in shell("path both --mixture").stdout
        assert shell.objects(f"export --mixture --topic {part.topic_id}")[-1]["id"] == "both"


def test_classify_shows_the_sentences(shell, both):
    Path("texts.txt").write_text(f"{SKY} {BREAD}\n")
    for given in f"'{SKY} {BREAD}'", "texts.txt":
        found = shell.json(f"classify {given} --mixture")["mixture"]
        assert sorted((it["spans"] for it in found), key=lambda it: it[0]["start"]) == [
            [{"start": 0, "end": len(SKY), "excerpt": SKY}],
            [{"start": len(SKY) + 1, "end": len(SKY) + 1 + len(BREAD), "excerpt": BREAD}],
        ]
        assert f"| {BREAD}\n" in shell(f"classify {given} --mixture").stdout


def test_csv_and_parquet_have_a_column(shell, both):
    shell("export --mixture -o all.csv")
    shell("export --mixture -o all.parquet")
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        *_, row = csv.DictReader(file)
    assert row["mixture"].split() == [f"{it.topic_id}=0.500" for it in both.mixture]
    *_, row = parquet.read_table("all.parquet").to_pylist()
    assert row["mixture"] == shell.json("path both --mixture")["mixture"]
