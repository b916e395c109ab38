"""Says how much each word of a document speaks for its path. It changes nothing."""

from libc.stdint cimport int32_t

from topictree_core.maths cimport log
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport ROOT, home_of


def evidence(Tree tree not None, int32_t slot):
    """By word, in nats: the log of how much likelier the others on its path make that word than the
    whole collection does, times the word's weight. Empty for a document at the root."""
    tree.corpus.check(slot)
    cdef int i, home = home_of(tree, slot)
    cdef dict found = {}
    if home <= ROOT:
        return found
    cdef Scorer scorer = tree.new_scorer()
    scorer.score_member(slot)
    cdef const float* mixtures = scorer.job.cells + home * scorer.job.width
    for i in range(scorer.terms.size):
        if mixtures[i] > 0:
            word = tree.corpus.text_of(scorer.terms.data[i])
            found[word] = found.get(word, 0) + scorer.job.weight[i] * log(mixtures[i])
    return found
