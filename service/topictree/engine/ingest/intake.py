"""From the documents of a request to records, with an error of its own for each bad one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from topictree import v1
from topictree.content import content_hash
from topictree.engine import times
from topictree.engine.checks import label, short_hash
from topictree.engine.document_record import DERIVED, MARGIN, SENT, DocumentRecord, write_columns
from topictree.engine.ingest.vectors import Embed, sent_vector
from topictree.engine.options import Limits
from topictree.engine.state.configuration import Configuration, tokenizer_unavailable
from topictree.engine.text_length import limited
from topictree.errors import InvalidArgumentError, NotFoundError, TopicTreeError
from topictree.text import CutUnavailableError, SlowPatternError
from topictree.v1.stored_pb2 import DocumentDetails, LogEntry

_BLANKS = frozenset(["null", "(null)", "n/a", "#n/a", "nan", "\\n"])


def category_names(sent: Sequence[str]) -> list[str]:
    return list(takewhile(_is_category, map(label, sent)))


def _is_category(name: str) -> bool:
    """Exports have many ways to leave a cell empty."""
    return bool(name.strip("-\u2013\u2014")) and name.lower() not in _BLANKS


def document_error(error: TopicTreeError) -> v1.DocumentError:
    return v1.DocumentError(code=error.code, reason=error.reason, message=error.message)


@dataclass
class Batch:
    """The documents that passed, in order, and the errors of the others by position."""

    records: list[DocumentRecord] = field(default_factory=list)
    errors: dict[int, v1.DocumentError] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_questions(
    documents: Sequence[v1.Document], configuration: Configuration, limits: Limits, embed: Embed
) -> Batch:
    """Documents to classify."""
    return _Intake(configuration, limits, embed, to_keep=False).read(documents)


def read_arrivals(
    documents: Sequence[v1.Document], configuration: Configuration, limits: Limits, embed: Embed
) -> tuple[LogEntry, Batch]:
    """Documents to learn, and the entry of the log that holds them."""
    batch = _Intake(configuration, limits, embed, to_keep=True).read(documents)
    if configuration.warning:
        batch.warnings.append(configuration.warning)
    return _logged(batch, configuration, limits), batch


def read_copies(
    documents: Sequence[v1.Document],
    configuration: Configuration,
    limits: Limits,
    embed: Embed,
    stored: Mapping[str, DocumentRecord],
) -> tuple[LogEntry, Batch]:
    """The same for documents that only name a stored one, and perhaps its categories."""
    batch = _Intake(configuration, limits, embed, to_keep=True).copy(documents, stored)
    return _logged(batch, configuration, limits), batch


def _logged(batch: Batch, configuration: Configuration, limits: Limits) -> LogEntry:
    entry = LogEntry(cut=configuration.unstored_cut)
    logged = entry.ingest
    write_columns(logged, batch.records, SENT)
    refused = str(list(batch.errors)).encode()
    entry.request_fingerprint = short_hash(refused + logged.SerializeToString())
    write_columns(logged, batch.records, DERIVED)
    logged.document_limit = limits.collection_documents
    logged.vocabulary_limit = limits.vocabulary_words
    return entry


class _Intake:
    """Checks each document alone, and then reads all texts at once, which is quickest."""

    def __init__(
        self, configuration: Configuration, limits: Limits, embed: Embed, to_keep: bool
    ) -> None:
        self._tokenizer = configuration.tokenizer
        self._excerpt_length = configuration.settings.excerpt_length
        self._text_length = configuration.settings.text_length
        self._ignores_passages = configuration.settings.ignore_passages
        self._settings = configuration.settings
        self._configuration = configuration
        self._limits = limits
        self._embed = embed
        self._to_keep = to_keep

    def read(self, documents: Sequence[v1.Document]) -> Batch:
        batch, with_text, texts = Batch(), [], []
        for position, document in enumerate(documents):
            record = DocumentRecord(source=document.source)
            try:
                if self._to_keep:
                    self._read_attributes(record, document)
                record.vector = sent_vector(document, self._settings, required=self._to_keep)
                if (kind := document.WhichOneof("content") or "text") == "text":
                    texts.append(self._read_text(record, document))
                    with_text.append(record)
                else:
                    self._read_words(record, document, kind)
            except TopicTreeError as error:
                batch.errors[position] = document_error(error)
            else:
                batch.records.append(record)
        self._read_texts(with_text, texts)
        if self._settings.embed:
            self._embed(self._settings, with_text, texts)
        if self._to_keep:
            batch.warnings += self._tokenizer.hints(texts)
            if self._settings.HasField("text_length"):
                batch.records = [limited(it, self._settings) for it in batch.records]
        return batch

    def copy(self, documents: Sequence[v1.Document], stored: Mapping[str, DocumentRecord]) -> Batch:
        batch = Batch()
        for position, document in enumerate(documents):
            try:
                if document.id not in stored:
                    message = f"there is no document {document.id[:80]!r}"
                    raise NotFoundError("DOCUMENT_NOT_FOUND", message)
                categories = self._categories(document.teach)
                batch.records.append(replace(stored[document.id], categories=categories))
            except TopicTreeError as error:
                batch.errors[position] = document_error(error)
        return batch

    def _read_text(self, record: DocumentRecord, document: v1.Document) -> str:
        """Gives it cleaned. All but the content's hash comes from the masked text."""
        self._check_size(len(content := (text := document.text).encode()))
        text = self._configuration.masked(text)
        length = self._excerpt_length
        # What a state needs to show a text without its passages, and to quote those.
        needs_ends = self._ignores_passages and 0 < length < len(text)
        try:
            if not self._to_keep:
                return self._open(record, self._tokenizer.clean(text))
            lengths = (length, length + MARGIN) if needs_ends else (length,)
            cleaned, excerpts = self._tokenizer.clean_with_excerpts(text, lengths)
        except CutUnavailableError as error:
            raise tokenizer_unavailable(error) from error
        except SlowPatternError as error:
            raise InvalidArgumentError("PATTERN_TOO_SLOW", str(error)) from error
        record.details = self._details(document, excerpts[0])
        record.content_hash = content_hash(content, record.vector)
        record.keep_text(text, self._text_length)
        if needs_ends:
            record.text_start = excerpts[1]
            if len(text) > length + MARGIN:
                record.text_end = cleaned[-MARGIN:]
        return cleaned

    def _open(self, question: DocumentRecord, cleaned: str) -> str:
        """Gives it an excerpt to read cues from, which is near enough to what an arrival gets."""
        start = question.text_start = cleaned[: self._excerpt_length + MARGIN]
        excerpt = start[: self._excerpt_length]
        question.details = DocumentDetails(excerpt=excerpt).SerializeToString()
        return cleaned

    def _read_words(self, record: DocumentRecord, document: v1.Document, kind: str) -> None:
        self._check_size(getattr(document, kind).ByteSize())
        content = _counts(document, kind)
        counts = {word: content[word] for word in self._configuration.impersonal(content)}
        try:
            record.bag = self._tokenizer.bag_of_counts(counts)
        except ValueError as error:
            raise InvalidArgumentError("INVALID_WORDS", str(error)) from error
        if self._to_keep:
            record.details = self._details(document, "")
            record.content_hash = content_hash(content, record.vector)

    def _read_texts(self, records: list[DocumentRecord], cleaned: list[str]) -> None:
        """Fill in whatever needs a document's text, so that a replay needs no tokeniser."""
        counted = self._tokenizer.count(cleaned, outlined=self._ignores_passages)
        for it, *columns in zip(records, *counted, strict=True):
            it.bag, it.spellings, it.outline, it.stemmed_outline, it.title_length = columns

    def _check_size(self, size: int) -> None:
        if size > (limit := self._limits.document_bytes):
            message = f"a document can have at most {limit} bytes, not {size}"
            raise InvalidArgumentError("DOCUMENT_TOO_LARGE", message)

    def _read_attributes(self, record: DocumentRecord, document: v1.Document) -> None:
        record.id, limit = document.id.encode(), self._limits.id_bytes
        if not 0 < len(record.id) <= limit:
            message = f"a document needs an id of 1 to {limit} bytes"
            raise InvalidArgumentError("INVALID_ID", message)
        if len(record.source.encode()) > limit:
            message = f"a source can have at most {limit} bytes"
            raise InvalidArgumentError("SOURCE_TOO_LARGE", message)
        if document.HasField("time"):
            record.time = times.from_timestamp(document.time)
        if document.teach:
            record.categories = self._categories(document.teach)

    def _categories(self, sent: Sequence[str]) -> str:
        names, settings = category_names(sent), self._settings
        if names and (not settings.tree or settings.preset == "paper"):
            message = "only a tree of the stream preset can be taught"
            raise InvalidArgumentError("INVALID_CATEGORIES", message)
        if len(names) >= settings.depth:
            raise InvalidArgumentError(
                "INVALID_CATEGORIES",
                f"{len(names)} levels of categories need a collection of depth {len(names) + 1},"
                f" and this one has {settings.depth}",
            )
        return "\n".join(names)

    def _details(self, document: v1.Document, start_of_text: str) -> bytes:
        limit = self._limits.metadata_bytes
        details = DocumentDetails(excerpt=start_of_text)
        if metadata := document.metadata:
            details.metadata.MergeFrom(metadata)
            if details.ByteSize() - len(start_of_text.encode()) > limit:
                message = f"a document's metadata can have at most {limit} bytes"
                raise InvalidArgumentError("METADATA_TOO_LARGE", message)
        return details.SerializeToString(deterministic=True)


def _counts(document: v1.Document, kind: str) -> Mapping[str, int]:
    # A bag's first words weigh most. A map has no order on the wire, so its commonest lead.
    if kind == "counts":
        return dict(sorted(document.counts.counts.items(), key=lambda it: (-it[1], it[0])))
    return Counter(document.tokens.tokens[:])
