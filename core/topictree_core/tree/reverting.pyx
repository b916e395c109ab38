"""Reads all that an edit can change, and puts any of it back.

Ids and slots may come from a stranger's snapshot, so what does not fit the tree is passed over.
Nothing is pruned before `tidy`, so a topic that is brought back lasts until it has its documents.
"""

from collections import namedtuple

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from topictree_core.corpus cimport document_at
from topictree_core.learner cimport BORN, LOCKED, MERGED, MOVED, RETIRED, SPLIT, UNLOCKED
from topictree_core.tree.constraints cimport admits
from topictree_core.tree.editing cimport admit
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.store cimport (
    IN_LOCK, IS_EDITED, IS_LOCKED, IS_MADE, NOWHERE, ROOT, Node, has_mark, home_of, is_under,
    lesson_of, shown_as, vector_of,
)
from topictree_core.tree.teaching.weights cimport Lesson

Marks = namedtuple("Marks", "line name made locked edited named_at former_id has_parts")
STANDING = np.dtype([(name, "<i4") for name in ("leaf", "taught", "tag", "is_correction")])


@cython.final
cdef class Reverter:
    """For one edit, or one undo."""
    cdef Tree tree
    cdef dict parts  # By a home and a topic: the hidden part there that stands for that home.
    cdef set closing  # The columns that no document may go to.

    def __init__(self, Tree tree not None):
        self.tree, self.parts, self.closing = tree, {}, set()

    # Reading

    @property
    def arrivals(self):
        return self.tree.now

    def marks(self):
        """By id, with parents first."""
        cdef const Node* nodes = self.tree.nodes
        cdef const Node* node
        cdef int column
        found = {}
        for column in self.tree.order.data[:self.tree.order.size]:
            node = &nodes[column]
            if node.id > 0:
                above = nodes[node.parent].id if column != ROOT else 0
                found[node.id] = Marks(
                    (*found[above].line, above) if above else (),
                    self.tree.name(node.id) if self.tree.is_named(column) else "",
                    node.marks & IS_MADE != 0, node.marks & IS_LOCKED != 0,
                    node.marks & IS_EDITED != 0, node.named_at,
                    nodes[shown_as(self.tree, node.former - 1)].id if node.former else 0,
                    node.children > node.shown_children,
                )
        return found

    def sequences(self):
        """By slot: the document's place in the order of arrival, or 0."""
        return np.frombuffer(self.tree.corpus.sequences.dump(), np.int64)

    def homes(self, const int64_t[:] slots):
        """Equal for the documents of one hidden part."""
        return np.array([home_of(self.tree, slots[at]) for at in range(len(slots))], np.int64)

    def standings(self, const int64_t[:] slots):
        """Where each of these documents is, and what it was taught."""
        found = np.zeros((len(slots), 4), np.int32)
        cdef int32_t[:, :] rows = found
        cdef const Node* nodes = self.tree.nodes
        cdef const Lesson* lesson
        cdef Py_ssize_t at
        for at in range(len(slots)):
            rows[at, 0] = nodes[shown_as(self.tree, max(home_of(self.tree, slots[at]), ROOT))].id
            lesson = self.tree.lessons.of(slots[at])
            if lesson != NULL:
                rows[at, 1], rows[at, 2] = nodes[lesson.topic].id, lesson.tag
                rows[at, 3] = lesson.is_correction
        return found.view(STANDING)[:, 0]

    def misplaced(self, int64_t arrivals):
        """The slots of the documents that are outside what they were taught.

        The first so many may be anywhere under it, as a tree of fixed depth may have left them.
        """
        cdef int32_t slot, home, taught
        found = []
        for slot in self.tree.members.data[:self.tree.members.size]:
            home, taught = home_of(self.tree, slot), lesson_of(self.tree, slot)
            is_early = self.tree.corpus.sequences.data[slot] <= arrivals
            if not (is_under(self.tree, home, taught) if is_early else self.allows(taught, home)):
                found.append(slot)
        return found

    cdef bint allows(self, int taught, int column) noexcept:
        return taught == ROOT or admits(self.tree, taught, column)

    cdef list subtree(self, int topic):
        """Parents first."""
        cdef int column
        return [
            column for column in self.tree.order.data[:self.tree.order.size]
            if is_under(self.tree, column, topic)
        ]

    # Topics

    def begin(self):
        if not self.tree.layered:
            self.tree.reshaper.call_off()
            self.tree.prepare()

    cdef int place_for(self, line, int topic) except -2:
        """The last of these ancestors that is left, and that the topic can be under."""
        cdef const Node* nodes = self.tree.nodes
        cdef int column, height = 0, level = len(line)
        if topic != NOWHERE:
            level = nodes[topic].level
            height = max([
                nodes[column].level for column in self.subtree(topic) if nodes[column].id > 0
            ]) - level
        if not 0 < level < self.tree.depth:
            return NOWHERE
        for column in [*map(self.column_for, reversed(line)), ROOT]:
            if column == NOWHERE or topic != NOWHERE and is_under(self.tree, column, topic):
                continue
            if self.tree.uneven and nodes[column].level + 1 + height < self.tree.depth:
                return column
            if not self.tree.uneven and nodes[column].level < level:
                return self.tree.open_path(column, level - 1)
        return NOWHERE

    def column_for(self, int64_t topic_id):
        return self.tree.find_column(topic_id)

    def revive(self, int64_t topic_id, line, heir_id):
        """Brings back an id that has gone, with no documents."""
        cdef int column, parent = NOWHERE, heir = self.tree.find_column(heir_id)
        if 1 < topic_id < self.tree.next_id and self.tree.find_column(topic_id) == NOWHERE:
            parent = NOWHERE if self.tree.layered else self.place_for(line, NOWHERE)
        if parent != NOWHERE:
            column = self.tree.open_node(parent, True)
            self.tree.nodes[column].id = topic_id
            self.tree.list_nodes()
            self.tree.tell(BORN if heir == NOWHERE else SPLIT, column, parent if heir < 0 else heir)

    def hang(self, topic_id, line):
        cdef int topic = self.tree.find_column(topic_id), parent = NOWHERE
        if topic > ROOT and not self.tree.layered:
            parent = self.place_for(line, topic)
        if parent != NOWHERE and parent != self.tree.nodes[topic].parent:
            self.tree.hang(topic, parent)
            self.tree.tell(MOVED, topic, parent)

    def mark(self, topic_id, marks):
        """All but its line and its parts. A made topic has a name, and only it has examples."""
        cdef int topic = self.tree.column_of(topic_id)
        cdef Node* node = &self.tree.nodes[topic]
        self.tree.set_name(topic_id, marks.name)
        node.named_at = marks.named_at
        if self.tree.layered:
            return
        if marks.locked != has_mark(self.tree, topic, IS_LOCKED):
            self.tree.tell(LOCKED if marks.locked else UNLOCKED, topic, NOWHERE)
        node.marks = IS_LOCKED * marks.locked
        if topic != ROOT:
            node.marks |= IS_EDITED * marks.edited | IS_MADE * bool(marks.made and marks.name)
            node.former = self.tree.find_column(marks.former_id) + 1
        self.tree.steered |= node.marks != 0
        if not has_mark(self.tree, topic, IS_MADE):
            self.tree.teacher.pass_examples(topic, ROOT)
        self.tree.list_nodes()

    def condemn(self, topic_id):
        """No document goes to it or below it any more, and `close` will take it away."""
        self.closing.update(self.subtree(self.tree.column_of(topic_id)))

    def close(self, topic_id, heir_id):
        """With all below it, as far as they are empty. Their ids lead to the heir, if any."""
        cdef int column, heir = self.tree.find_column(heir_id)
        cdef const Node* node
        for column in reversed(self.subtree(self.tree.column_of(topic_id))):
            node = &self.tree.nodes[column]
            self.tree.teacher.pass_examples(column, ROOT)
            if column != ROOT and not (node.documents or node.children or node.lessons):
                self.tree.tell(RETIRED if heir == NOWHERE else MERGED, column, heir)
                self.tree.close_node(column)
                self.closing.discard(column)

    def tidy(self):
        """Topics that are left empty go, but a name makes one last."""
        cdef int column
        empty = [it for it in self.subtree(ROOT)[1:] if not self.tree.nodes[it].documents]
        for column in empty:
            lasts = any([has_mark(self.tree, it, IS_MADE | IN_LOCK) for it in self.subtree(column)])
            if self.tree.is_named(column) and not lasts:
                self.tree.nodes[column].marks |= IS_MADE
                self.tree.steered = True
        self.tree.list_nodes()
        for column in reversed(empty):
            if self.tree.nodes[column].id:
                self.tree.prune(column, NOWHERE)
        self.tree.corpus.settle()
        self.tree.note_due_labels()

    # Documents

    def put(self, int32_t slot, leaf_id, taught_id, int32_t tag, bint is_correction, bint as_part):
        """Into that topic, or else where it fits best. A lesson comes before the topic.

        `as_part` keeps it with the others of its home, in a hidden part.
        """
        cdef Tree tree = self.tree
        tree.corpus.check(slot)
        cdef int goal = tree.find_column(leaf_id), taught = max(tree.find_column(taught_id), ROOT)
        cdef int home = home_of(tree, slot)
        cdef Lesson* lesson = tree.lessons.of(slot)
        if tree.layered:
            return
        if taught == ROOT and not (document_at(tree.corpus, slot).length or vector_of(tree, slot)):
            if lesson != NULL:
                tree.leave(slot)
            return
        if home == NOWHERE:
            admit(tree, slot)
        if taught == ROOT and lesson != NULL:
            tree.teacher.drop(lesson)
        elif taught != ROOT:
            tree.steered = True
            lesson = lesson if lesson != NULL else tree.teacher.enrol(slot, taught)
            tree.teacher.assign(lesson, taught)
            lesson.tag, lesson.is_correction = tag, is_correction
        if goal in self.closing or goal != NOWHERE and not is_under(tree, goal, taught):
            goal = NOWHERE
        if goal == NOWHERE or home == NOWHERE or goal != shown_as(tree, home):
            tree.reshaper.visitor.settle(slot, self.end_for(slot, goal, taught, as_part))

    cdef int end_for(self, int32_t slot, int goal, int taught, bint as_part) except -1:
        cdef Tree tree = self.tree
        cdef int end, home = home_of(tree, slot)
        if goal > ROOT and as_part and (tree.uneven or tree.nodes[goal].level == tree.depth - 1):
            if (home, goal) not in self.parts:
                end = self.parts[home, goal] = tree.open_node(goal, True)
                tree.nodes[end].former = tree.nodes[home].former if home != NOWHERE else 0
                tree.list_nodes()
            return self.parts[home, goal]
        if goal == ROOT or goal != NOWHERE and (
            not tree.nodes[goal].children or tree.uneven and tree.nodes[goal].shown_children
        ):
            return goal
        tree.scorer.score_member(slot)
        for end in tree.scorer.ends.data[:tree.scorer.ends.size]:
            if end in self.closing or not self.allows(taught, end):
                tree.scorer.scores.data[end] = -INFINITY
        goal = taught if goal == NOWHERE else goal
        end = tree.scorer.best_end(goal)
        return goal if end == NOWHERE or tree.scorer.scores.data[end] == -INFINITY else end

    def join_parts(self, int32_t slot):
        """Takes a document out of its hidden part."""
        if home_of(self.tree, slot) != NOWHERE:
            self.tree.place(slot, shown_as(self.tree, home_of(self.tree, slot)), NULL)

    def study(self, int32_t slot):
        """The classifier learns its lesson anew, or else it is placed anew."""
        self.tree.corpus.check(slot)
        if self.tree.lessons.of(slot) != NULL:
            self.tree.teacher.study(self.tree.lessons.of(slot))
        elif home_of(self.tree, slot) != NOWHERE and not self.tree.layered:
            self.tree.seating.resample(slot)
