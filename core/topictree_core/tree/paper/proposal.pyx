"""A document's likelihood on every path with its levels summed out, a block of words at a time."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints
from topictree_core.counts cimport Entry, Row
from topictree_core.tree.paper.choice cimport Likelihood
from topictree_core.tree.paper.visit cimport Run, other_tokens
from topictree_core.tree.scoring cimport LANES, Summand, run_kernel
from topictree_core.tree.state cimport MAX_DEPTH, Node

cdef enum:
    BLOCK = 32  # Words. The tables stay in the cache however long the document is.


@cython.final
cdef class SummedLevels(Likelihood):
    def __cinit__(self):
        self.memory = Ints()

    cdef int score(self) except -1 nogil:
        Likelihood.score(self)
        cdef double* fits = self.ceilings.data
        cdef const int32_t* order = self.tree.order.data
        cdef int i, start = 0, inner = self.tree.level_starts[self.tree.depth - 1]
        self.describe_topics()
        memset(fits, 0, self.tree.node_count * sizeof(double))
        while start < self.visit.run_count:
            self.gather(self.visit.runs + start, min(self.visit.run_count - start, BLOCK))
            run_kernel(&self.job)
            for i in range(inner):
                fits[order[i]] += self.job.scores[self.tree.node_count + i]
            for i in range(inner, self.tree.order.size):
                fits[order[i]] += self.job.scores[order[i]]
            start += BLOCK
        return 0

    cdef int describe_topics(self) except -1 nogil:
        cdef int depth = self.tree.depth, inner = self.tree.level_starts[depth - 1]
        cdef Py_ssize_t columns = self.tree.node_count + inner
        self.memory.grow((2 * columns + 3) * BLOCK + columns * (1 + sizeof(Summand) // 4))
        self.job.counts = self.memory.data
        self.job.rarity = <float*>self.job.counts + columns * BLOCK
        self.job.weight = self.job.rarity + BLOCK
        self.job.mixtures = <float*>self.job.weight + 2 * BLOCK  # Row -1 is the root's parent.
        self.job.scores = self.job.mixtures + columns * BLOCK
        cdef Summand* topics = <Summand*>(self.job.scores + columns)
        self.job.topics, self.job.topic_count = topics, self.tree.order.size + inner

        cdef const double* alpha = self.tree.priors.alpha
        cdef double below[MAX_DEPTH]
        cdef double share, strength, alpha_sum = 0
        cdef int i, column
        cdef const Node* node
        for i in range(depth - 1, -1, -1):
            below[i] = alpha_sum
            alpha_sum += alpha[i]
        for i in range(self.tree.order.size):
            column = self.tree.order.data[i]
            node = &self.tree.nodes[column]
            strength = self.visit.strengths[node.level]
            share = alpha[node.level] / (alpha_sum * (other_tokens(self.visit, column) + strength))
            topics[i] = Summand(column, node.parent, i >= inner, share, share * strength)
            if i < inner:
                topics[self.tree.order.size + i] = Summand(
                    self.tree.node_count + i, column, True, 0, below[node.level] / alpha_sum
                )
        return 0

    cdef void gather(self, const Run* runs, int size) noexcept nogil:
        cdef int32_t* counts = <int32_t*>self.job.counts
        cdef int i, level, width = (size + LANES - 1) // LANES * LANES
        cdef const Row* row
        cdef Entry entry
        self.job.width = width
        memset(counts, 0, <char*>self.job.mixtures - <char*>counts)
        for i in range(size):
            (<float*>self.job.rarity)[i] = 1 / runs[i].share
            (<float*>self.job.weight)[i] = runs[i].repeats
            row = &self.tree.counts.rows[runs[i].word]
            for entry in row.entries[:row.size]:
                counts[entry.column * width + i] = entry.count
            for level in range(self.tree.depth):
                counts[self.visit.path[level] * width + i] -= runs[i].own[level]
