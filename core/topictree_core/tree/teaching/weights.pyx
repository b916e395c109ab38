"""Sums the lessons into weights, and multiplies a document by them."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t
from libc.string cimport memset

from topictree_core.buffers cimport Blobs, Ints, Longs, blob_length
from topictree_core.corpus cimport Document
from topictree_core.counts cimport Entry, Row, WordCounts
from topictree_core.tree.directions cimport dot
from topictree_core.tree.scoring cimport Scorer, quick_log
from topictree_core.tree.store cimport Store
from topictree_core.tree.teaching.tuning cimport tuning

cdef double WORD_UNIT = 64, VECTOR_UNIT = 4096


cdef inline double prominence(int position) noexcept nogil:
    """Not tuned with the rest, since a stored lesson must always give the same weights."""
    return 1 + 10.0 / (10 + position)


@cython.final
cdef class Weights:
    def __cinit__(self, Store tree not None):
        self.tree, self.words = tree, WordCounts()
        self.sums, self.totals, self.rows, self.terms = Longs(), Longs(), Ints(), Ints()
        self.uses, self.cues, self.cue_rows, self.cue_uses = Ints(), Blobs(), Blobs(), Ints()

    cdef int reserve(self) except -1 nogil:
        self.words.reserve_words(self.tree.corpus.uses.size)
        self.words.reserve_columns(self.tree.node_count)
        self.sums.grow(self.tree.node_count * self.tree.directions.dimensions)
        self.rows.grow(self.tree.node_count * self.tree.directions.width)
        return self.totals.grow(self.tree.node_count)

    cdef int add(
        self, const Lesson* lesson, const Document* document, const int8_t* vector, int sign
    ) except -1 nogil:
        cdef int at, i, column, change
        cdef double amount
        if lesson.amounts[0] == 0:
            return 0
        self.reserve()
        self.tree.read_terms(document, self.terms)
        for at in range(AMOUNTS):
            if lesson.amounts[at] == 0:
                break
            column, amount = lesson.columns[at], WORD_UNIT * lesson.scale * lesson.amounts[at]
            self.tree.claims.data[column] = self.tree.claims.data[column] + sign
            for i in range(self.terms.size):
                change = sign * <int>(amount * prominence(i))
                if change:
                    self.words.add(self.terms.data[i], column, change)
            if vector != NULL:
                self.add_vector(column, vector, sign * lesson.amounts[at])
        return self.add_cues(lesson, sign) if lesson.has_cues else 0

    cdef int add_cues(self, const Lesson* lesson, int sign) except -1 nogil:
        cdef const uint16_t* cues = cues_in(self.cues, lesson.pupil)
        cdef int32_t changes[AMOUNTS]
        cdef int at, length, needed = 0
        cdef char* row
        cdef uint16_t cue
        for at in range(AMOUNTS):
            changes[at] = sign * <int>(WORD_UNIT * lesson.scale * lesson.amounts[at])
            needed = max(needed, 4 * (lesson.columns[at] + 1))
        for cue in cues[:blob_length(cues) // 2]:
            row = <char*>cues_in(self.cue_rows, cue)
            length = blob_length(row)
            if length < needed:
                row = self.cue_rows.allocate(cue, needed)
                memset(row + length, 0, needed - length)
            for at in range(AMOUNTS):
                (<int32_t*>row)[lesson.columns[at]] += changes[at]
        return 0

    cdef double pull_cues(self, const uint16_t* cues, double* pulls) noexcept nogil:
        """Gives their squared length. One that no lesson has does not count."""
        cdef const int32_t* row
        cdef double feature, square = 0
        cdef int column
        cdef uint16_t cue
        for cue in cues[:blob_length(cues) // 2]:
            if cue < self.cue_uses.size and self.cue_uses.data[cue]:
                feature = 1 + quick_log((self.cued + 1.0) / (self.cue_uses.data[cue] + 1))
                feature *= feature * tuning.cue_weight * tuning.cue_weight
                square += feature
                row = <int32_t*>cues_in(self.cue_rows, cue)
                for column in range(min(blob_length(row) // 4, self.tree.node_count)):
                    pulls[column] += feature * row[column]
        return square

    cdef void add_vector(self, int column, const int8_t* vector, int amount) noexcept nogil:
        cdef int i, square = 0, dimensions = self.tree.directions.dimensions
        cdef int64_t* sums = self.sums.data + column * dimensions
        cdef float* row = <float*>self.rows.data + column * self.tree.directions.width
        for i in range(dimensions):
            square += vector[i] * vector[i]
        cdef float scale = VECTOR_UNIT / sqrt(square)
        for i in range(dimensions):
            sums[i] += amount * <int32_t>(scale * vector[i])
            row[i] = <float>sums[i]
        self.totals.data[column] = self.totals.data[column] + amount

    cdef Lengths pull(
        self, Scorer scorer, const uint16_t* cues, bint has_vector, double* pulls
    ) noexcept nogil:
        cdef const int32_t* terms = scorer.terms.data
        cdef const Row* row
        cdef Entry entry
        cdef double rarity, feature, square = self.pull_cues(cues, pulls)
        cdef float documents = self.tree.members.size + 2
        cdef int i, column, width = self.tree.directions.width
        for i in range(scorer.terms.size):
            rarity = 1 + quick_log(documents / (self.tree.counts.rows[terms[i]].frequency + 1))
            feature = prominence(i) * rarity
            square += feature * feature
            feature *= rarity
            if terms[i] < self.words.row_capacity:
                row = &self.words.rows[terms[i]]
                for entry in row.entries[:row.size]:
                    pulls[entry.column] += feature * entry.count
        cdef Lengths lengths = Lengths(1 / sqrt(max(square, 1)), square > 0)
        feature = lengths.scale / (WORD_UNIT * AMOUNT_UNIT)
        for column in range(self.tree.node_count):
            pulls[column] *= feature
        if not has_vector:
            return lengths
        cdef const float* vector = <float*>scorer.row.data
        cdef double share = tuning.vector_share / self.tree.directions.spread()
        cdef double central = dot(vector, <float*>self.tree.directions.centre.data, width)
        lengths.square += share * dot(vector, vector, width)
        for column in range(min(self.tree.node_count, self.totals.size)):
            if self.tree.claims.data[column]:
                feature = dot(vector, <float*>self.rows.data + column * width, width) / VECTOR_UNIT
                feature -= central * self.totals.data[column]
                pulls[column] += share * feature / AMOUNT_UNIT
        return lengths

    cdef int count_uses(self, const Document* document, int change) except -1 nogil:
        self.uses.grow(self.tree.corpus.uses.size)
        self.tree.read_terms(document, self.terms)
        cdef int32_t* uses = self.uses.data
        cdef int32_t word
        for word in self.terms.data[:self.terms.size]:
            uses[word] += change
        self.all_uses += change * self.terms.size
        return 0

    cdef int count_cues(self, int32_t slot, int change) except -1 nogil:
        cdef const uint16_t* cues = cues_in(self.cues, slot)
        cdef uint16_t cue
        for cue in cues[:blob_length(cues) // 2]:
            self.cue_uses.grow(cue + 1)
            self.cue_uses.data[cue] = self.cue_uses.data[cue] + change
        self.cued += change * (cues != NULL)
        return 0

    cdef double strangeness(self, Ints terms, bint counted, bint taught) noexcept nogil:
        cdef double share = self.all_uses / (self.tree.counts.tokens + 1.0)
        cdef double uses, known, total = 0, prior = tuning.strangeness_prior
        cdef int32_t word
        for word in terms.data[:terms.size]:
            uses = self.tree.counts.rows[word].frequency - counted
            known = (self.uses.data[word] if word < self.uses.size else 0) - taught
            total += quick_log(
                (uses - known + prior) * (uses * share + prior)
                / ((uses * (1 - share) + prior) * (known + prior))
            )
        return total / sqrt(terms.size + 1)

    @property
    def memory_bytes(self):
        numbers = 2 * self.sums.capacity + self.rows.capacity + self.uses.capacity
        cues = self.cues.memory_bytes + self.cue_rows.memory_bytes
        return self.words.memory_bytes() + 4 * numbers + cues
