"""Plain text: a document on each line, or one in each file."""

from collections.abc import Iterator

from topictree.readers.limits import TOO_LONG, is_too_long
from topictree.readers.results import Record
from topictree.readers.streams import Text


def read_lines(text: Text) -> Iterator[Record]:
    for number, line in text.lines():
        if line is None:
            yield Record(number, TOO_LONG)
        elif line.strip():
            yield Record(number, {"text": line})


def read_whole(text: Text) -> Iterator[Record]:
    pieces, length = [], 0
    for piece in text.pieces():
        pieces.append(piece)
        length += len(piece)
        if is_too_long(length, len(pieces)):
            yield Record(1, TOO_LONG)
            return
    yield Record(1, {"text": "".join(pieces)})
