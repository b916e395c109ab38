"""Weighs one document against every path of the tree."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints, prefetch
from topictree_core.corpus cimport Document, document_at
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport exp, log
from topictree_core.tree.directions cimport dot
from topictree_core.tree.store cimport (
    MAX_DEPTH, MAX_TERMS, NOWHERE, ROOT, WEIGHT_UNIT, Node, Store, alpha_sum, home_of, is_under,
    levels_of, strength, trace, vector_of, weight_of,
)
from topictree_core.tree.tuning cimport tuning


cdef extern from "tree/kernels.h" nogil:
    ctypedef void (*Kernel)(const Scoring*) noexcept
    void score_paths_plain(const Scoring* job)
    Kernel avx2_kernel()


# Bounds the tables. It binds only under the preset `paper`, whose moves do not use these scores.
cdef int MOST_SCORED = 2048
cdef double LAYERED_CAUTION = 0.6

cdef Kernel kernel = avx2_kernel() if avx2_kernel() != NULL else score_paths_plain
KERNELS = ("plain", "avx2") if avx2_kernel() != NULL else ("plain",)


def use_kernel(name):
    """For tests and benchmarks: the last of KERNELS is in use until this is called."""
    global kernel
    kernel = avx2_kernel() if KERNELS.index(name) else score_paths_plain


cdef void run_kernel(const Scoring* job) noexcept nogil:
    kernel(job)


cdef class Advisor:
    cdef int advise(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil:
        return 0

    cdef void weigh(self, Scorer scorer) noexcept nogil:
        pass


@cython.final
cdef class Scorer:
    def __cinit__(self, Store tree not None, Advisor advisor=None):
        self.tree, self.advisor = tree, advisor
        self.terms, self.ends, self.memory, self.row = Ints(), Ints(), Ints(), Ints()
        self.fits, self.cosines, self.scores = Doubles(), Doubles(), Doubles()
        self.probabilities, self.totals = Doubles(), Doubles()
        self.tops, self.chances = Doubles(), Doubles()
        self.row.grow(tree.directions.width)

    cdef int score_text(self, const Document* document, const int8_t* vector) except -1 nogil:
        self.document = document
        return self.score(-1, vector)

    cdef int score_member(self, int32_t slot) except -1 nogil:
        self.document = document_at(self.tree.corpus, slot)
        return self.score(slot, vector_of(self.tree, slot))

    cdef int score(self, int32_t slot, const int8_t* vector) except -1 nogil:
        cdef int home = home_of(self.tree, slot) if slot >= 0 else NOWHERE
        self.tree.read_terms(self.document, self.terms)
        self.terms.size = min(self.terms.size, MOST_SCORED)
        self.score_words(slot)
        self.score_paths(home, vector)
        self.score_root(home)
        return 0 if self.advisor is None else self.advisor.advise(self, slot, vector)

    cdef int score_words(self, int32_t slot) except -1 nogil:
        """Copies the terms' sparse rows into one small dense table, and runs the kernel on it."""
        cdef const Row* rows = self.tree.counts.rows
        cdef const int32_t* terms = self.terms.data
        cdef int i, size = self.terms.size
        cdef Entry entry
        for i in range(size):
            prefetch(&rows[terms[i]])
        self.lay_out()
        cdef int32_t* counts = <int32_t*>self.job.counts
        cdef int width = self.job.width
        for i in range(size):
            prefetch(rows[terms[i]].entries)
        for i in range(size):
            for entry in rows[terms[i]].entries[:rows[terms[i]].size]:
                counts[entry.column * width + i] = entry.count
        for i in self.tree.order.data[:self.tree.order.size]:
            self.totals.data[i] = self.tree.counts.columns[i].total
        if self.tree.layered:
            self.read_layers(slot)
        else:
            self.sum_subtrees(home_of(self.tree, slot) if slot >= 0 else NOWHERE)
        kernel(&self.job)
        return 0

    cdef int lay_out(self) except -1 nogil:
        cdef Py_ssize_t columns = self.tree.node_count
        cdef Py_ssize_t width = (self.terms.size + LANES - 1) // LANES * LANES
        self.memory.grow((2 * columns + 3) * width + columns * (1 + sizeof(Summand) // 4))
        if self.scores.size < columns:
            self.fits.grow(columns)
            self.cosines.grow(columns)
            self.scores.grow(columns)
            self.probabilities.grow(columns)
            self.totals.grow(columns)
            self.tops.grow(columns)
            self.chances.grow(columns)
        self.ends.grow(columns)
        self.job.width, self.job.topic_count = width, self.tree.order.size
        self.job.counts = self.memory.data
        self.job.rarity = <float*>self.job.counts + columns * width
        self.job.weight = self.job.rarity + width
        self.job.mixtures = <float*>self.job.weight + 2 * width  # Row -1 is the root's parent.
        self.job.scores = self.job.mixtures + columns * width
        self.job.topics = <Summand*>(self.job.scores + columns)
        memset(self.memory.data, 0, (columns + 3) * width * 4)
        return 0

    cdef void sum_subtrees(self, int home) noexcept nogil:
        """A word counts for less the rarer it is, since it tells one thread from another."""
        cdef const Node* nodes = self.tree.nodes
        cdef const int32_t* order = self.tree.by_context.data
        cdef int32_t* counts = <int32_t*>self.job.counts
        cdef double* totals = self.totals.data
        cdef int32_t own[MAX_TERMS]
        cdef int at, i, column, width = self.job.width, size = self.terms.size, total = 0
        cdef int32_t* above
        cdef const int32_t* below
        for i in range(size):
            own[i] = weight_of(self.tree, self.document, i)
            total += own[i]
        if home != NOWHERE:
            totals[home] -= total
            for i in range(size):
                counts[home * width + i] -= own[i]
        for at in range(self.job.topic_count - 1, 0, -1):
            column = order[at]
            totals[nodes[column].context] += totals[column]
            above, below = counts + nodes[column].context * width, counts + column * width
            for i in range(width):
                above[i] += below[i]
        cdef const Row* rows = self.tree.counts.rows
        cdef float holders, everything = totals[ROOT] + total + 1, members = self.tree.members.size
        cdef float rare = tuning.rare * (members + 1) / 1e4
        for i in range(size):
            holders = rows[self.terms.data[i]].frequency
            (<float*>self.job.rarity)[i] = everything / (counts[i] + own[i])
            (<float*>self.job.weight)[i] = own[i] * holders / (WEIGHT_UNIT * (holders + rare))
        self.word_weight = total / <double>WEIGHT_UNIT
        self.strength = tuning.strength * everything / (members + 1)
        cdef Summand* topics = <Summand*>self.job.topics
        cdef double share, per_count
        topics[0] = Summand(ROOT, NOWHERE, True, 0, 0, 1)
        for at in range(1, self.job.topic_count):
            column = order[at]
            share = tuning.own_share if nodes[column].context != ROOT else 1
            per_count = share * tuning.topic_share / (totals[column] + self.strength)
            topics[at] = Summand(
                column, nodes[column].context, True, 1 - share, per_count,
                per_count * self.strength + share * (1 - tuning.topic_share),
            )

    cdef void read_layers(self, int32_t slot) noexcept nogil:
        """Each level has its prior share of the words, and all words are equally usual."""
        cdef const int32_t* terms = self.terms.data
        cdef int32_t* counts = <int32_t*>self.job.counts
        cdef int path[MAX_DEPTH + 1]
        cdef int i, column, level, stop, start = 0, width = self.job.width, size = self.terms.size
        for i in range(size):
            (<float*>self.job.rarity)[i] = self.tree.counts.distinct
            (<float*>self.job.weight)[i] = 1
        self.word_weight = size
        trace(self.tree, home_of(self.tree, slot) if slot >= 0 else ROOT, path)
        while slot >= 0 and start < size:  # Each run of one word loses all of the run's counts.
            stop = start + 1
            while stop < size and terms[stop] == terms[start]:
                stop += 1
            for i in range(start, stop):
                column = path[levels_of(self.tree, slot)[i]]
                self.totals.data[column] = self.totals.data[column] - 1
                counts[column * width + start] -= 1
            for i in range(start + 1, stop):
                for column in path[:self.tree.depth]:
                    counts[column * width + i] = counts[column * width + start]
            start = stop
        cdef double share, per_count
        for i in range(self.job.topic_count):
            column = self.tree.order.data[i]
            level = self.tree.nodes[column].level
            share = self.tree.alpha[level] / alpha_sum(self.tree, self.tree.depth - 1 - level)
            per_count = share / (self.totals.data[column] + strength(self.tree, level))
            (<Summand*>self.job.topics)[i] = Summand(
                column, self.tree.nodes[column].parent, True, 1 - share, per_count,
                per_count * strength(self.tree, level),
            )

    cdef void score_paths(self, int home, const int8_t* vector) noexcept nogil:
        """A topic that would be empty without the document counts as new in the prior."""
        cdef const Node* nodes = self.tree.nodes
        cdef float* row = <float*>self.row.data
        cdef double* fits = self.fits.data
        cdef double* tops = self.tops.data
        cdef double* cosines = self.cosines.data
        cdef double* chances = self.chances.data
        cdef bint layered = self.tree.layered, is_own, is_open
        cdef double prior_power = 1 if layered else tuning.prior_power
        cdef double top_say = 0 if layered else tuning.top_say
        cdef double square = 0, fit, cosine, chance, others
        cdef int path[MAX_DEPTH + 1]
        cdef int column, parent, ends = 0
        trace(self.tree, home, path)
        self.vector_weight = 0
        if vector != NULL:
            self.tree.directions.read(vector, row)
            square = dot(row, row, self.tree.directions.width)
            self.vector_weight = tuning.vector_weight * (self.word_weight + tuning.vector_words)
        self.say = self.word_weight + 1 + tuning.topic_share * self.vector_weight
        fits[ROOT], cosines[ROOT] = self.job.scores[ROOT], 0
        chances[ROOT] = 1 / (nodes[ROOT].documents + 1.0)
        for column in self.tree.by_context.data[1:self.tree.order.size]:
            parent, fit = nodes[column].context, self.job.scores[column]
            is_own = path[nodes[column].level] == column
            if vector != NULL:
                cosine = self.tree.directions.cosine(column, row, square, is_own)
                if parent != ROOT:
                    cosine = cosines[parent] + tuning.vector_own * (cosine - cosines[parent])
                cosines[column], fit = cosine, fit + self.vector_weight * cosine
            tops[column] = tops[parent] if parent != ROOT else fit
            fits[column] = fit + top_say * (tops[column] - fit)
            others = nodes[column].documents - is_own
            chance = chances[nodes[column].parent] * max(others, 0.1)
            chances[column] = chance / (others + 1)
            is_open = not layered
            if nodes[column].children:
                chance = chances[column] * (nodes[column].own - (column == home) + 1)
                is_open &= self.tree.uneven
            if is_open or nodes[column].own:
                self.scores.data[column] = fits[column] + prior_power * quick_log(chance)
                self.ends.data[ends] = column
                ends += 1
        self.ends.size = ends

    cdef void score_root(self, int home) noexcept nogil:
        """It wins if the best path explains the document far less than paths usually do.

        A small collection has no such measure, so it leaves nothing unsorted that it can sort.
        """
        cdef const Node* root = &self.tree.nodes[ROOT]
        cdef int best = self.best_end(ROOT)
        cdef double bar = tuning.stray * (self.tree.usual_fit - tuning.topic_share / 4)
        cdef double score = self.fits.data[ROOT]
        score += log(self.chances.data[ROOT] * (root.own + 1)) * (
            1 if self.tree.layered else tuning.prior_power
        )
        if self.tree.layered:
            if best != NOWHERE and not root.own:
                return
        elif best != NOWHERE and root.documents >= tuning.few_documents:
            score = self.scores.data[best] + bar * self.say - self.fits.data[best]
        elif best != NOWHERE and home != ROOT and not self.tree.made_count:
            return
        self.scores.data[ROOT] = score
        self.ends.data[self.ends.size] = ROOT
        self.ends.size = self.ends.size + 1

    cdef double fit(self, int column) noexcept nogil:
        return self.fits.data[column] / self.say

    cdef double temperature(self) noexcept nogil:
        """Words are not independent, so a long text is less sure than its score says."""
        return (LAYERED_CAUTION if self.tree.layered else tuning.caution) * sqrt(self.say)

    cdef int best_end(self, int under) noexcept nogil:
        cdef int column, best = NOWHERE
        for column in self.ends.data[:self.ends.size]:
            if best == NOWHERE or self.scores.data[column] > self.scores.data[best]:
                if column != self.tree.emptying and is_under(self.tree, column, under):
                    best = column
        return best

    cdef int weigh(self) except -1 nogil:
        cdef double* probabilities = self.probabilities.data
        cdef double best = self.scores.data[self.ends.data[0]], temperature = self.temperature()
        cdef int i, column
        memset(probabilities, 0, self.tree.node_count * sizeof(double))
        for column in self.ends.data[:self.ends.size]:
            best = max(best, self.scores.data[column])
        for column in self.ends.data[:self.ends.size]:
            probabilities[column] = exp((self.scores.data[column] - best) / temperature)
        if self.advisor is not None:
            self.advisor.weigh(self)
        for i in range(self.tree.order.size - 1, 0, -1):
            column = self.tree.order.data[i]
            probabilities[self.tree.nodes[column].parent] += probabilities[column]
        for i in range(self.tree.order.size - 1, -1, -1):
            probabilities[self.tree.order.data[i]] /= probabilities[ROOT]
        return 0
