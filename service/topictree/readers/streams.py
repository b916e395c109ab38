"""From the bytes of a file or a pipe to lines of text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby, pairwise
from typing import IO, Any, cast

from topictree.readers.limits import TOO_LONG, is_too_long
from topictree.readers.results import ReadError

NOT_DECODED = (
    "the text is not in the expected encoding (UTF-8 unless --encoding names another); "
    "for a file saved by Excel or Notepad, try --encoding cp1252"
)
UNDECODED = re.compile(r"[\udc80-\udcff]")

_PIECE_CHARACTERS = 1 << 20
_PEEKED_CHARACTERS = 4 << 20
_SKIPPED_CHARACTERS = 256 << 20
"""How far the end of a line that is too long is looked for."""
_UNPACKED_BYTES = 1 << 30
_BY_MARK = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_UNMARKED_UTF_16 = re.compile(r"(\0?)(?:[ -~]\0){2}")
_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}


def decompressed(stream: io.BufferedReader) -> io.BufferedReader:
    for signatures, decompressor in _DECOMPRESSORS.items():
        if stream.peek(16).startswith(signatures):
            return cast(io.BufferedReader, decompressor(stream))
    return stream


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """The stream itself if it is a plain file, and otherwise a temporary copy."""
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        while piece := stream.read(1 << 20):
            copy.write(piece)
            if copy.tell() > _UNPACKED_BYTES and not isinstance(stream, io.BufferedReader):
                raise ReadError(f"it unpacks to more than {_UNPACKED_BYTES >> 30} GiB; unpack it")
        yield copy


class Text:
    """A stream of text whose start can be looked at before it is read.

    A byte-order mark overrules `encoding`. Bytes that do not decode become lone surrogates, so
    that they spoil only their own row.
    """

    def __init__(self, stream: io.BufferedReader, encoding: str) -> None:
        *whole_lines, _ = (start := stream.peek(1)).split(b"\n")
        self._arrived = None if stream.seekable() else sum(bool(it.strip()) for it in whole_lines)
        encoding = next((it for marks, it in _BY_MARK.items() if start.startswith(marks)), encoding)
        try:
            errors = "replace" if 0 in "a".encode(encoding) else "surrogateescape"
            self._stream = io.TextIOWrapper(stream, encoding, errors)
        except LookupError:
            raise ReadError(f"--encoding {encoding} is not a known encoding") from None
        self.encoding = encoding
        self._start: list[str] = []
        self._filled: list[str] = []
        self._peeked = 0
        self._rest = iter(self._read_piece, "")
        if wide := _UNMARKED_UTF_16.match("".join(self.peek(1))):
            order = "be" if wide[1] else "le"
            raise ReadError(
                f"the text has zeros between its letters: try --encoding utf-16-{order}"
            )

    def peek(self, count: int) -> list[str]:
        """The first few pieces that are not blank, waiting on a pipe for no more than those."""
        while len(self._filled) < count and self._peeked < _PEEKED_CHARACTERS:
            if not (piece := next(self._rest, "")):
                return self._filled[:count]
            self._peeked += len(piece)
            self._start.append(piece if piece.strip("\n\t ") else piece[-1])
            if piece.strip():
                self._filled.append(piece)
        if not self._filled:
            raise ReadError(f"it starts with more than {_PEEKED_CHARACTERS:,} blank characters")
        return self._filled[:count]

    def glance(self, count: int) -> list[str]:
        """Like `peek`, but on a pipe, whose next line may be long in coming, it waits for one."""
        return self.peek(count if self._arrived is None else max(min(count, self._arrived), 1))

    def pieces(self) -> Iterator[str]:
        """The lines with their ends, a very long one in several pieces."""
        return chain(self._start, self._rest)

    def lines(self) -> Iterator[tuple[int, str | None]]:
        """The lines with their numbers, and None for one that is too long."""
        pieces = self.pieces()
        for number, piece in enumerate(pieces, 1):
            parts, length = [piece], len(piece)
            while not piece.endswith("\n") and (piece := next(pieces, "")):
                length += len(piece)
                if length > _SKIPPED_CHARACTERS:
                    raise ReadError(f"line {number}: {TOO_LONG}")
                if not is_too_long(length):
                    parts.append(piece)
            yield number, None if is_too_long(length) else "".join(parts)

    def sections(
        self, starts: Callable[[str, str], object]
    ) -> Iterator[tuple[int, Iterator[str | None]]]:
        """Runs of lines, with the number of the first. `starts` gets a line and the one below."""

        def numbered(start: int = 0) -> Iterator[tuple[int, str | None]]:
            for (number, line), (_, below) in pairwise(chain(self.lines(), [(0, "")])):
                if start or line is None or line.strip():
                    start = number if not start or starts(line or "", below or "") else start
                    yield start, line

        for number, lines in groupby(numbered(), lambda it: it[0]):
            yield number, (line for _, line in lines)

    def _read_piece(self) -> str:
        # Files that were joined end to end have a byte-order mark on later lines too.
        piece = self._stream.readline(_PIECE_CHARACTERS)
        return piece.lstrip("\ufeff") or (piece and "\n")
