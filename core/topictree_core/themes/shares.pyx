"""Turns a document's words by dish into the shares that people see."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t

from topictree_core.buffers cimport Doubles, Ints, Longs
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.seat cimport Seat, dish_of, dishes_of

from topictree_core.results import ThemeShare

cdef enum:
    MOST_SHARES = 8
    SMALLEST_PART = 20  # A theme with under a twentieth of the largest one's words is left out.


@cython.final
cdef class Tally:
    def __init__(self, Franchise franchise not None):
        self.franchise = franchise
        self.words, self.dishes = Doubles(), Ints()
        self.ids, self.shares, self.ends = Longs(), Doubles(), Longs()
        self.words.grow(franchise.limit)

    cdef int count(self, int dish, double words) except -1 nogil:
        """Once for each dish."""
        self.words.data[dish] = words
        return self.dishes.push(dish)

    cdef int count_seat(self, const Seat* seat, int length) except -1 nogil:
        cdef double* words = self.words.data
        cdef int token, dish
        for token in range(length):
            words[dish_of(seat, token)] += 1
        if length:
            for dish in dishes_of(seat)[:seat.tables]:
                self.dishes.push(dish)
        return 0

    cdef int finish(self) except -1 nogil:
        """Keeps the largest themes, scaled to add up to 1, and gets ready for the next document."""
        cdef int64_t[MOST_SHARES + 1] ids
        cdef double[MOST_SHARES + 1] sizes
        cdef int64_t id
        cdef double size, total = 0
        cdef int dish, at, kept = 0
        cdef double* words = self.words.data
        for at in range(self.dishes.size):
            dish = self.dishes.data[at]
            id = self.franchise.ids.data[dish]
            if id < 0:
                words[~id] += words[dish]
                words[dish], self.dishes.data[at] = 0, ~id
        for dish in self.dishes.data[:self.dishes.size]:
            id, size = self.franchise.ids.data[dish], self.words.data[dish]
            self.words.data[dish] = 0
            if id and size:
                at = kept
                while at and (size > sizes[at - 1] or size == sizes[at - 1] and id < ids[at - 1]):
                    ids[at], sizes[at] = ids[at - 1], sizes[at - 1]
                    at -= 1
                ids[at], sizes[at] = id, size
                kept = min(kept + 1, MOST_SHARES)
        self.dishes.size = 0
        while kept and sizes[kept - 1] * SMALLEST_PART < sizes[0]:
            kept -= 1
        for at in range(kept):
            total += sizes[at]
        for at in range(kept):
            self.ids.push(ids[at])
            self.shares.push(sizes[at] / total)
        return self.ends.push(self.ids.size)

    cdef list as_lists(self):
        cdef Py_ssize_t at, start = 0, end
        cdef list lists = []
        make = tuple.__new__  # Several times quicker than a named tuple's own constructor.
        for end in self.ends.data[:self.ends.size]:
            lists.append([
                make(ThemeShare, (self.ids.data[at], self.shares.data[at]))
                for at in range(start, end)
            ])
            start = end
        return lists

    cdef tuple as_columns(self):
        sizes = np.diff(np.frombuffer(self.ends.dump(), np.int64), prepend=0)
        return (
            np.repeat(np.arange(len(sizes), dtype=np.int64), sizes),
            np.frombuffer(self.ids.dump(), np.int64),
            np.frombuffer(self.shares.dump(), np.float64),
        )
