"""Counts that show what later documents have far more of than earlier ones had."""

import numpy as np

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from topictree_core.buffers cimport Ints, Longs
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of


cdef void count_into(
    int32_t* counts, Corpus corpus, const int64_t[::1] slots, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Adds one to a word's count for each of these documents that has it."""
    cdef const Document* document
    cdef int32_t word, previous
    cdef Py_ssize_t at
    for at in range(start, stop):
        document, previous = document_at(corpus, slots[at]), -1
        for word in tokens_of(document)[:document.length]:
            counts[word] += word != previous
            previous = word


def sudden_uses(
    Corpus corpus not None, const int64_t[::1] slots, Py_ssize_t cut, Py_ssize_t step, int fewest,
    double rise,
):
    """Every use of such a word: its number, from 1, and the document's position in `slots`.

    The documents from `cut` on are taken in steps. In some two steps running, at least `fewest`
    have the word, and `rise` times its share of all before them.
    """
    # By word: the documents that have it before the two steps, before the second, and so far.
    cdef Ints earlier = Ints(), middle = Ints(), counts = Ints(), numbers = Ints()
    cdef Longs uses = Longs()
    cdef double factor
    cdef const Document* document
    cdef int32_t word, previous, found = 0
    cdef Py_ssize_t at, start, stop
    if not 0 <= cut <= len(slots) or step < 1:
        raise ValueError("the cut must be among the documents, and a step must have one")
    for at in range(len(slots)):
        corpus.check(slots[at])
    with nogil:
        earlier.grow(corpus.uses.size)
        middle.grow(corpus.uses.size)
        counts.grow(corpus.uses.size)
        numbers.grow(corpus.uses.size)
        start, stop = cut, min(cut + step, slots.shape[0])
        count_into(earlier.data, corpus, slots, 0, cut)
        memcpy(counts.data, earlier.data, counts.size * sizeof(int32_t))
        count_into(counts.data, corpus, slots, cut, stop)
        while start == cut or stop < slots.shape[0]:
            memcpy(middle.data, counts.data, counts.size * sizeof(int32_t))
            count_into(counts.data, corpus, slots, stop, min(stop + step, slots.shape[0]))
            stop = min(stop + step, slots.shape[0])
            factor = rise * (stop - start) / max(start, 1)
            for word in range(numbers.size):
                previous = earlier.data[word]
                if counts.data[word] - previous >= max(fewest, factor * previous):
                    numbers.data[word] = -1  # Until it gets its number.
            memcpy(earlier.data, middle.data, counts.size * sizeof(int32_t))
            start += step
        for at in range(slots.shape[0]):
            document, previous = document_at(corpus, slots[at]), -1
            for word in tokens_of(document)[:document.length]:
                if numbers.data[word] and word != previous:
                    if numbers.data[word] < 0:
                        numbers.data[word] = found = found + 1
                    uses.push(numbers.data[word])
                    uses.push(at)
                previous = word
    return np.frombuffer(uses.dump(), np.int64).reshape(-1, 2).T


def count_holders(Corpus corpus not None, const int64_t[::1] slots, words):
    """For each of these words, how many of these documents have it."""
    cdef Ints counts = Ints()
    cdef Py_ssize_t at
    counts.grow(corpus.uses.size + 1)  # The first is for unknown words.
    for at in range(len(slots)):
        corpus.check(slots[at])
    count_into(counts.data + 1, corpus, slots, 0, len(slots))
    return [counts.data[<int32_t>corpus.words.find(it.encode()) + 1] for it in words]


def dense_runs(
    const int64_t[::1] series, const int64_t[::1] positions, const int64_t[::1] sizes,
    int64_t earliest, int64_t recent, int64_t longest, double rise,
):
    """Runs of a series' positions that are `rise` times as dense as those before them.

    The uses are in order of series and then position, and the sizes rise. A run starts at
    `earliest` or later and ends at `recent` or later. For each, it gives the index of its end, its
    size, and how many of the series came before it.
    """
    cdef Longs runs = Longs()
    cdef Py_ssize_t end, at, start, opening = 0
    cdef int64_t first, length
    if len(series) != len(positions) or np.min(sizes) < 1:
        raise ValueError("each use needs a position, and each run a use")
    with nogil:
        for end in range(series.shape[0]):
            opening = opening if series[end] == series[opening] else end
            for at in range(sizes.shape[0] if positions[end] >= recent else 0):
                start = end - sizes[at] + 1
                if start < opening:
                    break
                first = positions[start]
                length = positions[end] - first + 1
                if first < earliest or length > longest:
                    break
                if sizes[at] >= rise * ((start - opening) / <double>max(first, 1) * length):
                    runs.push(end)
                    runs.push(sizes[at])
                    runs.push(start - opening)
    return np.frombuffer(runs.dump(), np.int64).reshape(-1, 3).T
