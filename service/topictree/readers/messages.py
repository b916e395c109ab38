"""The fields of one mail message: its id, its time, and its subject and body as plain text."""

import email
import re
from collections.abc import Iterator
from datetime import datetime
from email.errors import InvalidBase64LengthDefect, MessageError
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import parsedate_to_datetime
from html.parser import HTMLParser
from typing import Any, cast

import webencodings

from topictree.readers.fields import FieldNames, plain_name
from topictree.readers.ids import fingerprint

_ALWAYS_READ = ("subject", "from", "to", "cc")
# Every header is read as text: parsing addresses is slow, and fails on many that people send.
_DECODED = HeaderRegistry(use_default_map=False)
_LONGEST_HEADER = 20_000  # Decoding one takes quadratic time.
_UUENCODED = re.compile(r"(?m)^begin [0-7]{3} .+\n(?:[ -`]*\n)+end$")  # An attachment, before MIME.
_CONTENT_HEADER = re.compile(r"(?im)^content-.*\n(?:[ \t].*\n)*+")
_READ_TYPES = ("text/plain", "text/html", "multipart/", "message/rfc822")
_HIDDEN_TAGS = ("script", "style", "title")
_LINE_TAGS = re.compile(r"br|p|div|li|d[dt]|tr|table|h[1-6r]|blockquote|pre")


def fields_of(content: bytes, encoding: str, names: FieldNames) -> dict[str, Any] | str:
    """Or what is wrong with it. `encoding` is for the parts that name none."""
    try:
        message = email.message_from_bytes(content)
        body = "\n\n".join(_texts(message, encoding))
        headers = _headers(message, encoding, names)
    # The HTML parser answers some broken declarations with an AssertionError.
    except (MessageError, ValueError, LookupError, RecursionError, AssertionError) as error:
        return f"the message cannot be decoded: {error}"
    if not message.keys():
        return "the message has no headers, such as From: and Subject:"
    fields: dict[str, Any] = {
        "id": _message_id(message),
        "text": f"{headers['subject']}\n{body}",
        "time": _time(message),
        **headers,
    }
    fields["id"] = fields["id"] or fingerprint(fields)
    # Only when named, or --metadata '*' would keep a second copy of the text.
    return fields | {"body": body} if "body" in names.used else fields


def outline(head: str) -> tuple[bool, str | None, bool]:
    """From a part's headers: whether it is read, its boundary, and whether it is a message."""
    try:
        part = email.message_from_string("".join(_CONTENT_HEADER.findall(head)))
        if not _is_read(part):
            return False, None, False
        return True, part.get_boundary(), part.get_content_type() == "message/rfc822"
    except (MessageError, ValueError, LookupError):
        return True, None, False  # `fields_of` will say what is wrong.


def _is_read(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment" or part.get_filename()
    return not is_attached and part.get_content_type().startswith(_READ_TYPES)


def _headers(message: Message, encoding: str, names: FieldNames) -> dict[str, str]:
    headers = dict.fromkeys(_ALWAYS_READ, "")
    named = {plain_name(name) for name in names.required}
    for name, raw in message.raw_items():
        name = name.lower()
        if (name in _ALWAYS_READ or plain_name(name) in named) and not headers.get(name):
            unfolded = raw[:_LONGEST_HEADER].replace("\n", "").encode(errors="surrogateescape")
            value = _decode(unfolded, message.get_content_charset(), encoding)
            if "=?" in value:
                value = str(_DECODED(name, value))
            headers[name] = " ".join(value.split())
    return headers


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


def _texts(part: Message, encoding: str) -> Iterator[str]:
    """What a reader of the message sees without opening anything."""
    if not _is_read(part):
        return
    kind = part.get_content_type()
    if part.is_multipart():
        parts = cast(list[Message], part.get_payload())
        if kind == "multipart/alternative":
            parts = sorted(parts, key=lambda one: one.get_content_type() != "text/plain")
            yield from next(filter(None, (list(_texts(one, encoding)) for one in parts)), [])
        else:
            for one in parts:
                yield from _texts(one, encoding)
    elif kind.startswith("multipart/"):
        raise ValueError("the boundary between its parts is missing")
    elif kind in ("text/plain", "text/html"):
        text = _decode(_content(part), part.get_content_charset(), encoding).replace("\r\n", "\n")
        text = _UUENCODED.sub("", text)
        if kind == "text/html":
            text = _Page().text_of(text)
        elif str(part.get_param("delsp")).lower() == "yes":  # Lines were wrapped inside words.
            text = text.replace(" \n", "")
        if text.strip():
            yield text.strip()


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
    # Programs that know nothing of encodings say us-ascii, whatever they were handed.
    if known := charset and charset != "us-ascii" and webencodings.lookup(charset):
        return known.codec_info.decode(content, "replace")[0]
    return content.decode(default, errors="surrogateescape")


class _Page(HTMLParser):
    """The text of HTML in the lines that it shows, as a plain version of the message has it."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._is_hidden = False

    def text_of(self, html: str) -> str:
        self.feed(html)
        self.close()
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_hidden = tag in _HIDDEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        self._pieces.append("\n" if _LINE_TAGS.fullmatch(tag) else " " * (tag in ("td", "th")))

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._pieces.append(data.replace("\n", " "))
