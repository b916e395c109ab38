"""Tells which format a file is in, and hands it to that format's reader."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from topictree.readers import bags, delimited, excel, jsons, parquet, plain, tables
from topictree.readers.fields import FieldNames
from topictree.readers.options import ReadOptions
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import Text, seekable

_COMPRESSED = (".gz", ".bz2", ".xz")
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".ldac": "ldac",
    ".lda-c": "ldac",
    ".parquet": "parquet",
    ".xlsx": "excel",
    ".xlsm": "excel",
}
_BY_SIGNATURE = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel"}
_ADVICE_BY_PATTERN = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; pipe it in from zstd -dc",
    rb"%PDF-": "a PDF; take its text out first, with pdftotext for example",
    rb"(?s).{257}ustar[\0 ][0 ]|7z\xbc\xaf|Rar!\x1a": "an archive; unpack it and give the folder",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not text",
}
_ARRAY_START = re.compile(r'\s*\[\s*(?:[{"\]]|$)')
_JSON_START = re.compile(r'\s*(?:\[\s*(?:[{"]|$)|\{\s*(?:"|$))')


def format_of_name(path: Path) -> str | None:
    name = path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path
    return "uci" if name.name.startswith("docword.") else _BY_SUFFIX.get(name.suffix.lower())


def refuse_other_kinds(stream: io.BufferedReader) -> None:
    for pattern, advice in _ADVICE_BY_PATTERN.items():
        if re.match(pattern, stream.peek(512)):
            raise ReadError(f"the file is {advice}")


def read_records(
    stream: io.BufferedReader, path: Path | None, options: ReadOptions, layout: dict[str, str]
) -> Iterator[Record]:
    """Reads a file or, with no path, a pipe, and notes in `layout` how."""
    names = FieldNames(options)
    signed = [name for start, name in _BY_SIGNATURE.items() if stream.peek(8).startswith(start)]
    format_name = options.format or next(iter(signed), format_of_name(path) if path else None)
    if format_name in ("parquet", "excel"):
        layout["format"] = format_name
        with seekable(stream) as file:
            if format_name == "parquet":
                yield from parquet.read_records(file)
            else:
                rows = excel.read_rows(file, names, options.sheet)
                yield from tables.read_table(rows, names, options.columns)
        return
    text = Text(stream, options.encoding)
    if text.peek(1):
        layout["format"] = _text_format(text, format_name, names, options)
        yield from _read_text(text, path, names, options, layout)


def _text_format(text: Text, stated: str | None, names: FieldNames, options: ReadOptions) -> str:
    first = text.peek(1)[0]
    if stated in (None, "json", "jsonl"):
        # People give either name to either kind, so the content decides.
        if _ARRAY_START.match(first) or first.strip() == "{":
            return "json"
        if jsons.is_json_lines(text, names):
            return "jsonl"
        if first.lstrip().startswith('{"') or _is_annotated_json(text):
            return stated or "json"
    if stated:
        return stated
    if bags.LDAC_LINE.fullmatch(first) and ":" in first:
        return "ldac"
    if options.vocabulary:
        return "uci" if all(line.strip().isdecimal() for line in text.peek(3)) else "ldac"
    if options.delimiter or options.columns or names.required or delimited.has_header(text, names):
        return "csv"
    return "csv" if delimited.has_header_below_title(text, names) else "text"


def _is_annotated_json(text: Text) -> bool:
    """JSON below a comment or a code fence must be refused as JSON, and not learned as prose."""
    if not text.peek(1)[0].lstrip().startswith(jsons.ANNOTATIONS):
        return False
    return any(_JSON_START.match(line) for line in text.glance(10))


def _read_text(
    text: Text, path: Path | None, names: FieldNames, options: ReadOptions, layout: dict[str, str]
) -> Iterator[Record]:
    match layout["format"]:
        case "jsonl":
            return jsons.read_lines(text)
        case "json":
            return jsons.read_document(text, names)
        case "text":
            return plain.read_lines(text)
        case "ldac":
            return bags.read_ldac(text, bags.read_vocabulary(path, options))
        case "uci":
            return bags.read_uci(text, bags.read_vocabulary(path, options))
    if options.delimiter:
        dialect = delimited.Dialect(options.delimiter, options.quote)
    else:
        dialect = delimited.best_dialect(text, names, options.quote, len(options.columns))
    if dialect.delimiter != delimited.ONE_COLUMN:
        layout["delimiter"] = repr(dialect.delimiter)
    return tables.read_table(delimited.read_rows(text, dialect), names, options.columns)
