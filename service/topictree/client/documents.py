"""Turns whatever a caller passes as documents into the API's messages."""

import hashlib
import json
from collections.abc import AsyncIterable, Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from topictree import v1
from topictree.client.tables import rows_of
from topictree.client.vectors import set_vector
from topictree.errors import InvalidArgumentError

Time = datetime | date | str | float
"""A string is in ISO 8601 form, a number is seconds since 1970, and no zone means UTC."""


class Document(NamedTuple):
    """A document with one of `text`, `tokens` or `counts`. A dict with these keys does as well."""

    id: str | int | None = None
    """When None, a hash of the content, time, source and metadata."""
    text: str | None = None
    tokens: Sequence[str] | None = None
    counts: Mapping[str, int] | None = None
    time: Time | None = None
    source: str | None = None
    metadata: Mapping[str, object] | None = None
    vector: Iterable[float] | None = None
    """Your own, as a list or array. In a dict or a table, the option `vector` names its field."""
    teach: str | Sequence[str] | None = None
    """Your own category, or one for each level. The option `teach` names the fields of these."""


class NewTopic(NamedTuple):
    """A topic of your own, with a name for each level from `parent_id` down to it."""

    names: str | Sequence[str]
    words: Sequence[str] = ()
    examples: Sequence[str] = ()
    parent_id: int = 1
    accept: Sequence[str | int] = ()
    """The ids of stored documents that belong there."""
    reject: Sequence[str | int] = ()
    search: str = ""
    """A query. The topic takes what that finds, and not what is like its examples."""
    take_held: bool = False
    """Also take the documents that were taught elsewhere, or that a name or an edit holds."""


class Named(NamedTuple):
    """The fields of a dict or a table that are read only if the caller names them."""

    vector: str = ""
    teach: Sequence[str] = ()


DocumentLike = str | Document | Mapping[str, Any] | Sequence[str] | v1.Document
Documents = DocumentLike | Iterable[DocumentLike] | AsyncIterable[DocumentLike]

_CONTENT = ("text", "tokens", "counts")
_MISLEADING_KEYS = frozenset(
    spelling
    for key in (*Document._fields, "topic", "topic_id", "theme", "theme_id", "label", "labels")
    for spelling in (key, key.title(), key.upper())
).difference(set(Document._fields) - set(Named._fields))
_UNNAMED = [name for name in Document._fields if name not in Named._fields]
_NOTHING, _OWN = Named(), Named("vector", ["teach"])
_EPOCH = datetime.fromtimestamp(0, UTC)


def each_document(documents: Any, named: Named) -> Iterable[Any] | AsyncIterable[Any]:
    """Guard against the things that can be iterated, but not to give documents."""
    if isinstance(documents, str | bytes | Document | Mapping | v1.Document):
        return [documents]
    return rows_of(documents, {*Document._fields} - {*Named._fields} | {named.vector, *named.teach})


def to_message(document: Any, named: Named = _NOTHING) -> v1.Document:
    """Raises ValueError or TypeError for what cannot be sent."""
    if isinstance(document, v1.Document):
        return document
    if isinstance(document, str):
        return v1.Document(text=document)
    if (fields := _fields(document)) is not None:
        return _from_fields(fields, _OWN if isinstance(document, Document) else named)
    if isinstance(document, list | tuple):
        return v1.Document(tokens=v1.Tokens(tokens=document))
    if _is_missing(document):
        return v1.Document()
    raise TypeError(f"a document is a string, a Document or a dict, not {type(document).__name__}")


def build_message(fields: dict[str, Any]) -> v1.Document:
    """From fields of Document that need no cleaning. One that is None is left out."""
    for name, convert in _CONVERSIONS.items():
        if (value := fields.get(name)) is not None:
            fields[name] = convert(value)
    vector = fields.pop("vector", None)
    message = v1.Document(**fields)
    if vector is not None:
        set_vector(message, vector)
    return message


def row_message(row: object) -> v1.Document:
    """From a row of a file, whose attributes have the names of Document's fields."""
    return build_message({name: getattr(row, name, None) for name in Document._fields})


def misleading_keys(document: Any) -> frozenset[str]:
    """The keys that are ignored like any other, but look as if they were meant to set something."""
    if isinstance(document, Document):
        return frozenset()
    return _MISLEADING_KEYS.intersection(_fields(document) or ())


