"""The documents and the vocabulary, stored once for both models."""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from topictree_core.bag cimport BagWord, count_tokens, read_word
from topictree_core.buffers cimport Blobs, Ints, Longs, blob_length, malformed, reserve
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.strings cimport PREFETCHED, Strings
from topictree_core.vectors cimport check_vector, is_vector, put_vector

from topictree_core.bag import MAX_TOKENS, MAX_WORD_BYTES, pack_bag
from topictree_core.sections import Section

# The members of `Document` before its length, which is stored with the tokens.
DOCUMENT_HEAD = np.dtype([("source", "<i4"), ("title_length", "<i4")])
cdef int max_tokens = MAX_TOKENS, max_word_bytes = MAX_WORD_BYTES


cdef inline Py_ssize_t document_bytes(Py_ssize_t length) noexcept nogil:
    return sizeof(Document) + length * sizeof(int32_t)


cdef Document* start_document(
    Blobs blobs, Py_ssize_t slot, int room, int32_t source
) except NULL nogil:
    cdef Document* document = <Document*>blobs.allocate(slot, document_bytes(room))
    document[0] = Document(source, 0, 0)
    return document


cdef inline void append(Document* document, int32_t word, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        tokens_of(document)[document.length + i] = word
    document.length += count


cdef int32_t different_words(const Document* document) noexcept nogil:
    cdef int32_t word, previous = -1, count = 0
    for word in tokens_of(document)[:document.length]:
        count += word != previous
        previous = word
    return count


cdef inline int32_t take_slot(Ints free_slots, Py_ssize_t size) noexcept nogil:
    if free_slots.size == 0:
        return size
    free_slots.size -= 1
    return free_slots.data[free_slots.size]


cdef inline Py_ssize_t most_words(Corpus corpus, bytes bag) noexcept:
    """The slots that there could be once the bag is in. A word takes four of its bytes, or more."""
    return corpus.words.keys.size + len(bag) // 4


@cython.final
cdef class Corpus:
    def __cinit__(self, int dimensions=0):
        self.dimensions, self.vectors = dimensions, Blobs()
        self.documents, self.sequences = Blobs(), Longs()
        self.words, self.fingerprints, self.uses = Strings(), Longs(), Ints()
        self.free_documents, self.free_words = Ints(), Ints()
        self.doomed, self.dead_words = set(), Ints()

    def add(
        self, bytes bag not None, int32_t source, bytes vector not None=b"", int title_length=0
    ):
        cdef int length = count_tokens(bag)
        check_vector(vector, self.dimensions)
        cdef int32_t slot = take_slot(self.free_documents, self.documents.size)
        cdef Document* document = start_document(self.documents, slot, length, source)
        cdef const char* at = bag
        cdef BagWord word
        # All that `has_room` asks for, or it would go on saying no until the arrays were full.
        cdef Py_ssize_t words = most_words(self, bag)
        reserve(&self.words.keys.data, &self.words.keys.capacity, words, sizeof(char*))
        reserve(&self.fingerprints.data, &self.fingerprints.capacity, words, sizeof(int64_t))
        reserve(&self.uses.data, &self.uses.capacity, words, sizeof(int32_t))
        self.prefetch_words(at, at + len(bag))
        while document.length < length:
            at = read_word(at, &word)
            append(document, self.intern(word.text, word.length), word.count)
        if title_length > 0:
            document.title_length = min(title_length, different_words(document))
        self.count_uses(document, 1)
        put_vector(self.vectors, slot, vector)
        self.arrivals += 1
        self.document_count += 1
        self.sequences.grow(slot + 1)
        self.sequences.data[slot] = self.arrivals
        return slot

    def delete(self, Py_ssize_t slot):
        self.check(slot)
        if slot in self.doomed:
            raise KeyError(slot)
        self.doomed.add(slot)
        self.count_uses(document_at(self, slot), -1)
        self.document_count -= 1

    def settle(self):
        """Frees deleted documents and unused words. Both models must be up to date."""
        cdef int32_t slot, word
        for slot in self.doomed:
            self.documents.release(slot)
            self.vectors.release(slot)
            self.sequences.data[slot] = 0
            self.free_documents.push(slot)
        for word in self.dead_words.data[:self.dead_words.size]:
            if self.uses.data[word] == 0 and self.words.keys.data[word] != NULL:
                self.words.discard(word)
                self.free_words.push(word)
        self.doomed.clear()
        self.dead_words.size = 0

    cdef bint has_room(self, bytes bag, bytes vector) noexcept:
        cdef Py_ssize_t words = most_words(self, bag)
        return (
            words <= min(self.words.keys.capacity, self.fingerprints.capacity, self.uses.capacity)
            and self.documents.size < min(self.documents.capacity, self.sequences.capacity)
            and (self.documents.size < self.vectors.capacity or not len(vector))
        )

    cdef void prefetch_words(self, const char* at, const char* end) noexcept nogil:
        """Those of a bag, which would otherwise each wait for memory three times in turn."""
        cdef uint32_t hashes[PREFETCHED]
        cdef BagWord word
        cdef int count
        while at < end:
            count = 0
            while at < end and count < PREFETCHED:
                at = read_word(at, &word)
                hashes[count] = self.words.hash_of(word.text, word.length)
                count += 1
            self.words.prefetch(hashes, count)

    cdef int32_t intern(self, const char* text, int length) except -1 nogil:
        cdef int32_t word = self.words.lookup(text, length)
        if word < 0:
            word = take_slot(self.free_words, self.words.keys.size)
            self.words.insert(word, text, length)
            self.uses.grow(word + 1)
            self.fingerprints.grow(word + 1)
            self.fingerprints.data[word] = absorb_bytes(0, text, length)
        return word

    cdef int count_uses(self, const Document* document, int change) except -1 nogil:
        cdef int32_t word, previous = -1
        cdef int32_t* uses = self.uses.data
        for word in tokens_of(document)[:document.length]:
            if word != previous:
                self.vocabulary_size += uses[word] == 0
                uses[word] += change
                if uses[word] == 0:
                    self.vocabulary_size -= 1
                    self.dead_words.push(word)
            previous = word
        return 0

    cdef int check(self, Py_ssize_t slot) except -1:
        if not 0 <= slot < self.documents.size or self.documents.data[slot] == NULL:
            raise KeyError(slot)
        return 0

    cdef str text_of(self, int32_t word):
        return self.words.get(word).decode(errors="replace")

    cdef Blobs parse(self, bags, sources, title_lengths, Ints totals, Ints strangers):
        """Documents of the known words, with each one's tokens and unknown words counted."""
        cdef Blobs parsed = Blobs()
        cdef Document* document
        cdef BagWord word
        cdef int32_t known, unknown, title_left
        cdef bytes bag
        cdef const char* at
        cdef const char* end
        for bag, source, title_left in zip(bags, sources, title_lengths, strict=True):
            totals.push(count_tokens(bag))
            document = start_document(parsed, parsed.size, totals.data[totals.size - 1], source)
            unknown = 0
            at = bag
            end = at + len(bag)
            self.prefetch_words(at, end)
            while at < end:
                at = read_word(at, &word)
                known = self.words.lookup(word.text, word.length)
                if known >= 0:
                    append(document, known, word.count)
                    document.title_length += title_left > 0
                unknown += known < 0
                title_left -= 1
            strangers.push(unknown)
        return parsed

    cdef Blobs without(self, int32_t slot, const char* dropped):
        """A copy of one document less the flagged words."""
        cdef Blobs copy = Blobs()
        cdef const Document* document = document_at(self, slot)
        cdef Document* kept = start_document(copy, 0, document.length, document.source)
        cdef int32_t word
        for word in tokens_of(document)[:document.length]:
            append(kept, word, not dropped[word])
        return copy

    cdef void carry_title(self, int32_t slot, Document* kept) noexcept:
        """Counts the title's words in what is kept of a document, which has them in order."""
        cdef const Document* document = document_at(self, slot)
        cdef int32_t word, previous = -1, seen = 0, at = 0
        for word in tokens_of(document)[:document.length]:
            seen += word != previous
            if seen > document.title_length:
                break
            if at < kept.length and tokens_of(kept)[at] == word:
                kept.title_length += word != previous
                at += 1
            previous = word

    cdef int overwrite(self, int32_t slot, const Document* kept) except -1:
        self.count_uses(document_at(self, slot), -1)
        self.count_uses(kept, 1)
        cdef Py_ssize_t size = document_bytes(kept.length)
        memcpy(self.documents.allocate(slot, size), kept, size)
        return 0

    def replace_vector(self, Py_ssize_t slot, bytes vector not None):
        put_vector(self.vectors, slot, vector)

    def new_words(self, bytes bag not None):
        count_tokens(bag)
        cdef const char* at = bag
        cdef const char* end = at + len(bag)
        cdef BagWord word
        cdef int32_t known, count = 0
        while at < end:
            at = read_word(at, &word)
            known = self.words.lookup(word.text, word.length)
            count += known < 0 or self.uses.data[known] == 0
        return count

    def word_count(self, Py_ssize_t slot):
        self.check(slot)
        return document_at(self, slot).length

    def title_length(self, Py_ssize_t slot):
        self.check(slot)
        return document_at(self, slot).title_length

    def bag(self, Py_ssize_t slot):
        self.check(slot)
        cdef const Document* document = document_at(self, slot)
        counts = {}
        for word in tokens_of(document)[:document.length]:
            text = self.text_of(word)
            counts[text] = counts.get(text, 0) + 1
        return pack_bag(counts)

    def vector(self, Py_ssize_t slot):
        self.check(slot)
        cdef const char* vector = <const char*>vector_at(self, slot)
        return vector[:self.dimensions] if vector != NULL else b""

    def flag_words(self, words):
        """One byte for each word slot: 1 where it is one of these words."""
        flags = bytearray(self.uses.size)
        for word in words:
            if (slot := self.words.find(word.encode())) >= 0:
                flags[slot] = 1
        return bytes(flags)

    def slots_with(self, bytes flags not None):
        """The documents that hold any flagged word, oldest first."""
        cdef const char* flagged = flags
        cdef Longs found = Longs()
        cdef Py_ssize_t slot, size = self.documents.size if 1 in flags else 0
        cdef const Document* document
        cdef int32_t word
        with nogil:
            for slot in range(size):
                document = document_at(self, slot)
                if document != NULL:
                    for word in tokens_of(document)[:document.length]:
                        if flagged[word]:
                            found.push(slot)
                            break
        slots = np.frombuffer(found.dump(), np.int64)
        return slots[np.argsort(np.frombuffer(self.sequences.dump(), np.int64)[slots])]

    def digest(self):
        """A sum over the documents, so that their slots do not matter."""
        cdef uint64_t total = 0, digest
        cdef const Document* document
        cdef Py_ssize_t slot
        cdef int32_t word
        with nogil:
            for slot in range(self.documents.size):
                document = document_at(self, slot)
                if document != NULL:
                    digest = absorb(self.sequences.data[slot], document.source)
                    if document.title_length:
                        digest = absorb(digest, document.title_length)
                    for word in tokens_of(document)[:document.length]:
                        digest = 31 * digest + self.fingerprints.data[word]
                    if vector_at(self, slot) != NULL:
                        digest = absorb_bytes(digest, vector_at(self, slot), self.dimensions)
                    total += absorb(digest, 0)
        return total

    @property
    def memory_bytes(self):
        return (
            self.documents.memory_bytes + 16 * self.documents.capacity
            + self.vectors.memory_bytes + 8 * self.vectors.capacity
            + self.words.memory_bytes + 12 * self.uses.capacity
        )

    def save(self):
        sequences = np.frombuffer(self.sequences.dump(), np.int64)
        yield Section("corpus", {"arrivals": self.arrivals, "sequences": sequences})
        yield from self.words.keys.save("corpus.words")
        yield from self.documents.save("corpus.documents", DOCUMENT_HEAD)
        yield from self.vectors.save("corpus.vectors")

    def load(self, sections, int source_count):
        fields = sections.require("corpus")
        self.arrivals = fields.get("arrivals", 0)
        self.sequences.load(fields.array("sequences", np.int64).tobytes())
        self.words.keys.load(sections, "corpus.words")
        self.documents.load(sections, "corpus.documents", DOCUMENT_HEAD)
        self.vectors.load(sections, "corpus.vectors")
        with nogil:
            self.load_words()
            self.load_documents(source_count)
            self.check_vectors()

    def check_vocabulary(self):
        """Once all that holds words has been loaded."""
        for word in range(self.uses.size):
            if (self.uses.data[word] == 0) != (self.words.keys.data[word] == NULL):
                malformed("vocabulary: it is not that of the documents")

    cdef int load_words(self) except -1 nogil:
        cdef Py_ssize_t word
        cdef const char* text
        self.words.index_range(0, self.words.keys.size)
        self.uses.grow(self.words.keys.size)
        self.fingerprints.grow(self.words.keys.size)
        for word in range(self.words.keys.size):
            text = self.words.keys.data[word]
            if text == NULL:
                self.free_words.push(word)
            elif blob_length(text) > max_word_bytes:
                malformed("word length")
            else:
                self.fingerprints.data[word] = absorb_bytes(0, text, blob_length(text))
        return 0

    cdef int load_documents(self, int source_count) except -1 nogil:
        cdef const Document* document
        cdef Py_ssize_t slot
        cdef int32_t word
        if self.sequences.size != self.documents.size or not 0 <= self.arrivals < <int64_t>1 << 62:
            malformed("number of documents")
        for slot in range(self.documents.size):
            document = document_at(self, slot)
            if document == NULL:
                self.sequences.data[slot] = 0
                self.free_documents.push(slot)
                continue
            if (
                blob_length(document) < document_bytes(0)
                or not 0 <= document.length <= max_tokens
                or blob_length(document) != document_bytes(document.length)
                or not 0 <= document.source <= source_count
                or not 0 <= document.title_length <= different_words(document)
                or not 0 < self.sequences.data[slot] <= self.arrivals
            ):
                malformed("document")
            for word in tokens_of(document)[:document.length]:
                if not 0 <= word < self.uses.size:
                    malformed("word in a document")
            self.count_uses(document, 1)
            self.document_count += 1
        return 0

    cdef int check_vectors(self) except -1 nogil:
        cdef const int8_t* vector
        cdef Py_ssize_t slot
        if self.vectors.size > self.documents.size:
            malformed("number of vectors")
        for slot in range(self.vectors.size):
            vector = vector_at(self, slot)
            if vector != NULL and (
                document_at(self, slot) == NULL
                or not is_vector(vector, blob_length(vector), self.dimensions)
            ):
                malformed("vector")
        return 0
