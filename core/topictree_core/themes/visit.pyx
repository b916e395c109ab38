"""The two Gibbs moves of the Chinese restaurant franchise: a word's table, and a table's dish.

With f(k, w) = (count(k, w) + pseudo(w)) / (words(k) + total pseudo-count), a word joins a table in
proportion to size * f(dish, w), and opens one in proportion to alpha * sum of p(k) f(k, w). Summed
by dish, that is (count(k, w) + pseudo(w)) * pull(k), which one walk along the word's sparse row
gives. So a word draws its dish first, and then a table among those that serve it.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs, prefetch, reserve
from topictree_core.corpus cimport Document, tokens_of
from topictree_core.counts cimport Entry, Row, WordCounts
from topictree_core.random cimport uniform
from topictree_core.themes cimport kernels
from topictree_core.themes.franchise cimport Blend, Franchise, blend_of
from topictree_core.themes.kernels cimport (
    Walk,
    blend_counts,
    carry_exponents,
    divide_by_rising,
    favour,
    invert,
    power_of_two,
    restore_exponents,
    total_of,
    walk,
    weigh_dishes,
)
from topictree_core.themes.seat cimport Seat, dishes_of, seat_bytes, set_table, table_of
from topictree_core.themes.smoothing cimport Smoothing, pseudo_count

cdef enum:
    SAFE_PRODUCT = 16  # So many words' factors cannot overflow a double.
    WORD_WORK = 100  # What a word costs beside the walk along its row.
    LOOK_AHEAD = 4

cdef double ALIKE = 1.25  # Likelihoods within this factor do not tell two themes apart.


def use_kernel(int widest):
    """As that of the tree's scoring."""
    kernels.widest_kernel = widest


