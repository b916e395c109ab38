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
from topictree_core.tree.state cimport (
    MAX_DEPTH, ROOT, face_at, face_of, leaf_columns, leaf_count,
)
from topictree_core.tree.steering.steered cimport SteeredTree
from topictree_core.tree.uneven.depths cimport is_shown, stopped_in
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
    cdef Ints ends
    cdef Py_ssize_t taken

    def __cinit__(self, TreeLearner tree):
        self.tree, self.ids, self.probabilities, self.ends = tree, Longs(), Doubles(), Ints()
        self.ends.push(0)

    cdef int note(self, Scorer scorer, int topic) except -1 nogil:
        cdef uint16_t path[MAX_DEPTH]
        cdef int level
        for level in range(self.tree.trace_shown(topic, path)):
            self.ids.push(self.tree.nodes[path[level]].id)
            self.probabilities.push(scorer.probabilities.data[path[level]])
        return self.ends.push(self.ids.size)

    cdef list take(self):
        self.taken += 1
        return [
            new_tuple(Step, (self.ids.data[i], self.probabilities.data[i]))
            for i in range(self.ends.data[self.taken - 1], self.ends.data[self.taken])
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
                paths.note(scorer, face_of(self, slot))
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
        cdef Ints ranked = Ints()
        cdef int leaf, strangers
        placed.grow(questions.documents.size)
        novelties.grow(questions.documents.size)
        with nogil:
            for i in range(questions.documents.size):
                document = <Document*>questions.documents.data[i]
                strangers = questions.strangers.data[i]
                vector = vector_in(questions.vectors, i) if self.directions.dimensions else NULL
                if not (leaf_count(self) and (document.length or vector != NULL)):
                    novelties.data[i] = strangers > 0
                    continue
                scorer.score_text(document, vector)
                scorer.weigh()
                novelties.data[i] = self.novelty(
                    scorer.fit(scorer.best_leaf(ROOT), strangers), scorer.terms.size + strangers
                )
                placed.data[i] = self.rank(scorer, max(path_count, 1), ranked)
                for leaf in ranked.data[:ranked.size]:
                    paths.note(scorer, leaf)
        return [
            ([paths.take() for _ in range(placed.data[i])] or [ROOT_PATH], novelties.data[i])
            for i in range(questions.documents.size)
        ]

    cdef int rank(self, Scorer scorer, int count, Ints topics) except -1 nogil:
        """Where the text would be shown, and then the other best leaves. Spoils the scores."""
        cdef int at, _, topic, leaf = scorer.best_leaf(ROOT)
        topics.size = 0
        topics.push(face_at(self, leaf, self.seating.shortfall(scorer, leaf)))
        for _ in range(leaf_count(self)):
            if topics.size == count:
                break
            leaf = scorer.best_leaf(ROOT)
            scorer.scores.data[leaf] = -INFINITY
            topic, at = face_at(self, leaf, 0), 0
            while at < topics.size and topics.data[at] != topic:
                at += 1
            if at == topics.size and topic != ROOT:
                topics.push(topic)
        return topics.size

    def leaf_ids(self):
        sequences = np.frombuffer(self.corpus.sequences.dump(), np.int64)
        ids = np.array([self.nodes[column].id for column in range(self.node_count)], np.int64)
        cdef int32_t[::1] columns = np.zeros(len(sequences), np.int32)
        cdef int32_t slot
        for slot in self.members.data[:self.members.size]:  # The rest are at the root.
            columns[slot] = face_of(self, slot)
        return np.where(sequences > 0, ids[np.asarray(columns)], 0)

    def topics(self):
        cdef uint16_t path[MAX_DEPTH]
        cdef Ints counts = Ints()
        cdef int column, level, shortfall, documents
        counts.grow(self.node_count)
        for column in leaf_columns(self)[:leaf_count(self)]:
            for shortfall in range(self.depth if self.depths.vary else 1):
                documents = self.nodes[column].documents
                if self.depths.vary:
                    documents = stopped_in(self.depths, column)[shortfall]
                for level in range(self.trace_shown(face_at(self, column, shortfall), path)):
                    counts.data[path[level]] = counts.data[path[level]] + documents
        topics = []
        for column in self.order.data[1:self.order.size]:
            if is_shown(self.depths, column):
                level = self.trace_shown(column, path) - 1
                parent_id = self.nodes[path[level - 1]].id
                topics.append(Topic(self.nodes[column].id, parent_id, level, counts.data[column]))
        topics.sort(key=lambda topic: (topic.level, topic.topic_id))
        return [Topic(self.nodes[ROOT].id, 0, 0, self.corpus.document_count), *topics]

    def topic_ids(self):
        return {
            self.nodes[column].id for column in self.order.data[:self.order.size]
            if is_shown(self.depths, column)
        }

    def rivals(self, topic_id, str word):
        """Of its elder siblings with no name, the few that use the word most."""
        cdef int column, topic = self.column_of(topic_id)
        cdef int32_t slot = self.corpus.words.find(word.encode())
        cdef int64_t id = topic_id
        elders = [
            (-count_in(&self.counts.rows[slot], column) if slot >= 0 else 0, self.nodes[column].id)
            for column in range(1, self.node_count)
            if 0 < self.nodes[column].id < id
            and self.shown_parent(column) == self.shown_parent(topic)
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
                if not self.is_under(face_of(self, slot), topic):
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
