cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from topictree_core.buffers cimport Blobs


cdef enum:
    PREFETCHED = 64  # Keys whose memory is best asked for at one time.


cdef struct Bucket:
    uint32_t hash
    int32_t entry  # The slot plus one; 0 is an empty bucket.


@cython.final
cdef class Strings:
    cdef Blobs keys
    cdef Bucket* buckets  # Open addressing with linear probing, at most half full.
    cdef Py_ssize_t bucket_count, count
    cdef uint64_t salt  # Random, so that no chosen keys can crowd a bucket. It affects no result.

    cdef uint32_t hash_of(self, const char* key, Py_ssize_t length) noexcept nogil
    cdef void prefetch(self, const uint32_t* hashes, int count) noexcept nogil
    cdef int32_t lookup(self, const char* key, Py_ssize_t length) noexcept nogil  # -1 if absent
    cdef int insert(self, int32_t slot, const char* key, Py_ssize_t length) except -1 nogil
    cdef void discard(self, int32_t slot) noexcept nogil
    cdef int index(self, int32_t slot) except -1 nogil
    cdef int widen(self) except -1 nogil
    cdef int index_range(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil
