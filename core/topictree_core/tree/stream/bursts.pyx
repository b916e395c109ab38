"""Finds a subject that has just begun, by a word that has suddenly become common."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport log
from topictree_core.tree.state cimport leaf_columns, leaf_count
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class Bursts:
    def __cinit__(self, Bisection bisection not None):
        self.tree, self.sample, self.bisection = bisection.sample.tree, bisection.sample, bisection
        self.surprises, self.holders, self.slots = Doubles(), Ints(), Ints()

    cdef int find(self) except -1 nogil:
        self.sample.take_latest(tuning.burst_documents)
        self.weigh_words()
        cdef double* surprises = self.surprises.data
        cdef int word, best, leaf, tried
        for tried in range(min(tuning.burst_words, self.sample.words.size)):
            best = 0
            for word in range(self.sample.words.size):
                best = word if surprises[word] > surprises[best] else best
            if surprises[best] < tuning.least_surprise:
                break
            surprises[best] = 0
            if tried == 0:
                self.bisection.prepare()
            self.bisection.divide_by(best)
            leaf = self.commonest_leaf()
            if self.housed(leaf) < tuning.housed_share * self.bisection.documents:
                return self.gather()
        return 0

    cdef int gather(self) except -1 nogil:
        """From the documents with the word to all like them, if those are still a minority."""
        cdef int i, _
        for _ in range(tuning.burst_passes):
            self.bisection.improve()
        if 2 * self.bisection.documents >= self.sample.slots.size:
            return 0
        self.slots.size = 0
        for i in range(self.sample.slots.size):
            if self.bisection.sides.data[i]:
                self.slots.push(self.sample.slots.data[i])
        return self.commonest_leaf()

    cdef int weigh_words(self) except -1 nogil:
        """By the Poisson likelihood ratio of each word's count against its usual rate."""
        cdef double seen, usual, share = self.sample.drawn_terms / (self.tree.counts.tokens + 1e-9)
        cdef int word
        self.surprises.grow(self.sample.words.size)
        for word in range(self.sample.words.size):
            seen = self.sample.totals.data[word]
            usual = share * self.tree.counts.rows[self.sample.words.data[word]].frequency
            self.surprises.data[word] = (
                seen * log(seen / usual) - seen + usual if seen > 2 * usual else 0
            )
        return 0

    cdef int housed(self, int commonest) noexcept nogil:
        """Those in one leaf or in new ones, which splits look after."""
        cdef int leaf, count = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if leaf == commonest or self.sample.budget.is_lately(self.tree.nodes[leaf].origin):
                count += self.holders.data[leaf]
        return count

    cdef int commonest_leaf(self) except -1 nogil:
        self.holders.grow(self.tree.node_count)
        cdef int32_t* holders = self.holders.data
        cdef int i, leaf, best = 0
        memset(holders, 0, self.tree.node_count * sizeof(int32_t))
        for i in range(self.sample.slots.size):
            leaf = self.tree.leaves.data[self.sample.slots.data[i]]
            holders[leaf] += self.bisection.sides.data[i]
            best = leaf if holders[leaf] > holders[best] else best
        return best
