import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import click

from tests.client.corpus import BREAD, DOCUMENTS, SKY
from topictree.cli.files import Feed
from topictree.cli.progress import Progress
from topictree.readers import ReadOptions

LINES = "".join(f"{json.dumps(document, default=str)}\n" for document in DOCUMENTS)
NOTHING = dict.fromkeys(["added", "unchanged", "replaced", "updated", "refused"], 0)


def test_a_file_a_pipe_and_python_learn_the_same(shell, learned):
    Path("a.jsonl.gz").write_bytes(gzip.compress(LINES.encode()))
    assert shell.json("ingest a.jsonl.gz") == NOTHING | {"added": 600}
    assert shell.json("ingest -", input=LINES) == NOTHING | {"unchanged": 600}
    assert shell.json("stats")["digest"] == learned.json("stats")["digest"]


def test_the_summary_counts_each_outcome_and_refusals_name_their_lines(shell):
    shell.client.ingest({"id": name, "text": SKY} for name in "ab")
    rows = ["id,text", f"a,{SKY}", f"b,{BREAD}", "c,the of and", "d,too,many", f"{'e' * 600},comet"]
    Path("a.csv").write_text("\n".join(rows))
    result = shell("ingest a.csv", status=1)
    assert result.stdout.endswith(" s: 1 added, 1 unchanged, 1 replaced, 2 refused\n")
    surplus, long_id, wordless = result.stderr.splitlines()
    assert surplus.startswith("a.csv, line 5: ") and long_id.startswith("a.csv, line 6, id ")
    assert wordless.startswith("1 document had no usable words")


def test_options_name_the_fields(shell):
    Path("a.txt").write_text("007|Comet|seen|03/04/2024 10:00|web|high|x", encoding="utf-16")
    shell(
        "ingest a.txt --format csv --delimiter '|' --quote '' --encoding utf-16"
        " --columns key,subject,body,opened,channel,priority,other --id key --text subject"
        " --text body --time opened --date-order dmy --time-zone Europe/Paris --source channel"
        " --metadata priority"
    )
    stored = shell.json("path 007 --full")
    assert stored["excerpt"].split() == ["Comet", "seen"]
    assert (stored["time"], stored["source"]) == ("2024-04-03T08:00:00Z", "web")
    assert stored["metadata"] == {"priority": "high"}


def test_tokens_and_counts_are_sent_as_they_are(shell):
    lines = '{"id": "a", "tokens": ["C", "42"]}\n{"id": "b", "counts": {"42": 3}}'
    assert [one["word_count"] for one in shell.objects("ingest - --each --full", input=lines)] == [
        2,
        3,
    ]


def test_a_dry_run_shows_the_first_rows_and_opens_nothing(shell):
    Path("a.jsonl").write_text(LINES)
    shown = shell("ingest a.jsonl --dry-run --store new.db").stdout
    assert "doc-4" in shown and "doc-5" not in shown
    [file] = shell.json("ingest a.jsonl --dry-run --store new.db")["files"]
    assert file["rows"][1]["time"] == "2024-03-01T01:00:00Z"
    assert not Path("new.db").exists()


def test_a_column_of_times_that_is_passed_over_is_pointed_out(shell):
    Path("a.csv").write_text("Sentiment,Created At,text\nglad,2024-03-01,comet orbit")
    for options in "--dry-run", "":
        assert '--time "Created At"' in shell(f"ingest a.csv {options}").stderr
    for options in "--time ''", "--time created_at":
        assert "--time" not in shell(f"ingest a.csv --dry-run {options}").stderr


def test_a_column_of_ids_that_is_passed_over_is_pointed_out(shell):
    Path("a.csv").write_text("Customer ID,Ticket ID,text\n7,T-1,comet orbit")
    for options in "--dry-run", "":
        assert '--id "Ticket ID"' in shell(f"ingest a.csv {options}").stderr
    for options in "--id ''", "--id ticket_id":
        assert "--id" not in shell(f"ingest a.csv --dry-run {options}").stderr


def test_a_file_that_cannot_be_read_is_explained_and_makes_no_store(shell):
    Path("a.csv").write_text("subject,details\ncomet,orbit")
    for name, cause in ("a.csv", "details"), ("absent.csv", "No such file"):
        result = shell(f"ingest {name} --store new.db", status=1)
        [line] = result.stderr.splitlines()
        assert line.startswith(f"Error: {name}") and cause in line and not result.stdout
    assert not Path("new.db").exists()


def test_each_row_of_an_open_pipe_is_answered_before_the_next(shell):
    command = [sys.executable, "-m", "topictree", "ingest", "-", "--each", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | shell.environment, **pipes) as process:
        for name in "ab":
            print(json.dumps({"id": name, "text": SKY}), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["id"], answer["status"], len(answer["path"])) == (name, "added", 2)
    assert process.returncode == 0


def test_progress_goes_to_standard_error(capsys, monkeypatch):
    monkeypatch.setattr("topictree.cli.progress._LOG_SECONDS", 0)
    with Progress(lambda _: 0.5) as progress:
        progress.advance()
    out, err = capsys.readouterr()
    assert not out and err.startswith(" 50%  1 document")


def test_progress_goes_by_the_answers_however_far_reading_runs_ahead(shell):
    Path("a.jsonl").write_text(LINES)
    with click.Context(click.Command("ingest")):
        feed = Feed(["a.jsonl"], ReadOptions())
        answers = feed.answers(lambda documents: iter(shell.client.ingest(list(documents))))
        shown = [feed.fraction_done(count) for count, _ in enumerate(answers, 1)]
    assert (shown[149], shown[-1]) == (0.25, 1)


def test_a_hint_from_the_engine_is_shown_once(shell, monkeypatch):
    monkeypatch.setattr("topictree.text.Tokenizer.hints", lambda *_: ["add an extra"])
    assert shell("ingest - --store a.db", input=LINES).stderr == "Warning: add an extra\n"


def test_delete_and_refine(shell):
    shell.client.ingest(DOCUMENTS[:32])
    assert shell.json("refine --passes 2") == {"steps": 4}
    assert shell("refine --steps 1").stdout == "Refined for 1 step\n"
    result = shell("delete doc-1 absent")
    assert result.stdout == "Deleted 1 document\n" and "absent" in result.stderr
    assert shell.json("delete doc-1 doc-2") == {"deleted": [False, True]}
