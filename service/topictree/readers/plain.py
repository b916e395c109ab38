"""Plain text: a document on each line, or one in each file."""

from collections.abc import Iterator

from topictree.readers.results import Record
from topictree.readers.streams import MAX_ROW_CHARACTERS, TOO_LONG, Text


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
        if length > MAX_ROW_CHARACTERS:
            yield Record(1, TOO_LONG)
            return
    yield Record(1, {"text": "".join(pieces)})
