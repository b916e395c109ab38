"""Growable memory for use without the GIL."""

import numpy as np

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from topictree_core.sections import Section, columns

cdef enum:
    BLOCK_BYTES = 1 << 20
    LONGEST_BLOB = 1 << 30
    BLOB_OVERHEAD = 20  # The length, and about what malloc keeps for itself.


cdef int out_of_memory() except -1 nogil:
    with gil:
        raise MemoryError()


cdef int malformed(const char* what) except -1 nogil:
    with gil:
        raise ValueError(f"malformed model: bad {what.decode()}")


cdef int reserve(
    void* data_address, Py_ssize_t* capacity, Py_ssize_t wanted, size_t item_bytes
) except -1 nogil:
    """Makes room for `wanted` items behind the pointer whose address is given."""
    if wanted <= capacity[0]:
        return 0
    cdef char* data
    memcpy(&data, data_address, sizeof(data))
    wanted = max(wanted, capacity[0] + capacity[0] // 4 + 8)
    data = <char*>realloc(data, wanted * item_bytes)
    if data == NULL:
        return out_of_memory()
    memset(data + capacity[0] * item_bytes, 0, (wanted - capacity[0]) * item_bytes)
    memcpy(data_address, &data, sizeof(data))
    capacity[0] = wanted
    return 0


cdef Py_ssize_t fill(
    void* data_address, Py_ssize_t* capacity, bytes block, Py_ssize_t item_bytes
) except -1:
    if len(block) % item_bytes:
        malformed("array length")
    reserve(data_address, capacity, len(block) // item_bytes + 1, item_bytes)
    memcpy((<char**>data_address)[0], <const char*>block, len(block))
    return len(block) // item_bytes


@cython.final
cdef class Ints:
    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, Py_ssize_t size) except -1 nogil:
        reserve(&self.data, &self.capacity, size, sizeof(int32_t))
        self.size = max(self.size, size)
        return 0

    cdef int push(self, int32_t value) except -1 nogil:
        self.grow(self.size + 1)
        self.data[self.size - 1] = value
        return 0

    cdef bytes dump(self):
        return PyBytes_FromStringAndSize(<char*>self.data, self.size * sizeof(int32_t))

    cdef int load(self, bytes block) except -1:
        self.size = fill(&self.data, &self.capacity, block, sizeof(int32_t))
        return 0


@cython.final
cdef class Longs:
    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, Py_ssize_t size) except -1 nogil:
        reserve(&self.data, &self.capacity, size, sizeof(int64_t))
        self.size = max(self.size, size)
        return 0

    cdef int push(self, int64_t value) except -1 nogil:
        self.grow(self.size + 1)
        self.data[self.size - 1] = value
        return 0

    cdef bytes dump(self):
        return PyBytes_FromStringAndSize(<char*>self.data, self.size * sizeof(int64_t))

    cdef int load(self, bytes block) except -1:
        self.size = fill(&self.data, &self.capacity, block, sizeof(int64_t))
        return 0


@cython.final
cdef class Doubles:
    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, Py_ssize_t size) except -1 nogil:
        reserve(&self.data, &self.capacity, size, sizeof(double))
        self.size = max(self.size, size)
        return 0

    cdef int push(self, double value) except -1 nogil:
        self.grow(self.size + 1)
        self.data[self.size - 1] = value
        return 0

    cdef bytes dump(self):
        return PyBytes_FromStringAndSize(<char*>self.data, self.size * sizeof(double))

    cdef int load(self, bytes block) except -1:
        self.size = fill(&self.data, &self.capacity, block, sizeof(double))
        return 0


