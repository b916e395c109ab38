"""Kinds of file that have no reader, and that would come out as nonsense if taken for lines."""

import io
import re

from topictree.readers.results import ReadError
from topictree.readers.streams import Text

_CONVERT = "convert it to CSV or JSON Lines"
_BY_SIGNATURE = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file, or an Outlook message; "
    "save it as .xlsx, CSV or .eml",
    rb"!BDN": "an Outlook mailbox; convert it to mbox, with readpst for example",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; pipe it in from zstd -dc",
    rb"\x04\x22\x4d\x18": "compressed with LZ4; pipe it in from lz4 -dc",
    rb"%PDF-": "a PDF; take its text out first, with pdftotext for example",
    rb"\{\\rtf": "RTF; save it as plain text",
    rb"(?s).{257}ustar[\0 ][0 ]|7z\xbc\xaf|Rar!\x1a": "an archive; unpack it and give the folder",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not text",
    rb"SQLite format 3\0": f"an SQLite database; {_CONVERT}",
    rb"ARROW1\0|Obj\x01|ORC[\0-\x1f]": "in Arrow's, Avro's or ORC's format; convert it to Parquet",
    rb"\x80[\x02-\x05]|\x93NUMPY|\x89HDF": f"a pickle, or NumPy's or HDF5 data; {_CONVERT}",
    rb"\$FL[23]@|<stata_dta>|RD[AX][23]\n": f"SPSS, Stata or R data; {_CONVERT}",
}

# Each kind with its suffixes, and how its first lines start.
_STRUCTURED = {
    "a web page": ("html htm xhtml", r"(?i:<!doctype html|<html[\s>]|<table[\s>])"),
    # A line that starts with a common HTML tag may be one document among many.
    "XML": (
        "xml rss atom",
        r"<\?xml|<!DOCTYPE |<(?!(?:[abipu]|br|div|span|strong|em|h\d|[ou]l|li|img|font|pre|code"
        r"|blockquote)\b)[\w:.-]++(?:\s[^<>=]*+=[^<>]*+)?>\s*+<",
    ),
    "YAML": ("yaml yml", r"%YAML|(?:---\n)?(?:\w+:\n)? *+- \w+:\s.*+\n? ++\w+:\s"),
    "TOML or INI": ("toml ini", r"\[\[?[\w.]+\]\]?\n\w+ ?= ?"),
    "SQL": (
        "sql",
        r"-- (?:MySQL|MariaDB) dump|--\n-- PostgreSQL|CREATE TABLE .*\(|INSERT INTO .*\(",
    ),
    "a table drawn in text": ("", r"\+-[-+]++\n\||.*\|.*+\n[ :|]*+---[-+|: ]*+\n"),
    "JSON with comments or a code fence": ("", r'(?:[#/`].*\n)+\s*(?:\[\s*[{"]|\{\s*")'),
    "Python's printout of data": ("", r"\[?\s*+\{\s*+'[^'\n]*+': "),
    "JSON arrays with no names for their fields": ("", r'\[\s*+(?:\[|(?:-?\d+|null), ?")'),
    "a calendar or an address book": ("ics vcf", r"BEGIN:V(?:CALENDAR|CARD)"),
    "a bibliography": ("bib ris nbib", r"@\w+\{[^\s,]++,|TY  - |PMID- |FN (?:Clarivate|Thomson)"),
    "subtitles": ("srt vtt", r"WEBVTT|\d+\n[\d:,.]+ --> "),
    "ARFF or Matrix Market data": ("arff mtx", r"(?:%.*\n)*(?i:@relation )|%%MatrixMarket"),
    "a web archive": ("warc", r"WARC/\d"),
}
_SHEET_IN_MARKUP = re.compile(r"\A<[\s\S]*schemas-microsoft-com:office:(?:spreadsheet|excel)")
_NOT_IN_TEXT = re.compile(r"[\x00-\x06\x10-\x19]")


def refuse_by_signature(stream: io.BufferedReader) -> None:
    for pattern, advice in _BY_SIGNATURE.items():
        if re.match(pattern, stream.peek(512)):
            raise ReadError(f"the file is {advice}")


def refuse_binary(text: Text) -> None:
    """A stray control character in a text is no reason, but one in fifty is."""
    start = _start(text)
    if len(_NOT_IN_TEXT.findall(start)) > max(len(start) // 50, 2):
        raise ReadError(
            f"the file is binary data of an unknown kind; {_CONVERT}, "
            "or if it is text, give its --encoding"
        )


def refuse_structured(text: Text, suffix: str) -> None:
    start = _start(text).lstrip()
    if _SHEET_IN_MARKUP.search(start) or (suffix == ".xls" and start.startswith(("<", "MIME"))):
        raise ReadError("the file is a sheet in XML or HTML; in Excel, save it as .xlsx or CSV")
    for kind, (suffixes, pattern) in _STRUCTURED.items():
        if suffix[1:] in suffixes.split() or re.match(pattern, start):
            raise ReadError(
                f"the file is {kind}, which has no reader; {_CONVERT}. To learn it as it is, give "
                "its folder for one document, or --format text for a document on each line"
            )


def _start(text: Text) -> str:
    return "".join(line[:2000] for line in text.glance(20))[:4000]
