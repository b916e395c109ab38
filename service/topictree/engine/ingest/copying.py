"""Reads stored documents of one collection, for another to learn without their texts."""

from collections.abc import Iterable

import numpy as np

from topictree.engine.document_record import DocumentRecord
from topictree.engine.ingest.vectors import kind_of_vectors
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.state import State
from topictree.engine.text_length import limited
from topictree.errors import FailedPreconditionError, InvalidArgumentError
from topictree.text.lines import one_line
from topictree.text.spellings import word_and_stem
from topictree_core import pack_bag, unpack_bag


def stored_records(
    state: State, ids: Iterable[str], target: Configuration, most_bytes: int
) -> dict[str, DocumentRecord]:
    """Of those that are there. One with no time of its own gets that of its arrival."""
    _require_alike(state.prepared(), target)
    table, length = state.documents, target.settings.excerpt_length
    records, size = {}, 0
    for document_id in ids:
        if (slot := table.find(document_id.encode())) < 0:
            continue
        details, document = table.details(slot), state.model.document(slot)
        details.excerpt = one_line(target.masked(details.excerpt), length) if length else ""
        record = DocumentRecord(
            id=document_id.encode(),
            content_hash=int(table.rows["content_hash"][slot]),
            time=int(table.times(np.array([slot]))[0]),
            source=table.sources.name(int(table.rows["source"][slot])),
            details=details.SerializeToString(deterministic=True),
            bag=document.bag,
            title_length=document.title_length,
            vector=document.vector if target.settings.dimensions else b"",
            spellings=state.spellings.of(slot),
        )
        record.keep_text(target.masked(state.texts.get(slot)), target.settings.text_length)
        record.text_is_cut |= bool(record.text) and state.texts.is_cut(slot)
        records[document_id] = record = limited(_impersonal(record, target), target.settings)
        size += len(record.details) + len(record.bag) + len(record.spellings) + len(record.text)
        if size > most_bytes and len(records) > 1:
            message = f"the documents of one call can have at most {most_bytes} bytes"
            raise InvalidArgumentError("BATCH_TOO_LARGE", message)
    return records


def _impersonal(record: DocumentRecord, target: Configuration) -> DocumentRecord:
    counts = unpack_bag(record.bag)
    if len(kept := target.impersonal(counts)) < len(counts):
        record = record.keeping(pack_bag({word: counts[word] for word in kept}))
        spellings = record.spellings.split()
        record.spellings = b" ".join(it for it in spellings if word_and_stem(it)[1] in kept)
    return record


def _require_alike(source: Configuration, target: Configuration) -> None:
    """Or else the copies would not match the texts that come after them."""
    old, new = source.settings, target.settings
    old_cut, new_cut = source.tokenizer.cut, target.tokenizer.cut
    stemmers = [[it.stemmer_fingerprint for it in cut.languages] for cut in (old_cut, new_cut)]
    unspaced = {"zh", "ja", "th"} & set(old.language.split(","))
    differences = {
        "language": old.language != new.language,
        "stemming": old.stem != new.stem
        or (old_cut.rules == new_cut.rules and stemmers[0] != stemmers[1]),
        "way of cutting words": unspaced and old_cut.icu != new_cut.icu,
        "kind of vectors": new.dimensions and kind_of_vectors(old) != kind_of_vectors(new),
    }
    for what, differs in differences.items():
        if differs:
            message = f"the new collection has another {what}, so it needs the documents' texts"
            raise FailedPreconditionError("TEXTS_NEEDED", message)
