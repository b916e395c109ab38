"""Vectors that a copy of the collection's encoder has made elsewhere.

Each comes with a hash of the encoder and of the very text that it read. One that is not what this
engine would encode, as when a passage has since come to light, is not used. So who did the
encoding makes no difference to what is learned.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

from topictree import v1
from topictree.engine.document_record import DocumentRecord
from topictree_core import pack_vector


def key(settings: v1.Settings, text: str) -> bytes:
    parts = settings.embed_fingerprint, settings.embed_prefix, text
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()


def take(
    documents: Iterable[v1.Document],
    settings: v1.Settings,
    records: list[DocumentRecord],
    texts: list[str],
) -> None:
    """Gives the records the vectors that the documents bring for these texts."""
    brought = {it.encoded.key: it.encoded.vector for it in documents if it.HasField("encoded")}
    for record, text in zip(records, texts, strict=True) if brought else ():
        vector = brought.get(key(settings, text), b"")
        if not record.vector and len(vector) == settings.dimensions:
            record.vector = pack_vector(np.frombuffer(vector, np.int8))
