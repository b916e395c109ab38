"""Questions about the tree. None changes anything, and several threads may ask at once."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t

from topictree_core.buffers cimport Doubles, Ints, Longs
from topictree_core.corpus cimport Document, document_at
from topictree_core.counts cimport BY_CONTRAST, BY_SHARE, Weighting, count_in
from topictree_core.learner cimport Questions
from topictree_core.phrases cimport Phrases
from topictree_core.terms cimport Label
from topictree_core.tree cimport labelling
from topictree_core.tree.learning cimport TreeLearner
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport MAX_DEPTH, ROOT, leaf_count
from topictree_core.tree.steering.steered cimport SteeredTree
from topictree_core.vectors cimport vector_in

from topictree_core.results import ROOT_PATH, Step, Topic
from topictree_core.tree.typical import most_typical

cdef enum:
    RIVALS = 6
    TYPICAL_CANDIDATES = 400
    TYPICAL_TERMS = 100  # Of each.

cdef object new_tuple = tuple.__new__


@cython.final
cdef class Paths:
    """Paths noted without the GIL, to be made into objects afterwards."""
    cdef TreeLearner tree
    cdef Longs ids
    cdef Doubles probabilities
    cdef Py_ssize_t taken

    def __cinit__(self, TreeLearner tree):
        self.tree, self.ids, self.probabilities = tree, Longs(), Doubles()

    cdef int note(self, Scorer scorer, int leaf) except -1 nogil:
        cdef uint16_t path[MAX_DEPTH]
        cdef int level
        self.tree.trace(leaf, path)
        for level in range(self.tree.depth):
            self.ids.push(self.tree.nodes[path[level]].id)
            self.probabilities.push(scorer.probabilities.data[path[level]])
        return 0

    cdef list take(self):
        self.taken += self.tree.depth
        return [
            new_tuple(Step, (self.ids.data[i], self.probabilities.data[i]))
            for i in range(self.taken - self.tree.depth, self.taken)
        ]


@cython.final
cdef class Tree(SteeredTree):
    cdef Phrases phrases

    def __init__(self, corpus, settings):
        super().__init__(corpus, settings)
        self.phrases = Phrases(self.corpus, self.counts)

    def locate(self, slots):
        cdef Scorer scorer = Scorer(self)
        cdef Paths paths = Paths(self)
        cdef Ints members = Ints()
        cdef int32_t slot
        taken = []
        for asked in slots:
            self.corpus.check(asked)
            taken.append(self.takes(asked, document_at(self.corpus, asked).length))
            if taken[len(taken) - 1]:
                members.push(asked)
        with nogil:
            for slot in members.data[:members.size]:
                scorer.score_member(slot)
                scorer.weigh()
                paths.note(scorer, self.leaves.data[slot])
        return [paths.take() if seated else ROOT_PATH for seated in taken]

    def classify(self, Questions questions not None, int path_count):
        """For each question, its best paths and its novelty."""
        cdef Scorer scorer = Scorer(self)
        cdef Paths paths = Paths(self)
        cdef Doubles novelties = Doubles()
        cdef const Document* document
        cdef Py_ssize_t i
        cdef const int8_t* vector
        cdef Ints placed = Ints()
        cdef int rank, leaf, strangers
        placed.grow(questions.documents.size)
        path_count = min(max(path_count, 1), leaf_count(self))
        novelties.grow(questions.documents.size)
        with nogil:
            for i in range(questions.documents.size):
                document = <Document*>questions.documents.data[i]
                strangers = questions.strangers.data[i]
                vector = vector_in(questions.vectors, i) if self.directions.dimensions else NULL
                placed.data[i] = path_count and (document.length or vector != NULL)
                if not placed.data[i]:
                    novelties.data[i] = strangers > 0
                    continue
                scorer.score_text(document, vector)
                scorer.weigh()
                for rank in range(path_count):
                    leaf = scorer.best_leaf(ROOT)
                    if rank == 0:
                        novelties.data[i] = self.novelty(
                            scorer.fit(leaf, strangers), scorer.terms.size + strangers
                        )
                    paths.note(scorer, leaf)
                    scorer.scores.data[leaf] = -INFINITY
        return [
            (
                [paths.take() for _ in range(path_count)] if placed.data[i] else [ROOT_PATH],
                novelties.data[i],
            )
            for i in range(questions.documents.size)
        ]

    def leaf_ids(self):
        sequences = np.frombuffer(self.corpus.sequences.dump(), np.int64)
        ids = np.array([self.nodes[column].id for column in range(self.node_count)], np.int64)
        columns = np.zeros(len(sequences), np.int32)  # With no words, a document is at the root.
        seated = np.frombuffer(self.leaves.dump(), np.int32)[:len(columns)]
        columns[:len(seated)] = seated
        return np.where(sequences > 0, ids[columns], 0)

    def topics(self):
        topics = [
            Topic(node.id, self.nodes[node.parent].id, node.level, node.documents)
            for node in self.nodes[1:self.node_count]
            if node.id
        ]
        topics.sort(key=lambda topic: (topic.level, topic.topic_id))
        return [Topic(self.nodes[ROOT].id, 0, 0, self.corpus.document_count), *topics]

    def topic_ids(self):
        return {self.nodes[column].id for column in self.order.data[:self.order.size]}

    def rivals(self, topic_id, str word):
        """Of its elder siblings with no name, the few that use the word most."""
        cdef int column, topic = self.column_of(topic_id)
        cdef int32_t slot = self.corpus.words.find(word.encode())
        cdef int64_t id = topic_id
        elders = [
            (-count_in(&self.counts.rows[slot], column) if slot >= 0 else 0, self.nodes[column].id)
            for column in range(1, self.node_count)
            if self.nodes[column].parent == self.nodes[topic].parent
            and 0 < self.nodes[column].id < id
            and not self.is_named(column)
        ]
        return [elder for _, elder in sorted(elders)[:RIVALS]]

    def words(self, topic_id, int count):
        """The root's words are the commonest; any other topic's are its most distinctive."""
        cdef int column = self.column_of(topic_id)
        cdef Weighting weighting = BY_SHARE if column == ROOT else BY_CONTRAST
        return self.counts.top_words(self.corpus, column, count, weighting)

    cdef int find_label(self, int column, Label* label) except -1 nogil:
        return labelling.find_label(self, self.phrases, column, label)

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        cdef Py_ssize_t topic
        for topic in range(self.phrases.summaries.size):
            self.phrases.summaries.release(topic)
        return SteeredTree.shorten(self, slot, kept)

    cdef bint is_gathering(self, int column) noexcept nogil:
        return labelling.is_gathering(self, column)

    def typical(self, topic_id, int count):
        """Of documents spread evenly through the topic."""
        cdef int topic = self.column_of(topic_id)
        cdef int64_t seen = 0, stride = self.nodes[topic].documents // TYPICAL_CANDIDATES + 1
        cdef Ints slots = Ints(), terms = Ints(), words = Ints(), owners = Ints(), uses = Ints()
        cdef int32_t slot, word
        with nogil:
            for slot in self.members.data[:self.members.size]:
                if not self.is_under(self.leaves.data[slot], topic):
                    continue
                seen += 1
                if seen % stride == 0:
                    self.read_terms(document_at(self.corpus, slot), terms)
                    for word in terms.data[:min(terms.size, TYPICAL_TERMS)]:
                        words.push(word)
                        owners.push(slots.size)
                        uses.push(self.corpus.uses.data[word])
                    slots.push(slot)
        columns = [np.frombuffer(it, np.int32) for it in (owners.dump(), words.dump(), uses.dump())]
        chosen = most_typical(slots.size, *columns, self.members.size, count)
        return [slots.data[i] for i in chosen]
