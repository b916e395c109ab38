# The vectors of the documents in and under each topic, summed. A vector counts as integers of
# length UNIT, so the sums are exact and a deleted document leaves no trace in them.
#
# All vectors of one collection have much in common, so each is taken from a centre first. A topic's
# direction is that of its mean from there.

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t

from topictree_core.buffers cimport Doubles, Ints, Longs


cdef extern from "tree/dot.h" nogil:
    enum: DOT_LANES
    float dot(const float* one, const float* other, int width)


@cython.final
cdef class Directions:
    cdef int dimensions  # 0 in a collection with no vectors, where nothing here is used.
    cdef int width  # Of a row of floats, which is padded with zeros.
    cdef Ints centre  # A row, and the only part that is stored.
    cdef Longs sums  # By column, then dimension.
    cdef Ints counts  # By column: its vectors.
    cdef Ints rows  # By column: the sum of its vectors from the centre.
    cdef Doubles squares  # By column: of the length of that row.

    cdef int reserve(self, int columns) except -1 nogil
    cdef void add(self, int column, const int8_t* vector, int change) noexcept nogil  # Or NULL.
    cdef void pass_up(self, int column, int ancestor, int sign) noexcept nogil  # All that it has.
    cdef void refresh(self, int column) noexcept nogil
    # Puts the centre at the mean of these columns' means, with these shares.
    cdef void recentre(self, const int32_t* columns, const double* shares, int size) noexcept nogil

    cdef void read(self, const int8_t* vector, float* row) noexcept nogil  # From the centre.
    cdef double spread(self) noexcept nogil  # About the mean square of the rows that `read` gives.
    # With a row of that square. If it is one of the column's `own`, it is left out of the column.
    cdef double cosine(self, int column, const float* row, double square, bint own) noexcept nogil
    cdef double cosine_of(self, int column, int other) noexcept nogil


cdef inline double cosine_with_sum(
    double shared, double square, double sum_square, int count, bint own
) noexcept nogil:
    """Of a row with a sum of rows. The sum is lengthened by what chance gives so many of them,
    since one that is little more than that has no direction."""
    if own:
        shared, sum_square = shared - square, max(sum_square - 2 * shared + square, 0)
    return shared / sqrt(square * (sum_square + (count - own + 0.1) * square) + 1e-12)
