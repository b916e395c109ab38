"""Which words some documents share, and which of the documents have them."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of


def shared_words(Corpus corpus not None, const int64_t[::1] slots, int fewest):
    """Those that at least `fewest` of these documents have, and how many do. In no fixed order."""
    cdef Ints counts = Ints()
    cdef const Document* document
    cdef int32_t word, previous
    cdef Py_ssize_t at
    counts.grow(corpus.uses.size)
    for at in range(len(slots)):
        corpus.check(slots[at])
        document, previous = document_at(corpus, slots[at]), -1
        for word in tokens_of(document)[:document.length]:
            counts.data[word] += word != previous
            previous = word
    return {
        corpus.text_of(word): counts.data[word]
        for word in range(counts.size)
        if counts.data[word] >= max(fewest, 1)
    }


def word_uses(Corpus corpus not None, const int64_t[::1] slots, words):
    """For each use of one of these words by a document: an index into each of the two."""
    cdef Ints numbers = Ints()
    cdef Longs uses = Longs()
    cdef const Document* document
    cdef int32_t word, previous
    cdef Py_ssize_t at
    numbers.grow(corpus.uses.size)
    for at, text in enumerate(words):
        word = corpus.words.find(text.encode())
        if word >= 0:
            numbers.data[word] = at + 1
    for at in range(len(slots)):
        corpus.check(slots[at])
        document, previous = document_at(corpus, slots[at]), -1
        for word in tokens_of(document)[:document.length]:
            if numbers.data[word] and word != previous:
                uses.push(numbers.data[word] - 1)
                uses.push(at)
            previous = word
    return np.frombuffer(uses.dump(), np.int64).reshape(-1, 2).T
