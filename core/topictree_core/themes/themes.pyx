"""The themes of a stream: which documents are resampled when, and which themes are shown."""

from collections import Counter

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from topictree_core.buffers cimport Longs, blob_length, malformed
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.counts cimport BY_EXCESS, add_frequency
from topictree_core.learner cimport (
    BORN,
    IDS_PER_OPERATION,
    MERGED,
    REFINE_STEP,
    RETIRED,
    SPLIT,
    Learner,
    Questions,
)
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.random cimport below
from topictree_core.themes.concentration cimport is_concentration
from topictree_core.themes.franchise cimport Franchise
from topictree_core.themes.inference cimport Inference
from topictree_core.themes.offshoots cimport Offshoots
from topictree_core.themes.seat cimport Seat
from topictree_core.themes.shares cimport Tally
from topictree_core.themes.smoothing cimport Smoothing, centred_smoothing, symmetric_smoothing
from topictree_core.themes.splits cimport Splits
from topictree_core.themes.visit cimport Evidence, Visit

from topictree_core.results import Theme, Word
from topictree_core.sections import Section
from topictree_core.themes import queries
from topictree_core.themes.recount import Recount
from topictree_core.themes.typical import typical_documents

cdef enum:
    STREAM_LIMIT = 512
    PAPER_LIMIT = 2048
    # The work that an arrival may do, in the units of `Visit.work`. What seating it leaves over
    # goes to earlier documents, so the time per document stays level while the rows grow longer.
    # Below YOUNG documents it may do more, since the themes have yet to separate.
    ARRIVAL_WORK = 45_000
    YOUNG_ARRIVAL_WORK = 100_000
    YOUNG = 4000
    MOST_REVISITS = 16
    RECENT_WINDOW = 200
    RECENT_ONE_IN = 4
    OFFSHOOTS_EVERY = 16  # Arrivals.
    SPLITS_PER_SWEEP = 2  # Tries to split or merge, under the preset `paper`.
    CHECKS_PER_DOUBLING = 4  # Of each named theme, at the least.
    # A theme is shown once it holds one word in SHOWN_PART, or ALWAYS_SHOWN words.
    SHOWN_PART = 400
    ALWAYS_SHOWN = 10_000

cdef double CROWDING = 2
cdef double PAPER_ETA = 0.5, FIRST_STRENGTH = 1000
cdef double STRONGEST_PRIOR = 20  # In documents of average length.
# A word seldom opens a table under a small alpha, and few tables teach a smaller alpha still.
# Seating newcomers under at least this one keeps documents from collapsing onto one theme each.
cdef double ARRIVAL_ALPHA = 1
# Under PAPER_ETA a new theme is too unlike its one document to draw a second, so a chain with too
# few themes stays so. A newcomer's first seat is only where the chain starts, and may be bolder.
cdef double ARRIVAL_ETA = 0.1


cdef int heir_of(Themes themes, int head) noexcept nogil:
    """The largest other dish of a merged theme, if it is larger than this one; or else -1."""
    cdef int dish, heir = head
    for dish in range(themes.franchise.width):
        if themes.franchise.ids.data[dish] == ~head:
            if themes.counts.columns[dish].total > themes.counts.columns[heir].total:
                heir = dish
    return -1 if heir == head else heir


cdef bint pass_on(Themes themes, int head, int heir) except -1 nogil:
    """Gives a merged theme's id and name to another of its dishes or, with -1, lets those go."""
    cdef int64_t* ids = themes.franchise.ids.data
    cdef int dish, length
    for dish in range(themes.franchise.width):
        ids[dish] = ~heir if ids[dish] == ~head else ids[dish]
    if heir < 0:
        return False
    ids[heir], ids[head] = ids[head], ~heir if themes.counts.columns[head].total else 0
    if themes.is_named(head):
        length = blob_length(themes.names.data[head])
        themes.names.allocate(heir, length)
        memcpy(themes.names.data[heir], themes.names.data[head], length)
        themes.names.release(head)
    return True


