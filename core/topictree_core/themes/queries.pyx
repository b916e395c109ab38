"""How many words each theme has, in all or in one source."""

from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Longs
from topictree_core.corpus cimport Document, document_at
from topictree_core.learner cimport Learner
from topictree_core.themes.seat cimport Seat, dish_of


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
