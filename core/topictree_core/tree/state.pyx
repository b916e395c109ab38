"""The tree's nodes and each document's assignments, with the routines that keep counts exact."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from topictree_core.buffers cimport Ints, malformed, prefetch, reserve
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.counts cimport MAX_COLUMNS, add_frequency
from topictree_core.learner cimport BORN, MERGED, RETIRED, SPLIT, Learner
from topictree_core.maths cimport absorb, absorb_bytes, absorb_double
from topictree_core.tree.directions cimport Directions
from topictree_core.tree.tuning cimport tuning
from topictree_core.tree.uneven.depths cimport Depths, is_shown

from topictree_core.sections import Section, columns


cdef Priors stream_priors(int depth):
    cdef Priors priors
    memset(&priors, 0, sizeof(Priors))
    priors.centred = priors.damped = True
    priors.gamma, priors.power = 1, tuning.prior_power
    for level in range(1, depth - 1):
        priors.alpha[level] = tuning.branch_alpha / (depth - 2)
    priors.alpha[ROOT], priors.alpha[depth - 1] = tuning.root_alpha, tuning.leaf_alpha
    return priors


cdef Priors paper_priors(int depth, bint variable_depth):
    cdef Priors priors
    memset(&priors, 0, sizeof(Priors))
    priors.gamma = priors.power = priors.go_on = 1
    priors.stop = variable_depth
    for level in range(depth):
        priors.alpha[level], priors.eta[level] = 10, 0.3
    return priors


cdef class TreeState(Learner):
    section = "tree"
    seat_head = np.dtype([("path", "<u2", (MAX_DEPTH,))])  # As `Seat`.

    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings.seed, 1)
        self.depth = settings.depth
        self.granularity, self.max_leaves = settings.granularity, settings.max_leaves
        if settings.preset == "paper":
            self.priors = paper_priors(self.depth, settings.variable_depth)
        else:
            self.priors = stream_priors(self.depth)
        self.order, self.leaves, self.moves, self.terms = Ints(), Ints(), Ints(), Ints()
        self.marks, self.claims = Ints(), Ints()
        self.directions = Directions(0 if settings.preset == "paper" else corpus.dimensions)
        self.depths = Depths(settings.variable_depth)
        self.open_node(-1)

    def __dealloc__(self):
        free(self.nodes)

    cdef bint takes(self, int32_t slot, int length) noexcept nogil:
        return length > 0 or vector_of(self, slot) != NULL

    cdef double strength(self, int level) noexcept nogil:
        if not self.priors.centred:
            return self.priors.eta[level] * max(self.counts.distinct, 1)
        cdef double length = max(self.counts.tokens, 1) / <double>max(self.members.size, 1)
        if level == self.depth - 1:
            return tuning.leaf_strength * length
        return (tuning.root_strength if level == ROOT else tuning.branch_strength) * length

    cdef int read_terms(self, const Document* document, Ints terms) except -1 nogil:
        cdef const int32_t* tokens = tokens_of(document)
        cdef int32_t word, previous = -1, size = 0
        terms.grow(document.length + 1)
        if not self.priors.damped:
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

    cdef void trace(self, int leaf, uint16_t* path) noexcept nogil:
        memset(path, 0, MAX_DEPTH * sizeof(uint16_t))
        while leaf != ROOT:
            path[self.nodes[leaf].level] = leaf
            leaf = self.nodes[leaf].parent

    cdef int trace_shown(self, int column, uint16_t* path) noexcept nogil:
        cdef int level, length = 0
        self.trace(column, path)
        for level in range(self.nodes[column].level + 1):
            path[length] = path[level]
            length += is_shown(self.depths, path[level])
        return length

    cdef int find_column(self, int64_t id) noexcept nogil:
        cdef int column
        for column in self.order.data[:self.order.size]:
            if self.nodes[column].id == id:
                return column
        return -1

    cdef int find_leaf(self, int64_t id) noexcept nogil:
        cdef int leaf
        for leaf in leaf_columns(self)[:leaf_count(self) if id else 0]:
            if self.nodes[leaf].id == id:
                return leaf
        return 0

    cdef int open_node(self, int parent) except -1 nogil:
        cdef int column = 0
        while column < self.node_count and (
            self.nodes[column].id or self.nodes[column].seats or self.claims.data[column]
        ):
            column += 1
        self.marks.grow(column + 1)
        self.claims.grow(column + 1)
        self.counts.reserve_columns(column + 1)
        self.directions.reserve(column + 1)
        self.depths.open(column)
        reserve(&self.nodes, &self.node_capacity, column + 1, sizeof(Node))
        self.node_count = max(self.node_count, column + 1)
        cdef int level = self.nodes[parent].level + 1 if parent >= 0 else 0
        self.nodes[column] = Node(self.next_id, parent, level, 0, 0, self.now, 0, 0, False, 0, 0)
        self.next_id += 1
        self.list_nodes()
        return column

    cdef int split_node(self, int column, bint is_new, int64_t origin) except -1 nogil:
        cdef int parent = self.nodes[column].parent, offshoot = self.open_node(parent)
        self.nodes[offshoot].origin = origin
        if is_new:
            self.emit(BORN, self.nodes[offshoot].id, self.nodes[parent].id)
        else:
            self.emit(SPLIT, self.nodes[offshoot].id, self.nodes[column].id)
        return offshoot

    cdef int hand_over(self, int source, int target, int documents) except -1 nogil:
        while source != target:
            self.nodes[source].documents -= documents
            self.nodes[target].documents += documents
            if self.nodes[source].documents == 0 and not self.lasts(source):
                self.emit(MERGED, self.nodes[source].id, self.nodes[target].id)
                self.close_node(source)
            source, target = self.nodes[source].parent, self.nodes[target].parent
        return 0

    cdef bint empties_a_name(self, int source, int target) noexcept nogil:
        cdef int documents = self.nodes[source].documents
        while source != target and self.nodes[source].documents == documents:
            if self.is_named(source) or has_mark(self, source, IS_STEADY):
                return True
            source, target = self.nodes[source].parent, self.nodes[target].parent
        return False

    cdef bint may_pass(self, int source, int target, int64_t origin) noexcept nogil:
        while source != target:
            if is_held(self, source, origin) or is_held(self, target, origin):
                return False
            source, target = self.nodes[source].parent, self.nodes[target].parent
        return True

    cdef bint is_fenced(self, int source, int target) noexcept nogil:
        while source != target:
            if has_mark(self, source, IS_CLOSED) or has_mark(self, target, IS_CLOSED):
                return True
            source, target = self.nodes[source].parent, self.nodes[target].parent
        return False

    cdef bint lasts(self, int column) noexcept nogil:
        return column == ROOT

    cdef int learned_size(self, int level) noexcept nogil:
        return level_size(self, level)

    cdef int close_node(self, int column) except -1 nogil:
        self.nodes[column].id = 0
        self.names.release(column)
        return self.list_nodes()

    cdef int add_documents(self, int column, int change) except -1 nogil:
        cdef Node* node
        while column >= 0:
            node = &self.nodes[column]
            node.documents += change
            if node.documents == 0 and not self.lasts(column):
                self.emit(RETIRED, node.id, 0)
                self.close_node(column)
            column = node.parent
        return 0

    cdef int list_nodes(self) except -1 nogil:
        cdef int level, column, size = 0
        self.order.grow(self.node_count)
        for level in range(self.depth):
            self.level_starts[level] = size
            for column in range(self.node_count):
                if self.nodes[column].id and self.nodes[column].level == level:
                    self.order.data[size] = column
                    size += 1
        self.level_starts[self.depth] = self.order.size = size
        return 0

    cdef int show(self) except -1 nogil:
        return 0

    cdef int count_frequencies(self, Ints terms, int change) except -1 nogil:
        cdef int32_t word
        for word in terms.data[:terms.size]:
            add_frequency(self.counts, word, change)
        return 0

    cdef int place(self, int32_t slot, Ints terms, int leaf, const uint8_t* levels) except -1 nogil:
        cdef Seat fresh
        cdef Seat* seat = seat_at(self, slot)
        cdef int i, level, before, after
        self.trace(leaf, fresh.path)
        if seat == NULL:
            seat = <Seat*>self.seats.allocate(slot, sizeof(Seat) + max(terms.size, 1))
            levels_of(seat)[0] = ROOT  # A stored seat has one level even if it has no terms.
            seat[0] = fresh
            memcpy(levels_of(seat), levels, terms.size)
            self.count_seat(seat, terms, 1)
            self.leaves.grow(slot + 1)
        else:
            if levels == NULL:
                levels = levels_of(seat)
            for i in range(terms.size):
                before, after = seat.path[levels_of(seat)[i]], fresh.path[levels[i]]
                if before != after:
                    self.counts.add(terms.data[i], before, -1)
                    self.counts.add(terms.data[i], after, 1)
                levels_of(seat)[i] = levels[i]
            for level in range(self.depth):
                self.nodes[seat.path[level]].seats -= 1
                self.nodes[fresh.path[level]].seats += 1
            seat[0] = fresh
        before = self.leaves.data[slot]
        set_leaf(self, slot, leaf)
        self.directions.move(vector_of(self, slot), before, leaf)
        return self.hand_over(before, leaf, 1) if before else self.add_documents(leaf, 1)

    cdef int count_seat(self, const Seat* seat, Ints terms, int change) except -1 nogil:
        cdef int i
        for i in range(terms.size):
            prefetch(self.counts.rows[terms.data[i]].entries)
        for i in range(terms.size):
            self.counts.add(terms.data[i], seat.path[levels_of(seat)[i]], change)
        for i in range(self.depth):
            self.nodes[seat.path[i]].seats += change
        return 0

    cdef int holder_of(self, int32_t slot) noexcept nogil:
        cdef int column = self.leaves.data[slot]
        while column != ROOT and not is_held(self, column, self.corpus.sequences.data[slot]):
            column = self.nodes[column].parent
        return column

    cdef bint is_under(self, int column, int ancestor) noexcept nogil:
        while self.nodes[column].level > self.nodes[ancestor].level:
            column = self.nodes[column].parent
        return column == ancestor

    cdef bint is_stale(self, int32_t slot) noexcept nogil:
        cdef Seat fresh
        self.trace(self.leaves.data[slot], fresh.path)
        return memcmp(&fresh, seat_at(self, slot), sizeof(Seat)) != 0

    cdef int remove(self, int32_t slot) except -1 nogil:
        self.read_terms(document_at(self.corpus, slot), self.terms)
        self.count_seat(seat_at(self, slot), self.terms, -1)
        self.count_frequencies(self.terms, -1)
        self.directions.move(vector_of(self, slot), self.leaves.data[slot], 0)
        self.add_documents(self.leaves.data[slot], -1)
        return set_leaf(self, slot, 0)

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        """Words keep their levels. Those that only now become terms start at the root."""
        cdef int i, at = 0
        with gil:
            old, levels = Ints(), Ints()
            self.read_terms(document_at(self.corpus, slot), old)
            self.count_seat(seat_at(self, slot), old, -1)
            self.count_frequencies(old, -1)
            self.read_terms(kept, self.terms)
            for i in range(self.terms.size):
                while at < old.size and old.data[at] != self.terms.data[i]:
                    at += 1
                levels.push(levels_of(seat_at(self, slot))[at] if at < old.size else ROOT)
                at += 1
            levels.grow(1)
            self.seats.allocate(slot, sizeof(Seat) + levels.size)
            for i in range(levels.size):
                levels_of(seat_at(self, slot))[i] = levels.data[i]
        self.count_frequencies(self.terms, 1)
        return self.count_seat(seat_at(self, slot), self.terms, 1)

    def replace_vector(self, int32_t slot, bytes vector not None):
        self.directions.move(vector_of(self, slot), self.leaves.data[slot], 0)
        self.corpus.replace_vector(slot, vector)
        self.directions.move(vector_of(self, slot), 0, self.leaves.data[slot])

    def new_advisor(self):
        return None

    def take_moves(self):
        moves, self.moves = self.moves.dump(), Ints()
        return moves

    def set_name(self, id, name):
        super().set_name(id, name)
        self.nodes[self.column_of(id)].named_at = self.now if name else 0

    @property
    def memory_bytes(self):
        by_slot = self.leaves.capacity + self.depths.shortfalls.capacity
        return super().memory_bytes + 4 * by_slot + self.directions.memory_bytes

    def digest(self):
        cdef uint64_t digest = super().digest()
        cdef int32_t slot
        digest = absorb_bytes(digest, self.nodes, self.node_count * sizeof(Node))
        for slot in self.members.data[:self.members.size]:
            digest = absorb(digest, self.leaves.data[slot])
        digest = absorb_bytes(digest, self.directions.centre.data, 4 * self.directions.width)
        digest = absorb_bytes(digest, self.directions.sums.data, 8 * self.directions.sums.size)
        digest = absorb(absorb_double(digest, self.granularity), self.max_leaves)
        return absorb(digest, self.now)

    def save(self):
        yield from super().save()
        yield Section("tree.nodes", columns([self.nodes[at] for at in range(self.node_count)]))
        yield Section("tree.leaves", {"leaves": np.frombuffer(self.leaves.dump(), np.int32)})
        yield from self.directions.save()

    def load(self, sections):
        """Checks only sizes. `recount.pyx` checks the rest."""
        super().load(sections)
        cdef Node blank
        memset(&blank, 0, sizeof(Node))
        blank.named_at = self.now  # Format 1 does not say when.
        nodes = sections.require("tree.nodes").structs(blank, MAX_COLUMNS)
        if not nodes:
            malformed("number of topics")
        self.node_count = len(nodes)
        reserve(&self.nodes, &self.node_capacity, self.node_count, sizeof(Node))
        for column in range(self.node_count):
            self.nodes[column] = nodes[column]
        self.counts.reserve_columns(self.node_count)
        self.marks.grow(self.node_count)
        self.claims.grow(self.node_count)
        self.leaves.load(sections.require("tree.leaves").array("leaves", np.int32).tobytes())
        self.leaves.grow(self.seats.size)
        self.directions.reserve(self.node_count)
        self.directions.load(sections)
