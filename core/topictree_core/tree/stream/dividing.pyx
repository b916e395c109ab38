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
from topictree_core.tree.scoring cimport LANES, Scorer, quick_log
from topictree_core.tree.store cimport MAX_TERMS, ROOT, weight_of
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
    FIRST_SIDES = (1 << STARTS) - 1  # Their lanes.

cdef int32_t BITS[LANES]  # A vector cannot be shifted lane by lane on every CPU.
for _lane in range(LANES):
    BITS[_lane] = 1 << _lane


cdef extern from "tree/kernels.h" nogil:
    int widest_kernel
    void fit_terms "WIDEST(fit_terms)"(
        float*, const Term*, int, const float*, const float*, const float*, float
    )
    void count_terms "WIDEST(count_terms)"(
        float* counts, const Term* terms, int size, const float* change
    )
    void project_row "WIDEST(project_row)"(
        float* products, const float* row, int width, const float* sums
    )
    void count_row "WIDEST(count_row)"(
        float* sums, const float* row, int width, const float* change
    )


def use_kernel(int widest):
    """As that of the scoring."""
    global widest_kernel
    widest_kernel = widest


cdef inline int lanes_for(int second_sides) noexcept nogil:
    return second_sides << STARTS | ~second_sides & FIRST_SIDES


