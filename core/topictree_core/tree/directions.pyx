"""The direction of each topic, from its documents' vectors."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t, int64_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints, Longs, malformed

from topictree_core.sections import Section

cdef float UNIT = 4096


cdef inline float scale_of(const int8_t* vector, int dimensions) noexcept nogil:
    cdef int32_t i, square = 0
    for i in range(dimensions):
        square += vector[i] * vector[i]
    return UNIT / sqrt(square)


@cython.final
cdef class Directions:
    def __cinit__(self, int dimensions):
        self.dimensions = dimensions
        self.width = (dimensions + DOT_LANES - 1) // DOT_LANES * DOT_LANES
        self.centre, self.sums, self.counts = Ints(), Longs(), Ints()
        self.rows, self.squares = Ints(), Doubles()
        self.centre.grow(self.width)

    cdef int reserve(self, int columns) except -1 nogil:
        self.sums.grow(columns * self.dimensions)
        self.rows.grow(columns * self.width)
        self.squares.grow(columns)
        return self.counts.grow(columns)

    cdef void add(self, int column, const int8_t* vector, int change) noexcept nogil:
        if vector == NULL:
            return
        cdef int64_t* sums = self.sums.data + column * self.dimensions
        cdef float scale = change * scale_of(vector, self.dimensions)
        cdef int i
        for i in range(self.dimensions):
            sums[i] += <int32_t>(scale * vector[i])
        self.counts.data[column] = self.counts.data[column] + change
        self.refresh(column)

    cdef void refresh(self, int column) noexcept nogil:
        cdef const int64_t* sums = self.sums.data + column * self.dimensions
        cdef const float* centre = <float*>self.centre.data
        cdef float* row = <float*>self.rows.data + column * self.width
        cdef float count = self.counts.data[column], scale = 1 / UNIT
        cdef int i
        for i in range(self.dimensions):
            row[i] = scale * <float>sums[i] - count * centre[i]
        self.squares.data[column] = dot(row, row, self.width)

    cdef void pass_up(self, int column, int ancestor, int sign) noexcept nogil:
        cdef int64_t* sums = self.sums.data
        cdef int i
        for i in range(self.dimensions):
            sums[ancestor * self.dimensions + i] += sign * sums[column * self.dimensions + i]
        self.counts.data[ancestor] = self.counts.data[ancestor] + sign * self.counts.data[column]
        self.refresh(ancestor)

    cdef void recentre(self, const int32_t* columns, const double* shares, int size) noexcept nogil:
        cdef float* centre = <float*>self.centre.data
        cdef int at, i
        cdef float share
        memset(centre, 0, self.width * sizeof(float))
        for at in range(size):
            share = shares[at] / (UNIT * max(self.counts.data[columns[at]], 1))
            for i in range(self.dimensions):
                centre[i] += share * <float>self.sums.data[columns[at] * self.dimensions + i]
        for at in range(self.counts.size):
            self.refresh(at)

    cdef void read(self, const int8_t* vector, float* row) noexcept nogil:
        cdef const float* centre = <float*>self.centre.data
        cdef float scale = scale_of(vector, self.dimensions) / UNIT
        cdef int i
        for i in range(self.dimensions):
            row[i] = scale * vector[i] - centre[i]

    cdef double spread(self) noexcept nogil:
        cdef const float* centre = <float*>self.centre.data
        return max(1 - dot(centre, centre, self.width), 0.02)

    cdef double cosine(self, int column, const float* row, double square, bint own) noexcept nogil:
        cdef double shared = dot(row, <float*>self.rows.data + column * self.width, self.width)
        return cosine_with_sum(
            shared, square, self.squares.data[column], self.counts.data[column], own
        )

    cdef double cosine_of(self, int column, int other) noexcept nogil:
        cdef const float* rows = <float*>self.rows.data
        cdef double shared = dot(rows + column * self.width, rows + other * self.width, self.width)
        return shared / sqrt(self.squares.data[column] * self.squares.data[other] + 1e-12)

    @property
    def memory_bytes(self):
        return 8 * self.sums.capacity + 4 * self.rows.capacity

    def save(self):
        if self.dimensions:
            yield Section("tree.centre", {"centre": np.frombuffer(self.centre.dump(), np.float32)})

    def load(self, sections):
        centre = sections.get("tree.centre").array("centre", np.float32)
        if len(centre) not in (0, self.width) or not (abs(centre) <= 2).all():
            malformed("centre of the vectors")
        if len(centre):
            self.centre.load(centre.tobytes())
