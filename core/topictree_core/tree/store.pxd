# The tree's topics and where each document is, with the routines that keep counts exact.
#
# A topic is named by its column in `counts`, and the root is column 0. A document's home is the
# topic where its path ends, on any level. Those at the root are unsorted.
#
# A document's words are counted in its home alone, and a scorer sums them up the tree. So a topic
# moves, and a parent comes or goes, without touching a document. Under the preset `paper` nothing
# moves but documents. There each token is counted on its own level, which the seat holds.
#
# A leaf that a person merges or moves goes on sharing words with the topic that it came from. So it
# draws the documents that it drew before, however unlike its new relatives are.

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from topictree_core.buffers cimport Ints
from topictree_core.corpus cimport Document, vector_at
from topictree_core.learner cimport EventKind, Learner
from topictree_core.tree.directions cimport Directions

cdef enum:
    ROOT = 0
    NOWHERE = -1
    HIDDEN = -1  # The id of a part that learns as any topic does, but is shown as its parent.
    MAX_DEPTH = 6  # Hidden parts may lie one level deeper.
    MAX_TERMS = 300  # Of one document, unless the preset is `paper`.
    WEIGHT_UNIT = 4  # What a word adds to a count if it is late in a text.


cdef enum Mark:  # What people have done to a topic.
    IS_MADE = 1
    IS_LOCKED = 2
    IS_EDITED = 4  # A person merged, moved or split it.
    # `list_nodes` derives the rest.
    IS_TAUGHT = 16  # It has lessons.
    IN_LOCK = 32  # It or a topic above it is locked.
    IS_STEADY = 64  # It or a topic below it has any of the above.
    HAS_LEAF = 128  # It is made and has a learned leaf. The first does not count as one.


cdef struct Node:
    int64_t id  # 0 while the column is free.
    int64_t born_at  # In arrivals, as is the next.
    int64_t named_at  # When a person last named or edited it.
    int64_t examined_at  # By the reshaper's clock.
    double lost  # The documents that have left it, but for recent ones.
    double worth  # Of a leaf, when it was last examined. 0 before that.
    int32_t parent, marks
    int32_t changes  # Documents that came or went since it was examined.
    int32_t votes  # Those that came into or under it from the topic last examined.
    int32_t former  # One more than the parent that a person took it from, or 0.
    # The rest is derived.
    int32_t context  # The topic whose words it shares: for a leaf, its former parent if it has one.
    int64_t arrivals  # The sum of the sequences of the documents in and under it.
    int32_t documents, own  # How many those are, and how many have it as their home.
    int32_t level, children, shown_children
    int32_t maker  # The nearest made topic at or above it, or the root.
    int32_t keeper  # The same for made or taught.
    int32_t lessons


cdef class Store(Learner):
    cdef readonly int depth, max_leaves
    cdef readonly bint uneven  # If not, a path that leaves the root is as long as `depth` allows.
    cdef readonly bint layered  # Whether the preset is `paper`.
    cdef bint taught_only
    cdef double granularity
    cdef double usual_fit  # How well the tree has lately explained a document, as `Scorer.fit`.
    cdef double alpha[MAX_DEPTH]  # If layered: by level, the Dirichlet on a document's levels,
    cdef double eta[MAX_DEPTH]  # and that on a topic's words.
    cdef double gamma

    cdef Node* nodes
    cdef Py_ssize_t node_count, node_capacity  # Columns, the free ones included.
    cdef Ints order  # The live columns, level by level.
    cdef Ints by_context  # The same, but with each after its context.
    cdef int level_starts[MAX_DEPTH + 2]  # Where each level begins in `order`, and the last ends.
    cdef readonly int made_count
    cdef int learned_leaves  # Those that count against `max_leaves`.
    cdef int emptying  # A topic that takes no documents while its own are dealt out, or NOWHERE.
    cdef Ints claims  # By column: how often lessons name it. Until none does, it is not used again.
    cdef Directions directions
    cdef int64_t version  # Rises with any change of shape or counts. It is not stored.

    cdef Ints homes  # By slot: a member's home plus one, or 0.
    cdef Ints taught_to  # By slot: the topic that it was taught to, or the root.
    cdef Ints moves  # In pairs: an operation, and a slot whose path now ends at another id.
    cdef int32_t weights[2][MAX_TERMS]  # Of a term, by whether it is in the title and by position.
    cdef Ints terms  # Scratch.

    # Shape. None of these tells of its change, but for `open_path` and `prune`.
    cdef int open_node(self, int parent, bint hidden) except -1 nogil
    cdef int open_path(self, int column, int level) except -1 nogil  # New topics down to there.
    cdef int hang(self, int column, int parent) except -1 nogil  # With all that is under it.
    cdef int close_node(self, int column) except -1 nogil  # It must be empty and childless.
    # Closes it if it is, and so on upwards. Their ids lead to the heir, or with NOWHERE to none.
    cdef int prune(self, int column, int heir) except -1 nogil
    cdef int list_nodes(self) except -1 nogil  # After any change of shape or marks.
    cdef int list_contexts(self) except -1 nogil
    cdef int tell(self, EventKind kind, int column, int other) except -1 nogil  # Unless hidden.
    cdef int note_moves(self, int column) except -1 nogil  # Of all that have it as their home.

    # Documents.
    cdef int read_terms(self, const Document* document, Ints terms) except -1 nogil
    # Seats a newcomer, or moves a member. `levels` are for a layered tree; with none they stay.
    cdef int place(self, int32_t slot, int column, const uint8_t* levels) except -1 nogil
    cdef int count_words(self, int32_t slot, const Document* document, int change) except -1 nogil
    cdef int count_frequencies(self, const Document* document, int change) except -1 nogil
    cdef void count_document(self, int32_t slot, int column, int below, int change) noexcept nogil


