# Builds all word counts at once, after loading. Gathering each word's tokens first lets its sparse
# row be built in one go, in the cache.
#
# Each word has a stretch of `gathered`: a count for every column if it has that many tokens, or
# else a list of its tokens' columns. Its cursor is twice a position there, plus 1 for a list.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs
from topictree_core.counts cimport WordCounts


@cython.final
cdef class Gathering:
    cdef WordCounts counts
    cdef int width
    cdef Ints gathered
    cdef Longs cursors

    # The frequencies must be whole by now, and `gather` must then get exactly those tokens.
    cdef int begin(self, int words, int width) except -1 nogil
    cdef int finish(self) except -1 nogil


cdef inline void gather(Gathering gathering, int32_t word, int column) noexcept nogil:
    cdef int64_t cursor = gathering.cursors.data[word]
    cdef int listed = cursor & 1  # Arithmetic, since a branch here cannot be predicted.
    cdef int32_t* place = gathering.gathered.data + (cursor >> 1) + column * (1 - listed)
    place[0] += 1 + (column - 1) * listed
    gathering.cursors.data[word] = cursor + 2 * listed
