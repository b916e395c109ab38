"""Gives a stored document's words another order. It keeps its path, and each word its seat."""

from libc.stdint cimport int32_t

from topictree_core.buffers cimport Blobs, Ints, blob_length
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.learner cimport Learner
from topictree_core.themes.seat cimport Seat


def reorder(Corpus corpus not None, Learner tree, Learner themes, int32_t slot, bytes bag not None):
    """`bag` must have the same words and counts, and the title's words first."""
    corpus.check(slot)
    cdef const Document* old = document_at(corpus, slot)
    cdef Blobs parsed = corpus.parse([bag], [old.source], [old.title_length], Ints(), Ints())
    cdef const Document* new = <Document*>parsed.data[0]
    cdef list origins = token_origins(old, new)
    if not origins:
        return
    if themes is not None:
        width = 1 if (<Seat*>themes.seats.data[slot]).tables <= 256 else 2
        reorder_end(themes.seats.data[slot], origins, width)
    if tree is not None:
        # Seats go with their tokens. Without them, a word is counted by its place.
        tree.shorten(slot, old if tree.has_seats else new)
        if tree.has_seats:
            reorder_end(tree.seats.data[slot], origins, 1)
    corpus.overwrite(slot, new)
    corpus.settle()


cdef list token_origins(const Document* old, const Document* new):
    """Where each token of the new one is in the old one."""
    cdef dict places = {}
    cdef int at
    for at in range(old.length):
        places.setdefault(tokens_of(old)[at], []).append(at)
    if new.length == old.length:
        try:
            return [places[tokens_of(new)[at]].pop() for at in range(new.length)]
        except LookupError:
            pass
    raise ValueError("a document can only be reordered to the words that it has")


cdef int reorder_end(char* seat, list origins, int width) except -1:
    """A seat ends with this many bytes for each token."""
    cdef char* end = seat + blob_length(seat) - width * len(origins)
    cdef bytes copy = end[:width * len(origins)]
    cdef const char* before = copy
    cdef int at, origin, byte
    for at, origin in enumerate(origins):
        for byte in range(width):
            end[at * width + byte] = before[origin * width + byte]
    return 0
