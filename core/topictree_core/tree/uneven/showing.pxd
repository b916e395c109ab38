# Decides which topics are shown under `variable_depth`, and tells of the changes as events.
#
# A topic is hidden if no document reaches it, if it has no words of its own, or if it would be an
# only child or have one. What people have named, made or edited is always shown. A hidden topic's
# face is its only child, if that is why it is hidden, and otherwise its parent's face.
#
# Events are about shown topics alone. One that comes to be hidden is merged into its face, and its
# column gets a new id, so that no id comes back.

from libc.stdint cimport int64_t

from topictree_core.buffers cimport Ints, Longs
from topictree_core.tree.steering.marking cimport MarkedTree


cdef class ShownTree(MarkedTree):
    cdef Ints parents  # By shown column: the nearest shown one above it.
    cdef Longs parent_ids  # Likewise, as events have told it.
    cdef Longs face_ids  # As `Depths.stopped`: where those documents were last shown.
    cdef Longs sources  # By column: the id that it was just split from, or -1 if just born, or 0.
    cdef Py_ssize_t settled  # The events before this one name only shown topics.
    cdef Ints wanted, reached, below, only  # Scratch, by column.

    cdef int shown_parent(self, int column) noexcept nogil  # -1 for the root or a hidden one.
    cdef int resume(self) except -1 nogil

    cdef int choose(self) except -1 nogil
    cdef bint is_kept(self, int column) noexcept nogil
    cdef bint may_show(self, int column) noexcept nogil
    cdef void find_faces(self) noexcept nogil
    cdef int64_t face_id(self, int64_t id) noexcept nogil
    cdef int announce(self) except -1 nogil
    cdef int note_faces(self, bint with_moves) except -1 nogil
