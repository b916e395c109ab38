"""JSON Lines, and JSON that holds an array of documents."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Generator, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from topictree.readers.fields import FieldNames, flattened, not_found, plain_name
from topictree.readers.limits import MAX_ROW_VALUES, TOO_LONG, is_too_long
from topictree.readers.results import Note, ReadError, Record
from topictree.readers.streams import Text

# Decimals keep every digit of a numeric id, and NaN is how some programs write a missing value.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_QUICK_DECODER = json.JSONDecoder(strict=False)
_MALFORMED = (ValueError, ArithmeticError, RecursionError)
# What JavaScript puts before its data: "window.YTD.tweets.part0 = " or "callback(".
_SCRIPT_START = re.compile(
    r"\s*+(?:export default |(?:(?:export|var|let|const) )*[A-Za-z_$][\w$.]*+(?: ?= ?|\())"
    r'(?=\[\s*+(?:\{\s*+(?:"|$)|\]?;?\s*$)|\{\s*+(?:"|$))'
)
_PASSED_VALUES = 100_000
_DEEPEST = 20
_NOT_SPACE = re.compile(r"\S")


class _TooLongError(ReadError):
    def __init__(self, line: int) -> None:
        super().__init__(f"line {line}: {TOO_LONG}")


def read_lines(text: Text, names: FieldNames) -> Iterator[Record]:
    for number, line in text.lines():
        if line is None or line.strip():
            yield record_of(number, line, names)


def record_of(number: int, line: str | None, names: FieldNames) -> Record:
    if line is None or (len(line) > MAX_ROW_VALUES and _values(line) > MAX_ROW_VALUES):
        return Record(number, TOO_LONG)
    try:
        return _record(number, _decode(line.rstrip().removesuffix(","), names.vector))
    except _MALFORMED as error:
        return Record(number, _describe(error))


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
    is_first = True
    while character := cursor.next_character():
        if script and character in ");":
            cursor.skip()
        elif character == "[" and not names.rows:
            yield from (_record(line, item) for _, line, item in cursor.items())
        else:
            yield from _unwrapped(cursor, names, is_first)
        is_first = False


def _unwrapped(cursor: "_Cursor", names: FieldNames, is_first: bool) -> Iterator[Record]:
    """The rows of an answer such as {"count": 2, "tickets": [...]}, or else the value itself."""
    line, rows = cursor.line, []
    try:
        value = cursor.value()
    except _TooLongError:
        if not (yield from _rows(cursor, names)):
            raise
        return
    source = cursor.last_source()
    is_wrapper = names.rows or (isinstance(value, dict) and not names.has_content(value))
    path = not is_wrapper and is_first and _path_of_rows(source, names)
    if path and not cursor.next_character():  # One object with a text, and others inside it.
        has_id = plain_name(names.id) in map(plain_name, value)
        is_wrapper = not has_id and all(plain_name(it).startswith(path) for it in names.content)
        if not is_wrapper:
            yield Record(line, Note(f"this is one document; --rows {path[:-1]} reads those in it"))
    is_alone = is_first and not cursor.next_character()
    if not names.rows and (keyed := _keyed(value, names, is_alone)):
        yield from (Record(line, it) for it in keyed)
        return
    with suppress(*() if is_first else (ReadError,)):
        rows = list(_rows(_Cursor(iter([source]), line), names)) if is_wrapper else []
    absent = names.rows and f"it has no rows in an array {names.rows[:-1]!r}"
    yield from rows or [Record(line, absent) if absent else _record(line, value)]


def _rows(cursor: "_Cursor", names: FieldNames) -> Generator[Record, None, bool]:
    """Those of the one array whose objects have the text, and then whether there were any."""
    chosen, has_rows, advice = names.rows, False, ""
    passed: defaultdict[str, list[int]] = defaultdict(list)
    samples: list[tuple[str, dict[str, str]]] = []
    for count, (path, line, item) in enumerate(cursor.items(names.rows)):
        plain = plain_name(path)
        if plain == (chosen or None) or (not names.rows and _is_row(plain, item, names)):
            if chosen == "data." != plain:  # By custom, an answer has what it refers to beside it.
                continue
            if (chosen := chosen or plain) != plain:
                choice = f"--rows {chosen[:-1]} or --rows {plain[:-1]}"
                raise ReadError(f"line {line}: two arrays have such a text; give {choice}")
            for above in passed.pop(path, ()):
                yield Record(above, f"the row has no field {names.content[0]!r}")
            yield _record(line, _as_named(plain, item, names))
            has_rows = True
        elif not names.rows and path and names.has_content({path: None}):
            raise _TooLongError(line)  # It has a text of its own, and so is a row.
        elif not chosen and count > _PASSED_VALUES:
            advice = f". If the rows lie beyond line {line}, name their array with --rows"
            break
        elif not chosen:
            passed[path].append(line)
            if isinstance(item, dict) and len(passed[path]) <= 30 and len(samples) < 1000:
                some = islice(flattened(item), 500)
                samples.append((path, {name[:200]: str(it)[:200] for name, it in some}))
    if samples and not has_rows:
        raise _no_text(samples, passed, names, advice)
    return has_rows


def _no_text(
    samples: list[tuple[str, dict[str, str]]], paths: Container[str], names: FieldNames, advice: str
) -> ReadError:
    """It lists the fields of all arrays, and carries those of the one that holds the most."""
    sizes: Counter[str] = Counter()
    for path, sample in samples:
        sizes[path] += sum(map(len, sample.values()))
    # Names get their paths if they could mean another array's field, or the wrapper's own.
    clash = len(sizes) > 1 or any(name in paths for _, sample in samples for name in sample)
    rows = [{path * clash + name: it[name] for name in it} for path, it in samples]
    error = not_found(names.texts[0] if names.texts else None, rows)
    largest = sizes.most_common(1)[0][0] * clash
    if largest and names.id in paths:  # Or such a name would make one document of the wrapper.
        advice = advice or f". For a document of each of its rows, give --rows {largest[:-1]}"
    return ReadError(error.message + advice, [it for it in error.fields if it.startswith(largest)])


def _keyed(value: Any, names: FieldNames, is_alone: bool) -> list[dict[str, Any]]:
    """Rows that are kept under their numbers, as in {"17": {...}} and {"text": {"17": ...}}.

    A file's only value may also be a table of lists, as in {"id": [7, 8], "text": ["a", "b"]}.
    """
    lists = list(value.values()) if is_alone and isinstance(value, dict) else []
    if len(lists) > 1 and all(
        isinstance(it, list) and len(it) == len(lists[0]) > 1 for it in lists
    ):
        cells = [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
        return [] if isinstance(lists[0][0], dict | list) or not names.has_content(value) else cells
    if not (isinstance(value, dict) and all(isinstance(it, dict) for it in value.values())):
        return []
    rows: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    if all(number.isdecimal() for column in value.values() for number in column):
        for name, column in value.items():
            for number, cell in column.items():
                rows[number][name] = cell
    elif len(value) > 1 and any(map(str.isdigit, "".join(value))) and not names.has_content(value):
        rows |= value
    return list(rows.values())


def _path_of_rows(source: str, names: FieldNames) -> str:
    found = ((plain_name(path), item) for path, _, item in _Cursor(iter([source])).items())
    return next((path for path, item in found if _is_row(path, item, names)), "")


def _is_row(path: str, item: Any, names: FieldNames) -> bool:
    return isinstance(item, dict) and names.has_content(_as_named(path, item, names))


def _as_named(path: str, item: Any, names: FieldNames) -> Any:
    """An option may give a field of the rows with the way to them, as in messages.content."""
    wanted = [plain for name in names.required if (plain := plain_name(name)).startswith(path)]
    if not (wanted and path and isinstance(item, dict)):
        return item
    long = {name[len(path) :].partition(".")[0] for name in wanted}
    return {path * (plain_name(name) in long) + name: value for name, value in item.items()}


def is_json_lines(text: Text, names: FieldNames) -> bool:
    """Whether one of the first lines, which may be damaged, is a document and no wrapper."""
    for line in (start := text.glance(3)):
        with suppress(*_MALFORMED, ReadError):
            value = _DECODER.decode(line)
            if not isinstance(value, dict) or _keyed(value, names, len(start) == 1):
                continue
            if names.has_content(value):
                return len(start) > 1 or not _path_of_rows(line, names)
            if not any(isinstance(item, dict) for _, _, item in _Cursor(iter([line])).items()):
                return True
    return False


def is_script(text: Text) -> bool:
    """Whether it is JSON made into JavaScript, as in an archive from Twitter."""
    return bool(_SCRIPT_START.match(text.peek(1)[0]))


def starts_with_documents(text: Text) -> bool:
    """Whether it has several objects, and is not a text that starts by quoting one."""
    start = [line[:100] for line in text.peek(3)]
    in_lines = len(start) > 1 and all(line.startswith('{"') for line in start)
    return in_lines or bool(re.match(r'\s*\[\s*\{\s*"', "".join(start)))


def _record(line: int, value: Any) -> Record:
    if isinstance(value, str):
        return Record(line, {"text": value})
    return Record(line, value if isinstance(value, dict) else "the row is not a JSON object")


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        if error.doc.startswith(("#", "/", "`"), error.pos):
            return "JSON has no comments or code fences; remove it"
        return f"not valid JSON: {error.msg.removesuffix(' at').lower()}"
    return "the JSON is nested too deeply, or has too large a number"


class _Cursor:
    """Decodes one value after another, holding little more than the present one."""

    def __init__(self, pieces: Iterator[str], line: int = 1) -> None:
        self._pieces = pieces
        self._buffer = ""
        self._position = self._last_start = 0
        self.line = line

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

    def items(self, through: str = "", path: str = "") -> Iterator[tuple[str, int, Any]]:
        """Goes through a value, and gives the members of its arrays with their paths and lines.

        It enters objects, and the members of those arrays that are on the way to `through`. Other
        values come too, but their paths do not end in a dot.
        """
        end = {"{": "}", "[": "]"}.get(self.next_character())
        if not end or path.count(".") > _DEEPEST:
            self.value()
            yield path[:-1], self.line, None
            return
        self.skip()
        enters = through != plain_name(path) and through.startswith(plain_name(path))
        while (character := self.next_character()) != end:
            if not character:
                raise ReadError(f"line {self.line}: the file ends inside the JSON")
            if character == ",":
                self.skip()
            elif end == "}":
                if not isinstance(name := self.value(), str) or self.next_character() != ":":
                    raise ReadError(f"line {self.line}: not valid JSON: expecting a name and colon")
                self.skip()
                yield from self.items(through, f"{path}{name[:200]}.")
            elif enters and character == "{":
                yield from self.items(through, path)
            else:
                yield path, self.line, self.value()
        self.skip()

    def last_source(self) -> str:
        """The text of the value that was just read."""
        return self._buffer[self._last_start : self._position]

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (is_cut and self._read_more()):
                    raise ReadError(f"line {line}: {_describe(error)}") from None
            except _MALFORMED as error:
                raise ReadError(f"line {self.line}: {_describe(error)}") from None
            else:
                # A number at the end of what is held may go on.
                may_go_on = end > len(self._buffer) - 3 and isinstance(value, int | Decimal)
                if not (may_go_on and self._read_more()):
                    self._last_start = self._position
                    self._move_to(end)
                    return value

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
        if added:
            self._buffer, self._position = "".join(parts), 0
        return added > 0
