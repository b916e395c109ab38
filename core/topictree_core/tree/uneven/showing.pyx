"""The tree as people see it under `variable_depth`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints, Longs, malformed
from topictree_core.corpus cimport Corpus
from topictree_core.learner cimport BORN, MERGED, MOVED, SPLIT, EventKind
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.tree.state cimport (
    IN_LOCK, IS_ANCHORED, IS_EDITED, IS_MADE, IS_SETTLED, IS_STEADY, IS_TAUGHT, MAX_DEPTH, ROOT,
    has_mark, leaf_columns, leaf_count, note_move,
)
from topictree_core.tree.steering.marking cimport MarkedTree
from topictree_core.tree.uneven.depths cimport (
    IS_SHOWN, IS_STOP, IS_WORDLESS, has_kind, is_shown, set_kind, stopped_in,
)

from topictree_core.sections import Section


cdef class ShownTree(MarkedTree):
    def __init__(self, Corpus corpus not None, settings):
        self.parent_ids, self.face_ids, self.sources = Longs(), Longs(), Longs()
        self.parents, self.wanted, self.reached = Ints(), Ints(), Ints()
        self.below, self.only = Ints(), Ints()
        super().__init__(corpus, settings)
        set_kind(self.depths, ROOT, IS_SHOWN, True)
        self.show()

    cdef int list_nodes(self) except -1 nogil:
        self.depths.changed = True
        self.sources.grow(self.node_count)
        return MarkedTree.list_nodes(self)

    cdef int emit(self, EventKind kind, int64_t subject, int64_t other) except -1 nogil:
        self.untidy = self.steered
        if not self.depths.vary:
            return MarkedTree.emit(self, kind, subject, other)
        cdef int column = self.find_column(subject)
        cdef Py_ssize_t at
        self.depths.changed = True
        if kind == MERGED:
            for at in range(self.settled + 3, self.events.size, 4):
                if self.events.data[at] == subject:
                    self.events.data[at] = other
        if kind == BORN or kind == SPLIT:
            self.sources.data[column] = -1 if kind == BORN else other
        elif kind != MOVED and is_shown(self.depths, column):
            MarkedTree.emit(self, kind, subject, other)
        return 0

    cdef int tidy(self) except -1 nogil:
        MarkedTree.tidy(self)
        return self.show()

    cdef int show(self) except -1 nogil:
        if self.depths.vary and self.depths.changed:
            self.choose()
            self.find_faces()
            self.announce()
            self.note_faces(True)
            self.depths.changed = False
        return 0

    cdef int shown_parent(self, int column) noexcept nogil:
        if column == ROOT or not self.depths.vary:
            return self.nodes[column].parent
        return self.parents.data[column] if is_shown(self.depths, column) else -1

    cdef bint is_kept(self, int column) noexcept nogil:
        if column == ROOT or self.is_named(column):
            return True
        return has_mark(self, column, IS_MADE | IS_EDITED) or (
            is_shown(self.depths, column)
            and has_mark(self, column, IS_ANCHORED | IS_TAUGHT | IN_LOCK)
        )

    cdef bint may_show(self, int column) noexcept nogil:
        """The learner neither adds nor takes away a level above what people have placed."""
        if has_mark(self, column, IS_SETTLED) or has_kind(self.depths, column, IS_STOP):
            return False
        if has_mark(self, column, IS_STEADY):
            return is_shown(self.depths, column)
        return not has_kind(self.depths, column, IS_WORDLESS)

    cdef int choose(self) except -1 nogil:
        """From the leaves up. `below` counts the shown topics next below a column."""
        cdef int at, column, child, parent, shortfall, documents, columns = self.node_count
        self.parents.grow(columns)
        self.parent_ids.grow(columns)
        self.face_ids.grow(columns * MAX_DEPTH)
        self.wanted.grow(columns)
        self.only.grow(columns)
        self.reached.grow(columns)
        self.below.grow(columns)
        cdef int32_t* wanted = self.wanted.data
        cdef int32_t* reached = self.reached.data
        cdef int32_t* below = self.below.data
        cdef int32_t* only = self.only.data
        memset(reached, 0, columns * sizeof(int32_t))
        memset(below, 0, columns * sizeof(int32_t))
        for child in leaf_columns(self)[:leaf_count(self)]:
            column, documents = child, 0
            for shortfall in range(self.depth):
                documents += stopped_in(self.depths, child)[shortfall]
                reached[column] += documents
                column = self.nodes[column].parent
        for at in range(self.order.size - 1, -1, -1):
            column = self.order.data[at]
            wanted[column] = self.is_kept(column) or reached[column] > 0 and self.may_show(column)
            child = only[column]
            if wanted[column] and below[column] == 1:
                # The one that is shown already stays, and else the leaf, which moves as a whole.
                if not self.is_kept(child) and (
                    self.is_kept(column)
                    or self.reshaper is None
                    or is_shown(self.depths, column) > is_shown(self.depths, child)
                ):
                    wanted[child], below[column], only[column] = False, below[child], only[child]
                else:
                    wanted[column] = self.is_kept(column)
            parent = max(self.nodes[column].parent, ROOT)
            if wanted[column] or below[column]:
                below[parent] += 1 if wanted[column] else below[column]
                only[parent] = column if wanted[column] else only[column]
            elif self.nodes[parent].documents == self.nodes[column].documents:
                reached[parent] *= has_kind(self.depths, column, IS_STOP)  # It is hidden with it.
        return 0

    cdef void find_faces(self) noexcept nogil:
        cdef int32_t* faces = self.depths.faces.data
        cdef int32_t* parents = self.parents.data
        cdef const int32_t* wanted = self.wanted.data
        cdef int column, parent
        for column in self.order.data[1:self.order.size]:
            parent = self.nodes[column].parent
            parents[column] = parent if wanted[parent] else parents[parent]
            faces[column] = column if wanted[column] else faces[parent]
            if not (wanted[column] or has_kind(self.depths, column, IS_WORDLESS)):
                if self.below.data[column] == 1 and wanted[self.only.data[column]]:
                    faces[column] = self.only.data[column]

    cdef int64_t face_id(self, int64_t id) noexcept nogil:
        return self.nodes[self.depths.faces.data[max(self.find_column(id), ROOT)]].id

    cdef int announce(self) except -1 nogil:
        cdef int column
        cdef int64_t id, parent_id, source
        cdef Py_ssize_t at
        for at in range(self.settled, self.events.size, 4):
            if self.events.data[at + 1] == MERGED:
                self.events.data[at + 3] = self.face_id(self.events.data[at + 3])
        for column in self.order.data[1:self.order.size]:
            id, parent_id = self.nodes[column].id, self.nodes[self.parents.data[column]].id
            source = self.sources.data[column]
            if not self.wanted.data[column]:
                continue
            if is_shown(self.depths, column):
                if parent_id != self.parent_ids.data[column]:
                    MarkedTree.emit(self, MOVED, id, parent_id)
            elif source < 0:
                MarkedTree.emit(self, BORN, id, parent_id)
            else:
                source = self.face_id(source) if source else id
                is_known = is_shown(self.depths, self.find_column(source))
                MarkedTree.emit(self, SPLIT, id, source if is_known else parent_id)
        for column in self.order.data[1:self.order.size]:
            id = self.nodes[column].id
            if is_shown(self.depths, column) and not self.wanted.data[column]:
                MarkedTree.emit(self, MERGED, id, self.face_id(id))
                self.nodes[column].id = self.next_id
                self.next_id += 1
        memset(self.sources.data, 0, self.sources.size * sizeof(int64_t))
        self.settled = self.events.size
        return 0

    cdef int note_faces(self, bint with_moves) except -1 nogil:
        """A document that is now shown in another topic has moved."""
        cdef int32_t* changed = self.reached.data
        cdef int32_t leaf, column, shortfall, slot
        cdef int64_t id
        cdef bint any_changed = False
        for column in self.order.data[1:self.order.size]:
            set_kind(self.depths, column, IS_SHOWN, self.wanted.data[column])
            self.parent_ids.data[column] = self.nodes[self.parents.data[column]].id
        for leaf in leaf_columns(self)[:leaf_count(self)]:
            column, changed[leaf] = leaf, 0
            for shortfall in range(self.depth):
                id = self.nodes[self.depths.faces.data[column]].id
                if id != self.face_ids.data[leaf * MAX_DEPTH + shortfall]:
                    changed[leaf] |= (stopped_in(self.depths, leaf)[shortfall] > 0) << shortfall
                self.face_ids.data[leaf * MAX_DEPTH + shortfall] = id
                column = self.nodes[column].parent
            any_changed |= changed[leaf] != 0
        for slot in self.members.data[:self.members.size if any_changed and with_moves else 0]:
            leaf = self.leaves.data[slot] if slot < self.leaves.size else 0
            if leaf and changed[leaf] >> self.depths.shortfalls.data[slot] & 1:
                note_move(self, slot)
        return 0

    def set_name(self, id, name):
        super().set_name(id, name)
        self.depths.changed = True

    def take_events(self):
        self.settled = 0
        return super().take_events()

    def digest(self):
        cdef uint64_t digest = super().digest()
        cdef int32_t slot
        if not self.depths.vary:
            return digest
        for slot in self.members.data[:self.members.size]:
            digest = absorb(digest, self.depths.shortfalls.data[slot])
        return absorb_bytes(digest, self.depths.kinds.data, 4 * self.node_count)

    def save(self):
        yield from super().save()
        if self.depths.vary:
            yield Section("tree.depths", {
                "kinds": np.frombuffer(self.depths.kinds.dump(), np.int32).astype(np.uint8),
                "shortfalls": np.frombuffer(self.depths.shortfalls.dump(), np.int32).astype("u1"),
            })

    def load(self, sections):
        super().load(sections)
        for column in range(self.node_count):
            self.depths.open(column)
        if not self.depths.vary:
            return
        fields = sections.require("tree.depths")
        kinds, shortfalls = (fields.array(name, np.uint8) for name in ("kinds", "shortfalls"))
        if len(kinds) != self.node_count or kinds[ROOT] != IS_SHOWN:
            malformed("kinds of the topics")
        if shortfalls.max(initial=0) >= self.depth:
            malformed("depth of a document")
        self.depths.kinds.load(kinds.astype(np.int32).tobytes())
        self.depths.shortfalls.load(shortfalls.astype(np.int32).tobytes())

    cdef int recount(self) except -1 nogil:
        cdef int32_t slot
        MarkedTree.recount(self)
        for slot in range(self.leaves.size if self.depths.vary else 0):
            self.depths.move(slot, 0, self.leaves.data[slot])
        return 0

    cdef int resume(self) except -1 nogil:
        """After loading, once all marks are known."""
        if not self.depths.vary:
            return 0
        self.choose()
        self.find_faces()
        return self.note_faces(False)
