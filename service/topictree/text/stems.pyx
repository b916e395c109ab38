"""Turns a text's counted words into stems, and asks the stemmer only of new words."""

import secrets

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from topictree.text.outline cimport COUNTED, hash_of_text, without_flags
from topictree.text.word_table cimport allocate, mask_for
from topictree_core.bag cimport BagWord, count_tokens, read_word
from topictree_core.buffers cimport Blobs, Ints
from topictree_core.strings cimport PREFETCHED, Strings

from topictree.text.spellings import spelling_of
from topictree_core.bag import MAX_WORD_BYTES

cdef enum:
    REMEMBERED_WORDS = 1 << 17  # About 20 MB.

cdef struct Entry:  # What is known of a word. Its stem and its spelling follow.
    uint32_t word_hash, stem_hash  # As an outline has them.
    int32_t stem_id
    int32_t stem_length, spelling_length

cdef struct Pair:
    uint32_t key  # From 1; 0 is a free place.
    uint32_t value

cdef uint64_t MULTIPLIER = secrets.randbits(64) | 1


cdef inline Pair* place_of(Pair* pairs, uint32_t mask, uint32_t key) noexcept:
    """The key's, or the free one that it would take."""
    cdef uint32_t at = (key * MULTIPLIER >> 32) & mask
    while pairs[at].key and pairs[at].key != key:
        at = (at + 1) & mask
    return &pairs[at]


@cython.final
cdef class Known:
    """Only ever added to, and only with the GIL held."""

    cdef Strings words, stems
    cdef Blobs entries  # By the word's slot.

    def __cinit__(self):
        self.words, self.stems, self.entries = Strings(), Strings(), Blobs()

    cdef Ints find(self, bytes bag):
        """Each word's slot, or -1."""
        cdef Ints slots = Ints()
        cdef const char* at = bag
        cdef const char* end = at + len(bag)
        cdef BagWord words[PREFETCHED]
        cdef uint32_t hashes[PREFETCHED]
        cdef int index, count
        while at < end:
            count = 0
            while at < end and count < PREFETCHED:
                at = read_word(at, &words[count])
                hashes[count] = self.words.hash_of(words[count].text, words[count].length)
                count += 1
            self.words.prefetch(hashes, count)
            for index in range(count):
                slots.push(self.words.lookup(words[index].text, words[index].length))
        return slots

    cdef int32_t add(self, str word, str stem) except -1:
        cdef bytes text = word.encode(), form = stem.encode()
        cdef bytes tail = form + spelling_of(word, stem)
        if len(form) > MAX_WORD_BYTES:
            raise ValueError(f"a stem has at most {MAX_WORD_BYTES} bytes, not {len(form)}")
        cdef int32_t slot = self.words.lookup(text, len(text))
        if slot >= 0:  # Another thread was quicker.
            return slot
        cdef int32_t stem_id = self.stems.lookup(form, len(form))
        if stem_id < 0:
            stem_id = self.stems.count
            self.stems.insert(stem_id, form, len(form))
        slot = self.words.count
        cdef Entry* entry = <Entry*> self.entries.allocate(slot, sizeof(Entry) + len(tail))
        entry[0] = Entry(
            hash_of_text(word), hash_of_text(stem), stem_id, len(form), len(tail) - len(form)
        )
        memcpy(entry + 1, <const char*> tail, len(tail))
        self.words.insert(slot, text, len(text))
        return slot


@cython.final
cdef class Stopped:
    """All words with these stems are left out, but for the kept words."""

    cdef Strings stems, kept_words

    def __cinit__(self, stems, kept_words):
        self.stems, self.kept_words = strings_of(stems), strings_of(kept_words)

    cdef inline bint has(self, const BagWord* word, const Entry* entry) noexcept:
        return (
            self.stems.count > 0
            and self.stems.lookup(<const char*> (entry + 1), entry.stem_length) >= 0
            and self.kept_words.lookup(word.text, word.length) < 0
        )


cdef Strings strings_of(words):
    strings = Strings()
    for slot, word in enumerate(filter(None, set(words))):
        strings.put(slot, word.encode())
    return strings


