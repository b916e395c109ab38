"""Decides how much reshaping an operation pays for, and what comes next."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints, load_struct, malformed
from topictree_core.learner cimport RECENT, thread_seconds
from topictree_core.maths cimport log, power
from topictree_core.tree.bisection cimport Bisection
from topictree_core.tree.grouping cimport Grouping
from topictree_core.tree.ledger cimport Ledger
from topictree_core.tree.likeness cimport Likeness
from topictree_core.tree.merging cimport Merger
from topictree_core.tree.sample cimport Sample
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.splitting cimport Splitter
from topictree_core.tree.state cimport leaf_columns, leaf_count
from topictree_core.tree.sweeping cimport IDLE, Sweeper

# The work that an operation earns. A collection below YOUNG earns more, as does one in haste.
cdef double CREDIT = 11000, YOUNG = 3000, MOST_CREDITS = 4
# In full haste, an operation counts as this many more, and pays for this many more visits.
cdef double HASTE_OPERATIONS = 3, HASTE_VISITS = 8
cdef double STEADY_DRIFT = 0.1  # What chance alone gives.
# The ceiling on leaves at 10,000 documents, and the power of their number by which it grows.
cdef double LEAVES = 45, GROWTH = 0.15
cdef double SURVEY_SHARE = 0.03  # Operations between surveys, as a share of the documents.
cdef int LOOKS = 6  # At changed leaves between two surveys, so that surveys cannot starve them.
cdef int BURST_ARRIVALS = 150  # Between searches for a burst.
cdef int MOST_STEPS = 8  # In one operation. With one survey, this bounds the ids that it gives out.


@cython.final
cdef class Reshaper:
    def __cinit__(self, Seating seating not None):
        self.tree, self.ledger, self.latest = seating.tree, Ledger(seating.tree), Ints()
        sample = Sample(self.ledger)
        self.sweeper = Sweeper(seating, self.ledger)
        self.likeness = Likeness(sample)
        self.grouping = Grouping(self.likeness)
        self.merger = Merger(Bisection(sample))
        self.splitter = Splitter(self.merger, self.likeness, self.sweeper)

    cdef int advance(self, int operations) except -1 nogil:
        cdef double haste = self.schedule.haste, pace = 1 + HASTE_OPERATIONS * haste
        cdef double credits = min(max(YOUNG / self.tree.members.size, pace), MOST_CREDITS)
        cdef int _
        for _ in range(<int>(HASTE_VISITS * haste)):
            self.sweeper.seating.resample(self.tree.pick_any())
        self.schedule.since_survey += operations
        self.ledger.pass_time(<int>(operations * pace))
        self.ledger.earn(<int64_t>(operations * credits * CREDIT))
        if self.ledger.accounts.credit <= 0:
            return 0
        cdef double start = thread_seconds()
        for _ in range(MOST_STEPS):
            if self.ledger.accounts.credit <= 0 or not self.step():
                break
        self.seconds += thread_seconds() - start
        return 0

    cdef bint step(self) except -1 nogil:
        """Says whether there was anything to do."""
        if self.sweeper.progress.phase != IDLE:
            self.sweeper.advance()
            return True
        cdef int surplus = leaf_count(self.tree) - self.ceiling()
        cdef int unpriced = self.merger.unpriced(), cheapest = self.merger.cheapest(0)
        cdef int changed = self.splitter.most_changed()
        cdef double survey_due = 8 + (0 if surplus > 0 else SURVEY_SHARE * self.tree.members.size)
        if unpriced:
            self.merger.price(unpriced)
        elif cheapest and (surplus > 0 or self.may_tidy(cheapest)):
            self.merger.merge(cheapest)
            self.sweeper.start()
        elif changed and self.schedule.looks_owed > 0:
            self.schedule.looks_owed -= 1
            self.splitter.examine(changed, surplus >= 0)
        elif self.schedule.since_survey > survey_due:
            self.schedule.looks_owed = LOOKS if surplus <= 0 else 0
            self.survey()
        elif self.tree.now - self.schedule.last_burst_search > BURST_ARRIVALS:
            self.schedule.looks_owed, self.schedule.last_burst_search = 1, self.tree.now
            self.splitter.gather_burst(surplus >= 0)
        elif changed:
            self.splitter.examine(changed, surplus >= 0)
        else:
            return False
        return True

    cdef bint may_tidy(self, int leaf) noexcept nogil:
        """Whether a merge that nothing forces is both right and affordable."""
        return self.tree.nodes[leaf].merge_cost <= 0 and self.ledger.may_lose_an_id()

    cdef int ceiling(self) noexcept nogil:
        cdef double documents = self.tree.members.size
        cdef double usual = min(LEAVES * power(documents / 1e4, GROWTH), sqrt(documents))
        return <int>min(max(usual * self.tree.granularity, 2), self.tree.max_leaves)

    cdef int survey(self) except -1 nogil:
        self.schedule.since_survey = 0
        self.schedule.haste = min(max(self.drift() - STEADY_DRIFT, 0), 1)
        self.likeness.measure()
        if self.grouping.regroup():
            self.sweeper.start()
        self.merger.pair_off(self.likeness, leaf_count(self.tree) - self.ceiling())
        return 0

    cdef double drift(self) except? -1 nogil:
        """The divergence, in nats, of the latest arrivals' leaves from those of all documents."""
        self.latest.grow(self.tree.node_count)
        cdef int32_t* latest = self.latest.data
        cdef int32_t slot, leaf
        cdef double share, usual, total = 0, drift = 0
        memset(latest, 0, self.tree.node_count * sizeof(int32_t))
        for slot in self.tree.recent[:RECENT]:
            if slot >= 0:
                latest[self.tree.leaves.data[slot]] += 1
                total += 1
        for leaf in leaf_columns(self.tree)[:leaf_count(self.tree)]:
            if latest[leaf]:
                share = latest[leaf] / total
                usual = self.tree.nodes[leaf].documents / <double>self.tree.members.size
                drift += share * log(share / usual)
        return drift

    def save(self):
        yield (<char*>&self.schedule)[:sizeof(Schedule)]
        for part in self.ledger, self.sweeper, self.likeness:
            yield from part.save()

    def load(self, blocks):
        load_struct(&self.schedule, sizeof(Schedule), next(blocks))
        if not (
            0 <= self.schedule.since_survey < 2**40
            and 0 <= self.schedule.last_burst_search <= self.tree.now
            and 0 <= self.schedule.haste <= 1
        ):
            malformed("schedule")
        for part in self.ledger, self.sweeper, self.likeness:
            part.load(blocks)
