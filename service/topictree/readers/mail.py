"""Mail: an mbox, a file of one message, and the Maildir folders that hold such files."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile
from operator import itemgetter
from pathlib import Path

from topictree.readers import messages
from topictree.readers.fields import FieldNames
from topictree.readers.limits import TOO_LONG, joined
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import Text

_MAILDIR_FOLDERS = ("cur", "new")
_MAILDIR_NAME = re.compile(r"\d{9,}[._][^.]+\.|.+[:;!]2,[A-Za-z]*$")
# "From sender date". Not every program escapes a line of a body that starts with "From ".
_ENVELOPE = re.compile(r"From (?:\S*\s*$|\S* .{0,80}\d:\d\d)")
_HEADER = re.compile(r"([A-Za-z][\w.-]*):")
_ESCAPED_FROM = re.compile(r"(?m)^>(?=>*From )")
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
    for number, lines in text.sections(
        lambda it, below: _ENVELOPE.match(it) and _HEADER.match(below)
    ):
        whole = _whole(lines)
        yield _record(number, whole and _ESCAPED_FROM.sub("", whole), text, names)


def read_message(text: Text, names: FieldNames) -> Iterator[Record]:
    lines = dropwhile(lambda line: line and line.isspace(), map(itemgetter(1), text.lines()))
    yield _record(1, _whole(lines), text, names)


def _record(line: int, whole: str | None, text: Text, names: FieldNames) -> Record:
    if whole is None:
        return Record(line, TOO_LONG)
    # Each part names its own encoding, so the parser needs the bytes back.
    encoding = text.encoding if "a".encode(text.encoding) == b"a" else "utf-8"
    content = whole.encode(encoding, errors="surrogateescape")
    if length := re.match(rb"(\d{1,9}) *\n", content):  # Apple's .emlx: its own data follows.
        content = content[length.end() :][: int(length[1])]
    return messages.record_of(line, content, encoding, names)


def _whole(lines: Iterator[str | None]) -> str | None:
    """It is quicker to parse a short message whole than to look for its attachments first."""
    start: list[str] = []
    room = 100_000
    for line in lines:
        if line is None or (room := room - len(line)) < 0:
            return joined(_without_attachments(chain(start, [line], lines)))
        start.append(line)
    return "".join(start)


def _without_attachments(lines: Iterator[str | None]) -> Iterator[str | None]:
    """Empties the parts that are not read, of which the library's parser would hold ten copies."""
    boundaries: set[str] = set()
    head: list[str] | None = []  # Of the present part, until its body starts.
    is_read = is_first = True
    for line in lines:
        if line and line.startswith("--") and (mark := line[2:].rstrip()):
            if mark in boundaries:
                head, is_read = [], True
            elif mark.removesuffix("--") in boundaries:
                head, is_read = None, True
        if is_read:
            yield line
        if head is not None and line == "\n":
            is_read, boundary, is_message = messages.outline("".join(head), is_first)
            is_first = is_first and bool(boundary)
            boundaries.update(filter(None, [boundary]))
            head = [] if is_message else None
        elif head is not None and line:
            head.append(line)
