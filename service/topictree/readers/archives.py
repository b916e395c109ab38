"""Zip archives, in which survey tools and others hand over a single export."""

import io
import zipfile
from pathlib import PurePosixPath
from typing import IO, cast

from topictree.readers.results import ReadError

_BY_MEMBER = {
    "word/document.xml": "a Word document; save it as plain text",
    "ppt/presentation.xml": "a PowerPoint presentation; save its outline as plain text",
    "xl/workbook.bin": "a binary Excel workbook; save it as .xlsx or CSV",
    "mimetype": "an OpenDocument file or an e-book; save it as .xlsx, CSV or plain text",
}


def only_file(file: IO[bytes]) -> tuple[str, io.BufferedReader] | None:
    """Its name and content, or None for what may be a workbook, which is a zip archive too."""
    if not zipfile.is_zipfile(file):
        return None
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/")]
    for member, advice in _BY_MEMBER.items():
        if member in names:
            raise ReadError(f"the file is {advice}")
    if "[Content_Types].xml" in names:
        return None
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1 or names[0].lower().endswith(".zip"):
        raise ReadError("the file is an archive; unpack it and give the folder")
    try:
        return PurePosixPath(names[0]).name, cast(io.BufferedReader, archive.open(names[0]))
    except RuntimeError:  # It has a password, or a method of compression that Python lacks.
        raise ReadError("the file is an archive that cannot be opened; unpack it first") from None
