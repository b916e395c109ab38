"""Sparse word counts for each topic or theme, and the words that stand out in them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memmove

from topictree_core.buffers cimport Doubles, Ints, out_of_memory, prefetch, reserve
from topictree_core.corpus cimport Corpus
from topictree_core.maths cimport absorb

from topictree_core.results import Word

cdef enum:
    # A word is shown only if it makes up one part in this many of its column. That keeps the
    # candidates few, however large the vocabulary is.
    RAREST_SHOWN = 1000
    FEWEST_SHOWN = 3
    # Words that a column has once come and go all the time. They are listed only when asked for.
    FIRST_FLOOR = 2


cdef inline int32_t least_shown(const Column* column) noexcept nogil:
    return column.total // RAREST_SHOWN + 1


cdef void offer(Ranking* ranking, Corpus corpus, int32_t word, double weight) noexcept nogil:
    """Ties go by the words' text, since their slots depend on the batches."""
    cdef const int64_t* fingerprints = corpus.fingerprints.data
    cdef int32_t* words = ranking.words
    cdef double* weights = ranking.weights
    cdef int32_t other
    cdef int at = ranking.size
    if at == ranking.wanted and weight < weights[at - 1]:
        return
    for other in words[:ranking.size]:
        if other == word:
            return
    while at > 0 and (
        weight > weights[at - 1]
        or weight == weights[at - 1] and fingerprints[word] < fingerprints[words[at - 1]]
    ):
        words[at], weights[at] = words[at - 1], weights[at - 1]
        at -= 1
    words[at], weights[at] = word, weight
    ranking.size = min(ranking.size + 1, ranking.wanted)


