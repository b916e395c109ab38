"""A structured or binary file is read as what it is, or refused. It is never taken for lines."""

import io
import json
import pickle
import random
import zipfile

import pytest

from topictree.readers import Reader, ReadError, ReadOptions

TWEETS = [{"tweet": {"id": str(id), "full_text": text}} for id, text in enumerate(["ink", "lid"])]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "script", ["window.YTD.tweets.part0 = %s", "const data=%s;\n", "export default %s", "show(%s);"]
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_inside_javascript(read, script, indent):
    content = script % json.dumps(TWEETS, indent=indent)
    found = read("tweets.js", content, id_field="tweet.id", text_fields=("tweet.full_text",))
    assert found == [("0", "ink"), ("1", "lid")]
    with pytest.raises(ReadError, match=r"as in --text tweet\.full_text"):
        read("tweets.js", content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<?xml version="1.0"?>\n<a>ink</a>', "XML"),
        ('<tickets>\n  <ticket id="1">ink</ticket>\n</tickets>', "XML"),
        ("<!DOCTYPE html>\n<p>ink", "a web page"),
        ("tickets:\n  - id: 1\n    text: ink\n", "YAML"),
        ('[[ticket]]\ntext = "ink"\n', "TOML"),
        ("INSERT INTO tickets VALUES (1, 'ink');\n", "SQL"),
        ("| id | body |\n|---|---|\n| 1 | ink |\n", "a table drawn in text"),
        (" id | body\n----+-----\n  1 | ink\n", "a table drawn in text"),
        ("{'id': 1, 'text': 'ink'}\n", "Python's printout"),
        ('[1, "ink"]\n[2, "lid"]\n', "JSON arrays"),
        ("BEGIN:VCALENDAR\nSUMMARY:ink\n", "a calendar"),
        ("TY  - JOUR\nTI  - Ink\n", "a bibliography"),
        ("1\n00:00:01,000 --> 00:00:02,000\nInk!\n", "subtitles"),
        ("% Tickets\n@RELATION tickets\n", "ARFF"),
        ("{\\rtf1\\ansi ink}", "RTF"),
        (b"SQLite format 3\0\x10\0", "SQLite"),
        (b"ARROW1\0\0", "Arrow"),
        (b"!BDN\x12", "Outlook"),
        (pickle.dumps(["ink"]), "a pickle"),
        (random.Random(0).randbytes(3000), "binary data"),
        (b"\0" * 3000, "binary data"),
        ("ink\nlid\n".encode("utf-16-be"), "--encoding utf-16"),
        (zipped({"word/document.xml": "", "[Content_Types].xml": ""}), "a Word document"),
        (zipped({"a.csv": "", "b.csv": ""}), "an archive; unpack it"),
        ("Sport\tThe club wins the final\nArts\tNew pictures\nSport\tA draw\n", "--columns"),
        ("When,What should we change here?\n1,Soup\n2,Queues\n", "'What should we change here"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_it_is_refused_with_its_cause_whatever_its_name(read, content, cause):
    with pytest.raises(ReadError, match=cause):
        read("export.txt", content)


def test_the_suffix_is_enough_and_the_option_overrules_it(read):
    with pytest.raises(ReadError, match=r"YAML.*--format text"):
        read("a.yml", "ink: low\n")
    assert [text for _, text in read("a.yml", "ink: low\n", format="text")] == ["ink: low"]


@pytest.mark.parametrize(
    "lines",
    [
        ["<p><b>Ink</b> is low</p>", "<p>Lid</p>"],
        ["<Delete> does nothing", "<Tab> too"],
        ["- ink: low", "- lid: broken"],
        ["x = [1, 2] fails", "so does y"],
        ["[bug] ink is low", "[idea] a lid"],
        [
            "The ink ran out today, sadly",
            "The lid broke again today, too",
            "It is all so slow, no?",
        ],
        ["A stray \x00 in a line", "\x1b[31mred\x1b[0m \x1b[1mbold\x1b[0m"],
    ],
)
def test_lines_with_a_little_structure_are_still_lines(read, lines):
    assert [text for _, text in read("a.txt", "\n".join(lines))] == lines


def test_an_archive_of_one_file_is_that_file(read):
    content = zipped({"Survey/a.csv": "id,text\n1,ink\n", "__MACOSX/._a.csv": "x"})
    assert read("Survey.zip", content) == [("1", "ink")]


def test_tables_in_a_folder_are_read_as_if_named_one_by_one(save, tmp_path):
    files = [save(f"{n}.txt", f"No\tTitle\n{n}1\tSoil\n{n}2\tIce\n") for n in (1, 2)]
    options = ReadOptions(id_field="No", text_fields=("Title",))
    found = list(Reader(tmp_path, options))
    assert len(found) == 4 and found == [row for file in files for row in Reader(file, options)]
    assert ["--text Title" in problem.message for problem in Reader(tmp_path)] == [True, True]


def test_in_a_folder_the_content_tells_data_from_a_document(save, tmp_path):
    save("1.log", '{"id": "a", "text": "ink"}\n{"id": "b", "text": "lid"}\n')
    save("2.html", "<!DOCTYPE html>\n<p>ink</p>")
    save("3.txt", "Dear Ann,\nthe ink ran out,\nthe lid broke,\nBob")
    save("4.bin", bytes(range(256)))
    *documents, binary = Reader(tmp_path)
    assert [row.id for row in documents] == ["a", "b", "2.html", "3.txt"]
    assert "binary data" in binary.message
