"""Counts the keys of spans."""

import secrets

import numpy as np

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from topictree.passages.spans cimport Span, first_span, span_count
from topictree_core.buffers cimport prefetch

cdef struct Entry:
    uint32_t key  # 0 if the entry is free.
    uint32_t count

# Secret, so that no text can be written to crowd one place. It affects no result.
cdef uint64_t MULTIPLIER = secrets.randbits(64) | 1


@cython.final
cdef class Tally:
    """A hash table with linear probing. Any number of threads may read it at once."""

    cdef Entry* _entries
    cdef uint32_t _mask, _size

    def __cinit__(self, bytes spans=b""):
        self._resize(16)
        self.add(spans)

    def __dealloc__(self):
        free(self._entries)

    @property
    def memory_bytes(self):
        return (self._mask + 1) * sizeof(Entry)

    def copy(self):
        cdef Tally other = Tally()
        other._resize(self._mask + 1)
        memcpy(other._entries, self._entries, (self._mask + 1) * sizeof(Entry))
        other._size = self._size
        return other

    def add(self, bytes spans not None):
        """Gives the highest count that one of them now has."""
        cdef Span span
        cdef uint32_t highest = 0
        self._make_room(span_count(spans))
        self._fetch(spans)
        for span in first_span(spans)[:span_count(spans)]:
            highest = max(highest, self._raise(span.key))
        return highest

    def add_each_once(self, bytes spans not None):
        cdef Tally different = Tally(spans)
        cdef Entry entry
        self._make_room(different._size)
        for entry in different._entries[:different._mask + 1]:
            if entry.key:
                self._raise(entry.key)

    def remove(self, bytes spans not None):
        """They must have been added."""
        cdef Span span
        cdef Entry* entry
        self._fetch(spans)
        for span in first_span(spans)[:span_count(spans)]:
            entry = self._find(span.key)
            entry.count -= 1
            if not entry.count:
                self._erase(entry - self._entries)

    def count(self, uint32_t key):
        return self._find(key).count

    def counts(self, bytes spans not None):
        counts = np.empty(span_count(spans), np.uint32)
        cdef uint32_t[::1] view = counts
        cdef Py_ssize_t at
        for at in range(len(view)):
            view[at] = self._find(first_span(spans)[at].key).count
        return counts

    def held(self, bytes spans not None):
        """Those of the spans whose keys are here."""
        cdef bytearray room = bytearray(len(spans))
        cdef Span* found = <Span*> <char*> room
        cdef Span span
        cdef Py_ssize_t count = 0
        for span in first_span(spans)[:span_count(spans)]:
            found[count] = span
            count += self._find(span.key).count > 0
        return (<char*> found)[:count * sizeof(Span)]

    def held_keys(self, bytes spans not None):
        cdef const Span* span = first_span(spans)
        cdef Py_ssize_t at
        return [span[at].key for at in range(span_count(spans)) if self._find(span[at].key).count]

    cdef inline void _fetch(self, bytes spans) noexcept:
        cdef Span span
        for span in first_span(spans)[:span_count(spans)]:
            prefetch(&self._entries[self._home(span.key)])

    cdef inline uint32_t _raise(self, uint32_t key) noexcept nogil:
        cdef Entry* entry = self._find(key)
        self._size += key != entry.key
        entry[0] = Entry(key, entry.count + 1)
        return entry.count

    cdef int _make_room(self, Py_ssize_t more) except -1:
        """Keeps the table at most a third full: in a fuller one, searches end unpredictably."""
        cdef uint32_t capacity = self._mask + 1
        while 3 * (self._size + more) > capacity:
            capacity *= 2
        return self._resize(capacity) if capacity > self._mask + 1 else 0

    cdef inline uint32_t _home(self, uint32_t key) noexcept nogil:
        return (key * MULTIPLIER >> 32) & self._mask

    cdef inline Entry* _find(self, uint32_t key) noexcept nogil:
        """The key's entry, or the free one that it would take."""
        cdef uint32_t at = self._home(key)
        while self._entries[at].key and self._entries[at].key != key:
            at = (at + 1) & self._mask
        return &self._entries[at]

    cdef void _erase(self, uint32_t hole) noexcept nogil:
        """Moves back the entries that a search would no longer reach."""
        cdef uint32_t at = (hole + 1) & self._mask
        while self._entries[at].key:
            if (at - self._home(self._entries[at].key)) & self._mask >= (at - hole) & self._mask:
                self._entries[hole], hole = self._entries[at], at
            at = (at + 1) & self._mask
        self._entries[hole] = Entry(0, 0)
        self._size -= 1

    cdef int _resize(self, uint32_t capacity) except -1:
        cdef Entry* old = self._entries
        cdef Entry* new = <Entry*> calloc(capacity, sizeof(Entry))
        cdef Entry entry
        cdef uint32_t old_capacity = self._mask + 1 if old else 0
        if new == NULL:
            raise MemoryError()
        self._entries, self._mask = new, capacity - 1
        for entry in old[:old_capacity]:
            if entry.key:
                self._find(entry.key)[0] = entry
        free(old)
        return 0
