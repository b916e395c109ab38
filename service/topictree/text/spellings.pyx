"""The real words behind stems.

Each document keeps how it spelled its stems, and the commonest spelling among the live documents
is shown. So what is shown depends on nothing but them, and a deleted document leaves no trace.

A document's spellings have spaces between them. Each is the start that the word and the stem have
in common, the rest of the word and the rest of the stem, with bars between: "deliver|y|i". Empty
parts at the end are left out.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memchr, memcpy

from topictree_core.buffers cimport Blobs, Ints, blob_length, prefetch
from topictree_core.strings cimport PREFETCHED, Strings

cdef enum:
    BYTES_PER_STEM = 200  # Measured: its string, its list, and their place in the dictionary.
    LONGEST_NUMBER = 5


def spelling_of(str word not None, str stem not None):
    if word == stem:
        return word.encode()
    cdef Py_ssize_t shared = 0, most = min(len(word), len(stem))
    while shared < most and word[shared] == stem[shared]:
        shared += 1
    return f"{word[:shared]}|{word[shared:]}|{stem[shared:]}".rstrip("|").encode()


cpdef tuple word_and_stem(bytes spelling):
    start, _, ends = spelling.decode(errors="replace").partition("|")
    word_end, _, stem_end = ends.partition("|")
    return start + word_end, start + stem_end


def forms_of(stems, bytes packed not None):
    """The words that these spellings have for any of the stems, each with its stem."""
    cdef const char* text = packed
    cdef const char* sought
    cdef Py_ssize_t at, start, shared, size = len(packed)
    likely = set()  # Those whose common start is one that a stem has.
    for encoded in [stem.encode() for stem in stems]:
        sought, at = encoded, 0
        while at < size:
            start, shared = at, 0
            while sought[shared] and text[start + shared] == sought[shared]:
                shared += 1
            while at < size and text[at] != c" ":
                at += 1
            if start + shared == at or text[start + shared] == c"|":
                likely.add(packed[start:at])
            at += 1
    return {word: stem for word, stem in map(word_and_stem, likely) if stem in stems}


@cython.final
cdef class Spellings:
    """Those of each document, by slot. Each spelling is kept once, under a number."""

    cdef Strings spellings
    cdef Ints counts, free_numbers  # The first by number: how many documents have it.
    cdef dict by_stem  # Lists of numbers, but for the spelling that is the stem itself.
    cdef Blobs documents  # Their numbers, at seven bits a byte. A top bit says that more follow.

    def __cinit__(self):
        self.spellings, self.counts, self.free_numbers = Strings(), Ints(), Ints()
        self.by_stem, self.documents = {}, Blobs()

    def __iter__(self):
        """Each once."""
        return filter(None, map(self.spellings.get, range(self.counts.size)))

    def __bool__(self):
        return self.spellings.count > 0

    @property
    def slot_count(self):
        return self.documents.size

    @property
    def memory_bytes(self):
        return self.documents.size and (
            self.documents.memory_bytes + 8 * self.documents.capacity + self.spellings.memory_bytes
            + 4 * self.counts.capacity + BYTES_PER_STEM * len(self.by_stem)
        )

    def slots(self):
        return [slot for slot in range(self.documents.size) if self.documents.data[slot] != NULL]

    def add(self, Py_ssize_t slot, bytes packed not None):
        self.remove(slot)
        if not packed:
            return
        cdef bytearray room = bytearray(LONGEST_NUMBER * (len(packed) // 2 + 1))
        cdef uint8_t* numbers = room
        cdef const char* at = packed
        cdef const char* end = at + len(packed)
        cdef const char* stop
        cdef const char* starts[PREFETCHED]
        cdef Py_ssize_t lengths[PREFETCHED]
        cdef uint32_t hashes[PREFETCHED]
        cdef Py_ssize_t size = 0
        cdef uint32_t number
        cdef int index, count
        while at < end:
            count = 0
            while at < end and count < PREFETCHED:
                stop = <const char*> memchr(at, c" ", end - at)
                if stop == NULL:
                    stop = end
                starts[count], lengths[count] = at, stop - at
                hashes[count] = self.spellings.hash_of(at, stop - at)
                count += stop > at
                at = stop + 1
            self.spellings.prefetch(hashes, count)
            for index in range(count):
                number = self.count(starts[index], lengths[index])
                while number > 0x7F:
                    numbers[size] = number & 0x7F | 0x80
                    number, size = number >> 7, size + 1
                numbers[size] = number
                size += 1
        if size:
            memcpy(self.documents.allocate(slot, size), numbers, size)

    def remove(self, Py_ssize_t slot):
        if slot < 0:
            raise KeyError(slot)
        if slot >= self.documents.size or self.documents.data[slot] == NULL:
            return
        cdef Ints numbers = self.numbers(slot)
        cdef int32_t number
        for number in numbers.data[:numbers.size]:
            self.counts.data[number] -= 1
            if not self.counts.data[number]:
                word, stem = word_and_stem(self.spellings.get(number))
                if word != stem:
                    self.by_stem[stem].remove(number)
                    if not self.by_stem[stem]:
                        del self.by_stem[stem]
                self.spellings.discard(number)
                self.free_numbers.push(number)
        self.documents.release(slot)

    def of(self, Py_ssize_t slot):
        """What `add` was given."""
        cdef Ints numbers = self.numbers(slot)
        cdef char** texts = self.spellings.keys.data
        cdef int32_t number
        cdef Py_ssize_t size = 0
        for number in numbers.data[:numbers.size]:
            prefetch(texts[number])
        for number in numbers.data[:numbers.size]:
            size += blob_length(texts[number]) + 1
        cdef bytearray room = bytearray(size)
        cdef char* start = room
        cdef char* at = start
        for number in numbers.data[:numbers.size]:
            memcpy(at, texts[number], blob_length(texts[number]))
            at += blob_length(texts[number])
            at[0] = c" "
            at += 1
        return start[:max(size - 1, 0)]

    def shown(self, str stem not None):
        """The commonest word with this stem, and of those the shortest and the first."""
        number = self.spellings.find(stem.encode())
        ranked = [(-self.counts.data[number], len(stem), stem)] if number >= 0 else []
        for number in self.by_stem.get(stem, ()):
            word = word_and_stem(self.spellings.get(number))[0]
            ranked.append((-self.counts.data[number], len(word), word))
        return min(ranked)[2] if ranked else stem

    cdef int32_t count(self, const char* spelling, Py_ssize_t length) except -1:
        """Once more. Gives its number."""
        cdef int32_t number = self.spellings.lookup(spelling, length)
        if number < 0:
            if not self.free_numbers.size:
                self.free_numbers.push(self.counts.size)
                self.counts.push(0)
            self.free_numbers.size -= 1
            number = self.free_numbers.data[self.free_numbers.size]
            self.spellings.insert(number, spelling, length)
            if memchr(spelling, c"|", length):
                word, stem = word_and_stem(spelling[:length])
                if word != stem:
                    self.by_stem.setdefault(stem, []).append(number)
        self.counts.data[number] += 1
        return number

    cdef Ints numbers(self, Py_ssize_t slot):
        cdef Ints numbers = Ints()
        cdef const uint8_t* packed = NULL
        cdef uint32_t byte, number = 0, shift = 0
        if 0 <= slot < self.documents.size:
            packed = <const uint8_t*> self.documents.data[slot]
        for byte in packed[:blob_length(packed)]:
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte <= 0x7F:
                numbers.push(number)
                number = shift = 0
        return numbers