@cython.final
cdef class WordCounts:
    def __dealloc__(self):
        for word in range(self.row_capacity):
            free(self.rows[word].entries)
        for column in range(self.column_capacity):
            free(self.columns[column].heavy)
        free(self.rows)
        free(self.columns)

    cdef int reserve_words(self, Py_ssize_t size) except -1 nogil:
        return reserve(&self.rows, &self.row_capacity, size, sizeof(Row))

    cdef int reserve_columns(self, Py_ssize_t size) except -1 nogil:
        if size > MAX_COLUMNS:
            return out_of_memory()
        cdef Py_ssize_t column, known = self.column_capacity
        reserve(&self.columns, &self.column_capacity, size, sizeof(Column))
        for column in range(known, self.column_capacity):
            self.columns[column].floor = FIRST_FLOOR
        return 0

    cdef int add(self, int32_t word, int column, int change) except -1 nogil:
        cdef Row* row = &self.rows[word]
        cdef int at = position_in(row, column)
        if at == row.size or row.entries[at].column != column:
            self.open_entry(row, at, column)
        cdef Entry* entry = &row.entries[at]
        entry.count += change
        self.columns[column].total += change
        if entry.count == 0:
            row.size -= 1
            memmove(entry, entry + 1, (row.size - at) * sizeof(Entry))
            if self.columns[column].total == 0:
                self.columns[column].floor, self.columns[column].heavy_size = FIRST_FLOOR, 0
        elif entry.count >= self.columns[column].floor and not entry.listed:
            self.enlist(word, entry)
        return 0

    cdef int open_entry(self, Row* row, int at, int column) except -1 nogil:
        cdef int capacity = min(row.size + row.size // 2 + 3, MAX_COLUMNS)
        cdef Entry* entries
        # A slot's next word may be far rarer than its last, so a row also gives memory back.
        if row.size == row.capacity or row.capacity > 4 * capacity:
            entries = <Entry*>realloc(row.entries, capacity * sizeof(Entry))
            if entries == NULL:
                return out_of_memory()
            self.entry_capacity += capacity - row.capacity
            row.entries, row.capacity = entries, capacity
        memmove(&row.entries[at + 1], &row.entries[at], (row.size - at) * sizeof(Entry))
        row.entries[at] = Entry(column, False, 0)
        row.size += 1
        return 0

    cdef int enlist(self, int32_t word, Entry* entry) except -1 nogil:
        cdef Column* column = &self.columns[entry.column]
        if column.heavy_size == column.heavy_capacity:
            self.prune(entry.column)
            reserve(&column.heavy, &column.heavy_capacity, 3 * column.heavy_size + 64, 4)
        if not entry.listed:
            entry.listed = True
            column.heavy[column.heavy_size] = word
            column.heavy_size += 1
        return 0

    cdef void prune(self, int index) noexcept nogil:
        """Raises the floor, leaving room to shrink, and drops light words and repeats."""
        cdef Column* column = &self.columns[index]
        cdef Entry* entry
        cdef int32_t word
        cdef Py_ssize_t kept = 0
        column.floor = max(column.floor, (least_shown(column) + 1) // 2)
        for word in column.heavy[:column.heavy_size]:
            prefetch(&self.rows[word])
        for word in column.heavy[:column.heavy_size]:
            prefetch(self.rows[word].entries + self.rows[word].size // 2)
        for word in column.heavy[:column.heavy_size]:
            entry = entry_in(&self.rows[word], index)
            if entry != NULL and entry.listed:
                entry.listed = False
                if entry.count >= column.floor:
                    column.heavy[kept] = word
                    kept += 1
        column.heavy_size = kept
        for word in column.heavy[:kept]:
            entry_in(&self.rows[word], index).listed = True

    cdef int relist(self, int index, int32_t floor) except -1 nogil:
        """Lowers the floor, which takes a pass over the vocabulary."""
        cdef Column* column = &self.columns[index]
        cdef Entry* entry
        cdef Py_ssize_t word
        column.floor = floor
        for word in range(self.row_capacity):
            if self.rows[word].frequency < floor:
                continue
            entry = entry_in(&self.rows[word], index)
            if entry != NULL and entry.count >= floor and not entry.listed:
                reserve(&column.heavy, &column.heavy_capacity, column.heavy_size + 1, 4)
                entry.listed = True
                column.heavy[column.heavy_size] = word
                column.heavy_size += 1
        return 0

    cdef list top_words(self, Corpus corpus, int column, int wanted, Weighting weighting):
        cdef Ints words = Ints()
        cdef Doubles weights = Doubles()
        wanted = min(wanted, self.row_capacity)
        if wanted <= 0:
            return []
        words.grow(wanted + 1)
        weights.grow(wanted + 1)
        cdef Ranking best = Ranking(words.data, weights.data, 0, wanted)
        self.rank(corpus, column, weighting, 1, &best)
        return [Word(corpus.text_of(best.words[at]), best.weights[at]) for at in range(best.size)]

    cdef int rank(
        self, Corpus corpus, int column, Weighting weighting, int32_t fewest, Ranking* ranking
    ) except -1 nogil:
        cdef int32_t least = max(least_shown(&self.columns[column]), fewest)
        self.rank_above(corpus, column, weighting, least, ranking)
        if ranking.size < min(ranking.wanted, FEWEST_SHOWN) and least > fewest:
            self.rank_above(corpus, column, weighting, fewest, ranking)
        return 0

    cdef int rank_above(
        self, Corpus corpus, int index, Weighting weighting, int32_t least, Ranking* ranking
    ) except -1 nogil:
        cdef Column* column = &self.columns[index]
        cdef int32_t word, count
        cdef double weight, excess
        ranking.size = 0
        if 4 * column.floor < min(least, least_shown(column)):
            self.prune(index)
        if column.floor > least:
            self.relist(index, (least + 1) // 2)
        for word in column.heavy[:column.heavy_size]:
            prefetch(&self.rows[word])
        for word in column.heavy[:column.heavy_size]:
            prefetch(self.rows[word].entries)
        for word in column.heavy[:column.heavy_size]:
            count = count_in(&self.rows[word], index)
            if count < least:
                continue
            if weighting == BY_SHARE:
                weight = count / <double>column.total
            else:
                weight = contrast(self, word, count, column.total)
            if weighting == BY_EXCESS:
                excess = column.total / <double>self.tokens * self.rows[word].frequency / count
                excess = max(1 - excess, 0.1)
                weight = weight * excess * excess
            offer(ranking, corpus, word, weight)
        return 0

    cdef uint64_t digest(self, Corpus corpus) noexcept nogil:
        """A sum over the words, so that their slots do not matter."""
        cdef uint64_t total = 0, digest
        cdef Py_ssize_t word
        cdef Entry entry
        for word in range(self.row_capacity):
            if self.rows[word].frequency or self.rows[word].size:
                digest = absorb(corpus.fingerprints.data[word], self.rows[word].frequency)
                for entry in self.rows[word].entries[:self.rows[word].size]:
                    digest = absorb(digest, <uint64_t>entry.column << 32 | entry.count)
                total += digest
        return total

    cdef int64_t memory_bytes(self) noexcept:
        return (self.row_capacity + self.distinct) * sizeof(Row) + self.entry_capacity * 8
