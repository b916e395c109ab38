# A visit unpacks one document's seating, moves its words and tables, and packs it again.
# Nothing here outlasts a visit but `work` and `evidence`, which the caller collects.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs
from topictree_core.corpus cimport Document
from topictree_core.counts cimport Row, WordCounts
from topictree_core.random cimport Random
from topictree_core.themes.franchise cimport Blend, Franchise
from topictree_core.themes.seat cimport Seat
from topictree_core.themes.smoothing cimport Smoothing


cdef struct Table:
    int32_t size  # 0 once it is closed.
    int32_t dish
    int32_t next  # The next open table with this dish, or the next closed one; -1 ends the list.
    int32_t mark  # Scratch for whichever step is running.


# Over the words that were resampled, each left out of its theme: how much of its probability came
# from the prior's slope, and how much would have if that had the right strength.
cdef struct Evidence:
    double observed
    double expected


cdef struct Outlook:
    double staying  # The probability that the word draws the table that it has.
    Evidence evidence


@cython.final
cdef class Visit:
    cdef Franchise franchise
    cdef WordCounts counts
    cdef Blobs names
    cdef Random* random
    cdef double tolerance  # How far `blend` may drift before every pull is computed again.
    cdef bint drains_copies  # See `is_smaller_copy`. It makes the move of a table inexact.
    cdef int64_t work  # Of the latest visit, counted in entries of rows.
    cdef Evidence evidence

    cdef Smoothing smoothing
    cdef double alpha
    cdef Blend blend  # Times alpha.
    cdef int spare  # The dish that a new theme would take, or -1.
    cdef const int32_t* tokens
    cdef int length
    cdef Ints places  # By token: its table, or -1.
    cdef Ints grouped  # The tokens' words, table by table.
    cdef Table* tables
    cdef Py_ssize_t table_capacity
    cdef int table_count, closed

    # By dish.
    cdef Doubles room  # Owns the five arrays below.
    cdef double* words  # In all documents.
    cdef double* seated  # In this one.
    cdef double* inverse  # 1 / (words + smoothing.total)
    # A dish's weight for a word is the word's smoothed count in it, times its pull.
    cdef double* pull  # (seated + alpha * the dish's probability at a new table) * inverse
    cdef double* scores
    cdef Longs exponents
    cdef Ints first  # Its first open table in this document, or -1.
    cdef double total_pull

    # `seat` is NULL for a newcomer, whose words are seated by the first `move_words`.
    cdef int begin(self, const Document* document, const Seat* seat, Smoothing s) except -1 nogil
    cdef void use_alpha(self, double alpha) noexcept nogil
    cdef int move_words(self) except -1 nogil
    cdef int move_tables(self) except -1 nogil  # Call `use_alpha` before words move again.
    cdef int replace_dish(self, int old, int dish) except -1 nogil  # Only `end` may follow.
    cdef int drop_word(self, int token) except -1 nogil
    cdef int end(self, Blobs seats, int32_t slot) except -1 nogil

    cdef void weigh_all(self) noexcept nogil
    cdef void weigh(self, int dish) noexcept nogil
    cdef void follow_blend(self) noexcept nogil
    cdef void link(self, int table, int dish) noexcept nogil
    cdef void unlink(self, int table) noexcept nogil
    cdef int serve(self, int table, int dish) except -1 nogil
    cdef int lift(self, int table) except -1 nogil
    cdef int sit(self, int dish) except -1 nogil
    cdef double birth_pull(self) noexcept nogil
    cdef Outlook outlook(self, const Row* row, int table) noexcept nogil
    cdef int move_away(self, int token, int table) except -1 nogil
    cdef int place_word(self, int token, int old) except -1 nogil
    cdef int draw_dish(self, const Row* row, int old) noexcept nogil
    cdef int draw_by_pull(self, double left, int fallback) noexcept nogil
    cdef int move_table(self, int table, const int32_t* words) except -1 nogil
    cdef void score_table(self, const int32_t* words, int size, int old, int width) noexcept nogil
    cdef bint is_smaller_copy(self, int dish, int old, double odds) noexcept nogil
    cdef bint holds_name(self, int dish, int words) noexcept nogil
