# Growable memory for use without the GIL. Each object owns its memory and frees it when it dies.
# Growing may move `data`, so take the pointer again afterwards. New room is zeroed.

cimport cython
from libc.stdint cimport int32_t, int64_t


cdef extern from "portable.h" nogil:
    void prefetch "topictree_prefetch"(const void* address)


cdef int out_of_memory() except -1 nogil
cdef int malformed(const char* what) except -1 nogil
cdef int reserve(
    void* data_address, Py_ssize_t* capacity, Py_ssize_t wanted, size_t item_bytes
) except -1 nogil


@cython.final
cdef class Ints:
    cdef int32_t* data
    cdef Py_ssize_t size, capacity

    cdef int grow(self, Py_ssize_t size) except -1 nogil  # to at least this size
    cdef int push(self, int32_t value) except -1 nogil
    cdef bytes dump(self)
    cdef int load(self, bytes block) except -1


@cython.final
cdef class Longs:
    cdef int64_t* data
    cdef Py_ssize_t size, capacity

    cdef int grow(self, Py_ssize_t size) except -1 nogil
    cdef int push(self, int64_t value) except -1 nogil
    cdef bytes dump(self)
    cdef int load(self, bytes block) except -1


@cython.final
cdef class Doubles:
    cdef double* data
    cdef Py_ssize_t size, capacity

    cdef int grow(self, Py_ssize_t size) except -1 nogil
    cdef int push(self, double value) except -1 nogil
    cdef bytes dump(self)
    cdef int load(self, bytes block) except -1


# One allocation for each slot, or NULL. Each is aligned to 4 bytes and knows its own length.
@cython.final
cdef class Blobs:
    cdef char** data
    cdef Py_ssize_t size, capacity
    cdef readonly int64_t memory_bytes

    cdef int grow(self, Py_ssize_t size) except -1 nogil
    # Sets a slot's length and keeps its content; added bytes are not zeroed.
    cdef char* allocate(self, Py_ssize_t slot, Py_ssize_t length) except NULL nogil
    cdef void release(self, Py_ssize_t slot) noexcept nogil
    cdef bytes dump(self, Py_ssize_t start, Py_ssize_t stop)
    cdef Py_ssize_t load_at(self, Py_ssize_t start, bytes block) except -1  # gives the stop


cdef inline int32_t blob_length(const void* blob) noexcept nogil:
    return (<const int32_t*>blob - 1)[0] if blob != NULL else 0
