"""Plain text: a document on each line, one in each file, or a chat as WhatsApp exports it."""

import re
from collections.abc import Iterator
from pathlib import Path

from topictree.readers.limits import TOO_LONG, joined
from topictree.readers.results import Note, Record
from topictree.readers.streams import Text

# "13/03/2025, 09:00 - Ann: " from Android, and "[13/03/2025, 09:00:41] Ann: " from an iPhone.
# A copy from the browser has the clock first: "[09:00, 13/03/2025] Ann: ".
_STAMP = re.compile(
    r"[\u200e\u200f]?(?:(?P<iphone>\[)(?:(?P<copied>\d\d?:\d\d[^\d,]{0,6}),\s)?)?"
    r"(?P<date>\d{1,4}(?:\u200f?[./-] ?\d{1,4}){2})(?:\.|\sг\.)?(?(copied)|[,،]?"
    r"\s(?:(?:à|klo|kl\.)\s)?(?P<before>[^\d\s]{0,4}\s?)(?P<clock>\d\d?(?:[:.]|\sh\s)\d\d"
    r"(?(iphone)(?:[:.]\d\d)?))(?:\sч\.)?(?P<after>[^\d\]:-]{0,16}?))"
    r"(?(iphone)\]|\s[-–])\s(?:(?P<sender>[^:\n]{1,80}):\s)?"
)
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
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


def is_chat(text: Text, path: Path | None) -> bool:
    """Logs and people's notes start their lines with times too, but few go on with a sender."""
    stamps = [_STAMP.match(line) for line in text.glance(200)]
    senders = [stamp["sender"] for stamp in stamps if stamp]
    sent = sum(bool(sender and not _LOG_LEVEL.search(sender)) for sender in senders)
    if path and "whatsapp" in path.name.lower():  # A large group has more notices than messages.
        return sent > 0
    return 2 * sent >= len(senders if stamps[0] else stamps)  # A copy may start anywhere.


def read_chat(text: Text) -> Iterator[Record]:
    notices = first_notice = 0
    for number, lines in text.sections(lambda line, _: _STAMP.match(line)):
        if (whole := joined(lines)) is None:
            yield Record(number, TOO_LONG)
        elif not (stamp := _STAMP.match(whole)):
            yield Record(number, "expected a message, as in '13/03/2025, 09:00 - Ann: Hello'")
        elif stamp["sender"] or stamp["iphone"]:
            digits = ":".join(re.findall(r"\d+", stamp["clock"] or ""))
            clock = stamp["copied"] or f"{stamp['before']}{digits}{stamp['after']}"
            time = f"{stamp['date']} {clock}"
            said = _NOT_WRITTEN.sub("", whole[stamp.end() :])
            yield Record(number, {"time": time, "sender": stamp["sender"], "text": said})
        else:
            notices, first_notice = notices + 1, first_notice or number
    if notices:
        yield Record(first_notice, Note(f"notices with no sender were left out: {notices:,}"))
