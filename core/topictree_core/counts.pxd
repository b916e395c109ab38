# How often each word is assigned to each topic or theme ("column"), as sparse word-major rows.
# Rows are sorted by column and hold no zeros, so they are a pure function of the assignments.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t

from topictree_core.corpus cimport Corpus
from topictree_core.maths cimport log

cdef enum:
    MAX_COLUMNS = 65535


cdef struct Entry:
    uint16_t column
    uint16_t listed  # Whether the word is in its column's `heavy` list.
    int32_t count


cdef struct Row:
    Entry* entries
    uint16_t size, capacity
    int32_t frequency  # The word's tokens in all documents that this model holds.


# `heavy` is a cache for `top_words`. It holds every word whose count reaches `floor`, and others.
cdef struct Column:
    int64_t total
    int32_t floor
    int32_t* heavy
    Py_ssize_t heavy_size, heavy_capacity


cdef enum Weighting:
    BY_SHARE
    BY_CONTRAST  # By how far a word exceeds its usual share.
    BY_EXCESS  # That, weighed down by the part of the word's use that is only usual.


cdef struct Ranking:  # The heaviest words so far. Both arrays have room for one more than wanted.
    int32_t* words
    double* weights
    int size, wanted


@cython.final
cdef class WordCounts:
    cdef Row* rows
    cdef Column* columns
    cdef Py_ssize_t row_capacity, column_capacity
    cdef int64_t tokens  # The sum of the frequencies.
    cdef int64_t distinct  # How many frequencies are above zero.
    cdef int64_t entry_capacity

    cdef int reserve_words(self, Py_ssize_t size) except -1 nogil
    cdef int reserve_columns(self, Py_ssize_t size) except -1 nogil
    # The one routine that changes a count.
    cdef int add(self, int32_t word, int column, int change) except -1 nogil
    cdef int open_entry(self, Row* row, int at, int column) except -1 nogil
    cdef int enlist(self, int32_t word, Entry* entry) except -1 nogil
    cdef void prune(self, int column) noexcept nogil
    cdef int relist(self, int column, int32_t floor) except -1 nogil
    cdef uint64_t digest(self, Corpus corpus) noexcept nogil
    cdef int64_t memory_bytes(self) noexcept
    cdef list top_words(self, Corpus corpus, int column, int wanted, Weighting weighting)
    # Of the words counted at least `fewest` times. It tends the cache, so readers hold the GIL.
    cdef int rank(
        self, Corpus corpus, int column, Weighting weighting, int32_t fewest, Ranking* ranking
    ) except -1 nogil
    cdef int rank_above(
        self, Corpus corpus, int column, Weighting weighting, int32_t least, Ranking* ranking
    ) except -1 nogil


cdef void offer(Ranking* ranking, Corpus corpus, int32_t word, double weight) noexcept nogil


cdef inline double contrast(
    WordCounts counts, int32_t word, int32_t count, int64_t total
) noexcept nogil:
    cdef double share = count / <double>total
    cdef double usual = counts.rows[word].frequency / <double>counts.tokens
    return share * (log(1 + share / usual) * count / (count + 1.0))


cdef inline int position_in(const Row* row, int column) noexcept nogil:
    """Where the column's entry is, or would go."""
    cdef int start = 0, size = row.size, half
    if size == 0:
        return 0
    while size > 1:
        half = size >> 1
        start += half if row.entries[start + half - 1].column < column else 0
        size -= half
    return start + (row.entries[start].column < column)


cdef inline Entry* entry_in(const Row* row, int column) noexcept nogil:
    cdef int at = position_in(row, column)
    return &row.entries[at] if at < row.size and row.entries[at].column == column else NULL


cdef inline int32_t count_in(const Row* row, int column) noexcept nogil:
    cdef const Entry* entry = entry_in(row, column)
    return entry.count if entry != NULL else 0


cdef inline void add_frequency(WordCounts counts, int32_t word, int change) noexcept nogil:
    counts.distinct += counts.rows[word].frequency == 0
    counts.rows[word].frequency += change
    counts.distinct -= counts.rows[word].frequency == 0
    counts.tokens += change
