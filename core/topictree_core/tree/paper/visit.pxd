# One document under the exact moves: its words, what other documents have counted on one path, and
# the moves on its levels. Its own counts stay in the tree and are subtracted as they are read,
# since most visits change few of them.
#
# A path is named by a column: a leaf stands for the path to it, and an inner topic for a new path
# below it. A topic that only this document holds counts as new, and is never named. Where depths
# vary, a path's name is its column plus the number of columns times the levels by which it stops
# short, be that at the inner topic itself or at a new one.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.tree.store cimport MAX_DEPTH, NOWHERE, Store


cdef struct Run:  # A word and its repeats.
    int32_t word, repeats
    double share  # Of a topic's prior strength: one over the size of the vocabulary.
    int32_t own[MAX_DEPTH]  # By level: its tokens in this document's seat.
    int32_t counted[MAX_DEPTH]  # What `own` was, while the levels are being resampled.
    int32_t others[MAX_DEPTH]  # By level: its tokens from other documents on the path in view.


@cython.final
cdef class Visit:
    cdef Store tree
    cdef int32_t slot
    cdef Ints terms
    cdef Run* runs
    cdef Py_ssize_t run_count, run_capacity
    cdef double strengths[MAX_DEPTH]
    cdef int end  # Where it sits, or NOWHERE for a newcomer.
    cdef int path[MAX_DEPTH + 1]  # To there, and then all ROOT.
    cdef int32_t own_totals[MAX_DEPTH]  # By level.
    cdef int home  # The name of its present path.
    cdef int shortfall  # Of the path in view.
    cdef int64_t other_totals[MAX_DEPTH]  # By level, on the path in view.
    cdef Ints drawn  # Bytes: the levels that `draw_levels` drew.
    cdef Doubles pulls  # Scratch for `step_levels`.
    cdef Ints changed  # Likewise.

    cdef int begin(self, int32_t slot) except -1 nogil
    cdef void view(self, int name) noexcept nogil
    # What it adds to the log probability of its levels that the deepest so many are not there.
    cdef double shortening(self, int shortfall) noexcept nogil
    cdef int step_levels(self) except -1 nogil  # Gibbs. The document's own path must be in view.
    cdef void resample_levels(self, int depth) noexcept nogil
    cdef int count_changes(self) except -1 nogil
    # On the path in view, each of these gives log(p(words, levels) / q(levels)), up to a constant,
    # where q draws each level given the ones before it.
    cdef double draw_levels(self) except? -1 nogil
    cdef double replay_levels(self) noexcept nogil
    cdef double walk(self, uint8_t* levels, bint draw) noexcept nogil


cdef inline int other_documents(Visit visit, int column) noexcept nogil:
    cdef bint sits_here = visit.path[visit.tree.nodes[column].level] == column
    return visit.tree.nodes[column].documents - (sits_here and visit.end != NOWHERE)


cdef inline int other_ends(Visit visit, int column) noexcept nogil:
    return visit.tree.nodes[column].own - (column == visit.end)


cdef inline int64_t other_tokens(Visit visit, int column) noexcept nogil:
    cdef int level = visit.tree.nodes[column].level
    cdef int own = visit.own_totals[level] if visit.path[level] == column else 0
    return visit.tree.counts.columns[column].total - own


cdef inline int shortfall_count(Store tree) noexcept nogil:
    return tree.depth if tree.uneven else 1