cdef inline int home_of(Store tree, int32_t slot) noexcept nogil:
    return tree.homes.data[slot] - 1 if slot < tree.homes.size else NOWHERE


cdef inline int lesson_of(Store tree, int32_t slot) noexcept nogil:
    return tree.taught_to.data[slot] if slot < tree.taught_to.size else ROOT


cdef inline uint8_t* levels_of(Store tree, int32_t slot) noexcept nogil:
    return <uint8_t*>tree.seats.data[slot]


cdef inline int32_t weight_of(Store tree, const Document* document, int term) noexcept nogil:
    return tree.weights[term < document.title_length][term]


cdef inline const int8_t* vector_of(Store tree, int32_t slot) noexcept nogil:
    return vector_at(tree.corpus, slot) if tree.directions.dimensions else NULL


cdef inline bint has_mark(Store tree, int column, int marks) noexcept nogil:
    return tree.nodes[column].marks & marks != 0


cdef inline bint is_hidden(Store tree, int column) noexcept nogil:
    return tree.nodes[column].id == HIDDEN


cdef inline int shown_as(Store tree, int column) noexcept nogil:
    while is_hidden(tree, column):
        column = tree.nodes[column].parent
    return column


cdef inline int ancestor_at(Store tree, int column, int level) noexcept nogil:
    """The column itself if it is no deeper."""
    while tree.nodes[column].level > level:
        column = tree.nodes[column].parent
    return column


cdef inline bint is_under(Store tree, int column, int ancestor) noexcept nogil:
    """Or is it."""
    return ancestor_at(tree, column, tree.nodes[ancestor].level) == ancestor


cdef inline int common_ancestor(Store tree, int one, int other) noexcept nogil:
    while one != other:
        if tree.nodes[one].level > tree.nodes[other].level:
            one = tree.nodes[one].parent
        else:
            other = tree.nodes[other].parent
    return one


cdef inline void trace(Store tree, int column, int* path) noexcept nogil:
    """Fills MAX_DEPTH + 1 columns, by level. Those below it are the root."""
    cdef int level
    for level in range(MAX_DEPTH + 1):
        path[level] = ROOT
    while column > ROOT:
        path[tree.nodes[column].level] = column
        column = tree.nodes[column].parent


cdef inline int32_t* level_at(Store tree, int level) noexcept nogil:
    """The columns of one level, of which there are `level_size`."""
    return tree.order.data + tree.level_starts[level]


cdef inline int level_size(Store tree, int level) noexcept nogil:
    return tree.level_starts[level + 1] - tree.level_starts[level]


cdef inline double strength(Store tree, int level) noexcept nogil:
    """Of a layered tree: the sum of the pseudo-counts of a topic's words."""
    return tree.eta[level] * max(tree.counts.distinct, 1)


cdef inline double alpha_sum(Store tree, int shortfall) noexcept nogil:
    """Over the levels of a path that stops so far short of the deepest."""
    cdef double total = 0
    for level in range(tree.depth - shortfall):
        total += tree.alpha[level]
    return total
