"""The tree's topics and where each document is, with the routines that keep counts exact."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memmove, memset

from topictree_core.buffers cimport Ints, malformed, prefetch, reserve
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.counts cimport MAX_COLUMNS, add_frequency
from topictree_core.learner cimport BORN, MERGED, RETIRED, EventKind, Learner
from topictree_core.maths cimport absorb, absorb_bytes, absorb_double
from topictree_core.tree.directions cimport Directions
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section

cdef int STORED_MARKS = IS_MADE | IS_LOCKED | IS_EDITED
STORED_MEMBERS = (
    "id born_at named_at examined_at lost worth parent marks changes votes former".split()
)


cdef int require(bint holds, const char* what) except -1 nogil:
    if not holds:
        with gil:
            raise AssertionError(f"the tree was asked to {what.decode()}")
    return 0


cdef class Store(Learner):
    section = "tree"

    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings.seed, 1)
        self.depth, self.uneven = settings.depth, settings.variable_depth
        self.granularity, self.max_leaves = settings.granularity, settings.max_leaves
        self.layered = self.has_seats = settings.preset == "paper"
        self.taught_only, self.emptying, self.gamma = settings.taught_only, NOWHERE, 1
        for level in range(MAX_DEPTH):
            self.alpha[level], self.eta[level] = 10, 0.3
        for term in range(MAX_TERMS):
            weight = WEIGHT_UNIT * (1 + tuning.lead / (1 + term / 10.0))
            self.weights[0][term] = round(weight)
            self.weights[1][term] = round(weight * tuning.title)
        self.order, self.by_context, self.claims, self.terms = Ints(), Ints(), Ints(), Ints()
        self.homes, self.taught_to, self.moves = Ints(), Ints(), Ints()
        self.directions = Directions(corpus.dimensions)
        self.open_node(NOWHERE, False)

    def __dealloc__(self):
        free(self.nodes)

    cdef bint takes(self, int32_t slot, int length) noexcept nogil:
        return length > 0 or vector_of(self, slot) != NULL or lesson_of(self, slot) != ROOT

    cdef int find_column(self, int64_t id) noexcept nogil:
        cdef int column
        for column in self.order.data[:self.order.size if id > 0 else 0]:
            if self.nodes[column].id == id:
                return column
        return NOWHERE

    # Shape

    cdef int open_node(self, int parent, bint hidden) except -1 nogil:
        cdef int column = 0
        while column < self.node_count and (self.nodes[column].id or self.claims.data[column]):
            column += 1
        cdef int level = self.nodes[parent].level + 1 if parent != NOWHERE else 0
        require(level < self.depth + hidden, "open a topic below its deepest level")
        self.claims.grow(column + 1)
        self.counts.reserve_columns(column + 1)
        self.directions.reserve(column + 1)
        reserve(&self.nodes, &self.node_capacity, column + 1, sizeof(Node))
        self.node_count = max(self.node_count, column + 1)
        self.nodes[column].id = HIDDEN if hidden else self.next_id
        self.nodes[column].parent, self.nodes[column].born_at = parent, self.now
        self.next_id += not hidden
        self.list_nodes()
        return column

    cdef int open_path(self, int column, int level) except -1 nogil:
        while self.nodes[column].level < level:
            column = self.open_node(column, False)
            self.tell(BORN, column, self.nodes[column].parent)
        return column

    cdef int hang(self, int column, int parent) except -1 nogil:
        cdef const Node* node = &self.nodes[column]
        cdef int above, sign
        require(not is_under(self, parent, column), "put a topic under itself")
        for sign in range(-1, 2, 2):
            above = node.parent if sign < 0 else parent
            while above != NOWHERE:
                self.nodes[above].documents += sign * node.documents
                self.nodes[above].arrivals += sign * node.arrivals
                self.directions.pass_up(column, above, sign)
                above = self.nodes[above].parent
        self.nodes[column].parent = parent
        return self.list_nodes()

    cdef int close_node(self, int column) except -1 nogil:
        cdef Node* node = &self.nodes[column]
        cdef Node* other
        require(column and not (node.documents or node.children), "close a topic that is in use")
        for other in self.nodes[:self.node_count]:
            other.former = node.parent + 1 if other.former == column + 1 else other.former
        memset(node, 0, sizeof(Node))
        self.names.release(column)
        self.emptying = NOWHERE if self.emptying == column else self.emptying
        return self.list_nodes()

    cdef int prune(self, int column, int heir) except -1 nogil:
        cdef int parent
        while column != ROOT and not (
            self.nodes[column].documents or self.nodes[column].children
            or self.nodes[column].lessons or has_mark(self, column, IS_MADE)
            or has_mark(self, column, IN_LOCK) and not is_hidden(self, column)
        ):
            parent = self.nodes[column].parent
            self.tell(RETIRED if heir == NOWHERE else MERGED, column, heir)
            self.close_node(column)
            column, heir = parent, NOWHERE if heir == parent else heir
        return 0

    cdef int list_nodes(self) except -1 nogil:
        cdef int starts[MAX_DEPTH + 2]
        cdef int at, column, level
        cdef Node* node
        cdef Node* parent
        memset(starts, 0, sizeof(starts))
        for column in range(self.node_count):
            node, at = &self.nodes[column], column
            node.level = node.children = node.shown_children = 0
            while node.id and at != ROOT and node.level <= MAX_DEPTH:
                node.level, at = node.level + 1, self.nodes[at].parent
            require(node.level <= MAX_DEPTH, "put a topic below its deepest level")
            starts[node.level + 1] += node.id != 0
        for level in range(MAX_DEPTH + 1):
            starts[level + 1] += starts[level]
        memcpy(self.level_starts, starts, sizeof(starts))
        self.order.grow(self.node_count)
        self.order.size = starts[MAX_DEPTH + 1]
        for column in range(self.node_count):
            if self.nodes[column].id:
                self.order.data[starts[self.nodes[column].level]] = column
                starts[self.nodes[column].level] += 1
        for column in self.order.data[:self.order.size]:
            node = &self.nodes[column]
            node.marks = node.marks & STORED_MARKS | IS_TAUGHT * (node.lessons > 0)
            parent = &self.nodes[max(node.parent, ROOT)]
            node.marks |= IN_LOCK * (node.marks & IS_LOCKED != 0) | parent.marks & IN_LOCK
            node.maker = column if node.marks & IS_MADE else parent.maker
            node.keeper = column if node.marks & (IS_MADE | IS_TAUGHT) else parent.keeper
        self.made_count = self.learned_leaves = 0
        for at in range(self.order.size - 1, 0, -1):
            node = &self.nodes[self.order.data[at]]
            parent = &self.nodes[node.parent]
            node.marks |= IS_STEADY * (node.marks != 0)
            parent.marks |= node.marks & IS_STEADY
            parent.children += 1
            parent.shown_children += node.id != HIDDEN
            self.made_count += node.marks & IS_MADE != 0
            if not (node.children or node.marks & IS_MADE):
                parent = &self.nodes[node.maker]
                self.learned_leaves += node.maker == ROOT or parent.marks & HAS_LEAF != 0
                parent.marks |= HAS_LEAF * (node.maker != ROOT)
        return self.list_contexts()

    cdef int list_contexts(self) except -1 nogil:
        cdef Node* node
        cdef int column, displaced
        self.by_context.size = 0
        self.version += 1
        for displaced in range(2):
            for column in self.order.data[:self.order.size]:
                node = &self.nodes[column]
                node.context = node.former - 1 if node.former and not node.children else node.parent
                while node.context > ROOT and not self.nodes[node.context].children:
                    node.context = self.nodes[node.context].parent
                if (node.context != node.parent) == displaced:
                    self.by_context.push(column)
        return 0

    cdef int tell(self, EventKind kind, int column, int other) except -1 nogil:
        if is_hidden(self, column):
            return 0
        cdef int64_t other_id = 0 if other == NOWHERE else self.nodes[shown_as(self, other)].id
        return self.emit(kind, self.nodes[column].id, other_id)

    cdef int note_moves(self, int column) except -1 nogil:
        cdef int32_t slot
        for slot in range(self.homes.size if self.nodes[column].own else 0):
            if home_of(self, slot) == column:
                self.moves.push(self.operation)
                self.moves.push(slot)
        return 0

    # Documents

    cdef int read_terms(self, const Document* document, Ints terms) except -1 nogil:
        """All of its tokens if the tree is layered, and otherwise its first different words."""
        cdef const int32_t* tokens = tokens_of(document)
        cdef int32_t word, previous = -1, size = 0
        terms.grow(document.length + 1)
        if self.layered:
            memcpy(terms.data, tokens, document.length * sizeof(int32_t))
            terms.size = document.length
            return 0
        cdef int32_t* distinct = terms.data
        for word in tokens[:document.length]:
            distinct[size] = word
            size += word != previous
            previous = word
            if size == MAX_TERMS:
                break
        terms.size = size
        return 0

    cdef int count_frequencies(self, const Document* document, int change) except -1 nogil:
        cdef int32_t word
        self.version += 1
        self.read_terms(document, self.terms)
        for word in self.terms.data[:self.terms.size]:
            add_frequency(self.counts, word, change)
        return 0

    cdef int count_words(self, int32_t slot, const Document* document, int change) except -1 nogil:
        cdef int path[MAX_DEPTH + 1]
        cdef int i, home = home_of(self, slot)
        self.version += 1
        self.read_terms(document, self.terms)
        trace(self, home, path)
        for i in range(self.terms.size):
            prefetch(self.counts.rows[self.terms.data[i]].entries)
        for i in range(self.terms.size):
            if self.layered:
                self.counts.add(self.terms.data[i], path[levels_of(self, slot)[i]], change)
            else:
                self.counts.add(self.terms.data[i], home, change * weight_of(self, document, i))
        return 0

    cdef void count_document(self, int32_t slot, int column, int below, int change) noexcept nogil:
        """In a topic, and in those above it that are below another."""
        self.version += 1
        self.nodes[column].own += change
        while column != below:
            self.nodes[column].documents += change
            self.nodes[column].arrivals += change * self.corpus.sequences.data[slot]
            self.directions.add(column, vector_of(self, slot), change)
            column = self.nodes[column].parent

    cdef int place(self, int32_t slot, int column, const uint8_t* levels) except -1 nogil:
        cdef const Document* document = document_at(self.corpus, slot)
        cdef int fork = NOWHERE, before = home_of(self, slot)
        require(0 <= column < self.node_count and self.nodes[column].id, "fill a dead topic")
        if before == column and levels == NULL:
            return 0
        if before != NOWHERE:
            fork = common_ancestor(self, before, column)
            self.count_words(slot, document, -1)
            self.count_document(slot, before, fork, -1)
            self.nodes[before].changes = min(self.nodes[before].changes + 1, 1 << 30)
        if before == NOWHERE or shown_as(self, before) != shown_as(self, column):
            self.moves.push(self.operation)
            self.moves.push(slot)
        if levels != NULL:
            memmove(self.seats.allocate(slot, document.length), levels, document.length)
        self.homes.grow(slot + 1)
        self.homes.data[slot] = column + 1
        self.nodes[column].changes = min(self.nodes[column].changes + 1, 1 << 30)
        self.count_document(slot, column, fork, 1)
        return self.count_words(slot, document, 1)

    cdef int remove(self, int32_t slot) except -1 nogil:
        """What a topic has lost is forgotten with the documents that it had."""
        cdef int home = home_of(self, slot), column = home
        while column != ROOT:
            self.nodes[column].lost *= 1 - 1.0 / self.nodes[column].documents
            column = self.nodes[column].parent
        self.count_words(slot, document_at(self.corpus, slot), -1)
        self.count_frequencies(document_at(self.corpus, slot), -1)
        self.count_document(slot, home, NOWHERE, -1)
        self.nodes[home].changes = min(self.nodes[home].changes + 1, 1 << 30)
        self.homes.data[slot] = 0
        self.moves.push(self.operation)
        self.moves.push(slot)
        return self.prune(home, NOWHERE)

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        cdef const Document* whole = document_at(self.corpus, slot)
        cdef uint8_t* levels = levels_of(self, slot)
        cdef int i, at = 0
        self.count_words(slot, whole, -1)
        self.count_frequencies(whole, -1)
        if self.layered:
            for i in range(kept.length):
                while at < whole.length and tokens_of(whole)[at] != tokens_of(kept)[i]:
                    at += 1
                levels[i], at = levels[at] if at < whole.length else ROOT, at + 1
            self.seats.allocate(slot, kept.length)
        self.count_frequencies(kept, 1)
        return self.count_words(slot, kept, 1)

    def replace_vector(self, int32_t slot, bytes vector not None):
        self.count_document(slot, home_of(self, slot), NOWHERE, -1)
        self.corpus.replace_vector(slot, vector)
        self.count_document(slot, home_of(self, slot), NOWHERE, 1)

    def take_moves(self):
        moves, self.moves = self.moves.dump(), Ints()
        return moves

    # The whole state

    @property
    def memory_bytes(self):
        by_slot = self.homes.capacity + self.taught_to.capacity
        return super().memory_bytes + 4 * by_slot + self.directions.memory_bytes

    def digest(self):
        cdef uint64_t digest = super().digest()
        cdef int32_t slot
        digest = absorb_bytes(digest, self.nodes, self.node_count * sizeof(Node))
        for slot in self.members.data[:self.members.size]:
            digest = absorb(digest, home_of(self, slot))
        digest = absorb_bytes(digest, self.directions.centre.data, 4 * self.directions.width)
        digest = absorb_bytes(digest, self.directions.sums.data, 8 * self.directions.sums.size)
        for number in self.granularity, self.usual_fit:
            digest = absorb_double(digest, number)
        for number in self.max_leaves, self.depth, self.uneven, self.taught_only, self.emptying + 1:
            digest = absorb(digest, number)
        return absorb(digest, self.now)

    def save(self):
        yield from super().save()
        cdef list nodes = [self.nodes[column] for column in range(self.node_count)]
        fields = {name: [node[name] for node in nodes] for name in STORED_MEMBERS}
        fields["marks"] = [marks & STORED_MARKS for marks in fields["marks"]]
        yield Section("tree.topics", fields)
        yield Section("tree.homes", {
            "homes": np.frombuffer(self.homes.dump(), np.int32),
            "emptying": self.emptying,
            "usual_fit": self.usual_fit,
        })
        yield from self.directions.save()

    def load(self, sections):
        """Checks only sizes. `recount.pyx` checks the rest."""
        super().load(sections)
        cdef Node node
        memset(&node, 0, sizeof(Node))
        cdef dict blank = node
        stored = {name: blank[name] for name in STORED_MEMBERS}
        nodes = sections.require("tree.topics").structs(stored, MAX_COLUMNS)
        if not nodes or any([it["marks"] & ~STORED_MARKS for it in nodes]):
            malformed("topics")
        self.node_count = len(nodes)
        reserve(&self.nodes, &self.node_capacity, self.node_count, sizeof(Node))
        for column in range(self.node_count):
            self.nodes[column] = blank | nodes[column]
        self.counts.reserve_columns(self.node_count)
        self.claims.grow(self.node_count)
        fields = sections.require("tree.homes")
        self.homes.load(fields.array("homes", np.int32).tobytes())
        self.emptying, self.usual_fit = fields.get("emptying", -1), fields.get("usual_fit", 0.0)
        self.directions.reserve(self.node_count)
        self.directions.load(sections)
