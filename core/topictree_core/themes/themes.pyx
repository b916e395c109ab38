"""The themes of a stream: which documents are resampled when, and which themes are shown."""

import struct

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from topictree_core.buffers cimport Doubles, Longs, blob_length, malformed, prefetch
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.counts cimport add_frequency
from topictree_core.learner cimport (
    BORN,
    IDS_PER_OPERATION,
    REFINE_STEP,
    RETIRED,
    Learner,
    Questions,
)
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.random cimport below
from topictree_core.themes.concentration cimport is_concentration
from topictree_core.themes.franchise cimport Concentrations, Franchise
from topictree_core.themes.inference cimport Inference
from topictree_core.themes.recount cimport Recount
from topictree_core.themes.seat cimport Seat, dish_of, dishes_of
from topictree_core.themes.shares cimport Tally
from topictree_core.themes.smoothing cimport Smoothing
from topictree_core.themes.visit cimport Evidence, Visit

from topictree_core.results import Theme

cdef enum:
    STREAM_LIMIT = 256
    PAPER_LIMIT = 2048
    LONGEST = 65535
    TYPICAL_CANDIDATES = 2000

cdef double[16] P
def _set(i, v):
    P[i] = v
for i, v in enumerate([256, 1000, 1, 100000, 200, 4, 65535, 1, 1, 1, 0, 0]):
    P[i] = v

STATE = struct.Struct("<6d3q")


