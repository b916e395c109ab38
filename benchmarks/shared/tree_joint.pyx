"""The probability of the tree's whole state, with topics and level shares integrated out."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from topictree_core.buffers cimport blob_length
from topictree_core.counts cimport Entry, Row
from topictree_core.maths cimport lgamma, log, log_rising
from topictree_core.tree.paper.visit cimport prior_share
from topictree_core.tree.state cimport (
    MAX_DEPTH, ROOT, Node, Seat, TreeState, alpha_sum, levels_of, seat_at, shortfall_of,
)
from topictree_core.tree.uneven.depths cimport IS_STOP, has_kind


def log_joint(TreeState tree not None):
    """log p(paths) ** power * p(levels) * p(terms | paths, levels). No seat may be stale."""
    return tree.priors.power * log_paths(tree) + log_levels(tree) + log_terms(tree)


cdef double log_paths(TreeState tree) noexcept nogil:
    """Each topic is a table in its parent's restaurant, and an inner one is a restaurant too."""
    cdef double total = 0
    cdef const Node* node
    cdef int column, child, stopped
    for column in tree.order.data[:tree.order.size]:
        node = &tree.nodes[column]
        if has_kind(tree.depths, column, IS_STOP):
            continue
        if column != ROOT:
            total += log(tree.priors.gamma) + lgamma(node.documents)
        if node.level == tree.depth - 1:
            continue
        stopped = 0
        for child in tree.order.data[:tree.order.size if tree.priors.stop else 0]:
            if tree.nodes[child].parent == column and has_kind(tree.depths, child, IS_STOP):
                stopped += tree.nodes[child].documents
        total -= log_rising(tree.priors.gamma, node.documents - stopped)
        if tree.priors.stop:
            total += log_rising(tree.priors.stop, stopped)
            total += log_rising(tree.priors.go_on, node.documents - stopped)
            total -= log_rising(tree.priors.stop + tree.priors.go_on, node.documents)
    return total


cdef double log_levels(TreeState tree) noexcept nogil:
    cdef double total = 0
    cdef int64_t tokens[MAX_DEPTH]
    cdef const Seat* seat
    cdef int32_t slot
    cdef int i, length
    for slot in tree.members.data[:tree.members.size]:
        seat = seat_at(tree, slot)
        length = blob_length(seat) - sizeof(Seat)
        memset(tokens, 0, sizeof(tokens))
        for i in range(length):
            tokens[levels_of(seat)[i]] += 1
        for i in range(tree.depth):
            total += log_rising(tree.priors.alpha[i], tokens[i])
        total -= log_rising(alpha_sum(tree, shortfall_of(tree, slot)), length)
    return total


cdef double log_terms(TreeState tree) noexcept nogil:
    """Summed in the order of the words' slots, so its last bits must never steer the sampler."""
    cdef double total = 0, prior
    cdef double strengths[MAX_DEPTH]
    cdef const Row* row
    cdef Entry entry
    cdef int i, column
    for i in range(tree.depth):
        strengths[i] = tree.strength(i)
    for column in tree.order.data[:tree.order.size]:
        total -= log_rising(strengths[tree.nodes[column].level], tree.counts.columns[column].total)
    for i in range(tree.counts.row_capacity):
        row = &tree.counts.rows[i]
        for entry in row.entries[:row.size]:
            prior = strengths[tree.nodes[entry.column].level] * prior_share(tree, i)
            total += log_rising(prior, entry.count)
    return total
