"""Parts groups of words in two."""

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.counts cimport WordCounts
from topictree_core.maths cimport exp, lgamma, log, log_rising
from topictree_core.random cimport Random, uniform
from topictree_core.themes.smoothing cimport Smoothing, pseudo_count


cdef inline double log_chance(double log_odds) noexcept nogil:
    return min(log_odds, 0) - log(1 + exp(max(-abs(log_odds), -700)))


@cython.final
cdef class Halves:
    def __init__(self, WordCounts counts not None):
        self.counts, self.pseudo = counts, Doubles()
        self.numbers, self.words, self.seen = Ints(), Ints(), Ints()
        self.tokens, self.ends, self.sides = Ints(), Ints(), Ints()

    cdef int clear(self, Smoothing smoothing) except -1 nogil:
        cdef int32_t word
        for word in self.words.data[:self.words.size]:
            self.numbers.data[word] = 0
        self.smoothing = smoothing
        self.words.size = self.pseudo.size = self.seen.size = 0
        self.tokens.size = self.ends.size = self.sides.size = 0
        self.groups[0] = self.groups[1] = self.totals[0] = self.totals[1] = 0
        return self.numbers.grow(self.counts.row_capacity)

    cdef int add_word(self, int32_t word) except -1 nogil:
        if self.numbers.data[word] == 0:
            self.words.push(word)
            self.numbers.data[word] = self.words.size
            self.pseudo.push(pseudo_count(&self.smoothing, &self.counts.rows[word]))
            self.seen.push(0)
            self.seen.push(0)
        return self.tokens.push(self.numbers.data[word] - 1)

    cdef int end_group(self, int side) except -1 nogil:
        self.ends.push(self.tokens.size)
        self.sides.push(side)
        self.count(self.sides.size - 1, side, 1)
        return 0

    cdef inline void count(self, int group, int side, int change) noexcept nogil:
        cdef int start = self.ends.data[group - 1] if group else 0, stop = self.ends.data[group]
        cdef int32_t* seen = self.seen.data + side
        cdef int32_t word
        for word in self.tokens.data[start:stop]:
            seen[2 * word] += change
        self.groups[side] += change
        self.totals[side] += change * (stop - start)

    cdef void put(self, int group, int side) noexcept nogil:
        if self.sides.data[group] != side:
            self.count(group, 1 - side, -1)
            self.count(group, side, 1)
            self.sides.data[group] = side

    cdef inline double log_odds(self, int group) noexcept nogil:
        """Of side 1, for a group that is on neither. It is left counted on both."""
        cdef int start = self.ends.data[group - 1] if group else 0, stop = self.ends.data[group]
        cdef int32_t* seen = self.seen.data
        cdef double odds = self.groups[1] / <double>self.groups[0], carried = 0, pseudo
        cdef int32_t word
        for word in self.tokens.data[start:stop]:
            pseudo = self.pseudo.data[word]
            odds *= (seen[2 * word + 1] + pseudo) * (self.totals[0] + self.smoothing.total) / (
                (seen[2 * word] + pseudo) * (self.totals[1] + self.smoothing.total)
            )
            seen[2 * word] += 1
            seen[2 * word + 1] += 1
            self.totals[0] += 1
            self.totals[1] += 1
            if not 1e-200 < odds < 1e200:
                carried, odds = carried + log(odds), 1
        self.groups[0] += 1
        self.groups[1] += 1
        return carried + log(odds)

    cdef double scan(self, Random* random, const int32_t* targets) noexcept nogil:
        cdef double log_odds, total = 0
        cdef int group, side
        for group in range(self.sides.size):
            if group != self.anchors[0] and group != self.anchors[1]:
                self.count(group, self.sides.data[group], -1)
                log_odds = self.log_odds(group)
                if targets != NULL:
                    side = targets[group]
                else:
                    side = log(uniform(random)) < log_chance(log_odds)
                total += log_chance(log_odds if side else -log_odds)
                self.count(group, 1 - side, -1)
                self.sides.data[group] = side
        return total

    cdef double gain(self, double gamma) noexcept nogil:
        cdef double pseudo, total = self.smoothing.total
        cdef double gain = (
            log(gamma) + lgamma(self.groups[0]) + lgamma(self.groups[1])
            - lgamma(self.groups[0] + self.groups[1])
            + log_rising(total + self.totals[0], self.totals[1]) - log_rising(total, self.totals[1])
        )
        cdef int word, first, second
        for word in range(self.words.size):
            first, second = self.seen.data[2 * word], self.seen.data[2 * word + 1]
            if first and second:
                pseudo = self.pseudo.data[word]
                gain += log_rising(pseudo, second) - log_rising(pseudo + first, second)
        return gain
