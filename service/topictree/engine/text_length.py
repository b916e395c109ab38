"""Leaves a record no more of its wording than the collection's `text_length` allows."""

from dataclasses import replace

from topictree import v1
from topictree.engine.document_record import DocumentRecord
from topictree.text.lines import one_line
from topictree.v1.stored_pb2 import DocumentDetails
from topictree_core import pack_bag, unpack_bag


def limited(record: DocumentRecord, settings: v1.Settings) -> DocumentRecord:
    length = settings.text_length
    if not settings.HasField("text_length") or (record.text and not record.text_is_cut):
        return record
    details = DocumentDetails.FromString(record.details)
    details.excerpt = one_line(details.excerpt, length)
    record = replace(
        record,
        details=details.SerializeToString(deterministic=True),
        text_start=one_line(record.text_start, length),
        text_end="",
    )
    if not length:  # An outline has only hashes, but the vocabulary would give their words.
        record.outline = record.stemmed_outline = b""
        record.bag = sorted_bag(record.bag, record.title_length)
        record.spellings = b" ".join(sorted(record.spellings.split()))
    return record


def sorted_bag(bag: bytes, title_length: int) -> bytes:
    """In an order that owes nothing to the text's, but that the title's words still come first.

    First words weigh most, so those lead that are likely to say most: the repeated, then the long.
    """
    counts = unpack_bag(bag)
    ranked = sorted(
        (at >= title_length, -count, -len(word), word)
        for at, (word, count) in enumerate(counts.items())
    )
    return pack_bag({word: counts[word] for *_, word in ranked})
