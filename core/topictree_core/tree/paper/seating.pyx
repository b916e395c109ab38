"""The moves of the preset `paper`: Blei, Griffiths, Jordan and Tenenbaum (2003), section 4."""

cimport cython
from libc.stdint cimport int32_t, uint8_t

from topictree_core.learner cimport RECENT
from topictree_core.maths cimport log
from topictree_core.random cimport below, uniform
from topictree_core.tree.paper.choice cimport Choice
from topictree_core.tree.paper.gibbs cimport FixedLevels
from topictree_core.tree.paper.proposal cimport SummedLevels
from topictree_core.tree.paper.visit cimport Visit
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.seating cimport Seating
from topictree_core.tree.store cimport NOWHERE, ROOT

cdef enum:
    # With the arrival, that is 9 new paths of 5 ids at most: within IDS_PER_OPERATION.
    RECENT_VISITS = 2
    OLDER_VISITS = 6
    VISITS_PER_JUMP = 8

# A proposal that is flatter than the posterior is seldom trapped by its own errors.
cdef double JUMP_SHARPNESS = 0.5


@cython.final
cdef class PaperSeating(Seating):
    def __init__(self, Scorer scorer not None):
        super().__init__(scorer)
        self.visit = Visit(scorer.tree)
        self.choice = Choice(self.visit)
        self.fixed, self.summed = FixedLevels(self.visit), SummedLevels(self.visit)

    cdef int seat(self, int32_t slot) except -1 nogil:
        """Where the chain starts is free, so this draws from the proposal and tests nothing."""
        self.visit.begin(slot)
        return self.seat_on(self.choice.draw(self.summed, 1))

    cdef int resample(self, int32_t slot) except -1 nogil:
        self.visit.begin(slot)
        self.visit.view(self.visit.home)
        # Only the Gibbs step takes a document off a leaf that is over the limit.
        cdef bint crowded = self.choice.count_ends(0) > self.tree.max_leaves
        if not self.holds_a_name(self.visit.end):
            if crowded and self.tree.uneven:  # The paths that are left may be too short.
                self.seat(slot)
            elif crowded or below(&self.tree.random, VISITS_PER_JUMP):
                self.step_path()
            else:
                self.jump()
        return self.visit.step_levels()

    cdef bint holds_a_name(self, int column) noexcept nogil:
        while column != ROOT and self.tree.nodes[column].documents == 1:
            if self.tree.is_named(column):
                return True
            column = self.tree.nodes[column].parent
        return False

    cdef int revisit(self) except -1 nogil:
        cdef int _
        for _ in range(RECENT_VISITS):
            self.resample(self.tree.pick_recent(RECENT))
        for _ in range(OLDER_VISITS):
            self.resample(self.tree.pick_next())
        return 0

    cdef int step_path(self) except -1 nogil:
        cdef int name = self.choice.draw(self.fixed, 1)
        return self.move(name, NULL) if name != self.visit.home else 0

    cdef int jump(self) except -1 nogil:
        cdef int name = self.choice.draw(self.summed, JUMP_SHARPNESS), home = self.visit.home
        if name == home:
            return 0
        cdef double prior_gain = self.choice.log_prior(name) - self.choice.log_prior(home)
        cdef double fit_gain = self.summed.fit(name) - self.summed.fit(home)
        cdef double gain = prior_gain - JUMP_SHARPNESS * (prior_gain + fit_gain)
        gain -= self.visit.replay_levels()
        self.visit.view(name)
        gain += self.visit.draw_levels()
        if log(uniform(&self.tree.random)) < gain:
            return self.move(name, <uint8_t*>self.visit.drawn.data)
        self.visit.view(home)
        return 0

    cdef int seat_on(self, int name) except -1 nogil:
        self.visit.view(name)
        self.visit.draw_levels()
        return self.move(name, <uint8_t*>self.visit.drawn.data)

    cdef int move(self, int name, const uint8_t* levels) except -1 nogil:
        cdef int column = name % self.tree.node_count, short = name // self.tree.node_count
        cdef int before = self.visit.end
        column = self.tree.open_path(column, self.tree.depth - 1 - short)
        self.tree.place(self.visit.slot, column, levels)
        if before != NOWHERE:  # The id of a topic that is left empty follows its last document.
            self.tree.prune(before, column if column != ROOT else NOWHERE)
        self.visit.begin(self.visit.slot)
        self.visit.view(self.visit.home)
        return 0
