"""Checks a loaded tree, and rebuilds every count from the homes. Nothing loaded is trusted."""

from libc.stdint cimport int32_t

from topictree_core.buffers cimport blob_length, malformed
from topictree_core.corpus cimport Document, document_at
from topictree_core.gathering cimport Gathering, gather
from topictree_core.tree.store cimport (
    HIDDEN, IS_LOCKED, MAX_DEPTH, NOWHERE, ROOT, Node, Store, home_of, is_hidden, levels_of, trace,
    weight_of,
)


cdef bint is_live(Store tree, int column) noexcept nogil:
    return 0 <= column < tree.node_count and tree.nodes[column].id != 0


cdef int check_nodes(Store tree) except -1:
    cdef Node node = tree.nodes[ROOT]
    cdef int column, above, level
    if node.id != 1 or node.parent != NOWHERE or node.marks & ~IS_LOCKED or node.former:
        malformed("root")
    ids = [node.id for node in tree.nodes[:tree.node_count] if node.id > 0]
    if len(set(ids)) != len(ids) or tree.next_id == 1:
        malformed("topic id")
    for column in range(1, tree.node_count):
        node, above, level = tree.nodes[column], column, 0
        if not (HIDDEN <= node.id < tree.next_id and (node.id > 0 or not node.marks)):
            malformed("topic")
        if not (0 <= node.lost < 1e15 and 0 <= node.worth < 1e15 and 0 <= node.examined_at < 2**62):
            malformed("record of a topic")
        if not (0 <= node.changes <= 1 << 30 and 0 <= node.votes <= 1 << 30):
            malformed("record of a topic")
        while node.id and above != ROOT:
            above, level = tree.nodes[above].parent, level + 1
            if level >= tree.depth + (node.id == HIDDEN) or not is_live(tree, above):
                malformed("parent of a topic")
        if node.former and (tree.layered or not is_live(tree, node.former - 1)):
            malformed("former parent of a topic")
        if node.id and is_hidden(tree, node.parent) and not tree.layered:
            malformed("parent of a topic")
    for column in range(tree.names.size):
        if tree.is_named(column) and not (column < tree.node_count and tree.nodes[column].id > 0):
            malformed("name of a topic")
    if not (tree.emptying == NOWHERE or tree.emptying != ROOT and is_live(tree, tree.emptying)):
        malformed("topic that is being emptied")
    return 0 if -100 < tree.usual_fit < 100 else malformed("usual fit")


cdef int check_seat(Store tree, int32_t slot) except -1 nogil:
    cdef int home = home_of(tree, slot)
    cdef int i
    if not is_live(tree, home):
        malformed("home of a document")
    if not tree.layered:
        return 0
    cdef int length = document_at(tree.corpus, slot).length, deepest = tree.nodes[home].level
    if blob_length(levels_of(tree, slot)) != length or not (
        deepest == tree.depth - 1 or tree.uneven and deepest < tree.depth
    ):
        malformed("seat")
    for i in range(length):
        if levels_of(tree, slot)[i] > deepest:
            malformed("seat")
    return 0


cdef int count_all(Store tree, Gathering gathering) except -1 nogil:
    cdef int path[MAX_DEPTH + 1]
    cdef const Document* document
    cdef int32_t slot, column, i, housed = 0
    for slot in range(tree.homes.size):
        housed += home_of(tree, slot) != NOWHERE
    if housed != tree.members.size:
        malformed("homes of the documents")
    for slot in tree.members.data[:tree.members.size]:
        check_seat(tree, slot)
        tree.count_frequencies(document_at(tree.corpus, slot), 1)
        tree.count_document(slot, home_of(tree, slot), NOWHERE, 1)
    gathering.begin(tree.corpus.uses.size, tree.node_count)
    for slot in tree.members.data[:tree.members.size]:
        document, column = document_at(tree.corpus, slot), home_of(tree, slot)
        tree.read_terms(document, tree.terms)
        trace(tree, column, path)
        for i in range(tree.terms.size):
            if tree.layered:
                gather(gathering, tree.terms.data[i], path[levels_of(tree, slot)[i]], 1)
            else:
                gather(gathering, tree.terms.data[i], column, weight_of(tree, document, i))
    return gathering.finish()
