"""From the documents of a request to bags, with an error of its own for each bad one."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from topictree import v1
from topictree.engine import times
from topictree.engine.checks import short_hash
from topictree.engine.options import Limits
from topictree.engine.state.state import Configuration
from topictree.errors import InvalidArgumentError, TopicTreeError
from topictree.text import Tokenizer, excerpt, segmentation_hint
from topictree.v1.stored_pb2 import DocumentDetails, LogEntry

_HINT_SAMPLE = 4
_COLUMNS = "ids", "content_hashes", "times", "sources", "details"


def document_error(error: TopicTreeError) -> v1.DocumentError:
    return v1.DocumentError(code=error.code, reason=error.reason, message=error.message)


@dataclass
class Batch:
    """The bags of the documents that passed, in order, and the errors of the others by position."""

    bags: list[bytes] = field(default_factory=list)
    errors: dict[int, v1.DocumentError] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class _Counting:
    """Collects the texts of a batch, since the tokeniser is quickest with many at once."""

    def __init__(self, tokenizer: Tokenizer, limits: Limits) -> None:
        self.batch = Batch()
        self._tokenizer = tokenizer
        self._limits = limits
        self._texts: dict[int, str] = {}

    def add(self, document: v1.Document, text: str) -> bytes | Mapping[str, int]:
        """Returns the content as it was sent: UTF-8 text, or counts."""
        bags, limit = self.batch.bags, self._limits.document_bytes
        kind = document.WhichOneof("content") or "text"
        content = text.encode() if kind == "text" else b""
        size = len(content) if kind == "text" else getattr(document, kind).ByteSize()
        if size > limit:
            message = f"a document can have at most {limit} bytes, not {size}"
            raise InvalidArgumentError("DOCUMENT_TOO_LARGE", message)
        if kind == "text":
            self._texts[len(bags)] = text
            bags.append(b"")
            return content
        # A bag's first words weigh most. A map has no order on the wire, so its commonest lead.
        if kind == "counts":
            counts = dict(sorted(document.counts.counts.items(), key=lambda it: (-it[1], it[0])))
        else:
            counts = Counter(document.tokens.tokens[:])
        try:
            bags.append(self._tokenizer.bag_of_counts(counts))
        except ValueError as error:
            raise InvalidArgumentError("INVALID_WORDS", str(error)) from error
        return counts

    def finish(self) -> Batch:
        texts = list(self._texts.values())
        for position, bag in zip(self._texts, self._tokenizer.bags(texts), strict=True):
            self.batch.bags[position] = bag
        sample = [text[:1000] for text in texts if not text.isascii()][:_HINT_SAMPLE]
        if hint := segmentation_hint(" ".join(sample)):
            self.batch.warnings.append(hint)
        return self.batch


def read_questions(
    documents: Sequence[v1.Document], configuration: Configuration, limits: Limits
) -> Batch:
    counting = _Counting(configuration.tokenizer, limits)
    for position, document in enumerate(documents):
        try:
            counting.add(document, document.text)
        except InvalidArgumentError as error:
            counting.batch.errors[position] = document_error(error)
    return counting.finish()


def read_arrivals(
    documents: Sequence[v1.Document], configuration: Configuration, limits: Limits
) -> tuple[LogEntry, Batch]:
    counting = _Counting(configuration.tokenizer, limits)
    excerpt_length = configuration.settings.excerpt_length
    rows = []
    for position, document in enumerate(documents):
        text = document.text
        try:
            document_id, time, source = _attributes(document, limits)
            details = _details(document, excerpt(text, excerpt_length), limits)
            content_hash = _content_hash(counting.add(document, text))
        except InvalidArgumentError as error:
            counting.batch.errors[position] = document_error(error)
        else:
            rows.append((document_id, content_hash, time, source, details))
    entry = LogEntry()
    logged = entry.ingest
    for column, values in zip(_COLUMNS, zip(*rows, strict=True), strict=False):
        getattr(logged, column).extend(values)
    refused = str(list(counting.batch.errors)).encode()
    entry.request_fingerprint = short_hash(refused + logged.SerializeToString())
    logged.document_limit = limits.collection_documents
    logged.vocabulary_limit = limits.vocabulary_words
    batch = counting.finish()
    logged.bags.extend(batch.bags)
    return entry, batch


def _content_hash(content: bytes | Mapping[str, int]) -> int:
    if not isinstance(content, bytes):
        content = b"\xff" + json.dumps(content, sort_keys=True).encode()  # No UTF-8 text starts so.
    return int.from_bytes(hashlib.sha256(content).digest()[:8])


def _attributes(document: v1.Document, limits: Limits) -> tuple[bytes, int, str]:
    document_id, source = document.id.encode(), document.source
    if not 0 < len(document_id) <= limits.id_bytes:
        message = f"a document needs an id of 1 to {limits.id_bytes} bytes"
        raise InvalidArgumentError("INVALID_ID", message)
    if len(source.encode()) > limits.id_bytes:
        message = f"a source can have at most {limits.id_bytes} bytes"
        raise InvalidArgumentError("SOURCE_TOO_LARGE", message)
    time = times.from_timestamp(document.time) if document.HasField("time") else times.NO_TIME
    return document_id, time, source


def _details(document: v1.Document, start_of_text: str, limits: Limits) -> bytes:
    details = DocumentDetails(excerpt=start_of_text)
    if metadata := document.metadata:
        details.metadata.MergeFrom(metadata)
        if details.ByteSize() - len(start_of_text.encode()) > limits.metadata_bytes:
            message = f"a document's metadata can have at most {limits.metadata_bytes} bytes"
            raise InvalidArgumentError("METADATA_TOO_LARGE", message)
    return details.SerializeToString(deterministic=True)
