"""Looks for two subjects in a sample, and says what parting them is worth."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport log, log_rising, power
from topictree_core.random cimport below, uniform
from topictree_core.tree.stream.evidence cimport Evidence
from topictree_core.tree.stream.points cimport Points
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.tuning cimport tuning

cdef int SEEDS = 4  # One by direction, one by age, and the rest by words.


@cython.final
cdef class Bisection:
    def __cinit__(self, Sample sample not None):
        self.sample, self.weigher, self.points = sample, Evidence(), Points(sample)
        self.sides, self.counts, self.best_sides, self.recent = Ints(), Ints(), Ints(), Ints()
        self.strengths, self.loadings = Doubles(), Doubles()
        self.scales, self.positions = Doubles(), Doubles()

    cdef bint search(self, int least_side, bint only_newcomers) except -1 nogil:
        cdef int seed, size = self.sample.slots.size
        cdef double merit, best = 0
        if self.sample.terms.size == 0 and not self.points.width:
            return False
        self.prepare()
        for seed in range(SEEDS if self.sample.terms.size else 2):
            if seed == 0 and self.points.width:
                self.points.seed(self.sides.data)
            elif seed == 0:
                self.seed_by_direction()
            elif seed == 1:
                self.seed_by_age()
            else:
                self.seed_by_word(self.telling_word())
            merit = self.merit(least_side, only_newcomers)
            if merit > best:
                best = merit
                memcpy(self.best_sides.data, self.sides.data, size * sizeof(int32_t))
        if best > 0:
            memcpy(self.sides.data, self.best_sides.data, size * sizeof(int32_t))
            self.tally()
        return best > 0

    cdef bint search_from(self, int count) except -1 nogil:
        cdef int i
        self.prepare()
        for i in range(self.sample.slots.size):
            self.sides.data[i] = i < count
        return self.merit(tuning.least_newcomers, True) > 0

    cdef double merit(self, int least_side, bint only_newcomers) except? -1 nogil:
        """Improves the sides from where they are, and ranks the result. 0 rules it out."""
        cdef int i, _, size = self.sample.slots.size
        cdef int early[2]
        self.tally()
        for _ in range(tuning.passes):
            if self.improve() <= size // 100:
                break
        # The side with the early documents stays or, if that is a near thing, with the older ones.
        self.count_early(early)
        cdef int lead = early[1] - early[0]
        if lead > 0 if abs(lead) > 2 else self.tallies[False][1] > self.tallies[False][0]:
            for i in range(size):
                self.move(i)
        if self.has_newcomers():
            least_side = min(least_side, tuning.least_newcomers)
        elif only_newcomers:
            return 0
        if min(self.documents, size - self.documents) < least_side:
            return 0
        cdef double evidence = self.evidence()
        return evidence * self.promise() if evidence >= tuning.least_evidence else 0

    cdef void count_early(self, int* early) noexcept nogil:
        cdef const int64_t* sequences = self.sample.tree.corpus.sequences.data
        cdef int i
        early[0] = early[1] = 0
        for i in range(self.sample.slots.size):
            early[self.sides.data[i]] += sequences[self.sample.slots.data[i]] <= self.sample.early

    cdef bint has_newcomers(self) noexcept nogil:
        """Side 1 is far more recent, or has far less of the early documents than of the rest."""
        cdef int early[2]
        if self.recent_share(1) - self.recent_share(0) > 0.5:
            return True
        self.count_early(early)
        cdef double late = self.sample.slots.size - early[0] - early[1]
        cdef double late_share = (self.documents - early[1]) / (late + 1)
        return (early[1] + 1.0) / (early[0] + early[1] + 1) < tuning.newcomer_ratio * late_share

    cdef int divide_at(self, int leaf) except -1 nogil:
        cdef int i
        self.prepare()
        for i in range(self.sample.slots.size):
            self.sides.data[i] = self.sample.tree.leaves.data[self.sample.slots.data[i]] == leaf
        self.tally()
        return 0

    cdef int divide_by(self, int word) except -1 nogil:
        self.seed_by_word(word)
        self.tally()
        return 0

    cdef int prepare(self) except -1 nogil:
        cdef int slot, word, words = self.sample.words.size
        cdef double frequency, tokens = self.sample.tree.counts.tokens
        self.sides.grow(self.sample.slots.size)
        self.best_sides.grow(self.sample.slots.size)
        self.counts.grow(words + 1)
        self.recent.size = 0
        for slot in self.sample.slots.data[:self.sample.slots.size]:
            self.recent.push(self.sample.budget.is_recent(slot))
        self.strengths.grow(words)
        for word in range(words):
            frequency = self.sample.tree.counts.rows[self.sample.words.data[word]].frequency
            self.strengths.data[word] = (
                tuning.word_strength + tuning.common_strength * frequency / tokens
            )
        return self.points.take()

    cdef void tally(self) noexcept nogil:
        cdef int document
        memset(self.counts.data, 0, self.sample.words.size * sizeof(int32_t))
        self.documents = self.terms = 0
        self.points.clear()
        memset(self.tallies, 0, sizeof(self.tallies))
        for document in range(self.sample.slots.size):
            self.tallies[self.recent.data[document]][0] += 1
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
        cdef int* tallies = self.tallies[self.recent.data[document]]
        tallies[0] -= change
        tallies[1] += change
        self.points.move(document, change)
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
        cdef const int* peers
        cdef double share, one, zero, log_odds
        for document in range(size):
            side, length = self.sides.data[document], starts[document + 1] - starts[document]
            share = (self.terms - side * length + 1.0) / (self.sample.terms.size - length + 2.0)
            peers = self.tallies[self.recent.data[document]]
            log_odds = length * log((1 - share) / share) + tuning.side_power * log(
                (peers[1] - side + 1.0) / (peers[0] + side)
            )
            log_odds += self.points.log_odds(document, side, self.documents)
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
        self.sample.budget.charge(self.sample.terms.size + (10 + self.points.width // 16) * size)
        return moved

    cdef double evidence(self) except? -1 nogil:
        return self.word_evidence(0) + self.points.evidence(self.documents) - self.price()

    cdef double word_evidence(self, int least) except? -1 nogil:
        self.sample.budget.charge(15 * self.sample.words.size)
        cdef const int32_t* totals = self.sample.totals.data
        return self.weigher.weigh(self.counts.data, totals, self.sample.words.size, least)

    cdef double price(self) noexcept nogil:
        """Of saying which side each document is on, which is low if its age nearly says so.

        While most words have been seen only once they can show no evidence, so it is lowered.
        """
        cdef double total = 0, tokens = max(self.sample.tree.counts.tokens, 1)
        cdef int recent, zeros, ones
        for recent in range(2):
            zeros, ones = self.tallies[recent][0], self.tallies[recent][1]
            total += log_rising(2, zeros + ones) - log_rising(1, zeros) - log_rising(1, ones)
        return total * (1 - self.sample.tree.counts.distinct / tokens)

    cdef double worth(self, int documents) except? -1 nogil:
        cdef double gain = self.word_gain() / tuning.least_gain
        if self.points.width:
            gain *= tuning.words_beside_vectors
            gain += power(self.points.gain(self.documents) / tuning.least_vector_gain, 2)
        gain *= power(50.0 * documents / self.sample.tree.members.size, tuning.size_power)
        return gain * power(self.sample.tree.granularity, 1.5) * self.promise()

    cdef double word_gain(self) except? -1 nogil:
        """For each document, and less for long ones. Threads and stories count for little."""
        cdef double evidence = self.word_evidence(0), size = self.sample.slots.size
        cdef double grown = min(self.sample.tree.members.size / tuning.few_documents, 1)
        cdef double common = self.word_evidence(<int>(grown * tuning.least_uses)) / max(evidence, 1)
        common = min(max(common, 0.2), 1)
        evidence = (evidence - tuning.gain_price * self.price()) * common * common
        return evidence / size / power(max(self.sample.drawn_terms / size, 1), tuning.length_power)

    cdef double promise(self) noexcept nogil:
        """A subject that has just begun is likely to grow."""
        cdef double excess = self.recent_share(1) - self.recent_share(0) - tuning.usual_recent_share
        return 1 + tuning.surge * max(excess, 0)

    cdef double recent_share(self, int side) noexcept nogil:
        cdef double recent = self.tallies[True][side]
        return recent / (recent + self.tallies[False][side] + 2)

    cdef double prior_log_odds(self) noexcept nogil:
        cdef double others = self.sample.slots.size - self.documents
        return tuning.side_power * log(self.documents / others)

    cdef double log_odds(self, int word) noexcept nogil:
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
            total = self.sample.totals.data[word] + self.strengths.data[word]
            self.scales.data[word] = 1 / (total + tuning.word_strength)
        for document in range(size):
            positions[document] = uniform(&self.sample.tree.random) - 0.5
        for _ in range(tuning.power_iterations):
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
        self.sample.budget.charge(tuning.power_iterations * self.sample.terms.size)
        return 0

    cdef void seed_by_age(self) noexcept nogil:
        """The recent documents against the rest, which finds a subject that has just begun."""
        memcpy(self.sides.data, self.recent.data, self.recent.size * sizeof(int32_t))

    cdef void seed_by_word(self, int word) noexcept nogil:
        cdef const int32_t* starts = self.sample.starts.data
        cdef int32_t document, term, holds
        for document in range(self.sample.slots.size):
            holds = False
            for term in self.sample.terms.data[starts[document]:starts[document + 1]]:
                holds |= term == word
            self.sides.data[document] = holds

    cdef int telling_word(self) noexcept nogil:
        """Of a few drawn, the one most particular to the sample and yet not all over it."""
        cdef int _, word, best = 0
        cdef double total, frequency, merit, most = -1
        for _ in range(8):
            word = self.sample.terms.data[below(&self.sample.tree.random, self.sample.terms.size)]
            total = self.sample.totals.data[word]
            frequency = self.sample.tree.counts.rows[self.sample.words.data[word]].frequency
            merit = total * total / frequency * (1 - total / self.sample.slots.size)
            if merit > most:
                best, most = word, merit
        return best
