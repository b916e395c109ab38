"""What a document costs in work and in memory. Both follow its words with all their repeats."""

from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.state import State
from topictree_core import count_tokens

_WORDS_PER_UNIT = 256
# A replay must refuse the same documents, and real memory depends on the slices. So these estimate
# it. To change them is to change what logged entries do.
_DOCUMENT_BYTES = 400
_WORD_BYTES = 5
_NEW_WORD_BYTES = 128
_TEXT_SHRINKS = 2
MOST_GROWTH_PER_BYTE = 32
"""For each byte of an entry and each of its words. A new word is at least four bytes of a bag."""


def units(words: int) -> int:
    """The work of adding or removing a document, where an ordinary one is 1."""
    return 1 + words // _WORDS_PER_UNIT


def growth(state: State, record: DocumentRecord, displaced: int) -> int:
    """The bytes that it would add, in the place of the document in that slot or, for -1, none."""
    model = state.model
    size = _WORD_BYTES * count_tokens(record.bag) + len(record.details)
    size += _NEW_WORD_BYTES * model.new_words(record.bag)
    size += len(record.text.encode()) // _TEXT_SHRINKS
    if displaced < 0:
        return size + _DOCUMENT_BYTES + len(record.id) + len(record.vector) + len(record.spellings)
    size -= len(state.texts.get(displaced).encode()) // _TEXT_SHRINKS
    former_details = state.documents.packed_details(displaced)
    return size - _WORD_BYTES * model.word_count(displaced) - len(former_details)
