"""One document under the exact moves, and the moves on its levels."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Ints, prefetch, reserve
from topictree_core.corpus cimport document_at
from topictree_core.counts cimport Row, count_in
from topictree_core.maths cimport log
from topictree_core.random cimport Random, uniform
from topictree_core.tree.state cimport MAX_DEPTH, ROOT, Seat, TreeState, levels_of, seat_at


cdef struct Urn:  # By level, with the document's tokens added as they are assigned.
    double shares[MAX_DEPTH]  # alpha + the document's tokens
    double totals[MAX_DEPTH]  # strength + the topic's tokens
    double counts[MAX_DEPTH]  # pseudo-count + the topic's tokens of the present word
    double bounds[MAX_DEPTH]  # Running sums of the levels' weights.


cdef inline double weigh_levels(Urn* urn, int depth) noexcept nogil:
    cdef double total = 0
    cdef int level
    for level in range(depth):
        total += urn.shares[level] * urn.counts[level] / urn.totals[level]
        urn.bounds[level] = total
    return total


cdef inline int level_at_point(const Urn* urn, int depth, double point) noexcept nogil:
    cdef int level, chosen = 0
    for level in range(depth - 1):
        chosen += urn.bounds[level] < point
    return chosen


cdef inline void add_token(Urn* urn, int level, double change) noexcept nogil:
    urn.shares[level] += change
    urn.totals[level] += change
    urn.counts[level] += change


@cython.final
cdef class Visit:
    def __cinit__(self, TreeState tree not None):
        self.tree, self.terms, self.drawn = tree, Ints(), Ints()

    def __dealloc__(self):
        free(self.runs)

    cdef int begin(self, int32_t slot) except -1 nogil:
        self.slot = slot
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.terms)
        reserve(&self.runs, &self.run_capacity, self.terms.size, sizeof(Run))
        memset(self.runs, 0, self.terms.size * sizeof(Run))
        cdef const Seat* seat = seat_at(self.tree, slot)
        cdef const int32_t* terms = self.terms.data
        cdef const Row* rows = self.tree.counts.rows
        cdef Run* run = self.runs
        cdef int i, level
        for i in range(self.terms.size):
            prefetch(&rows[terms[i]])
            run += i > 0 and terms[i] != terms[i - 1]
            run.word = terms[i]
            run.repeats += 1
            if seat != NULL:
                run.own[levels_of(seat)[i]] += 1
        self.run_count = run + 1 - self.runs
        memset(self.own_totals, 0, sizeof(self.own_totals))
        for i in range(self.run_count):
            run = &self.runs[i]
            prefetch(rows[run.word].entries)
            run.share = prior_share(self.tree, run.word)
            for level in range(MAX_DEPTH):
                self.own_totals[level] += run.own[level]
        memset(self.path, 0, sizeof(self.path))
        if seat != NULL:
            memcpy(self.path, seat.path, sizeof(self.path))
        self.home = ROOT
        for level in range(self.tree.depth):
            self.strengths[level] = self.tree.strength(level)
            if other_documents(self, self.path[level]):
                self.home = self.path[level]
        return 0

    cdef void view(self, int column) noexcept nogil:
        cdef const Row* rows = self.tree.counts.rows
        cdef uint16_t path[MAX_DEPTH]
        cdef int i, level, is_own, known = self.tree.nodes[column].level + 1
        cdef Run* run
        self.tree.trace(column, path)
        for level in range(known):
            self.other_totals[level] = other_tokens(self, path[level])
            is_own = path[level] == self.path[level]
            for i in range(self.run_count):
                run = &self.runs[i]
                run.others[level] = count_in(&rows[run.word], path[level]) - is_own * run.own[level]
        for level in range(known, self.tree.depth):
            self.other_totals[level] = 0
            for i in range(self.run_count):
                self.runs[i].others[level] = 0

    cdef int step_levels(self) except -1 nogil:
        cdef uint8_t* levels = levels_of(seat_at(self.tree, self.slot))
        cdef Random random = self.tree.random
        cdef int i, _, level, change, depth = self.tree.depth
        cdef int32_t before[MAX_DEPTH]
        cdef double total
        cdef Run* run
        cdef Urn urn
        for level in range(depth):
            urn.shares[level] = self.tree.priors.alpha[level] + self.own_totals[level]
            urn.totals[level] = (
                self.strengths[level] + self.other_totals[level] + self.own_totals[level]
            )
        for i in range(self.run_count):
            run = &self.runs[i]
            memcpy(before, run.own, sizeof(before))
            for level in range(depth):
                urn.counts[level] = (
                    self.strengths[level] * run.share + (run.others[level] + run.own[level])
                )
            for _ in range(run.repeats):
                run.own[levels[0]] -= 1
                add_token(&urn, levels[0], -1)
                total = weigh_levels(&urn, depth)
                level = level_at_point(&urn, depth, total * uniform(&random))
                add_token(&urn, level, 1)
                run.own[level] += 1
                levels[0] = level
                levels += 1
            for level in range(depth):
                change = run.own[level] - before[level]
                if change:
                    self.tree.counts.add(run.word, self.path[level], change)
                    self.own_totals[level] += change
        self.tree.random = random
        return 0

    cdef double draw_levels(self) except? -1 nogil:
        self.drawn.grow(self.terms.size // 4 + 1)
        return self.walk(<uint8_t*>self.drawn.data, True)

    cdef double replay_levels(self) noexcept nogil:
        return self.walk(levels_of(seat_at(self.tree, self.slot)), False)

    cdef double walk(self, uint8_t* levels, bint draw) noexcept nogil:
        """p / q is the product of the draws' normalisers."""
        cdef int i, _, level, depth = self.tree.depth
        cdef double total, product = 1, weight = 0
        cdef Run* run
        cdef Urn urn
        for level in range(depth):
            urn.shares[level] = self.tree.priors.alpha[level]
            urn.totals[level] = self.strengths[level] + self.other_totals[level]
        for i in range(self.run_count):
            run = &self.runs[i]
            for level in range(depth):
                urn.counts[level] = self.strengths[level] * run.share + run.others[level]
            for _ in range(run.repeats):
                total = weigh_levels(&urn, depth)
                if draw:
                    levels[0] = level_at_point(&urn, depth, total * uniform(&self.tree.random))
                add_token(&urn, levels[0], 1)
                levels += 1
                product *= total
                if not 1e-200 < product < 1e200:
                    weight, product = weight + log(product), 1
        return weight + log(product)
