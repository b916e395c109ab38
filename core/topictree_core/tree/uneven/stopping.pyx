"""Weighs stopping at each topic of a path against going on to its leaf."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

from topictree_core.maths cimport log
from topictree_core.tree.directions cimport dot
from topictree_core.tree.scoring cimport Scorer, Scoring, Summand, run_kernel
from topictree_core.tree.state cimport (
    IS_MADE, IS_TAUGHT, MAX_DEPTH, ROOT, TreeState, alpha_sum, has_mark, leaf_columns, leaf_count,
)
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.depths cimport stopped_in


cdef int best_shortfall(
    TreeState tree, Scorer scorer, int leaf, int own, int32_t slot
) noexcept nogil:
    """None stops above a topic that it was routed to by teaching, or that a name holds it in."""
    cdef uint16_t path[MAX_DEPTH]
    cdef int level, best = 0, bottom = tree.depth - 1, highest = 0, present = 0
    cdef double score, share = 0, most = scorer.job.scores[leaf]
    if not tree.depths.vary:
        return 0
    if own:
        present = tree.depths.shortfalls.data[slot]
        highest = min(tree.nodes[tree.holder_of(slot)].level, bottom - present)
    most += tree.priors.power * log(stopped_in(tree.depths, leaf)[0] + 1)
    most += scorer.vector_weight * scorer.cosines.data[leaf] if scorer.vector_weight else 0
    most += (own != 0 and present == 0) * tuning.stay
    tree.trace(leaf, path)
    for level in range(bottom - 1, highest - 1, -1):
        if has_mark(tree, path[level + 1], IS_MADE | IS_TAUGHT):
            break
        share += tree.priors.alpha[level + 1]
        if tree.nodes[path[level]].documents > tree.nodes[path[level + 1]].documents:
            score = words_at(scorer, path[level], share)
            score += direction_at(tree, scorer, path[level], own)
            score += tree.priors.power * log(stopped_at(tree, path[level]) + 1)
            score += (present == bottom - level) * tuning.stay
            if score > most:
                best, most = bottom - level, score
    return best


cdef double words_at(Scorer scorer, int column, double alpha) noexcept nogil:
    cdef Summand again = scorer.summand(column, alpha / alpha_sum(scorer.tree, 0))
    cdef Scoring job = scorer.job
    again.parent, again.is_leaf = column, True
    job.topics, job.topic_count = &again, 1
    run_kernel(&job)
    return job.scores[column]


cdef double direction_at(TreeState tree, Scorer scorer, int column, int own) noexcept nogil:
    if not scorer.vector_weight or column == ROOT:  # All directions are taken from the root's.
        return 0
    cdef int i, leaf, width = tree.directions.width
    cdef const float* row = <float*>scorer.row.data
    cdef const float* part
    cdef float* pooled = <float*>scorer.row.data + width
    memset(pooled, 0, width * sizeof(float))
    for leaf in leaf_columns(tree)[:leaf_count(tree)]:
        part = <float*>tree.directions.rows.data + leaf * width
        for i in range(width if tree.is_under(leaf, column) else 0):
            pooled[i] += part[i] - (leaf == own) * row[i]
    cdef double squares = dot(row, row, width) * dot(pooled, pooled, width)
    return scorer.vector_weight * dot(row, pooled, width) / sqrt(squares + 1e-12)


cdef int stopped_at(TreeState tree, int column) noexcept nogil:
    cdef int leaf, total = 0, shortfall = tree.depth - 1 - tree.nodes[column].level
    for leaf in leaf_columns(tree)[:leaf_count(tree)]:
        total += tree.is_under(leaf, column) * stopped_in(tree.depths, leaf)[shortfall]
    return total
