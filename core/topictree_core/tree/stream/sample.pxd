# A bounded sample of documents in a vocabulary of its own, from which reshapes are judged.

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.stream.budget cimport Budget


@cython.final
cdef class Sample:
    cdef TreeState tree
    cdef Budget budget
    cdef int drawn_terms  # With the words that occur once, which are then dropped.
    cdef Ints slots  # The documents.
    cdef Ints starts  # Where each begins in `terms`, and the last ends.
    cdef Ints terms  # Indices into `words`.
    cdef Ints words  # Word slots, in order of first appearance.
    cdef Ints totals  # For each of `words`, how often it occurs.
    cdef Ints indices  # By word slot, while drawing: its index plus one. Otherwise zero.
    cdef int64_t early  # The documents up to this arrival give a leaf its meaning.
    cdef Ints candidates, document_terms  # Scratch.

    cdef int draw(self, int leaf, int other_leaf) except -1 nogil  # At random, from one or two.
    cdef int draw_beside(self, Ints slots, int leaf) except -1 nogil  # These, and its older ones.
    cdef int take_latest(self, int count) except -1 nogil  # Those of them that are recent.

    cdef int fill(self, int leaf, int other_leaf, bint with_recent) except -1 nogil
    cdef void find_early(self, int leaf) noexcept nogil
    cdef int bulk(self) noexcept nogil  # In terms, with a vector counted as some.
    cdef int clear(self) except -1 nogil
    cdef int add(self, int32_t slot) except -1 nogil
    cdef int finish(self) except -1 nogil
