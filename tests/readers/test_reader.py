import io
import json
import os
import sys
import tracemalloc

import openpyxl
import pytest

from topictree.readers import Problem, Reader, ReadError, ReadOptions


def test_ids_stay_strings(read):
    spellings = ['"007"', "7", "7.0", "1.10", "12345678901234567890123"]
    content = "".join(f'{{"id": {spelling}, "text": ""}}\n' for spelling in spellings)
    ids = [id for id, _ in read("a.jsonl", content)]
    assert ids == ["007", "7", "7", "1.10", "12345678901234567890123"]


def test_an_overlapping_export_gives_shared_rows_the_same_ids(read):
    today = read("a.csv", "text,time\nink,2024-03-15\nink,2024-03-15\nold,2024-03-14\n")
    tomorrow = read("b.csv", "Time;Text\r\n16.03.2024;ink\r\n15.03.2024;ink\r\n15.03.2024;ink\r\n")
    assert len(set(today)) == 3
    assert tomorrow[1:] == today[:2]
    assert tomorrow[0] not in today


def test_several_text_fields_and_metadata(rows):
    ticket = {"subject": "Jam", "body": {"plain": "Tray 2"}, "level": 3, "tags": ["a"], "x": None}
    options = {"text_fields": ("subject", "body.plain")}
    [row] = rows("a.jsonl", json.dumps(ticket), **options)
    assert (row.text, row.metadata) == ("Jam\nTray 2", {})
    [row] = rows("a.jsonl", json.dumps(ticket), metadata_fields=("level", "tags", "x"), **options)
    assert row.metadata == {"level": "3", "tags": '["a"]'}


def test_all_other_fields_as_metadata_and_a_field_ignored(rows):
    [row] = rows("a.csv", "id,text,time\n1,ink,5 min\n", time_field="", metadata_fields=("*",))
    assert (row.time, row.metadata) == (None, {"time": "5 min"})


def test_tokens_and_counts(rows):
    content = '{"tokens": ["New York", "tax"]}\n{"counts": {"tax": 2}}\n{"counts": {"tax": -1}}\n'
    first, second, third = rows("a.jsonl", content)
    assert (first.text, first.tokens, second.counts) == (None, ["New York", "tax"], {"tax": 2})
    assert isinstance(third, Problem)


def test_plain_text_has_a_document_on_each_line(rows):
    found = rows("a.txt", "Hello, printer\n\n[urgent] no ink, no paper, no luck\n")
    assert [(row.line, row.text) for row in found] == [
        (1, "Hello, printer"),
        (3, "[urgent] no ink, no paper, no luck"),
    ]


def test_commas_stay_in_a_files_only_column(rows):
    found = rows("a.csv", 'text\nink, paper\n"two\nlines"\n')
    assert [row.text for row in found] == ["ink, paper", "two\nlines"]


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.csv", "id,text\n1,%s\n"), ("a.json", '[{"id": 1, "text": "%s"}]')],
)
def test_a_very_long_cell(read, name, layout):
    text = "paper " * 500_000 + "jam"
    assert read(name, layout % text) == [("1", text)]


def test_a_folder_gives_text_files_whole_and_data_files_by_row(save, tmp_path):
    save("bills/2.md", "Refund\n\nplease")
    save("bills/photo.pdf", b"%PDF-1.7")
    save("more.jsonl", '{"id": "row", "text": "ink"}')
    save(".DS_Store", b"\0\0")
    save("note.txt", "id,text")
    reader = Reader(tmp_path)
    letter, photo, row, note = reader
    assert (letter.id, letter.text) == ("bills/2.md", "Refund\n\nplease")
    assert "photo.pdf, line 1: the file is a PDF" in str(photo)
    assert (row.id, note.id) == ("row", "note.txt")
    assert reader.bytes_read == reader.total_bytes
    assert next(iter(Reader(tmp_path, ReadOptions(source_field="folder")))).source == "bills"


def test_ldac(save, rows):
    save("vocab.txt", "ink\npaper\n")
    found = rows("corpus.dat", "2 0:1 1:3\n0\n1 2:1\n2 0:1\nink\n")
    assert [row.counts for row in found[:2]] == [{"ink": 1, "paper": 3}, {}]
    assert [problem.line for problem in found[2:] if isinstance(problem, Problem)] == [3, 4, 5]


def test_uci(save, rows):
    vocabulary = save("vocab.shop.txt", "ink\r\npaper\r\n")
    content = "2\n2\n3\n1 1 4\n1 2 1\n2 2 5\n"
    expected = [("1", {"ink": 4, "paper": 1}), ("2", {"paper": 5})]
    for found in rows("docword.shop.txt", content), rows("a.txt", content, vocabulary=vocabulary):
        assert [(row.id, row.counts) for row in found] == expected
    with pytest.raises(ReadError, match=r"line 7: .*sorted"):
        rows("docword.shop.txt", content + "1 1 1\n")


def test_of_two_likely_sheets_the_user_chooses(read):
    book = openpyxl.Workbook()
    for sheet in book.active, book.create_sheet("April"):
        sheet.append(["id", "text"])
        sheet.append([sheet.title, "ink"])
    book.save(file := io.BytesIO())
    with pytest.raises(ReadError, match=r"--sheet.*'Sheet', 'April'"):
        read("a.xlsx", file.getvalue())
    assert read("a.xlsx", file.getvalue(), sheet="april") == [("April", "ink")]


def test_the_layout_tells_how_a_file_was_read(save):
    reader = Reader(save("a.csv", "ID;Body;Other\n1;ink;x\n"), ReadOptions(text_fields=("body",)))
    list(reader)
    assert reader.layout == {
        "format": "csv",
        "delimiter": "';'",
        "id": "ID",
        "text": "Body",
        "time": "(none)",
        "source": "(none)",
        "fields": "ID, Body, Other",
    }


@pytest.mark.parametrize("title", ["Ticket report\n\n", "sep=;\n", "# Exported, at noon\n"])
def test_a_table_with_no_suffix_is_found_below_its_title(read, title):
    assert read("export", f"{title}ID;Text\na;ink\n") == [("a", "ink")]


def test_a_source_is_the_same_however_its_accent_is_composed(rows):
    found = rows("a.csv", "text,source\nink,Caf\u00e9\nink,Cafe\u0301\n")
    assert [row.source for row in found] == ["Café", "Café"]


def test_prose_that_holds_a_field_name_is_not_a_table(read):
    lines = ["Where is my parcel", "source, please", "thanks, bye"]
    assert [text for _, text in read("a.txt", "\n".join(lines) + "\n")] == lines


@pytest.mark.parametrize("line", ['{"id": "a", "text": "ink"}', "ink"])
def test_a_row_from_a_pipe_does_not_wait_for_the_next(monkeypatch, line):
    output, input = os.pipe()
    with os.fdopen(output) as pipe, os.fdopen(input, "w") as producer:
        monkeypatch.setattr(sys, "stdin", pipe)
        print(line, file=producer, flush=True)
        assert next(iter(Reader("-"))).text == "ink"


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.csv", "text,time\nx,01/02/2024\n", "%s,13/02/2024\n", ""),
        ("a.jsonl", "", '{"text": "%s"}\n', ""),
        ("a.json", "[", '{"text": "%s"},', '"last"]'),
    ],
)
def test_memory_stays_flat(save, name, start, row, end):
    path = save(name, start + "".join(row % f"{'w' * 20_000}{n}" for n in range(1000)) + end)
    tracemalloc.start()
    try:
        assert sum(not isinstance(item, Problem) for item in Reader(path)) >= 1000
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2
