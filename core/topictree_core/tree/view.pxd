# The tree as people see it: hidden parts count as their parent. Nothing here changes the store.

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Doubles, Ints, Longs
from topictree_core.phrases cimport Phrases
from topictree_core.terms cimport Label
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport Store


@cython.final
cdef class Paths:
    """Paths noted without the GIL, to be made into objects afterwards."""
    cdef Longs ids
    cdef Doubles probabilities
    cdef Ints ends
    cdef Py_ssize_t taken

    cdef int note(self, Scorer scorer, int column) except -1 nogil
    # Where the scored text would go, and then the other best leaves. Spoils the scores.
    cdef int note_best(self, Scorer scorer, int count) except -1 nogil
    cdef list take(self)


@cython.final
cdef class View:
    cdef Store tree
    cdef Phrases phrases

    cdef int find_label(self, int topic, Label* label) except -1 nogil
    cdef int draw_sample(self, int topic, int32_t* slots) noexcept nogil
    cdef int shown_parent(self, int column) noexcept nogil
    cdef Ints inside(self, int topic)  # By column: whether it is the topic or under it.
