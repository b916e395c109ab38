"""Examines one topic at a time: dissolves it, or lets it give off new ones."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints, malformed
from topictree_core.learner cimport MOVED, SPLIT, thread_seconds
from topictree_core.maths cimport power
from topictree_core.random cimport uniform
from topictree_core.tree.constraints cimport (
    hides_parts, holder_of, is_claimed, may_dissolve, may_go, place_for_newcomers,
)
from topictree_core.tree.store cimport (
    IN_LOCK, NOWHERE, ROOT, Node, has_mark, home_of, is_hidden, is_under, shown_as,
)
from topictree_core.tree.stream.ages cimport FEWEST, allowance, is_small, is_surge, promise
from topictree_core.tree.stream.dividing cimport Divider, Member, Side
from topictree_core.tree.stream.grouping cimport Grouper
from topictree_core.tree.stream.visiting cimport Visitor
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section

cdef enum:
    SLICE = 300  # Visits of a sweep in one operation.
    SCAN = 1000  # Members that are passed over in the time of one visit.
    MOST_VISITS = 16  # For one arrival.
    MOST_IDS = 32  # That the visits of one operation may give to the leaves of made topics.


@cython.final
cdef class Reshaper:
    def __cinit__(self, Visitor visitor not None):
        self.tree, self.visitor, self.sample = visitor.tree, visitor, Ints()
        self.divider, self.grouper = Divider(visitor.scorer), Grouper(self.tree)

    cdef int advance(self, int arrivals) except -1 nogil:
        cdef double visits = tuning.visits * power(1e4 / self.tree.members.size, 0.4)
        self.progress.clock += arrivals
        self.progress.credit = min(self.progress.credit, 0) + arrivals * min(visits, MOST_VISITS)
        if self.progress.credit <= 0 and self.progress.sweep == IDLE:
            return 0
        cdef double start = thread_seconds()
        self.last_id = self.tree.next_id + MOST_IDS
        self.step()
        self.seconds += thread_seconds() - start
        return 0

    cdef int step(self) except -1 nogil:
        cdef int surplus = NOWHERE
        if self.progress.sweep != IDLE:
            return self.sweep_on()
        if self.tree.learned_leaves > self.tree.max_leaves:
            surplus = self.cheapest(NOWHERE)
        if surplus != NOWHERE:
            self.begin_votes(surplus)
            return self.start_sweep(surplus, DISSOLVING)
        if self.fold_only_child():
            return 0
        if self.progress.clock - self.progress.regrouped_at > (
            tuning.recent * self.tree.members.size + FEWEST
        ):
            self.progress.regrouped_at = self.progress.clock
            return self.grouper.regroup()
        return self.examine(self.most_due())

    cdef double price(self) noexcept nogil:
        return tuning.price * sqrt(self.tree.members.size) / self.tree.granularity

    cdef double least_leaf(self) noexcept nogil:
        return max(tuning.least_leaf * sqrt(self.tree.members.size) / self.tree.granularity, FEWEST)

    cdef int most_due(self) noexcept nogil:
        cdef const Node* node
        cdef int column, best = ROOT
        cdef double need, most = -INFINITY
        for column in self.tree.order.data[:self.tree.order.size]:
            node = &self.tree.nodes[column]
            need = (self.progress.clock - node.examined_at) / <double>self.tree.members.size
            need += node.changes / <double>(node.own + FEWEST) * tuning.urgency
            if node.own and need > most:
                best, most = column, need
        return best

    cdef int cheapest(self, int spared) noexcept nogil:
        """Of the leaves that may go. Those that have not been examined come last."""
        cdef const Node* nodes = self.tree.nodes
        cdef int leaf, best = NOWHERE
        cdef double worth, least = INFINITY
        for leaf in self.tree.order.data[1:self.tree.order.size]:
            worth = nodes[leaf].worth if nodes[leaf].examined_at else 1e9 + nodes[leaf].own
            if worth < least and leaf != spared and not nodes[leaf].children:
                if may_dissolve(self.tree, leaf):
                    best, least = leaf, worth
        return best

    cdef bint fold_only_child(self) except -1 nogil:
        """It and its parent become one, under the older id."""
        cdef const Node* nodes = self.tree.nodes
        cdef int child, parent
        for child in self.tree.order.data[1:self.tree.order.size]:
            parent = nodes[child].parent
            if parent == ROOT or nodes[parent].children > 1 or has_mark(self.tree, child, IN_LOCK):
                continue
            if not (self.tree.uneven or is_hidden(self.tree, child)):
                continue
            if may_go(self.tree, child) and (
                is_hidden(self.tree, child) or nodes[parent].id < nodes[child].id
                or not may_go(self.tree, parent)
            ):
                if nodes[child].children:
                    self.grouper.remove_parent(child, parent)
                else:
                    self.start_sweep(child, RISING)
                return True
            if nodes[parent].own and is_claimed(self.tree, child):  # They would join it.
                continue
            if self.grouper.has_namesake(child, nodes[parent].parent):
                continue
            if may_go(self.tree, parent):
                self.tree.hang(child, nodes[parent].parent)
                self.tree.tell(MOVED, child, nodes[child].parent)
                self.grouper.remove_parent(parent, child)
                return True
        return False

    cdef double draw_sample(self, int topic, bint under) except -1 nogil:
        cdef const Node* node = &self.tree.nodes[topic]
        cdef double scale = max((node.documents if under else node.own) / <double>tuning.sample, 1)
        cdef double due = scale * uniform(&self.tree.random)
        cdef int32_t slot, home
        self.sample.size = 0
        for slot in self.tree.members.data[:self.tree.members.size]:
            home = self.tree.homes.data[slot] - 1
            if home == topic or under and is_under(self.tree, home, topic):
                due -= 1
                if due <= 0:
                    self.sample.push(slot)
                    due += scale
        return scale

    cdef int examine(self, int topic) except -1 nogil:
        cdef double leads = 0, scale = self.draw_sample(topic, False)
        cdef int32_t slot
        cdef int best
        self.progress.credit -= self.sample.size + FEWEST + self.tree.members.size // SCAN
        self.begin_votes(topic)
        self.divider.begin(topic)
        for slot in self.sample.data[:self.sample.size]:
            best = self.visitor.choose(slot, ROOT, NOWHERE)
            if best == topic:
                leads += self.visitor.lead(topic)
                self.divider.take(slot)
            else:
                self.send(slot, best)
        cdef Node* node = &self.tree.nodes[topic]
        cdef bint is_settled = node.changes < node.own
        cdef double growth = promise(self.tree, node.documents, node.arrivals)
        node.examined_at, node.changes, node.worth = self.progress.clock, 0, growth * scale * leads
        if not node.own:
            return self.tree.prune(topic, self.successor())
        cdef bint is_leaf = topic != ROOT and not node.children
        cdef double price = self.price(), least = self.least_leaf()
        cdef bint is_poor = min(node.worth / price, growth * node.own / least) < tuning.drop
        if is_leaf and is_poor and is_settled and may_dissolve(self.tree, topic):
            return self.start_sweep(topic, DISSOLVING)
        if has_mark(self.tree, topic, IN_LOCK) or self.divider.size < (1 + is_leaf) * FEWEST:
            return 0
        if topic == ROOT and self.tree.taught_only and self.tree.made_count:
            return 0
        cdef double fewest = max(least / scale, FEWEST), most = self.may_give(topic) / scale
        cdef double gain = scale * self.divider.search(fewest, most, not is_leaf)
        if gain <= price:
            return 0
        if self.tree.learned_leaves < self.tree.max_leaves:
            return self.give_off(topic, scale)
        best = self.cheapest(topic)
        if best == NOWHERE or self.tree.nodes[best].worth >= tuning.drop * gain:
            return 0
        node.changes = node.own  # It comes first once there is room.
        self.begin_votes(best)
        return self.start_sweep(best, DISSOLVING)

    cdef double may_give(self, int leaf) noexcept nogil:
        """To a sibling, where it has no room for children, before that costs its id."""
        cdef const Node* node = &self.tree.nodes[leaf]
        if node.children or is_small(self.tree) or self.has_room(leaf):
            return INFINITY
        if is_hidden(self.tree, leaf) or hides_parts(self.tree, leaf):
            return INFINITY
        return allowance(node) - node.lost

    cdef bint has_room(self, int topic) noexcept nogil:
        return self.tree.uneven and self.tree.nodes[topic].level < self.tree.depth - 1

    cdef int give_off(self, int topic, double scale) except -1 nogil:
        """The divider's sides become a leaf's children. Its smaller side becomes a sibling instead
        if there is no room below. Any other topic gives off its better side alone."""
        cdef Node* node = &self.tree.nodes[topic]
        cdef const Side* sides = self.divider.sides
        cdef bint hidden = is_hidden(self.tree, topic) or hides_parts(self.tree, topic)
        cdef bint has_room = self.has_room(topic)
        cdef int smaller = sides[1].documents < sides[0].documents
        if self.give_off_newcomers(topic, scale):
            return self.start_sweep(topic, SETTLING)
        if node.children:
            self.open_part(topic, topic, sides[1].gain > sides[0].gain, hidden or not has_room)
            return self.start_sweep(topic, SETTLING)
        if node.parent == ROOT and self.tree.nodes[ROOT].children == 1:
            has_room &= is_claimed(self.tree, topic)  # It is the collection, and no subject yet.
        if not is_hidden(self.tree, topic) and (hidden or has_room):
            self.open_part(topic, topic, 1 - smaller, hidden)
            self.open_part(topic, topic, smaller, hidden)
            return self.start_sweep(topic, DESCENDING)
        cdef double leaving = scale * sides[smaller].documents
        if leaving > self.may_give(topic) and self.grouper.make_room(topic):
            node.changes = node.own
            return 0
        node.lost += leaving
        self.open_part(topic, node.parent, smaller, hidden)
        return self.start_sweep(topic, SETTLING)

    cdef bint give_off_newcomers(self, int topic, double scale) except -1 nogil:
        """They are no part of an old topic, so they are born beside it. So are the unsorted."""
        cdef const Node* node = &self.tree.nodes[topic]
        cdef const Side* sides = self.divider.sides
        cdef int shown = shown_as(self.tree, topic), parent = ROOT
        cdef int side = sides[1].gain > sides[0].gain
        if not node.children:
            side = sides[1].arrivals * sides[0].documents > sides[0].arrivals * sides[1].documents
        cdef double documents = sides[side].documents, arrivals = sides[side].arrivals
        cdef double others = sides[1 - side].documents, theirs = sides[1 - side].arrivals
        if node.children:
            others, theirs = node.documents - scale * documents, node.arrivals - scale * arrivals
        if topic != ROOT:
            if self.tree.nodes[shown].keeper == shown:  # What belongs there is for teaching to say.
                return False
            parent = place_for_newcomers(self.tree, shown)
            if not is_surge(self.tree, documents, arrivals, others, theirs) or (
                2 * self.movable(side, parent) <= documents
            ):
                return False
        cdef int above = self.tree.nodes[parent].level if self.tree.uneven else self.tree.depth - 2
        self.fill(self.tree.open_path(parent, above + 1), side)
        self.progress.regrouped_at = -self.tree.members.size
        return True

    cdef int open_part(self, int topic, int parent, int side, bint hidden) except -1 nogil:
        cdef int part = self.tree.open_node(parent, hidden)
        self.tree.nodes[part].former = self.tree.nodes[topic].former
        self.tree.list_nodes()
        self.tree.tell(SPLIT, part, topic)
        return self.fill(part, side)

    cdef int movable(self, int side, int parent) noexcept nogil:
        """How many of a side may go to a new child of this parent."""
        cdef const Member* member
        cdef int count = 0
        for member in self.divider.members[:self.divider.size]:
            if member.side == side:
                count += is_under(self.tree, parent, holder_of(self.tree, member.slot))
        return count

    cdef int fill(self, int topic, int side) except -1 nogil:
        cdef const Member* member
        for member in self.divider.members[:self.divider.size]:
            if member.side != side:
                continue
            if is_under(self.tree, topic, holder_of(self.tree, member.slot)):
                self.tree.place(member.slot, topic, NULL)
        return self.tree.prune(topic, NOWHERE)

    cdef int begin_votes(self, int topic) except -1 nogil:
        cdef int column
        for column in self.tree.order.data[:self.tree.order.size]:
            self.tree.nodes[column].votes = 0
        cdef const Node* node = &self.tree.nodes[topic]
        self.progress.owed = <int>min((node.own + node.lost) / 2 + 1, 1e9)
        return 0

    cdef int send(self, int32_t slot, int column) except -1 nogil:
        if self.tree.next_id >= self.last_id and not self.tree.nodes[column].documents:
            return 0
        column = self.visitor.settle(slot, column)
        cdef Node* nodes = self.tree.nodes
        while column != ROOT:
            nodes[column].votes += 1
            column = nodes[column].parent
        return 0

    cdef int successor(self) noexcept nogil:
        """The deepest topic that took most of the documents, if any did."""
        cdef int at
        for at in range(self.tree.order.size - 1, 0, -1):
            if self.tree.nodes[self.tree.order.data[at]].votes >= self.progress.owed:
                return self.tree.order.data[at]
        return NOWHERE

    cdef int start_sweep(self, int topic, Sweep sweep) except -1 nogil:
        self.progress.sweep, self.progress.topic = sweep, topic
        self.progress.cursor = self.tree.members.size
        self.tree.emptying = NOWHERE if sweep == SETTLING else topic
        return self.sweep_on()

    cdef void call_off(self) noexcept nogil:
        self.progress.sweep, self.tree.emptying = IDLE, NOWHERE

    cdef int sweep_on(self) except -1 nogil:
        cdef int topic = self.progress.topic, sweep = self.progress.sweep, best
        cdef int32_t slot, work = 0
        if not self.tree.nodes[topic].id or sweep != SETTLING and self.tree.emptying != topic:
            self.call_off()  # Its last document was deleted.
            return 0
        self.progress.cursor = min(self.progress.cursor, self.tree.members.size)
        while self.progress.cursor and self.tree.nodes[topic].own and work < SLICE * SCAN:
            self.progress.cursor -= 1
            slot, work = self.tree.members.data[self.progress.cursor], work + 1
            if home_of(self.tree, slot) != topic:
                continue
            if sweep == RISING:
                best = self.tree.nodes[topic].parent
            else:
                best = self.visitor.choose(slot, topic if sweep == DESCENDING else ROOT, topic)
            self.send(slot, best)
            work += SCAN
        if self.progress.cursor and self.tree.nodes[topic].own:
            return 0
        self.call_off()
        best = self.tree.nodes[topic].parent if sweep == RISING else self.successor()
        return self.tree.prune(topic, best)

    def reopen(self):
        """Every topic may change again, as if it had lost nothing."""
        for column in self.tree.order.data[:self.tree.order.size]:
            self.tree.nodes[column].lost = 0
            self.tree.nodes[column].changes = self.tree.nodes[column].own

    def save(self):
        cdef dict progress = self.progress
        return Section("tree.progress", progress | {"visits": self.visitor.visits})

    def load(self, sections):
        fields = sections.get("tree.progress")
        self.progress, self.visitor.visits = fields.fill(self.progress), fields.get("visits", 0)
        if not (
            0 <= self.progress.clock < 2**62 and -2**62 < self.progress.regrouped_at < 2**62
            and -1e9 < self.progress.credit < 1e9 and 0 <= self.visitor.visits < 2**31
            and IDLE <= self.progress.sweep <= RISING and self.progress.cursor >= 0
            and (self.progress.sweep == RISING) <= self.progress.topic < self.tree.node_count
            and self.tree.emptying in (NOWHERE, self.progress.topic)
        ):
            malformed("progress of the reshaping")
