"""Exports as particular programs write them."""

import csv
import io
import json
import subprocess
import sys
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from topictree.readers import ReadError


def as_csv(*table):
    csv.writer(file := io.StringIO()).writerows(table)
    return file.getvalue()


def as_workbook(*table):
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


NAMES = ["RecordedDate", "ResponseId", "Q1"]
WORDING = ["Recorded Date", "Response ID", "What should change?"]
IMPORT_IDS = ['{"ImportId":"recordedDate","timeZone":"America/Denver"}', '{"ImportId":"_id"}', ""]
ANSWER = ["2024-03-05 10:00:00", "R_1", "Warmer soup"]


@pytest.mark.parametrize(
    ("content", "question", "hour"),
    [
        (as_csv(NAMES, WORDING, IMPORT_IDS, ANSWER), "Q1", 17),
        (as_csv(NAMES, WORDING, IMPORT_IDS, ANSWER), WORDING[2], 17),
        (as_csv(NAMES, WORDING, IMPORT_IDS, ANSWER, NAMES, WORDING, IMPORT_IDS), "Q1", 17),
        (as_csv(NAMES, WORDING, ANSWER), "Q1", 10),
        (as_workbook(NAMES, WORDING, ANSWER), "Q1", 10),
    ],
    ids=["csv", "by wording", "joined", "two rows", "workbook"],
)
def test_the_further_header_rows_of_qualtrics_are_no_answers(rows, content, question, hour):
    options = {"id_field": "ResponseId", "text_fields": (question,), "time_field": "RecordedDate"}
    [row] = rows("survey", content, **options)
    assert (row.id, row.text) == ("R_1", "Warmer soup")
    assert row.time == datetime(2024, 3, 5, hour, tzinfo=UTC)


def test_the_repeated_columns_of_jira_are_joined(rows):
    content = as_csv(
        ["Summary", "Labels", "Labels", "Comment", "Comment", "Watchers", "Watchers"],
        ["Jam", "office", "ink", "09/Jan/24 3:04 PM;5570:ab-12;Seen; twice", "Mended", "a", "b"],
        ["Lid", "", "desk", "", "Glued", "", ""],
    )
    found = rows("a.csv", content, text_fields=("Summary", "Comment"), metadata_fields=("Labels",))
    assert [(row.text, row.metadata) for row in found] == [
        ("Jam\nSeen; twice\nMended", {"Labels": "office, ink"}),
        ("Lid\nGlued", {"Labels": "desk"}),
    ]


def test_jiras_json_with_rich_text_and_comments(read):
    def rich(*paragraphs):
        blocks = [{"type": "paragraph", "content": [{"text": text}]} for text in paragraphs]
        return {"type": "doc", "version": 1, "content": blocks}

    fields = {"description": rich("Tray", "two"), "comment": {"comments": [{"body": rich("Seen")}]}}
    content = json.dumps({"total": 1, "issues": [{"key": "OPS-1", "fields": fields}]})
    texts = ("fields.description", "fields.comment.comments.body")
    assert read("a.json", content, id_field="key", text_fields=texts) == [
        ("OPS-1", "Tray\ntwo\nSeen")
    ]


@pytest.mark.parametrize("write", [as_csv, as_workbook])
def test_a_spreadsheets_errors_are_empty_cells(rows, write):
    content = write(
        ["id", "text", "time", "source"],
        ["#N/A", "ink", "#VALUE!", "#REF!"],
        ["#N/A", "lid", "#DIV/0!", "#NV"],
        ["#7", "#NAME?", None, "#HELP!"],
    )
    first, second, third = rows("export", content)
    assert first.id != second.id and "#" not in first.id
    assert (first.time, first.source, second.time, second.source) == (None, "", None, "")
    assert (third.id, third.text, third.source) == ("#7", "", "#HELP!")


def test_single_quotes_get_their_option_suggested(read):
    content, columns = "a;No ink\nb;'Rain; then sun'\nc;Ann's lid\n", ("id", "text")
    assert """--quote "'\"""" in read("a.csv", content, columns=columns)[1][1]
    assert read("a.csv", content, columns=columns, quote="'")[1] == ("b", "Rain; then sun")
    with pytest.raises(ReadError, match="single quotes"):
        read("a.csv", "'id','text'\n'a','ink'\n")


@pytest.mark.parametrize(
    ("written", "meant"),
    [("1001.0 1002 007.0 v1.0", "1001 1002 007.0 v1.0"), ("1 1.0 1.1 2.0", "1 1.0 1.1 2.0")],
)
def test_whole_ids_lose_their_point_unless_others_have_fractions(read, written, meant):
    content = as_csv(["id", "text"], *([id, "ink"] for id in written.split()))
    assert [id for id, _ in read("a.csv", content)] == meant.split()


def test_parquets_nanoseconds_need_no_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("raise ImportError")
    moment, kind = 1709294400_000001_999, pa.timestamp("ns", "UTC")
    columns = {
        "text": ["ink"],
        "time": pa.array([moment], kind),
        "took": pa.array([1], pa.duration("ns")),
        "clock": pa.array([1], pa.time64("ns")),
        "events": pa.array([[{"at": moment}]], pa.list_(pa.struct({"at": kind}))),
        "seen": pa.array([[("ann", moment)]], pa.map_(pa.string(), kind)),
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    program = "from topictree.readers import Reader; print(*[r.time for r in Reader('a.parquet')])"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"2024-03-01 12:00:00.000001+00:00", done.stderr
