"""A document's likelihood on every path with its levels summed out, a block of words at a time."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport log
from topictree_core.tree.paper.choice cimport Likelihood
from topictree_core.tree.paper.visit cimport Run, other_tokens, shortfall_count
from topictree_core.tree.scoring cimport Summand, lay_out_job, run_kernel
from topictree_core.tree.store cimport MAX_DEPTH, Node, alpha_sum

cdef enum:
    BLOCK = 32  # Words. The tables stay in the cache however long the document is.


@cython.final
cdef class SummedLevels(Likelihood):
    def __cinit__(self):
        self.memory, self.summands = Ints(), Ints()

    cdef int score(self) except -1 nogil:
        Likelihood.score(self)
        cdef double* fits = self.ceilings.data
        cdef const int32_t* order = self.tree.order.data
        cdef int i, short, start = 0, inner = self.tree.level_starts[self.tree.depth - 1]
        cdef int columns = self.tree.node_count, shortfalls = shortfall_count(self.tree)
        cdef double share
        self.describe_topics()
        memset(fits, 0, shortfalls * columns * sizeof(double))
        while start < self.visit.run_count:
            self.gather(self.visit.runs + start, min(self.visit.run_count - start, BLOCK))
            run_kernel(&self.job)
            for short in range(shortfalls):
                for i in range(inner):
                    fits[short * columns + order[i]] += self.job.scores[columns + short * inner + i]
            for i in range(inner, self.tree.order.size):
                fits[order[i]] += self.job.scores[order[i]]
            start += BLOCK
        for short in range(1, shortfalls):
            share = alpha_sum(self.tree, short) / alpha_sum(self.tree, 0)
            for i in range(inner):
                fits[short * columns + order[i]] -= self.visit.terms.size * log(share)
        return 0

    cdef int describe_topics(self) except -1 nogil:
        cdef int depth = self.tree.depth, inner = self.tree.level_starts[depth - 1]
        cdef int short, new_paths = inner * shortfall_count(self.tree)
        cdef Py_ssize_t columns = self.tree.node_count + new_paths
        self.summands.grow(columns * sizeof(Summand) // 4)
        cdef Summand* topics = <Summand*>self.summands.data
        self.job.topics, self.job.topic_count = topics, self.tree.order.size + new_paths

        cdef const double* alpha = self.tree.alpha
        cdef double below[MAX_DEPTH]
        cdef double share, strength, total = 0
        cdef int i, column
        cdef const Node* node
        for i in range(depth - 1, -1, -1):
            below[i] = total
            total += alpha[i]
        for i in range(self.tree.order.size):
            column = self.tree.order.data[i]
            node = &self.tree.nodes[column]
            strength = self.visit.strengths[node.level]
            share = alpha[node.level] / (total * (other_tokens(self.visit, column) + strength))
            topics[i] = Summand(column, node.parent, 1, share, share * strength)
            for short in range(shortfall_count(self.tree) if i < inner else 0):
                share = max(below[node.level] - below[depth - 1 - short], 0) / total
                topics[self.tree.order.size + short * inner + i] = Summand(
                    self.tree.node_count + short * inner + i, column, 1, 0, share
                )
        return 0

    cdef int gather(self, const Run* runs, int size) except -1 nogil:
        cdef int new_paths = self.job.topic_count - self.tree.order.size
        lay_out_job(&self.job, self.memory, self.tree.node_count + new_paths, size)
        cdef float* counts = self.job.cells
        cdef int i, level, width = self.job.width
        cdef const Row* row
        cdef Entry entry
        for i in range(size):
            (<float*>self.job.rarity)[i] = 1 / runs[i].share
            (<float*>self.job.weight)[i] = runs[i].repeats
            row = &self.tree.counts.rows[runs[i].word]
            for entry in row.entries[:row.size]:
                counts[entry.column * width + i] = entry.count
            for level in range(self.tree.depth):
                counts[self.visit.path[level] * width + i] -= runs[i].own[level]
        return 0
