"""Plain text: a document on each line, one in each file, or a chat as WhatsApp exports it."""

import re
from collections.abc import Iterator

from topictree.readers.limits import TOO_LONG, joined
from topictree.readers.results import Note, Record
from topictree.readers.streams import Text

# "13/03/2025, 09:00 - Ann: " from Android, and "[13/03/2025, 09:00:41] Ann: " from an iPhone.
_STAMP = re.compile(
    r"\u200e?(?P<iphone>\[)?(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?,?\s(?:(?:à|klo|kl\.)\s)?"
    r"(?P<clock>[^\d\s]{0,4}\s?\d\d?[:.]\d\d(?(iphone)[:.]\d\d))(?P<half>[^\d\]:-]{0,16}?)"
    r"(?(iphone)\]|\s[-–])\s(?:(?P<sender>[^:\n]{1,80}):\s)?"
)
# What stands for a picture, a call or a deletion. An iPhone puts U+200E before all of its own.
_NOT_WRITTEN = re.compile(
    r"\u200e.*|\A(?:<[^<>\n]+>|null|This message was deleted|You deleted this message"
    r"|\S+ \(file attached\))(?=\n|\Z)|<This message was edited>"
)


def read_lines(text: Text) -> Iterator[Record]:
    for number, line in text.lines():
        if line is None or line.strip():
            yield Record(number, TOO_LONG if line is None else {"text": line})


def read_whole(text: Text) -> Iterator[Record]:
    whole = joined(text.pieces())
    yield Record(1, TOO_LONG if whole is None else {"text": whole})


def is_chat(text: Text) -> bool:
    stamps = [_STAMP.match(line) for line in text.glance(20)]
    sent = sum(bool(stamp and stamp["sender"]) for stamp in stamps)
    return sent > (0 if stamps[0] else len(stamps) / 2)  # A copy may start anywhere.


def read_chat(text: Text) -> Iterator[Record]:
    notices = first_notice = 0
    for number, lines in text.sections(lambda line, _: _STAMP.match(line)):
        if (whole := joined(lines)) is None:
            yield Record(number, TOO_LONG)
        elif not (stamp := _STAMP.match(whole)):
            yield Record(number, "expected a message, as in '13/03/2025, 09:00 - Ann: Hello'")
        elif stamp["sender"] or stamp["iphone"]:
            half = re.sub(r"[.\s]", "", stamp["half"])
            time = f"{stamp['date']} {stamp['clock'].replace('.', ':')} {half}"
            said = _NOT_WRITTEN.sub("", whole[stamp.end() :])
            yield Record(number, {"time": time, "sender": stamp["sender"], "text": said})
        else:
            notices, first_notice = notices + 1, first_notice or number
    if notices:
        yield Record(first_notice, Note(f"notices with no sender were left out: {notices:,}"))