@cython.final
cdef class Divider:
    def __cinit__(self, Scorer scorer not None):
        self.tree, self.scorer = scorer.tree, scorer
        self.words, self.numbers, self.rows, self.memory = Ints(), Ints(), Ints(), Ints()
        self.merits, self.positions = Doubles(), Doubles()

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
        """A member's vector, or at -1 the axis."""
        return <float*>self.rows.data + (index + 1) * self.tree.directions.width

    cdef int take(self, int32_t slot) except -1 nogil:
        cdef int i, word, size = self.scorer.terms.size, width = self.tree.directions.width
        reserve(&self.members, &self.member_capacity, self.size + 1, sizeof(Member))
        reserve(&self.terms, &self.term_capacity, self.term_count + size, sizeof(Term))
        self.rows.grow((self.size + 2) * width)
        cdef Member* member = &self.members[self.size]
        member[0] = Member(slot, self.term_count, self.term_count + size, 0, 0, 0, 0, 0, 0, 0)
        member.say, member.present = self.scorer.say, self.scorer.job.scores[self.topic]
        cdef const float* mixtures = self.scorer.job.cells + self.topic * self.scorer.job.width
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
        cdef Side sides[LANES]
        cdef double gain, best = -INFINITY
        cdef int i, start
        self.merits.grow(3 * self.words.size)
        self.positions.grow(self.size)
        for i in range(self.size):
            self.members[i].side, self.members[i].lanes = 1 << TOGETHER, 0
        self.rank_words()
        self.start_from_words()
        self.start_from_ages()
        if self.tree.directions.width:
            self.start_from_direction()
        else:
            self.start_from_axis()
        self.make_room()
        self.improve()
        self.weigh_sides(sides)
        # One child with all of a leaf's documents would gain too.
        cdef double undivided = sides[2 * TOGETHER + 1].gain
        for start in range(STARTS):
            gain = self.merit(sides + 2 * start, fewest, most, one_will_do, undivided)
            if gain > best:
                best, self.best = gain, start
        memcpy(self.sides, sides + 2 * self.best, sizeof(self.sides))
        for i in range(self.size):
            self.members[i].side = self.members[i].lanes >> (STARTS + self.best) & 1
        return best

    cdef int make_room(self) except -1 nogil:
        """With nothing counted. There is room for the words of one more document."""
        cdef Py_ssize_t size = (self.tree.directions.width + self.words.size + MAX_TERMS) * LANES
        self.memory.grow(size + LANES)
        self.sums = <float*>self.memory.data + (-<size_t>self.memory.data) // 4 % LANES
        self.counts = self.sums + self.tree.directions.width * LANES
        memset(self.sums, 0, size * sizeof(float))
        memset(self.documents, 0, sizeof(self.documents))
        memset(self.totals, 0, sizeof(self.totals))
        memset(self.squares, 0, sizeof(self.squares))
        return 0

    cdef double merit(
        self, Side* sides, double fewest, double most, bint one_will_do, double undivided
    ) noexcept nogil:
        cdef double promises[2]
        cdef bint enough[2]
        cdef double least
        cdef int side
        for side in range(2):
            promises[side] = promise(self.tree, sides[side].documents, sides[side].arrivals)
            least = max(fewest / promises[side], min(fewest, FEWEST))
            enough[side] = sides[side].documents >= least
        if one_will_do:
            for side in range(2):
                sides[side].gain *= enough[side] * promises[side]
            return max(sides[0].gain, sides[1].gain)
        if not (enough[0] and enough[1]):
            return -INFINITY
        cdef double gain = sides[0].gain + sides[1].gain - undivided
        cdef const Side* small = &sides[sides[1].documents < sides[0].documents]
        cdef const Side* large = &sides[small == sides]
        if small.documents > most and not is_surge(
            self.tree, small.documents, small.arrivals, large.documents, large.arrivals
        ):
            gain /= tuning.id_price
        return gain * max(promises[0] / promises[1], promises[1] / promises[0])

    cdef int take_sides(self) except -1 nogil:
        cdef int i
        self.make_room()
        self.best = 0
        for i in range(self.size):
            self.project(i)
            self.move(i, 1 << STARTS * self.members[i].side)
        return 0

    cdef int side_for(self) except -1 nogil:
        cdef int32_t word, known = self.words.size
        self.take(-1)
        self.score(self.size - 1)
        self.size, self.term_count = self.size - 1, self.members[self.size - 1].start
        for word in self.words.data[known:self.words.size]:
            self.numbers.data[word] = 0
        self.words.size = known
        return self.scores[STARTS + self.best] > self.scores[self.best]

    cdef inline void project(self, int index) noexcept nogil:
        if self.members[index].vector_weight:
            project_row(self.products, self.row(index), self.tree.directions.width, self.sums)

    cdef void move(self, int index, int lanes) noexcept nogil:
        cdef Member* member = &self.members[index]
        cdef float change[LANES]
        cdef int i
        for i in range(LANES):
            change[i] = (lanes & BITS[i] != 0) - (member.lanes & BITS[i] != 0)
            self.documents[i] += change[i]
            self.totals[i] += change[i] * member.total
        member.lanes = lanes
        count_terms(self.counts, self.terms + member.start, member.stop - member.start, change)
        if member.vector_weight:
            count_row(self.sums, self.row(index), self.tree.directions.width, change)
            for i in range(LANES):
                self.squares[i] += change[i] * (2 * self.products[i] + change[i] * member.square)

    cdef void score(self, int index) noexcept nogil:
        """As a mean, and beyond what the document scores now."""
        cdef Member member = self.members[index]
        cdef float own[LANES]
        cdef float per_count[LANES]
        cdef float fits[LANES]
        cdef float share = tuning.topic_share * (tuning.own_share if self.topic != ROOT else 1)
        cdef float say = (1 - tuning.top_say if self.topic != ROOT else 1) / member.say
        cdef float prior = tuning.side_prior / sqrt(member.say), each = 1.0 / self.size
        cdef float others, strength = self.scorer.strength, alone = -100
        cdef int i, size = member.stop - member.start
        for i in range(LANES):
            own[i] = member.lanes & BITS[i] != 0
            per_count[i] = share / (self.totals[i] - own[i] * member.total + strength)
        fit_terms(fits, self.terms + member.start, size, self.counts, own, per_count, strength)
        self.project(index)
        for i in range(LANES if member.vector_weight else 0):
            fits[i] += member.vector_weight * cosine_with_sum(
                self.products[i], member.square, max(self.squares[i], 0), <int>self.documents[i],
                own[i] != 0,
            )
        for i in range(LANES):
            others = self.documents[i] - own[i]
            fits[i] = (fits[i] - member.present) * say + prior * quick_log(others * each)
            self.scores[i] = fits[i] if others else alone

    cdef void improve(self) noexcept nogil:
        cdef int i, start, lanes, second_sides, _
        cdef bint moved = True
        for i in range(self.size):
            self.project(i)
            self.move(i, lanes_for(self.members[i].side))
        for _ in range(PASSES):
            moved = False
            for i in range(self.size):
                self.score(i)
                second_sides = 0
                for start in range(STARTS):
                    second_sides |= (self.scores[STARTS + start] > self.scores[start]) << start
                lanes = lanes_for(second_sides)
                if lanes != self.members[i].lanes:
                    self.move(i, lanes)
                    moved = True
            if not moved:
                return

    cdef void weigh_sides(self, Side* sides) noexcept nogil:
        cdef const Member* member
        cdef Side* side
        cdef int i, start, second
        memset(sides, 0, LANES * sizeof(Side))
        for i in range(self.size):
            self.score(i)
            member = &self.members[i]
            for start in range(STARTS):
                second = member.lanes >> (STARTS + start) & 1
                side = &sides[2 * start + second]
                side.documents += 1
                side.gain += self.scores[second * STARTS + start]
                side.arrivals += self.tree.corpus.sequences.data[member.slot]

    cdef void rank_words(self) noexcept nogil:
        """By how particular each is to the sample, if enough have it and yet not most."""
        cdef double* merits = self.merits.data
        cdef double* holders = merits + self.words.size
        cdef double* rarities = holders + self.words.size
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

    cdef void start_from_words(self) noexcept nogil:
        """Those that have one of the best words, against the rest."""
        cdef double* merits = self.merits.data
        cdef int32_t words[BY_AXIS]
        cdef Member* member
        cdef int at, start, word
        for start in range(<int>BY_AXIS):
            word = 0
            for at in range(self.words.size):
                word = at if merits[at] > merits[word] else word
            words[start] = word if self.words.size and merits[word] else -1
            if words[start] >= 0:
                merits[word] = 0
        for member in self.members[:self.size]:
            for at in range(member.start, member.stop):
                for start in range(<int>BY_AXIS):
                    member.side |= (self.terms[at].word == words[start]) << start

    cdef void start_from_ages(self) noexcept nogil:
        """The recent ones, and those that would be a surge beside the whole."""
        cdef const int64_t* sequences = self.tree.corpus.sequences.data
        cdef double arrivals = 0
        cdef Member* member
        for member in self.members[:self.size]:
            arrivals += sequences[member.slot]
        for member in self.members[:self.size]:
            member.side |= is_recent(self.tree, sequences[member.slot]) << BY_RECENCY
            if is_surge(self.tree, 1, sequences[member.slot], self.size, arrivals):
                member.side |= 1 << BY_SURGE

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
            self.members[i].side |= (positions[i] > 0) << BY_AXIS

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
                row, pull = self.row(i), (positions[i] - mean) / self.size
                for at in range(width):
                    axis[at] += pull * row[at]
        for i in range(self.size):
            self.members[i].side |= (positions[i] > mean) << BY_AXIS
