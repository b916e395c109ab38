"""Groups the topics of each level under parents, so that siblings are alike."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.learner cimport MOVED
from topictree_core.maths cimport power
from topictree_core.tree.state cimport MAX_DEPTH, Node, level_at, level_size
from topictree_core.tree.stream.budget cimport LOST_ID, NEW_BRANCH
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
            for _ in range(MOST_CHANGES):
                self.sum_pulls()
                parents = level_size(self.tree, level)
                allowed = self.budget.allowance(NEW_BRANCH)
                best = self.best_merge()
                if parents <= most or best.gain == -INFINITY:
                    best = best if self.budget.may_lose_an_id() else NO_CHANGE
                    other = self.best_move(allowed)
                    best = other if other.gain > best.gain else best
                    other = self.best_division(allowed)
                    # With no room for another parent, a division must also pay for a merge.
                    if parents >= most:
                        other.gain += self.best_merge().gain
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
        return top + tuning.bar_step * (self.level - 1)

    cdef int bind(self) except -1 nogil:
        cdef int a, b, leaves = self.similarity.size, size = level_size(self.tree, self.level + 1)
        cdef uint16_t path[MAX_DEPTH]
        cdef double bar = self.bar()
        self.size = size
        self.children.grow(size)
        self.part.grow(size)
        self.best_part.grow(size)
        self.owners.grow(leaves)
        self.bonds.grow(size * size)
        self.weights.grow(size + leaves)
        memcpy(self.children.data, level_at(self.tree, self.level + 1), size * sizeof(int32_t))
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
        for a in range(leaves):
            for b in range(leaves):
                if owners[a] != owners[b]:
                    bonds[owners[a] * size + owners[b]] += leaf_weights[a] * leaf_weights[b] * (
                        self.similarity.cosines.data[a * leaves + b] - bar
                    )
        return 0

    cdef inline int parent_of(self, int child) noexcept nogil:
        return self.tree.nodes[self.children.data[child]].parent

    cdef inline double pull(self, int child, int parent) noexcept nogil:
        return self.pulls.data[child * self.tree.node_count + parent]

    cdef int sum_pulls(self) except -1 nogil:
        """The row after the children's holds each parent's weight."""
        cdef int a, b, columns = self.tree.node_count
        self.pulls.grow((self.size + 1) * columns)
        cdef double* pulls = self.pulls.data
        memset(pulls, 0, (self.size + 1) * columns * sizeof(double))
        for a in range(self.size):
            pulls[self.size * columns + self.parent_of(a)] += self.weights.data[a]
            for b in range(self.size):
                pulls[a * columns + self.parent_of(b)] += self.bonds.data[a * self.size + b]
        self.budget.charge(10 * self.size * self.size)
        return 0

    cdef Change best_move(self, double allowed) noexcept nogil:
        """A named parent gives no child away, since people route by its name."""
        cdef Change best = NO_CHANGE
        cdef int child, source, target, documents
        cdef double gain, weight
        for child in range(self.size):
            source, weight = self.parent_of(child), self.weights.data[child]
            documents = self.tree.nodes[self.children.data[child]].documents
            if (
                documents > allowed
                or documents == self.tree.nodes[source].documents
                or self.tree.is_named(source)
            ):
                continue
            for target in level_at(self.tree, self.level)[:level_size(self.tree, self.level)]:
                gain = self.pull(child, target) - self.pull(child, source)
                gain -= tuning.regroup_margin * weight * self.pull(self.size, target)
                if target != source and gain > best.gain:
                    best = Change(gain, source, target, child)
        return best

    cdef Change best_merge(self) noexcept nogil:
        cdef Change best = NO_CHANGE
        cdef const Node* nodes = self.tree.nodes
        cdef int child, source, target, parents = level_size(self.tree, self.level)
        cdef double gain
        for source in level_at(self.tree, self.level)[:parents]:
            for target in level_at(self.tree, self.level)[:parents]:
                if (
                    source == target
                    or self.tree.is_named(source)
                    or nodes[source].documents > nodes[target].documents
                    or self.tree.empties_a_name(source, target)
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
        cdef Change best = NO_CHANGE
        cdef int child, parent, documents, smaller
        cdef double gain, weight
        for parent in level_at(self.tree, self.level)[:level_size(self.tree, self.level)]:
            gain = self.divide(parent)
            weight = documents = 0
            for child in range(self.size):
                if self.part.data[child] == 1:
                    weight += self.weights.data[child]
                    documents += self.tree.nodes[self.children.data[child]].documents
            gain -= tuning.regroup_margin * weight * (self.pull(self.size, parent) - weight)
            smaller = 1 if 2 * documents <= self.tree.nodes[parent].documents else -1
            documents = min(documents, self.tree.nodes[parent].documents - documents)
            if gain > best.gain and self.take_part(smaller, documents, allowed):
                best = Change(gain, parent, -1, PART)
                memcpy(self.best_part.data, self.part.data, self.size * sizeof(int32_t))
        return best

    cdef bint take_part(self, int side, int whole, double allowed) noexcept nogil:
        """Flags as many of one side as may go now. The rest follow later, one by one."""
        cdef int child, documents, taken = 0
        for child in range(self.size):
            documents = self.tree.nodes[self.children.data[child]].documents
            self.part.data[child] = self.part.data[child] == side and taken + documents <= allowed
            taken += self.part.data[child] * documents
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
        cdef int child, column
        cdef bint goes
        self.budget.note(LOST_ID, change.child == ALL)
        if change.child == PART:
            change.target = self.tree.split_node(change.source)
        for child in range(self.size):
            column = self.children.data[child]
            goes = self.best_part.data[child] if change.child == PART else change.child == child
            if goes or change.child == ALL and self.parent_of(child) == change.source:
                if goes:
                    self.budget.note(NEW_BRANCH, self.tree.nodes[column].documents)
                self.adopt(column, change.target)
        return 0

    cdef int adopt(self, int column, int parent) except -1 nogil:
        """Moves a topic. If it was its parent's last child, that parent is merged away."""
        cdef Node* node = &self.tree.nodes[column]
        cdef int before = node.parent
        node.parent, node.unsettled = parent, True
        self.tree.emit(MOVED, node.id, self.tree.nodes[parent].id)
        return self.tree.hand_over(before, parent, node.documents)
