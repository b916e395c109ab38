"""A document's likelihood on every path with its levels fixed, from the sparse rows."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport log, log_rising
from topictree_core.tree.paper.choice cimport Likelihood, log_ceiling, log_floor
from topictree_core.tree.paper.visit cimport Run, other_tokens, shortfall_count
from topictree_core.tree.store cimport ROOT, level_at, level_size

cdef enum:
    MANY_REPEATS = 24  # From here on, one log-gamma is cheaper than a product.


@cython.final
cdef class FixedLevels(Likelihood):
    def __cinit__(self):
        self.products, self.logarithms, self.present = Doubles(), Doubles(), Ints()

    cdef int score(self) except -1 nogil:
        cdef int level
        Likelihood.score(self)
        self.products.grow(self.tree.depth * self.tree.node_count)
        self.logarithms.grow(self.tree.node_count)
        self.present.grow(self.visit.run_count)
        for level in range(self.tree.depth - 1, 0, -1):  # All paths share the root's factor.
            self.score_words(level)
            self.new_topics[level - 1] = self.new_topics[level] - log_rising(
                self.visit.strengths[level], self.visit.own_totals[level]
            )
        self.find_ceilings()
        self.shorten()
        return 0

    cdef void shorten(self) noexcept nogil:
        """A path may stop short only of levels that have none of the tokens."""
        cdef int short, column, tokens = 0, columns = self.tree.node_count
        cdef double* ceilings = self.ceilings.data
        for short in range(1, shortfall_count(self.tree)):
            tokens += self.visit.own_totals[self.tree.depth - short]
            self.shortenings[short] = -INFINITY if tokens else self.visit.shortening(short)
            for column in self.tree.order.data[:self.tree.order.size]:
                ceilings[short * columns + column] = ceilings[column] + self.shortenings[short]

    cdef double fit(self, int name) noexcept nogil:
        cdef int column = name % self.tree.node_count, level = self.tree.nodes[column].level
        cdef double total, fit = self.new_topics[level]
        fit += self.shortenings[name // self.tree.node_count]
        while column != ROOT:
            total = other_tokens(self.visit, column) + self.visit.strengths[level]
            fit += self.logarithms.data[column] + log(self.products_of(level)[column])
            fit -= log_rising(total, self.visit.own_totals[level])
            column, level = self.tree.nodes[column].parent, level - 1
        return fit

    cdef void score_words(self, int level) noexcept nogil:
        """Rows mix the levels. Multiplying the other levels' columns too is faster than a test."""
        cdef double* products = self.products_of(level)
        cdef double strength = self.visit.strengths[level], largest = 1, scale, own_product
        cdef int i, repeat, size = 0, own = self.visit.path[level]
        cdef const Run* run
        cdef const Row* row
        cdef Entry entry
        for i in level_at(self.tree, level)[:level_size(self.tree, level)]:
            products[i], self.logarithms.data[i] = 1, 0
        for i in range(self.visit.run_count):
            self.present.data[size] = i
            size += self.visit.runs[i].own[level] > 0
        for i in self.present.data[:size]:
            run = &self.visit.runs[i]
            if run.own[level] >= MANY_REPEATS:
                self.score_repeats(run, level)
                continue
            row = &self.tree.counts.rows[run.word]
            for repeat in range(run.own[level]):
                scale = 1 / (strength * run.share + repeat)
                own_product = products[own]
                for entry in row.entries[:row.size]:
                    products[entry.column] *= 1 + entry.count * scale
                products[own] = own_product * (1 + run.others[level] * scale)
                largest *= 1 + row.frequency * scale
                if largest > 1e270:
                    self.take_logarithms(level)
                    largest = 1

    cdef void score_repeats(self, const Run* run, int level) noexcept nogil:
        cdef const Row* row = &self.tree.counts.rows[run.word]
        cdef double prior = self.visit.strengths[level] * run.share
        cdef int32_t count, repeats = run.own[level]
        cdef double* logarithms = self.logarithms.data
        cdef double shared = log_rising(prior, repeats)
        cdef Entry entry
        for entry in row.entries[:row.size]:
            if self.tree.nodes[entry.column].level == level:
                count = run.others[level] if entry.column == self.visit.path[level] else entry.count
                logarithms[entry.column] += log_rising(prior + count, repeats) - shared

    cdef void take_logarithms(self, int level) noexcept nogil:
        cdef double* products = self.products_of(level)
        cdef double* logarithms = self.logarithms.data
        cdef int column
        for column in level_at(self.tree, level)[:level_size(self.tree, level)]:
            logarithms[column] += log(products[column])
            products[column] = 1

    cdef void find_ceilings(self) noexcept nogil:
        """As `fit`, with rough logarithms, and with x ** m for rising(x, m)."""
        cdef double* ceilings = self.ceilings.data
        cdef const double* products
        cdef double strength, tokens, shift
        cdef int level, column
        ceilings[ROOT] = self.new_topics[0]
        for level in range(1, self.tree.depth):
            products, strength = self.products_of(level), self.visit.strengths[level]
            tokens = self.visit.own_totals[level]
            shift = self.new_topics[level] - self.new_topics[level - 1]
            for column in level_at(self.tree, level)[:level_size(self.tree, level)]:
                ceilings[column] = ceilings[self.tree.nodes[column].parent] + shift + (
                    self.logarithms.data[column]
                    + log_ceiling(products[column])
                    - tokens * log_floor(other_tokens(self.visit, column) + strength)
                )

    cdef inline double* products_of(self, int level) noexcept nogil:
        return self.products.data + level * self.tree.node_count
