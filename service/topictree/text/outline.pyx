"""The words of a text in order. outline.pxd has the format."""

import numpy as np

from libc.string cimport memcpy

from topictree_core.bag cimport BagWord, count_tokens, read_word

MAX_BYTES = 4 * LONGEST_OUTLINE


def hash_of(str word not None):
    """As an outline has it, less the flags."""
    return hash_of_text(word)


def hashes(words):
    return words >> FLAG_BITS << FLAG_BITS


def stemmed(bytes outline not None, stems):
    """The outline with each of these (word, stem) in its stem. No other word is counted."""
    cdef dict stem_of = {hash_of_text(word): hash_of_text(stem) for word, stem in stems}
    cdef uint32_t[::1] words = np.frombuffer(outline, "<u4").copy()
    cdef uint32_t hashed, flags
    cdef Py_ssize_t at
    for at in range(len(words)):
        hashed = without_flags(words[at])
        flags = words[at] - hashed
        words[at] = stem_of[hashed] | flags if hashed in stem_of else words[at] & ~COUNTED
    return bytes(words)


def subtract(bytes bag not None, const uint32_t[:] words not None):
    """The bag less one of each of these words of its outline."""
    cdef dict owed = {}
    cdef Py_ssize_t index, size = 0
    cdef uint32_t hashed
    for index in range(len(words)):
        if words[index] & COUNTED:
            hashed = without_flags(words[index])
            owed[hashed] = owed.get(hashed, 0) + 1
    count_tokens(bag)
    cdef bytearray room = bytearray(len(bag))
    cdef char* kept = room
    cdef const char* at = bag
    cdef const char* end = at + len(bag)
    cdef BagWord word
    cdef int count
    while at < end:
        at = read_word(at, &word)
        hashed = hash_of_text(word.text[:word.length].decode(errors="replace"))
        count = word.count - owed.pop(hashed, 0)
        if count > 0:
            memcpy(kept + size, word.text - 1, word.length + 1)
            size += word.length + 3
            kept[size - 2], kept[size - 1] = count & 0xFF, count >> 8
    return kept[:size]
