"""The fields of one mail message: its id, its time, and its subject and body as plain text."""

import codecs
import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.errors import InvalidBase64LengthDefect, MessageError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any, cast

import webencodings

from topictree.readers.fields import FieldNames, plain_name
from topictree.readers.ids import fingerprint
from topictree.readers.results import Mail, Record

_ALWAYS_READ = ("subject", "from", "to", "cc")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bqBQ]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+")
_TEXT_START = 2000
_LONGEST_STUB = 1000
_LONGEST_HEADER = 20_000  # Decoding one takes quadratic time.
_UUENCODED = re.compile(r"(?m)^begin [0-7]{3} .+\n(?:[ -`]*\n)+end$")  # An attachment, before MIME.
_CONTENT_HEADER = re.compile(r"(?im)^content-.*\n(?:[ \t].*\n)*+")
_READ_TYPES = ("text/plain", "text/html", "multipart/", "message/rfc822")
# A paragraph but for its last line. A signature's "-- " and another depth of quoting end one.
_FLOWED = re.compile(r"(?m)^(>*+)(?:(?! ?-- $).* \n\1(?!>| ?(?:-- )?$) ?)+")


def record_of(line: int, content: bytes, encoding: str, names: FieldNames) -> Record:
    """`encoding` is for the parts that name none."""
    try:
        message = email.message_from_bytes(content)
        body = "\n\n".join(_texts(message, encoding, is_first=True))
        headers = _headers(message, encoding, names)
    except (MessageError, ValueError, LookupError, RecursionError) as error:
        return Record(line, f"the message cannot be decoded: {error}")
    if not message.keys():
        return Record(line, "the message has no headers, such as From: and Subject:")
    text = f"{headers['subject']}\n{body}"
    fields: dict[str, Any] = {"id": _message_id(message), "text": text, "time": _time(message)}
    fields |= headers
    mark = fingerprint(fields)
    fields["id"] = fields["id"] or mark
    if "body" in names.used:  # Only then, or --metadata '*' would keep a second copy of the text.
        fields["body"] = body
    return Record(line, fields, mail=Mail(fields["id"], mark, text[:_TEXT_START]))


def outline(head: str, is_first: bool) -> tuple[bool, str | None, bool]:
    """From a part's headers: whether it is read, its boundary, and whether it is a message."""
    try:
        part = email.message_from_string("".join(_CONTENT_HEADER.findall(head)))
        if not _is_read(part, is_first):
            return False, None, False
        return True, part.get_boundary(), part.get_content_type() == "message/rfc822"
    except (MessageError, ValueError, LookupError):
        return True, None, False  # `record_of` will say what is wrong.


def _is_read(part: Message, is_first: bool) -> bool:
    """The first part is the body even if it has a name, as some programs give it."""
    is_file = part.get_filename() and not is_first
    is_attached = is_file or part.get_content_disposition() == "attachment"
    return not is_attached and part.get_content_type().startswith(_READ_TYPES)


def _headers(message: Message, encoding: str, names: FieldNames) -> dict[str, str]:
    headers = dict.fromkeys(_ALWAYS_READ, "")
    named = {plain_name(name) for name in names.required}
    for name, raw in message.raw_items():
        name = name.lower()
        if (name in _ALWAYS_READ or plain_name(name) in named) and not headers.get(name):
            unfolded = raw[:_LONGEST_HEADER].replace("\n", "").encode(errors="surrogateescape")
            value = _decode(unfolded, message.get_content_charset(), encoding)
            headers[name] = " ".join(_ENCODED_WORDS.sub(_decode_words, value).split())
    return headers


def _decode_words(words: re.Match[str]) -> str:
    with suppress(MessageError, ValueError):
        pieces = [it for it in decode_header(words[0]) if isinstance(it[0], bytes)]
        text = "".join(_decode(content, charset, "utf-8") for content, charset in pieces)
        return text.encode(errors="surrogateescape").decode(errors="replace")
    return words[0]


def _message_id(message: Message) -> str:
    header = str(message.get("message-id", ""))
    return "".join(header.split("<", 1)[-1].partition(">")[0].split())


def _time(message: Message) -> datetime | None:
    """When it was sent or, if the sender's program got that wrong, when it was delivered."""
    delivered = [str(header).rpartition(";")[2] for header in message.get_all("received", [])]
    filed = " ".join((message.get_unixfrom() or "").split()[2:])
    for spelling in str(message.get("date", "")), *delivered, filed:
        try:
            moment = parsedate_to_datetime(spelling.replace(" -0000", " +0000"))
        except (ValueError, OverflowError):
            continue
        if 1970 < moment.year < 2100:  # A clock that was never set says 1970.
            return moment
    return None


def _texts(part: Message, encoding: str, is_first: bool) -> Iterator[str]:
    """What a reader of the message sees without opening anything."""
    if not _is_read(part, is_first):
        return
    kind = part.get_content_type()
    parts = cast(list[Message], part.get_payload()) if part.is_multipart() else []
    if parts and kind == "multipart/alternative":
        parts = sorted(parts, key=lambda one: one.get_content_type() != "text/plain")
        yield from _best("\n\n".join(_texts(one, encoding, is_first)) for one in parts)
    elif parts:
        for number, one in enumerate(parts):
            yield from _texts(one, encoding, is_first and not number)
    elif kind.startswith("multipart/"):
        raise ValueError("the boundary between its parts is missing")
    elif kind in ("text/plain", "text/html"):
        text = _decode(_content(part), part.get_content_charset(), encoding).replace("\r\n", "\n")
        text = _UUENCODED.sub("", text)
        if kind == "text/html":
            from topictree.text.markup import page_text  # Slow to import.

            text = page_text(text)
        elif f"{part.get_param('format')} {part.get_param('delsp')}".lower() == "flowed yes":
            text = _FLOWED.sub(lambda lines: re.sub(r" \n>* ?", "", lines[0]), text)
        if text.strip():
            yield text.strip()


def _best(versions: Iterator[str]) -> list[str]:
    """The plain version, unless it is a stub: short, and without most of the next one's words."""
    plain = next(filter(None, versions), "")
    rich = next(filter(None, versions), "") if len(plain) < _LONGEST_STUB else ""
    ours, theirs = (set(re.findall(r"\w+", it[:_TEXT_START].lower())) for it in (plain, rich))
    if 2 * len(ours & theirs) >= len(theirs):
        return [plain] if plain else []
    is_stub = len(plain) < len(rich) or "html" in ours
    return [rich] if is_stub else [rich, plain]  # Otherwise either may be it.


def _content(part: Message) -> bytes:
    """The library gives base64 back undecoded if it is cut short, or has a space after its name."""
    if name := part.get("content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", str(name).strip())
    content = part.get_payload(decode=True)
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        raise ValueError("its base64 is cut short")
    return cast(bytes, content)


def _decode(content: bytes, charset: str | None, default: str) -> str:
    """Charsets mean what they do in browsers: mail that says gb2312 or iso-8859-1 has more."""
    label = (charset or "").partition("*")[0]
    known = webencodings.lookup(label)
    # Programs that know nothing of encodings say us-ascii, whatever they were handed.
    if known and known.name != "replacement" and label != "us-ascii":
        return known.codec_info.decode(content, "replace")[0]
    with suppress(LookupError):  # Browsers have dropped some that mail still has.
        if codecs.lookup(label).name.startswith(("utf-", "iso2022", "hz", "cp", "euc", "mac")):
            return content.decode(label, "replace")
    if known and known.name == "replacement":
        raise ValueError(f"its charset {label} is not supported")
    return content.decode(default, errors="surrogateescape")
