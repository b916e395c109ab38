"""Small files that are far larger once they are read."""

import gzip
import io
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet

MILLION = 1_000_000


def packed(start, piece, times, end=""):
    """A gzip file may have many members, so the piece is compressed only once."""
    first, middle, last = (gzip.compress(it.encode()) for it in (start, piece, end))
    return first + middle * times + last


def workbook(part, mark, piece, times):
    """A sound workbook, in whose `part` the piece is repeated before the mark."""
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["ink"])
    book.save(sound := io.BytesIO())
    with zipfile.ZipFile(sound, "a") as archive:
        if "xl/sharedStrings.xml" not in archive.namelist():
            archive.writestr("xl/sharedStrings.xml", "<sst></sst>")
    changed = io.BytesIO()
    with (
        zipfile.ZipFile(sound) as source,
        zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            with target.open(name, "w") as file:
                content = source.read(name)
                place = content.index(mark.encode()) if name == part else 0
                file.write(content[:place])
                for _ in range(times * (name == part)):
                    file.write(piece.encode())
                file.write(content[place:])
    return changed.getvalue()


def parquet_with_a_long_list():
    nothing = pyarrow.ListArray.from_arrays([0, 10 * MILLION], pyarrow.nulls(10 * MILLION))
    pyarrow.parquet.write_table(
        pyarrow.table({"text": ["ink"], "x": nothing}), file := io.BytesIO()
    )
    return file.getvalue()


def mail_with_an_attachment(megabytes):
    return packed(
        "From: a@example.com\nSubject: ink\nContent-Type: multipart/mixed; boundary=b\n\n"
        "--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n",
        ("QUJD" * 25 + "\n") * 10_000,
        megabytes,
        "--b\n\nis low\n--b--\n",
    )


def refused():
    """Each name with the content, and words from its refusal."""
    sheet, values = "xl/worksheets/sheet1.xml", "500,000 cells, values or lines"
    objects, wide = "{}," * MILLION, "w" * MILLION
    return {
        "texts.xlsx": (
            workbook("xl/sharedStrings.xml", "</sst>", f"<si><t>{wide}</t></si>", 30),
            "100 times its size",
        ),
        "cells.xlsx": (workbook(sheet, "</row>", "<c/>" * MILLION, 3), "is too long"),
        "list.parquet": (parquet_with_a_long_list(), "100 times the size"),
        "unused.jsonl.gz": (packed('{"text": "ink", "x": [', objects, 20, "{}]}\n"), values),
        "shorter.jsonl.gz": (packed('{"text": "ink", "x": [', objects, 5, "{}]}\n"), values),
        "unused.json.gz": (packed('[{"text": "ink", "x": [', objects, 20, "{}]}]"), values),
        "wrapped.json.gz": (packed('{"rows": [', objects, 20, "{}]}"), "with --rows"),
        "commas.csv.gz": (packed("id,text\n", "," * MILLION, 50), values),
        "cells.csv.gz": (packed("id,text\n", "ab," * MILLION, 5), values),
        "endless.txt.gz": (packed("", wide, 5000), "longer than"),
        "blank.txt.gz": (packed("", " " * MILLION, 5000), "blank characters"),
        "unnamed.jsonl.gz": (packed("", f'{{"x": [{"{}," * 200_000}0]}}\n', 2000), "no field"),
        "lines.eml.gz": (packed("Subject: ink\n\n", "ab\n" * MILLION, 5), values),
    }
