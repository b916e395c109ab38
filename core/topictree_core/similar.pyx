"""The documents most like a given one, found by reading all of them: exact, and with no index.

By words, likeness is the cosine of TF-IDF weights, each of which is the product of:

    count / (count + 1)
    1 + log((1 + documents) / (1 + documents with the word))
    1 + LEAD / (1 + different words before it / LEAD_WORDS), since titles say most

If the given document has a vector too, likeness is the mean of that and the cosine of the vectors.
With no known words, it is the latter.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from topictree_core.buffers cimport Doubles, Longs, prefetch
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of, vector_at
from topictree_core.learner cimport Questions
from topictree_core.maths cimport log
from topictree_core.vectors cimport vector_in


cdef extern from "products.h" nogil:
    ctypedef struct Products:
        int32_t shared, own
    Products products(const int8_t* wanted, const int8_t* vector, int size)


cdef enum:
    AHEAD = 8  # How many documents ahead memory is asked for.
    LEAST_ROOM = 256  # For candidates, between two sortings of them.
    WORTH_A_THREAD = 20_000  # Documents.
    LEAD_WORDS = 10

cdef double LEAD = 1.8


cdef struct Cursor:
    int token, word  # How many of each have been read.


@cython.final
cdef class Search:
    cdef Corpus corpus
    cdef double[::1] weights  # By word: its weight in the question, whose length is 1.
    cdef float[::1] squares  # Of those, in a smaller table for the pass over all documents.
    cdef Questions questions
    cdef const int8_t* direction  # The question's vector, or NULL.
    cdef double word_share  # Of the likeness. The vectors have the rest.
    cdef double direction_length
    cdef Longs slots  # With `scores`: the best so far, and the candidates since.
    cdef Doubles scores
    cdef double floor  # The likeness of the last of the best, which a candidate must beat.
    cdef int64_t floor_sequence  # That one's place in the order of arrival.

    def __init__(self, Corpus corpus not None, Questions questions not None):
        """Looks for the first of the questions."""
        cdef const Document* question = <Document*>questions.documents.data[0]
        cdef double length = length_of(corpus, question)
        cdef Cursor at = Cursor(0, 0)
        cdef int32_t word
        self.corpus, self.slots, self.scores = corpus, Longs(), Doubles()
        self.questions, self.direction = questions, vector_in(questions.vectors, 0)
        self.squares = np.zeros(corpus.uses.size, np.float32)
        self.weights = np.zeros(corpus.uses.size)
        while at.token < question.length:
            word = tokens_of(question)[at.token]
            self.weights[word] = next_weight(corpus, question, &at) / length
            self.squares[word] = self.weights[word] * self.weights[word]
        self.word_share = 1
        if self.direction != NULL:
            self.word_share = 0.5 * (question.length > 0)
            self.direction_length = sqrt(
                products(self.direction, self.direction, corpus.dimensions).own
            )

    def best(self, const uint8_t[::1] allowed, int count, int threads):
        """The slots and likenesses of the best allowed documents; of equals, the older first.

        A document whose likeness is not above zero is left out.
        """
        cdef Py_ssize_t i, stop = min(allowed.shape[0], self.corpus.documents.size)
        cdef Search helper
        if threads == 1 or stop < WORTH_A_THREAD:
            self.scan(allowed, 0, stop, count)
        else:  # Nothing is learned during a read, so both of the models' cores are free.
            helper = Search(self.corpus, self.questions)
            with ThreadPoolExecutor(1) as pool:
                second_half = pool.submit(helper.scan, allowed, stop // 2, stop, count)
                self.scan(allowed, 0, stop // 2, count)
            second_half.result()
            for i in range(helper.slots.size):
                self.slots.push(helper.slots.data[i])
                self.scores.push(helper.scores.data[i])
            self.keep_best(count)
        return np.frombuffer(self.slots.dump(), np.int64), np.frombuffer(self.scores.dump())

    def scan(self, const uint8_t[::1] allowed, Py_ssize_t slot, Py_ssize_t stop, int count):
        while slot < stop:
            with nogil:
                while slot < stop and self.slots.size < 2 * count + LEAST_ROOM:
                    if slot + AHEAD < stop and allowed[slot + AHEAD]:
                        self.fetch(slot + AHEAD)
                    if allowed[slot] and document_at(self.corpus, slot) != NULL:
                        self.consider(slot)
                    slot += 1
            self.keep_best(count)

    cdef void fetch(self, int32_t slot) noexcept nogil:
        cdef const int8_t* vector = vector_at(self.corpus, slot)
        cdef int line
        prefetch(document_at(self.corpus, slot))
        if vector != NULL and self.word_share < 1:
            for line in range(self.corpus.dimensions // 64 + 1):
                prefetch(vector + 64 * line)

    cdef int consider(self, int32_t slot) except -1 nogil:
        cdef const Document* document = document_at(self.corpus, slot)
        cdef double score = 0, shared = 0
        cdef int32_t word, previous = -1
        if self.word_share < 1:
            score = (1 - self.word_share) * self.vector_cosine(slot)
        if score + self.word_share < self.floor:
            return 0
        for word in tokens_of(document)[:document.length]:
            shared += self.squares[word] * (word != previous)
            previous = word
        # The cosine is at most the length of the part of the question that the document shares.
        # That rules most out before any logarithm is taken. The margin is for rounding.
        if shared > 0 and score + self.word_share * sqrt(shared) + 1e-6 >= self.floor:
            score += self.word_share * self.word_cosine(document)
        if score > self.floor or (
            score == self.floor and self.corpus.sequences.data[slot] < self.floor_sequence
        ):
            self.slots.push(slot)
            self.scores.push(score)
        return 0

    cdef double vector_cosine(self, int32_t slot) noexcept nogil:
        cdef const int8_t* vector = vector_at(self.corpus, slot)
        if vector == NULL:
            return 0
        cdef Products sums = products(self.direction, vector, self.corpus.dimensions)
        return sums.shared / (self.direction_length * sqrt(sums.own))

    cdef double word_cosine(self, const Document* document) noexcept nogil:
        cdef double weight, shared = 0, own = 0
        cdef int32_t word
        cdef Cursor at = Cursor(0, 0)
        while at.token < document.length:
            word = tokens_of(document)[at.token]
            weight = next_weight(self.corpus, document, &at)
            shared += weight * self.weights[word]
            own += weight * weight
        return shared / sqrt(own)

    cdef int keep_best(self, int count) except -1:
        slots = np.frombuffer(self.slots.dump(), np.int64)
        scores = np.frombuffer(self.scores.dump())
        cdef int64_t slot
        ages = [self.corpus.sequences.data[slot] for slot in self.slots.data[:self.slots.size]]
        order = np.lexsort((ages, -scores))[:count]
        self.slots.load(slots[order].tobytes())
        self.scores.load(scores[order].tobytes())
        if self.scores.size == count:
            self.floor = self.scores.data[count - 1]
            self.floor_sequence = self.corpus.sequences.data[self.slots.data[count - 1]]
        return 0


cdef inline double next_weight(Corpus corpus, const Document* document, Cursor* at) noexcept nogil:
    """The weight of the word at the cursor. Steps past its repeats."""
    cdef int32_t word = tokens_of(document)[at.token]
    cdef double count = 0, lead = 1 + LEAD * LEAD_WORDS / (LEAD_WORDS + at.word)
    while at.token < document.length and tokens_of(document)[at.token] == word:
        at.token += 1
        count += 1
    at.word += 1
    cdef double rarity = 1 + log((1.0 + corpus.document_count) / (1 + corpus.uses.data[word]))
    return count / (count + 1) * rarity * lead


cdef double length_of(Corpus corpus, const Document* document) noexcept nogil:
    cdef double total = 0, weight
    cdef Cursor at = Cursor(0, 0)
    while at.token < document.length:
        weight = next_weight(corpus, document, &at)
        total += weight * weight
    return sqrt(total)
