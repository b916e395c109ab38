"""JSON Lines, and JSON that holds an array of documents."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from topictree.readers.fields import FieldNames
from topictree.readers.limits import MAX_ROW_VALUES, TOO_LONG, is_too_long
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import Text

ANNOTATIONS = ("#", "/", "`")
"""What starts a comment or a code fence."""

# Decimals keep every digit of a numeric id, and NaN is how some programs write a missing value.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_QUICK_DECODER = json.JSONDecoder(strict=False)
_MALFORMED = (ValueError, ArithmeticError, RecursionError)
# What JavaScript puts before its data: "window.YTD.tweets.part0 = " or "callback(".
_SCRIPT_START = re.compile(
    r"\s*+(?:export default |(?:(?:export|var|let|const) )*[A-Za-z_$][\w$.]*+(?: ?= ?|\())"
    r'(?=\[\s*+(?:\{\s*+(?:"|$)|\]?;?\s*$)|\{\s*+(?:"|$))'
)
_NOT_SPACE = re.compile(r"\S")


class _TooLongError(ReadError):
    def __init__(self, line: int) -> None:
        super().__init__(f"line {line}: {TOO_LONG}")


def read_lines(text: Text, names: FieldNames) -> Iterator[Record]:
    for number, line in text.lines():
        if line is None or (len(line) > MAX_ROW_VALUES and _values(line) > MAX_ROW_VALUES):
            yield Record(number, TOO_LONG)
        elif line.strip():
            try:
                yield _record(number, _decode(line.rstrip().removesuffix(","), names.vector))
            except _MALFORMED as error:
                yield Record(number, _describe(error))


def _values(text: str) -> int:
    """No fewer than it has: one of these characters comes before each."""
    return sum(map(text.count, ",[{"))


def _decode(line: str, vector_field: str) -> Any:
    """Decimals keep an id's every digit, but a vector of them takes several times as long."""
    if vector_field and isinstance(fields := _QUICK_DECODER.decode(line), dict):
        others = (value for name, value in fields.items() if name != vector_field)
        if all(isinstance(value, str | int | None) for value in others):
            return fields
    return _DECODER.decode(line)


def read_document(text: Text, names: FieldNames) -> Iterator[Record]:
    """Arrays of documents, documents one after another, or an object around their array."""
    cursor = _Cursor(text.pieces())
    if script := _SCRIPT_START.match(text.peek(1)[0]):
        cursor.next_character()
        cursor.skip(len(script[0].lstrip()))
    while character := cursor.next_character():
        if script and character in ");":
            cursor.skip()
        elif character == "[":
            cursor.skip()
            yield from _array(cursor)
        elif character in ANNOTATIONS:
            raise ReadError(f"line {cursor.line}: JSON has no comments or code fences; remove it")
        else:
            line = cursor.line
            try:
                items = _unwrapped(cursor.value(), names)
            except _TooLongError:
                if character != "{":
                    raise
                yield from _long_wrapper(cursor, names)
            else:
                yield from (_record(line, item) for item in items)


def is_json_lines(text: Text, names: FieldNames) -> bool:
    """Whether one of the first lines, which may be damaged, is a document by itself."""
    return any(_is_document(line, names) for line in text.glance(3))


def is_script(text: Text) -> bool:
    """Whether it is JSON made into JavaScript, as in an archive from Twitter."""
    return bool(_SCRIPT_START.match(text.peek(1)[0]))


def starts_with_documents(text: Text) -> bool:
    """Whether it has several objects, and is not a text that starts by quoting one."""
    start = [line[:100] for line in text.peek(3)]
    in_lines = len(start) > 1 and all(line.startswith('{"') for line in start)
    return in_lines or bool(re.match(r'\s*\[\s*\{\s*"', "".join(start)))


def _is_document(line: str, names: FieldNames) -> bool:
    try:
        value = _DECODER.decode(line)
    except _MALFORMED:
        return False
    return isinstance(value, dict) and _unwrapped(value, names) == [value]


