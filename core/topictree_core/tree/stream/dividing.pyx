"""Looks for two subjects in a sample of documents, and says what each would gain by itself."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Doubles, Ints, reserve
from topictree_core.maths cimport log
from topictree_core.random cimport below, uniform
from topictree_core.tree.directions cimport cosine_with_sum, dot
from topictree_core.tree.scoring cimport Scorer, quick_log
from topictree_core.tree.store cimport ROOT, weight_of
from topictree_core.tree.stream.ages cimport FEWEST, is_recent, is_surge, promise
from topictree_core.tree.tuning cimport tuning

cdef enum Start:  # Those before the first are by words.
    BY_AXIS = 4
    BY_SURGE
    BY_RECENCY
    TOGETHER

cdef enum:
    PASSES = 3
    POWER_ITERATIONS = 10
    NO_SIDE = -1


@cython.final
cdef class Divider:
    def __cinit__(self, Scorer scorer not None):
        self.tree, self.scorer = scorer.tree, scorer
        self.words, self.numbers, self.rows = Ints(), Ints(), Ints()
        self.counts, self.merits, self.positions = Doubles(), Doubles(), Doubles()

    def __dealloc__(self):
        free(self.members)
        free(self.terms)

    cdef int begin(self, int topic) except -1 nogil:
        cdef int32_t word
        for word in self.words.data[:self.words.size]:
            self.numbers.data[word] = 0
        self.topic = topic
        self.size = self.term_count = self.words.size = 0
        return self.numbers.grow(self.tree.counts.row_capacity)

    cdef inline float* row(self, int index) noexcept nogil:
        """A member's vector, or at -2 and -1 the sides' sums."""
        return <float*>self.rows.data + (index + 2) * self.tree.directions.width

    cdef int take(self, int32_t slot) except -1 nogil:
        cdef int i, word, size = self.scorer.terms.size, width = self.tree.directions.width
        reserve(&self.members, &self.member_capacity, self.size + 1, sizeof(Member))
        reserve(&self.terms, &self.term_capacity, self.term_count + size, sizeof(Term))
        self.rows.grow((self.size + 3) * width)
        cdef Member* member = &self.members[self.size]
        member[0] = Member(slot, self.term_count, self.term_count + size, NO_SIDE, 0, 0, 0, 0, 0, 0)
        member.say, member.present = self.scorer.say, self.scorer.job.scores[self.topic]
        cdef const float* mixtures = self.scorer.job.mixtures + self.topic * self.scorer.job.width
        cdef float share = tuning.own_share if self.topic != ROOT else 1
        for i in range(size):
            word = self.scorer.terms.data[i]
            if not self.numbers.data[word]:
                self.words.push(word)
                self.numbers.data[word] = self.words.size
            self.terms[member.start + i] = Term(
                self.numbers.data[word] - 1, weight_of(self.tree, self.scorer.document, i),
                self.scorer.job.weight[i], self.scorer.job.rarity[i],
                (1 - share) * mixtures[i] + share * (1 - tuning.topic_share),
            )
            member.total += self.terms[member.start + i].count
        memset(self.row(self.size), 0, width * sizeof(float))
        if self.scorer.vector_weight:
            memcpy(self.row(self.size), self.scorer.row.data, width * sizeof(float))
            member.square = dot(self.row(self.size), self.row(self.size), width)
            member.vector_weight = self.scorer.vector_weight
            member.vector_weight *= tuning.vector_own if self.topic != ROOT else 1
            member.present += member.vector_weight * self.scorer.cosines.data[self.topic]
        self.size, self.term_count = self.size + 1, member.stop
        return 0

    cdef double search(self, double fewest, double most, bint one_will_do) except? -1 nogil:
        cdef Side best_sides[2]
        cdef double gain, undivided = 0, best = -INFINITY
        cdef int number, i
        self.counts.grow(2 * self.words.size)
        self.merits.grow(2 * self.words.size)
        self.positions.grow(self.size)
        if not one_will_do:  # One child with all of a leaf's documents would gain too.
            self.start(TOGETHER)
            self.recount()
            self.weigh_sides()
            undivided = self.sides[1].gain
        self.rank_words()
        for number in range(TOGETHER + one_will_do):
            if not self.start(number):
                continue
            self.improve()
            gain = self.merit(fewest, most, one_will_do, undivided)
            if gain > best:
                best = gain
                memcpy(best_sides, self.sides, sizeof(best_sides))
                for i in range(self.size):
                    self.members[i].best_side = self.members[i].side
        if best > -INFINITY:
            for i in range(self.size):
                self.members[i].side = self.members[i].best_side
            self.recount()
            memcpy(self.sides, best_sides, sizeof(best_sides))
        return best

    cdef bint start(self, int number) noexcept nogil:
        cdef int i
        if number < BY_AXIS:
            return self.start_from_word()
        if number == TOGETHER:
            for i in range(self.size):
                self.members[i].side = 1
        elif number != BY_AXIS:
            self.start_from_age(number == BY_RECENCY)
        elif self.tree.directions.width:
            self.start_from_direction()
        else:
            self.start_from_axis()
        return True

    cdef double merit(
        self, double fewest, double most, bint one_will_do, double undivided
    ) noexcept nogil:
        cdef Side* sides = self.sides
        cdef double promises[2]
        cdef bint enough[2]
        cdef double least
        cdef int side
        for side in range(2):
            promises[side] = promise(self.tree, sides[side].documents, sides[side].arrivals)
            least = max(fewest / promises[side], min(fewest, FEWEST))
            enough[side] = sides[side].documents >= least
        if not (one_will_do or enough[0] and enough[1]):
            return -INFINITY
        self.weigh_sides()
        if one_will_do:
            for side in range(2):
                sides[side].gain *= enough[side] * promises[side]
            return max(sides[0].gain, sides[1].gain)
        cdef double gain = sides[0].gain + sides[1].gain - undivided
        side = sides[1].documents < sides[0].documents
        if sides[side].documents > most and not self.came_later(side):
            gain /= tuning.id_price
        return gain * max(promises[0] / promises[1], promises[1] / promises[0])

    cdef bint came_later(self, int side) noexcept nogil:
        cdef const Side* own = &self.sides[side]
        cdef const Side* other = &self.sides[1 - side]
        return is_surge(self.tree, own.documents, own.arrivals, other.documents, other.arrivals)

    cdef int side_for(self) except -1 nogil:
        self.take(-1)
        self.counts.grow(2 * self.words.size)
        self.size, self.term_count = self.size - 1, self.members[self.size - 1].start
        return self.score(self.size, 1) > self.score(self.size, 0)

    cdef void count(self, int index, int change) noexcept nogil:
        cdef const Member* member = &self.members[index]
        cdef Side* side = &self.sides[member.side]
        cdef double* counts = self.counts.data + member.side
        cdef float* total = self.row(member.side - 2)
        cdef const float* row = self.row(index)
        cdef int i
        for i in range(member.start, member.stop):
            counts[2 * self.terms[i].word] += change * self.terms[i].count
        for i in range(self.tree.directions.width):
            total[i] += change * row[i]
        side.documents += change
        side.total += change * member.total
        side.arrivals += change * self.tree.corpus.sequences.data[member.slot]
        side.square = -1

    cdef void recount(self) noexcept nogil:
        cdef int i
        memset(self.sides, 0, sizeof(self.sides))
        memset(self.counts.data, 0, self.counts.size * sizeof(double))
        memset(self.rows.data, 0, 2 * self.tree.directions.width * sizeof(float))
        for i in range(self.size):
            self.count(i, 1)

    cdef double score(self, int index, int which) noexcept nogil:
        """As a mean, and beyond what the document scores now."""
        cdef const Member* member = &self.members[index]
        cdef Side* side = &self.sides[which]
        cdef const double* counts = self.counts.data + which
        cdef const Term* term
        cdef bint own = member.side == which
        cdef float share = tuning.topic_share * (tuning.own_share if self.topic != ROOT else 1)
        cdef float per_count = share / (side.total - own * member.total + self.scorer.strength)
        cdef float unseen = per_count * self.scorer.strength, fit = 0, count
        cdef int width = self.tree.directions.width
        if side.documents == own:
            return -100
        for term in self.terms[member.start:member.stop]:
            count = counts[2 * term.word] - own * term.count
            fit += term.weight * quick_log(term.carried + unseen + per_count * count * term.rarity)
        if member.vector_weight:
            if side.square < 0:
                side.square = dot(self.row(which - 2), self.row(which - 2), width)
            fit += member.vector_weight * cosine_with_sum(
                dot(self.row(index), self.row(which - 2), width), member.square, side.square,
                side.documents, own,
            )
        fit = (fit - member.present) * (1 - tuning.top_say if self.topic != ROOT else 1)
        cdef float prior = tuning.side_prior * quick_log((side.documents - own) / <float>self.size)
        return (fit + prior * sqrt(member.say)) / member.say

    cdef void improve(self) noexcept nogil:
        cdef int i, _, moved
        self.recount()
        for _ in range(PASSES):
            moved = 0
            for i in range(self.size):
                if (self.score(i, 1) > self.score(i, 0)) != self.members[i].side:
                    self.count(i, -1)
                    self.members[i].side = 1 - self.members[i].side
                    self.count(i, 1)
                    moved += 1
            if not moved:
                return

    cdef void weigh_sides(self) noexcept nogil:
        cdef int i
        for i in range(self.size):
            self.sides[self.members[i].side].gain += self.score(i, self.members[i].side)

    cdef void rank_words(self) noexcept nogil:
        """By how particular each is to the sample, if enough have it and yet not most."""
        cdef double* merits = self.merits.data
        cdef double* holders = merits + self.words.size
        cdef double* rarities = self.counts.data
        cdef double total = 0
        cdef const Term* term
        cdef int word
        memset(merits, 0, 2 * self.words.size * sizeof(double))
        for term in self.terms[:self.term_count]:
            merits[term.word] += term.count
            holders[term.word] += 1
            rarities[term.word], total = term.rarity, total + term.count
        for word in range(self.words.size):
            if 3 <= holders[word] < 0.6 * self.size:
                merits[word] *= log(1 + merits[word] / total * rarities[word])
            else:
                merits[word] = 0

    cdef bint start_from_word(self) noexcept nogil:
        """Those that have the best word that is left, against the rest."""
        cdef int i, at, word = 0
        for i in range(self.words.size):
            word = i if self.merits.data[i] > self.merits.data[word] else word
        if not (self.words.size and self.merits.data[word]):
            return False
        self.merits.data[word] = 0
        for i in range(self.size):
            self.members[i].side = 0
            for at in range(self.members[i].start, self.members[i].stop):
                self.members[i].side |= self.terms[at].word == word
        return True

    cdef void start_from_age(self, bint recent) noexcept nogil:
        """The recent ones, or else those that would be a surge beside the whole."""
        cdef const int64_t* sequences = self.tree.corpus.sequences.data
        cdef double arrivals = 0
        cdef Member* member
        for member in self.members[:self.size]:
            arrivals += sequences[member.slot]
        for member in self.members[:self.size]:
            if recent:
                member.side = is_recent(self.tree, sequences[member.slot])
            else:
                member.side = is_surge(self.tree, 1, sequences[member.slot], self.size, arrivals)

    cdef void start_from_axis(self) noexcept nogil:
        """The sign of the first axis of a correspondence analysis, which parts broad classes."""
        cdef double* loadings = self.merits.data
        cdef const double* holders = loadings + self.words.size
        cdef double* positions = self.positions.data
        cdef double mean, total, damping = (self.term_count + 1.0) / self.size
        cdef const Member* member
        cdef int i, at, _
        for i in range(self.size):
            positions[i] = uniform(&self.tree.random) - 0.5
        for _ in range(POWER_ITERATIONS):
            memset(loadings, 0, self.words.size * sizeof(double))
            mean = 0
            for i in range(self.size):
                mean += positions[i] * (self.members[i].stop - self.members[i].start)
            for i in range(self.size):
                total = positions[i] - mean / (self.term_count + 1)
                for at in range(self.members[i].start, self.members[i].stop):
                    loadings[self.terms[at].word] += total
            for at in range(self.words.size):  # Damped, so that a few rare words make no axis.
                loadings[at] /= holders[at] + 6
            for i in range(self.size):
                member, total = &self.members[i], 0
                for at in range(member.start, member.stop):
                    total += loadings[self.terms[at].word]
                positions[i] = total / (member.stop - member.start + damping)
        for i in range(self.size):
            self.members[i].side = positions[i] > 0

    cdef void start_from_direction(self) noexcept nogil:
        """The same for vectors: from one document's, by power iteration on the signs."""
        cdef float* axis = self.row(-1)
        cdef double* positions = self.positions.data
        cdef int i, at, _, width = self.tree.directions.width
        cdef float pull
        cdef double mean
        cdef const float* row
        memcpy(axis, self.row(below(&self.tree.random, self.size)), width * sizeof(float))
        for _ in range(POWER_ITERATIONS // 2):
            mean = 0
            for i in range(self.size):
                positions[i] = dot(self.row(i), axis, width)
                mean += positions[i] / self.size
            memset(axis, 0, width * sizeof(float))
            for i in range(self.size):
                self.members[i].side = positions[i] > mean
                row, pull = self.row(i), (positions[i] - mean) / self.size
                for at in range(width):
                    axis[at] += pull * row[at]