cdef inline void prefetch_row(const Row* row) noexcept nogil:
    prefetch(row.entries)
    prefetch(row.entries + row.size // 3)
    prefetch(row.entries + row.size * 2 // 3)
    prefetch(row.entries + row.size)


@cython.final
cdef class Visit:
    def __init__(self, Franchise franchise not None, WordCounts counts not None, Blobs names):
        cdef int limit = franchise.limit
        self.franchise, self.counts, self.names = franchise, counts, names
        self.places, self.grouped, self.first = Ints(), Ints(), Ints()
        self.room, self.exponents = Doubles(), Longs()
        self.room.grow(5 * limit)
        self.exponents.grow(limit)
        self.words, self.seated = self.room.data, self.room.data + limit
        self.inverse, self.pull = self.room.data + 2 * limit, self.room.data + 3 * limit
        self.scores = self.room.data + 4 * limit
        for _ in range(limit):
            self.first.push(-1)

    def __dealloc__(self):
        free(self.tables)

    # Unpacking and packing

    cdef int begin(self, const Document* document, const Seat* seat, Smoothing s) except -1 nogil:
        cdef int token, table, dish
        self.tokens, self.length, self.smoothing = tokens_of(document), document.length, s
        self.places.grow(self.length)
        self.grouped.grow(self.length)
        reserve(&self.tables, &self.table_capacity, self.length, sizeof(Table))
        self.table_count, self.closed = seat.tables if seat != NULL else 0, -1
        for table in range(self.table_count):
            self.tables[table].size = 0
            self.link(table, dishes_of(seat)[table])
        for token in range(self.length):
            prefetch(&self.counts.rows[self.tokens[token]])
            self.places.data[token] = table = table_of(seat, token) if seat != NULL else -1
            if seat != NULL:
                self.tables[table].size += 1
        for table in range(self.table_count):
            self.seated[self.tables[table].dish] += self.tables[table].size
        self.franchise.enter(document.source)
        self.spare = self.franchise.spare_dish()
        for dish in range(self.franchise.width):
            self.words[dish] = self.counts.columns[dish].total
        invert(self.inverse, self.words, s.total, self.franchise.width)
        self.use_alpha(self.franchise.concentrations.alpha)
        self.work = 10 * WORD_WORK
        return 0

    cdef int end(self, Blobs seats, int32_t slot) except -1 nogil:
        """Stores the open tables and the seated words, if there are any."""
        cdef int token, tables = 0, length = 0
        cdef Table* table
        cdef Seat* seat
        for table in self.tables[:self.table_count]:
            table.mark = tables
            tables += table.size > 0
            length += table.size
        if length == 0:
            return 0
        seat = <Seat*>seats.allocate(slot, seat_bytes(tables, length))
        seat.tables = tables
        for table in self.tables[:self.table_count]:
            if table.size:
                dishes_of(seat)[table.mark] = table.dish
                self.seated[table.dish], self.first.data[table.dish] = 0, -1
        length = 0
        for token in range(self.length):
            if self.places.data[token] >= 0:
                set_table(seat, length, self.tables[self.places.data[token]].mark)
                length += 1
        return 0

    # Keeping the pulls in step

    cdef void use_alpha(self, double alpha) noexcept nogil:
        self.alpha = alpha
        self.weigh_all()

    cdef void weigh_all(self) noexcept nogil:
        cdef Blend blend = blend_of(
            self.franchise, self.franchise.source, self.franchise.local_total
        )
        cdef const double* local = self.franchise.local.data
        cdef const double* top = self.franchise.top.data
        cdef int width = self.franchise.width
        self.blend = blend = Blend(self.alpha * blend.local, self.alpha * blend.top)
        weigh_dishes(
            self.pull, self.inverse, self.seated, blend.local, local, blend.top, top, width
        )
        self.total_pull = total_of(self.pull, width)

    cdef inline void weigh(self, int dish) noexcept nogil:
        self.inverse[dish] = 1 / (self.words[dish] + self.smoothing.total)
        cdef double pull = self.inverse[dish] * (self.seated[dish] + opening(self, dish))
        self.total_pull += pull - self.pull[dish]
        self.pull[dish] = pull

    cdef inline void follow_blend(self) noexcept nogil:
        """A table that opens or closes changes the total by which every dish's count is divided."""
        cdef double top = self.alpha * blend_of(
            self.franchise, self.franchise.source, self.franchise.local_total
        ).top
        if fabs(top - self.blend.top) > self.tolerance * top:
            self.weigh_all()

    # Tables

    cdef inline void link(self, int table, int dish) noexcept nogil:
        self.tables[table].dish, self.tables[table].next = dish, self.first.data[dish]
        self.first.data[dish] = table

    cdef inline void unlink(self, int table) noexcept nogil:
        cdef int32_t* link = &self.first.data[self.tables[table].dish]
        while link[0] != table:
            link = &self.tables[link[0]].next
        link[0] = self.tables[table].next

    cdef inline int serve(self, int table, int dish) except -1 nogil:
        self.link(table, dish)
        self.franchise.order(self.random, dish)
        if dish == self.spare:
            self.spare = self.franchise.spare_dish()
        return 0

    cdef inline bint holds_name(self, int dish, int words) noexcept nogil:
        """Whether these are the last words of a named theme, which stay where they are."""
        return (
            self.words[dish] == words and dish < self.names.size and self.names.data[dish] != NULL
        )

    # A word's move. Its count in the row changes only once its dish is known to.

    cdef inline int lift(self, int table) except -1 nogil:
        cdef int dish = self.tables[table].dish
        self.tables[table].size -= 1
        self.seated[dish] -= 1
        self.words[dish] -= 1
        if self.tables[table].size == 0:
            self.unlink(table)
            self.tables[table].next, self.closed = self.closed, table
            self.franchise.cancel(self.random, dish)
            self.follow_blend()
        self.weigh(dish)
        return 0

    cdef inline int sit(self, int dish) except -1 nogil:
        """Seats one more word at a table with this dish, old or new, and gives that table."""
        cdef double left = uniform(self.random) * (self.seated[dish] + opening(self, dish))
        cdef int table = self.first.data[dish]
        while table >= 0 and left >= self.tables[table].size:
            left -= self.tables[table].size
            table = self.tables[table].next
        cdef bint opens = table < 0
        if opens:
            if self.closed >= 0:
                table, self.closed = self.closed, self.tables[self.closed].next
            else:
                table, self.table_count = self.table_count, self.table_count + 1
            self.tables[table].size = 0
            self.serve(table, dish)
        self.tables[table].size += 1
        self.seated[dish] += 1
        self.words[dish] += 1
        self.weigh(dish)
        if opens:
            self.follow_blend()
        return table

    cdef inline double birth_pull(self) noexcept nogil:
        cdef double gamma = self.franchise.concentrations.gamma
        return self.blend.top * gamma * power_of_two(-self.franchise.price) / self.smoothing.total

    cdef inline Outlook outlook(self, const Row* row, int table) noexcept nogil:
        """What a word's draw would be once it had left its table, found without moving it."""
        cdef int dish = self.tables[table].dish, mates = self.tables[table].size - 1
        cdef Walk along = walk(row.entries, row.size, self.pull, dish)
        cdef double pseudo = pseudo_count(&self.smoothing, row), others = along.count - 1
        cdef double inverse = 1 / (self.words[dish] - 1 + self.smoothing.total)
        cdef double pull = (self.seated[dish] - 1 + opening(self, dish)) * inverse
        cdef double birth = self.birth_pull() if self.spare >= 0 else 0
        cdef double total = (
            along.sum + pseudo * (self.total_pull + birth)
            + (others + pseudo) * (pull - self.pull[dish]) - self.pull[dish]
        )
        return Outlook(
            mates * (others + pseudo) * inverse / total if mates else 0,
            Evidence(
                self.smoothing.slope * row.frequency / (others + pseudo),
                self.smoothing.slope * self.counts.tokens * inverse,
            ),
        )

    cdef inline int draw_dish(self, const Row* row, int old) noexcept nogil:
        """`row` still counts the word under its old dish, if it had one."""
        cdef double pseudo = pseudo_count(&self.smoothing, row)
        cdef Walk along = walk(row.entries, row.size, self.pull, old)
        cdef double counted = along.sum, staying = 0
        cdef int fresh = self.spare
        cdef const Entry* entry
        if old >= 0:
            staying = (along.count - 1) * self.pull[old]
            counted -= self.pull[old]
            if self.words[old] == 0:
                fresh = old
        cdef double birth = self.birth_pull() if fresh >= 0 else 0
        cdef double left = uniform(self.random) * (counted + pseudo * (self.total_pull + birth))
        if left < staying:
            return old
        if left < counted:
            left -= staying
            for entry in row.entries[:row.size]:
                left -= (entry.count if entry.column != old else 0) * self.pull[entry.column]
                if left < 0:
                    return entry.column
        left = (left - counted) / pseudo - birth
        return fresh if left < 0 <= fresh else self.draw_by_pull(left, fresh)

    cdef int draw_by_pull(self, double left, int fallback) noexcept nogil:
        """The document's own tables hold most of the pull, so they are tried first."""
        cdef const Table* table
        cdef int dish
        for table in self.tables[:self.table_count]:
            left -= table.size * self.inverse[table.dish]
            if left < 0 and table.size:
                return table.dish
        for dish in range(self.franchise.width):
            if self.words[dish]:
                left -= opening(self, dish) * self.inverse[dish]
                fallback = dish
                if left < 0:
                    break
        return fallback

    cdef int move_words(self) except -1 nogil:
        """Most words stay, so that is decided first, and a word's repeats share the sums."""
        cdef const Row* rows = self.counts.rows
        cdef Outlook outlook = Outlook(0, Evidence(0, 0))
        cdef int token, word, table, known_word = -1, known_table = -1
        for token in range(self.length):
            prefetch_row(&rows[self.tokens[min(token + LOOK_AHEAD, self.length - 1)]])
            word, table = self.tokens[token], self.places.data[token]
            self.work += WORD_WORK + rows[word].size
            if table < 0:
                self.place_word(token, -1)
                continue
            if word != known_word or table != known_table:
                outlook, known_word, known_table = self.outlook(&rows[word], table), word, table
            self.evidence.observed += outlook.evidence.observed
            self.evidence.expected += outlook.evidence.expected
            if uniform(self.random) >= outlook.staying:
                self.move_away(token, table)
                known_word = -1
        return 0

    cdef int move_away(self, int token, int table) except -1 nogil:
        """Draws among all choices but the word's own table, which counts as empty meanwhile."""
        cdef int dish = self.tables[table].dish, mates = self.tables[table].size - 1
        if self.holds_name(dish, 1):
            return 0
        self.seated[dish] -= mates
        self.lift(table)
        self.tables[table].size = 0
        self.place_word(token, dish)
        if mates:
            self.tables[table].size = mates
            self.seated[dish] += mates
            self.weigh(dish)
        return 0

    cdef int place_word(self, int token, int old) except -1 nogil:
        cdef int word = self.tokens[token], dish = self.draw_dish(&self.counts.rows[word], old)
        self.places.data[token] = self.sit(dish)
        if dish != old:
            self.counts.add(word, dish, 1)
            if old >= 0:
                self.counts.add(word, old, -1)
        return 0

    cdef int drop_word(self, int token) except -1 nogil:
        cdef int table = self.places.data[token]
        self.counts.add(self.tokens[token], self.tables[table].dish, -1)
        self.places.data[token] = -1
        return self.lift(table)

    # A table's move

    cdef int move_tables(self) except -1 nogil:
        """A word's own move serves for a table of one word, but does not drain copies."""
        cdef int smallest = 1 if self.drains_copies and self.length == 1 else 2
        cdef int32_t* grouped = self.grouped.data
        cdef int token, at, start = 0
        cdef Table* table
        for table in self.tables[:self.table_count]:
            table.mark = start
            start += table.size
        for token in range(self.length):
            table = &self.tables[self.places.data[token]]
            grouped[table.mark] = self.tokens[token]
            table.mark += 1
        for at in range(self.table_count):
            table = &self.tables[at]
            if table.size >= smallest and not self.holds_name(table.dish, table.size):
                self.move_table(at, grouped + table.mark - table.size)
        return 0

    cdef int replace_dish(self, int old, int dish) except -1 nogil:
        cdef int token, table
        for token in range(self.length):
            if self.tables[self.places.data[token]].dish == old:
                self.counts.add(self.tokens[token], dish, 1)
                self.counts.add(self.tokens[token], old, -1)
        while self.first.data[old] >= 0:
            table = self.first.data[old]
            self.unlink(table)
            self.franchise.cancel(self.random, old)
            self.serve(table, dish)
        self.seated[old] = 0
        return 0

    cdef int move_table(self, int table, const int32_t* words) except -1 nogil:
        cdef int size = self.tables[table].size, old = self.tables[table].dish
        self.unlink(table)
        self.franchise.cancel(self.random, old)
        self.seated[old] -= size
        self.words[old] -= size
        self.weigh(old)

        cdef int fresh = self.spare if self.words[old] else old
        cdef int width = max(self.franchise.width, fresh + 1), dish = old, k, word
        cdef Blend blend = blend_of(
            self.franchise, self.franchise.source, self.franchise.local_total
        )
        cdef const double* local = self.franchise.local.data
        cdef const double* top = self.franchise.top.data
        cdef double* scores = self.scores
        blend_counts(scores, blend.local, local, blend.top, top, width)
        if fresh >= 0:
            scores[fresh] = blend.top * self.franchise.concentrations.gamma
        self.score_table(words, size, old, width)
        if size > SAFE_PRODUCT:
            if fresh >= 0:
                self.exponents.data[fresh] = self.exponents.data[fresh] - self.franchise.price
            restore_exponents(scores, self.exponents.data, width)
        elif fresh >= 0:
            scores[fresh] *= power_of_two(-self.franchise.price)

        cdef double staying = scores[old]
        cdef double left = uniform(self.random) * total_of(scores, width) - staying
        if left >= 0:
            scores[old] = 0
            for k in range(width):
                left -= scores[k]
                if left < 0:
                    dish = k
                    break
        if dish != old and not self.is_smaller_copy(dish, old, scores[dish] / staying):
            for word in words[:size]:
                self.counts.add(word, dish, 1)
                self.counts.add(word, old, -1)
        else:
            dish = old
        self.serve(table, dish)
        self.seated[dish] += size
        self.words[dish] += size
        self.weigh(dish)
        return 0

    cdef inline bint is_smaller_copy(self, int dish, int old, double odds) noexcept nogil:
        """Whether the dish is less used than the old one, and fits the table about as well.

        Exact moves wander between copies of a theme for ever. Refusing this one direction drains
        them into the largest. `odds` is the dish's score over the old one's.
        """
        cdef const double* top = self.franchise.top.data
        if not (self.drains_copies and 0 < top[dish] < top[old]):
            return False
        return 1 / ALIKE < odds * opening(self, old) / opening(self, dish) < ALIKE

    cdef void score_table(self, const int32_t* words, int size, int old, int width) noexcept nogil:
        """Multiplies each dish's score by the Dirichlet-multinomial probability of the words.

        The i-th word, after r repeats of it, has (count + pseudo + r) / (words + total + i). All
        dishes share the factor pseudo + r, which is left out so that a count of zero gives 1.
        """
        cdef double* scores = self.scores
        cdef int64_t* exponents = self.exponents.data
        cdef const Row* row
        cdef int start = 0, stop, i, k, run_start = 0, run_stop = 0
        cdef double scale, staying, others
        if size > SAFE_PRODUCT:
            for k in range(width):
                exponents[k] = 0 if scores[k] else -(1 << 30)
        while start < size:
            stop = min(start + SAFE_PRODUCT, size)
            for i in range(start, stop):
                prefetch_row(&self.counts.rows[words[min(i + 2, size - 1)]])
                row = &self.counts.rows[words[i]]
                if i == run_stop:
                    run_start = i
                    while run_stop < size and words[run_stop] == words[i]:
                        run_stop += 1
                scale = 1 / (pseudo_count(&self.smoothing, row) + (i - run_start))
                staying = scores[old]
                others = favour(scores, row.entries, row.size, scale, old) - (run_stop - run_start)
                scores[old] = staying * (1 + others * scale)
                self.work += WORD_WORK // 2 + row.size
            divide_by_rising(scores, self.words, self.smoothing.total + start, stop - start, width)
            if size > SAFE_PRODUCT:
                carry_exponents(scores, exponents, width)
            start = stop
        self.work += 4 * WORD_WORK


cdef inline double opening(Visit visit, int dish) noexcept nogil:
    """Alpha times the probability that a new table serves this dish."""
    return (
        visit.blend.local * visit.franchise.local.data[dish]
        + visit.blend.top * visit.franchise.top.data[dish]
    )
