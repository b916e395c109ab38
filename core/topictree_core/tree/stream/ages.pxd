# What is new, and what an id owes to the documents that are not.

from libc.stdint cimport int64_t

from topictree_core.tree.store cimport Node, Store
from topictree_core.tree.tuning cimport tuning


cdef enum:
    FEWEST = 5  # Documents that say anything.


cdef inline bint is_small(Store tree) noexcept nogil:
    return tree.members.size < tuning.few_documents


cdef inline bint is_recent(Store tree, int64_t arrival) noexcept nogil:
    return tree.now - arrival < tuning.recent * tree.members.size


cdef inline bint is_surge(
    Store tree, double documents, double arrivals, double others, double their_arrivals
) noexcept nogil:
    """Whether some documents are on average far younger than others, by their sequences' sums."""
    return others >= 1 and (
        tree.now - arrivals / documents < tuning.surge * (tree.now - their_arrivals / others)
    )


cdef inline double promise(Store tree, double documents, double arrivals) noexcept nogil:
    """A subject that has just begun counts for what it will soon be, at its present pace."""
    cdef double age = tree.now - arrivals / max(documents, 1) + 1
    return min(max(tuning.recent * tree.members.size / age, 1), tuning.promise)


cdef inline double allowance(const Node* node) noexcept nogil:
    """How many documents a topic may lose in all. Only its growth lets it lose more."""
    return tuning.spare * node.documents + FEWEST


cdef inline void note_loss(Store tree, int column, int below, double documents) noexcept nogil:
    """For a topic, and those above it that are below another."""
    while column != below:
        tree.nodes[column].lost += documents
        column = tree.nodes[column].parent
