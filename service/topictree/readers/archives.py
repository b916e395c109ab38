"""Zip archives, in which survey tools and others hand over a single export."""

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO, cast

from topictree.readers import limits
from topictree.readers.results import ReadError

_BY_MEMBER = {
    "word/document.xml": "a Word document; save it as plain text",
    "ppt/presentation.xml": "a PowerPoint presentation; save its outline as plain text",
    "xl/workbook.bin": "a binary Excel workbook; save it as .xlsx or CSV",
    "mimetype": "an OpenDocument file or an e-book; save it as .xlsx, CSV or plain text",
}
_ENCRYPTED_OR_PATCHED = 0x61
_MAX_SHARED_TEXT_BYTES = 512 << 20
MAX_WORKBOOK_ITEMS = 5_000_000
"""The rows of a sheet, and the different texts of a workbook."""
_PARSED_PART = re.compile(rb"<(?:\w+:)?(sst|worksheet|workbook|styleSheet|Types|Relationships)\b")
_ITEM_END = re.compile(rb"[/:](?:row|si)>|[<:](?:row|si)\b[^<>]*/>")


def only_file(file: IO[bytes]) -> tuple[str, io.BufferedReader] | None:
    """Its name and content, or None for what may be a workbook, which is a zip archive too."""
    if not zipfile.is_zipfile(file):
        return None
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/")]
    for member, advice in _BY_MEMBER.items():
        if member in names:
            raise ReadError(f"the file is {advice}")
    # The library unpacks other methods with no bound on what one read gives.
    methods = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
    for part in archive.infolist():
        if part.compress_type not in methods or part.flag_bits & _ENCRYPTED_OR_PATCHED:
            raise ReadError("the file is an archive that cannot be opened; unpack it first")
    if "[Content_Types].xml" in names:
        return None
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1 or names[0].lower().endswith(".zip"):
        raise ReadError("the file is an archive; unpack it and give the folder")
    return PurePosixPath(names[0]).name, cast(io.BufferedReader, archive.open(names[0]))


def check_workbook(file: IO[bytes]) -> None:
    """Refuses one that would take too much memory, which a parser of XML finds out too late."""
    archive = zipfile.ZipFile(file)
    unpacked = sum(part.file_size for part in archive.infolist())
    if limits.expands_too_far(file.seek(0, io.SEEK_END), unpacked):
        raise too_large(f"it unpacks to more than {limits.MAX_EXPANSION} times its size")
    for part in archive.infolist():
        with archive.open(part) as content:
            piece = content.read(1 << 16)
            if not (kind := _PARSED_PART.search(piece)):
                continue
            if b"<!ENTITY" in piece[: kind.start()]:
                raise ReadError("the workbook defines XML entities, which no spreadsheet does")
            if kind[1] == b"sst" and part.file_size > _MAX_SHARED_TEXT_BYTES:
                raise too_large(f"its texts have more than {_MAX_SHARED_TEXT_BYTES >> 20} MiB")
            items = length = tags = 0  # The last two are of the present row or text.
            while piece:
                ended = len(_ITEM_END.findall(piece))
                items += ended
                length = 0 if ended else length + len(piece)
                tags = 0 if ended else tags + piece.count(b"<")
                if limits.is_too_long(length, tags):
                    raise too_large(f"a row, a text or a list in {part.filename[:60]} is too long")
                if items > MAX_WORKBOOK_ITEMS:
                    raise too_large(f"it has more than {MAX_WORKBOOK_ITEMS:,} rows or texts")
                piece = content.read(1 << 16)


def too_large(cause: str) -> ReadError:
    return ReadError(f"the workbook is too large: {cause}; save the sheet as CSV")
