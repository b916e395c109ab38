"""One document under the exact moves, and the moves on its levels."""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints, prefetch, reserve
from topictree_core.corpus cimport document_at
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport log, log_rising
from topictree_core.random cimport Random, uniform
from topictree_core.tree.store cimport (
    MAX_DEPTH, NOWHERE, ROOT, Store, alpha_sum, home_of, levels_of, strength, trace,
)


cdef enum:
    BATCH = 32

cdef Entry NO_ENTRY = Entry(0, 0, 0)


cdef void look_up(const Row* rows, Run* runs, int size, int level, int column) noexcept nogil:
    """Sets `others` for up to BATCH runs. Their binary searches have no branches and advance in
    step, so that none waits for memory alone."""
    cdef const Entry* entries[BATCH]
    cdef Py_ssize_t spans[BATCH]
    cdef Py_ssize_t i, half, widest = 0
    for i in range(size):
        spans[i] = rows[runs[i].word].size
        entries[i] = rows[runs[i].word].entries if spans[i] else &NO_ENTRY
        widest = max(widest, spans[i])
    while widest > 1 and column != ROOT:  # The root's entry comes first.
        for i in range(size):
            half = spans[i] >> 1
            entries[i] += half & -<Py_ssize_t>(entries[i][half].column <= column)
            spans[i] -= half
        widest -= widest >> 1
    for i in range(size):
        runs[i].others[level] = entries[i].count & -<int>(entries[i].column == column)


cdef inline int level_at_point(const double* bounds, int depth, double point) noexcept nogil:
    cdef int level, chosen = 0
    for level in range(depth - 1):
        chosen += bounds[level] < point
    return chosen


