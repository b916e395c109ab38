"""How alike the leaves are, from a short profile of each."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.counts cimport Entry, Row
from topictree_core.tree.store cimport (
    IN_LOCK, IS_MADE, ROOT, WEIGHT_UNIT, Node, Store, ancestor_at, has_mark, is_under,
)
from topictree_core.tree.tuning cimport tuning

cdef enum:
    WIDTH = 2048
    UNIT = 20_000  # Small enough that a product of two profiles fits in 32 bits.
    ONCE = WEIGHT_UNIT * 3 // 2  # Off each count, since a word that came once is mostly chance.


cdef extern from "tree/kernels.h" nogil:
    void multiply_profiles(int32_t* product, const int16_t* one, const int16_t* other, int width)


@cython.final
cdef class Likeness:
    def __cinit__(self, Store tree not None):
        self.tree, self.leaves, self.places, self.own = tree, Ints(), Ints(), Ints()
        self.weights, self.products, self.sums = Doubles(), Doubles(), Doubles()
        self.masses, self.means, self.others = Doubles(), Doubles(), Doubles()
        self.scales = Doubles()

    cdef int measure(self) except -1 nogil:
        """It also moves the centre of the vectors to the mean of the leaves."""
        cdef const Node* node
        cdef const Node* parent
        cdef int column, at
        cdef double total = 0
        self.leaves.size = self.weights.size = 0
        for column in self.tree.order.data[1:self.tree.order.size]:
            node = &self.tree.nodes[column]
            if node.id > 0 and node.documents and not node.shown_children:
                self.leaves.push(column)
                self.weights.push(sqrt(node.documents))
                total += sqrt(node.documents)
        for at in range(self.leaves.size):
            self.weights.data[at] = self.weights.data[at] / total
        self.tree.directions.recentre(self.leaves.data, self.weights.data, self.leaves.size)
        self.places.grow(self.tree.node_count)
        self.leaves.size = self.weights.size = 0
        for column in self.tree.order.data[:self.tree.order.size]:
            node = &self.tree.nodes[column]
            parent = &self.tree.nodes[max(node.parent, ROOT)]
            self.places.data[column] = self.places.data[node.parent] if node.id < 0 else -1
            if column == ROOT or node.id < 0 or node.shown_children or not node.documents:
                continue
            if has_mark(self.tree, column, IS_MADE | IN_LOCK):
                continue
            if node.maker and parent.children == 1:
                continue
            self.places.data[column] = self.leaves.size
            self.leaves.push(column)
            self.weights.push(sqrt(node.documents))
        with gil:
            profiles = Ints()  # Large, and soon done with.
            with nogil:
                return self.multiply(profiles)

    cdef int multiply(self, Ints profiles) except -1 nogil:
        """The sums are of integers, so that the order of the words' slots does not matter."""
        cdef int a, b, size = self.leaves.size
        profiles.grow(size * WIDTH)
        self.products.grow(size * size)
        cdef int32_t* sums = profiles.data
        cdef int16_t* short_rows = <int16_t*>sums
        cdef const Row* row
        cdef Entry entry
        cdef uint64_t hash
        cdef int32_t root, product
        cdef Py_ssize_t word
        for word in range(self.tree.counts.row_capacity):
            row = &self.tree.counts.rows[word]
            hash = self.tree.corpus.fingerprints.data[word] if row.size else 0
            for entry in row.entries[:row.size]:
                if entry.count > ONCE and self.places.data[entry.column] >= 0:
                    root = <int32_t>(16 * sqrt(entry.count - ONCE))
                    a = self.places.data[entry.column]
                    sums[a * WIDTH + hash % WIDTH] += root if hash >> 63 else -root
        cdef int16_t scaled[WIDTH]
        cdef const int32_t* own
        cdef int64_t square
        cdef double scale, alike
        for a in range(size):
            square, own = 1, sums + a * WIDTH
            for b in range(WIDTH):
                square += <int64_t>own[b] * own[b]
            scale = UNIT / sqrt(square)
            for b in range(WIDTH):
                scaled[b] = <int16_t>(scale * own[b])
            memcpy(short_rows + a * WIDTH, scaled, sizeof(scaled))
            for b in range(a + 1):
                multiply_profiles(&product, scaled, short_rows + b * WIDTH, WIDTH)
                alike = product / (<double>UNIT * UNIT)
                alike += tuning.direction_share * self.tree.directions.cosine_of(
                    self.leaves.data[a], self.leaves.data[b]
                )
                self.products.data[a * size + b] = self.products.data[b * size + a] = alike
        return 0

    cdef int sum_up(self) except -1 nogil:
        cdef int a, b, column, size = self.leaves.size, columns = self.tree.node_count
        self.sums.grow(columns * size)
        self.masses.grow(columns)
        self.means.grow(columns)
        self.others.grow(columns)
        self.scales.grow(size)
        cdef double* sums = self.sums.data
        cdef double* masses = self.masses.data
        cdef const double* products = self.products.data
        cdef double weight
        memset(sums, 0, columns * size * sizeof(double))
        memset(masses, 0, columns * sizeof(double))
        for a in range(size):
            column, weight = self.leaves.data[a], self.weights.data[a]
            masses[column] = weight
            while column != ROOT:
                column = self.tree.nodes[column].parent
                masses[column] += weight
                for b in range(size):
                    sums[column * size + b] += weight * products[a * size + b]
        return 0

    cdef int compare(self, int topic, int parent) except -1 nogil:
        cdef int a, b, child, size = self.leaves.size, level = self.tree.nodes[parent].level + 1
        cdef const int32_t* leaves = self.leaves.data
        cdef const double* weights = self.weights.data
        cdef const double* products = self.products.data
        cdef const double* sums = self.sums.data + parent * size
        cdef double* scales = self.scales.data
        cdef double* means = self.means.data
        cdef double* others = self.others.data
        memset(means, 0, self.tree.node_count * sizeof(double))
        memset(others, 0, self.tree.node_count * sizeof(double))
        if not (self.masses.data[parent] and self.masses.data[topic]):
            return 0
        cdef double share = 1 / self.masses.data[parent], centre = 0, total
        for a in range(size):
            centre += is_under(self.tree, leaves[a], parent) * weights[a] * sums[a] * share * share
        self.own.size = 0
        for a in range(size):
            total = products[a * size + a] - 2 * share * sums[a] + centre
            scales[a] = weights[a] / sqrt(max(total, 1e-9))
            if is_under(self.tree, leaves[a], topic):
                self.own.push(a)
        for b in range(size):
            child = ancestor_at(self.tree, leaves[b], level)
            if self.tree.nodes[child].parent != parent or is_under(self.tree, leaves[b], topic):
                continue
            total = 0
            for a in self.own.data[:self.own.size]:
                total += scales[a] * (products[b * size + a] - share * (sums[a] + sums[b]) + centre)
            means[child] += total * scales[b]
            others[child] += weights[b]
        for child in self.tree.order.data[:self.tree.order.size]:
            means[child] /= others[child] * self.masses.data[topic] + 1e-9
        return 0
