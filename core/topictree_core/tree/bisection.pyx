"""Looks for two subjects in a sample, and weighs the evidence that two sides differ."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, log, log_rising
from topictree_core.random cimport below, uniform
from topictree_core.tree.sample cimport Sample

from topictree_core.tree.knobs import knob

# A word's Beta has this strength, and more for each document in which it can be expected.
cdef double WORD_STRENGTH = knob("WORD_STRENGTH", 2), COMMON_STRENGTH = knob("COMMON_STRENGTH", 50)
cdef double TELLING = knob("TELLING", 0.5)  # The prior probability that a word tells sides apart.
cdef double LABEL = knob("LABEL", 1), BPOWER = knob("BPOWER", 0.5)
cdef int PASSES = int(knob("PASSES", 6)), POWER_ITERATIONS = int(knob("POWER_ITERATIONS", 10))
cdef int SEEDS = int(knob("SEEDS", 3))
cdef double NO_EVIDENCE = -1e9


@cython.final
cdef class Bisection:
    def __cinit__(self, Sample sample not None):
        self.sample = sample
        self.sides, self.counts, self.best_sides = Ints(), Ints(), Ints()
        self.strengths, self.loadings = Doubles(), Doubles()
        self.scales, self.positions = Doubles(), Doubles()

    cdef double search(self, int least_side) except? -1 nogil:
        cdef int seed, i, size = self.sample.slots.size
        cdef double evidence, best = NO_EVIDENCE
        if self.sample.terms.size == 0:
            return best
        self.prepare()
        for seed in range(SEEDS):
            if seed == 0:
                self.seed_by_direction()
            elif seed == 1:
                self.seed_by_age()
            else:
                self.seed_by_word()
            self.tally()
            for i in range(PASSES):
                if self.improve() <= size // 100:
                    break
            if min(self.documents, size - self.documents) < least_side:
                continue
            evidence = self.evidence()
            if evidence > best:
                best = evidence
                for i in range(size):
                    self.best_sides.data[i] = self.sides.data[i] ^ (2 * self.documents > size)
        if best > NO_EVIDENCE:
            memcpy(self.sides.data, self.best_sides.data, size * sizeof(int32_t))
            self.tally()
        return best

    cdef double compare(self, int leaf) except? -1 nogil:
        cdef int i
        self.prepare()
        for i in range(self.sample.slots.size):
            self.sides.data[i] = self.sample.tree.leaves.data[self.sample.slots.data[i]] == leaf
        self.tally()
        return self.evidence()

    cdef int prepare(self) except -1 nogil:
        cdef int word, words = self.sample.words.size
        cdef double frequency, documents = self.sample.tree.members.size
        self.sides.grow(self.sample.slots.size)
        self.best_sides.grow(self.sample.slots.size)
        self.counts.grow(words + 1)
        self.strengths.grow(words)
        for word in range(words):
            frequency = self.sample.tree.counts.rows[self.sample.words.data[word]].frequency
            self.strengths.data[word] = WORD_STRENGTH + COMMON_STRENGTH * frequency / self.sample.tree.counts.tokens * 70
        return 0

    cdef void tally(self) noexcept nogil:
        cdef int document
        memset(self.counts.data, 0, self.sample.words.size * sizeof(int32_t))
        self.documents = self.terms = 0
        for document in range(self.sample.slots.size):
            if self.sides.data[document]:
                self.sides.data[document] = 0
                self.move(document)

    cdef void move(self, int document) noexcept nogil:
        """To the other side."""
        cdef const int32_t* starts = self.sample.starts.data
        cdef int32_t* counts = self.counts.data
        cdef int32_t word, change = 1 - 2 * self.sides.data[document]
        for word in self.sample.terms.data[starts[document]:starts[document + 1]]:
            counts[word] += change
        self.sides.data[document] = 1 - self.sides.data[document]
        self.documents += change
        self.terms += change * (starts[document + 1] - starts[document])

    cdef int improve(self) noexcept nogil:
        """Puts each document on the side that the others favour, and says how many moved."""
        cdef const int32_t* starts = self.sample.starts.data
        cdef const int32_t* terms = self.sample.terms.data
        cdef const int32_t* totals = self.sample.totals.data
        cdef const int32_t* counts = self.counts.data
        cdef const double* strengths = self.strengths.data
        cdef int document, side, at, length, moved = 0, size = self.sample.slots.size
        cdef int32_t word
        cdef double share, one, zero, log_odds
        for document in range(size):
            side, length = self.sides.data[document], starts[document + 1] - starts[document]
            share = (self.terms - side * length + 1.0) / (self.sample.terms.size - length + 2.0)
            log_odds = length * log((1 - share) / share) + BPOWER * log(
                (self.documents - side + 1.0) / (size - self.documents + side)
            )
            one = zero = 1
            for at in range(length):
                word = terms[starts[document] + at]
                one *= counts[word] - side + strengths[word] * share
                zero *= totals[word] - counts[word] - 1 + side + strengths[word] * (1 - share)
                if at & 31 == 31:  # Before the products can overflow.
                    log_odds += log(one / zero)
                    one = zero = 1
            if (log_odds + log(one / zero) > 0) != side:
                self.move(document)
                moved += 1
        self.work += self.sample.terms.size + 10 * size
        return moved

    cdef double evidence(self) noexcept nogil:
        cdef int word, one, zero, size = self.sample.slots.size
        cdef double share = (self.terms + 1.0) / (self.sample.terms.size + 2.0)
        cdef double log_one = log(share), log_zero = log(1 - share), strength, own
        # Saying which side each document is on has its price.
        cdef double total = LABEL * (
            log_rising(1, self.documents) + log_rising(1, size - self.documents)
            - log_rising(2, size)
        )
        for word in range(self.sample.words.size):
            one, strength = self.counts.data[word], self.strengths.data[word]
            zero = self.sample.totals.data[word] - one
            own = (
                log_rising(strength * share, one) + log_rising(strength * (1 - share), zero)
                - log_rising(strength, one + zero) - one * log_one - zero * log_zero
            )
            total += own + log(TELLING) if own > 30 else log(1 - TELLING + TELLING * exp(own))
        self.work += 40 * self.sample.words.size
        return total

    cdef double log_odds(self, int word) noexcept nogil:
        if word < 0:
            return BPOWER * log(self.documents / <double>(self.sample.slots.size - self.documents))
        cdef double share = (self.terms + 1.0) / (self.sample.terms.size + 2.0)
        cdef double one = self.counts.data[word], zero = self.sample.totals.data[word] - one
        cdef double strength = self.strengths.data[word]
        return log((one / share + strength) / (zero / (1 - share) + strength))

    cdef int seed_by_direction(self) except -1 nogil:
        """The sign of the first axis of a correspondence analysis, by power iteration."""
        cdef int size = self.sample.slots.size, words = self.sample.words.size
        self.positions.grow(size)
        self.loadings.grow(words)
        self.scales.grow(words)
        cdef const int32_t* starts = self.sample.starts.data
        cdef const int32_t* terms = self.sample.terms.data
        cdef double* positions = self.positions.data
        cdef double* loadings = self.loadings.data
        cdef double mean, total, damping = self.sample.terms.size / <double>size
        cdef int document, _
        cdef int32_t word
        # Damping keeps a few rare words, or one short document, from making an axis.
        for word in range(words):
            self.scales.data[word] = 1 / (self.sample.totals.data[word] + self.strengths.data[word] + 3)
        for document in range(size):
            positions[document] = uniform(&self.sample.tree.random) - 0.5
        for _ in range(POWER_ITERATIONS):
            memset(loadings, 0, words * sizeof(double))
            mean = 0
            for document in range(size):
                mean += positions[document] * (starts[document + 1] - starts[document])
            mean /= self.sample.terms.size
            for document in range(size):
                total = positions[document] - mean
                for word in terms[starts[document]:starts[document + 1]]:
                    loadings[word] += total
            for word in range(words):
                loadings[word] *= self.scales.data[word]
            for document in range(size):
                total = 0
                for word in terms[starts[document]:starts[document + 1]]:
                    total += loadings[word]
                positions[document] = total / (starts[document + 1] - starts[document] + damping)
        for document in range(size):
            self.sides.data[document] = positions[document] > 0
        self.work += POWER_ITERATIONS * self.sample.terms.size
        return 0

    cdef void seed_by_age(self) noexcept nogil:
        """The newer documents against the older, which finds a subject that has just begun."""
        cdef const int64_t* sequences = self.sample.tree.corpus.sequences.data
        cdef const int32_t* slots = self.sample.slots.data
        cdef int i, size = self.sample.slots.size
        cdef int64_t border = 0
        for i in range(4):
            border = max(border, sequences[slots[below(&self.sample.tree.random, size)]])
        for i in range(size):
            self.sides.data[i] = sequences[slots[i]] >= border

    cdef int seed_by_word(self) except -1 nogil:
        """The documents with one word, of several drawn the most particular to the sample."""
        cdef const int32_t* starts = self.sample.starts.data
        cdef const int32_t* terms = self.sample.terms.data
        cdef int document, _, size = self.sample.slots.size
        cdef int32_t word, seed = 0
        cdef double total, merit, best = -1
        for _ in range(8):
            word = terms[below(&self.sample.tree.random, self.sample.terms.size)]
            total = self.sample.totals.data[word]
            merit = total * total * (1 - total / size) / (
                self.sample.tree.counts.rows[self.sample.words.data[word]].frequency
            )
            if merit > best:
                best, seed = merit, word
        for document in range(size):
            self.sides.data[document] = 0
            for word in terms[starts[document]:starts[document + 1]]:
                if word == seed:
                    self.sides.data[document] = 1
        return 0
