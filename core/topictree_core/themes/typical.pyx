"""The documents that show best what a theme is about."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles, Longs
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.counts cimport Row, count_in
from topictree_core.learner cimport Learner
from topictree_core.themes.seat cimport Seat, dish_of, serves

cdef enum:
    CANDIDATES = 2000
    COMPARED_TOKENS = 300
    FEW_WORDS = 5  # Added to each length, so that the theme's first word alone is not the best.

# A prime above any number of documents, so that steps of it visit each once, in scattered order.
cdef int64_t STRIDE = 2_654_435_761


def typical_documents(Learner learner not None, int dish, int count):
    """The best first. Near copies are taken only for want of others, and exact ones never."""
    cdef Longs slots = Longs()
    cdef Doubles scores = Doubles()
    cdef int64_t step
    cdef int32_t slot
    with nogil:
        for step in range(learner.members.size):
            slot = learner.members.data[step * STRIDE % learner.members.size]
            if serves(<Seat*>learner.seats.data[slot], dish):
                slots.push(slot)
                scores.push(typicality(learner, slot, dish))
                if slots.size == CANDIDATES:
                    break
    order = np.argsort(-np.frombuffer(scores.dump()), kind="stable")
    ranked = np.frombuffer(slots.dump(), np.int64)[order].tolist()
    chosen = {}
    for too_alike in 0.5, 1:
        for slot in ranked:
            if len(chosen) >= count:
                break
            words = first_words(document_at(learner.corpus, slot))
            if all([overlap(words, other) < too_alike for other in chosen.values()]):
                chosen[slot] = words
    return list(chosen)


cdef double overlap(set first, set second):
    cdef double shared = len(first & second)
    return shared / (len(first) + len(second) - shared)


cdef double typicality(Learner learner, int32_t slot, int dish) noexcept nogil:
    """The document's share of the theme, times a cosine between its set of words and the theme.

    A word weighs more the commoner it is in the theme, and the rarer elsewhere. Its repeats add
    nothing, or tables and lists would win.
    """
    cdef const Document* document = document_at(learner.corpus, slot)
    cdef const int32_t* tokens = tokens_of(document)
    cdef const Row* row
    cdef double weight = 0
    cdef int token, own = 0, distinct = 0
    for token in range(document.length):
        own += dish_of(<Seat*>learner.seats.data[slot], token) == dish
        if token == 0 or tokens[token] != tokens[token - 1]:
            row = &learner.counts.rows[tokens[token]]
            weight += count_in(row, dish) / sqrt(row.frequency)
            distinct += 1
    return weight / sqrt(distinct + FEW_WORDS) * own / document.length


cdef set first_words(const Document* document):
    cdef const int32_t* tokens = tokens_of(document)
    return {tokens[token] for token in range(min(document.length, COMPARED_TOKENS))}
