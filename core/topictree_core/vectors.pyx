"""A direction as bytes: the form in which the log stores a vector and the core takes it."""

import numpy as np

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport fabs, isfinite
from libc.stdint cimport int8_t, int32_t, int64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from topictree_core.buffers cimport Blobs

MAX_DIMENSIONS = 4096

cdef enum:
    LARGEST = 127


def pack_vector(numbers):
    """Empty for zeros, which have no direction. Raises ValueError for NaN or infinity."""
    cdef const double[::1] values = np.ascontiguousarray(numbers, np.float64)
    cdef Py_ssize_t i, size = values.shape[0]
    cdef double largest = 0
    for i in range(size):
        if not isfinite(values[i]):
            raise ValueError(f"a vector must hold finite numbers, not {values[i]}")
        largest = max(largest, fabs(values[i]))
    if largest == 0:
        return b""
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, size)
    cdef int8_t* vector = <int8_t*>PyBytes_AS_STRING(packed)
    for i in range(size):
        # Made positive for a moment, so that cutting off the fraction rounds it.
        vector[i] = <int>(values[i] / largest * LARGEST + 128.5) - 128
    return packed


def sum_rows(const float[:, ::1] table, const int32_t[::1] rows, const int64_t[::1] ends):
    """A sum for each run of `rows`, in their order. Of 16-bit numbers, it is exact."""
    sums = np.zeros((ends.shape[0], table.shape[1]))
    cdef double[:, ::1] totals = sums
    cdef double* total
    cdef const float* row
    cdef Py_ssize_t run, i, at = 0, size = table.shape[1]
    for run in range(ends.shape[0]):
        if ends[run] > rows.shape[0]:
            raise IndexError("a run ends after the last row")
    for i in range(rows.shape[0]):
        if not 0 <= rows[i] < table.shape[0]:
            raise IndexError(f"the table has no row {rows[i]}")
    with nogil:
        for run in range(ends.shape[0]):
            total = &totals[run, 0]
            while at < ends[run]:
                row = &table[rows[at], 0]
                for i in range(size):
                    total[i] += row[i]
                at += 1
    return sums


cdef bint is_vector(const int8_t* vector, Py_ssize_t length, int dimensions) noexcept nogil:
    cdef int largest = 0
    cdef Py_ssize_t i
    for i in range(length):
        largest = max(largest, abs(vector[i]))
    return length == dimensions and largest == LARGEST


cpdef int check_vector(bytes vector, int dimensions) except -1:
    """Raises ValueError unless it is empty, or packed from this many numbers."""
    if len(vector) and not is_vector(<const int8_t*><const char*>vector, len(vector), dimensions):
        raise ValueError(f"malformed vector: it is not packed from {dimensions} numbers")
    return 0


cdef int put_vector(Blobs vectors, Py_ssize_t slot, bytes vector) except -1:
    if len(vector):
        memcpy(vectors.allocate(slot, len(vector)), <const char*>vector, len(vector))
    return 0
