"""A small file cannot take much memory, and what people really bring is read."""

import hashlib
import json
import random
import subprocess
import sys
import tracemalloc
import zipfile
from email.message import EmailMessage

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tests.support import bombs
from topictree.readers import Reader, ReadError, limits, streams
from topictree.readers.ids import RowIds

CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (450 << 20,) * 2);"
    "from topictree.cli import main; main()"
)


@pytest.fixture
def short_rows(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 2000)
    monkeypatch.setattr(streams, "_PIECE_CHARACTERS", 7)


def test_ingest_under_a_cap_on_memory(save, tmp_path, monkeypatch):
    monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")  # Others reserve a gigabyte.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    causes = {save(name, content): cause for name, (content, cause) in bombs.refused().items()}
    letter = save("attached.eml.gz", bombs.mail_with_an_attachment(70))
    words = ["ingest", "--store", tmp_path / "store.db", "--json", *causes, letter]
    done = subprocess.run([sys.executable, "-c", CAPPED, *words], capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    for path, cause in causes.items():
        assert any(str(path) in line and cause in line for line in done.stderr.splitlines()), path
    assert str(letter) not in done.stderr and "added" in done.stdout


def test_a_long_cell_is_hashed_in_little_memory_and_as_a_short_one_is():
    cell = "".join(random.Random(0).choices(["ab", "c", " ", "\n", "\u00a0 "], k=1_000_000))
    row = f"text\x1f{' '.join(cell.split())}".encode()
    tracemalloc.start()
    found = RowIds().next_id({"text": cell})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == f"{hashlib.blake2b(row, digest_size=10).hexdigest()}-1"
    assert peak < 5 * len(cell)


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_in_an_object_may_be_longer_than_a_row(read, short_rows, indent):
    tickets = [{"id": str(number), "text": f"ink {number}"} for number in range(300)]
    for digits in range(1, 30):  # So that a number is cut at each place.
        wrapper = {"tags": ["a"], "none": [], "page": {"n": 1}, "rows": tickets}
        content = json.dumps(wrapper | {"x" * digits: 123456789.25e30}, indent=indent)
        assert read("a.json", content) == [(it["id"], it["text"]) for it in tickets]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ('"text": "ink", "rows": [%s]', "longer than"),
        ('"rows": [%s], "more": [{"text": "lid"}]', "--rows rows or --rows more"),
        ('"pages": [{"rows": [%s]}]', "longer than"),
        ('"rows": [%s], 7', "not valid JSON"),
    ],
)
def test_a_long_object_that_is_no_wrapper_is_refused(read, short_rows, members, cause):
    rows = ", ".join(['{"text": "ink"}'] * 600)
    with pytest.raises(ReadError, match=cause):
        read("a.json", "{" + members % rows + "}", format="json")


def test_attachments_at_any_depth_do_not_count(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 2000)
    inner, outer = EmailMessage(), EmailMessage()
    inner.set_content("forwarded")
    inner.add_attachment(bytes(100_000), "image", "png", disposition="inline")
    outer["Subject"] = "ink"
    outer.set_content("above")
    outer.add_attachment("log\n--\n" * 1000, filename="log.txt")
    outer.add_attachment(inner, disposition="inline")
    outer.add_attachment("below", disposition="inline")
    assert read("a.eml", outer.as_bytes())[0][1] == "ink\nabove\n\nforwarded\n\nbelow"


def test_an_open_quote_holds_few_lines(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_VALUES", 50)
    found = read("a.csv", 'id,text\na,"ink\n' + "\n" * 100 + 'b,"lid"\nc' + "," * 60 + "\nd,jam\n")
    assert [first for first, _ in found] == [2, "b", 104, "d"]


def test_a_text_that_cells_share_counts_for_each(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 20_000)
    long = random.Random(0).randbytes(4000).hex()
    rows = [["text", "a", "b"], [long] * 3, ["ink", long, None]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    table = pyarrow.Table.from_pylist([dict(zip(rows[0], it, strict=True)) for it in rows[1:]])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    for name in "a.xlsx", "a.parquet":
        refused, kept = Reader(tmp_path / name)
        assert refused.message == limits.TOO_LONG and kept.text == "ink"


def test_archives_that_could_unpack_without_end_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bzip2.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "ink")
    with zipfile.ZipFile(tmp_path / "inner", "w") as archive:
        archive.writestr("a.txt", "ink")
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as archive:
        archive.write(tmp_path / "inner", "inner")
    for name in "bzip2.zip", "outer.zip":
        with pytest.raises(ReadError, match="unpack it"):
            list(Reader(tmp_path / name))
