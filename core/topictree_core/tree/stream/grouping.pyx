"""Moves topics, and gives them parents, so that siblings are alike and few."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcmp

from topictree_core.buffers cimport Ints, blob_length
from topictree_core.learner cimport MERGED, MOVED, SPLIT
from topictree_core.tree.constraints cimport is_claimed, may_enter, may_go, may_move
from topictree_core.tree.store cimport (
    IS_STEADY, NOWHERE, ROOT, Node, Store, common_ancestor, has_mark, home_of, is_hidden, is_under,
    level_at, level_size,
)
from topictree_core.tree.stream.ages cimport allowance, is_recent, is_small, is_surge, note_loss
from topictree_core.tree.stream.likeness cimport Likeness
from topictree_core.tree.tuning cimport tuning

cdef int MOST_IDS = 24  # Given out at one time, but for those of the last change.


@cython.final
cdef class Grouper:
    def __cinit__(self, Store tree not None):
        self.tree, self.likeness, self.waiting = tree, Likeness(tree), Ints()

    cdef int regroup(self) except -1 nogil:
        cdef int topic, at
        cdef int64_t last_id = self.tree.next_id + MOST_IDS
        self.likeness.measure()
        self.likeness.sum_up()
        self.waiting.size = 0
        for at in range(self.tree.order.size - 1, 0, -1):
            self.waiting.push(self.tree.order.data[at])
        for topic in self.waiting.data[:self.waiting.size]:
            if self.tree.next_id >= last_id:
                break
            if not (self.likeness.masses.data[topic] and may_move(self.tree, topic)):
                continue
            if self.is_needless(topic):
                self.remove_parent(topic, self.tree.nodes[topic].parent)
            elif not self.reseat(topic):
                continue
            self.likeness.sum_up()
        return 0

    cdef bint is_needless(self, int topic) except -1 nogil:
        cdef const Node* node = &self.tree.nodes[topic]
        if not self.may_remove(topic):
            return False
        if node.level == 1 and self.is_overgrown(topic, topic):
            return True
        if node.documents >= tuning.small_parent and not is_recent(self.tree, node.born_at):
            return False
        return self.kinship(topic) < self.bar() + tuning.margin

    cdef double bar(self) noexcept nogil:
        return tuning.bar + (tuning.direction_bar if self.tree.directions.dimensions else 0)

    cdef bint make_room(self, int leaf) except -1 nogil:
        cdef int column = self.tree.nodes[leaf].parent, best = NOWHERE
        cdef double kinship, least = INFINITY
        if not self.tree.uneven:
            return False
        self.likeness.measure()
        self.likeness.sum_up()
        while self.tree.nodes[column].level > 1:
            kinship = self.kinship(column) if self.may_remove(column) else INFINITY
            if kinship < least:
                best, least = column, kinship
            column = self.tree.nodes[column].parent
        if best != NOWHERE:
            self.remove_parent(best, self.tree.nodes[best].parent)
        return best != NOWHERE

    cdef bint may_remove(self, int topic) noexcept nogil:
        cdef const Node* node = &self.tree.nodes[topic]
        return self.tree.uneven and node.shown_children > 1 and may_go(self.tree, topic) and (
            self.learned_children(node.parent) + node.children <= tuning.most_children
        ) and self.may_adopt(node.parent, topic)

    cdef bint may_adopt(self, int heir, int topic) noexcept nogil:
        """Whether the heir can take the topic's children, and have no two of one name."""
        cdef int child, level = self.tree.nodes[topic].level + 1
        for child in level_at(self.tree, level)[:level_size(self.tree, level)]:
            if self.tree.nodes[child].parent == topic and self.has_namesake(child, heir):
                return False
        return True

    cdef bint has_namesake(self, int topic, int parent) noexcept nogil:
        cdef int other
        for other in self.tree.order.data[:self.tree.order.size * self.tree.is_named(topic)]:
            if self.tree.nodes[other].parent == parent and self.share_name(topic, other):
                return True
        return False

    cdef bint share_name(self, int topic, int other) noexcept nogil:
        if topic == other or not (self.tree.is_named(topic) and self.tree.is_named(other)):
            return False
        cdef char** names = self.tree.names.data
        cdef int32_t size = blob_length(names[topic])
        return size == blob_length(names[other]) and not memcmp(names[topic], names[other], size)

    cdef double kinship(self, int topic) except? -1 nogil:
        """How alike its children are, beside the rest of its parent."""
        cdef int child, level = self.tree.nodes[topic].level + 1
        cdef double pairs, total = 0, weight = 1e-9
        for child in level_at(self.tree, level)[:level_size(self.tree, level)]:
            if self.tree.nodes[child].parent == topic:
                self.likeness.compare(child, self.tree.nodes[topic].parent)
                pairs = self.likeness.masses.data[child] * self.likeness.others.data[topic]
                total, weight = total + pairs * self.likeness.means.data[topic], weight + pairs
        return total / weight

    cdef int remove_parent(self, int topic, int heir) except -1 nogil:
        """An id never leads to the root: then it is the largest child's."""
        cdef int32_t slot
        cdef int child, largest = NOWHERE, parent = self.tree.nodes[topic].parent
        for child in range(1, self.tree.node_count):
            if self.tree.nodes[child].id and self.tree.nodes[child].parent == topic:
                if largest == NOWHERE or (
                    self.tree.nodes[child].documents > self.tree.nodes[largest].documents
                ):
                    largest = child
                self.tree.hang(child, heir)
                self.tree.tell(MOVED, child, heir)
        heir = largest if heir == ROOT else heir
        for slot in range(self.tree.homes.size if self.tree.nodes[topic].own else 0):
            if home_of(self.tree, slot) == topic:
                self.tree.place(slot, heir, NULL)
        self.tree.tell(MERGED, topic, heir)
        self.tree.close_node(topic)
        return self.tree.prune(parent, heir)

    cdef bint reseat(self, int topic) except -1 nogil:
        """Says whether anything changed."""
        cdef const Node* nodes = self.tree.nodes
        cdef int child, parent = self.highest_place(topic), height = self.height(topic)
        cdef int lowest = self.tree.depth - 2 - height  # The level of the deepest parent that fits.
        while True:
            child = self.best_child(topic, parent)
            if child == NOWHERE:
                break
            if not is_under(self.tree, topic, child):
                if nodes[child].level > lowest or not nodes[child].shown_children or (
                    self.tree.uneven and height and parent == nodes[topic].parent
                    and 3 * self.likeness.masses.data[topic] > self.likeness.others.data[child]
                ):
                    if self.join(topic, child):
                        return True
                    break
            parent = child
        return self.move(topic, parent)

    cdef int best_child(self, int topic, int parent) except -2 nogil:
        cdef const Node* nodes = self.tree.nodes
        cdef int child, best = NOWHERE, level = nodes[parent].level + 1
        cdef double merit, most = 0
        cdef bint is_there, is_new
        if self.learned_children(parent) + (nodes[topic].parent != parent) > tuning.most_children:
            most = -INFINITY
        self.likeness.compare(topic, parent)
        for child in level_at(self.tree, level)[:level_size(self.tree, level)]:
            if not self.likeness.others.data[child]:
                continue
            is_there, is_new = is_under(self.tree, topic, child), self.came_later(topic, child)
            if not is_there and nodes[child].shown_children:
                if not may_enter(self.tree, child, is_new):
                    continue
            if parent == ROOT and not is_there and self.is_overgrown(topic, child):
                continue
            merit = self.likeness.means.data[child] - self.bar()
            merit += tuning.margin if is_there else -tuning.margin
            if is_new:  # The more so, the sooner it would be much of the older topic.
                merit -= tuning.newcomer_bar * min(
                    4.0 * nodes[topic].documents / nodes[child].documents if is_there else 1, 1
                )
            elif not is_there and self.came_later(child, topic):
                merit -= tuning.newcomer_bar
            if merit > most:
                best, most = child, merit
        return best

    cdef bint join(self, int topic, int other) except -1 nogil:
        """Under a new parent. With no room for one, the smaller of two parents is merged away."""
        cdef const Node* nodes = self.tree.nodes
        cdef int group, parent = nodes[other].parent
        cdef int height = max(self.height(topic), self.height(other))
        if has_mark(self.tree, other, IS_STEADY) or self.share_name(topic, other):
            return False
        if self.tree.uneven and nodes[other].level + height + 1 < self.tree.depth:
            if parent == nodes[topic].parent and nodes[parent].shown_children == 2:
                return False
            group = self.tree.open_node(parent, False)
            self.tree.tell(SPLIT, group, parent)
            self.move(other, group)
            return self.move(topic, group)
        if not (
            nodes[topic].shown_children and nodes[other].shown_children
            and nodes[topic].documents <= nodes[other].documents
            and nodes[other].level + self.height(topic) < self.tree.depth
            and may_go(self.tree, topic) and not is_claimed(self.tree, other)
            and self.may_adopt(other, topic) and (
                nodes[topic].children + nodes[other].children <= tuning.most_children
                or self.learned_children(parent) > tuning.most_children
            )
        ):
            return False
        note_loss(
            self.tree, nodes[topic].parent, common_ancestor(self.tree, topic, other),
            nodes[topic].documents,
        )
        self.remove_parent(topic, other)
        return True

    cdef bint move(self, int topic, int parent) except -1 nogil:
        """At a fixed depth, it gets new topics above it down to its level, unless it has such."""
        cdef int before = self.tree.nodes[topic].parent, above = before
        while not self.tree.uneven and above != parent and self.tree.nodes[above].children == 1:
            above = max(self.tree.nodes[above].parent, ROOT) if above != ROOT else parent
        if above == parent or self.has_namesake(topic, parent):
            return False
        if not self.tree.uneven:
            parent = self.tree.open_path(parent, self.tree.nodes[topic].level - 1)
        if not self.came_later(topic, before):
            note_loss(
                self.tree, before, common_ancestor(self.tree, before, parent),
                self.tree.nodes[topic].documents,
            )
        self.tree.hang(topic, parent)
        self.tree.tell(MOVED, topic, parent)
        self.tree.prune(before, topic if self.tree.uneven else parent)
        return True

    cdef int highest_place(self, int topic) noexcept nogil:
        """The nearest ancestor that it may not leave. A branch of a fixed depth has no other way
        to change its shape, so it may give one topic more than it can spare."""
        cdef const Node* node = &self.tree.nodes[topic]
        cdef const Node* above
        cdef int column = node.parent
        cdef bint is_spent
        while column != ROOT and not is_claimed(self.tree, column):
            above = &self.tree.nodes[column]
            is_spent = above.lost + self.tree.uneven * node.documents > allowance(above)
            if is_spent and above.documents > node.documents and not self.came_later(topic, column):
                if self.tree.uneven or not is_small(self.tree):
                    break
            column = above.parent
        return column

    cdef bint is_overgrown(self, int topic, int other) noexcept nogil:
        """Whether the two are so much of a large tree that they would say little at its top."""
        cdef int leaf, leaves = 0, documents = 0
        for leaf in self.likeness.leaves.data[:self.likeness.leaves.size]:
            if is_under(self.tree, leaf, topic) or is_under(self.tree, leaf, other):
                leaves, documents = leaves + 1, documents + self.tree.nodes[leaf].documents
        return leaves > 2 * tuning.most_children and (
            documents > tuning.largest_share * self.tree.members.size
        )

    cdef bint came_later(self, int topic, int other) noexcept nogil:
        cdef const Node* node = &self.tree.nodes[topic]
        cdef bint inside = is_under(self.tree, topic, other)
        return is_surge(
            self.tree, node.documents, node.arrivals,
            self.tree.nodes[other].documents - inside * node.documents,
            self.tree.nodes[other].arrivals - inside * node.arrivals,
        )

    cdef int height(self, int topic) noexcept nogil:
        cdef int at, column
        for at in range(self.tree.order.size - 1 if self.tree.nodes[topic].children else 0, 0, -1):
            column = self.tree.order.data[at]
            if not is_hidden(self.tree, column) and is_under(self.tree, column, topic):
                return self.tree.nodes[column].level - self.tree.nodes[topic].level
        return 0

    cdef int learned_children(self, int parent) noexcept nogil:
        cdef int child, count = 0, level = self.tree.nodes[parent].level + 1
        for child in level_at(self.tree, level)[:level_size(self.tree, level)]:
            count += self.tree.nodes[child].parent == parent and may_move(self.tree, child)
        return count
