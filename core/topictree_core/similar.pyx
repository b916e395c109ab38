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

from topictree_core.bag import MAX_TOKENS


cdef extern from "products.h" nogil:
    ctypedef struct Products:
        int32_t shared, own
    Products products(const int8_t* wanted, const int8_t* vector, int size)


cdef enum:
    AHEAD = 8  # How many documents ahead memory is asked for.
    LEAST_ROOM = 256  # For candidates, between two sortings of them.
    WORTH_A_THREAD = 20_000  # Documents.
    FEW_USES = 256  # Nearly all words have fewer, so these rarities are worked out only once.

LEAD, LEAD_WORDS = 1.8, 10

# Tables that let a document be read token by token with no branch and no division. The n-th
# repeat of a word adds these to its count's factor, and to the square of that.
steps = np.arange(MAX_TOKENS + 1)
cdef float[::1] repeat_gains = np.diff(steps / (steps + 1)).astype(np.float32)
cdef float[::1] square_gains = np.diff(np.square(steps / (steps + 1))).astype(np.float32)
cdef float[::1] leads = (1 + LEAD / (1 + steps / LEAD_WORDS)).astype(np.float32)


cdef struct Word:
    float rarity
    float asked  # Its weight in the question, whose length is 1.


@cython.final
cdef class Search:
    """How alike one question and each document are. Threads can share it."""
    cdef Corpus corpus
    cdef Questions questions
    cdef Word[::1] words
    cdef const int8_t* direction  # The question's vector, or NULL.
    cdef double direction_length
    cdef double word_share  # Of the likeness. The vectors have the rest.

    def __init__(self, Corpus corpus not None, Questions questions not None):
        """Looks for the first of the questions."""
        cdef const Document* question = <Document*>questions.documents.data[0]
        self.corpus, self.questions = corpus, questions
        self.words = np.zeros(corpus.uses.size, "f4,f4")
        with nogil:
            self.note_rarities()
        self.note_asked(question)
        self.direction, self.word_share = vector_in(questions.vectors, 0), 1
        if self.direction != NULL:
            self.word_share = 0.5 * (question.length > 0)
            self.direction_length = sqrt(
                products(self.direction, self.direction, corpus.dimensions).own
            )

    cdef void note_rarities(self) noexcept nogil:
        cdef float of_few[FEW_USES]
        cdef Py_ssize_t word
        cdef int32_t uses
        for uses in range(FEW_USES):
            of_few[uses] = self.rarity(uses)
        for word in range(self.words.shape[0]):
            uses = self.corpus.uses.data[word]
            self.words[word].rarity = of_few[uses] if uses < FEW_USES else self.rarity(uses)

    cdef float rarity(self, int32_t uses) noexcept nogil:
        return 1 + log((1.0 + self.corpus.document_count) / (1 + uses))

    cdef int note_asked(self, const Document* question) except -1:
        cdef double count, length = 0
        cdef int place
        cdef int32_t word
        counts = {}
        for word in tokens_of(question)[:question.length]:
            counts[word] = counts.get(word, 0) + 1
        for place, (word, count) in enumerate(counts.items()):
            self.words[word].asked = count / (count + 1) * leads[place] * self.words[word].rarity
            length += self.words[word].asked * self.words[word].asked
        for word in counts:
            self.words[word].asked /= sqrt(length)
        return 0

    def best(self, const uint8_t[::1] allowed, int count, int threads):
        """The slots and likenesses of the best allowed documents; of equals, the older first.

        A document whose likeness is not above zero is left out.
        """
        cdef Py_ssize_t stop = min(allowed.shape[0], self.corpus.documents.size)
        cdef Ranking ranking
        if threads == 1 or stop < WORTH_A_THREAD:
            ranking = self.scan(allowed, 0, stop, count)
        else:  # Nothing is learned during a read, so both of the models' cores are free.
            with ThreadPoolExecutor(1) as pool:
                second_half = pool.submit(self.scan, allowed, stop // 2, stop, count)
                ranking = self.scan(allowed, 0, stop // 2, count)
            ranking.take_in(second_half.result())
        return ranking.arrays()

    def cosines(self, const int64_t[::1] slots):
        """Of the question's vector and each of these documents'. With either missing, it is 0."""
        cdef Py_ssize_t at, count = slots.shape[0] if self.direction != NULL else 0
        found = np.zeros(slots.shape[0])
        cdef double[::1] scores = found
        with nogil:
            for at in range(count):
                if at + AHEAD < count:
                    self.fetch(slots[at + AHEAD])
                scores[at] = self.vector_cosine(slots[at])
        return found

    def scan(self, const uint8_t[::1] allowed, Py_ssize_t slot, Py_ssize_t stop, int count):
        cdef Ranking ranking = Ranking(self.corpus, count)
        while slot < stop:
            with nogil:
                while slot < stop and ranking.slots.size < 2 * count + LEAST_ROOM:
                    if slot + AHEAD < stop and allowed[slot + AHEAD]:
                        self.fetch(slot + AHEAD)
                    if allowed[slot] and document_at(self.corpus, slot) != NULL:
                        ranking.offer(slot, self.likeness(slot, ranking.floor))
                    slot += 1
            ranking.keep_best()
        return ranking

    cdef inline void fetch(self, int32_t slot) noexcept nogil:
        cdef const int8_t* vector = vector_at(self.corpus, slot)
        cdef int line
        for line in range(2):
            prefetch(<char*>document_at(self.corpus, slot) + 64 * line)
        if vector != NULL and self.direction != NULL:
            for line in range(self.corpus.dimensions // 64 + 1):
                prefetch(vector + 64 * line)

    cdef inline double likeness(self, int32_t slot, double floor) noexcept nogil:
        """Too low, if it is below the floor anyway."""
        cdef const Document* document = document_at(self.corpus, slot)
        cdef double score = 0
        cdef float shared = 0
        cdef int32_t word, previous = -1
        if self.direction != NULL:
            score = (1 - self.word_share) * self.vector_cosine(slot)
        for word in tokens_of(document)[:document.length]:
            shared += self.words[word].asked * self.words[word].asked * (word != previous)
            previous = word
        # The cosine is at most the length of the part of the question that the document shares.
        # The margin is for rounding.
        if shared > 0 and score + self.word_share * sqrt(shared) + 1e-3 >= floor:
            score += self.word_share * self.word_cosine(document)
        return score

    cdef inline double vector_cosine(self, int32_t slot) noexcept nogil:
        cdef const int8_t* vector = vector_at(self.corpus, slot)
        if vector == NULL:
            return 0
        cdef Products sums = products(self.direction, vector, self.corpus.dimensions)
        return sums.shared / (self.direction_length * sqrt(sums.own))

    cdef inline double word_cosine(self, const Document* document) noexcept nogil:
        cdef float weight, shared = 0, own = 0
        cdef int32_t word, previous = -1
        cdef int place = -1, repeat = 0
        for word in tokens_of(document)[:document.length]:
            place += word != previous
            repeat = (repeat + 1) * (word == previous)
            weight = leads[place] * self.words[word].rarity
            shared += repeat_gains[repeat] * weight * self.words[word].asked
            own += square_gains[repeat] * weight * weight
            previous = word
        return min(shared / sqrt(own), 1)


@cython.final
cdef class Ranking:
    """The best documents so far, and after them the candidates since the last sorting."""
    cdef Corpus corpus
    cdef int count
    cdef Longs slots
    cdef Doubles scores
    cdef double floor  # The likeness of the last of the best, which a candidate must beat.
    cdef int64_t floor_sequence  # That one's place in the order of arrival.

    def __init__(self, Corpus corpus, int count):
        self.corpus, self.count, self.slots, self.scores = corpus, count, Longs(), Doubles()

    cdef inline int offer(self, int32_t slot, double score) except -1 nogil:
        if score > self.floor or (
            score == self.floor and self.corpus.sequences.data[slot] < self.floor_sequence
        ):
            self.slots.push(slot)
            self.scores.push(score)
        return 0

    cdef int take_in(self, Ranking other) except -1:
        for i in range(other.slots.size):
            self.offer(other.slots.data[i], other.scores.data[i])
        return self.keep_best()

    cdef tuple arrays(self):
        return np.frombuffer(self.slots.dump(), np.int64), np.frombuffer(self.scores.dump())

    cdef int keep_best(self) except -1:
        cdef int64_t slot
        slots, scores = self.arrays()
        ages = [self.corpus.sequences.data[slot] for slot in self.slots.data[:self.slots.size]]
        order = np.lexsort((ages, -scores))[:self.count]
        self.slots.load(slots[order].tobytes())
        self.scores.load(scores[order].tobytes())
        if self.scores.size == self.count:
            self.floor = self.scores.data[self.count - 1]
            self.floor_sequence = self.corpus.sequences.data[self.slots.data[self.count - 1]]
        return 0
