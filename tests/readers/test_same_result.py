"""One set of tickets, saved in every way that people and programs save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
from datetime import UTC, datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

HEADER = ["id", "text", "time", "source"]
TICKETS = [
    ["007", "Printer jams, again; why?", datetime(2024, 1, 2, 9, 0, tzinfo=UTC), "mail"],
    ["8", 'The café said "no"', datetime(2024, 3, 15, 10, 30, tzinfo=UTC), "web"],
    ["9", "Two\nlines", datetime(2024, 4, 5, 18, 45, tzinfo=UTC), ""],
]


def table(header=HEADER, time="%Y-%m-%dT%H:%M:%SZ", order=slice(None), **dialect):
    file = io.StringIO()
    cells = [[id, text, moment.strftime(time), source] for id, text, moment, source in TICKETS]
    writer = csv.writer(file, **{"lineterminator": "\n", **dialect})
    writer.writerows(row[order] for row in [header, *cells] if row)
    return file.getvalue()


def objects(header=HEADER):
    return [
        dict(zip(header, [*row[:2], row[2].isoformat(), row[3]], strict=True)) for row in TICKETS
    ]


def lines(header=HEADER):
    return "".join(json.dumps(ticket) + "\n" for ticket in objects(header))


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes about this export"])
    sheet = book.create_sheet("Tickets")
    for row in (["Tickets, first quarter"], [], [None, "ID", "Text", "Time", "Source"]):
        sheet.append(row)
    for id, text, moment, source in TICKETS:
        sheet.append([None, int(id), text, moment.replace(tzinfo=None), source or None])
    sheet["B4"].number_format = "000"
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet():
    columns = dict(zip(HEADER, zip(*TICKETS, strict=True), strict=True))
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO())
    return file.getvalue()


FILES = {
    "clean.csv": table(),
    "mark.csv": "\ufeff" + table(quoting=csv.QUOTE_ALL),
    **{
        f"{it}.csv": ("\ufeff" + table()).encode(it)
        for it in ("utf-16-le", "utf-16-be", "utf-32-le")
    },
    "utf-16.jsonl.gz": gzip.compress(lines().encode("utf-16")),
    "encoded-twice.csv": table().encode().decode("cp1252"),
    "pandas.csv": ","
    + table().replace("\n007", "\n0,007").replace("\n8", "\n1,8").replace("\n9", "\n2,9"),
    "footer.csv": table() + '\n\n"Open tickets"\nPrinted by Ann,,,\n',
    "total.csv": table() + "Total,,,3\n",
    "nested.json": json.dumps({"users": [{"id": 1}], "data": {"page": 1, "tickets": objects()}}),
    "keyed.json": json.dumps(dict(enumerate(objects()))),
    "crlf.csv": table().replace("\n", "\r\n"),
    "cr.csv": table().replace("\n", "\r"),
    "no-last-newline.csv": table().rstrip(),
    "semicolons.csv": table(delimiter=";"),
    "sep-line.csv": "sep=;\n" + table(delimiter=";"),
    "pipes.csv": table(delimiter="|"),
    "tabs.tsv": table(delimiter="\t"),
    "tabs.txt": table(delimiter="\t"),
    "HEADER-CASE.CSV": table([" ID", "Text ", "TIME", "Source"]),
    "reversed.csv": table(order=slice(None, None, -1)),
    "blank-rows.csv": "\n,,,\n" + table().replace("mail\n", "mail\n\n,,,\n  \n") + "\n\n",
    "title.csv": "Tickets, by text\nExported;2024\n\n" + table(),
    "trailing-delimiters.csv": table(lineterminator=",,\n"),
    "header-again.csv": table().replace("mail\n", "mail\n\ufeffid,text,time,source\n"),
    "day-first.csv": table(time="%d/%m/%Y %H:%M"),
    "month-first.csv": table(time="%m/%d/%y %I:%M %p"),
    "month-names.csv": table(time="%a, %d %b %Y %H:%M:%S GMT"),
    "clean.jsonl": lines(),
    "mark-and-gaps.ndjson": "\ufeff\r\n" + lines().replace("\n", "\r\n\r\n"),
    "key-case.jsonl": lines(["ID", "Text", "Time", "SOURCE"]),
    "lines.json": lines(),
    "array.json": json.dumps(objects()),
    "array.jsonl": json.dumps(objects(), indent=2),
    "objects.json": "\n".join(json.dumps(ticket, indent=2) for ticket in objects()),
    "wrapped.json": json.dumps({"count": 3, "tickets": objects()}),
    "gzip.csv.gz": gzip.compress(table().encode()),
    "bzip2.jsonl.bz2": bz2.compress(lines().encode()),
    "xz.json.xz": lzma.compress(json.dumps(objects()).encode()),
    "no-suffix": gzip.compress(lines().encode()),
    "book.xlsx": workbook(),
    "table.parquet": parquet(),
    "table.parquet.gz": gzip.compress(parquet()),
}


def cells(rows):
    return [[row.id, row.text, row.time, row.source] for row in rows]


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_rows(rows, name):
    assert cells(rows(name, FILES[name])) == TICKETS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (table().encode("cp1252"), {"encoding": "cp1252"}),
        (table(delimiter="\t").encode("utf-16"), {"encoding": "utf-16"}),
        (table().encode("utf-8-sig"), {"encoding": "cp1252"}),
        (table(delimiter="~"), {"delimiter": "~"}),
        (table(delimiter="\t"), {"delimiter": "\\t"}),
        (table(quotechar="'"), {"quote": "'"}),
        (table(header=None, delimiter=";"), {"columns": tuple(HEADER)}),
        (
            table(["Ticket No", "Body", "Created At", "Queue"]),
            {
                "id_field": "ticket_no",
                "text_fields": ("body",),
                "time_field": "created-at",
                "source_field": "queue",
            },
        ),
    ],
    ids=["cp1252", "utf-16", "mark", "tilde", "tab", "quote", "columns", "names"],
)
def test_options_settle_the_rest(rows, content, options):
    assert cells(rows("tickets.csv", content, **options)) == TICKETS


@pytest.mark.parametrize("name", ["clean.jsonl", "gzip.csv.gz", "array.json", "book.xlsx"])
def test_a_pipe_is_recognised_by_its_content(save, name):
    program = "from topictree.readers import Reader; print([row.id for row in Reader('-')])"
    content = save(name, FILES[name]).read_bytes()
    done = subprocess.run([sys.executable, "-c", program], input=content, capture_output=True)
    assert done.stdout.strip() == b"['007', '8', '9']", done.stderr
