"""The way in: a file, a folder or standard input."""

import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from topictree.readers import mail
from topictree.readers.formats import RecordReader
from topictree.readers.options import ReadOptions
from topictree.readers.results import Problem, ReadError, Row
from topictree.readers.rows import RowMaker
from topictree.readers.same_id import SharedIds
from topictree.readers.streams import NOT_DECODED

STANDARD_INPUT = "-"


class Reader:
    """Iterate over it, once, for the rows of a file, of a folder or of "-".

    A bad row comes as a Problem and the rest go on. ReadError means that no more can be read.
    Readers that feed one collection share `shared`, so that no row replaces another.
    """

    def __init__(
        self,
        source: str | Path,
        options: ReadOptions | None = None,
        shared: SharedIds | None = None,
    ) -> None:
        self._options = options or ReadOptions()
        self._path = None if source == STANDARD_INPUT else Path(source)
        self._file: io.BufferedReader | None = None
        self._earlier_bytes = self._opened_bytes = 0
        self._shared = shared or SharedIds()
        self.name = str(self._path or "standard input")
        self.layout: dict[str, str] = {}
        """How the file is being read, for a person to check. It is filled by the first row."""
        self.fields: list[str] = []
        """The names in a file's first row, also of the cells that are empty."""
        self.notes: list[Problem] = []
        """What was left out on purpose so far, such as a footer, or may not be as it was meant."""
        self._records = RecordReader(self._options, self.layout)
        with _explained(self.name):
            self.total_bytes = self._measure()
            """None for a pipe."""

    @property
    def bytes_read(self) -> int:
        if self._file is None or self._file.closed or not self._file.seekable():
            return self._opened_bytes
        return self._earlier_bytes + self._file.tell()

    def __iter__(self) -> Iterator[Row | Problem]:
        if self._path is not None and self._path.is_dir():
            items = self._read_folder(self._path)
        else:
            items = self._read_file(self._path, self.name)
        return self._shared.settled(items, self._options.same_id)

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
                yield from self._read_file(path, str(path), path.relative_to(folder).as_posix())
            except ReadError as error:
                yield Problem(str(path), 1, error.message.removeprefix(f"{path}: "))

    def _read_file(self, path: Path | None, name: str, place: str = "") -> Iterator[Row | Problem]:
        with _explained(name), path.open("rb") if path else _standard_input() as file:
            self._file, self._earlier_bytes = file, self._opened_bytes
            self._opened_bytes += path.stat().st_size if path else 0
            records = self._records.read(file, path, place)
            maker = RowMaker(name, self._options, self.layout)
            self.fields = maker.fields
            yield from maker.rows(records, self.notes)


def _standard_input() -> io.BufferedReader:
    """Standard input as a stream that can be peeked at, which a stand-in for it may not be."""
    stream = sys.stdin.buffer
    if isinstance(stream, io.BufferedReader):
        return stream
    return io.BufferedReader(cast(io.RawIOBase, stream))


def _files_under(folder: Path) -> Iterator[Path]:
    for path in filter(
        _in_maildir if mail.is_maildir(folder) else _shown, sorted(folder.iterdir())
    ):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)


def _shown(path: Path) -> bool:
    if path.name.startswith((".", "~$")):
        return mail.is_maildir(path)
    return path.name not in ("__MACOSX", "Thumbs.db", "_SUCCESS")


def _in_maildir(path: Path) -> bool:
    """Its files are a mail program's indexes, and "tmp" has messages that are half written."""
    return path.is_dir() and path.name != "tmp" and _shown(path)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Gives every failure to read one line that starts with the file's name."""
    try:
        yield
    except ReadError as error:
        raise ReadError(f"{name}: {error.message}", error.fields) from None
    except UnicodeError:
        raise ReadError(f"{name}: {NOT_DECODED}") from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ReadError(f"{name}: the compressed data is damaged or cut short ({error})") from None
    except OSError as error:
        raise ReadError(f"{name}: {error.strerror or error}") from None
