"""Draws the documents that a topic's label is found in."""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from topictree_core.counts cimport MAX_COLUMNS
from topictree_core.phrases cimport SAMPLED, Phrases
from topictree_core.terms cimport Label
from topictree_core.tree.state cimport Seat, TreeState, seat_at

cdef enum:
    SHORTEST_RUN = 8


cdef int find_label(TreeState tree, Phrases phrases, int topic, Label* label) except -1 nogil:
    cdef int32_t slots[SAMPLED]
    cdef int size = draw_sample(tree, topic, slots)
    cdef bint is_branch = tree.nodes[topic].level < tree.depth - 1
    return phrases.find(topic, slots, size, is_branch, label)


cdef bint is_gathering(TreeState tree, int topic) noexcept nogil:
    cdef int column
    for column in tree.order.data[:tree.order.size]:
        if tree.nodes[column].unsettled and tree.is_under(column, topic):
            return True
    return False


cdef int draw_sample(TreeState tree, int topic, int32_t* slots) noexcept nogil:
    """Says how many it found.

    Runs of members are visited in the order of their numbers with the bits reversed. That spreads
    the sample over the whole stream, and changes little of it as documents arrive. A run is long
    enough to hold about one of the topic's documents, since memory is read fastest in order.
    """
    cdef int32_t slot, column
    cdef int size = 0, held = tree.nodes[topic].documents or tree.nodes[topic].seats
    cdef int wanted = min(held, SAMPLED)
    cdef Py_ssize_t at, bit, start = 0, span = SHORTEST_RUN, run = SHORTEST_RUN
    cdef const int32_t* members = tree.members.data
    cdef const int32_t* leaves = tree.leaves.data
    cdef uint8_t is_inside[MAX_COLUMNS]
    cdef bint is_leaving = tree.nodes[topic].documents == 0
    memset(is_inside, 0, tree.node_count)
    for column in tree.order.data[:tree.order.size]:
        is_inside[column] = tree.is_under(column, topic)
    while span < tree.members.size:
        span *= 2
    while run < span and run * held < tree.members.size:
        run *= 2
    for _ in range(span // run):
        for at in range(start, min(start + run, tree.members.size)):
            if size == wanted:
                return size
            slots[size] = slot = members[at]
            if is_leaving:
                size += is_seated_in(tree, slot, topic)
            else:
                size += is_inside[leaves[slot]]
        bit = span // 2
        while start & bit:
            start, bit = start ^ bit, bit // 2
        start |= bit
    return size


cdef inline bint is_seated_in(TreeState tree, int32_t slot, int topic) noexcept nogil:
    """A topic that is just being merged away is known by the seats that still name it."""
    cdef const Seat* seat = seat_at(tree, slot)
    return seat != NULL and seat.path[tree.nodes[topic].level] == topic
