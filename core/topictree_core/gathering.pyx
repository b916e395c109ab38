"""Builds all word counts at once, after loading."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs, prefetch
from topictree_core.counts cimport WordCounts


@cython.final
cdef class Gathering:
    def __cinit__(self, WordCounts counts not None):
        self.counts, self.gathered, self.cursors = counts, Ints(), Longs()

    cdef int begin(self, int words, int width) except -1 nogil:
        cdef int64_t position = 0
        cdef int word, frequency
        self.width = width
        self.cursors.grow(words)
        for word in range(words):
            frequency = self.counts.rows[word].frequency
            self.cursors.data[word] = 2 * position + (frequency < width)
            position += min(frequency, width)
        return self.gathered.grow(position)

    cdef void flush(self) noexcept nogil:
        cdef int32_t* places[MOST_WAITING]
        cdef int32_t changes[MOST_WAITING]
        cdef int64_t* cursor
        cdef int at, listed
        for at in range(self.waiting):
            cursor = &self.cursors.data[self.words[at]]
            listed = cursor[0] & 1  # Arithmetic, since a branch here cannot be predicted.
            places[at] = self.gathered.data + (cursor[0] >> 1) + self.columns[at] * (1 - listed)
            changes[at] = self.weights[at] << 16 * listed | self.columns[at] * listed
            cursor[0] += 2 * listed
            prefetch(places[at])
        for at in range(self.waiting):
            places[at][0] += changes[at]
        self.waiting = 0

    cdef int finish(self) except -1 nogil:
        cdef const int32_t* stretch = self.gathered.data
        cdef int word, column, frequency
        self.flush()
        for word in range(self.cursors.size):
            frequency = self.counts.rows[word].frequency
            if frequency < self.width:
                for column in stretch[:frequency]:
                    self.counts.add(word, column & 0xFFFF, column >> 16)
            else:
                for column in range(self.width):
                    if stretch[column]:
                        self.counts.add(word, column, stretch[column])
            stretch += min(frequency, self.width)
        return 0
