"""A document as it travels from intake, through the log, into a state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from hashlib import blake2b
from itertools import islice
from operator import attrgetter

from topictree.engine import times
from topictree.engine.compression import QUICK, SEPARATOR, packed, unpacked
from topictree.engine.settings import MAX_TEXT_LENGTH
from topictree.passages import check_outlines
from topictree.v1.stored_pb2 import DocumentDetails, LoggedIngest
from topictree_core import Document, check_vector, count_tokens, unpack_bag

MARGIN = 400
"""How much more than its excerpt a record has of a text's start, and how much of its end."""

# The column of LoggedIngest that holds each field of a record. What was sent tells a retry from
# another call. What is derived does not, since the collection may have changed before the retry.
SENT = {
    "id": "ids",
    "content_hash": "content_hashes",
    "time": "times",
    "source": "sources",
    "details": "details",
    "categories": "categories",
}
DERIVED = {
    "bag": "bags",
    "title_length": "title_lengths",
    "vector": "vectors",
    "spellings": "spellings",
    "outline": "outlines",
    "stemmed_outline": "stemmed_outlines",
    "text_start": "text_starts",
    "text_end": "text_ends",
    "text": "texts",
    "text_is_cut": "texts_cut",
    "vector_is_bare": "bare_vectors",
    "revised_vectors": "revised_vectors",
}
_COLUMNS = SENT | DERIVED
# Every release expects these. Any other is left out of an entry whose documents do not use it.
_REQUIRED_COLUMNS = "ids", "content_hashes", "times", "sources", "details", "bags"
_for_models = attrgetter(*Document._fields)
_KEY_BYTES = 8


def _key(document_id: bytes) -> bytes:
    return blake2b(document_id, digest_size=_KEY_BYTES).digest()


@dataclass(slots=True)
class DocumentRecord:
    """One that is only classified has the fields that the models take, and an excerpt."""

    id: bytes = b""
    content_hash: int = 0
    """Of the content as it was sent, to tell a repeat from a replacement."""
    time: int = times.NO_TIME
    source: str = ""
    details: bytes = b""
    """A serialised DocumentDetails: all that is kept only to be given back."""
    bag: bytes = b""
    """Its words with their counts."""
    title_length: int = 0
    """How many of the first of them are its title's."""
    vector: bytes = b""
    """Its direction, if it has one. The content's hash covers a vector that the caller sent."""
    spellings: bytes = b""
    """How it spelled its stems."""
    outline: bytes = b""
    """Its words in order. This and the next three serve to find repeated passages."""
    stemmed_outline: bytes = b""
    text_start: str = ""
    """More than the excerpt has, since a form may come before the message."""
    text_end: str = ""
    """From which to quote a signature."""
    categories: str = ""
    """The names of the topic that it is taught to, with a line for each level."""
    text: str = ""
    """As it was sent, but masked, and no longer than the collection's `text_length`."""
    text_is_cut: bool = False
    vector_is_bare: bool = False
    """Whether its passages are out of its vector already."""
    revised_vectors: bytes = b""
    """For the earlier documents that it brings a passage to light in: a key and a vector each."""

    def for_models(self) -> Document:
        """The fields that the core's Document has, by their names."""
        return tuple.__new__(Document, _for_models(self))

    def keeping(self, bag: bytes) -> "DocumentRecord":
        """With only these of its words, which are in the same order. A line alone is no title."""
        if not self.title_length:
            return replace(self, bag=bag)
        words = unpack_bag(bag).keys()
        title = words & islice(unpack_bag(self.bag), self.title_length)
        return replace(self, bag=bag, title_length=len(title) if title != words else 0)

    def keep_text(self, text: str, length: int) -> None:
        self.text, self.text_is_cut = text[:length], 0 < length < len(text)

    def add_revised_vector(self, document_id: bytes, vector: bytes) -> None:
        self.revised_vectors += vector and _key(document_id) + vector

    def revised_vector(self, document_id: bytes) -> bytes:
        return self._revised().get(_key(document_id), b"") if self.revised_vectors else b""

    def _revised(self) -> dict[bytes, bytes]:
        size, packed = _KEY_BYTES + len(self.vector), self.revised_vectors
        items = (packed[at : at + size] for at in range(0, len(packed), size))
        return {it[:_KEY_BYTES]: it[_KEY_BYTES:] for it in items}

    def check(self) -> None:
        """Raise ValueError or DecodeError if applying it could fail half way."""
        if not self.id:
            raise ValueError("a document is incomplete")
        if self.time != times.NO_TIME and not times.EARLIEST <= self.time <= times.LATEST:
            raise ValueError("a document's time is out of range")
        if self.title_length > count_tokens(self.bag):
            raise ValueError("a title is longer than its document")
        if len(self.text) > MAX_TEXT_LENGTH:
            raise ValueError("a text is too long")
        check_vector(self.vector, len(self.vector))
        for vector in self._revised().values() if self.revised_vectors else ():
            check_vector(vector, len(self.vector))
        check_outlines(self.outline, self.stemmed_outline)
        DocumentDetails.FromString(self.details)


_COLUMNS_IN_ORDER = [(_COLUMNS[it.name], it.default) for it in fields(DocumentRecord)]


def write_columns(
    logged: LoggedIngest, records: Sequence[DocumentRecord], columns: Mapping[str, str]
) -> None:
    for name, column in columns.items():
        values = list(map(attrgetter(name), records))
        if column == "texts" and any(values):
            logged.texts = packed(SEPARATOR.join(map(str.encode, values)), QUICK)
        elif column in _REQUIRED_COLUMNS or any(values):
            getattr(logged, column).extend(values)


def _texts(logged: LoggedIngest) -> list[str]:
    if not logged.texts:
        return []
    joined = unpacked(logged.texts, len(logged.ids) * (4 * MAX_TEXT_LENGTH + 1))
    return list(map(bytes.decode, joined.split(SEPARATOR)))


def read_records(logged: LoggedIngest) -> list[DocumentRecord]:
    """Raises ValueError unless the columns are of one length."""
    columns, count = [], len(logged.ids)
    for column, default in _COLUMNS_IN_ORDER:
        values = _texts(logged) if column == "texts" else getattr(logged, column)[:]
        if not values and column not in _REQUIRED_COLUMNS:
            values = [default] * count
        if len(values) != count:
            raise ValueError("a document is incomplete")
        columns.append(values)
    return list(map(DocumentRecord, *columns))
