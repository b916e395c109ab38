"""Tells which topics have words of their own."""

import numpy as np

cimport cython
from libc.math cimport NAN, isnan
from libc.stdint cimport INT16_MAX, INT16_MIN, int16_t, int32_t, uint16_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, blob_length, malformed
from topictree_core.maths cimport log
from topictree_core.tree.state cimport MAX_DEPTH, ROOT
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.depths cimport (
    IS_JUDGED, IS_WORDLESS, has_kind, is_shown, set_kind, stopped_in,
)

from topictree_core.sections import Section

cdef double LEAST_PRODUCT = 0.05  # Hashing makes smaller ones mere noise.
cdef double LEAST_CLARITY = 0.5
cdef double REVEALING_RATIO = 1.25  # So that a topic near the bar does not come and go.
cdef int FITS = 10


@cython.final
cdef class Kinship:
    def __cinit__(self, Budget budget not None, Ints columns not None):
        self.tree, self.budget, self.columns = budget.tree, budget, columns
        self.clarities, self.table, self.floors = Doubles(), Doubles(), Doubles()
        self.values, self.groups, self.root = Doubles(), Ints(), Ints()

    cdef int note_profile(self, int leaf, const int32_t* counts, int words) except -1 nogil:
        """The root of a Poisson count varies by about a quarter, and by more if it is small."""
        cdef double square = 1e-9, chance = 0
        cdef int32_t count
        for count in counts[:words]:
            if count:
                square += count - tuning.profile_discount
                chance += min(0.25 + 1.2 / count, count - tuning.profile_discount)
        self.clarities.grow(leaf + 1)
        self.clarities.data[leaf] = 1 - chance / square if chance else 0
        return 0

    cdef int measure(self, Blobs profiles, const double* products, double unit) except -1 nogil:
        cdef int a, b, _, size = self.columns.size
        if not size:
            return 0
        self.clarities.grow(self.tree.node_count)
        self.table.grow(size * size)
        self.floors.grow(size)
        self.values.grow(size)
        self.groups.grow(size)
        self.guess_factors(profiles, unit)
        cdef const double* factors = self.values.data
        cdef double* table = self.table.data
        cdef double product
        for a in range(size):
            for b in range(size):
                product = products[a * size + b] / unit
                product = self.clarities.data[self.columns.data[a]] if a == b else product
                table[a * size + b] = log(max(product, LEAST_PRODUCT) / (factors[a] * factors[b]))
        self.set_level(1)
        for a in range(size * size):
            table[a] -= self.floors.data[0]
        for _ in range(FITS):
            self.fit_factors()
        self.scale = min(self.usual_step() / tuning.usual_kinship, 1)
        return 0

    cdef double usual_step(self) noexcept nogil:
        """The mean, over documents, of what a leaf has beyond its nearest."""
        cdef int a, b, size = self.columns.size
        cdef double nearest, documents, total = 0, weight = 0
        for a in range(size):
            nearest = 0
            for b in range(size):
                nearest = nearest if a == b else max(nearest, self.table.data[a * size + b])
            if not has_kind(self.tree.depths, self.columns.data[a], IS_WORDLESS):
                documents = self.tree.nodes[self.columns.data[a]].documents
                total += documents * max(self.table.data[a * size + a] - nearest, 0)
                weight += documents
        return (total + tuning.usual_kinship) / (weight + 1)

    cdef int guess_factors(self, Blobs profiles, double unit) except -1 nogil:
        """The root's profile is taken to be what all the clear ones have."""
        cdef int a, i, width = blob_length(profiles.data[self.columns.data[0]]) // 2
        self.root.grow(2 * width)
        cdef int32_t* highs = self.root.data
        cdef int32_t* lows = highs + width
        cdef const int16_t* profile
        cdef double product
        for i in range(width):
            highs[i], lows[i] = INT16_MIN, INT16_MAX
        for a in self.columns.data[:self.columns.size]:
            profile = <int16_t*>profiles.data[a]
            for i in range(width if self.clarities.data[a] >= LEAST_CLARITY else 0):
                highs[i], lows[i] = max(highs[i], profile[i]), min(lows[i], profile[i])
        for a in range(self.columns.size):
            profile, product = <int16_t*>profiles.data[self.columns.data[a]], 0
            for i in range(width if lows[0] <= highs[0] else 0):
                product += profile[i] * (max(lows[i], 0) + min(highs[i], 0))
            self.values.data[a] = max(product / unit, LEAST_PRODUCT)
        return 0

    cdef void fit_factors(self) noexcept nogil:
        """Brings the kinship of strangers nearer to 0."""
        cdef int a, b, strangers, size = self.columns.size
        cdef const int32_t* branches = self.groups.data
        cdef double* table = self.table.data
        cdef double* excess = self.values.data
        self.group_by(1)
        for a in range(size):
            excess[a], strangers = 0, 1
            for b in range(size):
                if branches[a] != branches[b] and table[a * size + b] < tuning.stranger_kinship:
                    excess[a], strangers = excess[a] + table[a * size + b], strangers + 1
            excess[a] /= 2 * strangers
        for a in range(size):
            for b in range(size):
                table[a * size + b] -= excess[a] + excess[b]

    cdef void group_by(self, int level) noexcept nogil:
        cdef uint16_t path[MAX_DEPTH]
        cdef int a
        for a in range(self.columns.size):
            self.tree.trace(self.columns.data[a], path)
            self.groups.data[a] = path[level]

    cdef void set_level(self, int level) noexcept nogil:
        """What all under one topic share is what its most outlying leaf shares with the rest."""
        cdef int a, b, others, size = self.columns.size
        cdef const int32_t* groups = self.groups.data
        cdef double* floors = self.floors.data
        cdef double* means = self.values.data
        self.bar = tuning.part_kinship if level > 1 else 0
        for a in self.columns.data[:size if level == 1 else 0]:
            self.bar += 0 if has_kind(self.tree.depths, a, IS_WORDLESS) else tuning.branch_kinship
        self.group_by(level - 1)
        for a in range(size):
            means[a], others = 0, 0
            for b in range(size):
                if b != a and groups[b] == groups[a]:
                    means[a], others = means[a] + self.table.data[a * size + b], others + 1
            means[a] /= max(others, 1)
        for a in range(size):
            floors[a] = means[a]
            for b in range(size):
                floors[a] = min(floors[a], means[b]) if groups[b] == groups[a] else floors[a]

    cdef double bond(self, int one, int other) noexcept nogil:
        cdef double kinship = self.table.data[one * self.columns.size + other]
        kinship -= max(self.floors.data[one], self.floors.data[other])
        return min(kinship / self.scale, tuning.most_kinship) - self.bar

    cdef void find_wordless(self) noexcept nogil:
        cdef int a
        for a in self.tree.order.data[1:self.tree.level_starts[self.tree.depth - 1]]:
            self.judge(a, self.own_words(a) / (self.scale * tuning.least_own_words))
        for a in range(self.columns.size):
            self.values.data[a] = self.own_words(self.columns.data[a])
        for a in range(self.columns.size):
            self.judge(self.columns.data[a], self.beside_others(a) / tuning.general_share)

    cdef double beside_others(self, int index) noexcept nogil:
        """A leaf's own words, as a share of what is usual near it: long texts have fewer.

        Beside only one other leaf, it could as well be that one's double.
        """
        cdef int a, other, size, others = 0
        cdef int leaf = self.columns.data[index], above = self.above(leaf)
        cdef const double* owns = self.values.data
        cdef double usual = 1e-9, documents = 0
        if 2 * stopped_in(self.tree.depths, leaf)[0] < self.tree.nodes[leaf].documents:
            return 0
        for a in range(self.columns.size):
            other = self.columns.data[a]
            if other != leaf and not isnan(owns[a]) and self.tree.is_under(other, above):
                size = self.tree.nodes[other].documents
                usual += max(owns[a], 0) * size
                others, documents = others + 1, documents + size
        return owns[index] * documents / usual if others > 1 else NAN

    cdef void judge(self, int column, double ratio) noexcept nogil:
        """An established topic that has been found to have words stays shown."""
        if isnan(ratio) or has_kind(self.tree.depths, column, IS_JUDGED) and (
            is_shown(self.tree.depths, column) and not self.budget.is_young(column)
        ):
            return
        ratio /= REVEALING_RATIO if has_kind(self.tree.depths, column, IS_WORDLESS) else 1
        set_kind(self.tree.depths, column, IS_WORDLESS, ratio < 1)
        set_kind(self.tree.depths, column, IS_JUDGED, True)

    cdef int above(self, int column) noexcept nogil:
        """The nearest topic above it that has words, and other documents too."""
        cdef int above = self.tree.nodes[column].parent
        while above != ROOT and (
            self.tree.nodes[above].documents == self.tree.nodes[column].documents
            or has_kind(self.tree.depths, above, IS_WORDLESS)
        ):
            above = self.tree.nodes[above].parent
        return above

    cdef double own_words(self, int column) noexcept nogil:
        cdef int a, b, above = self.above(column), size = self.columns.size
        cdef int level = self.tree.nodes[column].level, inside = 0, between = 0
        cdef bint is_leaf = level == self.tree.depth - 1
        cdef double within = 0, outside = 0
        self.group_by(level + (not is_leaf))
        for a in range(size):
            for b in range(size if self.tree.is_under(self.columns.data[a], column) else 0):
                if not self.tree.is_under(self.columns.data[b], column):
                    if self.tree.is_under(self.columns.data[b], above):
                        outside += self.table.data[a * size + b]
                        between += 1
                elif is_leaf or self.groups.data[a] != self.groups.data[b]:
                    within += self.table.data[a * size + b]
                    inside += 1
        if not (inside and between) or is_leaf and self.clarities.data[column] < LEAST_CLARITY:
            return NAN
        return within / inside - outside / between

    def save(self):
        yield Section("tree.clarities", {"clarities": np.frombuffer(self.clarities.dump())})

    def load(self, sections):
        clarities = sections.get("tree.clarities").array("clarities", np.float64)
        if len(clarities) > self.tree.node_count or not (abs(clarities) <= 1).all():
            malformed("clarity of a topic")
        self.clarities.load(clarities.tobytes())