def given_id(document: Any) -> str:
    """The id to report for a document that could not be sent."""
    value = (_fields(document) or {}).get("id")
    return "" if _is_missing(value) else id_text(value).encode(errors="replace").decode()


def id_text(value: object) -> str:
    # One gap in a column of numbers makes pandas turn 7 into 7.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def content_id(message: v1.Document) -> str:
    """An id that is the same each time the document is sent, so that sending it again is safe."""
    content = repr((list(message.tokens.tokens), sorted(message.counts.counts.items())))
    parts = message.text, content, message.source, str(message.time.ToNanoseconds())
    digest = hashlib.blake2b("\0".join(parts).encode(), digest_size=12)
    if message.vector and not message.WhichOneof("content"):  # It is all that the document says.
        digest.update(message.SerializeToString(deterministic=True))
    if not message.metadata:
        return digest.hexdigest()
    pairs = json.dumps(sorted(message.metadata.items())).encode()
    return f"{digest.hexdigest()}-{hashlib.blake2b(pairs, digest_size=8).hexdigest()}"


def timestamp(time: Time | None) -> Timestamp | None:
    if time is None:
        return None
    if isinstance(time, str) or type(time).__name__ == "datetime64":
        time = datetime.fromisoformat(str(time))
    elif not isinstance(time, date):
        time = datetime.fromtimestamp(time, UTC)
    elif not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day)
    since = (time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH
    return Timestamp(seconds=since.days * 86_400 + since.seconds, nanos=since.microseconds * 1000)


def _filled(pairs: Any) -> dict[str, Any]:
    """In a table's column of mappings, each row has a gap for the keys of the other rows."""
    return {key: value for key, value in dict(pairs).items() if not _is_missing(value)}


# For the fields that the message does not take as they are.
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "tokens": lambda tokens: v1.Tokens(tokens=tokens),
    "counts": lambda counts: v1.WordCounts(counts=counts),
    "time": timestamp,
}
# For those that a caller may give loosely.
_CLEANINGS: dict[str, Callable[[Any], object]] = {
    "id": id_text,
    "source": str,
    "metadata": lambda pairs: {key: str(value) for key, value in _filled(pairs).items()},
    "counts": _filled,
}


def _fields(document: Any) -> Mapping[str, Any] | None:
    if hasattr(document, "_asdict"):
        return document._asdict()  # type: ignore[no-any-return]
    return document if isinstance(document, Mapping) else None


def _from_fields(fields: Mapping[str, Any], named: Named) -> v1.Document:
    if named.vector and named.vector not in fields:
        raise ValueError(f"it has no field {named.vector!r}, only {list(fields)}")
    if fields.keys().isdisjoint(_CONTENT):
        raise ValueError(f"it has no text, tokens or counts, only {list(fields)}")
    given = {
        name: value
        for name in _UNNAMED
        if (value := fields.get(name)) is not None and not _is_missing(value)
    }
    if len(given.keys() & _CONTENT) > 1:
        raise ValueError("it may have only one of text, tokens and counts")
    if not isinstance(text := given.get("text", ""), str):
        raise TypeError(f"its text must be a string, not {type(text).__name__}")
    if isinstance(given.get("tokens"), str):
        raise TypeError("its tokens must be a list of strings, not one string")
    for name in given:
        if name in _CLEANINGS:
            given[name] = _CLEANINGS[name](given[name])
    if named.teach:
        given["teach"] = [name for field in named.teach for name in _categories(fields, field)]
    if named.vector and not _is_missing(vector := fields[named.vector]):
        given["vector"] = vector
    return build_message(given)


def _categories(fields: Mapping[str, Any], field: str) -> list[str]:
    if field not in fields:
        raise ValueError(f"it has no field {field!r}, only {list(fields)}")
    if (value := fields[field]) is None:
        return [""]
    names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return ["" if _is_missing(name) else id_text(name) for name in names] or [""]


def _is_missing(value: object) -> bool:
    """None, or one of pandas' three ways to mark a gap."""
    if value is None or isinstance(value, str):
        return value is None
    return (isinstance(value, float | date) and value != value) or type(value).__name__ == "NAType"


def moment(time: Time | None) -> Timestamp | None:
    """That of a filter."""
    try:
        return timestamp(time)
    except (ValueError, OverflowError) as fault:
        raise InvalidArgumentError("INVALID_TIME", str(fault)) from None