def _array(cursor: "_Cursor") -> Iterator[Record]:
    for _ in cursor.members("]"):
        yield _record(cursor.line, cursor.value())


def _long_wrapper(cursor: "_Cursor", names: FieldNames) -> Iterator[Record]:
    """An object that is too long for a row can only be what `_unwrapped` takes apart."""
    line, arrays = cursor.line, 0
    cursor.skip()
    for count, _ in enumerate(cursor.members("}")):
        name = cursor.value()
        if not isinstance(name, str) or not cursor.takes(":"):
            raise ReadError(f"line {cursor.line}: not valid JSON: expecting a name and a colon")
        if names.has_content({name: None}) or is_too_long(0, count):
            raise _TooLongError(line)
        if not cursor.takes("["):
            cursor.value()
        elif cursor.next_character() != "{":
            if any(is_too_long(0, count) for count, _ in enumerate(_array(cursor))):
                raise _TooLongError(line)
        elif (arrays := arrays + 1) > 1:
            raise ReadError(f"line {cursor.line}: {name[:40]!r} is a second array of rows")
        else:
            yield from _array(cursor)
    if not arrays:
        raise _TooLongError(line)


def _unwrapped(value: Any, names: FieldNames) -> list[Any]:
    """The documents of an API's answer, such as {"count": 2, "tickets": [{...}, {...}]}."""
    if isinstance(value, dict) and not names.has_content(value):
        arrays = [
            member
            for member in value.values()
            if isinstance(member, list) and member and isinstance(member[0], dict)
        ]
        if len(arrays) == 1:
            return arrays[0]
    return [value]


def _record(line: int, value: Any) -> Record:
    if isinstance(value, str):
        return Record(line, {"text": value})
    return Record(line, value if isinstance(value, dict) else "the row is not a JSON object")


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at').lower()}"
    return "the JSON is nested too deeply, or has too large a number"


class _Cursor:
    """Decodes one value after another, holding little more than the present one."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces
        self._buffer = ""
        self._position = 0
        self.line = 1

    def next_character(self) -> str:
        """Moves to the next character that is not a space; "" at the end of the file."""
        while not (found := _NOT_SPACE.search(self._buffer, self._position)):
            self._move_to(len(self._buffer))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def skip(self, count: int = 1) -> None:
        self._position += count

    def takes(self, character: str) -> bool:
        """Moves past it, if it comes next."""
        found = self.next_character() == character
        self.skip(found)
        return found

    def members(self, end: str) -> Iterator[None]:
        """Stops before each member of the array or object that it is in, and then leaves that."""
        while (character := self.next_character()) != end:
            if not character:
                raise ReadError(f"line {self.line}: the file ends inside the JSON")
            if character == ",":
                self.skip()
            else:
                yield
        self.skip()

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                if not (self._may_be_cut_short(error) and self._read_more()):
                    raise ReadError(f"line {line}: {_describe(error)}") from None
            except _MALFORMED as error:
                raise ReadError(f"line {self.line}: {_describe(error)}") from None
            else:
                # A number at the end of what is held may go on.
                if end > len(self._buffer) - 3 and isinstance(value, int | Decimal):
                    length = end - self._position
                    if self._read_more():
                        continue
                    end = length
                self._move_to(end)
                return value

    def _may_be_cut_short(self, error: json.JSONDecodeError) -> bool:
        return error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16

    def _move_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Doubles what is held, so that decoding a long value again and again stays linear."""
        held = self._buffer[self._position :]
        parts, added = [held], 0
        is_long = 2 * len(held) > MAX_ROW_VALUES  # Or it cannot have too many, even when doubled.
        values = _values(held) if is_long else 0
        if is_too_long(len(held), values):
            raise _TooLongError(self.line)
        while added <= len(held) and (piece := next(self._pieces, "")):
            parts.append(piece)
            added += len(piece)
            if is_long:
                values += _values(piece)
                if is_too_long(len(held) + added, max(values, len(parts))):
                    break
        self._buffer, self._position = "".join(parts), 0
        return added > 0
