# The whole tree: a store with the parts that score, teach, reshape and show it.

cimport cython

from topictree_core.buffers cimport Longs
from topictree_core.tree.novelty cimport Novelty
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.store cimport Store
from topictree_core.tree.stream.reshaping cimport Reshaper
from topictree_core.tree.teaching.advice cimport Advice, Lessons
from topictree_core.tree.teaching.teaching cimport Teacher
from topictree_core.tree.view cimport Paths, View


@cython.final
cdef class Tree(Store):
    cdef readonly View view
    cdef readonly bint steered  # Whether people have taught or edited it.
    cdef Scorer scorer
    cdef Seating seating
    cdef Novelty novelty
    cdef Lessons lessons
    cdef Advice advice  # That of `scorer`.
    cdef Reshaper reshaper  # None under the preset `paper`, and so is the next.
    cdef readonly Teacher teacher
    cdef Longs expected  # By slot, in pairs: the topic id and the tag of a staged arrival.

    cdef Scorer new_scorer(self)
    cdef int sort_untaught(self, int topic) except -1 nogil
