"""Groups the topics of each level under parents, so that siblings are alike."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.learner cimport MOVED
from topictree_core.maths cimport power
from topictree_core.tree.state cimport (
    IS_CLOSED, IS_STEADY, MAX_DEPTH, Node, has_mark, is_held, level_at, level_size,
)
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.tuning cimport tuning

cdef enum:
    ALL = -1
    PART = -2
    MOST_CHANGES = 12  # Of one level at one time, which bounds the ids given out.

cdef Change NO_CHANGE = Change(-INFINITY, 0, 0, 0)


@cython.final
cdef class Regrouper:
    def __cinit__(self, Similarity similarity not None):
        self.tree, self.budget = similarity.tree, similarity.sample.budget
        self.similarity = similarity
        self.children, self.part, self.best_part, self.owners = Ints(), Ints(), Ints(), Ints()
        self.bonds, self.weights, self.pulls = Doubles(), Doubles(), Doubles()

    cdef int regroup(self) except -1 nogil:
        cdef int level, _, changes = 0, most, parents
        cdef double allowed
        cdef Change best, other
        for level in range(self.tree.depth - 2, 0, -1):
            self.level = level
            self.bind()
            most = <int>(2 + tuning.branching * power(self.size, level / (level + 1.0)))
            most = self.size if self.tree.depths.vary and level > 1 else most
            for _ in range(MOST_CHANGES):
                self.sum_pulls()
                parents = self.tree.learned_size(level)
                allowed = self.budget.may_move()
                best = self.best_merge()
                other = self.best_move(allowed, parents < most)
                best = other if other.gain > best.gain else best
                other = self.best_division(allowed) if parents < most else NO_CHANGE
                best = other if other.gain > best.gain else best
                if best.gain <= 0:
                    break
                self.apply(best)
                changes += 1
        return changes

    cdef double bar(self) noexcept nogil:
        cdef double terms = self.tree.counts.tokens
        cdef double plenty = terms / (terms + tuning.half_bar_terms)
        cdef double top = tuning.least_bar + (tuning.most_bar - tuning.least_bar) * plenty
        top += tuning.direction_bar if self.tree.directions.dimensions else 0
        return top + tuning.bar_step * (self.level - 1)

    cdef int bind(self) except -1 nogil:
        cdef int a, b, leaves = self.similarity.size, size = level_size(self.tree, self.level + 1)
        cdef uint16_t path[MAX_DEPTH]
        cdef double bar = self.bar()
        cdef const int32_t* children = level_at(self.tree, self.level + 1)
        if self.level + 2 == self.tree.depth:
            children, size = self.similarity.columns.data, leaves
        self.size = size
        self.children.grow(size)
        self.part.grow(size)
        self.best_part.grow(size)
        self.owners.grow(leaves)
        self.bonds.grow(size * size)
        self.weights.grow(size + leaves)
        memcpy(self.children.data, children, size * sizeof(int32_t))
        cdef double* bonds = self.bonds.data
        cdef double* weights = self.weights.data
        cdef double* leaf_weights = weights + size
        cdef int32_t* owners = self.owners.data
        memset(bonds, 0, size * size * sizeof(double))
        memset(weights, 0, size * sizeof(double))
        for a in range(leaves):
            self.tree.trace(self.similarity.columns.data[a], path)
            owners[a] = 0
            while self.children.data[owners[a]] != path[self.level + 1]:
                owners[a] += 1
            leaf_weights[a] = sqrt(self.tree.nodes[self.similarity.columns.data[a]].documents)
            weights[owners[a]] += leaf_weights[a]
        cdef const int32_t* columns = self.similarity.columns.data
        cdef double cosine, kinship
        if self.tree.depths.vary:
            self.similarity.kinship.set_level(self.level)
        for a in range(leaves):
            for b in range(leaves):
                if owners[a] != owners[b]:
                    cosine = self.similarity.cosines.data[a * leaves + b] - bar
                    if self.tree.depths.vary:
                        kinship = self.similarity.kinship.bond(a, b)
                        cosine = max(cosine, kinship) if self.level == 1 else min(cosine, kinship)
                    cosine -= tuning.newcomer_bar * self.came_apart(columns[a], columns[b])
                    cosine *= leaf_weights[a] * leaf_weights[b]
                    bonds[owners[a] * size + owners[b]] += cosine
        return 0

    cdef inline bint came_apart(self, int column, int other) noexcept nogil:
        return llabs(self.tree.nodes[column].origin - self.tree.nodes[other].origin) > tuning.youth

    cdef bint swamps(self, int parent, int more) noexcept nogil:
        """Whether an established parent, with so many more, is mostly young topics' documents."""
        cdef int documents = self.tree.nodes[parent].documents + more
        cdef double young = self.pull(self.size + 1, parent) + more
        return 2 * young > documents and not self.budget.is_young(parent)

    cdef inline int parent_of(self, int child) noexcept nogil:
        return self.tree.nodes[self.children.data[child]].parent

    cdef inline double pull(self, int child, int parent) noexcept nogil:
        return self.pulls.data[child * self.tree.node_count + parent]

    cdef int sum_pulls(self) except -1 nogil:
        """After the children's rows come each parent's weight, and its young topics' documents."""
        cdef int a, b, columns = self.tree.node_count
        self.pulls.grow((self.size + 2) * columns)
        cdef double* pulls = self.pulls.data
        memset(pulls, 0, (self.size + 2) * columns * sizeof(double))
        for a in range(self.size):
            pulls[self.size * columns + self.parent_of(a)] += self.weights.data[a]
            pulls[(self.size + 1) * columns + self.parent_of(a)] += (
                self.tree.nodes[self.children.data[a]].documents - self.upheaval(a)
            )
            for b in range(self.size):
                pulls[a * columns + self.parent_of(b)] += self.bonds.data[a * self.size + b]
        self.budget.charge(10 * self.size * self.size)
        return 0

    cdef inline int upheaval(self, int child) noexcept nogil:
        """What moving it takes from the budget."""
        cdef int column = self.children.data[child]
        return 0 if self.budget.is_young(column) else self.tree.nodes[column].documents

    cdef Change best_move(self, double allowed, bint has_room) noexcept nogil:
        cdef Change best = NO_CHANGE
        cdef const Node* nodes = self.tree.nodes
        cdef const Node* node
        cdef int child, source, target, young
        cdef double gain, weight, siblings, hold
        for child in range(self.size):
            node = &nodes[self.children.data[child]]
            source, weight = node.parent, self.weights.data[child]
            if self.upheaval(child) > allowed or node.documents == nodes[source].documents:
                continue
            if has_mark(self.tree, self.children.data[child], IS_STEADY):
                continue
            siblings, hold = self.pull(self.size, source) - weight, self.pull(child, source)
            young = node.documents - self.upheaval(child)
            if young and self.swamps(source, 0):
                hold = -weight * siblings  # As if it were the opposite of them all.
            if node.origin > nodes[source].origin and not (
                is_held(self.tree, source, node.origin) or has_mark(self.tree, source, IS_CLOSED)
            ):
                gain = -hold - tuning.regroup_margin * weight * siblings
                if gain > best.gain and (has_room or self.came_apart(source, node - nodes)):
                    best = Change(gain, source, -1, child)
            for target in level_at(self.tree, self.level)[:level_size(self.tree, self.level)]:
                gain = self.pull(child, target) - hold
                gain -= tuning.regroup_margin * weight * self.pull(self.size, target)
                if gain <= best.gain or target == source or (young and self.swamps(target, young)):
                    continue
                # When something very different arrives, all the established topics seem more
                # alike, and would drift to the largest parent. So they must be closer on average.
                if self.upheaval(child) and (
                    self.pull(child, target) * siblings <= hold * self.pull(self.size, target)
                ):
                    continue
                if self.tree.is_fenced(source, target):
                    continue
                if self.tree.may_pass(source, target, node.origin):
                    best = Change(gain, source, target, child)
        return best

    cdef Change best_merge(self) noexcept nogil:
        cdef Change best = NO_CHANGE
        cdef const Node* nodes = self.tree.nodes
        cdef int child, source, target, parents = level_size(self.tree, self.level)
        cdef double gain
        for source in level_at(self.tree, self.level)[:parents]:
            if has_mark(self.tree, source, IS_STEADY):
                continue
            for target in level_at(self.tree, self.level)[:parents]:
                if (
                    source == target
                    or not self.budget.is_young(source)
                    or not self.budget.yields_to(source, target)
                    or self.swamps(target, nodes[source].documents)
                    or self.tree.empties_a_name(source, target)
                    or self.tree.is_fenced(source, target)
                    or not self.tree.may_pass(source, target, nodes[source].origin)
                ):
                    continue
                gain = -tuning.regroup_margin * self.pull(self.size, source)
                gain *= self.pull(self.size, target)
                for child in range(self.size):
                    if self.parent_of(child) == source:
                        gain += self.pull(child, target)
                if gain > best.gain:
                    best = Change(gain, source, target, ALL)
        return best

    cdef Change best_division(self, double allowed) noexcept nogil:
        """A named parent is never divided. Newcomers leave it one by one."""
        cdef Change best = NO_CHANGE
        cdef int child, parent
        cdef double gain, weight
        for parent in level_at(self.tree, self.level)[:level_size(self.tree, self.level)]:
            if self.tree.is_named(parent) or has_mark(self.tree, parent, IS_STEADY):
                continue
            gain, weight = self.divide(parent), 0
            for child in range(self.size):
                weight += (self.part.data[child] == 1) * self.weights.data[child]
            gain -= tuning.regroup_margin * weight * (self.pull(self.size, parent) - weight)
            if gain > best.gain and self.take_part(self.leaving_side(parent), allowed):
                best = Change(gain, parent, -1, PART)
                memcpy(self.best_part.data, self.part.data, self.size * sizeof(int32_t))
        return best

    cdef int leaving_side(self, int parent) noexcept nogil:
        """The one with fewer of the documents of the parent's early topics."""
        cdef const Node* node
        cdef int64_t origin = self.tree.nodes[parent].origin, lead = 0
        cdef int child
        for child in range(self.size):
            node = &self.tree.nodes[self.children.data[child]]
            if node.origin <= origin + tuning.early_share * (self.tree.now - origin):
                lead += self.part.data[child] * node.documents
        return -1 if lead > 0 else 1

    cdef bint take_part(self, int side, double allowed) noexcept nogil:
        """Flags as many of one side as may go now. The rest follow later, one by one."""
        cdef int child, documents, goes, taken = 0, whole = 0
        for child in range(self.size):
            documents = self.tree.nodes[self.children.data[child]].documents
            whole += (self.part.data[child] == side) * documents
            goes = self.part.data[child] == side and self.upheaval(child) <= allowed
            self.part.data[child] = goes
            allowed -= goes * self.upheaval(child)
            taken += goes * documents
        return taken > 0 and (taken > tuning.least_part * self.tree.members.size or taken == whole)

    cdef double divide(self, int parent) noexcept nogil:
        """Marks the children 1 or -1 in `part`, starting from the two that repel each other most.

        Gives what parting them gains.
        """
        cdef int32_t* part = self.part.data
        cdef const double* bonds = self.bonds.data
        cdef int a, b, _, first = -1, second = -1, size = self.size
        cdef double lean, gain = 0, weakest = 0
        memset(part, 0, size * sizeof(int32_t))
        for a in range(size):
            for b in range(a if self.parent_of(a) == parent else 0):
                if self.parent_of(b) == parent and bonds[a * size + b] < weakest:
                    first, second, weakest = a, b, bonds[a * size + b]
        if first < 0:
            return -INFINITY
        part[first], part[second] = 1, -1
        for _ in range(4):
            for a in range(size):
                if self.parent_of(a) == parent and a != first and a != second:
                    lean = 0
                    for b in range(size):
                        lean += part[b] * bonds[a * size + b]
                    part[a] = 1 if lean > 0 else -1
        for a in range(size):
            for b in range(size if part[a] == 1 else 0):
                if part[b] == -1:
                    gain -= bonds[a * size + b]
        return gain

    cdef int apply(self, Change change) except -1 nogil:
        cdef int32_t* goes = self.best_part.data
        cdef int64_t origin = self.tree.now
        cdef int child
        for child in range(self.size):
            if change.child == ALL:
                goes[child] = self.parent_of(child) == change.source
            elif change.child != PART:
                goes[child] = change.child == child
            if goes[child]:
                origin = min(origin, self.tree.nodes[self.children.data[child]].origin)
        cdef bint is_new = origin > self.tree.nodes[change.source].origin
        if change.target < 0:
            is_new &= self.budget.is_lately(origin)
            change.target = self.tree.split_node(change.source, is_new, origin)
        for child in range(self.size):
            if goes[child]:
                self.budget.note_moved(self.upheaval(child))
                self.adopt(self.children.data[child], change.target)
        return 0

    cdef int adopt(self, int column, int parent) except -1 nogil:
        """Moves a topic. If it was its parent's last child, that parent is merged away."""
        cdef Node* node = &self.tree.nodes[column]
        cdef int before = node.parent
        node.parent, node.unsettled = parent, True
        self.tree.nodes[parent].origin = min(self.tree.nodes[parent].origin, node.origin)
        self.tree.emit(MOVED, node.id, self.tree.nodes[parent].id)
        return self.tree.hand_over(before, parent, node.documents)