@cython.final
cdef class Visit:
    def __cinit__(self, Store tree not None):
        self.tree, self.terms, self.drawn = tree, Ints(), Ints()
        self.pulls, self.changed = Doubles(), Ints()

    def __dealloc__(self):
        free(self.runs)

    cdef int begin(self, int32_t slot) except -1 nogil:
        self.slot = slot
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.terms)
        reserve(&self.runs, &self.run_capacity, self.terms.size, sizeof(Run))
        memset(self.runs, 0, self.terms.size * sizeof(Run))
        self.end = home_of(self.tree, slot)
        cdef const int32_t* terms = self.terms.data
        cdef const Row* rows = self.tree.counts.rows
        cdef Run* run = self.runs
        cdef int i, level
        for i in range(self.terms.size):
            prefetch(&rows[terms[i]])
            run += i > 0 and terms[i] != terms[i - 1]
            run.word = terms[i]
            run.repeats += 1
            if self.end != NOWHERE:
                run.own[levels_of(self.tree, slot)[i]] += 1
        self.run_count = run + 1 - self.runs
        memset(self.own_totals, 0, sizeof(self.own_totals))
        for i in range(self.run_count):
            run = &self.runs[i]
            prefetch(rows[run.word].entries)
            run.share = 1.0 / self.tree.counts.distinct
            for level in range(MAX_DEPTH):
                self.own_totals[level] += run.own[level]
        trace(self.tree, self.end, self.path)
        self.home = ROOT
        cdef int shortfall = 0
        if self.end != NOWHERE:
            shortfall = self.tree.depth - 1 - self.tree.nodes[self.end].level
        for level in range(self.tree.depth):
            self.strengths[level] = strength(self.tree, level)
            if level + shortfall < self.tree.depth and other_documents(self, self.path[level]):
                self.home = self.path[level]
        self.home += shortfall * self.tree.node_count
        return 0

    cdef double shortening(self, int shortfall) noexcept nogil:
        if not shortfall:
            return 0
        return log_rising(alpha_sum(self.tree, 0), self.terms.size) - log_rising(
            alpha_sum(self.tree, shortfall), self.terms.size
        )

    cdef void view(self, int name) noexcept nogil:
        cdef int column = name % self.tree.node_count
        self.shortfall = name // self.tree.node_count
        cdef const Row* rows = self.tree.counts.rows
        cdef int path[MAX_DEPTH + 1]
        cdef int i, level, size, known = self.tree.nodes[column].level + 1
        cdef Run* runs = self.runs
        trace(self.tree, column, path)
        for level in range(known):
            self.other_totals[level] = other_tokens(self, path[level])
            for i in range((self.run_count + BATCH - 1) // BATCH):
                size = min(self.run_count - i * BATCH, BATCH)
                look_up(rows, runs + i * BATCH, size, level, path[level])
            for i in range(self.run_count if path[level] == self.path[level] else 0):
                runs[i].others[level] -= runs[i].own[level]
        for level in range(known, self.tree.depth):
            self.other_totals[level] = 0
            for i in range(self.run_count):
                self.runs[i].others[level] = 0

    cdef int step_levels(self) except -1 nogil:
        """A token takes a level in proportion to its word's count there times the level's pull,
        which depends only on how many of the document's other tokens have that level."""
        cdef int n, level, size = self.terms.size
        cdef double alpha, total
        cdef double* pulls
        self.pulls.grow(self.tree.depth * size)
        for level in range(self.tree.depth):
            pulls, alpha = self.pulls.data + level * size, self.tree.alpha[level]
            total = self.strengths[level] + self.other_totals[level]
            for n in range(size):
                pulls[n] = (alpha + n) / (total + n)
        for n in range(self.run_count):
            memcpy(self.runs[n].counted, self.runs[n].own, sizeof(self.own_totals))
        if self.tree.depth - self.shortfall == 3:  # The usual depth gets its loops unrolled.
            self.resample_levels(3)
        else:
            self.resample_levels(self.tree.depth - self.shortfall)
        return self.count_changes()

    cdef inline void resample_levels(self, int depth) noexcept nogil:
        cdef uint8_t* levels = levels_of(self.tree, self.slot)
        cdef const int32_t* terms = self.terms.data
        cdef const double* pulls = self.pulls.data
        cdef int32_t* totals = self.own_totals
        cdef Random random = self.tree.random
        cdef int i, level, size = self.terms.size
        cdef double bounds[MAX_DEPTH]
        cdef double count, weight
        cdef Run* run = self.runs
        for i in range(size):
            run += terms[i] != terms[max(i - 1, 0)]
            run.own[levels[i]] -= 1
            totals[levels[i]] -= 1
            weight = 0
            for level in range(depth):
                count = self.strengths[level] * run.share + (run.others[level] + run.own[level])
                weight += count * pulls[level * size + totals[level]]
                bounds[level] = weight
            level = level_at_point(bounds, depth, weight * uniform(&random))
            run.own[level] += 1
            totals[level] += 1
            levels[i] = level
        self.tree.random = random

    cdef int count_changes(self) except -1 nogil:
        self.changed.grow(self.run_count)
        cdef int32_t* changed = self.changed.data
        cdef int i, level, column, size
        cdef const Run* run
        for level in range(self.tree.depth):
            column, size = self.path[level], 0
            for i in range(self.run_count):
                changed[size] = i
                size += self.runs[i].own[level] != self.runs[i].counted[level]
            for i in changed[:size]:
                run = &self.runs[i]
                self.tree.counts.add(run.word, column, run.own[level] - run.counted[level])
        return 0

    cdef double draw_levels(self) except? -1 nogil:
        self.drawn.grow(self.terms.size // 4 + 1)
        return self.walk(<uint8_t*>self.drawn.data, True)

    cdef double replay_levels(self) noexcept nogil:
        return self.walk(levels_of(self.tree, self.slot), False)

    cdef double walk(self, uint8_t* levels, bint draw) noexcept nogil:
        """p / q is the product of the draws' normalisers."""
        cdef int i, _, level, depth = self.tree.depth - self.shortfall
        cdef double shares[MAX_DEPTH]
        cdef double totals[MAX_DEPTH]
        cdef double counts[MAX_DEPTH]
        cdef double bounds[MAX_DEPTH]
        cdef double weight, product = 1, logarithm = 0
        for level in range(depth):
            shares[level] = self.tree.alpha[level]
            totals[level] = self.strengths[level] + self.other_totals[level]
        cdef const Run* run
        for i in range(self.run_count):
            run = &self.runs[i]
            for level in range(depth):
                counts[level] = self.strengths[level] * run.share + run.others[level]
            for _ in range(run.repeats):
                weight = 0
                for level in range(depth):
                    weight += counts[level] * shares[level] / totals[level]
                    bounds[level] = weight
                if draw:
                    levels[0] = level_at_point(bounds, depth, weight * uniform(&self.tree.random))
                level, levels = levels[0], levels + 1
                shares[level] += 1
                totals[level] += 1
                counts[level] += 1
                product *= weight
                if not 1e-200 < product < 1e200:
                    logarithm, product = logarithm + log(product), 1
        return logarithm + log(product) + self.shortening(self.shortfall)
