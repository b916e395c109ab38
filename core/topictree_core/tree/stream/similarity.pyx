"""How alike the leaves are, from a short profile of each."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t, uint32_t, uint64_t
from libc.string cimport memset

from topictree_core.buffers cimport Blobs, Doubles, Ints, blob_length, malformed
from topictree_core.tree.state cimport IS_SETTLED, has_mark, leaf_columns, leaf_count
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.kinship cimport Kinship

cdef enum:
    UNIT = 20_000  # Small enough that a product of two profiles fits in 32 bits.
    PROFILE_BYTES = 2 * PROFILE_SIZE


cdef inline int32_t product(const int16_t* one, const int16_t* other) noexcept nogil:
    cdef uint32_t total = 0
    cdef int i
    for i in range(PROFILE_SIZE):
        total += <uint32_t>(one[i] * other[i])
    return <int32_t>total


@cython.final
cdef class Similarity:
    def __cinit__(self, Sample sample not None):
        self.tree, self.sample = sample.tree, sample
        self.profiles, self.columns = Blobs(), Ints()
        self.cosines, self.scratch = Doubles(), Doubles()
        self.kinship = Kinship(sample.budget, self.columns) if self.tree.depths.vary else None

    cdef int take_profile(self, int leaf, const int32_t* counts) except -1 nogil:
        self.scratch.grow(PROFILE_SIZE)
        cdef double* sums = self.scratch.data
        cdef double root, square = 1e-9
        cdef uint64_t hash
        cdef int i
        memset(sums, 0, PROFILE_SIZE * sizeof(double))
        for i in range(self.sample.words.size):
            hash = self.tree.corpus.fingerprints.data[self.sample.words.data[i]]
            root = sqrt(max(counts[i] - tuning.profile_discount, 0))
            sums[hash % PROFILE_SIZE] += root if hash >> 63 else -root
        for i in range(PROFILE_SIZE):
            square += sums[i] * sums[i]
        cdef int16_t* profile = <int16_t*>self.profile_of(leaf)
        cdef double scale = UNIT / sqrt(square)
        for i in range(PROFILE_SIZE):
            profile[i] = <int16_t>(scale * sums[i])
        self.sample.budget.charge(3 * (self.sample.words.size + PROFILE_SIZE))
        if self.kinship is not None:
            self.kinship.note_profile(leaf, counts, self.sample.words.size)
        return 0

    cdef const int16_t* profile_of(self, int leaf) except NULL nogil:
        if leaf >= self.profiles.size or self.profiles.data[leaf] == NULL:
            memset(self.profiles.allocate(leaf, PROFILE_BYTES), 0, PROFILE_BYTES)
        return <int16_t*>self.profiles.data[leaf]

    cdef int measure(self) except -1 nogil:
        cdef int a, b, size
        self.columns.size = 0
        for a in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if not has_mark(self.tree, a, IS_SETTLED):
                self.columns.push(a)
        size = self.size = self.columns.size
        self.cosines.grow(size * size)
        for a in range(size):
            for b in range(a + 1):
                self.cosines.data[a * size + b] = self.cosines.data[b * size + a] = product(
                    self.profile_of(self.columns.data[a]), self.profile_of(self.columns.data[b])
                )
        self.sample.budget.charge(size * size * PROFILE_SIZE // 32)
        if self.kinship is not None:
            self.kinship.measure(self.profiles, self.cosines.data, <double>UNIT * UNIT)
        self.normalise()
        if size < leaf_count(self.tree) and self.tree.directions.dimensions:
            self.scratch.grow(leaf_count(self.tree))
            for a in range(leaf_count(self.tree)):
                b = self.tree.nodes[leaf_columns(self.tree)[a]].documents
                self.scratch.data[a] = b / <double>self.tree.members.size
            self.tree.directions.recentre(
                leaf_columns(self.tree), self.scratch.data, leaf_count(self.tree)
            )
        return 0

    cdef int normalise(self) except -1 nogil:
        """Turns the products of the profiles into the cosines of their departures from the mean."""
        cdef int a, b, size = self.size
        self.scratch.grow(3 * size)
        cdef double* table = self.cosines.data
        cdef double* shares = self.scratch.data
        cdef double* means = shares + size
        cdef double* lengths = means + size
        cdef double overall = 0
        cdef double total = 0, most = tuning.largest_say * self.tree.members.size / <double>size
        for a in range(size):
            shares[a] = min(self.tree.nodes[self.columns.data[a]].documents, most)
            total += shares[a]
        for a in range(size):
            shares[a] /= total
        for a in range(size):
            means[a] = 0
            for b in range(size):
                means[a] += shares[b] * table[a * size + b]
            overall += shares[a] * means[a]
        for a in range(size):
            lengths[a] = sqrt(max(table[a * size + a] - 2 * means[a] + overall, 1))
        for a in range(size):
            for b in range(size):
                table[a * size + b] += overall - means[a] - means[b]
                table[a * size + b] /= lengths[a] * lengths[b]
        if self.tree.directions.dimensions:
            self.tree.directions.recentre(self.columns.data, shares, size)
            self.blend_directions()
        return 0

    cdef void blend_directions(self) noexcept nogil:
        cdef const int32_t* columns = self.columns.data
        cdef double* table = self.cosines.data
        cdef int a, b, size = self.size
        for a in range(size):
            for b in range(a):
                table[a * size + b] += tuning.direction_share * (
                    self.tree.directions.cosine_of(columns[a], columns[b]) - table[a * size + b]
                )
                table[b * size + a] = table[a * size + b]

    def save(self):
        yield from self.profiles.save("tree.profiles")
        yield from self.kinship.save() if self.kinship is not None else ()

    def load(self, sections):
        self.profiles.load(sections, "tree.profiles")
        if self.kinship is not None:
            self.kinship.load(sections)
        for profile in self.profiles.data[:self.profiles.size]:
            if blob_length(profile) not in (0, PROFILE_BYTES):
                malformed("profile of a topic")
