"""Weighs one document against every path of the tree, and draws its levels on one."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints, prefetch
from topictree_core.corpus cimport Document, document_at
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport exp, log
from topictree_core.random cimport Random, uniform
from topictree_core.tree.directions cimport dot
from topictree_core.tree.state cimport (
    MAX_DEPTH, ROOT, Node, Seat, TreeState, alpha_sum, leaf_columns, leaf_count, levels_of, seat_at,
    stops_above, vector_of,
)
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.depths cimport IS_STOP, has_kind


cdef extern from "tree/kernels.h" nogil:
    ctypedef void (*Kernel)(const Scoring*) noexcept
    void score_paths_plain(const Scoring* job)
    Kernel avx2_kernel()


cdef enum:
    USUAL_DEPTH = 3

# Bounds the tables. It binds only under the preset `paper`, whose moves do not use these scores.
cdef int MOST_SCORED = 2048
cdef double FULL_FIT = 1.5  # In nats for each term. Texts that fit better are no less novel.

cdef Kernel score_paths = avx2_kernel() if avx2_kernel() != NULL else score_paths_plain
KERNELS = ("plain", "avx2") if avx2_kernel() != NULL else ("plain",)


def use_kernel(name):
    """For tests and benchmarks: the last of KERNELS is in use until this is called."""
    global score_paths
    score_paths = avx2_kernel() if KERNELS.index(name) else score_paths_plain


cdef void run_kernel(const Scoring* job) noexcept nogil:
    score_paths(job)


cdef class Advisor:
    cdef int advise(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil:
        return 0

    cdef void weigh(self, Scorer scorer) noexcept nogil:
        pass


@cython.final
cdef class Scorer:
    def __cinit__(self, TreeState tree not None):
        self.tree, self.advisor = tree, tree.new_advisor()
        self.terms, self.levels, self.memory, self.totals = Ints(), Ints(), Ints(), Ints()
        self.scores, self.probabilities, self.cosines = Doubles(), Doubles(), Doubles()
        self.row = Ints()
        self.row.grow(2 * tree.directions.width)

    cdef int score_text(self, const Document* document, const int8_t* vector) except -1 nogil:
        self.tree.read_terms(document, self.terms)
        self.score(NULL, ROOT, vector)
        return 0 if self.advisor is None else self.advisor.advise(self, -1, vector)

    cdef int score_member(self, int32_t slot) except -1 nogil:
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.terms)
        cdef int leaf = self.tree.leaves.data[slot]
        cdef const int8_t* vector = vector_of(self.tree, slot)
        self.score(seat_at(self.tree, slot), leaf, vector)
        return 0 if self.advisor is None else self.advisor.advise(self, slot, vector)

    cdef int score(self, const Seat* seat, int leaf, const int8_t* vector) except -1 nogil:
        self.terms.size = min(self.terms.size, MOST_SCORED)
        self.lay_out()
        self.gather(seat)
        self.describe_topics()
        score_paths(&self.job)
        if self.tree.priors.stop:
            self.scale_short_paths()
        self.add_priors(leaf)
        self.vector_weight = 0
        return self.add_cosines(leaf, vector) if vector != NULL else 0

    cdef int lay_out(self) except -1 nogil:
        cdef Py_ssize_t columns = self.tree.node_count
        cdef Py_ssize_t width = (self.terms.size + LANES - 1) // LANES * LANES
        self.memory.grow((2 * columns + 3) * width + columns * (1 + sizeof(Summand) // 4))
        self.scores.grow(columns)
        self.totals.grow(columns)
        self.job.width, self.job.topic_count = width, self.tree.order.size
        self.job.counts = self.memory.data
        self.job.rarity = <float*>self.job.counts + columns * width
        self.job.weight = self.job.rarity + width
        self.job.mixtures = <float*>self.job.weight + 2 * width  # Row -1 is the root's parent.
        self.job.scores = self.job.mixtures + columns * width
        self.job.topics = <Summand*>(self.job.scores + columns)
        memset(self.memory.data, 0, (columns + 3) * width * 4)
        memset(self.totals.data, 0, columns * 4)
        return 0

    cdef void gather(self, const Seat* seat) noexcept nogil:
        """Copies the terms' sparse rows into one small dense table."""
        cdef const Row* rows = self.tree.counts.rows
        cdef const int32_t* terms = self.terms.data
        cdef int32_t* counts = <int32_t*>self.job.counts
        cdef float* rarity = <float*>self.job.rarity
        cdef float* weight = <float*>self.job.weight
        cdef int32_t* totals = self.totals.data
        cdef float tokens = self.tree.counts.tokens, vocabulary = self.tree.counts.distinct
        cdef bint centred = self.tree.priors.centred
        cdef int i, column, width = self.job.width, size = self.terms.size
        cdef float lead = tuning.lead * tuning.lead_terms * self.tree.priors.damped
        cdef Entry entry
        for i in range(size):
            prefetch(&rows[terms[i]])
        for i in range(size):
            prefetch(rows[terms[i]].entries)
            rarity[i] = tokens / max(rows[terms[i]].frequency, 1) if centred else vocabulary
            weight[i] = 1 + lead / (tuning.lead_terms + i)
        for i in range(size):
            for entry in rows[terms[i]].entries[:rows[terms[i]].size]:
                counts[entry.column * width + i] = entry.count
        if seat == NULL:
            return
        cdef int start = 0, stop, at
        while start < size:  # Each run of one word loses all of the run's counts.
            stop = start + 1
            while stop < size and terms[stop] == terms[start]:
                stop += 1
            for i in range(start, stop):
                column = seat.path[levels_of(seat)[i]]
                totals[column] += 1
                counts[column * width + start] -= 1
            for i in range(start + 1, stop):
                for at in range(self.tree.depth):
                    counts[seat.path[at] * width + i] = counts[seat.path[at] * width + start]
            start = stop

    cdef inline Summand summand(self, int column, double share) noexcept nogil:
        cdef const Node* node = &self.tree.nodes[column]
        cdef double strength = self.strengths[node.level]
        cdef double total = self.tree.counts.columns[column].total - self.totals.data[column]
        share /= total + strength
        cdef bint is_leaf = node.level == self.tree.depth - 1
        return Summand(column, node.parent, is_leaf, share, share * strength)

    cdef void describe_topics(self) noexcept nogil:
        cdef double share, total = alpha_sum(self.tree, 0)
        cdef int i, column
        for i in range(self.tree.depth):
            self.strengths[i] = self.tree.strength(i)
        for i in range(self.job.topic_count):
            column = self.tree.order.data[i]
            share = self.tree.priors.alpha[self.tree.nodes[column].level] / total
            if self.tree.priors.stop and has_kind(self.tree.depths, column, IS_STOP):
                share = 0
            (<Summand*>self.job.topics)[i] = self.summand(column, share)

    cdef void scale_short_paths(self) noexcept nogil:
        """Under the exact moves, the levels of a path that stops short share all of its words."""
        cdef double weight = self.word_weight(), share
        cdef int leaf
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            share = alpha_sum(self.tree, stops_above(self.tree, leaf)) / alpha_sum(self.tree, 0)
            self.job.scores[leaf] -= weight * log(share)

    cdef void add_priors(self, int leaf) noexcept nogil:
        """The nested CRP's. A topic that would be empty without the document counts as new."""
        cdef const Node* nodes = self.tree.nodes
        cdef double* scores = self.scores.data
        cdef double gamma = self.tree.priors.gamma, others
        cdef uint16_t own[MAX_DEPTH]
        cdef int column
        self.tree.trace(leaf, own)
        scores[ROOT] = 1
        for column in self.tree.order.data[1:self.tree.order.size]:
            others = nodes[column].documents - (own[nodes[column].level] == column)
            scores[column] = scores[nodes[column].parent] * (others if others else gamma)
            if nodes[column].level < self.tree.depth - 1:
                scores[column] /= others + gamma
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            scores[column] = self.tree.priors.power * log(scores[column]) + self.job.scores[column]

    cdef int add_cosines(self, int leaf, const int8_t* vector) except -1 nogil:
        cdef float* row = <float*>self.row.data
        cdef double* scores = self.scores.data
        cdef int column
        self.cosines.grow(self.tree.node_count)
        self.tree.directions.read(vector, row)
        cdef double square = dot(row, row, self.tree.directions.width)
        self.vector_weight = tuning.vector_weight
        cdef double* cosines = self.cosines.data
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            cosines[column] = self.tree.directions.cosine(column, row, square, column == leaf)
            scores[column] += self.vector_weight * cosines[column]
        return 0

    cdef double word_weight(self) noexcept nogil:
        cdef double total = 0
        cdef float weight
        for weight in self.job.weight[:self.terms.size]:
            total += weight
        return total

    cdef double temperature(self) noexcept nogil:
        cdef double temperature = tuning.caution * sqrt(self.word_weight() + 1)
        return max(temperature + tuning.vector_caution * self.vector_weight, 1)

    cdef int best_leaf(self, int under) noexcept nogil:
        cdef int column, best = 0
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if not best or self.scores.data[column] > self.scores.data[best]:
                best = column if self.tree.is_under(column, under) else best
        return best

    cdef int weigh(self) except -1 nogil:
        self.probabilities.grow(self.tree.node_count)
        cdef double* probabilities = self.probabilities.data
        cdef double best = self.scores.data[self.best_leaf(ROOT)]
        cdef double temperature = self.temperature()
        cdef int i, column
        memset(probabilities, 0, self.tree.node_count * sizeof(double))
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            probabilities[column] = exp((self.scores.data[column] - best) / temperature)
        if self.advisor is not None:
            self.advisor.weigh(self)
        for i in range(self.tree.order.size - 1, 0, -1):
            column = self.tree.order.data[i]
            probabilities[self.tree.nodes[column].parent] += probabilities[column]
        for i in range(self.tree.order.size - 1, -1, -1):
            probabilities[self.tree.order.data[i]] /= probabilities[ROOT]
        return 0

    cdef double fit(self, int leaf, int strangers) noexcept nogil:
        """The mean log of how much likelier this path makes the words; and the vector's part."""
        cdef uint16_t path[MAX_DEPTH]
        cdef double unseen = 0, weight = self.word_weight()
        cdef Summand topic
        self.tree.trace(leaf, path)
        for topic in self.job.topics[:self.job.topic_count]:
            if path[self.tree.nodes[topic.column].level] == topic.column:
                unseen += topic.unseen
        # An unknown word has the others' mean weight.
        cdef double unknown = strangers * (weight + 1) / (self.terms.size + 1)
        cdef double mean = self.job.scores[leaf] + unknown * log(unseen)
        mean /= max(weight + unknown, 1)
        # The more of all text a leaf has, the less it can differ from it. So a flood fits fully.
        cdef double held = self.tree.nodes[leaf].documents * <double>self.terms.size
        cdef double most = 0.4 * log(0.5 + 0.5 * self.tree.counts.tokens / (held + 1))
        mean = min(mean / min(max(most, 0.1), FULL_FIT), 1)
        return mean + (tuning.cosine_weight * self.cosines.data[leaf] if self.vector_weight else 0)

    cdef const uint8_t* draw_levels(self, int leaf, Random* random) except NULL nogil:
        """One term at a time, given the levels drawn so far."""
        cdef uint16_t path[MAX_DEPTH]
        cdef Summand topics[MAX_DEPTH]
        cdef int level, depth = self.tree.depth
        self.levels.grow(self.terms.size // 4 + 1)
        self.tree.trace(leaf, path)
        for level in range(depth):
            topics[level] = self.summand(path[level], 1)
        if depth == USUAL_DEPTH:  # A constant, so that the compiler keeps the shares in registers.
            return draw_on_path(self, topics, USUAL_DEPTH, random)
        return draw_on_path(self, topics, depth, random)


cdef inline const uint8_t* draw_on_path(
    Scorer scorer, const Summand* topics, int depth, Random* random
) noexcept nogil:
    cdef uint8_t* levels = <uint8_t*>scorer.levels.data
    cdef Scoring job = scorer.job
    cdef Random stream = random[0]
    cdef float shares[MAX_DEPTH]
    cdef float bounds[MAX_DEPTH]
    cdef float[2] steps = [0, 1]
    cdef float count, total
    cdef int i, level, chosen
    for level in range(depth):
        shares[level] = scorer.tree.priors.alpha[level]
    for i in range(scorer.terms.size):
        total = 0
        for level in range(depth):
            count = job.counts[topics[level].column * job.width + i] * job.rarity[i]
            total += shares[level] * (topics[level].per_count * count + topics[level].unseen)
            bounds[level] = total
        total *= <float>uniform(&stream)
        chosen = 0
        for level in range(depth - 1):
            chosen += bounds[level] < total
        levels[i] = chosen
        for level in range(depth):
            shares[level] += steps[chosen == level]
    random[0] = stream
    return levels
