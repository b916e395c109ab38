cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints
from topictree_core.learner cimport Learner
from topictree_core.themes.franchise cimport Franchise


@cython.final
cdef class Recount:
    cdef Learner learner
    cdef Franchise franchise
    cdef Ints marks  # By table: the last slot, plus one, that seated a word there.
    cdef Ints heads, chain  # By source and by slot: lists of slots plus one, ending in 0.
    cdef Ints orders  # By dish: the tables of one source's documents.
    cdef Ints starts, dishes

    cdef int run(self) except -1 nogil
    cdef int check_seat(self, int32_t slot) except -1 nogil
    cdef int count_tables(self, int32_t slot) except -1 nogil
    cdef int count_sources(self) except -1 nogil
    cdef int count_words(self) except -1 nogil
