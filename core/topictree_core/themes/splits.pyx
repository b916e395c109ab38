"""Splits a theme in two, and merges two."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, qsort

from topictree_core.buffers cimport Ints, blob_length, reserve
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.learner cimport MERGED, Learner
from topictree_core.maths cimport log
from topictree_core.random cimport below, uniform
from topictree_core.themes.franchise cimport Franchise, SourceTable
from topictree_core.themes.halves cimport Halves
from topictree_core.themes.offshoots cimport FEWEST_TABLES, SURGE
from topictree_core.themes.seat cimport Seat, dishes_of, table_of
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.visit cimport Visit

cdef enum:
    SCANS = 5  # That sort the groups before a split is judged.
    # Latecomers are looked for in a sample of about so many documents, and words of the theme.
    MOST_DOCUMENTS = 100_000
    MOST_WORDS = 200_000
    DEVIATIONS = 2
    DOCUMENT_WORK = 10
    TOKEN_WORK = 100


cdef int by_source_and_age(const void* one, const void* other) noexcept nogil:
    cdef const Found* a = <const Found*>one
    cdef const Found* b = <const Found*>other
    if a.source != b.source:
        return a.source - b.source
    if a.source_table != b.source_table:
        return a.source_table - b.source_table
    if a.sequence != b.sequence:
        return -1 if a.sequence < b.sequence else 1
    return a.table - b.table


cdef inline SourceTable* tables_of(Franchise franchise, int source) noexcept nogil:
    return <SourceTable*>franchise.sources.data[source]


cdef bint is_free(Learner learner, Franchise franchise, int dish) noexcept nogil:
    """Whether no person has named its theme or merged it."""
    cdef int64_t id
    for id in franchise.ids.data[:franchise.width]:
        if id == ~dish:
            return False
    return franchise.ids.data[dish] >= 0 and not learner.is_named(dish)


cdef int count_on(Halves halves, int side, int start, int stop) noexcept nogil:
    cdef int group, count = 0
    for group in range(start, stop):
        count += halves.sides.data[group] == side
    return count


cdef int draw_group(Learner learner, Halves halves, int side) noexcept nogil:
    cdef int group = -1, left = below(&learner.random, halves.groups[side])
    while left >= 0:
        group += 1
        left -= halves.sides.data[group] == side
    return group


cdef inline double log_choices(Splits splits) noexcept nogil:
    """How much likelier a merge is to pick these anchors than the split that undoes it."""
    cdef const int64_t* groups = splits.halves.groups
    return log((groups[0] + groups[1] - 1.0) / (splits.franchise.top_total - groups[0]))


@cython.final
cdef class Splits:
    def __init__(self, Visit visit not None):
        self.visit, self.franchise = visit, visit.franchise
        self.halves, self.present = Halves(visit.counts), Ints()

    def __dealloc__(self):
        free(self.found)

    # The exact moves. The first anchor is any customer of the top. The second is another with the
    # same dish for a split, and one with another dish for a merge.

    cdef int split_or_merge(self, Learner learner, Smoothing s) except -1 nogil:
        cdef int second, dish = self.draw_dish(learner, -1)
        self.work = 0
        if not is_free(learner, self.franchise, dish):
            return 0
        if below(&learner.random, 2):
            return self.split(learner, s, dish)
        if self.franchise.dishes > 1:
            second = self.draw_dish(learner, dish)
            if is_free(learner, self.franchise, second):
                self.merge(learner, s, dish, second)
        return 0

    cdef int split(self, Learner learner, Smoothing s, int dish) except -1 nogil:
        cdef int groups = <int>self.franchise.top.data[dish], fresh = self.franchise.spare_dish()
        if groups < 2 or fresh < 0:
            return 0
        self.find(learner, dish, -1, 1)
        self.seat_at_sources(learner)
        self.gather(learner, s, -1)
        cdef int first = below(&learner.random, groups)
        self.launch(learner, first, (first + 1 + below(&learner.random, groups - 1)) % groups)
        cdef double proposal = self.halves.scan(&learner.random, NULL)
        cdef double gain = self.halves.gain(self.franchise.concentrations.gamma)
        if log(uniform(&learner.random)) < gain - proposal + log_choices(self):
            self.move_side(learner, self.halves.totals[1] <= self.halves.totals[0], fresh)
        return 0

    cdef int merge(self, Learner learner, Smoothing s, int dish, int second) except -1 nogil:
        self.find(learner, dish, second, 1)
        self.seat_at_sources(learner)
        self.gather(learner, s, second)
        cdef double needed = (
            log(uniform(&learner.random)) + log_choices(self)
            + self.halves.gain(self.franchise.concentrations.gamma)
        )
        if needed >= 0:  # Most end here, since no proposal has a probability above 1.
            return 0
        cdef int first = draw_group(learner, self.halves, 0)
        self.launch(learner, first, draw_group(learner, self.halves, 1))
        if self.halves.scan(&learner.random, self.present.data) <= needed:
            return 0
        # The side that has an id stays or, if both or neither have one, the larger.
        cdef int64_t* ids = self.franchise.ids.data
        cdef int side = self.halves.totals[1] <= self.halves.totals[0]
        if (ids[dish] > 0) != (ids[second] > 0):
            side = ids[dish] > 0
        cdef int gone = second if side else dish, kept = dish if side else second
        if ids[gone]:
            learner.emit(MERGED, ids[gone], ids[kept])
            ids[gone] = 0
        self.move_side(learner, side, kept)
        self.visit.words[gone] = self.visit.pull[gone] = 0  # It refreshes only dishes in use.
        return 0

    cdef int draw_dish(self, Learner learner, int other) noexcept nogil:
        """That of any customer of the top who does not have the `other`."""
        cdef const double* top = self.franchise.top.data
        cdef double left = self.franchise.top_total - (top[other] if other >= 0 else 0)
        left = below(&learner.random, <int>left)
        cdef int dish = -1
        while left >= 0:
            dish += 1
            left -= top[dish] if dish != other else 0
        return dish

    cdef void launch(self, Learner learner, int first, int second) noexcept nogil:
        """Sorts the groups in a way that does not depend on the sides that they had."""
        cdef int group
        self.halves.anchors[0], self.halves.anchors[1] = first, second
        for group in range(self.halves.sides.size):
            self.halves.put(group, below(&learner.random, 2))
        self.halves.put(first, 0)
        self.halves.put(second, 1)
        for _ in range(SCANS):
            self.halves.scan(&learner.random, NULL)

    # The move of the default preset

    cdef int part_latecomers(self, Learner learner, Smoothing s, int dish) except -1 nogil:
        cdef int group, fresh = self.franchise.spare_dish()
        cdef int stride = 1 + max(
            learner.members.size // MOST_DOCUMENTS, learner.counts.columns[dish].total // MOST_WORDS
        )
        self.find(learner, dish, -1, stride)
        cdef int groups = self.found_size, quarter = groups // 4
        if quarter < FEWEST_TABLES or fresh < 0:
            return 0
        self.gather(learner, s, -1)
        self.halves.anchors[0], self.halves.anchors[1] = 0, groups - 1
        for group in range(groups - quarter, groups):
            self.halves.put(group, 1)
        for _ in range(SCANS - 1):
            self.halves.scan(&learner.random, NULL)
        cdef double proposal = self.halves.scan(&learner.random, NULL)
        cdef int64_t late = count_on(self.halves, 1, groups - quarter, groups)
        cdef int64_t early = count_on(self.halves, 1, 0, quarter)
        # They must be a minority of its earliest tables, and their odds must have risen since,
        # by more than chance.
        if not (
            2 * early < quarter and late * (quarter - early) > SURGE * early * (quarter - late)
            and (late - early) * (late - early) > DEVIATIONS * DEVIATIONS * (late + early)
        ):
            return 0
        cdef double gain = self.halves.gain(self.franchise.concentrations.gamma)
        if gain - proposal > log(2) * self.franchise.price:
            self.move_side(learner, 1, fresh)
        return 0

    # From the seats to groups, and back

    cdef int find(self, Learner learner, int dish, int second, int stride) except -1 nogil:
        cdef const Seat* seat
        cdef int table, served
        cdef int32_t slot
        cdef Py_ssize_t at = below(&learner.random, stride)
        self.found_size, self.work = 0, DOCUMENT_WORK * learner.members.size // stride
        while at < learner.members.size:
            slot = learner.members.data[at]
            seat = <Seat*>learner.seats.data[slot]
            for table in range(seat.tables):
                served = dishes_of(seat)[table]
                if served == dish or served == second:
                    reserve(&self.found, &self.found_capacity, self.found_size + 1, sizeof(Found))
                    self.found[self.found_size] = Found(
                        slot, table, served, 0, 0, learner.corpus.sequences.data[slot], 0
                    )
                    self.found_size += 1
            at += stride
        return 0

    cdef int seat_at_sources(self, Learner learner) except -1 nogil:
        """No customer of a source records its table, so every way of seating them is as likely."""
        cdef Found* found = self.found
        cdef const SourceTable* tables
        cdef int at, other, table, start = 0, stop, source, dish
        for at in range(self.found_size):
            found[at].source = document_at(learner.corpus, found[at].slot).source
            found[at].source_table = found[at].dish if found[at].source else 0
        qsort(found, self.found_size, sizeof(Found), by_source_and_age)
        while start < self.found_size:
            source, dish, stop = found[start].source, found[start].dish, start
            if source == 0:
                start += 1
                continue
            tables = tables_of(self.franchise, source)
            for table in range(blob_length(tables) // <int>sizeof(SourceTable)):
                for _ in range(tables[table].customers if tables[table].dish == dish else 0):
                    other = start + below(&learner.random, stop - start + 1)
                    found[stop].source_table = found[other].source_table
                    found[other].source_table = table
                    stop += 1
            start = stop
        return 0

    cdef int gather(self, Learner learner, Smoothing s, int second) except -1 nogil:
        """Groups are numbered in an order that does not depend on their dishes."""
        cdef const Document* document
        cdef const Seat* seat
        cdef Found* one
        cdef int at, token
        qsort(self.found, self.found_size, sizeof(Found), by_source_and_age)
        self.halves.clear(s)
        self.present.size = 0
        for at in range(self.found_size):
            one = &self.found[at]
            one.group = self.present.size
            document = document_at(learner.corpus, one.slot)
            seat = <Seat*>learner.seats.data[one.slot]
            for token in range(document.length):
                if table_of(seat, token) == one.table:
                    self.halves.add_word(tokens_of(document)[token])
            if not (
                one.source and at + 1 < self.found_size and one[1].source == one.source
                and one[1].source_table == one.source_table
            ):
                self.halves.end_group(one.dish == second)
                self.present.push(one.dish == second)
        self.work += TOKEN_WORK * self.halves.tokens.size
        return 0

    cdef int move_side(self, Learner learner, int side, int dish) except -1 nogil:
        cdef const Document* document
        cdef Seat* seat
        cdef SourceTable* table
        cdef Found one
        cdef int token
        self.franchise.enter(0)  # So that it holds no source's counts while they change.
        for one in self.found[:self.found_size]:
            if self.halves.sides.data[one.group] != side:
                continue
            document = document_at(learner.corpus, one.slot)
            seat = <Seat*>learner.seats.data[one.slot]
            dishes_of(seat)[one.table] = dish
            for token in range(document.length):
                if table_of(seat, token) == one.table:
                    learner.counts.add(tokens_of(document)[token], dish, 1)
                    learner.counts.add(tokens_of(document)[token], one.dish, -1)
            if one.source == 0:
                self.franchise.enter(document.source)
                self.franchise.cancel(&learner.random, one.dish)
                self.franchise.order(&learner.random, dish)
                continue
            table = &tables_of(self.franchise, one.source)[one.source_table]
            if table.dish != dish:
                table.dish = dish
                self.franchise.add_to_top(one.dish, -1)
                self.franchise.add_to_top(dish, 1)
        return 0
