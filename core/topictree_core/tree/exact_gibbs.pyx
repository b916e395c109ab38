"""A document's likelihood on every path with its levels fixed, from the sparse rows."""

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport log, log_rising
from topictree_core.tree.exact_visit cimport Run, Visit, other_tokens
from topictree_core.tree.state cimport ROOT, level_at, level_size

cdef enum:
    MANY_REPEATS = 24  # From here on, one log-gamma is cheaper than a product.


@cython.final
cdef class FixedLevels:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit, self.products = visit.tree, visit, Doubles()

    cdef int score(self, double* fits) except -1 nogil:
        cdef int level, column, tokens
        cdef double strength, new_topics = 0
        self.products.grow(self.tree.node_count)
        fits[ROOT] = 0  # All paths share the root's factor.
        for level in range(1, self.tree.depth):
            tokens, strength = self.visit.own_totals[level], self.visit.strengths[level]
            for column in level_at(self.tree, level)[:level_size(self.tree, level)]:
                self.products.data[column] = 1
                fits[column] = fits[self.tree.nodes[column].parent] - log_rising(
                    other_tokens(self.visit, column) + strength, tokens
                )
            self.score_words(level, fits)
        for level in range(self.tree.depth - 1, 0, -1):
            new_topics -= log_rising(self.visit.strengths[level], self.visit.own_totals[level])
            for column in level_at(self.tree, level - 1)[:level_size(self.tree, level - 1)]:
                fits[column] += new_topics
        return 0

    cdef void score_words(self, int level, double* fits) noexcept nogil:
        """Rows mix the levels. Multiplying the other levels' columns too is faster than a test."""
        cdef double* products = self.products.data
        cdef double strength = self.visit.strengths[level], ceiling = 1, scale, own_product
        cdef int i, repeat, own = self.visit.path[level]
        cdef const Run* run
        cdef const Row* row
        cdef Entry entry
        for i in range(self.visit.run_count):
            run = &self.visit.runs[i]
            if run.own[level] >= MANY_REPEATS:
                self.score_repeats(run, level, fits)
                continue
            row = &self.tree.counts.rows[run.word]
            for repeat in range(run.own[level]):
                scale = 1 / (strength * run.share + repeat)
                own_product = products[own]
                for entry in row.entries[:row.size]:
                    products[entry.column] *= 1 + entry.count * scale
                products[own] = own_product * (1 + run.others[level] * scale)
                ceiling *= 1 + row.frequency * scale
                if ceiling > 1e270:
                    self.take_logarithms(level, fits)
                    ceiling = 1
        self.take_logarithms(level, fits)

    cdef void score_repeats(self, const Run* run, int level, double* fits) noexcept nogil:
        cdef const Row* row = &self.tree.counts.rows[run.word]
        cdef double prior = self.visit.strengths[level] * run.share
        cdef double shared = log_rising(prior, run.own[level])
        cdef int32_t count
        cdef Entry entry
        for entry in row.entries[:row.size]:
            if self.tree.nodes[entry.column].level == level:
                count = run.others[level] if entry.column == self.visit.path[level] else entry.count
                fits[entry.column] += log_rising(prior + count, run.own[level]) - shared

    cdef void take_logarithms(self, int level, double* fits) noexcept nogil:
        cdef int column
        for column in level_at(self.tree, level)[:level_size(self.tree, level)]:
            fits[column] += log(self.products.data[column])
            self.products.data[column] = 1
