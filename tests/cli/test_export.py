"""The feed of changes in each format, and Parquet."""

import csv
import json
import sys
from pathlib import Path

from pyarrow import parquet

from tests.client.corpus import DOCUMENTS


def test_changes_come_in_each_format_with_the_revision_to_go_on_from(shell):
    shell.client.ingest(DOCUMENTS[:30])
    first = shell("export --changed-since 0")
    assert first.stdout == shell("export").stdout
    since = f"export --changed-since {first.stderr.split()[-1]}"
    shell.client.ingest([{"id": "late", "text": "comet orbit", "metadata": {"plan": "team"}}])
    shell.client.delete("doc-3")

    answer = shell(f"{since} --json")
    gone, *rows = map(json.loads, answer.stdout.splitlines())
    assert (gone, rows[-1]["id"]) == ({"id": "doc-3", "deleted": True}, "late")
    summary = {"revision": 32, "document_count": len(rows), "deleted_count": 1}
    assert json.loads(answer.stderr) == summary
    assert shell.json(f"{since} -o new.csv") == shell.json(f"{since} -o new.parquet") == summary
    expected = [("doc-3", True), *((row["id"], False) for row in rows)]
    with Path("new.csv").open(encoding="utf-8-sig") as file:
        assert [(it["id"], it["deleted"] == "true") for it in csv.DictReader(file)] == expected
    table = parquet.read_table("new.parquet")
    assert [(it["id"], it["deleted"]) for it in table.to_pylist()] == expected

    shell("export --changed-since 32 -o none.parquet")
    assert parquet.read_table("none.parquet") == table.slice(0, 0)
    assert "no filter" in shell(f"{since} --source ''", status=2).stderr
    shell.client.purge()
    assert "full export is needed" in shell(f"{since} -o new.parquet", status=1).stderr
    assert parquet.read_table("new.parquet") == table


def test_parquet_holds_what_the_client_gives(learned, tmp_path, monkeypatch):
    learned(f"export -o {tmp_path}/all.parquet")
    rows = parquet.read_table(tmp_path / "all.parquet").to_pylist(maps_as_pydicts="strict")
    for row, document in zip(rows, learned.client.documents(), strict=True):
        assert row.pop("path_ids") == [step.topic_id for step in document.path]
        assert row.pop("path") == [step.label for step in document.path[1:]]
        assert row.pop("themes") == [theme._asdict() for theme in document.themes]
        assert row == {name: getattr(document, name) for name in row}
    assert "--output" in learned("export --format parquet", status=2).stderr
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "[parquet]" in learned(f"export -o {tmp_path}/all.parquet", status=1).stderr


def test_full_gives_the_texts_in_each_format_however_long(shell):
    texts = {str(it): f"Comet {it}\n" + "orbit, crater\n" * 7000 for it in range(10)}
    shell.client.ingest([{"id": key, "text": text} for key, text in texts.items()])
    assert "text" not in shell.json("path 0")
    for command in f"path {' '.join(texts)}", "export --changed-since 0", "export":
        assert {it["id"]: it["text"] for it in shell.objects(f"{command} --full")} == texts
    shell("export --full -o all.csv")
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        assert {it["id"]: it["text"] for it in csv.DictReader(file)} == texts
    shell("export --full -o all.parquet")
    assert {it["id"]: it["text"] for it in parquet.read_table("all.parquet").to_pylist()} == texts
