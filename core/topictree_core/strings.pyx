"""A two-way table between slots and byte strings, with no Python object for each."""

import secrets

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy

from topictree_core.buffers cimport Blobs, blob_length, malformed, out_of_memory
from topictree_core.buffers cimport prefetch as prefetch_line
from topictree_core.maths cimport absorb_bytes

cdef enum:
    LOOK_AHEAD = 8


cdef inline void settle(Bucket* buckets, Py_ssize_t mask, Bucket bucket) noexcept nogil:
    cdef Py_ssize_t at = bucket.hash & mask
    while buckets[at].entry:
        at = (at + 1) & mask
    buckets[at] = bucket


@cython.final
cdef class Strings:
    def __cinit__(self):
        self.keys = Blobs()
        self.salt = secrets.randbits(64)
        self.widen()

    def __dealloc__(self):
        free(self.buckets)

    cdef uint32_t hash_of(self, const char* key, Py_ssize_t length) noexcept nogil:
        return <uint32_t>absorb_bytes(self.salt, key, length)

    cdef void prefetch(self, const uint32_t* hashes, int count) noexcept nogil:
        """What looking up the keys with these hashes will most likely read."""
        cdef int32_t entries[PREFETCHED]
        cdef Py_ssize_t at, mask = self.bucket_count - 1
        cdef uint32_t hash
        cdef int32_t entry
        cdef int found = 0
        for hash in hashes[:count]:
            prefetch_line(&self.buckets[hash & mask])
        for hash in hashes[:count]:
            at = (hash + (self.buckets[hash & mask].hash != hash)) & mask
            entries[found] = self.buckets[at].entry
            found += self.buckets[at].entry != 0
        for entry in entries[:found]:
            prefetch_line(&self.keys.data[entry - 1])
        for entry in entries[:found]:
            prefetch_line(self.keys.data[entry - 1])

    cdef int32_t lookup(self, const char* key, Py_ssize_t length) noexcept nogil:
        cdef uint32_t hash = self.hash_of(key, length)
        cdef Py_ssize_t mask = self.bucket_count - 1, at = hash & mask
        cdef const char* held
        while self.buckets[at].entry:
            if self.buckets[at].hash == hash:
                held = self.keys.data[self.buckets[at].entry - 1]
                if blob_length(held) == length and memcmp(held, key, length) == 0:
                    return self.buckets[at].entry - 1
            at = (at + 1) & mask
        return -1

    cdef int insert(self, int32_t slot, const char* key, Py_ssize_t length) except -1 nogil:
        memcpy(self.keys.allocate(slot, length), key, length)
        return self.index(slot)

    cdef void discard(self, int32_t slot) noexcept nogil:
        cdef const char* key = self.keys.data[slot]
        cdef Py_ssize_t mask = self.bucket_count - 1
        cdef Py_ssize_t hole = self.hash_of(key, blob_length(key)) & mask
        while self.buckets[hole].entry != slot + 1:
            hole = (hole + 1) & mask
        # Later buckets of the run move back, unless that would put them before their home.
        cdef Py_ssize_t at = (hole + 1) & mask
        while self.buckets[at].entry:
            if (at - self.buckets[at].hash) & mask >= (at - hole) & mask:
                self.buckets[hole] = self.buckets[at]
                hole = at
            at = (at + 1) & mask
        self.buckets[hole].entry = 0
        self.keys.release(slot)
        self.count -= 1

    cdef int index(self, int32_t slot) except -1 nogil:
        if 2 * (self.count + 1) > self.bucket_count:
            self.widen()
        cdef const char* key = self.keys.data[slot]
        cdef uint32_t hash = self.hash_of(key, blob_length(key))
        settle(self.buckets, self.bucket_count - 1, Bucket(hash, slot + 1))
        self.count += 1
        return 0

    cdef int widen(self) except -1 nogil:
        cdef Py_ssize_t at, bucket_count = max(64, 2 * self.bucket_count)
        cdef Bucket* buckets = <Bucket*>calloc(bucket_count, sizeof(Bucket))
        if buckets == NULL:
            return out_of_memory()
        for at in range(self.bucket_count):
            if self.buckets[at].entry:
                settle(buckets, bucket_count - 1, self.buckets[at])
        free(self.buckets)
        self.buckets, self.bucket_count = buckets, bucket_count
        return 0

    cdef int index_range(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t slot
        cdef const char* later
        cdef uint32_t hash
        for slot in range(start, stop):
            later = self.keys.data[min(slot + LOOK_AHEAD, stop - 1)]
            hash = self.hash_of(later, blob_length(later))
            prefetch_line(&self.buckets[hash & (self.bucket_count - 1)])
            if self.keys.data[slot] != NULL:
                if self.lookup(self.keys.data[slot], blob_length(self.keys.data[slot])) >= 0:
                    self.keys.release(slot)
                    malformed("key: it occurs twice")
                self.index(slot)
        return 0

    def __len__(self):
        return self.count

    def find(self, bytes key not None):
        """The key's slot, or -1."""
        return self.lookup(key, len(key))

    def put(self, int32_t slot, bytes key not None):
        if slot < 0 or not key or self.lookup(key, len(key)) not in (-1, slot):
            raise ValueError("a key must be non-empty and have one slot")
        self.remove(slot)
        self.insert(slot, key, len(key))

    def get(self, Py_ssize_t slot):
        """The slot's key, or no bytes if it is free."""
        if not 0 <= slot < self.keys.size or self.keys.data[slot] == NULL:
            return b""
        return self.keys.data[slot][:blob_length(self.keys.data[slot])]

    def remove(self, Py_ssize_t slot):
        if 0 <= slot < self.keys.size and self.keys.data[slot] != NULL:
            self.discard(slot)

    def dump(self, Py_ssize_t start, Py_ssize_t stop):
        if not 0 <= start <= stop:
            raise ValueError("bad range of slots")
        return self.keys.dump(start, stop)

    def load(self, Py_ssize_t start, bytes block not None):
        """Takes what `dump` gave, in order of slot."""
        if start < self.keys.size:
            malformed("order of keys")
        self.index_range(start, self.keys.load_at(start, block))

    @property
    def memory_bytes(self):
        return self.keys.memory_bytes + 8 * (self.keys.capacity + self.bucket_count)
