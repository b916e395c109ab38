"""Finds a subject that has just begun, by a word that has suddenly become common."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport log
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class Bursts:
    def __cinit__(self, Bisection bisection not None):
        self.tree, self.sample, self.bisection = bisection.sample.tree, bisection.sample, bisection
        self.surprises, self.holders = Doubles(), Ints()

    cdef int find(self) except -1 nogil:
        self.sample.take_latest(tuning.burst_documents)
        self.weigh_words()
        cdef double* surprises = self.surprises.data
        cdef int word, best, leaf, _
        for _ in range(min(tuning.burst_words, self.sample.words.size)):
            best = 0
            for word in range(self.sample.words.size):
                best = word if surprises[word] > surprises[best] else best
            if surprises[best] < tuning.least_surprise:
                break
            surprises[best] = 0
            self.bisection.divide_by(best)
            leaf = self.scattered_from()
            if leaf:
                return leaf if self.widen() else 0
        return 0

    cdef bint widen(self) noexcept nogil:
        """From the documents with the word to all like them. Says if they are still a minority."""
        cdef int _
        for _ in range(tuning.burst_passes):
            self.bisection.improve()
        return 0 < 2 * self.bisection.documents < self.sample.slots.size

    cdef int weigh_words(self) except -1 nogil:
        """By the Poisson likelihood ratio of each word's count against its usual rate."""
        cdef double seen, usual, share = self.sample.drawn_terms / <double>self.tree.counts.tokens
        cdef int word
        self.surprises.grow(self.sample.words.size)
        for word in range(self.sample.words.size):
            seen = self.sample.totals.data[word]
            usual = share * self.tree.counts.rows[self.sample.words.data[word]].frequency
            self.surprises.data[word] = (
                seen * log(seen / usual) - seen + usual if seen > 2 * usual else 0
            )
        return 0

    cdef int scattered_from(self) except -1 nogil:
        """Gives 0 if much of side 1 is in one leaf, since a split of that leaf will part it."""
        self.holders.grow(self.tree.node_count)
        cdef int32_t* holders = self.holders.data
        cdef int i, leaf, best = 0
        memset(holders, 0, self.tree.node_count * sizeof(int32_t))
        for i in range(self.sample.slots.size):
            leaf = self.tree.leaves.data[self.sample.slots.data[i]]
            holders[leaf] += self.bisection.sides.data[i]
            best = leaf if holders[leaf] > holders[best] else best
        return best if 3 * holders[best] < self.bisection.documents else 0
