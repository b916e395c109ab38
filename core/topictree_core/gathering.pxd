# Builds all word counts at once, after loading. Gathering each word's tokens first lets its sparse
# row be built in one go, in the cache.
#
# Each word has a stretch of `gathered`: a count for every column if it has that many tokens, or
# else a list of its tokens, each a weight above a column's 16 bits. Its cursor is twice a position
# there, plus 1 for a list.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs, prefetch
from topictree_core.counts cimport WordCounts

cdef enum:
    MOST_WAITING = 128


@cython.final
cdef class Gathering:
    cdef WordCounts counts
    cdef int width
    cdef Ints gathered
    cdef Longs cursors
    # The latest tokens wait here, so that the memory for all of them can be asked for at once.
    cdef int32_t words[MOST_WAITING]
    cdef int32_t columns[MOST_WAITING]
    cdef int32_t weights[MOST_WAITING]
    cdef int waiting

    # The frequencies must be whole by now, and `gather` must then get exactly those tokens.
    cdef int begin(self, int words, int width) except -1 nogil
    cdef void flush(self) noexcept nogil
    cdef int finish(self) except -1 nogil


cdef inline void gather(Gathering gathering, int32_t word, int column, int weight) noexcept nogil:
    prefetch(&gathering.cursors.data[word])
    gathering.words[gathering.waiting], gathering.columns[gathering.waiting] = word, column
    gathering.weights[gathering.waiting] = weight
    gathering.waiting += 1
    if gathering.waiting == MOST_WAITING:
        gathering.flush()
