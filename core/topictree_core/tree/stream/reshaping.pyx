"""Decides how much reshaping an operation pays for, and what comes next."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from topictree_core.buffers cimport Ints, malformed
from topictree_core.learner cimport RECENT, thread_seconds
from topictree_core.maths cimport log
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.state cimport leaf_columns, leaf_count, spare_leaves
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.merging cimport Merger
from topictree_core.tree.stream.regrouping cimport Regrouper
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.stream.similarity cimport Similarity
from topictree_core.tree.stream.splitting cimport Splitter
from topictree_core.tree.stream.sweeping cimport IDLE, Sweeper
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section

cdef int MOST_STEPS = 8  # In one operation, of which only the last may give out ids.


@cython.final
cdef class Reshaper:
    def __cinit__(self, Seating seating not None):
        self.tree, self.budget, self.latest = seating.tree, Budget(seating.tree), Ints()
        sample = Sample(self.budget)
        self.sweeper = Sweeper(seating, self.budget)
        self.similarity = Similarity(sample)
        self.regrouper = Regrouper(self.similarity)
        self.merger = Merger(Bisection(sample))
        self.splitter = Splitter(self.merger, self.similarity, self.sweeper)

    cdef int advance(self, int operations) except -1 nogil:
        cdef double smallness = tuning.small_collection / self.tree.members.size
        cdef double pace = 1 + (tuning.most_work_factor - 1) * self.schedule.turmoil
        cdef double credits = min(max(smallness, pace), tuning.most_work_factor)
        cdef int _
        self.schedule.since_survey += operations
        self.budget.pass_time(operations)
        self.budget.earn(<int64_t>(operations * credits * tuning.work))
        if self.budget.accounts.credit <= 0:
            return 0
        cdef double start = thread_seconds()
        cdef int64_t next_id = self.tree.next_id
        for _ in range(MOST_STEPS):
            if self.budget.accounts.credit <= 0 or self.tree.next_id != next_id or not self.step():
                break
        self.seconds += thread_seconds() - start
        return 0

    cdef bint step(self) except -1 nogil:
        """Says whether there was anything to do."""
        if self.sweeper.progress.phase != IDLE:
            self.sweeper.advance()
            return True
        cdef bint crowded = spare_leaves(self.tree) < 0
        cdef int unpriced = self.merger.unpriced(), changed = self.splitter.most_changed()
        cdef int spare = self.merger.cheapest(0) if crowded else self.merger.needless()
        cdef double survey_due = 8 + (not crowded) * tuning.survey_share * self.tree.members.size
        cdef bint surveying = self.schedule.since_survey > survey_due
        if self.tree.now - self.schedule.last_burst_search > tuning.burst_interval:
            self.schedule.last_burst_search = self.tree.now
            if self.splitter.gather_burst():
                self.survey()
        elif unpriced:
            self.merger.price(unpriced)
        elif spare:
            self.merger.merge(spare)
            self.sweeper.start()
        elif changed and (self.schedule.examinations_due > 0 or not surveying):
            self.schedule.examinations_due = max(self.schedule.examinations_due - 1, 0)
            if self.splitter.examine(changed):
                self.survey()
        elif surveying:
            self.schedule.examinations_due = 0 if crowded else tuning.examinations
            self.survey()
        else:
            return False
        return True

    cdef int survey(self) except -1 nogil:
        self.schedule.since_survey = 0
        self.schedule.turmoil = min(max(self.drift() - tuning.steady_drift, 0), 1)
        self.sweeper.seating.turmoil = self.schedule.turmoil
        self.similarity.measure()
        if self.regrouper.regroup():
            self.sweeper.start()
        self.merger.pair_off(self.similarity)
        if self.tree.depths.vary:
            self.similarity.kinship.find_wordless()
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
        yield Section("tree.schedule", self.schedule)
        for part in self.budget, self.sweeper, self.similarity:
            yield from part.save()

    def load(self, sections):
        self.schedule = sections.get("tree.schedule").fill(self.schedule)
        if not (
            0 <= self.schedule.since_survey < 2**40
            and 0 <= self.schedule.last_burst_search <= self.tree.now
            and 0 <= self.schedule.turmoil <= 1
        ):
            malformed("schedule")
        self.sweeper.seating.turmoil = self.schedule.turmoil
        for part in self.budget, self.sweeper, self.similarity:
            part.load(sections)
