"""Keeps the marks of topics, and the empty topics that they call for."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints, malformed
from topictree_core.corpus cimport Corpus
from topictree_core.learner cimport BORN, RETIRED
from topictree_core.tree.learning cimport TreeLearner
from topictree_core.tree.state cimport (
    IN_LOCK, IN_MADE, IS_ANCHORED, IS_CLOSED, IS_EDITED, IS_LOCKED, IS_MADE, IS_SETTLED, IS_STEADY,
    IS_TAUGHT, IS_UNBORN, ROOT, has_mark, leaf_columns, leaf_count, level_at, level_size,
)
from topictree_core.tree.uneven.depths cimport IS_STOP, set_kind

from topictree_core.sections import Section

cdef int STORED = IS_MADE | IS_LOCKED | IS_EDITED | IS_UNBORN


cdef class MarkedTree(TreeLearner):
    def __init__(self, Corpus corpus not None, settings):
        self.taught, self.makers, self.shares = Ints(), Ints(), Ints()
        self.taught_only = settings.taught_only
        super().__init__(corpus, settings)

    cdef int mark(self, int column, int marks) except -1 nogil:
        self.steered = True
        self.marks.data[column] = self.marks.data[column] | marks
        return self.list_nodes()

    cdef int unmark(self, int column, int marks) except -1 nogil:
        self.marks.data[column] = self.marks.data[column] & ~marks
        return self.list_nodes()

    cdef int list_nodes(self) except -1 nogil:
        TreeLearner.list_nodes(self)
        self.untidy = self.steered
        return self.derive_marks() if self.steered else 0

    cdef int derive_marks(self) except -1 nogil:
        self.taught.grow(self.node_count)
        self.makers.grow(self.node_count)
        cdef int32_t* marks = self.marks.data
        cdef int at, column, parent, mark
        self.made_count = self.free_leaves = 0
        for column in self.order.data[:self.order.size]:
            parent, mark = self.nodes[column].parent, marks[column] & STORED
            mark |= IS_TAUGHT * (self.taught.data[column] > 0)
            mark |= IN_MADE * (mark & IS_MADE != 0) | IN_LOCK * (mark & IS_LOCKED != 0)
            mark |= IS_ANCHORED * (mark & (IS_MADE | IS_LOCKED) != 0)
            if column != ROOT:
                mark |= marks[parent] & (IN_MADE | IN_LOCK)
                self.makers.data[column] = column if mark & IS_MADE else self.makers.data[parent]
            mark |= IS_STEADY * (mark & (STORED | IS_TAUGHT | IN_LOCK) != 0)
            marks[column] = mark
            self.made_count += mark & IS_MADE != 0
        for at in range(self.order.size - 1, 0, -1):
            column = self.order.data[at]
            marks[self.nodes[column].parent] |= marks[column] & (IS_ANCHORED | IS_STEADY)
        for at in range(1, self.depth):
            self.count_own(at)
        for column in leaf_columns(self)[:leaf_count(self)]:
            parent = self.makers.data[column]
            self.free_leaves += marks[column] & (IN_MADE | IS_UNBORN) == 0
            if marks[column] & (IS_CLOSED | IS_UNBORN) or parent and self.shares.data[parent] == 1:
                marks[column] |= IS_SETTLED
        return 0

    cdef int count_own(self, int level) except -1 nogil:
        """A made topic needs one topic on each level from its own down. Any more are learned."""
        self.shares.grow(self.node_count)
        cdef int32_t* shares = self.shares.data
        cdef int column, maker
        memset(shares, 0, self.node_count * sizeof(int32_t))
        self.own[level] = 0
        for column in level_at(self, level)[:level_size(self, level)]:
            maker = self.makers.data[column]
            shares[maker] += 1
            self.own[level] += shares[maker] == 1 if maker else has_mark(self, column, IS_UNBORN)
        return 0

    cdef int learned_size(self, int level) noexcept nogil:
        return level_size(self, level) - self.own[level]

    cdef int ancestor(self, int column, int level) noexcept nogil:
        while self.nodes[column].level > level:
            column = self.nodes[column].parent
        return column

    cdef int children_of(self, int column) noexcept nogil:
        cdef int child, count = 0, level = self.nodes[column].level + 1
        for child in level_at(self, level)[:level_size(self, level)]:
            count += self.nodes[child].parent == column
        return count

    cdef bint needs_a_way_out(self) noexcept nogil:
        return self.made_count and not (
            self.free_leaves or self.taught_only or has_mark(self, ROOT, IS_LOCKED)
        )

    cdef bint lasts(self, int column) noexcept nogil:
        if column == ROOT or not self.steered:
            return column == ROOT
        cdef int parent = self.nodes[column].parent
        cdef bint unborn = has_mark(self, column, IS_UNBORN)
        if has_mark(self, column, IS_ANCHORED) or has_mark(self, column, IN_LOCK) and not unborn:
            return True
        if parent == ROOT:
            return unborn and self.needs_a_way_out()
        return self.children_of(parent) == 1 and self.lasts(parent)

    cdef int close_node(self, int column) except -1 nogil:
        self.marks.data[column] = 0
        return TreeLearner.close_node(self, column)

    cdef bint admits(self, int topic, int column) noexcept nogil:
        if self.depths.vary and has_mark(self, topic, IS_MADE):
            return self.makers.data[column] == topic
        return self.is_under(column, topic)

    cdef int make_room_in(self, int topic) except -1 nogil:
        cdef int leaf, own = 0, admitted = 0, others = 0
        for leaf in leaf_columns(self)[:leaf_count(self) if self.depths.vary else 0]:
            if self.admits(topic, leaf):
                own, admitted = leaf, admitted + 1
            else:
                others += self.is_under(leaf, topic)
        if others and admitted < 2:
            set_kind(self.depths, own or self.open_unborn(topic), IS_STOP, True)
        return 0

    cdef int wake(self, int column) except -1 nogil:
        cdef int parent = self.nodes[column].parent
        if not has_mark(self, column, IS_UNBORN):
            return 0
        self.wake(parent)
        self.nodes[column].origin = self.now
        self.emit(BORN, self.nodes[column].id, self.nodes[parent].id)
        return self.unmark(column, IS_UNBORN)

    cdef int place(self, int32_t slot, Ints terms, int leaf, const uint8_t* levels) except -1 nogil:
        self.wake(leaf)
        return TreeLearner.place(self, slot, terms, leaf, levels)

    cdef int open_unborn(self, int column) except -1 nogil:
        while self.nodes[column].level < self.depth - 1:
            column = self.open_node(column)
            self.mark(column, IS_UNBORN)
        return column

    cdef int tidy(self) except -1 nogil:
        """Closes the empty topics that nothing calls for, and opens those that are missing."""
        cdef int at, column
        cdef bint has_a_way_out = False
        if not self.untidy:
            return 0
        for at in range(self.order.size - 1, 0, -1):
            column = self.order.data[at]
            if self.nodes[column].documents == 0 and not self.lasts(column):
                if not has_mark(self, column, IS_UNBORN):
                    self.emit(RETIRED, self.nodes[column].id, 0)
                self.close_node(column)
        for column in range(1, self.node_count):
            if self.nodes[column].id and self.nodes[column].documents == 0:
                has_a_way_out |= self.nodes[column].level == 1 and has_mark(self, column, IS_UNBORN)
                if self.nodes[column].level < self.depth - 1 and not self.children_of(column):
                    self.open_unborn(column)
        if self.needs_a_way_out() and not has_a_way_out:
            self.open_unborn(ROOT)
        self.untidy = False
        return 0

    def keep_to_taught(self, bint taught_only):
        self.taught_only, self.untidy = taught_only, self.steered
        self.tidy()

    def marked(self):
        """For each topic: its id, and whether it is made, locked, edited and unborn."""
        return [
            (
                self.nodes[column].id,
                has_mark(self, column, IS_MADE), has_mark(self, column, IN_LOCK),
                has_mark(self, column, IS_EDITED), has_mark(self, column, IS_UNBORN),
            )
            for column in self.order.data[:self.order.size if self.steered else 0]
        ]

    def save_marks(self):
        return Section("tree.marks", {"marks": np.frombuffer(self.marks.dump(), np.int32) & STORED})

    def load_marks(self, marks):
        if len(marks) != self.node_count or (marks & ~STORED).any() or marks[0] & ~IS_LOCKED:
            malformed("marks of the topics")
        self.marks.load(marks.tobytes())
        self.mark(ROOT, 0)
        self.untidy = False

    def check_marks(self):
        """Once the documents have been counted."""
        for column in range(1, self.node_count):
            node, marks = self.nodes[column], self.marks.data[column]
            if not node.id:
                sound = marks == 0
            elif marks & IS_UNBORN:
                sound = not (node.documents or marks & IS_ANCHORED or self.is_named(column))
            else:
                sound = not has_mark(self, node.parent, IS_UNBORN)
            if node.id and node.level < self.depth - 1:
                sound &= self.children_of(column) > 0
            if not sound:
                malformed("marks of the topics")
