"""Questions about the tree's topics. Several threads may ask at once."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints, Longs, blob_length
from topictree_core.corpus cimport Document, document_at
from topictree_core.counts cimport (
    BY_CONTRAST, BY_SHARE, MAX_COLUMNS, Entry, Ranking, Weighting, count_in, offer,
)
from topictree_core.maths cimport log
from topictree_core.phrases cimport (
    ELSEWHERE, INSIDE, KINDRED, SAMPLED, SIBLING, Phrases, Surroundings,
)
from topictree_core.terms cimport Label
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport (
    IN_LOCK, IS_EDITED, IS_MADE, MAX_DEPTH, NOWHERE, ROOT, WEIGHT_UNIT, Node, Store, ancestor_at,
    has_mark, home_of, is_hidden, is_under, shown_as, trace,
)

from topictree_core.results import Step, Topic, Word
from topictree_core.tree.typical import most_typical

cdef enum:
    RIVALS = 6
    TYPICAL_CANDIDATES = 400
    TYPICAL_TERMS = 100  # Of each.
    SPARE_CANDIDATES = 40  # Words of each leaf, besides as many as are wanted.
    SHORTEST_RUN = 8
    OPENING_TERMS = 12

cdef object new_tuple = tuple.__new__


@cython.final
cdef class Paths:
    def __cinit__(self):
        self.ids, self.probabilities, self.ends = Longs(), Doubles(), Ints()
        self.ends.push(0)

    cdef int note(self, Scorer scorer, int column) except -1 nogil:
        cdef int path[MAX_DEPTH + 1]
        trace(scorer.tree, column, path)
        for column in path[:scorer.tree.nodes[column].level + 1]:
            if not is_hidden(scorer.tree, column):
                self.ids.push(scorer.tree.nodes[column].id)
                self.probabilities.push(scorer.probabilities.data[column])
        return self.ends.push(self.ids.size)

    cdef int note_best(self, Scorer scorer, int count) except -1 nogil:
        cdef int column, noted = 0, best = scorer.best_end(ROOT)
        while noted < count and best != NOWHERE and scorer.scores.data[best] > -INFINITY:
            self.note(scorer, best)
            noted, best = noted + 1, shown_as(scorer.tree, best)
            for column in scorer.ends.data[:scorer.ends.size]:
                if shown_as(scorer.tree, column) == best or column == ROOT or (
                    scorer.tree.nodes[shown_as(scorer.tree, column)].shown_children
                ):
                    scorer.scores.data[column] = -INFINITY
            best = scorer.best_end(ROOT)
        return noted

    cdef list take(self):
        self.taken += 1
        return [
            new_tuple(Step, (self.ids.data[i], self.probabilities.data[i]))
            for i in range(self.ends.data[self.taken - 1], self.ends.data[self.taken])
        ]


@cython.final
cdef class View:
    def __cinit__(self, Store tree not None):
        self.tree, self.phrases = tree, Phrases(tree.corpus, tree.counts)

    cdef int shown_parent(self, int column) noexcept nogil:
        return shown_as(self.tree, self.tree.nodes[column].parent) if column != ROOT else NOWHERE

    def topics(self):
        """Parents come before their children."""
        cdef const Node* node
        cdef int column, parent
        found = {ROOT: Topic(1, 0, 0, self.tree.corpus.document_count, False,
                             has_mark(self.tree, ROOT, IN_LOCK))}
        for column in self.tree.order.data[1:self.tree.order.size]:
            node, parent = &self.tree.nodes[column], self.shown_parent(column)
            if node.id > 0:
                found[column] = Topic(
                    node.id, self.tree.nodes[parent].id, found[parent].level + 1, node.documents,
                    node.marks & IS_MADE != 0, node.marks & IN_LOCK != 0,
                    node.marks & IS_EDITED != 0,
                )
        return sorted(found.values(), key=lambda topic: (topic.level, topic.topic_id))

    def topic_sizes(self):
        return {it.id: it.documents for it in self.tree.nodes[:self.tree.node_count] if it.id > 0}

    def leaf_ids(self):
        sequences = np.frombuffer(self.tree.corpus.sequences.dump(), np.int64)
        homes = np.zeros(len(sequences), np.int32)  # Those that are no members are at the root.
        homes[:self.tree.homes.size] = np.frombuffer(self.tree.homes.dump(), np.int32)
        ids = [self.tree.nodes[shown_as(self.tree, it)].id for it in range(self.tree.node_count)]
        return np.where(sequences > 0, np.array([1, *ids], np.int64)[homes], 0)

    def child_named(self, parent_id, str name not None):
        """The id of the oldest, or 0."""
        cdef int column, parent = self.tree.column_of(parent_id)
        cdef char** names = self.tree.names.data
        return min([
            self.tree.nodes[column].id for column in self.tree.order.data[:self.tree.order.size]
            if self.tree.is_named(column) and self.shown_parent(column) == parent
            and names[column][:blob_length(names[column])] == name.encode()
        ], default=0)

    def rivals(self, topic_id, str word):
        """Of its elder siblings with no name, the few that use the word most; its parent or 0."""
        cdef int column, topic = self.tree.column_of(topic_id), parent = self.shown_parent(topic)
        cdef int32_t slot = self.tree.corpus.words.find(word.encode())
        cdef const Node* nodes = self.tree.nodes
        elders = [
            (-count_in(&self.tree.counts.rows[slot], column) if slot >= 0 else 0, nodes[column].id)
            for column in range(1, self.tree.node_count)
            if 0 < nodes[column].id < nodes[topic].id and self.shown_parent(column) == parent
            and not self.tree.is_named(column)
        ]
        rivals = [elder for _, elder in sorted(elders)[:RIVALS]]
        if parent != ROOT and nodes[parent].shown_children > 1 and not self.tree.is_named(parent):
            return rivals, nodes[parent].id
        return rivals, 0

    cdef Ints inside(self, int topic):
        cdef Ints flags = Ints()
        cdef int column
        flags.grow(self.tree.node_count)
        for column in self.tree.order.data[:self.tree.order.size]:
            flags.data[column] = is_under(self.tree, column, topic)
        return flags

    def words(self, topic_id, int count):
        """The root's words are the commonest. Any other topic's are those that set it apart from
        the nearest topic above it that has more documents."""
        cdef int column, topic = self.tree.column_of(topic_id), above = topic
        cdef Weighting weighting = BY_SHARE if topic == ROOT else BY_CONTRAST
        if self.tree.layered:
            return self.tree.counts.top_words(self.tree.corpus, topic, count, weighting)
        cdef const Node* nodes = self.tree.nodes
        while above != ROOT and nodes[above].documents == nodes[topic].documents:
            above = nodes[above].parent
        cdef Ints own = self.inside(topic), wider = self.inside(above), words = Ints()
        cdef Doubles weights = Doubles()
        count = min(count, self.tree.counts.row_capacity)
        if count <= 0:
            return []
        words.grow(count + SPARE_CANDIDATES + 1)
        weights.grow(count + SPARE_CANDIDATES + 1)
        cdef Ranking best = Ranking(words.data, weights.data, 0, count + SPARE_CANDIDATES)
        cdef double total = 0, wider_total = 0, share, usual, excess
        candidates = set()
        for column in self.tree.order.data[:self.tree.order.size]:
            total += own.data[column] * self.tree.counts.columns[column].total
            wider_total += wider.data[column] * self.tree.counts.columns[column].total
            if own.data[column] and self.tree.nodes[column].own:
                self.tree.counts.rank(self.tree.corpus, column, BY_SHARE, WEIGHT_UNIT, &best)
                candidates.update([word for word in best.words[:best.size]])
        best.size, best.wanted = 0, count
        cdef Entry entry
        cdef int32_t candidate
        for candidate in candidates:
            share = usual = 0
            for entry in self.tree.counts.rows[candidate].entries[
                :self.tree.counts.rows[candidate].size
            ]:
                share += own.data[entry.column] * entry.count
                usual += wider.data[entry.column] * entry.count
            share, usual = share / total, usual / wider_total
            excess = max(1 - usual / share, 0.1) * log(1 + share / usual) if topic != ROOT else 1
            offer(&best, self.tree.corpus, candidate, share * excess)
        return [
            Word(self.tree.corpus.text_of(best.words[at]), best.weights[at])
            for at in range(best.size)
        ]

    cdef int find_label(self, int topic, Label* label) except -1 nogil:
        cdef int32_t slots[SAMPLED]
        cdef int size = self.draw_sample(topic, slots)
        cdef const Node* nodes = self.tree.nodes
        cdef uint8_t places[MAX_COLUMNS]
        cdef Surroundings around
        around.places = NULL if self.tree.layered else &places[0]
        around.is_branch = nodes[topic].shown_children > 0
        memset(around.documents, 0, sizeof(around.documents))
        cdef int column, above = topic, top = ancestor_at(self.tree, topic, 1)
        while above != ROOT and nodes[above].documents == nodes[topic].documents:
            above = nodes[above].parent
        for column in self.tree.order.data[:self.tree.order.size]:  # Parents come first.
            if column == topic:
                places[column] = INSIDE
            elif column == above != ROOT:
                places[column] = SIBLING
            elif column == top:
                places[column] = KINDRED
            else:
                places[column] = ELSEWHERE if column == ROOT else places[nodes[column].parent]
            around.documents[places[column]] += nodes[column].own
        return self.phrases.find(topic, slots, size, &around, label)

    cdef int draw_sample(self, int topic, int32_t* slots) noexcept nogil:
        """Says how many it found.

        Runs of members are visited in the order of their numbers with the bits reversed. That
        spreads the sample over the whole stream, and changes little of it as documents arrive. A
        run is long enough to hold about one of the topic's documents, since memory is read fastest
        in order.
        """
        cdef int32_t column
        cdef int size = 0, held = self.tree.nodes[topic].documents, wanted = min(held, SAMPLED)
        cdef Py_ssize_t at, bit, start = 0, span = SHORTEST_RUN, run = SHORTEST_RUN
        cdef Py_ssize_t count = self.tree.members.size
        cdef const int32_t* members = self.tree.members.data
        cdef uint8_t is_inside[MAX_COLUMNS + 1]
        is_inside[0] = False
        for column in self.tree.order.data[:self.tree.order.size]:
            is_inside[column + 1] = is_under(self.tree, column, topic)
        while span < count:
            span *= 2
        while run < span and run * held < count:
            run *= 2
        for _ in range(span // run):
            for at in range(start, min(start + run, count)):
                if size == wanted:
                    return size
                slots[size] = members[at]
                size += is_inside[home_of(self.tree, members[at]) + 1]
            bit = span // 2
            while start & bit:
                start, bit = start ^ bit, bit // 2
            start |= bit
        return size

    def sample(self, topic_id, dict weights):
        """That of its label. First come those whose title or first words weigh most."""
        cdef int32_t slots[SAMPLED]
        cdef int size, count = self.draw_sample(self.tree.column_of(topic_id), slots)
        cdef Ints terms = Ints()
        cdef const Document* document
        cdef int32_t slot, word
        cdef double merit
        by_word = {self.tree.corpus.words.find(key.encode()): it for key, it in weights.items()}
        merits = {}
        for slot in slots[:count]:
            document = document_at(self.tree.corpus, slot)
            self.tree.read_terms(document, terms)
            merit, size = 0, min(terms.size, document.title_length or OPENING_TERMS)
            for word in terms.data[:size]:
                merit += by_word.get(word, 0)
            merits[slot] = merit / sqrt(size + 4)
        return sorted(merits, key=merits.get, reverse=True)

    def typical(self, topic_id, int count):
        """Of documents spread evenly through the topic."""
        cdef int topic = self.tree.column_of(topic_id)
        cdef int64_t seen = 0, stride = self.tree.nodes[topic].documents // TYPICAL_CANDIDATES + 1
        cdef Ints slots = Ints(), terms = Ints(), words = Ints(), owners = Ints(), uses = Ints()
        cdef Ints inside = self.inside(topic)
        cdef int32_t slot, word
        with nogil:
            for slot in self.tree.members.data[:self.tree.members.size]:
                if not inside.data[home_of(self.tree, slot)]:
                    continue
                seen += 1
                if seen % stride == 0:
                    self.tree.read_terms(document_at(self.tree.corpus, slot), terms)
                    for word in terms.data[:min(terms.size, TYPICAL_TERMS)]:
                        words.push(word)
                        owners.push(slots.size)
                        uses.push(self.tree.corpus.uses.data[word])
                    slots.push(slot)
        columns = [np.frombuffer(it, np.int32) for it in (owners.dump(), words.dump(), uses.dump())]
        chosen = most_typical(slots.size, *columns, self.tree.members.size, count)
        return [slots.data[i] for i in chosen]
