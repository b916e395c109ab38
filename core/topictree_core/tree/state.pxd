# The tree's nodes and each document's assignments, with the routines that keep counts exact.
#
# A node is named by its column in `counts`; the root is column 0, and every leaf is at the deepest
# level. A document belongs to `leaves[slot]` and that leaf's ancestors. Its seat says where its
# words are counted. The two differ ("a stale seat") from the moment a node is merged or moved
# until the reshaper's sweep reaches the document, so a change of shape never takes long.

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t

from topictree_core.buffers cimport Ints
from topictree_core.corpus cimport Document, vector_at
from topictree_core.learner cimport Learner
from topictree_core.tree.directions cimport Directions
from topictree_core.tree.uneven.depths cimport IS_STOP, Depths, has_kind

cdef enum:
    ROOT = 0
    MAX_DEPTH = 6
    MAX_TERMS = 300  # Of one document, when repeats are damped.


cdef struct Node:
    int64_t id  # 0 once it is gone. Its column is free when no seat names it any more.
    int32_t parent, level
    int32_t documents  # How many belong to it.
    int32_t seats  # How many seats name it.
    # Times are counted in arrivals. A topic's origin is when its subject first came, so one that
    # was cut from an older topic has that one's origin.
    int64_t origin
    int64_t named_at  # When a person last named it.
    # The rest is the reshaper's, and is for leaves.
    int32_t changes  # Documents that came or went since a split was last looked for.
    int32_t unsettled  # Whether the present sweep resamples its documents.
    int64_t partner  # The id of the leaf that it could be merged with, or 0.
    double merge_cost


cdef enum Mark:  # What people have done to a topic. Only steering/ sets them.
    IS_MADE = 1  # A person made it.
    IS_LOCKED = 2
    IS_EDITED = 4  # A person merged, moved or split it.
    IS_UNBORN = 8  # It has never had a document, and is there so that one can come. It is hidden.
    # The rest follow from those, and from the lessons.
    IS_TAUGHT = 16  # Documents were taught to it.
    IN_MADE = 32  # It or a topic above it was made.
    IN_LOCK = 64
    IS_ANCHORED = 128  # It or a topic below it was made or locked.
    IS_STEADY = 256  # The learner may neither move it nor merge it away.
    IS_SETTLED = 512  # A leaf that can be neither merged nor grouped with any other.
    IS_CLOSED = IS_MADE | IN_LOCK  # The learner takes no topic into it, or out of it.


cdef struct Seat:
    uint16_t path[MAX_DEPTH]  # Columns, root first. One level for each term follows.


cdef struct Priors:
    bint centred  # Word w has the pseudo-count beta * u(w); or else eta, whatever the word.
    bint damped  # A document's terms are its first different words; or else all its tokens.
    double alpha[MAX_DEPTH]  # By level: the Dirichlet on a document's shares of the levels.
    double eta[MAX_DEPTH]
    double gamma
    double power  # On the whole nested-CRP prior.
    # The exact moves' Beta on the share of an inner topic's documents that stop there, if any may.
    double stop, go_on


cdef inline uint8_t* levels_of(const Seat* seat) noexcept nogil:
    return <uint8_t*>(seat + 1)


cdef class TreeState(Learner):
    cdef int depth, max_leaves
    cdef double granularity
    cdef Priors priors
    cdef Node* nodes
    cdef Py_ssize_t node_count, node_capacity  # Columns, the free ones included.
    cdef Ints order  # The live columns, level by level.
    cdef int level_starts[MAX_DEPTH + 1]  # Where each level begins in `order`, and the last ends.
    cdef Ints leaves  # By slot: a member's leaf, or 0. Only `set_leaf` changes one.
    cdef Ints moves  # In pairs: an operation, and a slot whose leaf it changed.
    cdef Directions directions  # Of the leaves, as `leaves` has them.
    cdef Depths depths
    cdef Ints marks  # By column.
    cdef Ints claims  # By column: how often lessons name it. Until none does, it is not used again.
    cdef Ints terms  # Scratch for the routines below.

    cdef double strength(self, int level) noexcept nogil  # The sum of the words' pseudo-counts
    cdef int read_terms(self, const Document* document, Ints terms) except -1 nogil
    cdef void trace(self, int leaf, uint16_t* path) noexcept nogil
    cdef int trace_shown(self, int column, uint16_t* path) noexcept nogil  # Gives its length.
    cdef int find_leaf(self, int64_t id) noexcept nogil  # Its column, or 0.

    # Shape. A node lives while it has documents, so give a new one some at once.
    cdef int open_node(self, int parent) except -1 nogil
    # Opens a sibling, for a new subject or for a part of the old one.
    cdef int split_node(self, int column, bint is_new, int64_t origin) except -1 nogil
    # Moves a count of documents between two nodes of one level, and so between their ancestors.
    # Any that is left empty is merged into its counterpart.
    cdef int hand_over(self, int source, int target, int documents) except -1 nogil
    cdef bint empties_a_name(self, int source, int target) noexcept nogil  # if it hands over all
    # Whether a topic that came at this time may pass between these two, as to their names.
    cdef bint may_pass(self, int source, int target, int64_t origin) noexcept nogil
    cdef bint is_fenced(self, int source, int target) noexcept nogil  # by a closed topic between
    cdef bint lasts(self, int column) noexcept nogil  # Whether it would live on with no documents.
    cdef int learned_size(self, int level) noexcept nogil  # Its topics, but for people's own.
    cdef int close_node(self, int column) except -1 nogil
    cdef int add_documents(self, int column, int change) except -1 nogil  # Retires the empty.
    cdef int list_nodes(self) except -1 nogil
    cdef int show(self) except -1 nogil  # Brings `depths` up to date with the shape.

    # Documents. `terms` is what `read_terms` gave.
    cdef int count_frequencies(self, Ints terms, int change) except -1 nogil
    # Seats a newcomer or moves a member. With no `levels`, a member keeps its own.
    cdef int place(self, int32_t slot, Ints terms, int leaf, const uint8_t* levels) except -1 nogil
    cdef int count_seat(self, const Seat* seat, Ints terms, int change) except -1 nogil
    cdef int holder_of(self, int32_t slot) noexcept nogil  # The deepest topic that it may not leave
    cdef bint is_under(self, int column, int ancestor) noexcept nogil
    cdef bint is_stale(self, int32_t slot) noexcept nogil


