"""Brings the documents into line with a change of shape, a slice at a time."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints, malformed
from topictree_core.corpus cimport document_at
from topictree_core.tree.directions cimport dot
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport Node, vector_of
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section

cdef enum:
    VOTE_BUCKETS = 1 << 16
    VOTE_UNIT = 256  # Votes are log odds in fixed point.
    SLICE = 100_000  # Of work.


@cython.final
cdef class Sweeper:
    def __cinit__(self, Seating seating not None, Budget budget not None):
        self.tree, self.seating, self.budget = seating.tree, seating, budget
        self.votes, self.row = Ints(), Ints()
        self.row.grow(self.tree.directions.width)

    cdef void start(self) noexcept nogil:
        cdef Node* nodes = self.tree.nodes
        cdef int column
        for column in self.tree.order.data[1:self.tree.order.size]:
            nodes[column].unsettled |= nodes[nodes[column].parent].unsettled
        self.progress.phase, self.progress.cursor = CARRYING, self.tree.members.size

    cdef int deal_out(self, int leaf, int offshoot, Bisection bisection) except -1 nogil:
        """Has the next sweep divide the leaf's documents as the bisection divided its sample."""
        self.progress.split_id = self.tree.nodes[leaf].id
        self.progress.offshoot_id = self.tree.nodes[offshoot].id
        self.progress.bias = <int>(VOTE_UNIT * bisection.prior_log_odds())
        self.votes.grow(VOTE_BUCKETS)
        cdef int32_t* votes = self.votes.data
        cdef uint64_t fingerprint
        cdef int word
        memset(votes, 0, VOTE_BUCKETS * sizeof(int32_t))
        for word in range(bisection.sample.words.size):
            fingerprint = self.tree.corpus.fingerprints.data[bisection.sample.words.data[word]]
            votes[fingerprint % VOTE_BUCKETS] += <int>(VOTE_UNIT * bisection.log_odds(word))
        return 0

    cdef int advance(self) except -1 nogil:
        cdef int split = self.tree.find_leaf(self.progress.split_id)
        cdef int offshoot = self.tree.find_leaf(self.progress.offshoot_id)
        cdef int64_t work = 0, latest = self.progress.latest * (self.progress.phase == SETTLING)
        cdef int32_t slot
        self.progress.cursor = min(self.progress.cursor, self.tree.members.size)
        while self.progress.cursor > 0 and work < SLICE:
            self.progress.cursor -= 1
            work += 1
            slot = self.tree.members.data[self.progress.cursor]
            if not self.tree.nodes[self.tree.leaves.data[slot]].unsettled and (
                self.tree.now - self.tree.corpus.sequences.data[slot] >= latest
            ):
                continue
            if self.progress.phase == CARRYING:
                self.carry(slot, split, offshoot)
                work += 5 * self.tree.terms.size
            else:
                self.seating.resample(slot)
                work += 30 * self.seating.scorer.terms.size + 200
        self.budget.charge(work)
        if self.progress.cursor == 0:
            self.end_pass()
        return 0

    cdef bint may_move(self, int32_t slot, int leaf) noexcept nogil:
        """Not out from under a name that holds it, and not if it is the last of its leaf."""
        return (
            self.tree.nodes[self.tree.leaves.data[slot]].documents > 1
            and self.tree.is_under(leaf, self.tree.holder_of(slot))
            and not self.tree.is_fenced(self.tree.leaves.data[slot], leaf)
        )

    cdef int carry(self, int32_t slot, int split, int offshoot) except -1 nogil:
        cdef int leaf = self.tree.leaves.data[slot]
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
        if (
            leaf == split
            and offshoot
            and self.may_move(slot, offshoot)
            and self.goes_to_offshoot(slot, split, offshoot)
        ):
            leaf = offshoot
        return self.tree.place(slot, self.tree.terms, leaf, NULL)

    cdef bint goes_to_offshoot(self, int32_t slot, int split, int offshoot) noexcept nogil:
        cdef const int64_t* fingerprints = self.tree.corpus.fingerprints.data
        cdef int64_t total = self.progress.bias
        cdef int32_t word
        for word in self.tree.terms.data[:self.tree.terms.size]:
            total += self.votes.data[<uint64_t>fingerprints[word] % VOTE_BUCKETS]
        if vector_of(self.tree, slot) == NULL:
            return total > 0
        cdef float* row = <float*>self.row.data
        self.tree.directions.read(vector_of(self.tree, slot), row)
        cdef double square = dot(row, row, self.tree.directions.width)
        cdef double lead = self.tree.directions.cosine(offshoot, row, square, False)
        lead -= self.tree.directions.cosine(split, row, square, True)
        lead *= tuning.side_vector_weight
        return total + VOTE_UNIT * lead > 0

    cdef void end_pass(self) noexcept nogil:
        cdef int column, latest = self.progress.latest
        if self.progress.phase == CARRYING:
            self.progress = Progress(SETTLING, self.tree.members.size, 0, 0, latest, 0)
            self.votes.size = 0
            return
        self.progress.phase, self.progress.latest = IDLE, 0
        for column in range(self.tree.node_count):
            self.tree.nodes[column].unsettled = False

    def save(self):
        yield Section("tree.sweep", self.progress)
        yield Section("tree.votes", {"votes": np.frombuffer(self.votes.dump(), np.int32)})

    def load(self, sections):
        self.progress = sections.get("tree.sweep").fill(self.progress)
        self.votes.load(sections.get("tree.votes").array("votes", np.int32).tobytes())
        if not (
            IDLE <= self.progress.phase <= SETTLING
            and self.progress.cursor >= 0
            and -2**40 < self.progress.bias < 2**40
            and self.votes.size == (VOTE_BUCKETS if self.progress.split_id else 0)
        ):
            malformed("sweep")
