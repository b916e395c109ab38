"""Checks loaded seats, and rebuilds every count from them. Nothing that was loaded is trusted."""

cimport cython
from libc.stdint cimport int32_t

from topictree_core.buffers cimport Ints, blob_length, malformed
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.counts cimport add_frequency
from topictree_core.gathering cimport Gathering, gather
from topictree_core.learner cimport Learner
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.seat cimport Seat, dish_of, dishes_of, seat_bytes, table_of


@cython.final
cdef class Recount:
    cdef Learner learner
    cdef Franchise franchise
    cdef Ints marks  # By table: the last slot, plus one, that seated a word there.
    cdef Ints heads, chain  # By source and by slot: lists of slots plus one, ending in 0.
    cdef Ints orders  # By dish: the tables of one source's documents.
    cdef Gathering gathering

    def __init__(self, Learner learner not None, Franchise franchise not None):
        self.learner, self.franchise = learner, franchise
        self.marks, self.orders, self.chain, self.heads = Ints(), Ints(), Ints(), Ints()
        self.gathering = Gathering(learner.counts)

    def run(self):
        cdef int32_t slot
        with nogil:
            self.chain.grow(self.learner.seats.size)
            self.heads.grow(self.franchise.sources.size)
            for slot in range(self.learner.seats.size):
                if self.learner.seats.data[slot] != NULL:
                    self.check_seat(slot)
                    self.count_tables(slot)
            self.count_sources()
            self.gathering.begin(self.learner.corpus.uses.size, self.franchise.width)
            self.gather_dishes()
            self.gathering.finish()

    cdef int check_seat(self, int32_t slot) except -1 nogil:
        cdef const Seat* seat = <Seat*>self.learner.seats.data[slot]
        cdef int length = document_at(self.learner.corpus, slot).length, token, table
        if (
            blob_length(seat) < <int>sizeof(Seat)
            or blob_length(seat) != seat_bytes(seat.tables, length)
        ):
            malformed("seat length")
        self.marks.grow(seat.tables)
        for token in range(length):
            table = table_of(seat, token)
            if table >= seat.tables:
                malformed("table of a word")
            self.marks.data[table] = slot + 1
        for table in range(seat.tables):
            if self.marks.data[table] != slot + 1 or dishes_of(seat)[table] >= self.franchise.limit:
                malformed("table of a document")
        return 0

    cdef int count_tables(self, int32_t slot) except -1 nogil:
        """A document with a source is only chained to the others of that source."""
        cdef const Document* document = document_at(self.learner.corpus, slot)
        cdef const Seat* seat = <Seat*>self.learner.seats.data[slot]
        cdef int word, dish
        for word in tokens_of(document)[:document.length]:
            add_frequency(self.learner.counts, word, 1)
        self.franchise.count_document(document.length, 1)
        self.franchise.document_tables = self.franchise.document_tables + seat.tables
        if document.source >= max(self.heads.size, 1):
            malformed("tables of a source")
        if document.source:
            self.chain.data[slot] = self.heads.data[document.source]
            self.heads.data[document.source] = slot + 1
        else:
            for dish in dishes_of(seat)[:seat.tables]:
                self.franchise.add_to_top(dish, 1)
        return 0

    cdef int count_sources(self) except -1 nogil:
        """Each source's tables must seat exactly the tables of its documents."""
        self.orders.grow(self.franchise.limit)
        cdef int32_t* orders = self.orders.data
        cdef const Seat* seat
        cdef int source, link, dish
        for source in range(self.heads.size):
            link = self.heads.data[source]
            while link:
                seat = <Seat*>self.learner.seats.data[link - 1]
                for dish in dishes_of(seat)[:seat.tables]:
                    orders[dish] += 1
                link = self.chain.data[link - 1]
            self.franchise.restore_source(source, orders)
            if self.heads.data[source]:
                for dish in range(self.franchise.limit):
                    if orders[dish]:
                        malformed("tables of a source")
        return 0

    cdef void gather_dishes(self) noexcept nogil:
        cdef const Document* document
        cdef const Seat* seat
        cdef int slot, token
        for slot in range(self.learner.seats.size):
            seat = <Seat*>self.learner.seats.data[slot]
            if seat != NULL:
                document = document_at(self.learner.corpus, slot)
                for token in range(document.length):
                    gather(self.gathering, tokens_of(document)[token], dish_of(seat, token), 1)
