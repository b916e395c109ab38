"""How alike the leaves are, from a sample of each."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport power
from topictree_core.tree.sample cimport Sample
from topictree_core.tree.state cimport TreeState, leaf_columns, leaf_count

from topictree_core.tree.knobs import knob

cdef int SURVEY_TERMS = int(knob("SURVEY_TERMS", 300000))  # Shared among the leaves.
cdef double RAREST = knob("RAREST", 1e-4)  # Added to u(w), so that rare words do not decide.
cdef double ROOTED = knob("ROOTED", 1), UPOW = knob("UPOW", 1)


@cython.final
cdef class Likeness:
    def __cinit__(self, Sample sample not None):
        self.tree, self.sample = sample.tree, sample
        self.columns, self.firsts, self.slots = Ints(), Ints(), Ints()
        self.cursors, self.counts, self.holders = Ints(), Ints(), Ints()
        self.cosines, self.shares, self.means = Doubles(), Doubles(), Doubles()

    cdef int measure(self) except -1 nogil:
        self.size = leaf_count(self.tree)
        self.columns.grow(self.size)
        memcpy(self.columns.data, leaf_columns(self.tree), self.size * sizeof(int32_t))
        self.draw()
        self.multiply()
        return self.normalise()

    cdef int draw(self) except -1 nogil:
        self.slots.grow(self.tree.members.size)
        self.cursors.grow(self.tree.node_count)
        cdef int32_t* cursors = self.cursors.data
        cdef int32_t slot, column, count, start = 0
        for column in self.columns.data[:self.size]:
            cursors[column] = start
            start += self.tree.nodes[column].documents
        for slot in self.tree.members.data[:self.tree.members.size]:
            column = self.tree.leaves.data[slot]
            self.slots.data[cursors[column]] = slot
            cursors[column] += 1
        self.sample.clear()
        self.firsts.size = 0
        self.firsts.push(0)
        for column in self.columns.data[:self.size]:
            count = self.tree.nodes[column].documents
            self.sample.add_some(
                self.slots.data + cursors[column] - count, count, SURVEY_TERMS // self.size
            )
            self.firsts.push(self.sample.slots.size)
        self.work += 6 * self.sample.terms.size + 2 * self.tree.members.size
        return self.sample.finish()

    cdef int multiply(self) except -1 nogil:
        """Sums p(w | a) p(w | b) / u(w) over the words, each with a list of the leaves it is in."""
        cdef int words = self.sample.words.size, size = self.size
        self.cosines.grow(size * size)
        self.cursors.grow(2 * words + 1)
        self.counts.grow(words + 1)
        self.holders.grow(self.sample.terms.size)
        self.shares.grow(self.sample.terms.size)
        cdef int32_t* starts = self.cursors.data
        cdef int32_t* ends = starts + words
        cdef int32_t* counts = self.counts.data
        cdef double* products
        cdef int leaf, at, first, last, total = 0
        cdef int32_t word
        cdef double share, weighted
        memset(self.cosines.data, 0, size * size * sizeof(double))
        for word in range(words):
            starts[word] = ends[word] = total
            total += self.sample.totals.data[word]
        for leaf in range(size):
            products = self.cosines.data + leaf * size
            first = self.sample.starts.data[self.firsts.data[leaf]]
            last = self.sample.starts.data[self.firsts.data[leaf + 1]]
            for word in self.sample.terms.data[first:last]:
                counts[word] += 1
            for word in self.sample.terms.data[first:last]:
                if counts[word] == 0:
                    continue
                share = counts[word] / <double>(last - first)
                weighted = share / (
                    self.tree.counts.rows[self.sample.words.data[word]].frequency
                    / <double>self.tree.counts.tokens + RAREST
                )
                for at in range(starts[word], ends[word]):
                    products[self.holders.data[at]] += weighted * self.shares.data[at]
                # No occurrence is paired with itself, or small leaves would seem more distinct.
                products[leaf] += weighted * (counts[word] - 1) / (last - first)
                self.holders.data[ends[word]], self.shares.data[ends[word]] = leaf, share
                self.work += 4 + (ends[word] - starts[word]) // 2
                ends[word] += 1
                counts[word] = 0
            for at in range(leaf):
                self.cosines.data[at * size + leaf] = products[at]
        return 0

    cdef int normalise(self) except -1 nogil:
        """Takes the whole collection's profile out of each leaf's, and divides by the lengths."""
        cdef int a, b, size = self.size
        self.means.grow(size)
        self.shares.grow(size)
        cdef double* table = self.cosines.data
        cdef double* means = self.means.data
        cdef double* shares = self.shares.data
        cdef double overall = 0
        for a in range(size):
            shares[a] = self.tree.nodes[self.columns.data[a]].documents
            shares[a] /= self.tree.members.size
        for a in range(size):
            means[a] = 0
            for b in range(size):
                means[a] += shares[b] * table[a * size + b]
            overall += shares[a] * means[a]
        for a in range(size):
            shares[a] = sqrt(max(table[a * size + a] - 2 * means[a] + overall, 0.05 * overall + 1e-9))
        for a in range(size):
            for b in range(size):
                table[a * size + b] += overall - means[a] - means[b]
                table[a * size + b] /= shares[a] * shares[b]
        return 0
