"""Finds the words for a topic's label: in its counts or, if those cannot tell, in its documents."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free

from topictree_core.buffers cimport out_of_memory
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.counts cimport BY_CONTRAST, Ranking, contrast, offer
from topictree_core.learner cimport LABEL_WORDS, fewest_for_label
from topictree_core.tree.state cimport ROOT, TreeState

cdef enum:
    SAMPLED = 250  # Documents. So many can be counted in a byte.


cdef int rank_label_words(TreeState tree, int topic, Ranking* ranking) except -1 nogil:
    # Where repeats are damped, a word's count in a topic is a number of documents that have it.
    cdef int32_t size = max(tree.nodes[topic].seats, tree.nodes[topic].documents)
    if tree.priors.damped:
        tree.counts.rank(tree.corpus, topic, BY_CONTRAST, fewest_for_label(size), ranking)
    # It may be too low, since a document's words are shared out among the topics on its path.
    if ranking.size < LABEL_WORDS and tree.nodes[topic].documents:
        rank_by_documents(tree, topic, ranking)
    return 0


cdef bint is_gathering(TreeState tree, int topic) noexcept nogil:
    cdef int column
    for column in tree.order.data[:tree.order.size]:
        if tree.nodes[column].unsettled and lies_in(tree, column, topic):
            return True
    return False


cdef inline bint lies_in(TreeState tree, int column, int topic) noexcept nogil:
    while column != topic and column != ROOT:
        column = tree.nodes[column].parent
    return column == topic


cdef int draw_sample(TreeState tree, int topic, const Document** sample) noexcept nogil:
    """Takes the topic's last members, which are mostly its latest, and says how many."""
    cdef Py_ssize_t at = tree.members.size
    cdef int size = 0, wanted = min(tree.nodes[topic].documents, SAMPLED)
    while at > 0 and size < wanted:
        at -= 1
        if lies_in(tree, tree.leaves.data[tree.members.data[at]], topic):
            sample[size] = document_at(tree.corpus, tree.members.data[at])
            size += 1
    return size


cdef int rank_by_documents(TreeState tree, int topic, Ranking* ranking) except -1 nogil:
    cdef const Document* sample[SAMPLED]
    cdef const Document* document
    cdef int size = draw_sample(tree, topic, sample)
    cdef int32_t word, previous, most = 0
    cdef int64_t total = 0
    cdef uint8_t* holders = <uint8_t*>calloc(tree.counts.row_capacity + 1, 1)
    if holders == NULL:
        return out_of_memory()
    for document in sample[:size]:
        previous = -1
        for word in tokens_of(document)[:document.length]:
            # A word that the tree has not counted is too far into a long document to matter.
            if word != previous and tree.counts.rows[word].frequency:
                holders[word] += 1
                most = max(most, holders[word])
                total += 1
            previous = word
    # A handful of documents that share no word can still be told by their own.
    cdef int32_t fewest = 1 if most == 1 and size <= 10 else fewest_for_label(size)
    ranking.size = 0
    for document in sample[:size]:
        for word in tokens_of(document)[:document.length]:
            if holders[word] >= fewest:
                offer(ranking, tree.corpus, word, contrast(tree.counts, word, holders[word], total))
                holders[word] = 0
    free(holders)
    return 0
