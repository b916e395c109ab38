"""Checks a loaded tree, and rebuilds every count from its seats. Nothing loaded is trusted."""

from libc.stdint cimport int32_t, uint8_t

from topictree_core.buffers cimport blob_length, malformed
from topictree_core.corpus cimport document_at
from topictree_core.gathering cimport Gathering, gather
from topictree_core.tree.state cimport ROOT, Node, Seat, TreeState, levels_of, seat_at, vector_of


cdef int check_nodes(TreeState tree) except -1:
    cdef Node node = tree.nodes[ROOT]
    cdef int column
    if node.id != 1 or node.parent != -1 or node.level != 0 or tree.next_id == 1:
        malformed("root")
    ids = [node.id for node in tree.nodes[:tree.node_count] if node.id]
    if len(set(ids)) != len(ids):
        malformed("topic id")
    for column in range(1, tree.node_count):
        node = tree.nodes[column]
        if not (0 < node.level < tree.depth and 0 <= node.id < tree.next_id):
            malformed("topic")
        if node.id and not is_live(tree, node.parent, node.level - 1):
            malformed("parent of a topic")
    for column in range(tree.names.size):
        if tree.is_named(column) and not (column < tree.node_count and tree.nodes[column].id):
            malformed("name of a topic")
    return 0


cdef bint is_live(TreeState tree, int column, int level) noexcept nogil:
    return (
        0 <= column < tree.node_count
        and tree.nodes[column].id != 0
        and tree.nodes[column].level == level
    )


cdef int check_seat(TreeState tree, int32_t slot, int length) except -1 nogil:
    cdef const Seat* seat = seat_at(tree, slot)
    cdef int i
    cdef uint8_t deepest = 0
    if blob_length(seat) != <int>sizeof(Seat) + max(length, 1):
        malformed("length of a seat")
    for i in range(length):
        deepest = max(deepest, levels_of(seat)[i])
    for i in range(tree.depth):
        if seat.path[i] >= tree.node_count:
            malformed("path")
        if tree.nodes[seat.path[i]].level != i and not tree.depths.vary:  # See grafting.pxd.
            malformed("path")
    if deepest >= tree.depth or not is_live(tree, tree.leaves.data[slot], tree.depth - 1):
        malformed("seat")
    return 0


cdef int count_documents(TreeState tree) except -1 nogil:
    cdef Node* nodes = tree.nodes
    cdef int32_t slot, column
    for column in range(tree.node_count):
        nodes[column].documents = nodes[column].seats = 0
    for slot in range(tree.leaves.size):
        if slot >= tree.seats.size or seat_at(tree, slot) == NULL:
            tree.leaves.data[slot] = 0
            continue
        tree.read_terms(document_at(tree.corpus, slot), tree.terms)
        check_seat(tree, slot, tree.terms.size)
        tree.count_frequencies(tree.terms, 1)
        tree.add_documents(tree.leaves.data[slot], 1)
        if vector_of(tree, slot) != NULL:
            tree.directions.count(tree.leaves.data[slot], vector_of(tree, slot), 1)
        for column in seat_at(tree, slot).path[:tree.depth]:
            nodes[column].seats += 1
    for column in tree.order.data[1:tree.order.size]:
        if nodes[column].documents == 0 and not tree.lasts(column):
            malformed("topic: it has no documents")
        tree.directions.refresh(column)
    return 0


cdef int count_all(TreeState tree, Gathering gathering) except -1 nogil:
    cdef const Seat* seat
    cdef int32_t slot, i
    count_documents(tree)
    gathering.begin(tree.corpus.uses.size, tree.node_count)
    for slot in range(tree.seats.size):
        seat = seat_at(tree, slot)
        if seat != NULL:
            tree.read_terms(document_at(tree.corpus, slot), tree.terms)
            for i in range(tree.terms.size):
                gather(gathering, tree.terms.data[i], seat.path[levels_of(seat)[i]])
    return gathering.finish()
