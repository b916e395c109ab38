"""A bad row costs only itself, and a file that would need a guess gets a message."""

import gzip
import sys
import tarfile

import pytest

from topictree.readers import Reader, ReadError, limits, streams


def summary(outcomes):
    return [first for first, _ in outcomes]


def test_surplus_and_missing_cells_are_reported_with_their_line(read):
    outcomes = read("a.csv", 'id,text,x\na,"one\ntwo",\nb,too,many,cells\nfooter\nc,short\n')
    assert summary(outcomes) == ["a", 4, 5, "c"]
    assert "4 cells and the header 3" in outcomes[1][1]


def test_a_row_of_totals_is_not_a_document(read):
    assert summary(read("a.csv", "id,text,cost\na,ink,3\nTotal,,3\nb,lid,1")) == ["a", 3, "b"]


@pytest.mark.parametrize("last", ["d,four", 'd,"four,\nand more"'])
def test_an_unclosed_quote_costs_one_row(read, last):
    outcomes = read("a.csv", f'id,text\na,one\nb,"two\nc,three\n{last}\ne,five\n')
    assert summary(outcomes) == ["a", 3, "c", "d", "e"]
    assert "not closed" in outcomes[1][1]


def test_quotes_are_text_in_tsv_that_was_written_without_quoting(read):
    outcomes = read("a.tsv", 'id\ttext\na\t"Help" she said\nb\t"open\nc\t5" disk\n')
    assert outcomes == [("a", "Help she said"), ("b", '"open'), ("c", '5" disk')]


def test_bad_json_lines_are_reported_and_the_rest_go_on(read):
    content = '{"id": "cut\n{"id":"a","text":"x"}\n7\n{"id":"b"}\n{"id":[1],"text":""}\n'
    content += "[" * 100_000 + '\n{"id":"c","text":"x","time":"soon"}\n{"id":"d","text":null}\n'
    assert summary(read("a.jsonl", content)) == [1, "a", 3, 4, 5, 6, 7, "d"]


def test_a_broken_array_gives_its_sound_start_and_the_line(save):
    rows = iter(Reader(save("a.json", '[\n{"id": "a", "text": "x"},\n{"id": b}\n]')))
    assert next(rows).id == "a"
    with pytest.raises(ReadError, match=r"a\.json: line 3: not valid JSON"):
        next(rows)


def test_prose_that_starts_like_a_comment_is_still_prose(read):
    outcomes = read("a.txt", "# Notes\n[urgent] no ink\n")
    assert [text for _, text in outcomes] == ["# Notes", "[urgent] no ink"]


def test_text_in_another_encoding_names_the_option(read):
    outcomes = read("a.csv", "id,text\na,café\nb,tea\n".encode("cp1252"))
    assert summary(outcomes) == [2, "b"]
    assert "--encoding cp1252" in outcomes[0][1]


def test_an_archive_or_an_image_is_called_what_it_is(save, read, tmp_path):
    with tarfile.open(tmp_path / "mail.tgz", "w:gz") as archive:
        archive.add(save("a.txt", "ink"), "a.txt")
    with pytest.raises(ReadError, match="an archive; unpack it"):
        list(Reader(tmp_path / "mail.tgz"))
    with pytest.raises(ReadError, match="an image"):
        read("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")


def test_half_an_emoji_does_not_cost_the_row(read):
    assert read("a.jsonl", '{"id": 1, "text": "cut \\ud83d"}') == [("1", "cut \ufffd")]


def test_an_id_that_a_spreadsheet_rounded_is_refused(read):
    [(line, message)] = read("a.csv", "id,text\n1.23457E+11,ink\n")
    assert line == 2
    assert "rounded" in message


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_row_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 100)
    monkeypatch.setattr(streams, "_PIECE_CHARACTERS", 40)
    start, row = ("\n", '{"id":"%s","text":"%s"}\n') if "json" in name else ("id,text\n", "%s,%s\n")
    content = start + row % ("a", "x") + row % ("b", "x" * 200) + row % ("c", "x" * 60)
    assert summary(read(name, content)) == ["a", 3, "c"]


def test_an_endless_json_value_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 100)
    with pytest.raises(ReadError, match="longer than"):
        read("a.json", '[{"text": "' + "x\n" * 1000)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "Title\nNo,Subject,Body\n1,a,b\n", {}, "'No', 'Subject', 'Body'.*--text Subject"),
        ("a.csv", "No;Body;\n1;a, b;\n2;c;\n", {}, "'No', 'Body'.*--text Body"),
        ("a.csv", "No;Body\n" + '1;"Hi,\nink, please"\n' * 20, {}, "'No', 'Body'"),
        ("a", '```json\n[\n{"text": "x"},\n{"text": "y"}]\n```\n', {}, "a code fence"),
        ("a", '// tickets\n[{"text": "x"}]\n', {}, "JSON with comments"),
        ("a.jsonl", '{"id": 1, "body": "x"}\n', {}, "'id', 'body'.*--text body"),
        ("a.txt", "no,body\n1,ink\n2,toner\n", {}, "'no', 'body'"),
        ("a.csv", "id,text\n1,a\n", {"time_field": "when"}, "no field 'when'.*'id', 'text'"),
        ("a.jsonl", '{"text": "x"}\n', {"metadata_fields": ("tag",)}, "no field 'tag'"),
        ("a.csv", "text,Text\na,b\n", {}, "2 columns are called"),
        ("a.csv", "id,text\n1,a\n".encode("utf-16-le"), {}, "--encoding utf-16-le"),
        ("a.csv", "id,text\n1,a\n", {"date_language": "tlh"}, "takes one of .* hr "),
        ("a.csv", "Review ID,Review Version,Said\nab1,1.2,No ink\n", {}, "as in --text Said\\."),
        ("a.json", '[{"reviewVersion": "1.2", "content": "No ink"}]', {}, "in --text content\\."),
        ("a.xls", "<html><table><tr><td>ink", {"text_fields": ("a",)}, r"save it as \.xlsx"),
        ("a.xls", "MIME-Version: 1.0\n\n<table>", {}, r"save it as \.xlsx"),
        ("a.xml", '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">', {}, "xlsx"),
        ("a.csv", "id,text\n1,a\n", {"encoding": "utf-99"}, "not a known encoding"),
        ("a.csv", "id,text\n1,a\n", {"delimiter": "::"}, "one character"),
        ("a.csv", "id,text\n1,a\n", {"time_zone": "Mars/Base"}, "not a time zone"),
        ("a.csv.gz", gzip.compress(b"id,text\n" * 99, mtime=0)[:-9], {}, "cut short"),
        ("a.json", '// tickets\n[{"text": "x"}]\n', {}, "line 1: JSON has no comments"),
        ("a.json", '[{"text": "x"},', {}, "ends inside"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", {}, r"save it as \.xlsx"),
        ("a.xlsx", b"PK\x03\x04 damaged", {}, "not a readable Excel"),
        ("a.parquet", b"PAR1\x15 damaged", {}, "not a readable Parquet"),
        ("a.ldac", "1 0:1\n", {}, "--vocabulary"),
    ],
)
def test_the_message_names_the_file_and_the_cause(read, name, content, options, message):
    with pytest.raises(ReadError, match=f"{name}: .*{message}"):
        read(name, content, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ReadError, match=r"nowhere\.csv: No such file"):
        Reader(tmp_path / "nowhere.csv")


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.xlsx", "openpyxl", "excel"), ("a.parquet", "pyarrow.parquet", "parquet")],
)
def test_a_missing_extra_names_the_command(read, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ReadError, match=rf'pip install "\.\[{extra}\]"'):
        read(name, b"")
