"""What both presets need in order to seat documents."""

from libc.stdint cimport int32_t

from topictree_core.learner cimport BORN
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport IS_MADE, ROOT, TreeState, has_mark


cdef class Seating:
    def __init__(self, TreeState tree not None, Scorer scorer not None):
        self.tree, self.scorer = tree, scorer

    cdef int seat(self, int32_t slot) except -1 nogil:
        return 0

    cdef int resample(self, int32_t slot) except -1 nogil:
        return 0

    cdef int revisit(self) except -1 nogil:
        return 0

    cdef int shortfall(self, Scorer scorer, int leaf) noexcept nogil:
        return 0

    cdef int open_path(self, int column) except -1 nogil:
        cdef int parent
        while self.tree.nodes[column].level < self.tree.depth - 1:
            parent, column = column, self.tree.open_node(column)
            self.tree.emit(BORN, self.tree.nodes[column].id, self.tree.nodes[parent].id)
        return column

    cdef bint holds_a_name(self, int leaf) noexcept nogil:
        """Whether a named topic would be left empty if this leaf lost a document."""
        while leaf != ROOT and self.tree.nodes[leaf].documents == 1:
            if self.tree.is_named(leaf) and not has_mark(self.tree, leaf, IS_MADE):
                return True
            leaf = self.tree.nodes[leaf].parent
        return False