@cython.final
cdef class Themes(Learner):
    section = "themes"

    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings.seed, 2)
        self.exact = settings.preset == "paper"
        self.strength = PAPER_ETA if self.exact else FIRST_STRENGTH
        limit = PAPER_LIMIT if self.exact else STREAM_LIMIT
        crowding = 0 if self.exact else CROWDING
        self.franchise = Franchise(limit, crowding, settings.theme_alpha, settings.theme_gamma)
        self.counts.reserve_columns(limit)
        self.visit = Visit(self.franchise, self.counts, self.names)
        self.visit.random = &self.random
        self.visit.tolerance = 0 if self.exact else 0.005
        self.visit.drains_copies = not self.exact
        self.offshoots = Offshoots(self.visit)
        self.splits = Splits(self.visit)
        self.tally, self.sizes = Tally(self.franchise), Longs()

    # Learning

    cdef int add(self, int32_t slot) except -1 nogil:
        cdef const Document* document = document_at(self.corpus, slot)
        cdef int word, at
        for word in tokens_of(document)[:document.length]:
            add_frequency(self.counts, word, 1)
        self.franchise.count_document(document.length, 1)
        self.seat_newcomer(slot)
        self.revisit()
        if not self.exact and self.now % OFFSHOOTS_EVERY == 0:
            self.offshoots.part(self, self.smoothing())
            self.guard_names()
        self.spare_ids = IDS_PER_OPERATION // 2
        self.review()

        self.tally.count_seat(<Seat*>self.seats.data[slot], document.length)
        self.tally.finish()
        for at in range(self.tally.ids.size):
            self.answer(self.tally.ids.data[at], self.tally.shares.data[at])
        self.tally.ids.size = self.tally.shares.size = self.tally.ends.size = 0
        return 0

    cdef int seat_newcomer(self, int32_t slot) except -1 nogil:
        cdef double alpha = self.franchise.concentrations.alpha
        cdef Smoothing smoothing = self.smoothing()
        if self.exact:
            smoothing = symmetric_smoothing(self.counts, min(self.strength, ARRIVAL_ETA))
        self.visit.begin(document_at(self.corpus, slot), NULL, smoothing)
        if self.franchise.learns_alpha and not self.exact:
            self.visit.use_alpha(max(alpha, ARRIVAL_ALPHA))
        self.visit.move_words()
        self.visit.use_alpha(alpha)
        self.visit.move_tables()
        self.visit.use_alpha(alpha)
        self.visit.move_words()
        return self.end(slot)

    cdef int revisit(self) except -1 nogil:
        """Resamples earlier documents. If it does too much work, later arrivals do less."""
        cdef int32_t slot
        cdef int revisits = 0
        cdef int allowed = YOUNG_ARRIVAL_WORK if self.members.size < YOUNG else ARRIVAL_WORK
        self.credit += max(allowed - self.visit.work, self.visit.work // 6)
        while self.credit > 0 and revisits < MOST_REVISITS:
            if below(&self.random, RECENT_ONE_IN):
                slot = self.pick_any()
            else:
                slot = self.pick_recent(RECENT_WINDOW)
            self.resample(slot)
            self.credit -= self.visit.work
            revisits += 1
        self.credit = min(self.credit, 0)
        return 0

    cdef int refine(self) except -1 nogil:
        for _ in range(REFINE_STEP):
            self.resample(self.pick_next())
        self.spare_ids = IDS_PER_OPERATION // 2
        return self.review()

    cdef int remove(self, int32_t slot) except -1 nogil:
        cdef Document nothing = Document(0, 0, 0)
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
        self.visit.move_tables()
        self.end(slot)
        cdef int one_in = REFINE_STEP + self.members.size // SPLITS_PER_SWEEP
        if self.exact and below(&self.random, one_in) == 0:
            self.splits.split_or_merge(self, self.smoothing())
            self.visit.work += self.splits.work
        return 0

    cdef int guard_names(self) except -1 nogil:
        """Looks for latecomers in the named themes, each in its turn. Revisits pay for that."""
        cdef const int64_t* ids = self.franchise.ids.data
        cdef int64_t turns = 1
        cdef int dish
        while 2 * turns * OFFSHOOTS_EVERY * CHECKS_PER_DOUBLING <= self.members.size:
            turns *= 2
        cdef int64_t turn = self.now // OFFSHOOTS_EVERY % turns
        for dish in range(self.franchise.width):
            if self.is_named(~ids[dish] if ids[dish] < 0 else dish) and dish % turns == turn:
                self.splits.part_latecomers(self, self.smoothing(), dish)
                self.credit -= self.splits.work
        return 0

    cdef double average_length(self) noexcept nogil:
        return max(self.counts.tokens, 1) / <double>max(self.members.size, 1)

    cdef double bounded_strength(self) noexcept nogil:
        """A prior that outweighs the themes' own words scatters documents at random. The themes
        then all look like the collection, which teaches a stronger prior still. A few short texts
        say too little to keep out of that, so the strength has a ceiling that follows their length.
        """
        return min(self.strength, STRONGEST_PRIOR * self.average_length())

    cdef Smoothing smoothing(self) noexcept nogil:
        if self.exact:
            return symmetric_smoothing(self.counts, self.strength)
        return centred_smoothing(self.counts, self.bounded_strength(), self.average_length())

    cdef int begin(self, int32_t slot) except -1 nogil:
        return self.visit.begin(
            document_at(self.corpus, slot), <Seat*>self.seats.data[slot], self.smoothing()
        )

    cdef int end(self, int32_t slot) except -1 nogil:
        self.visit.end(self.seats, slot)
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
        if not self.exact:
            self.strength = self.bounded_strength()
            self.strength *= (evidence.observed + 100) / (evidence.expected + 100)
            self.strength = min(max(self.strength, 1), 1e5)

    cdef int review(self) except -1 nogil:
        """Gives an id to each theme that has come to matter, and retires those that do not."""
        cdef int64_t* ids = self.franchise.ids.data
        cdef int64_t words, tokens = self.counts.tokens
        # A small collection asks for 30 words, and a tiny one for a twentieth of its words.
        cdef int64_t least = min(tokens // 20 + 1, 30)
        cdef int64_t enough = max(least, min(tokens // SHOWN_PART, ALWAYS_SHOWN))
        cdef int dish
        for dish in range(self.franchise.width):
            words = self.counts.columns[dish].total
            if ids[dish] == 0:
                if words >= enough and self.spare_ids:
                    ids[dish] = self.next_id
                    self.next_id += 1
                    self.spare_ids -= 1
                    self.emit(BORN, ids[dish], 0)
            elif ids[dish] < 0:
                ids[dish] *= words > 0
            elif words == 0 or 3 * words < enough and not self.is_named(dish):
                if pass_on(self, dish, heir_of(self, dish)):
                    continue
                self.emit(RETIRED, ids[dish], 0)
                self.names.release(dish)
                ids[dish] = 0
        self.franchise.narrow()
        return 0

    def renumber(self, ids):
        """Every theme gets another id, with no event."""
        for dish in range(self.franchise.width):
            if self.franchise.ids.data[dish] > 0:
                self.franchise.ids.data[dish] = ids(self.franchise.ids.data[dish])
                self.next_id = max(self.next_id, self.franchise.ids.data[dish] + 1)
        self.unlabelled.size = 0

    def merge(self, theme_id, into_id):
        cdef int gone = self.column_of(theme_id), kept = self.column_of(into_id)
        cdef int64_t* ids = self.franchise.ids.data
        self.set_name(into_id, self.name(into_id) or self.name(theme_id))
        self.emit(MERGED, theme_id, into_id)
        self.names.release(gone)
        for dish in range(self.franchise.width):
            if dish == gone or ids[dish] == ~gone:
                ids[dish] = ~kept
        if self.counts.columns[gone].total > self.counts.columns[kept].total:
            pass_on(self, kept, gone)

    def dishes(self, theme_id):
        cdef int dish, head = self.column_of(theme_id)
        cdef const int64_t* ids = self.franchise.ids.data
        return [dish for dish in range(self.franchise.width) if ids[dish] == ~head] + [head]

    def part(self, theme_id, int64_t old_id, set dishes not None):
        """Nothing happens unless both are left with words."""
        cdef int dish
        sizes = {dish: self.counts.columns[dish].total for dish in self.dishes(theme_id)}
        going = [dish for dish in sizes if sizes[dish] and dish in dishes]
        staying = [dish for dish in sizes if sizes[dish] and dish not in dishes]
        if not (going and staying and 0 < old_id < self.next_id and self.find_column(old_id) < 0):
            return
        if self.column_of(theme_id) not in staying:
            pass_on(self, self.column_of(theme_id), max(staying, key=sizes.get))
        cdef int head = max(going, key=sizes.get)
        for dish in going:
            self.franchise.ids.data[dish] = old_id if dish == head else ~head
        self.emit(SPLIT, old_id, theme_id)
        self.note_due_labels()

    # Asking

    def words(self, theme_id, int count):
        """Those of a merged theme's dishes, each by its share."""
        cdef int dish
        dishes = self.dishes(theme_id)
        if len(dishes) == 1:
            return Learner.words(self, theme_id, count)
        total, weights = sum([self.counts.columns[dish].total for dish in dishes]), Counter()
        for dish in dishes:
            for word, weight in self.counts.top_words(self.corpus, dish, count, BY_EXCESS):
                weights[word] += weight * self.counts.columns[dish].total / total
        return list(map(Word._make, weights.most_common(count)))

    cdef int find_column(self, int64_t id) noexcept nogil:
        cdef int dish
        for dish in range(self.franchise.width):
            if id > 0 and self.franchise.ids.data[dish] == id:
                return dish
        return -1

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
        sizes = queries.dish_sizes(self, self.franchise.width, source)
        total = sum(sizes)
        for dish in range(self.franchise.width):
            if self.franchise.ids.data[dish] < 0:
                sizes[~self.franchise.ids.data[dish]] += sizes[dish]
        shown = [
            Theme(self.franchise.ids.data[dish], size / total)
            for dish, size in enumerate(sizes)
            if size and self.franchise.ids.data[dish] > 0
        ]
        return sorted(shown, key=lambda theme: (-theme.share, theme.theme_id))

    def typical(self, theme_id, int count):
        return typical_documents(self, self.column_of(theme_id), count)

    # The whole state

    cdef dict numbers(self):
        return {
            **<dict>self.franchise.concentrations,
            "strength": self.strength,
            **<dict>self.visit.evidence,
            "credit": self.credit,
            "visits": self.visits,
            "spare_ids": self.spare_ids,
        }

    def digest(self):
        cdef bytes state = Section("themes.state", self.numbers()).packed()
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
        yield Section("themes.state", self.numbers())
        yield Section("themes.ids", {"ids": np.frombuffer(self.franchise.ids.dump(), np.int64)})
        yield from self.franchise.sources.save("themes.sources")

    def load(self, sections):
        Learner.load(self, sections)
        state = sections.require("themes.state").fill(self.numbers())
        self.franchise.concentrations = state
        self.visit.evidence = state
        self.strength, self.credit = state["strength"], state["credit"]
        self.visits, self.spare_ids = state["visits"], state["spare_ids"]
        alpha, kappa, gamma = state["alpha"], state["kappa"], state["gamma"]
        observed, expected = state["observed"], state["expected"]
        if not (
            is_concentration(alpha) and is_concentration(kappa) and is_concentration(gamma)
            and 1e-3 <= self.strength <= 1e5 and 0 <= observed < 1e15 and 0 <= expected < 1e15
            and -2**40 < self.credit <= 0 <= self.visits < 2**40
            and 0 <= self.spare_ids <= IDS_PER_OPERATION // 2
        ):
            malformed("state of the themes")
        ids = sections.require("themes.ids").array("ids", np.int64)
        given, heads = ids[ids > 0], ~ids[ids < 0]
        if (
            len(ids) != self.franchise.limit or len(set(given)) != len(given)
            or not (np.all(given < self.next_id) and np.isin(heads, np.flatnonzero(ids > 0)).all())
        ):
            malformed("ids of the themes")
        self.franchise.ids.load(ids.tobytes())
        self.franchise.sources.load(sections, "themes.sources")

    cdef int recount(self) except -1 nogil:
        cdef int dish
        with gil:
            Recount(self, self.franchise).run()
        for dish in range(max(self.franchise.limit, self.names.size)):
            if dish < self.franchise.limit and self.franchise.ids.data[dish]:
                if self.counts.columns[dish].total == 0:
                    malformed("ids of the themes")
            elif self.is_named(dish):
                malformed("names of the themes")
        return 0
