"""The paths open to a document under the nested Chinese restaurant process."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, log
from topictree_core.random cimport below, choose, uniform
from topictree_core.tree.paper.visit cimport Visit, other_documents
from topictree_core.tree.state cimport ROOT, leaf_columns, leaf_count

# A path is a long shot if it is sure to weigh less than the best over this times the paths' number.
cdef double LONG_ODDS = 4


cdef class Likelihood:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit, self.ceilings = visit.tree, visit, Doubles()

    cdef int score(self) except -1 nogil:
        return self.ceilings.grow(self.tree.node_count)

    cdef double fit(self, int column) noexcept nogil:
        return self.ceilings.data[column]


@cython.final
cdef class Choice:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit = visit.tree, visit
        self.paths, self.priors, self.weights = Ints(), Doubles(), Doubles()

    cdef int draw(self, Likelihood likelihood, double sharpness) except -1 nogil:
        """Long shots are not weighed unless drawn. They all enter at one weight that none exceeds,
        and a draw of one is rejected in proportion to the excess, so the result is exact."""
        self.list_paths()
        likelihood.score()
        self.weights.grow(self.paths.size + 1)
        cdef int32_t* paths = self.paths.data
        cdef double* weights = self.weights.data
        cdef double margin = log(LONG_ODDS * self.paths.size), best = -INFINITY, score
        cdef int i, column, weighed = 0, size = self.paths.size
        for i in range(size):
            column = paths[i]
            score = self.tree.priors.power * log_ceiling(self.priors.data[column])
            if sharpness * (score + likelihood.ceilings.data[column]) > best - margin:
                weights[weighed] = sharpness * (self.log_prior(column) + likelihood.fit(column))
                best = max(best, weights[weighed])
                paths[weighed], paths[i] = column, paths[weighed]
                weighed += 1
        for i in range(weighed):
            weights[i] = exp(weights[i] - best)
        weights[weighed] = (size - weighed) * exp(-margin)
        while True:
            i = choose(&self.tree.random, weights, weighed + 1)
            if i < weighed:
                return paths[i]
            column = paths[weighed + below(&self.tree.random, size - weighed)]
            score = sharpness * (self.log_prior(column) + likelihood.fit(column))
            if log(uniform(&self.tree.random)) < score - (best - margin):
                return column

    cdef inline double log_prior(self, int column) noexcept nogil:
        return self.tree.priors.power * log(self.priors.data[column])

    cdef int list_paths(self) except -1 nogil:
        """At `max_leaves` no new path is open, which conditions the posterior on that limit."""
        self.priors.grow(self.tree.node_count)
        self.paths.grow(self.tree.order.size)
        cdef int32_t* paths = self.paths.data
        cdef double* priors = self.priors.data
        cdef double gamma = self.tree.priors.gamma
        cdef int i, column, others, size = 0, deepest = self.tree.depth - 1
        cdef bint alone = self.visit.path[1] and self.visit.home != self.visit.path[deepest]
        cdef bint has_room = leaf_count(self.tree) - alone < self.tree.max_leaves
        cdef int64_t least = self.least_standing()
        # An inner topic first holds the chance of taking it and then one customer's table there.
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            others = other_documents(self.visit, column)
            priors[column] = others * priors[self.tree.nodes[column].parent] if column else 1
            priors[column] /= others + gamma
            paths[size] = column
            size += has_room and (others > 0 or column == ROOT)
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            others = other_documents(self.visit, column)
            priors[column] = others * priors[self.tree.nodes[column].parent]
            paths[size] = column
            size += others > 0 and (least == 0 or self.standing(column) >= least)
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            priors[column] *= gamma
        self.paths.size = size
        for i in range(size):  # The present path is often the best, so it is weighed first.
            if paths[i] == self.visit.home:
                paths[0], paths[i] = self.visit.home, paths[0]
        return 0

    cdef inline int64_t standing(self, int leaf) noexcept nogil:
        """Named leaves come first, and then large ones. No two are equal."""
        cdef int64_t named = self.tree.is_named(leaf)
        return named << 48 | <int64_t>self.tree.nodes[leaf].documents << 16 | leaf

    cdef int64_t least_standing(self) noexcept nogil:
        """After `max_leaves` is lowered, leaves below this standing take nobody, and so drain."""
        cdef int64_t least = 0, bit = <int64_t>1 << 48
        cdef int leaf, reached
        while bit and leaf_count(self.tree) > self.tree.max_leaves:
            reached = 0
            for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
                reached += self.standing(leaf) >= least | bit
            if reached >= self.tree.max_leaves:
                least |= bit
            bit >>= 1
        return least