@cython.final
cdef class Blobs:
    """In a block, each slot is a 4-byte length (0 when free) and then its bytes."""

    def __dealloc__(self):
        for slot in range(self.size):
            self.release(slot)
        free(self.data)

    cdef int grow(self, Py_ssize_t size) except -1 nogil:
        reserve(&self.data, &self.capacity, size, sizeof(char*))
        self.size = max(self.size, size)
        return 0

    cdef char* allocate(self, Py_ssize_t slot, Py_ssize_t length) except NULL nogil:
        self.grow(slot + 1)
        cdef char* old = self.data[slot]
        cdef int32_t before = blob_length(old) if old != NULL else -BLOB_OVERHEAD
        cdef int32_t* header = <int32_t*>realloc(old - 4 if old != NULL else NULL, length + 4)
        if header == NULL:
            out_of_memory()
        header[0] = length
        self.memory_bytes += length - before
        self.data[slot] = <char*>(header + 1)
        return self.data[slot]

    cdef void release(self, Py_ssize_t slot) noexcept nogil:
        if slot < self.size and self.data[slot] != NULL:
            self.memory_bytes -= blob_length(self.data[slot]) + BLOB_OVERHEAD
            free(self.data[slot] - 4)
            self.data[slot] = NULL

    cdef bytes dump(self, Py_ssize_t start, Py_ssize_t stop):
        return dump_apart(self, start, stop, 0)[1]

    cdef Py_ssize_t load_at(self, Py_ssize_t start, bytes block) except -1:
        return load_apart(self, start, b"", block, 0)

    def save(self, str name, head=None):
        """Yields a run of sections of about a megabyte.

        If each blob is a struct and then at least one more byte, give the struct's dtype as `head`.
        Its members are then fields of their own, so that one can be added.
        """
        cdef Py_ssize_t start = 0, stop = 0, size
        while start < self.size:
            size = 0
            while stop < self.size and size < BLOCK_BYTES:
                size += blob_length(self.data[stop]) + 4
                stop += 1
            heads, tails = dump_apart(self, start, stop, 0 if head is None else head.itemsize)
            fields = {} if head is None else columns(np.frombuffer(heads, head))
            yield Section(name, {**fields, "items": tails})
            start = stop

    def load(self, sections, str name, head=None):
        for fields in sections.each(name):
            heads = b"" if head is None else fields.records(head).tobytes()
            tails = fields.get("items", b"")
            load_apart(self, self.size, heads, tails, 0 if head is None else head.itemsize)


cdef tuple dump_apart(Blobs blobs, Py_ssize_t start, Py_ssize_t stop, int head_bytes):
    """The first bytes of the taken slots side by side, and a block of what follows them."""
    cdef Py_ssize_t slot, taken = 0, size = 4 * (stop - start)
    cdef int32_t length
    for slot in range(start, min(stop, blobs.size)):
        size += blob_length(blobs.data[slot])
        taken += blobs.data[slot] != NULL
    size -= taken * head_bytes
    cdef bytes heads = PyBytes_FromStringAndSize(NULL, taken * head_bytes)
    cdef bytes tails = PyBytes_FromStringAndSize(NULL, size)
    cdef char* head = PyBytes_AS_STRING(heads)
    cdef char* at = PyBytes_AS_STRING(tails)
    with nogil:
        memset(at, 0, size)
        for slot in range(start, min(stop, blobs.size)):
            if blobs.data[slot] != NULL:
                length = blob_length(blobs.data[slot]) - head_bytes
                memcpy(head, blobs.data[slot], head_bytes)
                memcpy(at, &length, 4)
                memcpy(at + 4, blobs.data[slot] + head_bytes, length)
                head += head_bytes
                at += length
            at += 4
    return heads, tails


cdef Py_ssize_t load_apart(
    Blobs blobs, Py_ssize_t start, bytes heads, bytes tails, int head_bytes
) except -1:
    cdef const char* head = heads
    cdef const char* heads_end = head + len(heads)
    cdef const char* at = tails
    cdef const char* end = at + len(tails)
    cdef char* blob
    cdef int32_t length
    with nogil:
        while at < end:
            if end - at < 4:
                malformed("record header")
            memcpy(&length, at, 4)
            if not 0 <= length <= min(end - at - 4, LONGEST_BLOB):
                malformed("record length")
            if length:
                if heads_end - head < head_bytes:
                    malformed("number of records")
                blob = blobs.allocate(start, head_bytes + length)
                memcpy(blob, head, head_bytes)
                memcpy(blob + head_bytes, at + 4, length)
                head += head_bytes
            at += length + 4
            start += 1
        if head != heads_end:
            malformed("number of records")
        blobs.grow(start)
    return start
