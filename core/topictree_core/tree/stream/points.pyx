"""What a sample's vectors say about dividing it in two."""

cimport cython
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.corpus cimport vector_at
from topictree_core.random cimport below
from topictree_core.tree.directions cimport dot
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.tuning cimport tuning


cdef inline void add_to(float* total, const float* row, float scale, int width) noexcept nogil:
    cdef int i
    for i in range(width):
        total[i] += scale * row[i]


@cython.final
cdef class Points:
    def __cinit__(self, Sample sample not None):
        self.sample, self.width = sample, sample.tree.directions.width
        self.rows, self.squares = Ints(), Doubles()

    cdef inline float* row(self, int document) noexcept nogil:
        return <float*>self.rows.data + document * self.width

    cdef int take(self) except -1 nogil:
        if not self.width:
            return 0
        cdef int i, present = 0
        cdef const int8_t* vector
        self.size = self.sample.slots.size
        self.rows.grow((self.size + 1) * self.width)
        self.squares.grow(self.size)
        cdef float* total = self.row(self.size)
        memset(self.rows.data, 0, (self.size + 1) * self.width * sizeof(float))
        for i in range(self.size):
            vector = vector_at(self.sample.tree.corpus, self.sample.slots.data[i])
            self.squares.data[i] = vector != NULL
            if vector != NULL:
                self.sample.tree.directions.read(vector, self.row(i))
                add_to(total, self.row(i), 1, self.width)
                present += 1
        for i in range(self.size):
            if self.squares.data[i]:
                add_to(self.row(i), total, -1.0 / present, self.width)
                self.squares.data[i] = dot(self.row(i), self.row(i), self.width)
        self.offset = dot(total, total, self.width) / max(<double>present * present, 1)
        self.precision = 1 / self.sample.tree.directions.spread()
        self.sample.budget.charge(self.size * self.width // 4)
        return 0

    cdef void clear(self) noexcept nogil:
        if self.width:
            memset(self.row(self.size), 0, self.width * sizeof(float))
            self.sum_square = 0

    cdef void move(self, int document, int change) noexcept nogil:
        add_to(self.row(self.size), self.row(document), change, self.width)
        self.sum_square = -1

    cdef inline double square_of_sum(self) noexcept nogil:
        if self.sum_square < 0:
            self.sum_square = dot(self.row(self.size), self.row(self.size), self.width)
        return self.sum_square

    cdef double log_odds(self, int document, int side, int ones) noexcept nogil:
        """Of side 1, with the document left out of its own. Side 0's sum is minus side 1's."""
        if not self.width or self.squares.data[document] == 0:
            return 0
        cdef double own = self.squares.data[document], square = self.square_of_sum()
        cdef double shared = dot(self.row(document), self.row(self.size), self.width)
        # One more document is imagined on each side, at the mean.
        cdef double on_one = ones - side + 1, on_zero = self.size - ones + side
        cdef double one = shared - side * own - (square - side * (2 * shared - own)) / (2 * on_one)
        cdef double zero = -shared - (1 - side) * own
        zero -= (square + (1 - side) * (2 * shared + own)) / (2 * on_zero)
        return tuning.side_vector_weight * self.precision * (one / on_one - zero / on_zero)

    cdef double evidence(self, int ones) noexcept nogil:
        return tuning.vector_evidence * self.precision * self.between(ones)

    cdef double gain(self, int ones) noexcept nogil:
        cdef double apart = max(self.between(ones) / self.size, 1e-9)
        return apart / (apart + self.offset)

    cdef double between(self, int ones) noexcept nogil:
        """The sum of squares between the sides, less what fitting any two sides would give."""
        if not 0 < ones < self.size:
            return 0
        cdef double within = 0, square
        for square in self.squares.data[:self.size]:
            within += square / self.size
        cdef double between = self.square_of_sum() * (1.0 / ones + 1.0 / (self.size - ones))
        return between - tuning.vector_chance * within

    cdef void seed(self, int32_t* sides) noexcept nogil:
        """From one document's direction, by power iteration on the signs."""
        cdef float* total = self.row(self.size)
        cdef int i, _
        self.clear()
        self.move(below(&self.sample.tree.random, self.size), 1)
        for _ in range(tuning.power_iterations // 2):
            for i in range(self.size):
                sides[i] = dot(self.row(i), total, self.width) > 0
            self.clear()
            for i in range(self.size):
                if sides[i]:
                    self.move(i, 1)
        self.sample.budget.charge(tuning.power_iterations * self.size * self.width // 32)