@cython.final
cdef class Themes(Learner):
    cdef Franchise franchise
    cdef Visit visit
    cdef Tally tally
    cdef Longs sizes
    cdef bint symmetric
    cdef double strength  # Of the prior on words: each word's if symmetric, or else the total.
    cdef int64_t credit  # Work that arrivals have paid for and revisits have not yet used.
    cdef int64_t visits  # Since the concentrations were last drawn.
    cdef int64_t spare_ids  # How many may be given out before the next arrival or refinement.

    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings.seed, 2)
        self.symmetric = settings.preset == "paper"
        self.strength = 0.5 if self.symmetric else P[1]
        limit = PAPER_LIMIT if self.symmetric else <int>P[0]
        self.franchise = Franchise(limit, settings.theme_alpha, settings.theme_gamma)
        self.counts.reserve_columns(limit)
        self.visit = Visit(self.franchise, self.counts, self.names)
        self.visit.random = &self.random
        self.visit.tolerance = 0 if self.symmetric else 0.005
        self.tally, self.sizes = Tally(self.franchise), Longs()

    # Learning

    cdef int add(self, int32_t slot) except -1 nogil:
        cdef const Document* document = document_at(self.corpus, slot)
        cdef int word, at
        for word in tokens_of(document)[:document.length]:
            add_frequency(self.counts, word, 1)
        self.franchise.count_document(document.length, 1)
        self.begin(slot)
        self.visit.move_words()
        self.visit.move_tables(LONGEST)
        for at in range(<int>P[7]):
            self.visit.move_words()
        self.end(slot)
        self.credit += <int64_t>P[3]
        at = 0
        while self.credit > 0 and at < 16:
            self.resample(
                self.pick_any() if below(&self.random, <int>P[5]) else self.pick_recent(<int>P[4])
            )
            at += 1
        self.credit = min(self.credit, 0)
        self.spare_ids = IDS_PER_OPERATION // 2
        self.review()

        self.tally.count_seat(<Seat*>self.seats.data[slot], document.length)
        self.tally.finish()
        for at in range(self.tally.ids.size):
            self.answer(self.tally.ids.data[at], self.tally.shares.data[at])
        self.tally.ids.size = self.tally.shares.size = self.tally.ends.size = 0
        return 0

    cdef int refine(self) except -1 nogil:
        cdef int64_t credit = self.credit
        cdef int step
        for step in range(REFINE_STEP):
            self.resample(self.pick_next())
        self.credit, self.spare_ids = credit, IDS_PER_OPERATION // 2
        return self.review()

    cdef int remove(self, int32_t slot) except -1 nogil:
        cdef Document nothing = Document(0, 0)
        return self.shorten(slot, &nothing)

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        cdef const Document* document = document_at(self.corpus, slot)
        cdef int token, word, matched = 0
        self.begin(slot)
        for token in range(document.length):
            word = tokens_of(document)[token]
            if matched < kept.length and word == tokens_of(kept)[matched]:
                matched += 1
            else:
                self.visit.drop_word(token)
                add_frequency(self.counts, word, -1)
        self.visit.end(self.seats, slot)
        self.franchise.count_document(document.length, -1)
        self.franchise.count_document(kept.length, kept.length > 0)
        return self.review()

    cdef int resample(self, int32_t slot) except -1 nogil:
        self.begin(slot)
        self.visit.move_words()
        if self.symmetric or below(&self.random, <int>P[8]) == 0:
            self.visit.move_tables(LONGEST if self.symmetric else <int>P[6])
        return self.end(slot)

    cdef Smoothing smoothing(self) noexcept nogil:
        if self.symmetric:
            return Smoothing(self.strength, 0, self.strength * max(self.counts.distinct, 1))
        return Smoothing(0, self.strength / max(self.counts.tokens, 1), self.strength)

    cdef int begin(self, int32_t slot) except -1 nogil:
        self.visit.work = 0
        return self.visit.begin(
            document_at(self.corpus, slot), <Seat*>self.seats.data[slot], self.smoothing()
        )

    cdef int end(self, int32_t slot) except -1 nogil:
        self.visit.end(self.seats, slot)
        self.credit -= self.visit.work
        self.visits += 1
        if self.visits >= min(self.members.size, 64 + self.members.size // 8):
            self.visits = 0
            self.franchise.draw_concentrations(&self.random, self.sizes)
            self.learn_strength()
        return 0

    cdef void learn_strength(self) noexcept nogil:
        """One step of Minka's leave-one-out fixed point, held back while the evidence is thin."""
        cdef Evidence evidence = self.visit.evidence
        self.visit.evidence = Evidence(0, 0)
        if not self.symmetric and P[2]:
            self.strength *= (P[9] * evidence.observed + 100) / (evidence.expected + 100)
            self.strength = min(max(self.strength, 1), 1e5)

    cdef int review(self) except -1 nogil:
        """Gives an id to each theme that has come to matter, and retires those that do not."""
        cdef int64_t* ids = self.franchise.ids.data
        cdef int64_t words, tokens = self.counts.tokens
        cdef int64_t enough = max(min(tokens // 20 + 1, 30), min(tokens // 400, 10000))
        cdef int dish
        for dish in range(self.franchise.width):
            words = self.counts.columns[dish].total
            if ids[dish] == 0:
                if words >= enough and self.spare_ids:
                    ids[dish] = self.next_id
                    self.next_id += 1
                    self.spare_ids -= 1
                    self.emit(BORN, ids[dish], 0)
            elif words == 0 or 3 * words < enough and not self.is_named(dish):
                self.emit(RETIRED, ids[dish], 0)
                self.names.release(dish)
                ids[dish] = 0
        self.franchise.narrow()
        return 0

    # Asking

    cdef int column_of(self, int64_t id) except -1:
        for dish in range(self.franchise.width):
            if id > 0 and self.franchise.ids.data[dish] == id:
                return dish
        raise KeyError(id)

    cdef Tally tally_of(self, slots):
        cdef Tally tally = Tally(self.franchise)
        cdef Longs wanted = Longs()
        cdef int64_t slot
        wanted.load(np.asarray(slots, np.int64).tobytes())
        for slot in wanted.data[:wanted.size]:
            self.corpus.check(slot)
        with nogil:
            for slot in wanted.data[:wanted.size]:
                if slot < self.seats.size and self.seats.data[slot] != NULL:
                    tally.count_seat(
                        <Seat*>self.seats.data[slot], document_at(self.corpus, slot).length
                    )
                tally.finish()
        return tally

    def locate(self, slots):
        return self.tally_of(slots).as_lists()

    def shares(self, slots):
        return self.tally_of(slots).as_columns()

    def classify(self, Questions questions not None):
        cdef Inference inference = Inference(self.franchise, self.counts, self.smoothing())
        cdef Tally tally = Tally(self.franchise)
        cdef Py_ssize_t at
        with nogil:
            for at in range(questions.documents.size):
                inference.infer(<Document*>questions.documents.data[at], tally)
        return tally.as_lists()

    def themes(self, int source=0):
        cdef Longs sizes = Longs()
        cdef int dish, width = self.franchise.width
        cdef const int64_t* ids = self.franchise.ids.data
        sizes.grow(width)
        if source:
            with nogil:
                self.count_source(source, sizes.data)
        else:
            for dish in range(width):
                sizes.data[dish] = self.counts.columns[dish].total
        shown = sorted([
            (-sizes.data[dish], ids[dish]) for dish in range(width) if ids[dish] and sizes.data[dish]
        ])
        total = sum([sizes.data[dish] for dish in range(width)])
        return [Theme(id, -size / total) for size, id in shown]

    cdef void count_source(self, int source, int64_t* sizes) noexcept nogil:
        cdef const Document* document
        cdef int32_t slot
        cdef int token
        for slot in self.members.data[:self.members.size]:
            document = document_at(self.corpus, slot)
            if document.source == source:
                for token in range(document.length):
                    sizes[dish_of(<Seat*>self.seats.data[slot], token)] += 1

    def typical(self, theme_id, int count):
        """Documents that are mostly this theme, and long enough for that to mean something."""
        cdef int dish = self.column_of(theme_id), words, length
        cdef Longs slots = Longs()
        cdef Doubles scores = Doubles()
        cdef int32_t slot
        with nogil:
            for slot in self.members.data[:self.members.size]:
                length = document_at(self.corpus, slot).length
                words = words_eating(<Seat*>self.seats.data[slot], length, dish)
                if words:
                    slots.push(slot)
                    scores.push(words / (length + 20.0))
                    if slots.size >= max(TYPICAL_CANDIDATES, count):
                        break
        best = np.argsort(-np.frombuffer(scores.dump()), kind="stable")[:max(count, 0)]
        return np.frombuffer(slots.dump(), np.int64)[best].tolist()

    # The whole state

    cdef bytes pack_state(self):
        cdef Concentrations now = self.franchise.concentrations
        return STATE.pack(
            now.alpha, now.kappa, now.gamma,
            self.strength, self.visit.evidence.observed, self.visit.evidence.expected,
            self.credit, self.visits, self.spare_ids,
        )

    def digest(self):
        cdef bytes state = self.pack_state()
        cdef uint64_t digest = absorb_bytes(Learner.digest(self), <char*>state, len(state))
        cdef const char* tables
        digest = absorb_bytes(digest, self.franchise.ids.data, 8 * self.franchise.width)
        for source in range(self.franchise.sources.size):
            tables = self.franchise.sources.data[source]
            if tables != NULL:
                digest = absorb_bytes(absorb(digest, source), tables, blob_length(tables))
        return digest

    def save(self):
        yield from Learner.save(self)
        yield self.pack_state()
        yield self.franchise.ids.dump()
        yield from self.franchise.sources.save()

    def load(self, blocks):
        Learner.load(self, blocks)
        (
            alpha, kappa, gamma, self.strength, observed, expected,
            self.credit, self.visits, self.spare_ids,
        ) = STATE.unpack(next(blocks))
        self.franchise.concentrations = Concentrations(alpha, kappa, gamma)
        self.visit.evidence = Evidence(observed, expected)
        if not (
            is_concentration(alpha) and is_concentration(kappa) and is_concentration(gamma)
            and 1e-3 <= self.strength <= 1e5 and 0 <= observed < 1e15 and 0 <= expected < 1e15
            and -2**40 < self.credit <= 0 <= self.visits < 2**40
            and 0 <= self.spare_ids <= IDS_PER_OPERATION // 2
        ):
            malformed("state of the themes")
        ids = np.frombuffer(next(blocks), np.int64)
        given = ids[ids != 0]
        if (
            len(ids) != self.franchise.limit or len(set(given)) != len(given)
            or not np.all((0 < given) & (given < self.next_id))
        ):
            malformed("ids of the themes")
        self.franchise.ids.load(ids.tobytes())
        self.franchise.sources.load(blocks)

    cdef int recount(self) except -1 nogil:
        cdef int dish
        with gil:
            recount = Recount(self, self.franchise)
            with nogil:
                (<Recount>recount).run()
        for dish in range(max(self.franchise.limit, self.names.size)):
            if dish < self.franchise.limit and self.franchise.ids.data[dish]:
                if self.counts.columns[dish].total == 0:
                    malformed("ids of the themes")
            elif self.is_named(dish):
                malformed("names of the themes")
        return 0

    # For tests and benchmarks

    def _parameters(self):
        return dict(self.franchise.concentrations, strength=self.strength)

    def _fit(self, int source=0):
        """The vocabulary, and for each dish served its counts and its prior; the pseudo-counts."""
        cdef Smoothing smoothing = self.smoothing()
        cdef Doubles prior = Doubles()
        cdef int width = self.franchise.width, word, at
        prior.grow(width)
        self.franchise.predict(source, prior.data)
        used = [w for w in range(self.counts.row_capacity) if self.counts.rows[w].frequency]
        counts = np.zeros((width, len(used)))
        for index, word in enumerate(used):
            for at in range(self.counts.rows[word].size):
                counts[self.counts.rows[word].entries[at].column, index] = self.counts.rows[word].entries[at].count
        served = counts.any(axis=1)
        return (
            [self.corpus.text_of(word) for word in used],
            counts[served],
            self.franchise.concentrations.alpha * np.frombuffer(prior.dump())[served],
            smoothing.flat + smoothing.slope * counts.sum(axis=0),
        )


cdef int words_eating(const Seat* seat, int length, int dish) noexcept nogil:
    cdef int served, token, words = 0
    for served in dishes_of(seat)[:seat.tables]:
        if served == dish:
            for token in range(length):
                words += dish_of(seat, token) == dish
            break
    return words
