import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.client.corpus import BREAD, DOCUMENTS, SKY, STREAM


@pytest.mark.parametrize("command", ["path doc-0 doc-1", f"classify '{SKY}' '{BREAD}'", "export"])
def test_a_document_has_the_fixed_fields(learned, command):
    first, _, *_ = learned.objects(command)
    assert list(first) == ["id", "path", "themes"]
    assert [list(step) for step in first["path"]] == [["topic_id", "label", "probability"]] * 3
    assert (first["path"][0]["topic_id"], list(first["themes"][0])) == (1, ["theme_id", "share"])


def test_the_tree_themes_and_stats_have_the_fixed_fields(learned):
    [[key, [root, branch, *_]]] = learned.json("tree").items()
    assert (key, root["topic_id"], root["level"], branch["parent_id"]) == ("topics", 1, 0, 1)
    assert list(branch) == ["topic_id", "parent_id", "level", "document_count", "label", "words"]
    [[key, [theme, *_]]] = learned.json("themes").items()
    assert (key, list(theme)) == ("themes", ["theme_id", "share", "label", "words"])
    assert list(branch["words"][0]) == list(theme["words"][0]) == ["word", "weight"]
    stats = learned.json("stats")
    assert list(stats) == ["document_count", "revision", "digest"]
    assert stats["digest"] in learned("stats").stdout


def test_path_answers_for_every_id_and_fails_for_an_absent_one(learned):
    found, absent = learned.objects("path doc-0 absent", status=1)
    assert (absent["id"], absent["error"]["code"]) == ("absent", "NOT_FOUND")
    assert found["path"][-1]["label"] in learned("path doc-0").stdout


def test_classify_takes_texts_files_and_a_pipe(learned, tmp_path):
    (file := tmp_path / "new.csv").write_text(f"id,text\na,{SKY}\nb,{BREAD}")
    from_file = learned.objects(f"classify {file}")
    assert [one["id"] for one in from_file] == ["a", "b"]
    for other in (
        learned.objects(f"classify '{SKY}' '{BREAD}'"),
        learned.objects("classify -", input=f"{SKY}\n{BREAD}\n"),
    ):
        assert [one["path"] for one in other] == [one["path"] for one in from_file]
    assert learned("classify zebra comet").stdout.startswith("zebra\n  None of its words is known")
    assert "No such file" in learned("classify mistyped.csv", status=1).stderr


def test_classify_ranks_paths_and_can_abstain(learned):
    assert len(learned.json("classify today --paths 2 --full")["paths"]) == 2
    assert len(learned.json("classify today --min-probability 0.99")["path"]) == 1


def test_the_tree_is_drawn_with_ids_sizes_and_words(learned):
    topics, lines = learned.client.tree(), learned("tree").stdout.splitlines()
    assert lines[0].startswith("600 documents in ")
    for topic in topics[1:]:
        [line] = [line for line in lines if line.split()[:1] == [str(topic.topic_id)]]
        assert line.split()[1] == str(topic.document_count) and f"─ {topic.label}" in line
    assert {one["level"] for one in learned.json("tree --level 1")["topics"]} == {0, 1}
    assert len(learned.json("tree --words 2")["topics"][1]["words"]) == 2


def test_one_topic_or_theme_is_shown_in_full(learned):
    leaf, theme = learned.client.tree().leaves[0], learned.client.themes()[0]
    for command in f"tree --topic {leaf.topic_id}", f"themes --theme {theme.theme_id}":
        typical = learned.json(command)["typical_documents"][0]["id"]
        assert typical in learned(command).stdout
    assert theme.label in learned("themes").stdout
    assert "food" in learned("themes --by-source").stdout
    assert learned.json("themes --source food") != learned.json("themes")


def test_the_tree_is_written_as_a_page(learned, tmp_path):
    learned(f"tree --html {tmp_path}/tree.html")
    assert learned.client.tree().leaves[0].words[0].word in (tmp_path / "tree.html").read_text()


def test_names_are_set_shown_in_quotes_and_cleared(shell):
    shell.client.ingest(DOCUMENTS[:100])
    leaf, theme = shell.client.tree().leaves[0], shell.client.themes()[0]
    assert shell.json(f"label {leaf.topic_id} Sky") == {"topic_id": leaf.topic_id, "label": "Sky"}
    shell(f"label {theme.theme_id} Main --theme")
    assert '"Sky"' in shell("tree").stdout and '"Main"' in shell("themes").stdout
    shell(f"label {leaf.topic_id} ''")
    assert '"' not in shell("tree").stdout


