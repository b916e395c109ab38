"""The way in: a file, a folder or standard input."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from topictree.readers import formats, plain
from topictree.readers.options import ReadOptions
from topictree.readers.results import Problem, ReadError, Row
from topictree.readers.rows import RowMaker
from topictree.readers.streams import NOT_DECODED, Text, decompressed

STANDARD_INPUT = "-"


class Reader:
    """Iterate over it, once, for the rows of a file, of a folder or of "-".

    A bad row comes as a Problem and the rest go on. ReadError means that no more can be read.
    """

    def __init__(self, source: str | Path, options: ReadOptions | None = None) -> None:
        self._options = options or ReadOptions()
        self._path = None if source == STANDARD_INPUT else Path(source)
        self._file: io.BufferedReader | None = None
        self._finished_bytes = 0
        self.name = str(self._path or "standard input")
        self.layout: dict[str, str] = {}
        """How the file is being read, for a person to check. It is filled by the first row."""
        with _explained(self.name):
            self.total_bytes = self._measure()
            """None for a pipe."""

    @property
    def bytes_read(self) -> int:
        file = self._file
        is_open = file is not None and not file.closed and file.seekable()
        return self._finished_bytes + (file.tell() if file and is_open else 0)

    def __iter__(self) -> Iterator[Row | Problem]:
        if self._path is not None and self._path.is_dir():
            return self._read_folder(self._path)
        return self._read_file(self._path, self.name)

    def _measure(self) -> int | None:
        if self._path is None:
            return None
        if self._path.is_dir():
            return sum(file.stat().st_size for file in _files_under(self._path))
        return self._path.stat().st_size or None

    def _read_folder(self, folder: Path) -> Iterator[Row | Problem]:
        """A data file gives its rows, and any other file is one document."""
        for path in _files_under(folder):
            try:
                if self._options.format or formats.format_of_name(path):
                    yield from self._read_file(path, str(path))
                else:
                    yield from self._read_as_document(path, path.relative_to(folder).as_posix())
            except ReadError as error:
                yield Problem(str(path), 1, error.message.removeprefix(f"{path}: "))

    def _read_file(self, path: Path | None, name: str) -> Iterator[Row | Problem]:
        with _explained(name), self._open(path) as stream:
            records = formats.read_records(stream, path, self._options, self.layout)
            yield from RowMaker(name, self._options, self.layout).rows(records)

    def _read_as_document(self, path: Path, document_id: str) -> Iterator[Row | Problem]:
        self.layout["format"] = "a document in each file"
        with _explained(str(path)), self._open(path) as stream:
            records = plain.read_whole(Text(stream, self._options.encoding), document_id)
            yield from RowMaker(str(path), self._options, self.layout).rows(records)

    @contextmanager
    def _open(self, path: Path | None) -> Iterator[io.BufferedReader]:
        with path.open("rb") if path else _standard_input() as file:
            self._file = file
            try:
                stream = decompressed(file)
                formats.refuse_other_kinds(stream)
                yield stream
            finally:
                self._file = None
                self._finished_bytes += path.stat().st_size if path else 0


def _standard_input() -> io.BufferedReader:
    """Standard input as a stream that can be peeked at, which a stand-in for it may not be."""
    stream = sys.stdin.buffer
    if isinstance(stream, io.BufferedReader):
        return stream
    return io.BufferedReader(cast(io.RawIOBase, stream))


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name in ("__MACOSX", "Thumbs.db", "_SUCCESS"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Gives every failure to read one line that starts with the file's name."""
    try:
        yield
    except ReadError as error:
        raise ReadError(f"{name}: {error.message}") from None
    except UnicodeError:
        raise ReadError(f"{name}: {NOT_DECODED}") from None
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise ReadError(f"{name}: the compressed data is damaged or cut short ({error})") from None
    except OSError as error:
        raise ReadError(f"{name}: {error.strerror or error}") from None