@cython.final
cdef class Stems:
    """`stem` takes a list of words and gives their stems. Threads can share this."""

    cdef readonly object stem
    cdef Known known

    def __cinit__(self, stem):
        self.stem, self.known = stem, Known()

    def apply(
        self, bytes bag not None, int title_length, bytes outline not None, Stopped stopped not None
    ):
        """A text's bag, title length and outline in stems, and how it spelled them."""
        count_tokens(bag)
        if self.known.words.count > REMEMBERED_WORDS:
            self.known = Known()
        cdef Known known = self.known
        cdef Ints slots = known.find(bag)
        self.learn(known, bag, slots)
        return in_stems(known, slots, bag, title_length, outline, stopped)

    cdef int learn(self, Known known, bytes bag, Ints slots) except -1:
        cdef const char* at = bag
        cdef BagWord word
        cdef Py_ssize_t index
        cdef list places = [], words = []
        for index in range(slots.size):
            at = read_word(at, &word)
            if slots.data[index] < 0:
                places.append(index)
                words.append(word.text[:word.length].decode())
        if words:
            for index, text, stem in zip(places, words, self.stem(words), strict=True):
                slots.data[index] = known.add(text, stem)
        return 0


cdef tuple in_stems(
    Known known, Ints slots, bytes bag, int title_length, bytes outline, Stopped stopped
):
    cdef const Entry* entry
    cdef Py_ssize_t index, room = 0
    for index in range(slots.size):
        entry = <Entry*> known.entries.data[slots.data[index]]
        room += 3 + max(entry.stem_length, entry.spelling_length)
    cdef uint32_t mask = mask_for(slots.size)
    cdef size_t table_bytes = 2 * (mask + 1) * sizeof(Pair)
    cdef Pair* count_places = <Pair*> allocate(table_bytes + 2 * room, 1)  # By the stem's id.
    cdef Pair* stem_hashes = count_places + mask + 1  # By the word's hash.
    cdef uint8_t* stems = <uint8_t*> count_places + table_bytes
    cdef uint8_t* spellings = stems + room
    cdef Py_ssize_t size = 0, spelled = 0
    cdef const char* at = bag
    cdef BagWord word
    cdef Pair* place
    cdef uint32_t count, title_stems = 0
    memset(count_places, 0, table_bytes)
    for index in range(slots.size):
        at = read_word(at, &word)
        entry = <Entry*> known.entries.data[slots.data[index]]
        if stopped.has(&word, entry):
            continue
        place = place_of(count_places, mask, entry.stem_id + 1)
        if not place.key:
            stems[size] = entry.stem_length
            memcpy(stems + size + 1, entry + 1, entry.stem_length)
            size += entry.stem_length + 3
            stems[size - 2] = stems[size - 1] = 0
            place[0] = Pair(entry.stem_id + 1, size - 2)
            title_stems += index < title_length
        count = stems[place.value] + 256 * stems[place.value + 1] + word.count
        stems[place.value], stems[place.value + 1] = count & 0xFF, count >> 8
        memcpy(
            spellings + spelled, <const char*> (entry + 1) + entry.stem_length,
            entry.spelling_length,
        )
        spelled += entry.spelling_length + 1
        spellings[spelled - 1] = c" "
        place_of(stem_hashes, mask, entry.word_hash + 1)[0] = Pair(
            entry.word_hash + 1, entry.stem_hash
        )
    try:
        return (
            stems[:size], title_stems, outline_in_stems(outline, stem_hashes, mask),
            spellings[:max(spelled - 1, 0)],
        )
    finally:
        free(count_places)


cdef bytes outline_in_stems(bytes outline, Pair* stem_hashes, uint32_t mask):
    """A word that has no stem there is not counted."""
    cdef bytes stemmed = PyBytes_FromStringAndSize(NULL, len(outline))
    cdef const uint32_t* words = <const uint32_t*> <const char*> outline
    cdef uint32_t* stems = <uint32_t*> <char*> stemmed
    cdef const Pair* place
    cdef uint32_t hashed
    cdef Py_ssize_t at
    for at in range(len(outline) // 4):
        hashed = without_flags(words[at])
        place = place_of(stem_hashes, mask, hashed + 1)
        stems[at] = place.value | (words[at] - hashed) if place.key else words[at] & ~COUNTED
    return stemmed
