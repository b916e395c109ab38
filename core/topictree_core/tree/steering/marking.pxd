# A tree whose topics bear people's marks, which state.pxd lists.
#
# A topic that was made or locked lasts while it is empty. Every inner topic has a leaf below it,
# so an empty one is given unborn topics down to the deepest level. While all leaves are under made
# topics, the root has such a path too: a document that fits none of them founds a topic there.

from topictree_core.buffers cimport Ints
from topictree_core.tree.learning cimport TreeLearner
from topictree_core.tree.state cimport MAX_DEPTH


cdef class MarkedTree(TreeLearner):
    cdef readonly bint steered  # Until it is, nothing in this folder does or stores anything.
    cdef bint taught_only
    cdef bint untidy  # The shape has changed in this operation.
    cdef Ints taught  # By column: the lessons that are taught to it.
    cdef int own[MAX_DEPTH]  # By level: the topics that are there for people's sake.
    cdef readonly int made_count
    cdef int free_leaves  # Under no made topic.
    cdef Ints makers, shares  # Scratch, by column.

    cdef int mark(self, int column, int marks) except -1 nogil
    cdef int unmark(self, int column, int marks) except -1 nogil
    cdef int ancestor(self, int column, int level) noexcept nogil
    # Whether a document that is taught to the topic may sit there. Where depths vary, one that is
    # taught to a made topic does not belong in those that were made below it.
    cdef bint admits(self, int topic, int column) noexcept nogil
    cdef int make_room_in(self, int topic) except -1 nogil  # So that it admits one of its leaves.
    cdef int wake(self, int column) except -1 nogil  # Before it is given a document.
    cdef int tidy(self) except -1 nogil  # Ends each operation.

    cdef int derive_marks(self) except -1 nogil
    cdef int count_own(self, int level) except -1 nogil
    cdef int children_of(self, int column) noexcept nogil
    cdef bint needs_a_way_out(self) noexcept nogil
    cdef int open_unborn(self, int column) except -1 nogil  # Gives the leaf.
