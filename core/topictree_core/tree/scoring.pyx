"""Weighs one document against every path of the tree."""

cimport cython
from libc.math cimport INFINITY, sqrt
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
    void add_up_topics "WIDEST(add_up_topics)"(const Scoring* job)
    void score_topics "WIDEST(score_topics)"(const Scoring* job)


# Bounds the tables. It binds only under the preset `paper`, whose moves do not use these scores.
cdef int MOST_SCORED = 2048
cdef double LAYERED_CAUTION = 0.6
cdef double NEGLIGIBLE = -25  # The log of a probability.


def use_kernel(int widest):
    """For tests: 0 for plain instructions, 1 for AVX2 and 2 for AVX-512, if the CPU has them."""
    global widest_kernel
    widest_kernel = widest


cdef void run_kernel(const Scoring* job) noexcept nogil:
    score_topics(job)


cdef int lay_out_job(Scoring* job, Ints memory, Py_ssize_t columns, int words) except -1 nogil:
    cdef Py_ssize_t width = (words + LANES - 1) // LANES * LANES
    memory.grow(LANES + (columns + 3) * width + columns)
    cdef float* start = <float*>memory.data + (-<size_t>memory.data) // 4 % LANES  # A cache line.
    memset(start, 0, (columns + 3) * width * sizeof(float))
    job.width, job.rarity, job.weight = width, start, start + width
    job.cells, job.scores = start + 3 * width, start + (columns + 3) * width
    return 0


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
        self.tops, self.chances, self.priors = Doubles(), Doubles(), Doubles()
        self.summands, self.places, self.version = Ints(), Ints(), -1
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
        self.score_root(home, self.score_paths(home, vector))
        return 0 if self.advisor is None else self.advisor.advise(self, slot, vector)

    cdef int score_words(self, int32_t slot) except -1 nogil:
        """Copies the terms' sparse rows into one small dense table, and runs the kernel on it."""
        cdef const Row* rows = self.tree.counts.rows
        cdef const int32_t* terms = self.terms.data
        cdef int i, size = self.terms.size
        cdef int home = home_of(self.tree, slot) if slot >= 0 else NOWHERE
        cdef Entry entry
        for i in range(size):
            prefetch(&rows[terms[i]])
        if self.tree.layered or self.version != self.tree.version or self.home != home:
            self.prepare(home)
        for i in range(size):
            prefetch(rows[terms[i]].entries)
        lay_out_job(&self.job, self.memory, self.tree.node_count, size)
        cdef float* counts = self.job.cells
        cdef Py_ssize_t width = self.job.width
        for i in range(size):
            for entry in rows[terms[i]].entries[:rows[terms[i]].size]:
                counts[entry.column * width + i] = entry.count
        if self.tree.layered:
            self.read_layers(slot)
        else:
            self.sum_subtrees(home)
        score_topics(&self.job)
        return 0

    cdef int prepare(self, int home) except -1 nogil:
        cdef Py_ssize_t columns = self.tree.node_count
        cdef const int32_t* order = self.tree.by_context.data
        cdef int at, column, count = self.tree.order.size
        if self.scores.size < columns:
            self.fits.grow(columns)
            self.cosines.grow(columns)
            self.scores.grow(columns)
            self.probabilities.grow(columns)
            self.totals.grow(columns)
            self.tops.grow(columns)
            self.chances.grow(columns)
            self.priors.grow(columns)
            self.places.grow(columns)
            self.summands.grow(columns * sizeof(Summand) // 4)
        self.ends.grow(columns)
        self.version, self.home = self.tree.version, home
        self.job.topics, self.job.topic_count = <Summand*>self.summands.data, count
        self.weigh_paths(home)
        cdef double* totals = self.totals.data
        for at in range(count):
            totals[order[at]] = self.tree.counts.columns[order[at]].total
            self.places.data[order[at]] = at
        if self.tree.layered:
            return 0
        for at in range(count - 1, 0, -1):
            totals[self.tree.nodes[order[at]].context] += totals[order[at]]
        self.strength = tuning.strength * (totals[ROOT] + 1) / (self.tree.members.size + 1)
        (<Summand*>self.job.topics)[0] = Summand(ROOT, NOWHERE, 0, 0, 1)
        for column in order[1:count]:
            self.describe(column, totals[column])
        return 0

    cdef void weigh_paths(self, int home) noexcept nogil:
        """Lists the ends. A topic that would be empty without the document counts as new."""
        cdef const Node* nodes = self.tree.nodes
        cdef double* chances = self.chances.data
        cdef bint layered = self.tree.layered, is_open
        cdef double chance, others, power = 1 if layered else tuning.prior_power
        cdef int path[MAX_DEPTH + 1]
        cdef int column, ends = 0
        trace(self.tree, home, path)
        chances[ROOT] = 1 / (nodes[ROOT].documents + 1.0)
        self.priors.data[ROOT] = power * log(chances[ROOT] * (nodes[ROOT].own + 1))
        for column in self.tree.by_context.data[1:self.tree.order.size]:
            others = nodes[column].documents - (path[nodes[column].level] == column)
            chance = chances[nodes[column].parent] * max(others, 0.1)
            chances[column] = chance / (others + 1)
            is_open = not layered
            if nodes[column].children:
                chance = chances[column] * (nodes[column].own - (column == home) + 1)
                is_open &= self.tree.uneven
            if is_open or nodes[column].own:
                self.priors.data[column] = power * quick_log(chance)
                self.ends.data[ends] = column
                ends += 1
        self.sorted_ends = ends

    cdef inline void describe(self, int column, double total) noexcept nogil:
        cdef int context = self.tree.nodes[column].context
        cdef double share = tuning.own_share if context != ROOT else 1
        cdef double per_count = share * tuning.topic_share / (total + self.strength)
        (<Summand*>self.job.topics)[self.places.data[column]] = Summand(
            column, context, 1 - share, per_count,
            per_count * self.strength + share * (1 - tuning.topic_share),
        )

    cdef void sum_subtrees(self, int home) noexcept nogil:
        """A word counts for less the rarer it is, since it tells one thread from another."""
        cdef float* counts = self.job.cells
        cdef float own[MAX_TERMS]
        cdef float total = 0
        cdef int i, column = home, size = self.terms.size
        for i in range(size):
            own[i] = weight_of(self.tree, self.document, i)
            total += own[i]
        for i in range(size if home != NOWHERE else 0):
            counts[home * self.job.width + i] -= own[i]
        while column > ROOT:
            self.describe(column, self.totals.data[column] - total)
            column = self.tree.nodes[column].context
        add_up_topics(&self.job)
        cdef const Row* rows = self.tree.counts.rows
        cdef float holders, everything = self.totals.data[ROOT] + 1 + total * (home == NOWHERE)
        cdef float rare = tuning.rare * (self.tree.members.size + 1) / 1e4, unit = WEIGHT_UNIT
        for i in range(size):
            holders = rows[self.terms.data[i]].frequency
            (<float*>self.job.rarity)[i] = everything / (counts[i] + own[i])
            (<float*>self.job.weight)[i] = own[i] * holders / (unit * (holders + rare))
        self.word_weight = total / unit

    cdef void read_layers(self, int32_t slot) noexcept nogil:
        """Each level has its prior share of the words, and all words are equally usual."""
        cdef const int32_t* terms = self.terms.data
        cdef float* counts = self.job.cells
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
                column, self.tree.nodes[column].parent, 1 - share, per_count,
                per_count * strength(self.tree, level),
            )

    cdef int score_paths(self, int home, const int8_t* vector) noexcept nogil:
        cdef float* row = <float*>self.row.data
        cdef double* fits = self.fits.data
        cdef double* tops = self.tops.data
        cdef double* cosines = self.cosines.data
        cdef double* scores = self.scores.data
        cdef double top_say = 0 if self.tree.layered else tuning.top_say
        cdef double square = 0, fit, cosine, most = -INFINITY
        cdef int path[MAX_DEPTH + 1]
        cdef int column, parent, best = NOWHERE
        cdef const Summand* topic
        self.vector_weight = 0
        if vector != NULL:
            trace(self.tree, home, path)
            self.tree.directions.read(vector, row)
            square = dot(row, row, self.tree.directions.width)
            self.vector_weight = tuning.vector_weight * (self.word_weight + tuning.vector_words)
        self.say = self.word_weight + 1 + tuning.topic_share * self.vector_weight
        fits[ROOT], cosines[ROOT] = self.job.scores[ROOT], 0
        for topic in self.job.topics[1:self.job.topic_count]:
            column, parent, fit = topic.column, topic.parent, self.job.scores[topic.column]
            if vector != NULL:
                cosine = self.tree.directions.cosine(
                    column, row, square, path[self.tree.nodes[column].level] == column
                )
                if parent != ROOT:
                    cosine = cosines[parent] + tuning.vector_own * (cosine - cosines[parent])
                cosines[column], fit = cosine, fit + self.vector_weight * cosine
            tops[ROOT] = fit
            tops[column] = tops[parent]
            fits[column] = fit + top_say * (tops[column] - fit)
        self.ends.size = self.sorted_ends
        for column in self.ends.data[:self.ends.size]:
            scores[column] = fits[column] + self.priors.data[column]
            if scores[column] > most and column != self.tree.emptying:
                best, most = column, scores[column]
        return best

    cdef void score_root(self, int home, int best) noexcept nogil:
        """It wins if the best path explains the document far less than paths usually do.

        A small collection has no such measure, so it leaves nothing unsorted that it can sort.
        """
        cdef const Node* root = &self.tree.nodes[ROOT]
        cdef double bar = tuning.stray * (self.tree.usual_fit - tuning.topic_share / 4)
        cdef double score = self.fits.data[ROOT] + self.priors.data[ROOT]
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
        cdef const double* scores = self.scores.data
        cdef int column, best = NOWHERE
        cdef double most = 0
        for column in self.ends.data[:self.ends.size]:
            if best == NOWHERE or scores[column] > most:
                if column != self.tree.emptying and is_under(self.tree, column, under):
                    best, most = column, scores[column]
        return best

    cdef int weigh(self) except -1 nogil:
        cdef double* probabilities = self.probabilities.data
        cdef double best = self.scores.data[self.ends.data[0]], scale = 1 / self.temperature()
        cdef double lag
        cdef int i, column
        memset(probabilities, 0, self.tree.node_count * sizeof(double))
        for column in self.ends.data[:self.ends.size]:
            best = max(best, self.scores.data[column])
        for column in self.ends.data[:self.ends.size]:
            lag = (self.scores.data[column] - best) * scale
            probabilities[column] = exp(lag) if lag > NEGLIGIBLE else 0
        if self.advisor is not None:
            self.advisor.weigh(self)
        for i in range(self.tree.order.size - 1, 0, -1):
            column = self.tree.order.data[i]
            probabilities[self.tree.nodes[column].parent] += probabilities[column]
        for i in range(self.tree.order.size - 1, -1, -1):
            probabilities[self.tree.order.data[i]] /= probabilities[ROOT]
        return 0
