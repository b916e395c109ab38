# What the tree and the themes have in common: each follows the same operations over one corpus,
# with its own random stream, counts and list of documents, so that they can run on two threads.

from libc.stdint cimport int32_t, int64_t, uint64_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs
from topictree_core.corpus cimport Corpus, Document
from topictree_core.counts cimport WordCounts
from topictree_core.random cimport Random
from topictree_core.terms cimport Label

cdef enum:
    RECENT = 1024  # How many of the latest arrivals count as recent.
    IDS_PER_OPERATION = 64  # No operation may give out more ids than this.
    REFINE_STEP = 16  # Documents that one step of refining resamples.

cdef enum EventKind:  # As in results.py.
    BORN = 1
    SPLIT = 2
    MERGED = 3
    MOVED = 4
    RETIRED = 5
    LOCKED = 7
    UNLOCKED = 8


cdef double thread_seconds() noexcept nogil


cdef class Learner:
    cdef Corpus corpus
    cdef Random random
    cdef WordCounts counts  # Has a row for every word of the corpus; frequencies are yours to keep.
    cdef Blobs seats  # By slot: the subclass's assignments for each member, if it `has_seats`.
    cdef bint has_seats
    cdef Blobs names  # By column of `counts`: what a person called it, in UTF-8.
    cdef Ints members  # The slots of the documents that it takes, in a repeatable order.
    cdef Ints positions  # By slot: the index in `members`.
    cdef int32_t recent[RECENT]  # By sequence modulo RECENT: a member's slot, or -1.
    cdef int64_t now  # The sequence of the latest arrival.
    cdef int64_t cursor  # Where refining goes on in `members`.
    cdef public int64_t next_id
    cdef readonly double seconds

    cdef int operation  # Its index in the present run.
    cdef Longs events  # In fours: operation, kind, subject, other.
    cdef Longs unlabelled  # The subjects of events that wait for a label.
    cdef Longs labels  # In fours: the events before it, subject, whether named, index in the texts.
    cdef Blobs label_texts  # For each label, a name or what `keep_label` kept.
    cdef Longs answer_ids  # With `answer_values`, what each arrival was given.
    cdef Doubles answer_values
    cdef Ints answer_ends

    # Whether it can learn from the document in this slot, had it so many words.
    cdef bint takes(self, int32_t slot, int length) noexcept nogil
    # What a subclass does. A document that it does not take reaches none of these.
    # The newcomer is a member already. Calls `answer` for each pair that it should be told.
    cdef int add(self, int32_t slot) except -1 nogil
    # The document is no member any more; its seat is freed afterwards.
    cdef int remove(self, int32_t slot) except -1 nogil
    cdef int refine(self) except -1 nogil
    # The corpus is about to replace the document with `kept`, a subsequence that it takes.
    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil
    # After loading: checks every member's seat and rebuilds all counts from the seats.
    cdef int recount(self) except -1 nogil
    cdef int find_column(self, int64_t id) noexcept nogil  # -1 unless the id is live
    cdef int find_label(self, int column, Label* label) except -1 nogil
    cdef bint is_gathering(self, int column) noexcept nogil  # If so, it is too early for a label.

    # What it can use.
    cdef int32_t pick_any(self) noexcept nogil
    cdef int32_t pick_recent(self, int window) noexcept nogil
    cdef int32_t pick_next(self) noexcept nogil  # Goes round all members, for refining.
    cdef void prefetch_next(self) noexcept nogil
    cdef int column_of(self, int64_t id) except -1  # KeyError unless the id is live
    # For MERGED and RETIRED, call it while the subject still has its id.
    cdef int emit(self, EventKind kind, int64_t subject, int64_t other) except -1 nogil
    cdef int answer(self, int64_t id, double value) except -1 nogil
    cdef bint is_named(self, int column) noexcept nogil

    cdef int note_label(self, int64_t subject) except -1 nogil
    cdef int note_due_labels(self) except -1 nogil
    cdef int prepare(self) except -1 nogil
    cdef int follow(self, Ints operations, Py_ssize_t start, Py_ssize_t stop) except -1 nogil
    cdef int arrive(self, int32_t slot) except -1 nogil
    cdef int leave(self, int32_t slot) except -1 nogil
    cdef int index_members(self) except -1 nogil


cdef class Questions:
    """Documents of known words that are asked about and not learned."""
    cdef Blobs documents
    cdef Blobs vectors  # For each, or NULL: read them with `vector_in`.
    cdef Ints totals  # For each: its tokens, known or not.
    cdef Ints strangers  # For each: how many different words were not known.
