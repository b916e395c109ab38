# Keeps the lessons, and studies them: a step of dual coordinate ascent on a multi-class support
# vector machine (Crammer and Singer, 2001) with a squared hinge. A lesson is taken out of the
# weights and put back with the least amounts that give its topic a margin over every rival.
#
# An example is a text that a topic was made with. It is a lesson, and no document of the corpus.
# Alone it would draw all that shares a word with it, so hints mark out where the topic ends.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from topictree_core.buffers cimport Blobs
from topictree_core.corpus cimport Document
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.teaching.advice cimport Advice, Hint, Lessons
from topictree_core.tree.store cimport Store
from topictree_core.tree.teaching.weights cimport Lesson


@cython.final
cdef class Teacher:
    cdef Store tree
    cdef Lessons lessons
    cdef Scorer scorer  # It has no advisor.
    cdef Advice advice
    cdef Blobs examples, example_vectors
    cdef readonly bint has_cues  # Whether documents are given theirs.
    cdef readonly double news  # Since the last refining: the share of its topic of each new lesson.

    cdef Lesson* enrol(self, int32_t pupil, int topic) except NULL nogil
    cdef int assign(self, Lesson* lesson, int topic) except -1 nogil
    cdef int drop(self, Lesson* lesson) except -1 nogil
    cdef int study(self, Lesson* lesson) except -1 nogil
    cdef int study_others(self, int count) except -1 nogil
    cdef int study_kin(self, int topic, int count) except -1 nogil
    cdef int add_example(self, int topic, example) except -1
    # With its hints. To the root: drops them.
    cdef int pass_examples(self, int topic, int heir) except -1 nogil

    cdef int add_hint(self, int32_t slot, int topic, Hint kind) except -1 nogil
    cdef int drop_hint(self, int index) except -1 nogil  # The last takes its place.
    cdef int drop_hints(self, int32_t slot) except -1 nogil
    cdef int study_hint(self, Lesson* hint) except -1 nogil
    cdef int set_cues(self, int32_t slot, bytes cues) except -1
    # Takes all that a document adds out of the weights with -1, and puts it back with 1.
    cdef int lend(
        self, int32_t slot, const Document* document, const int8_t* vector, int sign
    ) except -1 nogil

    cdef const Document* document(self, const Lesson* lesson) noexcept nogil
    cdef const int8_t* vector(self, const Lesson* lesson) noexcept nogil
    cdef int count(self, int topic, int change) except -1 nogil
    cdef int count_hint(self, const Lesson* hint, int change) except -1 nogil
    cdef int withdraw(self, Lesson* lesson) except -1 nogil
    cdef void solve(self, Lesson* lesson) noexcept nogil
    cdef int check_example(self, int index) except -1
    cdef int check_lesson(self, const Lesson* lesson, bint is_hint) except -1