def test_a_document_cannot_command_the_terminal(shell):
    word = "\x1b]0;title\x07\x9b\u202e"
    shell.client.ingest({"id": word, "tokens": [word], "source": word})
    leaf = shell.client.tree().leaves[0].topic_id
    for command in "tree", f"tree --topic {leaf}", "themes --by-source", "export", "trends":
        assert not set(shell(command).stdout) & set("\x1b\x07\x9b\u202e")
    assert shell.json("export")["id"] == word


def test_an_empty_collection_and_models_that_are_off_are_shown_as_such(shell):
    shell("collection create")
    assert shell("tree").stdout.startswith("No documents yet")
    assert (shell("themes").stdout, shell("export").stdout) == ("No themes.\n", "")
    assert shell("trends").stdout == "No documents to count.\n"
    off = {"TOPICTREE_COLLECTION": f"{shell.collection}-off"}
    shell("collection create --no-tree --no-themes", **off)
    assert shell.json("ingest - --each", input=SKY, **off)["path"] == []
    assert "no tree" in shell("tree", **off).stdout


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("--since 2024-03-02 --until '3 March 2024'", STREAM[24:48]),
        ("--source food --metadata shift=day", [it for it in STREAM[::3] if it.area == "food"]),
        ("--word comet", [it for it in STREAM if "comet" in it.text]),
    ],
)
def test_export_filters(learned, filters, expected):
    assert [one["id"] for one in learned.objects(f"export {filters}")] == [it.id for it in expected]


def test_export_by_topic_and_by_theme(learned):
    leaf, theme_id = learned.client.tree().leaves[0], learned.client.themes()[-1].theme_id
    assert len(learned.objects(f"export --topic {leaf.topic_id}")) == leaf.document_count
    shares = [one["themes"] for one in learned.objects(f"export --theme {theme_id}")]
    assert shares and all(theme_id in [one["theme_id"] for one in some] for some in shares)


def test_exported_csv_holds_no_formula(shell):
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "＝1"]
    shell.client.ingest(
        {"id": cell, "text": f'{cell} é,"', "source": cell, "metadata": {cell: cell}}
        for cell in cells
    )
    shell.client.label_topic(shell.client.tree().leaves[0].topic_id, "=HYPERLINK(0)")
    shell("export -o out.csv")
    text = Path("out.csv").read_bytes().decode()
    assert text == "\ufeff" + shell("export --format csv").stdout
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert [row["id"] for row in rows] == [f"'{cell}" for cell in cells]
    assert (rows[0]["excerpt"], rows[0]["metadata.=1+1"]) == ("'=1+1 é,\"", "'=1+1")
    assert not [it for row in rows for it in row.values() if it.strip().startswith(tuple("=+-@＝"))]


def test_a_failed_export_leaves_the_earlier_file_alone(shell):
    Path("out.csv").write_text("yesterday's")
    shell("export -o out.csv", status=1)
    assert Path("out.csv").read_text() == "yesterday's"


def test_a_reader_that_leaves_early_causes_no_traceback(learned):
    command = f"'{sys.executable}' -m topictree export --full | head -n 1"
    ended = subprocess.run(
        command, shell=True, env=os.environ | learned.environment, capture_output=True, timeout=60
    )
    assert (json.loads(ended.stdout)["id"], ended.stderr) == ("doc-0", b"")


def test_output_is_utf_8_in_any_locale(learned):
    command = [sys.executable, "-m", "topictree", "tree"]
    environment = os.environ | learned.environment | {"PYTHONIOENCODING": "latin-1"}
    assert "└─" in subprocess.check_output(command, env=environment).decode()


def test_trends_put_a_burst_first(shell):
    burst = [{"id": number, "text": SKY, "time": "2024-03-26"} for number in range(40)]
    shell.client.ingest([*DOCUMENTS, *burst])
    [sky] = shell.client.classify(SKY)
    heading, _, _, first, *_ = shell("trends --by day").stdout.splitlines()
    assert heading == "By day, from 2024-03-01 to 2024-03-26, which is only partly covered"
    assert first.split()[0] == str(sky.topic_id) and "█" in first
    found = shell.json(f"trends --by week --periods 2 --until 2024-03-18 --id {sky.topic_id}")
    assert [period["label"] for period in found["periods"]] == ["2024-03-04", "2024-03-11"]
    assert [trend["topic_id"] for trend in found["trends"]] == [sky.topic_id]
    assert shell.json("trends --themes --source food")["trends"][0]["theme_id"]


def test_watch_prints_events_as_they_come_until_interrupted(shell):
    shell("collection create")
    command = [sys.executable, "-m", "topictree", "watch", "--after", "0"]
    with subprocess.Popen(
        command,
        env=os.environ | shell.environment,
        stdout=subprocess.PIPE,
        text=True,
        # A run in the background hands down a disregard for Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shell.client.ingest(SKY)
        line = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    assert "was born under #1" in line and process.returncode == 0
