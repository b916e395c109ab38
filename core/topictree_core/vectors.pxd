# A vector is the collection's `dimensions` signed bytes, scaled so that the largest is 127 or -127.
# Only its direction counts. Integers add up exactly, and so alike in any order and on any CPU.

from libc.stdint cimport int8_t

from topictree_core.buffers cimport Blobs


cdef inline const int8_t* vector_in(Blobs vectors, Py_ssize_t slot) noexcept nogil:
    """NULL if there is none."""
    return <const int8_t*>vectors.data[slot] if slot < vectors.size else NULL


cdef bint is_vector(const int8_t* vector, Py_ssize_t length, int dimensions) noexcept nogil
cpdef int check_vector(bytes vector, int dimensions) except -1
cdef int put_vector(Blobs vectors, Py_ssize_t slot, bytes vector) except -1
