"""Changes the level of a topic in the arrays, and not where it is shown."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t

from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport (
    IS_UNBORN, MAX_DEPTH, ROOT, face_of, has_mark, leaf_columns, leaf_count, note_changes,
    set_leaf, set_shortfall, shortfall_of,
)
from topictree_core.tree.steering.steered cimport SteeredTree
from topictree_core.tree.steering.weights cimport Lesson
from topictree_core.tree.uneven.depths cimport is_shown, stopped_in


@cython.final
cdef class Grafter:
    def __cinit__(self, SteeredTree tree not None):
        self.tree, self.bottom = tree, tree.depth - 1

    cdef int lift(self, int topic, int level) except -1:
        if self.tree.nodes[topic].level <= level:
            return 0
        cdef int parent = self.tree.shown_parent(topic)
        self.lift(parent, level - 1)
        return self.hang(topic, parent)

    cdef int sink(self, int topic, int level) except -1:
        if self.tree.nodes[topic].level >= level:
            return 0
        return self.hang(topic, self.open_below(self.tree.nodes[topic].parent, level - 1))

    cdef int open_below(self, int column, int level) except -1:
        while self.tree.nodes[column].level < level:
            origin = self.tree.nodes[column].origin
            column = self.tree.open_node(column)
            self.tree.nodes[column].origin = origin
        return column

    cdef int height(self, int topic) except -1:
        cdef uint16_t path[MAX_DEPTH]
        cdef int column, longest = 0
        for column in self.tree.order.data[:self.tree.order.size]:
            if self.tree.is_under(column, topic):
                longest = max(longest, self.tree.trace_shown(column, path))
        return longest - self.tree.trace_shown(topic, path)

    cdef int largest_leaf(self, int topic) noexcept:
        cdef int leaf, best = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if not best or self.tree.nodes[leaf].documents > self.tree.nodes[best].documents:
                best = leaf if self.tree.is_under(leaf, topic) else best
        return best

    cdef int hang(self, int topic, int parent) except -1:
        """Documents keep the topics that they stop at, and lessons those that they were taught."""
        cdef SteeredTree tree = self.tree
        cdef uint16_t path[MAX_DEPTH]
        cdef Lesson* lesson
        cdef int32_t slot
        cdef int column, index, face
        stops = [
            (slot, face_of(tree, slot)) for slot in tree.members.data[:tree.members.size]
            if shortfall_of(tree, slot) and tree.is_under(tree.leaves.data[slot], topic)
        ]
        taught = []
        for index in range(tree.lessons.size):
            lesson = tree.lessons.at(index)
            taught.append(lesson.topic if lesson.pupil < 0 else tree.lessons.topic_of(lesson.pupil))
        below, needless = {}, []
        for column in tree.order.data[:tree.order.size]:
            if column == topic or not tree.is_under(column, topic):
                continue
            if is_shown(tree.depths, column) or tree.nodes[column].level == self.bottom and not (
                has_mark(tree, column, IS_UNBORN)
            ):
                index = tree.trace_shown(tree.nodes[column].parent, path) - 1
                below.setdefault(path[index], []).append(column)
            else:
                needless.append(column)
        for column in reversed(needless):
            tree.nodes[column].documents = 0
            tree.claims.data[column] += 1  # So that it is not used again while others point to it.
            tree.close_node(column)
        self.rehang(topic, parent, below)
        for column in needless:
            tree.claims.data[column] -= 1
        for slot, face in stops:
            set_shortfall(tree, slot, self.bottom - tree.nodes[face].level)
        for index, column in enumerate(taught):
            tree.lessons.at(index).level = tree.nodes[column].level
        tree.list_nodes()
        return self.count_documents()

    cdef int rehang(self, int topic, int parent, dict below) except -1:
        """Leaves stay at the bottom, below hidden topics."""
        cdef bint was_leaf = self.tree.nodes[topic].level == self.bottom
        cdef int child, level = self.tree.nodes[parent].level + 1
        self.tree.nodes[topic].parent, self.tree.nodes[topic].level = parent, level
        if was_leaf and level < self.bottom:
            self.pour(topic, self.open_below(topic, self.bottom))
        for child in below.get(topic, ()):
            if level == self.bottom:
                self.pour(child, topic)
                self.tree.nodes[child].documents = 0
                self.tree.close_node(child)
            elif self.tree.nodes[child].level == self.bottom:
                parent = self.open_below(topic, self.bottom - 1)
                self.tree.nodes[child].parent = parent
            else:
                self.rehang(child, topic, below)
        return 0

    cdef int pour(self, int source, int target) except -1:
        cdef int32_t slot
        for slot in self.tree.members.data[:self.tree.members.size]:
            if self.tree.leaves.data[slot] == source:
                set_leaf(self.tree, slot, target)
        self.tree.directions.merge(source, target)
        self.tree.nodes[source].partner = 0
        note_changes(self.tree, target, self.tree.nodes[source].documents)
        return 0

    cdef int count_documents(self) except -1:
        cdef int column, at, documents
        for column in self.tree.order.data[:self.tree.order.size]:
            self.tree.nodes[column].documents = 0
        for at in range(self.tree.order.size - 1, 0, -1):
            column = self.tree.order.data[at]
            for documents in stopped_in(self.tree.depths, column)[:self.tree.depth]:
                self.tree.nodes[column].documents += documents
            documents = self.tree.nodes[column].documents
            self.tree.nodes[self.tree.nodes[column].parent].documents += documents
        return 0

    cdef int release(self, int topic) except -1:
        cdef SteeredTree tree = self.tree
        cdef int32_t slot
        cdef int leaf, face
        cdef bint is_inside
        for slot in tree.members.data[:tree.members.size if tree.depths.vary else 0]:
            leaf, face = tree.leaves.data[slot], face_of(tree, slot)
            is_inside = tree.is_under(face, topic)
            if is_inside != tree.is_under(leaf, topic):
                if is_inside or tree.nodes[leaf].documents > 1:
                    leaf = self.reseat(slot, face, ROOT if is_inside else topic)
            elif not (is_inside and shortfall_of(tree, slot)):
                continue
            if is_inside == tree.is_under(leaf, topic):
                set_shortfall(tree, slot, self.bottom - tree.nodes[face].level)
            else:
                set_shortfall(tree, slot, 0)
        return 0

    cdef int reseat(self, int32_t slot, int under, int avoided) except -1:
        """In the best leaf under one topic and not under another, if there is one."""
        cdef Scorer scorer = self.tree.teacher.scorer
        cdef int leaf
        scorer.score_member(slot)
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if has_mark(self.tree, leaf, IS_UNBORN) or (
                avoided != ROOT and self.tree.is_under(leaf, avoided)
            ):
                scorer.scores.data[leaf] = -INFINITY
        leaf = scorer.best_leaf(under)
        if scorer.scores.data[leaf] > -INFINITY:
            self.tree.place(slot, scorer.terms, leaf, NULL)
        return self.tree.leaves.data[slot]
