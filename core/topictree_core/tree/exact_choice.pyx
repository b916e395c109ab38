"""The paths open to a document under the nested Chinese restaurant process."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, log
from topictree_core.random cimport choose
from topictree_core.tree.exact_visit cimport Visit, other_documents
from topictree_core.tree.state cimport ROOT, leaf_columns, leaf_count

# A path this far behind the best, in nats, is too light for a 52-bit uniform to land on.
cdef double NEGLIGIBLE = 40


@cython.final
cdef class Choice:
    def __cinit__(self, Visit visit not None):
        self.tree, self.visit = visit.tree, visit
        self.paths = Ints()
        self.priors, self.fits, self.weights = Doubles(), Doubles(), Doubles()

    cdef int list_paths(self) except -1 nogil:
        """At `max_leaves` no new path is open, which conditions the posterior on that limit."""
        self.priors.grow(self.tree.node_count)
        self.fits.grow(self.tree.node_count)
        self.paths.grow(self.tree.order.size)
        cdef double* priors = self.priors.data
        cdef double gamma = self.tree.priors.gamma
        cdef int column, others, size = 0, deepest = self.tree.depth - 1
        cdef bint alone = self.visit.path[1] and self.visit.home != self.visit.path[deepest]
        cdef bint has_room = leaf_count(self.tree) - alone < self.tree.max_leaves
        cdef int64_t least = self.least_standing()
        # An inner topic first holds the chance of taking it and then one customer's table there.
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            others = other_documents(self.visit, column)
            priors[column] = others * priors[self.tree.nodes[column].parent] if column else 1
            priors[column] /= others + gamma
            self.paths.data[size] = column
            size += has_room and (others > 0 or column == ROOT)
        for column in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            others = other_documents(self.visit, column)
            priors[column] = others * priors[self.tree.nodes[column].parent]
            self.paths.data[size] = column
            size += others > 0 and (least == 0 or self.standing(column) >= least)
        for column in self.tree.order.data[:self.tree.level_starts[deepest]]:
            priors[column] *= gamma
        self.paths.size = size
        return 0

    cdef inline double log_prior(self, int column) noexcept nogil:
        return self.tree.priors.power * log(self.priors.data[column])

    cdef int draw(self, double sharpness) except -1 nogil:
        self.weights.grow(self.paths.size)
        cdef double* weights = self.weights.data
        cdef double best = -INFINITY
        cdef int i, column
        for i in range(self.paths.size):
            column = self.paths.data[i]
            weights[i] = sharpness * self.fits.data[column]
            if weights[i] > best - NEGLIGIBLE:
                weights[i] += sharpness * self.log_prior(column)
                best = max(best, weights[i])
        for i in range(self.paths.size):
            weights[i] = exp(weights[i] - best) if weights[i] > best - NEGLIGIBLE else 0
        return self.paths.data[choose(&self.tree.random, weights, self.paths.size)]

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
