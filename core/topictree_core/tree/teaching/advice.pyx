"""Weighs the taught topics against each other, and against the rest of the tree."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, uint16_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, log
from topictree_core.tree.constraints cimport admits, in_made
from topictree_core.tree.scoring cimport Advisor, Scorer
from topictree_core.tree.store cimport ROOT, Node, Store, is_under, lesson_of
from topictree_core.tree.teaching.tuning cimport tuning
from topictree_core.tree.teaching.weights cimport Lesson, Weights, cues_in

cdef double RULED_OUT = 1e4  # Off a margin.
cdef double FIRST_SHARPNESS = 10


cdef inline double as_margin(double nats) noexcept nogil:
    return tuning.tree_weight * tuning.knee * log(1 + nats / tuning.knee)


cdef inline double as_nats(double margin) noexcept nogil:
    return tuning.knee * (exp(margin / (tuning.tree_weight * tuning.knee)) - 1)


@cython.final
cdef class Lessons:
    def __cinit__(self, Store tree not None):
        self.tree, self.weights, self.memory, self.places = tree, Weights(tree), Ints(), Ints()
        self.calibration.sharpness = FIRST_SHARPNESS
        self.hints, self.hinted, self.rejected = Ints(), Ints(), Ints()

    cdef Lesson* hint(self, int index) noexcept nogil:
        return <Lesson*>self.hints.data + index

    cdef Lesson* at(self, int index) noexcept nogil:
        return <Lesson*>self.memory.data + index

    cdef Lesson* of(self, int32_t slot) noexcept nogil:
        if slot >= self.places.size or self.places.data[slot] == 0:
            return NULL
        return self.at(self.places.data[slot] - 1)


@cython.final
cdef class Advice(Advisor):
    def __cinit__(self, Lessons lessons not None):
        self.lessons, self.tree = lessons, lessons.tree
        self.classes = Ints()
        self.pulls, self.bests, self.margins, self.sums = Doubles(), Doubles(), Doubles(), Doubles()

    cdef int measure(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil:
        cdef int column, own, columns = self.tree.node_count
        self.pulls.grow(columns)
        self.bests.grow(columns)
        self.margins.grow(columns)
        self.sums.grow(columns)
        cdef const Node* nodes = self.tree.nodes
        cdef double* pulls = self.pulls.data
        cdef double* bests = self.bests.data
        cdef double best = -INFINITY, temperature = scorer.temperature()
        memset(pulls, 0, columns * sizeof(double))
        cdef const uint16_t* cues = cues_in(self.lessons.weights.cues, slot)
        cues = cues if slot >= 0 else self.cues
        self.lengths = self.lessons.weights.pull(scorer, cues, vector != NULL, pulls)
        bests[ROOT], pulls[ROOT] = -INFINITY, 0
        for column in self.tree.order.data[1:self.tree.order.size]:
            pulls[column] += pulls[nodes[nodes[column].parent].keeper]
            bests[column] = -INFINITY
        self.classes.size = 0
        for column in scorer.ends.data[:scorer.ends.size]:
            own = nodes[column].keeper
            if bests[own] == -INFINITY:
                self.classes.push(own)
            bests[own] = max(bests[own], scorer.scores.data[column])
            best = max(best, bests[own])
        for own in self.classes.data[:self.classes.size]:
            self.margins.data[own] = pulls[own] - as_margin((best - bests[own]) / temperature)
        return 0

    cdef void add_bias(self, Scorer scorer, bint counted, bint taught) noexcept nogil:
        cdef double* margins = self.margins.data
        cdef double bias = -RULED_OUT if self.tree.taught_only else self.lessons.calibration.bias
        cdef int own
        if not self.tree.made_count:
            return
        cdef double weight = tuning.strangeness_weight * self.lessons.calibration.passed_over
        if weight > 0.01:
            bias += weight * self.lessons.weights.strangeness(scorer.terms, counted, taught)
        for own in self.classes.data[:self.classes.size]:
            margins[own] += 0 if in_made(self.tree, own) else bias

    cdef void heed_rejections(self, int32_t slot) noexcept nogil:
        cdef const Lesson* hint
        cdef int index, own
        for index in range(self.lessons.hint_count):
            hint = self.lessons.hint(index)
            if hint.pupil == slot and hint.tag == REJECTED:
                for own in self.classes.data[:self.classes.size]:
                    if is_under(self.tree, own, hint.topic):
                        self.margins.data[own] = self.margins.data[own] - 2 * RULED_OUT

    cdef int best_class(self) noexcept nogil:
        cdef int own, best = self.classes.data[0]
        for own in self.classes.data[:self.classes.size]:
            best = own if self.margins.data[own] > self.margins.data[best] else best
        return best

    cdef int advise(self, Scorer scorer, int32_t slot, const int8_t* vector) except -1 nogil:
        self.idle = not (self.lessons.size or self.tree.made_count)
        if self.idle:
            return 0
        self.measure(scorer, slot, vector)
        cdef double* margins = self.margins.data
        cdef double* scores = scorer.scores.data
        cdef double nats = scorer.temperature() / tuning.tree_weight
        cdef int own, leaf, topic = self.topic if slot < 0 else lesson_of(self.tree, slot)
        self.add_bias(scorer, slot >= 0 or self.seats, topic != ROOT)
        for own in self.classes.data[:self.classes.size if topic != ROOT else 0]:
            margins[own] -= 0 if admits(self.tree, topic, own) else 2 * RULED_OUT
        if 0 <= slot < self.lessons.rejected.size and self.lessons.rejected.data[slot]:
            if topic == ROOT:
                self.heed_rejections(slot)
        for leaf in scorer.ends.data[:scorer.ends.size]:
            own = self.tree.nodes[leaf].keeper
            scores[leaf] += nats * margins[own] - self.bests.data[own]
        return 0

    cdef void weigh(self, Scorer scorer) noexcept nogil:
        """The made classes, and all the others as one, share the probability by their margins.

        Those others then share theirs in the tree's own nats, as if none had been taught.
        """
        if self.idle:
            return
        cdef double* probabilities = scorer.probabilities.data
        cdef double* sums = self.sums.data
        cdef const double* margins = self.margins.data
        cdef double temperature = scorer.temperature(), best = margins[self.best_class()]
        cdef double lead, outside = -INFINITY
        cdef int own, leaf
        memset(sums, 0, self.tree.node_count * sizeof(double))
        for own in self.classes.data[:self.classes.size]:
            outside = outside if in_made(self.tree, own) else max(outside, margins[own])
        for leaf in scorer.ends.data[:scorer.ends.size]:
            own = self.tree.nodes[leaf].keeper
            lead = scorer.scores.data[leaf] / temperature - margins[own] / tuning.tree_weight
            if not in_made(self.tree, own):
                lead, own = lead - as_nats(outside - margins[own]), ROOT
            probabilities[leaf] = exp(lead)
            sums[own] += probabilities[leaf]
        for leaf in scorer.ends.data[:scorer.ends.size]:
            own = self.tree.nodes[leaf].keeper if in_made(self.tree, leaf) else ROOT
            lead = (outside if own == ROOT else margins[own]) - best
            probabilities[leaf] *= exp(self.lessons.calibration.sharpness * lead) / sums[own]
