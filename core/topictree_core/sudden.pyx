"""The words that later documents use far more than earlier ones did."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of


def sudden_uses(Corpus corpus not None, const int64_t[::1] slots, Py_ssize_t cut, int fewest, rise):
    """Every use of such a word: its number, from 1, and the document's position in `slots`.

    At least `fewest` of the documents from `cut` on have it, and `rise` times their earlier share.
    """
    cdef Ints earlier = Ints(), later = Ints(), numbers = Ints()
    cdef Longs uses = Longs()
    cdef double least, factor = rise * (len(slots) - cut) / max(cut, 1)
    cdef const Document* document
    cdef int32_t* counts
    cdef int32_t word, previous, found = 0
    cdef Py_ssize_t at
    for at in range(len(slots)):
        corpus.check(slots[at])
    with nogil:
        earlier.grow(corpus.uses.size)
        later.grow(corpus.uses.size)
        numbers.grow(corpus.uses.size)
        for at in range(slots.shape[0]):
            document, previous = document_at(corpus, slots[at]), -1
            counts = earlier.data if at < cut else later.data
            for word in tokens_of(document)[:document.length]:
                counts[word] += word != previous
                previous = word
        for at in range(slots.shape[0]):
            document, previous = document_at(corpus, slots[at]), -1
            for word in tokens_of(document)[:document.length]:
                least = max(fewest, factor * earlier.data[word])
                if word != previous and later.data[word] >= least:
                    if not numbers.data[word]:
                        numbers.data[word] = found = found + 1
                    uses.push(numbers.data[word])
                    uses.push(at)
                previous = word
    return np.frombuffer(uses.dump(), np.int64).reshape(-1, 2).T
