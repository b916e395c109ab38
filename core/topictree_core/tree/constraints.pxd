# What people's decisions leave to the learner. These only read the store.
#
# A name or an edit holds the documents that its topic had at the time, and a lesson holds its own.
# A topic that bears any of these keeps the topics that are in it.

from libc.stdint cimport int32_t

from topictree_core.tree.store cimport (
    IN_LOCK, IS_EDITED, IS_MADE, IS_STEADY, IS_TAUGHT, ROOT, Store, has_mark, home_of, is_hidden,
    is_under, lesson_of,
)


cdef inline bint is_claimed(Store tree, int column) noexcept nogil:
    """Whether a person has named, made, taught, edited or locked this very topic."""
    return column != ROOT and (
        tree.is_named(column) or has_mark(tree, column, IS_EDITED | IS_TAUGHT | IN_LOCK)
    )


cdef inline bint in_made(Store tree, int column) noexcept nogil:
    return tree.nodes[column].maker != ROOT


cdef inline int holder_of(Store tree, int32_t slot) noexcept nogil:
    """The deepest topic that a member may not leave. A name also holds its last document."""
    cdef int column = home_of(tree, slot), taught = lesson_of(tree, slot)
    while column != taught and column != ROOT:
        if tree.is_named(column) or has_mark(tree, column, IS_EDITED):
            if tree.corpus.sequences.data[slot] <= tree.nodes[column].named_at:
                break
            if tree.nodes[column].documents == 1 and not has_mark(tree, column, IS_MADE):
                break
        column = tree.nodes[column].parent
    return column


cdef inline bint admits(Store tree, int topic, int column) noexcept nogil:
    """Whether a document that is taught to the topic may have its home there.

    In an uneven tree, one that is taught to a made topic belongs in none that was made below it.
    """
    if tree.uneven and has_mark(tree, topic, IS_MADE):
        return tree.nodes[column].maker == topic
    return is_under(tree, column, topic)


cdef inline bint hides_parts(Store tree, int column) noexcept nogil:
    """Whether what it gives off must not show: it is a leaf that people rely on."""
    if column == ROOT or tree.nodes[column].shown_children or not is_claimed(tree, column):
        return False
    if tree.nodes[column].level == tree.depth - 1 or has_mark(tree, column, IS_EDITED):
        return True
    return tree.is_named(column) and not has_mark(tree, column, IS_MADE)


cdef inline int place_for_newcomers(Store tree, int topic) noexcept nogil:
    """Their parent: that of the topic where they were found, or of any name that is over it."""
    cdef int parent = tree.nodes[topic].parent, column = parent
    while column != tree.nodes[topic].keeper and column != ROOT:
        parent = tree.nodes[column].parent if is_claimed(tree, column) else parent
        column = tree.nodes[column].parent
    return parent


cdef inline bint may_move(Store tree, int column) noexcept nogil:
    return not (is_hidden(tree, column) or has_mark(tree, column, IS_STEADY))


cdef inline bint may_enter(Store tree, int column, bint is_new) noexcept nogil:
    """Whether the learner may put a topic into it. A name is open to what came later."""
    return not has_mark(tree, column, IS_MADE | IN_LOCK) and (
        is_new or not is_claimed(tree, column)
    )


cdef inline bint may_go(Store tree, int column) noexcept nogil:
    """Whether its id may be given up."""
    return column != ROOT and not (tree.is_named(column) or has_mark(tree, column, IS_STEADY))


cdef inline bint may_dissolve(Store tree, int leaf) noexcept nogil:
    """Each topic that would be left with nothing must be free to go as well."""
    while may_go(tree, leaf):
        leaf = tree.nodes[leaf].parent
        if tree.nodes[leaf].children > 1:
            return True
    return False
