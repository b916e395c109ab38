"""Gives newcomers a theme of their own before they take over an old one."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints, Longs, prefetch
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.counts cimport Row, count_in
from topictree_core.learner cimport RECENT, Learner
from topictree_core.maths cimport log
from topictree_core.themes.seat cimport Seat, dish_of, dishes_of, serves
from topictree_core.themes.smoothing cimport Smoothing, pseudo_count
from topictree_core.themes.visit cimport Visit

cdef enum:
    WINDOW = 200  # The latest arrivals.


@cython.final
cdef class Offshoots:
    def __init__(self, Visit visit not None):
        self.visit = visit
        self.latest, self.block, self.seen = Ints(), Ints(), Ints()
        self.words, self.tables = Longs(), Longs()
        self.words.grow(visit.franchise.limit)
        self.tables.grow(visit.franchise.limit)

    cdef int part(self, Learner learner, Smoothing smoothing) except -1 nogil:
        cdef double latest_total = self.count_latest(learner)
        cdef double earlier_total = learner.counts.tokens - latest_total
        cdef int64_t latest, earlier
        cdef int dish
        for dish in range(self.visit.franchise.width):
            latest = self.words.data[dish]
            earlier = learner.counts.columns[dish].total - latest
            if (
                self.visit.franchise.ids.data[dish] and earlier
                and self.tables.data[dish] >= FEWEST_TABLES
                and latest * earlier_total > SURGE * earlier * latest_total
            ):
                self.gather_block(learner, dish)
                if self.gain(dish, &smoothing) > log(2) * self.visit.franchise.price:
                    self.move_block(learner, dish, smoothing)
        return 0

    cdef Py_ssize_t count_latest(self, Learner learner) except -1 nogil:
        """Gives their number of words."""
        cdef int64_t* words = self.words.data
        cdef int64_t* tables = self.tables.data
        cdef const Seat* seat
        cdef Py_ssize_t total = 0
        cdef int back, dish, token, length
        cdef int32_t slot
        self.latest.size = 0
        for dish in range(self.visit.franchise.width):
            words[dish] = tables[dish] = 0
        for back in range(min(WINDOW, learner.now)):
            slot = learner.recent[(learner.now - back) % RECENT]
            if slot >= 0:
                self.latest.push(slot)
                seat = <Seat*>learner.seats.data[slot]
                length = document_at(learner.corpus, slot).length
                total += length
                for token in range(length):
                    words[dish_of(seat, token)] += 1
                for dish in dishes_of(seat)[:seat.tables]:
                    tables[dish] += 1
        return total

    cdef int gather_block(self, Learner learner, int dish) except -1 nogil:
        cdef const Document* document
        cdef const Seat* seat
        cdef int32_t slot
        cdef int token
        self.block.size = 0
        for slot in self.latest.data[:self.latest.size]:
            document, seat = document_at(learner.corpus, slot), <Seat*>learner.seats.data[slot]
            if serves(seat, dish):
                for token in range(document.length):
                    if dish_of(seat, token) == dish:
                        self.block.push(tokens_of(document)[token])
        return self.seen.grow(learner.counts.row_capacity)

    cdef double gain(self, int dish, const Smoothing* smoothing) noexcept nogil:
        """How much the log probability of all words would rise, taking the block's out in turn."""
        cdef int32_t* seen = self.seen.data
        cdef const Row* row
        cdef double pseudo, gain = 0, moved = 0, staying = self.visit.counts.columns[dish].total
        cdef int32_t word
        for word in self.block.data[:self.block.size]:
            row = &self.visit.counts.rows[word]
            prefetch(row.entries + row.size // 2)
        for word in self.block.data[:self.block.size]:
            row = &self.visit.counts.rows[word]
            pseudo = pseudo_count(smoothing, row)
            staying -= 1
            gain += log(
                (seen[word] + pseudo) * (staying + smoothing.total)
                / ((moved + smoothing.total) * (count_in(row, dish) - seen[word] - 1 + pseudo))
            )
            seen[word] += 1
            moved += 1
        for word in self.block.data[:self.block.size]:
            seen[word] = 0
        return gain

    cdef int move_block(self, Learner learner, int dish, Smoothing smoothing) except -1 nogil:
        cdef int fresh = self.visit.franchise.spare_dish()
        cdef const Seat* seat
        cdef int32_t slot
        if fresh < 0:
            return 0
        for slot in self.latest.data[:self.latest.size]:
            seat = <Seat*>learner.seats.data[slot]
            if serves(seat, dish):
                self.visit.begin(document_at(learner.corpus, slot), seat, smoothing)
                self.visit.replace_dish(dish, fresh)
                self.visit.end(learner.seats, slot)
        return 0
