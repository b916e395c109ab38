# The vectors' part in a bisection: a sample's vectors from their own mean, and the sum of those on
# side 1. Each side is a Gaussian ball about its mean. A document with no vector has a row of zeros.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.stream.sample cimport Sample


@cython.final
cdef class Points:
    cdef Sample sample
    cdef int width, size  # Both 0 in a collection with no vectors.
    cdef Ints rows  # Floats: one row for each document, and then the sum.
    cdef Doubles squares  # By document.
    cdef double sum_square  # Negative until it is needed.
    cdef double offset  # The squared distance of the sample's mean from the collection's centre.
    cdef double precision  # The nats that a squared distance is worth.

    cdef int take(self) except -1 nogil  # From the sample as it is now.
    cdef void clear(self) noexcept nogil  # Empties side 1.
    cdef void move(self, int document, int change) noexcept nogil  # To side 1, or from it.
    # `ones` is the number of documents on side 1.
    cdef double log_odds(self, int document, int side, int ones) noexcept nogil
    cdef double evidence(self, int ones) noexcept nogil
    cdef double gain(self, int ones) noexcept nogil  # From 0 to 1, whatever the encoder's scale.
    cdef void seed(self, int32_t* sides) noexcept nogil  # By the principal direction.

    cdef double between(self, int ones) noexcept nogil
    cdef float* row(self, int document) noexcept nogil
    cdef double square_of_sum(self) noexcept nogil
