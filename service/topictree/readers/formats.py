"""Tells which format a file is in, and hands it to that format's reader."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from topictree.readers import (
    archives,
    bags,
    delimited,
    excel,
    jsons,
    mail,
    parquet,
    plain,
    tables,
    unreadable,
)
from topictree.readers.fields import MISSING, FieldNames, look_up, plain_name
from topictree.readers.options import ReadOptions
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import Text, decompressed, seekable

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
    ".mbox": "mbox",
    ".eml": "eml",
    ".emlx": "eml",
}
_BY_SIGNATURE = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel"}
_ARRAY_START = re.compile(r'\s*\[\s*(?:[{"\]]|$)|\s*\{\s*$')
_WHOLE = "a document in each file"


class RecordReader:
    """Reads the files of one source, and notes in `layout` how."""

    def __init__(self, options: ReadOptions, layout: dict[str, str]) -> None:
        self._options = options
        self._names = FieldNames(options)
        self._layout = layout

    def read(self, file: io.BufferedReader, path: Path | None, place: str = "") -> Iterator[Record]:
        """With no path, it is a pipe. `place` is its path inside the folder, if one was given."""
        stream = decompressed(file)
        unreadable.refuse_by_signature(stream)
        signed = (name for start, name in _BY_SIGNATURE.items() if stream.peek(8).startswith(start))
        signature = next(signed, None)
        stated = self._options.format or signature or _format_of_name(path)
        if not signature and stated not in ("excel", "parquet"):
            records = self._read_text(Text(stream, self._options.encoding), stated, path, place)
            yield from self._in_folder(records, place) if place else records
            return
        with seekable(stream) as whole:
            if signature == "excel" and (only := archives.only_file(whole)):
                name, member = only
                if isinstance(file, zipfile.ZipExtFile):
                    raise ReadError("the file is an archive in an archive; unpack it")
                with member:
                    yield from self.read(member, (path or Path()).parent / name, place)
            elif (signature or stated) == "parquet":
                self._layout["format"] = "parquet"
                yield from parquet.read_records(whole)
            else:
                self._layout["format"] = "excel"
                rows = excel.read_rows(whole, self._names, self._options.sheet)
                yield from tables.read_table(rows, self._names, self._options.columns)

    def _read_text(
        self, text: Text, stated: str | None, path: Path | None, place: str
    ) -> Iterator[Record]:
        if not stated:
            unreadable.refuse_binary(text)
        if place and not stated and not self._holds_rows(text, path):
            self._layout["format"] = _WHOLE
            is_mail = text.peek(1) and mail.is_message(text)
            return mail.read_message(text, self._names) if is_mail else plain.read_whole(text)
        if not text.peek(1):
            return iter([])
        self._layout["format"] = self._text_format(text, stated, path)
        match self._layout["format"]:
            case "jsonl":
                return jsons.read_lines(text, self._names)
            case "json":
                return jsons.read_document(text, self._names)
            case "text":
                return plain.read_lines(text)
            case "whatsapp":
                return plain.read_chat(text)
            case "ldac":
                return bags.read_ldac(text, bags.read_vocabulary(path, self._options))
            case "uci":
                return bags.read_uci(text, bags.read_vocabulary(path, self._options))
            case "mbox":
                return mail.read_mbox(text, self._names)
            case "eml":
                return mail.read_message(text, self._names)
        return self._read_table(text)

    def _in_folder(self, records: Iterator[Record], place: str) -> Iterator[Record]:
        kept = list(filter(None, [*self._names.metadata, self._options.source_field]))
        is_whole = self._layout.get("format") == _WHOLE
        for record in records:
            if isinstance(fields := record.fields, dict):
                if is_whole:
                    fields["id"] = place
                if is_whole or record.mail or "folder" in kept:
                    fields.setdefault("folder", place.rpartition("/")[0])
                if record.mail:  # One among many may lack a header, as it may in an mbox.
                    fields |= {name: None for name in kept if look_up(fields, name) is MISSING}
            yield record

    def _read_table(self, text: Text) -> Iterator[Record]:
        options = self._options
        if options.delimiter:
            dialect = delimited.Dialect(options.delimiter, options.quote)
        else:
            dialect = delimited.best_dialect(text, self._names, options.quote, len(options.columns))
        if dialect.delimiter != delimited.ONE_COLUMN:
            self._layout["delimiter"] = repr(dialect.delimiter)
        return tables.read_table(delimited.read_rows(text, dialect), self._names, options.columns)

    def _holds_rows(self, text: Text, path: Path | None) -> bool:
        """Whether a file in a folder, whose name does not tell, is more than one document."""
        if not text.peek(1) or mail.is_message(text):
            return False
        named = {plain_name(name) for name in self._names.required}
        return bool(
            named - {"id", "text", "folder"}
            or self._options.columns
            or mail.is_mbox(text)
            or plain.is_chat(text, path)
            or jsons.is_script(text)
            or jsons.starts_with_documents(text)
            or delimited.is_table(text)
        )

    def _text_format(self, text: Text, stated: str | None, path: Path | None) -> str:
        first, names, options = text.peek(1)[0], self._names, self._options
        suffix = _suffix(path) if path else ""
        # People give either name to either kind, of JSON as of mail, so the content decides.
        if stated in (None, "mbox", "eml") and not options.format and suffix != ".xls":
            if mail.is_mbox(text) and not (path and mail.is_in_maildir(path)):
                return "mbox"
            if mail.is_message(text):
                return "eml"
        if stated in (None, "json", "jsonl"):
            if names.rows or _ARRAY_START.match(first) or jsons.is_script(text):
                return "json"
            if jsons.is_json_lines(text, names):
                return "jsonl"
            if first.lstrip().startswith('{"'):
                return stated or "json"
        if stated:
            return stated
        if plain.is_chat(text, path):
            return "whatsapp"
        if bags.LDAC_LINE.fullmatch(first) and ":" in first:
            return "ldac"
        if options.vocabulary:
            return "uci" if all(line.strip().isdecimal() for line in text.peek(3)) else "ldac"
        if options.delimiter or options.columns:
            return "csv"
        unreadable.refuse_structured(text, suffix)
        is_table = names.required or delimited.has_header(text, names) or delimited.is_table(text)
        return "csv" if is_table else "text"


def _format_of_name(path: Path | None) -> str | None:
    if path is None:
        return None
    if mail.is_in_maildir(path):
        return "eml"
    return "uci" if path.name.startswith("docword.") else _BY_SUFFIX.get(_suffix(path))


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()
