"""The top restaurant, the sources' restaurants, and the concentrations of all three levels."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs, blob_length, malformed
from topictree_core.random cimport Random, below, uniform
from topictree_core.themes.concentration cimport Restaurants, draw_concentration

# The rates of the Gamma(1, rate) priors. The first and last are those of Teh et al. (2006).
cdef double ALPHA_RATE = 1, KAPPA_RATE = 0.1, GAMMA_RATE = 0.1
cdef int FREE_DISHES = 32


cdef inline int table_count(Blobs sources, int source) noexcept nogil:
    return blob_length(sources.data[source]) // sizeof(SourceTable) if source < sources.size else 0


cdef inline SourceTable* tables_at(Blobs sources, int source) noexcept nogil:
    return <SourceTable*>sources.data[source]


cdef int64_t customer_count(Blobs sources, int source) noexcept nogil:
    cdef int64_t total = 0
    cdef int at
    for at in range(table_count(sources, source)):
        total += tables_at(sources, source)[at].customers
    return total


cdef int64_t price_of_dish(double crowding, int dishes, int limit) noexcept nogil:
    """Rises without bound as the room runs out, so that a subject new enough always finds some."""
    cdef double excess = max(dishes - FREE_DISHES, 0)
    return <int64_t>(crowding * excess * excess / (limit + 1 - dishes))


cdef double draw(
    Random* random, double present, double rate, int64_t tables, Longs sizes
) noexcept nogil:
    """A new concentration for the restaurants in `sizes`, which is left empty."""
    cdef Restaurants restaurants = Restaurants(rate, tables, sizes.data, sizes.size // 2)
    sizes.size = 0
    return draw_concentration(random, &restaurants, present)


cdef int push_size(Longs sizes, int64_t customers, int64_t restaurants) except -1 nogil:
    if customers and restaurants:
        sizes.push(customers)
        sizes.push(restaurants)
    return 0


@cython.final
cdef class Franchise:
    def __init__(self, int limit, double crowding, alpha, gamma):
        self.limit, self.crowding = limit, crowding
        self.learns_alpha, self.learns_gamma = alpha is None, gamma is None
        self.concentrations = Concentrations(alpha or 1, 5, gamma or 1)
        self.ids, self.top, self.local = Longs(), Doubles(), Doubles()
        self.sources, self.lengths = Blobs(), Ints()
        self.ids.grow(limit)
        self.top.grow(limit)
        self.local.grow(limit)

    cdef void enter(self, int source) noexcept nogil:
        cdef double* local = self.local.data
        cdef SourceTable table
        cdef int at
        if source == self.source:
            return
        for at in range(table_count(self.sources, self.source)):
            local[tables_at(self.sources, self.source)[at].dish] = 0
        self.source, self.local_total = source, 0
        for at in range(table_count(self.sources, source)):
            table = tables_at(self.sources, source)[at]
            local[table.dish] += table.customers
            self.local_total += table.customers

    cdef void add_to_top(self, int dish, int change) noexcept nogil:
        cdef double* top = self.top.data
        cdef int born = (top[dish] == 0) - (top[dish] + change == 0)
        top[dish] += change
        self.top_total += change
        if born:
            self.dishes += born
            self.width = max(self.width, dish + 1)
            self.price = price_of_dish(self.crowding, self.dishes, self.limit)

    cdef int order(self, Random* random, int dish) except -1 nogil:
        self.document_tables += 1
        if self.source == 0:
            self.add_to_top(dish, 1)
            return 0
        cdef double* local = self.local.data
        cdef double opening = self.concentrations.kappa * self.top.data[dish] / (
            self.top_total + self.concentrations.gamma
        )
        cdef double left = uniform(random) * (local[dish] + opening)
        cdef int at, count = table_count(self.sources, self.source)
        cdef SourceTable* tables
        local[dish] += 1
        self.local_total += 1
        for at in range(count):
            tables = tables_at(self.sources, self.source)
            if tables[at].dish == dish:
                left -= tables[at].customers
                if left < 0:
                    tables[at].customers += 1
                    return 0
        tables = <SourceTable*>self.sources.allocate(self.source, (count + 1) * sizeof(SourceTable))
        tables[count] = SourceTable(dish, 1)
        self.add_to_top(dish, 1)
        return 0

    cdef int cancel(self, Random* random, int dish) except -1 nogil:
        self.document_tables -= 1
        if self.source == 0:
            self.add_to_top(dish, -1)
            return 0
        cdef double* local = self.local.data
        cdef SourceTable* tables = tables_at(self.sources, self.source)
        cdef int at = -1, left = below(random, <int>local[dish])
        cdef int last = table_count(self.sources, self.source) - 1
        while left >= 0:
            at += 1
            if tables[at].dish == dish:
                left -= tables[at].customers
        local[dish] -= 1
        self.local_total -= 1
        tables[at].customers -= 1
        if tables[at].customers == 0:
            self.add_to_top(dish, -1)
            tables[at] = tables[last]
            if last:
                self.sources.allocate(self.source, last * sizeof(SourceTable))
            else:
                self.sources.release(self.source)
        return 0

    cdef int count_document(self, int length, int change) except -1 nogil:
        self.lengths.grow(length + 1)
        self.lengths.data[length] = self.lengths.data[length] + change
        return 0

    cdef int spare_dish(self) noexcept nogil:
        cdef int dish
        for dish in range(self.limit):
            if self.top.data[dish] == 0 and self.ids.data[dish] == 0:
                return dish
        return -1

    cdef void narrow(self) noexcept nogil:
        while self.width and self.top.data[self.width - 1] == 0:
            self.width -= 1

    cdef void predict(self, int source, double* probabilities) noexcept nogil:
        cdef Blend blend = blend_of(self, source, customer_count(self.sources, source))
        cdef SourceTable table
        cdef int dish, at
        for dish in range(self.width):
            probabilities[dish] = blend.top * self.top.data[dish]
        for at in range(table_count(self.sources, source)):
            table = tables_at(self.sources, source)[at]
            probabilities[table.dish] += blend.local * table.customers

    cdef int draw_concentrations(self, Random* random, Longs sizes) except -1 nogil:
        """`sizes` is scratch, and empty."""
        cdef Concentrations* now = &self.concentrations
        cdef int64_t source_tables = 0
        cdef int length, source
        if self.learns_alpha:
            for length in range(self.lengths.size):
                push_size(sizes, length, self.lengths.data[length])
            now.alpha = draw(random, now.alpha, ALPHA_RATE, self.document_tables, sizes)
        for source in range(self.sources.size):
            source_tables += table_count(self.sources, source)
            push_size(sizes, customer_count(self.sources, source), 1)
        if source_tables:
            now.kappa = draw(random, now.kappa, KAPPA_RATE, source_tables, sizes)
        if self.learns_gamma:
            push_size(sizes, self.top_total, 1)
            now.gamma = draw(random, now.gamma, GAMMA_RATE, self.dishes, sizes)
        return 0

    cdef int restore_source(self, int source, int32_t* orders) except -1 nogil:
        """Seats a loaded source at the top, and takes its customers off `orders`, by dish."""
        cdef SourceTable table
        cdef int at
        if blob_length(self.sources.data[source]) % sizeof(SourceTable):
            malformed("tables of a source")
        for at in range(table_count(self.sources, source)):
            table = tables_at(self.sources, source)[at]
            if not (0 <= table.dish < self.limit and 0 < table.customers <= orders[table.dish]):
                malformed("tables of a source")
            orders[table.dish] -= table.customers
            self.add_to_top(table.dish, 1)
        return 0
