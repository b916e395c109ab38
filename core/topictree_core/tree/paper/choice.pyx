"""The paths open to a document under the nested Chinese restaurant process."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, log
from topictree_core.random cimport below, choose, uniform
from topictree_core.tree.paper.visit cimport Visit, other_documents, other_ends, shortfall_count
from topictree_core.tree.store cimport NOWHERE, ROOT, level_at, level_size

# A path is a long shot if it is sure to weigh less than the best over this times the paths' number.
cdef double LONG_ODDS = 4


cdef class Likelihood:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit, self.ceilings = visit.tree, visit, Doubles()

    cdef int score(self) except -1 nogil:
        return self.ceilings.grow(self.tree.node_count * shortfall_count(self.tree))

    cdef double fit(self, int name) noexcept nogil:
        return self.ceilings.data[name]


@cython.final
cdef class Choice:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit = visit.tree, visit
        self.paths, self.priors, self.weights = Ints(), Doubles(), Doubles()
        self.stop, self.go_on = visit.tree.uneven, 1

    cdef int draw(self, Likelihood likelihood, double sharpness) except -1 nogil:
        """Long shots are not weighed unless drawn. They all enter at one weight that none exceeds,
        and a draw of one is rejected in proportion to the excess, so the result is exact."""
        self.list_paths()
        likelihood.score()
        self.weights.grow(self.paths.size + 1)
        cdef int32_t* paths = self.paths.data
        cdef double* weights = self.weights.data
        cdef double margin = log(LONG_ODDS * self.paths.size), best = -INFINITY, score
        cdef int i, name, weighed = 0, size = self.paths.size
        for i in range(size):
            name = paths[i]
            score = log_ceiling(self.priors.data[name])
            if sharpness * (score + likelihood.ceilings.data[name]) > best - margin:
                weights[weighed] = sharpness * (self.log_prior(name) + likelihood.fit(name))
                best = max(best, weights[weighed])
                paths[weighed], paths[i] = name, paths[weighed]
                weighed += 1
        for i in range(weighed):
            weights[i] = exp(weights[i] - best)
        weights[weighed] = (size - weighed) * exp(-margin)
        while True:
            i = choose(&self.tree.random, weights, weighed + 1)
            if i < weighed:
                return paths[i]
            name = paths[weighed + below(&self.tree.random, size - weighed)]
            score = sharpness * (self.log_prior(name) + likelihood.fit(name))
            if log(uniform(&self.tree.random)) < score - (best - margin):
                return name

    cdef inline double log_prior(self, int name) noexcept nogil:
        return log(self.priors.data[name])

    cdef int list_paths(self) except -1 nogil:
        """At `max_leaves` no new path is open, which conditions the posterior on that limit."""
        cdef int columns = self.tree.node_count, shortfalls = shortfall_count(self.tree)
        self.priors.grow(columns * shortfalls)
        self.paths.grow(self.tree.order.size * shortfalls)
        cdef int32_t* paths = self.paths.data
        cdef double* priors = self.priors.data
        cdef double gamma = self.tree.gamma, stop = self.stop, go_on = self.go_on, chance
        cdef int i, _, column, others, stopped, short, size = 0, deepest = self.tree.depth - 1
        cdef bint alone = self.visit.end != NOWHERE and not other_ends(self.visit, self.visit.end)
        cdef bint has_room = self.count_ends(0) - alone < self.tree.max_leaves, is_open
        cdef int64_t least = self.least_standing()
        # An inner topic first holds the chance of taking it and then one customer's table there.
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            others, stopped = other_documents(self.visit, column), other_ends(self.visit, column)
            is_open = column == ROOT or others
            chance = others * priors[self.tree.nodes[column].parent] if column else 1
            priors[column] = chance * ((others - stopped + go_on) / (others + stop + go_on))
            priors[column] /= others - stopped + gamma
            paths[size] = column
            size += has_room and is_open
            if stop and is_open:
                short = deepest - self.tree.nodes[column].level
                paths[size] = short * columns + column
                priors[paths[size]] = chance * (stopped + stop) / (others + stop + go_on)
                size += self.takes_more(column, least) if stopped else has_room
                chance = priors[column] * gamma
                for short in range(short - 1, 0 if has_room else short, -1):
                    paths[size] = short * columns + column
                    priors[paths[size]] = chance * stop / (stop + go_on)
                    chance *= go_on / (stop + go_on)
                    size += 1
        for column in level_at(self.tree, deepest)[:level_size(self.tree, deepest)]:
            others = other_documents(self.visit, column)
            priors[column] = others * priors[self.tree.nodes[column].parent]
            paths[size] = column
            size += others > 0 and self.takes_more(column, least)
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            priors[column] *= gamma
            for _ in range(self.tree.nodes[column].level + 1, deepest):
                priors[column] *= go_on / (stop + go_on)
        self.paths.size = size
        for i in range(size):  # The present path is often the best, so it is weighed first.
            if paths[i] == self.visit.home:
                paths[0], paths[i] = self.visit.home, paths[0]
        return 0

    cdef int count_ends(self, int64_t least) noexcept nogil:
        cdef int column, count = 0
        for column in self.tree.order.data[:self.tree.order.size]:
            count += self.tree.nodes[column].own > 0 and self.takes_more(column, least)
        return count

    cdef inline bint takes_more(self, int leaf, int64_t least) noexcept nogil:
        return least == 0 or self.standing(leaf) >= least

    cdef inline int64_t standing(self, int leaf) noexcept nogil:
        """Named leaves come first, and then large ones. No two are equal."""
        cdef int64_t named = self.tree.is_named(leaf)
        return named << 48 | <int64_t>self.tree.nodes[leaf].own << 16 | leaf

    cdef int64_t least_standing(self) noexcept nogil:
        """After `max_leaves` is lowered, leaves below this standing take nobody, and so drain."""
        cdef int64_t least = 0, bit = <int64_t>1 << 48
        if self.count_ends(0) <= self.tree.max_leaves:
            return 0
        while bit:
            if self.count_ends(least | bit) >= self.tree.max_leaves:
                least |= bit
            bit >>= 1
        return least
