"""The themes of a document that is not learned, found without random numbers.

One pass over the sparse counts spreads each word over all themes. The themes that got the most
become candidates, and their shares are then fitted by expectation and maximisation.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.stdlib cimport free

from topictree_core.buffers cimport Doubles, Ints, prefetch, reserve
from topictree_core.corpus cimport Document, tokens_of
from topictree_core.counts cimport Entry, Row, WordCounts
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.kernels cimport row_dot, total_of
from topictree_core.themes.shares cimport Tally
from topictree_core.themes.smoothing cimport pseudo_count

cdef enum:
    STEPS = 8
    LOOK_AHEAD = 4


@cython.final
cdef class Inference:
    def __init__(self, Franchise franchise not None, WordCounts counts not None, smoothing):
        cdef int dish, width = franchise.width
        self.franchise, self.counts, self.smoothing = franchise, counts, smoothing
        self.words, self.repeats, self.lanes = Ints(), Ints(), Ints()
        self.inverse, self.prior = Doubles(), Doubles()
        self.pull, self.expected = Doubles(), Doubles()
        self.prior.grow(width)
        self.pull.grow(width)
        self.expected.grow(width)
        for dish in range(width):
            self.inverse.push(1 / (counts.columns[dish].total + self.smoothing.total))
            self.lanes.push(CANDIDATES)

    def __dealloc__(self):
        free(self.probabilities)

    cdef int infer(self, const Document* document, Tally tally) except -1 nogil:
        self.list_words(document)
        if self.words.size:
            self.franchise.predict(document.source, self.prior.data)
            self.spread_words()
            self.choose_candidates()
            self.gather_probabilities()
            self.fit(tally)
        return tally.finish()

    cdef int list_words(self, const Document* document) except -1 nogil:
        cdef int word, size = 0
        self.words.grow(document.length)
        self.repeats.grow(document.length)
        cdef int32_t* repeats = self.repeats.data
        for word in tokens_of(document)[:document.length]:
            if size and word == self.words.data[size - 1]:
                repeats[size - 1] += 1
            elif word < self.counts.row_capacity and self.counts.rows[word].frequency:
                prefetch(self.counts.rows[word].entries)
                self.words.data[size], repeats[size] = word, 1
                size += 1
        self.words.size = size
        return 0

    cdef void spread_words(self) noexcept nogil:
        """Each dish's expected words, if every word chose by the prior alone."""
        cdef double* pull = self.pull.data
        cdef double* expected = self.expected.data
        cdef int at, dish, width = self.franchise.width
        cdef const Row* row
        cdef const Entry* entry
        cdef double pseudo, scale, smoothed = 0
        for dish in range(width):
            pull[dish], expected[dish] = self.prior.data[dish] * self.inverse.data[dish], 0
        cdef double total_pull = total_of(pull, width)
        for at in range(self.words.size):
            row = &self.counts.rows[self.words.data[at]]
            pseudo = pseudo_count(&self.smoothing, row)
            scale = self.repeats.data[at] / (row_dot(row, pull) + pseudo * total_pull)
            smoothed += scale * pseudo
            for entry in row.entries[:row.size]:
                expected[entry.column] += scale * entry.count
        for dish in range(width):
            expected[dish] = (expected[dish] + smoothed) * pull[dish]

    cdef void choose_candidates(self) noexcept nogil:
        cdef const double* expected = self.expected.data
        cdef int dish, at, size = 0
        cdef double least = 0
        for dish in range(self.franchise.width):
            if expected[dish] > least:
                at = min(size, CANDIDATES - 1)
                while at and expected[dish] > expected[self.candidates[at - 1]]:
                    self.candidates[at] = self.candidates[at - 1]
                    at -= 1
                self.candidates[at] = dish
                size = min(size + 1, CANDIDATES)
                if size == CANDIDATES:
                    least = expected[self.candidates[size - 1]]
        self.candidate_count = size

    cdef int gather_probabilities(self) except -1 nogil:
        cdef int[CANDIDATES + 1] counts
        cdef float[CANDIDATES] inverse
        cdef int32_t* lanes = self.lanes.data
        cdef const Row* row
        cdef const Entry* entry
        cdef float pseudo
        cdef int at, lane
        reserve(&self.probabilities, &self.capacity, self.words.size * CANDIDATES, sizeof(float))
        for lane in range(CANDIDATES):
            inverse[lane] = 0
        for lane in range(self.candidate_count):
            lanes[self.candidates[lane]] = lane
            inverse[lane] = self.inverse.data[self.candidates[lane]]
        for at in range(self.words.size):
            row = &self.counts.rows[self.words.data[at]]
            pseudo = pseudo_count(&self.smoothing, row)
            for lane in range(CANDIDATES):
                counts[lane] = 0
            for entry in row.entries[:row.size]:
                counts[lanes[entry.column]] = entry.count
            for lane in range(CANDIDATES):
                self.probabilities[at * CANDIDATES + lane] = (counts[lane] + pseudo) * inverse[lane]
        for lane in range(self.candidate_count):
            lanes[self.candidates[lane]] = CANDIDATES
        return 0

    cdef int fit(self, Tally tally) except -1 nogil:
        cdef float[CANDIDATES] words, weights, sums
        cdef float[4] totals
        cdef const float* probabilities
        cdef float scale
        cdef double alpha = self.franchise.concentrations.alpha
        cdef int at, lane, block
        for lane in range(CANDIDATES):
            words[lane] = weights[lane] = 0
        for lane in range(self.candidate_count):
            words[lane] = self.expected.data[self.candidates[lane]]
        for _ in range(STEPS):
            # As in a collapsed sampler, a word does not count towards its own theme: n words pull
            # with about n - 1/2, and a fraction of a word hardly at all.
            for lane in range(self.candidate_count):
                weights[lane] = (
                    words[lane] * words[lane] / (words[lane] + 0.5)
                    + alpha * self.prior.data[self.candidates[lane]] + 1e-9
                )
            for lane in range(CANDIDATES):
                sums[lane] = 0
            for at in range(self.words.size):
                probabilities = self.probabilities + at * CANDIDATES
                for lane in range(4):
                    totals[lane] = 0
                for block in range(CANDIDATES // 4):
                    for lane in range(4):
                        totals[lane] += weights[4 * block + lane] * probabilities[4 * block + lane]
                scale = self.repeats.data[at] / ((totals[0] + totals[2]) + (totals[1] + totals[3]))
                for lane in range(CANDIDATES):
                    sums[lane] += scale * probabilities[lane]
            for lane in range(CANDIDATES):
                words[lane] = weights[lane] * sums[lane]
        for lane in range(self.candidate_count):
            tally.count(self.candidates[lane], words[lane])
        return 0
