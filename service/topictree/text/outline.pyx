"""The words of a text in order. outline.pxd has the format."""

from libc.string cimport memcpy

from topictree_core.bag cimport BagWord, count_tokens, read_word

MAX_BYTES = 4 * LONGEST_OUTLINE


def hash_of(str word not None):
    """As an outline has it, less the flags."""
    return hash_of_text(word)


def hashes(words):
    return words >> FLAG_BITS << FLAG_BITS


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
