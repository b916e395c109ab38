"""Questions about one theme or one source, which read the seats or the counts."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Doubles, Longs
from topictree_core.corpus cimport Document, document_at
from topictree_core.learner cimport Learner
from topictree_core.themes.seat cimport Seat, dish_of, dishes_of

cdef enum:
    TYPICAL_CANDIDATES = 2000


def dish_sizes(Learner learner not None, int width, int source):
    """Each dish's words in one source or, for source 0, in all documents."""
    cdef Longs sizes = Longs()
    cdef const Document* document
    cdef int32_t slot
    cdef int token
    if source == 0:
        return [learner.counts.columns[dish].total for dish in range(width)]
    sizes.grow(width)
    cdef int64_t* words = sizes.data
    with nogil:
        for slot in learner.members.data[:learner.members.size]:
            document = document_at(learner.corpus, slot)
            if document.source == source:
                for token in range(document.length):
                    words[dish_of(<Seat*>learner.seats.data[slot], token)] += 1
    return [words[dish] for dish in range(width)]


def typical_documents(Learner learner not None, int dish, int count):
    """Documents that are mostly this dish, and long enough for that to mean something."""
    cdef Longs slots = Longs()
    cdef Doubles scores = Doubles()
    cdef int32_t slot
    cdef int words, length
    with nogil:
        for slot in learner.members.data[:learner.members.size]:
            if serves(<Seat*>learner.seats.data[slot], dish):
                length = document_at(learner.corpus, slot).length
                words = words_eating(<Seat*>learner.seats.data[slot], length, dish)
                slots.push(slot)
                scores.push(words / (length + 20.0))
                if slots.size >= max(TYPICAL_CANDIDATES, count):
                    break
    best = np.argsort(-np.frombuffer(scores.dump()), kind="stable")[:max(count, 0)]
    return np.frombuffer(slots.dump(), np.int64)[best].tolist()


cdef bint serves(const Seat* seat, int dish) noexcept nogil:
    cdef int served
    for served in dishes_of(seat)[:seat.tables]:
        if served == dish:
            return True
    return False


cdef int words_eating(const Seat* seat, int length, int dish) noexcept nogil:
    cdef int token, words = 0
    for token in range(length):
        words += dish_of(seat, token) == dish
    return words
