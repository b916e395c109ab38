"""Mail: an mbox, a file of one message, and the Maildir folders that hold such files."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path

from topictree.readers import messages
from topictree.readers.fields import FieldNames
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import MAX_ROW_CHARACTERS, TOO_LONG, Text

_MAILDIR_FOLDERS = ("cur", "new")
_MAILDIR_NAME = re.compile(r"\d{9,}[._][^.]+\.|.+[:;!]2,[A-Za-z]*$")
# "From sender date". Not every program escapes a line of a body that starts with "From ".
_ENVELOPE = re.compile(r"From (?:\S*\s*$|\S* .{0,80}\d:\d\d)")
_HEADER = re.compile(r"([A-Za-z][\w.-]*):")
_ESCAPED_FROM = re.compile(r">+From ")
_ONLY_IN_MAIL = re.compile(
    r"(?i)(?:return-path|message-id): *<|delivered-to: \S+@|mime-version: *1"
    r"|received: (?:from|by) \S+[.:]\w"
)
_USUAL_HEADERS = frozenset(["from", "to", "subject", "date"])


def is_maildir(folder: Path) -> bool:
    files = (file for name in _MAILDIR_FOLDERS for file in (folder / name).glob("[!.]*"))
    return _is_complete(folder) or any(map(is_in_maildir, islice(files, 1)))


def is_in_maildir(file: Path) -> bool:
    """A copy of a Maildir may have lost its empty folders, and then the file's name tells."""
    folder = file.absolute().parent
    return folder.name in _MAILDIR_FOLDERS and (
        bool(_MAILDIR_NAME.match(file.name)) or _is_complete(folder.parent)
    )


def _is_complete(maildir: Path) -> bool:
    return all((maildir / name).is_dir() for name in (*_MAILDIR_FOLDERS, "tmp"))


def is_mbox(text: Text) -> bool:
    if not _ENVELOPE.match(first := text.peek(1)[0]):
        return False
    below = text.glance(2)[1:]
    return bool(_HEADER.match(below[0]) if below else re.match(r"From (-|MAILER|\S+@)", first))


def is_message(text: Text) -> bool:
    if _ONLY_IN_MAIL.match(first := text.peek(1)[0]):
        return True
    if not _HEADER.match(first):
        return False
    head = list(takewhile(lambda line: _HEADER.match(line) or line[0].isspace(), text.glance(200)))
    usual = _USUAL_HEADERS.intersection(line.partition(":")[0].lower() for line in head)
    return any(map(_ONLY_IN_MAIL.match, head)) or (len(usual) > 1 and "@" in "".join(head))


def read_mbox(text: Text, names: FieldNames) -> Iterator[Record]:
    """The standard library's mailbox needs a file to seek in, and this may be a pipe."""
    if not text.peek(1)[0].startswith("From "):
        raise ReadError("an mbox starts with a line 'From ...'; for one message, give --format eml")
    message = None
    for (number, line), (_, below) in pairwise(chain(text.lines(), [(0, "")])):
        if line and _ENVELOPE.match(line) and _HEADER.match(below or ""):
            if message:
                yield message.record(text, names)
            message = _Message(number)
        elif not message and line and line.isspace():
            continue
        message = message or _Message(number)
        message.add(line[1:] if line and _ESCAPED_FROM.match(line) else line)
    if message:
        yield message.record(text, names)


def read_message(text: Text, names: FieldNames) -> Iterator[Record]:
    message = _Message(1)
    for _, line in text.lines():
        if message.lines or line is None or line.strip():
            message.add(line)
    yield message.record(text, names)


class _Message:
    """The lines of one message, as long as they stay within the limit."""

    def __init__(self, first_line: int) -> None:
        self._first_line = first_line
        self._length = 0
        self.lines: list[str] = []

    def add(self, line: str | None) -> None:
        self._length += MAX_ROW_CHARACTERS + 1 if line is None else len(line)
        if line and self._length <= MAX_ROW_CHARACTERS:
            self.lines.append(line)

    def record(self, text: Text, names: FieldNames) -> Record:
        if self._length > MAX_ROW_CHARACTERS:
            return Record(self._first_line, TOO_LONG)
        # Each part names its own encoding, so the parser needs the bytes back.
        encoding = text.encoding if "a".encode(text.encoding) == b"a" else "utf-8"
        content = "".join(self.lines).encode(encoding, errors="surrogateescape")
        if length := re.match(rb"(\d{1,9}) *\n", content):  # Apple's .emlx: its own data follows.
            content = content[length.end() :][: int(length[1])]
        return Record(self._first_line, messages.fields_of(content, encoding, names))
