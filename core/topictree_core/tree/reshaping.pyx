"""Size control: splits and merges leaves, and sweeps up after each change of shape."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Ints, malformed
from topictree_core.corpus cimport document_at
from topictree_core.learner cimport thread_seconds
from topictree_core.maths cimport absorb_bytes, power
from topictree_core.tree.bisection cimport Bisection
from topictree_core.tree.churn cimport allowance, pass_time
from topictree_core.tree.grouping cimport Grouping
from topictree_core.tree.likeness cimport Likeness
from topictree_core.tree.sample cimport Sample
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport Node, leaf_columns, leaf_count

from topictree_core.tree.knobs import knob

cdef enum:
    VOTE_BUCKETS = 1 << 16
    VOTE_UNIT = 256  # Votes are log odds in fixed point.
    SLICE = 100_000  # The work of one step of a sweep.

# The unit of work is about one term read once.
cdef double CREDIT = knob("CREDIT", 15000), YOUTH = knob("YOUTH", 5000), MOST_CREDIT = knob("MOST_CREDIT", 5)
cdef double LEAVES = knob("LEAVES", 45), GROWTH = knob("GROWTH", 0.15)  # At 10,000 documents.
cdef double SIZE_POWER = knob("SIZE_POWER", 0.75)
cdef double SWAP = knob("SWAP", 1.3)  # How much more a split must gain than its merge loses.
cdef double LEAST = knob("LEAST", 0.15), LEAST_EVIDENCE = knob("LEAST_EVIDENCE", 5)
cdef double LEAF_CHURN = knob("LEAF_CHURN", 0.05)
cdef double CHANGED = knob("CHANGED", 0.1), SURVEY = knob("SURVEY", 0.05)
cdef int PRICED = int(knob("PRICED", 5))
cdef double SMALL = knob("SMALL", 8)


@cython.final
cdef class Reshaper:
    def __cinit__(self, Seating seating not None):
        self.tree, self.seating = seating.tree, seating
        self.sample = Sample(self.tree)
        self.bisection, self.likeness = Bisection(self.sample), Likeness(self.sample)
        self.grouping = Grouping(self.likeness)
        self.votes = Ints()

    cdef int advance(self, int operations) except -1 nogil:
        cdef int64_t documents = self.tree.members.size
        cdef double rate = CREDIT * min(max(YOUTH / max(documents, 1), 1), MOST_CREDIT)
        self.plan.credit = min(self.plan.credit, 0) + <int64_t>(operations * rate)
        self.plan.since_survey += operations
        pass_time(&self.plan.leaf_churn, operations, documents)
        pass_time(&self.plan.branch_churn, operations, documents)
        if self.plan.credit <= 0 or documents == 0:
            return 0
        cdef double start = thread_seconds()
        while self.plan.credit > 0 and self.step():
            pass
        self.plan.credit -= self.bisection.work + self.likeness.work + self.grouping.work
        self.bisection.work = self.likeness.work = self.grouping.work = 0
        self.seconds += thread_seconds() - start
        return 0

    cdef bint step(self) except -1 nogil:
        """Says whether this operation may take another."""
        if self.plan.phase != IDLE:
            self.sweep()
            return True
        cdef int leaf = self.most_changed()
        if (
            self.plan.since_survey > SURVEY * self.tree.members.size
            or leaf_count(self.tree) > self.tree.max_leaves and self.plan.since_survey > 16
        ):
            self.survey()
        elif leaf:
            self.examine(leaf)
        return False

    cdef int ceiling(self) noexcept nogil:
        cdef double documents = self.tree.members.size
        cdef double usual = min(LEAVES * power(documents / 1e4, GROWTH), sqrt(documents) * SMALL / 8)
        return <int>min(max(usual * self.tree.granularity, 2), self.tree.max_leaves)

    cdef double worth(self, double evidence, int documents) noexcept nogil:
        """Scales the sample's evidence up, but less than in full: small subjects matter too."""
        return evidence / self.sample.slots.size * power(documents, SIZE_POWER)

    # Merging

    cdef int survey(self) except -1 nogil:
        self.plan.since_survey = 0
        if leaf_count(self.tree) < 2:
            return 0
        self.likeness.measure()
        cdef int leaf, changes = self.grouping.regroup(&self.plan.branch_churn)
        self.price_merges()
        while True:
            leaf = self.cheapest_merge(0)
            if not leaf or (
                self.tree.nodes[leaf].merge_cost > 0 and leaf_count(self.tree) <= self.ceiling()
            ):
                break
            self.merge(leaf)
            changes += 1
        if changes:
            self.start_sweep()
        return 0

    cdef int price_merges(self) except -1 nogil:
        """Pairs off the leaves that look cheapest to merge, and weighs the evidence for each."""
        cdef const int32_t* columns = self.likeness.columns.data
        cdef Node* nodes = self.tree.nodes
        cdef int a, b, _, leaf, partner, size = self.likeness.size
        cdef double one, other, guess, best
        for leaf in columns[:size]:
            nodes[leaf].partner = 0
        for _ in range(PRICED + min(max(size - self.ceiling(), 0), 2 * PRICED)):
            best, leaf, partner = INFINITY, 0, 0
            for a in range(size):
                if nodes[columns[a]].partner or self.tree.is_named(columns[a]):
                    continue
                for b in range(size):
                    one, other = nodes[columns[a]].documents, nodes[columns[b]].documents
                    guess = (1.05 - min(self.likeness.cosines.data[a * size + b], 1)) * one * other
                    guess /= one + other
                    if (
                        guess < best and a != b
                        and (one <= other or self.tree.is_named(columns[b]))
                        and not self.tree.empties_a_name(columns[a], columns[b])
                    ):
                        best, leaf, partner = guess, columns[a], columns[b]
            if not leaf:
                break
            self.sample.draw(leaf, partner)
            self.plan.credit -= 8 * self.sample.terms.size + self.tree.members.size + size * size
            nodes[leaf].partner = nodes[partner].id
            nodes[leaf].merge_cost = self.worth(
                self.bisection.compare(leaf), nodes[leaf].documents + nodes[partner].documents
            )
        return 0

    cdef int cheapest_merge(self, int spared) noexcept nogil:
        """The leaf that would be merged away, or 0."""
        cdef const Node* nodes = self.tree.nodes
        cdef int leaf, partner, best = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            partner = self.tree.find_leaf(nodes[leaf].partner)
            if (
                partner and spared != leaf != partner != spared
                and not self.tree.empties_a_name(leaf, partner)
                and (not best or nodes[leaf].merge_cost < nodes[best].merge_cost)
            ):
                best = leaf
        return best

    cdef int merge(self, int leaf) except -1 nogil:
        cdef Node* nodes = self.tree.nodes
        cdef int32_t* leaves = self.tree.leaves.data
        cdef int32_t slot, other, partner = self.tree.find_leaf(nodes[leaf].partner)
        for slot in range(self.tree.leaves.size):
            leaves[slot] = partner if leaves[slot] == leaf else leaves[slot]
        if nodes[leaf].parent != nodes[partner].parent:
            self.plan.branch_churn.bins[0] += nodes[leaf].documents
        for other in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if other == partner or nodes[other].partner == nodes[partner].id:
                nodes[other].partner = 0  # Its price is out of date.
        nodes[partner].unsettled = True
        nodes[partner].changes += nodes[leaf].documents
        return self.tree.hand_over(leaf, partner, nodes[leaf].documents)

    # Splitting

    cdef int most_changed(self) noexcept nogil:
        """The leaf most in need of a look, or 0. A large leaf's turn comes a little sooner."""
        cdef const Node* node
        cdef int leaf, best = 0
        cdef double need, most = 0
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            node = &self.tree.nodes[leaf]
            need = node.changes / sqrt(node.documents + 1.0)
            if node.changes > min(CHANGED * node.documents, 100) and need > most:
                best, most = leaf, need
        return best

    cdef int examine(self, int leaf) except -1 nogil:
        cdef int i, rival = 0, documents = self.tree.nodes[leaf].documents
        cdef double least = max(LEAST * sqrt(self.tree.members.size) / self.tree.granularity, 3)
        self.tree.nodes[leaf].changes = 0
        if documents < 2 * least:
            return 0
        self.sample.draw(leaf, leaf)
        self.plan.credit -= 8 * self.sample.terms.size + self.tree.members.size
        cdef double scale = documents / <double>self.sample.slots.size
        cdef double evidence = self.bisection.search(max(<int>(least / scale), 3))
        if evidence < LEAST_EVIDENCE:
            return 0
        if leaf_count(self.tree) >= self.ceiling():
            rival = self.cheapest_merge(leaf)
            if not rival or self.worth(evidence, documents) < (
                SWAP * self.tree.nodes[rival].merge_cost
            ):
                return 0
        # Documents that came within the window have no earlier topic to keep.
        cdef const int64_t* sequences = self.tree.corpus.sequences.data
        cdef double moved = 0
        for i in range(self.sample.slots.size):
            if sequences[self.sample.slots.data[i]] < self.tree.now - self.tree.members.size // 10:
                moved += scale * self.bisection.sides.data[i]
        if moved > allowance(&self.plan.leaf_churn, LEAF_CHURN, self.tree.members.size):
            if self.plan.leaf_churn.bins[0] or allowance(&self.plan.leaf_churn, 0, 1e9) < -1e-6:
                return 0
        self.plan.leaf_churn.bins[0] += moved
        if rival:
            self.merge(rival)
        return self.split(leaf)

    cdef int split(self, int leaf) except -1 nogil:
        """The sample's smaller side founds the offshoot, and the sweep deals out the rest."""
        cdef int i, offshoot = self.tree.split_node(leaf)
        cdef Node* nodes = self.tree.nodes
        cdef const int64_t* fingerprints = self.tree.corpus.fingerprints.data
        cdef int32_t slot
        self.plan.split_id, self.plan.offshoot_id = nodes[leaf].id, nodes[offshoot].id
        self.plan.bias = <int>(VOTE_UNIT * self.bisection.log_odds(-1))
        self.votes.grow(VOTE_BUCKETS)
        cdef int32_t* votes = self.votes.data
        memset(votes, 0, VOTE_BUCKETS * sizeof(int32_t))
        for i in range(self.sample.words.size):
            votes[fingerprints[self.sample.words.data[i]] & (VOTE_BUCKETS - 1)] += <int>(
                VOTE_UNIT * self.bisection.log_odds(i)
            )
        for i in range(self.sample.slots.size):
            if self.bisection.sides.data[i]:
                slot = self.sample.slots.data[i]
                self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
                self.tree.place(slot, self.tree.terms, offshoot, NULL)
        self.plan.credit -= 10 * self.bisection.terms
        for i in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if i == leaf or nodes[i].partner == nodes[leaf].id:
                nodes[i].partner = 0
        nodes[leaf].unsettled = nodes[offshoot].unsettled = True
        nodes[leaf].changes, nodes[offshoot].changes = nodes[leaf].documents, nodes[offshoot].documents
        self.start_sweep()
        return 0

    cdef bint goes_to_offshoot(self, Ints terms) noexcept nogil:
        cdef const int64_t* fingerprints = self.tree.corpus.fingerprints.data
        cdef int64_t total = self.plan.bias
        cdef int32_t word
        for word in terms.data[:terms.size]:
            total += self.votes.data[fingerprints[word] & (VOTE_BUCKETS - 1)]
        return total > 0

    # Sweeping

    cdef void start_sweep(self) noexcept nogil:
        cdef Node* nodes = self.tree.nodes
        cdef int column
        for column in self.tree.order.data[1:self.tree.order.size]:
            nodes[column].unsettled |= nodes[nodes[column].parent].unsettled
        self.plan.phase, self.plan.cursor = CARRYING, self.tree.members.size

    cdef int sweep(self) except -1 nogil:
        cdef int64_t until = self.plan.credit - SLICE
        cdef int split = self.tree.find_leaf(self.plan.split_id)
        cdef int offshoot = self.tree.find_leaf(self.plan.offshoot_id)
        cdef int32_t slot, column
        self.plan.cursor = min(self.plan.cursor, self.tree.members.size)
        while self.plan.cursor > 0 and self.plan.credit > until:
            self.plan.cursor -= 1
            self.plan.credit -= 1
            slot = self.tree.members.data[self.plan.cursor]
            if not self.tree.nodes[self.tree.leaves.data[slot]].unsettled:
                continue
            if self.plan.phase == CARRYING:
                self.carry(slot, split, offshoot)
                self.plan.credit -= 5 * self.tree.terms.size
            else:
                self.seating.resample(slot)
                self.plan.credit -= 30 * self.seating.scorer.terms.size + 200
        if self.plan.cursor > 0:
            return 0
        if self.plan.phase == CARRYING:
            self.plan.phase, self.plan.cursor = SETTLING, self.tree.members.size
            self.plan.split_id = self.plan.offshoot_id = self.plan.bias = self.votes.size = 0
            return 0
        self.plan.phase = IDLE
        for column in range(self.tree.node_count):
            self.tree.nodes[column].unsettled = False
        return 0

    cdef int carry(self, int32_t slot, int split, int offshoot) except -1 nogil:
        cdef int leaf = self.tree.leaves.data[slot]
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
        if (
            leaf == split and offshoot
            and self.tree.nodes[split].documents > self.tree.nodes[offshoot].documents + 1
            and self.goes_to_offshoot(self.tree.terms)
        ):
            leaf = offshoot
        return self.tree.place(slot, self.tree.terms, leaf, NULL)

    def digest(self, digest):
        digest = absorb_bytes(digest, &self.plan, sizeof(Plan))
        return absorb_bytes(digest, self.votes.data, self.votes.size * sizeof(int32_t))

    def save(self):
        yield (<char*>&self.plan)[:sizeof(Plan)]
        yield self.votes.dump()

    def load(self, blocks):
        cdef bytes plan = next(blocks)
        if len(plan) != sizeof(Plan):
            malformed("plan")
        memcpy(&self.plan, <const char*>plan, sizeof(Plan))
        self.votes.load(next(blocks))
        numbers = (
            self.plan.credit, self.plan.since_survey, self.plan.bias,
            self.plan.leaf_churn.age, self.plan.branch_churn.age,
        )
        if (
            not IDLE <= self.plan.phase <= SETTLING
            or self.plan.cursor < 0
            or self.votes.size != (VOTE_BUCKETS if self.plan.split_id else 0)
            or not -2**40 < min(numbers) <= max(numbers) < 2**40
        ):
            malformed("plan")