cdef inline Seat* seat_at(TreeState tree, int32_t slot) noexcept nogil:
    return <Seat*>tree.seats.data[slot]


cdef inline int note_move(TreeState tree, int32_t slot) except -1 nogil:
    tree.moves.push(tree.operation)
    return tree.moves.push(slot)


cdef inline int set_leaf(TreeState tree, int32_t slot, int leaf) except -1 nogil:
    if tree.leaves.data[slot] != leaf:
        note_move(tree, slot)
        if tree.depths.vary:
            tree.depths.move(slot, tree.leaves.data[slot], leaf)
    tree.leaves.data[slot] = leaf
    return 0


cdef inline int shortfall_of(TreeState tree, int32_t slot) noexcept nogil:
    return tree.depths.shortfalls.data[slot] if tree.depths.vary else 0


cdef inline int set_shortfall(TreeState tree, int32_t slot, int shortfall) except -1 nogil:
    if shortfall == shortfall_of(tree, slot):
        return 0
    tree.depths.count(slot, tree.leaves.data[slot], -1)
    tree.depths.shortfalls.data[slot] = shortfall
    tree.depths.count(slot, tree.leaves.data[slot], 1)
    return note_move(tree, slot)


cdef inline int ancestor_of(TreeState tree, int column, int steps) noexcept nogil:
    for _ in range(steps):
        column = tree.nodes[column].parent
    return column


cdef inline int face_at(TreeState tree, int leaf, int shortfall) noexcept nogil:
    """The topic in which a document is shown that stops so far short of this leaf."""
    return tree.depths.faces.data[ancestor_of(tree, leaf, shortfall)] if tree.depths.vary else leaf


cdef inline int face_of(TreeState tree, int32_t slot) noexcept nogil:
    return face_at(tree, tree.leaves.data[slot], shortfall_of(tree, slot))


cdef inline int stops_above(TreeState tree, int column) noexcept nogil:
    """How many IS_STOP columns end the path to it."""
    cdef int count = 0
    while has_kind(tree.depths, column, IS_STOP):
        column, count = tree.nodes[column].parent, count + 1
    return count


cdef inline double alpha_sum(TreeState tree, int shortfall) noexcept nogil:
    """Over the levels of a path that stops so far short."""
    cdef double total = 0
    for level in range(tree.depth - shortfall):
        total += tree.priors.alpha[level]
    return total


cdef inline const int8_t* vector_of(TreeState tree, int32_t slot) noexcept nogil:
    return vector_at(tree.corpus, slot) if tree.directions.dimensions else NULL


cdef inline int32_t* level_at(TreeState tree, int level) noexcept nogil:
    """The columns of one level, of which there are `level_size`."""
    return tree.order.data + tree.level_starts[level]


cdef inline int level_size(TreeState tree, int level) noexcept nogil:
    return tree.level_starts[level + 1] - tree.level_starts[level]


cdef inline int32_t* leaf_columns(TreeState tree) noexcept nogil:
    return level_at(tree, tree.depth - 1)


cdef inline int leaf_count(TreeState tree) noexcept nogil:
    return level_size(tree, tree.depth - 1)


cdef inline bint has_mark(TreeState tree, int column, int marks) noexcept nogil:
    return tree.marks.data[column] & marks != 0


cdef inline int spare_leaves(TreeState tree) noexcept nogil:
    """How many more there may be; below zero if there are too many."""
    return tree.max_leaves - tree.learned_size(tree.depth - 1)


cdef inline bint is_held(TreeState tree, int column, int64_t time) noexcept nogil:
    """Whether the topic's name was given to what came at this time, which must then stay in it."""
    return time <= tree.nodes[column].named_at and (
        tree.is_named(column) or has_mark(tree, column, IS_EDITED)
    )


cdef inline void note_changes(TreeState tree, int leaf, int count) noexcept nogil:
    tree.nodes[leaf].changes = min(<int64_t>tree.nodes[leaf].changes + count, 1 << 30)
