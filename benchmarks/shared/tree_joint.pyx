"""The probability of a layered tree's whole state, with topics and level shares integrated out."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from topictree_core.corpus cimport document_at
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport lgamma, log, log_rising
from topictree_core.tree.store cimport (
    MAX_DEPTH, ROOT, Node, Store, alpha_sum, home_of, levels_of, strength,
)


def log_joint(Store tree not None, double stop, double go_on):
    """log p(paths) p(levels) p(terms | paths, levels), under a Beta(stop, go_on) on stopping."""
    return log_paths(tree, stop, go_on) + log_levels(tree) + log_terms(tree)


cdef double log_paths(Store tree, double stop, double go_on) noexcept nogil:
    """Each topic is a table in its parent's restaurant, and an inner one is a restaurant too."""
    cdef double total = 0
    cdef const Node* node
    cdef int column
    for column in tree.order.data[:tree.order.size]:
        node = &tree.nodes[column]
        if column != ROOT:
            total += log(tree.gamma) + lgamma(node.documents)
        if node.level == tree.depth - 1:
            continue
        total -= log_rising(tree.gamma, node.documents - node.own)
        if stop:
            total += log_rising(stop, node.own) + log_rising(go_on, node.documents - node.own)
            total -= log_rising(stop + go_on, node.documents)
    return total


cdef double log_levels(Store tree) noexcept nogil:
    cdef double total = 0
    cdef int64_t tokens[MAX_DEPTH]
    cdef int32_t slot
    cdef int i, length, shortfall
    for slot in tree.members.data[:tree.members.size]:
        length = document_at(tree.corpus, slot).length
        memset(tokens, 0, sizeof(tokens))
        for i in range(length):
            tokens[levels_of(tree, slot)[i]] += 1
        for i in range(tree.depth):
            total += log_rising(tree.alpha[i], tokens[i])
        shortfall = tree.depth - 1 - tree.nodes[home_of(tree, slot)].level
        total -= log_rising(alpha_sum(tree, shortfall), length)
    return total


cdef double log_terms(Store tree) noexcept nogil:
    """Summed in the order of the words' slots, so its last bits must never steer the sampler."""
    cdef double total = 0
    cdef const Row* row
    cdef Entry entry
    cdef int i, column
    for column in tree.order.data[:tree.order.size]:
        total -= log_rising(
            strength(tree, tree.nodes[column].level), tree.counts.columns[column].total
        )
    for i in range(tree.counts.row_capacity):
        row = &tree.counts.rows[i]
        for entry in row.entries[:row.size]:
            total += log_rising(tree.eta[tree.nodes[entry.column].level], entry.count)
    return total
