"""Checks and defaults for the fields that many requests share."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sized
from typing import Protocol, TypeVar

import regex
from google.protobuf.message import Message

from topictree.engine.options import Limits
from topictree.errors import InvalidArgumentError
from topictree_core import count_tokens

M = TypeVar("M", bound=Message)

_PAGE_BYTES = 3 << 20  # Under gRPC's default limit on a message.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_MAX_LABEL_LENGTH = 200
_MAX_SUMMARY_LENGTH = 300
_MAX_AUTHOR_LENGTH = 100
_VISIBLE = regex.compile(r"[^\p{Z}\p{Cc}\p{Cf}\p{M}\p{Default_Ignorable_Code_Point}\u2800]")


class Continued(Protocol):
    page_token: str


class Paged(Continued, Protocol):
    page_size: int


def is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def name_of(kind: str, name: str) -> str:
    if not is_name(name):
        raise InvalidArgumentError(
            "INVALID_NAME",
            f"{name[:80]!r} cannot name a {kind}: use up to 64 letters, digits, dots, dashes"
            " and underscores, starting with a letter or a digit",
        )
    return name


def collection_name(name: str) -> str:
    return name_of("collection", name or "default")


def short_hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def request_key(request_id: str, limits: Limits) -> bytes:
    if len(encoded := request_id.encode()) > limits.id_bytes:
        message = f"a request id can have at most {limits.id_bytes} bytes"
        raise InvalidArgumentError("INVALID_REQUEST_ID", message)
    return short_hash(encoded) if encoded else b""


def fingerprint(request: Message) -> bytes:
    return short_hash(
        request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)
    )


def batch(items: Sized, size_bytes: int, limits: Limits) -> None:
    if len(items) > limits.batch_documents or size_bytes > limits.batch_bytes:
        raise InvalidArgumentError(
            "BATCH_TOO_LARGE",
            f"a batch can have at most {limits.batch_documents} documents and {limits.batch_bytes}"
            f" bytes, not {len(items)} and {size_bytes}",
        )


def words(bags: Iterable[bytes], limits: Limits) -> int:
    """Counts can say in a few bytes more words than the largest batch of texts could hold."""
    if (total := sum(map(count_tokens, bags))) > (limit := limits.batch_bytes // 2):
        message = f"a batch can have at most {limit} words, with their repeats, not {total}"
        raise InvalidArgumentError("BATCH_TOO_LARGE", message)
    return total


def probability(value: float) -> float:
    if not 0 <= value <= 1:
        message = f"min_probability must be from 0 to 1, not {value}"
        raise InvalidArgumentError("INVALID_PROBABILITY", message)
    return value


def label(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > _MAX_LABEL_LENGTH:
        message = f"a label can have at most {_MAX_LABEL_LENGTH} characters"
        raise InvalidArgumentError("INVALID_LABEL", message)
    if text and not _VISIBLE.search(text):
        raise InvalidArgumentError("INVALID_LABEL", "a name needs a character that can be seen")
    return text


def summary(text: str) -> str:
    if len(text) > _MAX_SUMMARY_LENGTH:
        message = f"a summary can have at most {_MAX_SUMMARY_LENGTH} characters"
        raise InvalidArgumentError("INVALID_LABEL", message)
    return " ".join(text.split())


def author(text: str) -> str:
    if len(text) > _MAX_AUTHOR_LENGTH:
        message = f"an author can have at most {_MAX_AUTHOR_LENGTH} characters"
        raise InvalidArgumentError("INVALID_AUTHOR", message)
    return " ".join(text.split())


def amount(request: Message, field: str, default: int) -> int:
    """An optional count of words or documents to show."""
    return min(getattr(request, field), 100) if request.HasField(field) else default


def page_size(request: Paged) -> int:
    return min(request.page_size or 100, 1000)


def fitting(messages: Iterable[M]) -> Iterator[M]:
    """As many of them as one answer has room for."""
    room = _PAGE_BYTES
    for message in messages:
        yield message
        if (room := room - message.ByteSize()) < 0:
            return


def page_number(request: Continued, digits: int = 18) -> int | None:
    """The number in a page token; None for the first page."""
    if not request.page_token:
        return None
    if not re.fullmatch(f"[0-9]{{1,{digits}}}", request.page_token):
        raise InvalidArgumentError("INVALID_PAGE_TOKEN", "this is no page token of this call")
    return int(request.page_token)


def page(request: Paged, total: int) -> tuple[slice, str]:
    """The part of a short list that a request asks for, and the token of the next."""
    start = page_number(request) or 0
    stop = start + page_size(request)
    return slice(start, stop), str(stop) if stop < total else ""
