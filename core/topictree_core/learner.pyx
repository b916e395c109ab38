"""The base of both models, and the runner that drives them through operations side by side."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

cimport cython
from libc.math cimport ceil, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy
from posix.time cimport CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from topictree_core.aside cimport Aside
from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs, blob_length, malformed, prefetch
from topictree_core.corpus cimport Corpus, Document, document_at
from topictree_core.counts cimport BY_EXCESS, BY_SHARE, Ranking, WordCounts, count_in
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.random cimport below
from topictree_core.terms cimport (
    LABEL_TERMS, SHOWN_TERMS, Label, has_form_of, keep_label, kept_label,
)
from topictree_core.vectors cimport check_vector, put_vector

from topictree_core import results
from topictree_core.bag import unpack_bag
from topictree_core.sections import Section


cdef enum Operation:
    ADD
    DELETE
    REFINE

cdef enum:
    LABEL_CANDIDATES = 8
    FEWEST_SHARED = 3  # Fewer operations take less time than starting a thread for them.
    STRIDE = 8  # A thread that was woken for each operation would find its cache cold each time.

MAX_IDS_PER_OPERATION = IDS_PER_OPERATION
REFINE_DOCUMENTS = REFINE_STEP


cdef double thread_seconds() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef class Learner:
    section = "learner"  # How the names of its sections start.
    seat_head = None  # The dtype of the struct that each seat starts with, if there is one.

    def __init__(self, Corpus corpus not None, uint64_t seed, uint64_t stream):
        self.corpus = corpus
        self.random.state = absorb(absorb(0, seed), stream)
        self.counts, self.seats, self.names = WordCounts(), Blobs(), Blobs()
        self.members, self.positions = Ints(), Ints()
        self.events, self.answer_ids = Longs(), Longs()
        self.answer_values, self.answer_ends = Doubles(), Ints()
        self.unlabelled, self.labels, self.label_texts = Longs(), Longs(), Blobs()
        self.next_id, self.has_seats = 1, True
        for i in range(RECENT):
            self.recent[i] = -1

    cdef bint takes(self, int32_t slot, int length) noexcept nogil:
        return length > 0

    cdef int add(self, int32_t slot) except -1 nogil:
        return 0

    cdef int remove(self, int32_t slot) except -1 nogil:
        return 0

    cdef int refine(self) except -1 nogil:
        return 0

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        return 0

    cdef int recount(self) except -1 nogil:
        return 0

    cdef int find_column(self, int64_t id) noexcept nogil:
        return -1

    cdef int find_label(self, int column, Label* label) except -1 nogil:
        """Single words. With no list of its documents, its commonest word stands for them."""
        cdef int32_t words[LABEL_CANDIDATES + 1]
        cdef double weights[LABEL_CANDIDATES + 1]
        cdef Ranking ranking = Ranking(&words[0], &weights[0], 0, LABEL_CANDIDATES)
        cdef int32_t word, most, fewest
        self.counts.rank(self.corpus, column, BY_SHARE, 1, &ranking)
        if ranking.size:
            most = count_in(&self.counts.rows[words[0]], column)
            fewest = <int32_t>ceil(max(sqrt(most) / 2, most / 50.0))  # 2 of 10, and 5 of 100.
            self.counts.rank(self.corpus, column, BY_EXCESS, fewest, &ranking)
        label.size = 0
        for word in words[:ranking.size]:
            if label.size < LABEL_TERMS and not has_form_of(self.corpus, label, word):
                label.terms[label.size].words[0] = word
                label.terms[label.size].length, label.terms[label.size].example_count = 1, 0
                label.terms[label.size].holders = label.terms[label.size].turns = 0
                label.size += 1
        label.shown = min(label.size, SHOWN_TERMS)
        return 0

    cdef bint is_gathering(self, int column) noexcept nogil:
        return False

    cdef int column_of(self, int64_t id) except -1:
        cdef int column = self.find_column(id)
        if column < 0:
            raise KeyError(id)
        return column

    cdef int32_t pick_any(self) noexcept nogil:
        return self.members.data[below(&self.random, self.members.size)]

    cdef int32_t pick_recent(self, int window) noexcept nogil:
        """One of the last `window` arrivals or, if that one is no member, any member."""
        cdef int back = below(&self.random, min(window, self.now))
        cdef int32_t slot = self.recent[(self.now - back) % RECENT]
        return slot if slot >= 0 else self.pick_any()

    cdef int32_t pick_next(self) noexcept nogil:
        self.cursor = (self.cursor + 1) % self.members.size
        return self.members.data[self.cursor]

    cdef void prefetch_next(self) noexcept nogil:
        cdef int32_t slot = self.members.data[(self.cursor + 2) % self.members.size]
        cdef int line
        for line in range(6):
            prefetch(self.corpus.documents.data[slot] + 64 * line)
        prefetch(self.seats.data[slot])

    cdef int emit(self, EventKind kind, int64_t subject, int64_t other) except -1 nogil:
        self.events.push(self.operation)
        self.events.push(kind)
        self.events.push(subject)
        self.events.push(other)
        if kind == MERGED or kind == RETIRED:
            return self.note_label(subject)
        return self.unlabelled.push(subject)

    cdef int note_label(self, int64_t subject) except -1 nogil:
        """Labels are taken here, since after the run they would depend on where it ended."""
        cdef Label label
        cdef int length, column = self.find_column(subject)
        if column < 0:
            return 0
        self.labels.push(self.events.size // 4)
        self.labels.push(subject)
        self.labels.push(self.is_named(column))
        self.labels.push(self.label_texts.size)
        if not self.is_named(column):
            self.find_label(column, &label)
            return keep_label(self.corpus, &label, self.label_texts)
        cdef const char* name = self.names.data[column]
        length = blob_length(name)
        memcpy(self.label_texts.allocate(self.label_texts.size, length), name, length)
        return 0

    cdef int note_due_labels(self) except -1 nogil:
        cdef Py_ssize_t waiting = 0
        cdef int64_t subject
        cdef int column
        for subject in self.unlabelled.data[:self.unlabelled.size]:
            column = self.find_column(subject)
            if column >= 0 and self.is_gathering(column):
                self.unlabelled.data[waiting] = subject
                waiting += 1
            else:
                self.note_label(subject)
        self.unlabelled.size = waiting
        return 0

    cdef int answer(self, int64_t id, double value) except -1 nogil:
        self.answer_ids.push(id)
        return self.answer_values.push(value)

    cdef bint is_named(self, int column) noexcept nogil:
        return column < self.names.size and self.names.data[column] != NULL

    def name(self, id):
        cdef int column = self.column_of(id)
        if not self.is_named(column):
            return ""
        cdef const char* text = self.names.data[column]
        return text[:blob_length(text)].decode(errors="replace")

    def set_name(self, id, str name not None):
        cdef int column = self.column_of(id)
        cdef bytes text = name.encode()
        self.names.release(column)
        if text:
            memcpy(self.names.allocate(column, len(text)), <const char*>text, len(text))

    def words(self, id, int count):
        """No root gathers a theme's function words, so what is only usual is weighed down."""
        return self.counts.top_words(self.corpus, self.column_of(id), count, BY_EXCESS)

    def label_terms(self, id):
        """The terms of its automatic label, the best first, and how many of them are shown."""
        cdef Label label
        cdef Blobs kept = Blobs()
        self.find_label(self.column_of(id), &label)
        keep_label(self.corpus, &label, kept)
        return kept_label(kept, 0)

    cdef int prepare(self) except -1 nogil:
        self.counts.reserve_words(self.corpus.uses.size)
        self.seats.grow(self.corpus.documents.size)
        return self.positions.grow(self.corpus.documents.size)

    cdef int follow(self, Ints operations, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef double began = thread_seconds()
        cdef int32_t kind, slot
        cdef int index
        self.prepare()
        for index in range(start, stop):
            self.operation = index
            kind, slot = operations.data[2 * index], operations.data[2 * index + 1]
            if kind == ADD:
                self.arrive(slot)
            elif kind == DELETE:
                self.leave(slot)
            elif self.members.size:
                self.refine()
            self.note_due_labels()
        self.operation = 0
        self.seconds += thread_seconds() - began
        return 0

    cdef int arrive(self, int32_t slot) except -1 nogil:
        self.now = self.corpus.sequences.data[slot]
        self.recent[self.now % RECENT] = -1
        if self.takes(slot, document_at(self.corpus, slot).length):
            self.recent[self.now % RECENT] = slot
            self.positions.data[slot] = self.members.size
            self.members.push(slot)
            self.add(slot)
        return self.answer_ends.push(self.answer_ids.size)

    cdef int leave(self, int32_t slot) except -1 nogil:
        if not self.takes(slot, document_at(self.corpus, slot).length):
            return 0
        cdef int64_t sequence = self.corpus.sequences.data[slot]
        if self.recent[sequence % RECENT] == slot:
            self.recent[sequence % RECENT] = -1
        self.members.size = self.members.size - 1
        cdef int32_t last = self.members.data[self.members.size]
        self.members.data[self.positions.data[slot]] = last
        self.positions.data[last] = self.positions.data[slot]
        self.remove(slot)
        self.seats.release(slot)
        return 0

    def take_answers(self):
        """Those of the arrivals since the last call."""
        answers = results.Answers(
            self.answer_ends.dump(), self.answer_ids.dump(), self.answer_values.dump()
        )
        self.answer_ends.size = self.answer_ids.size = self.answer_values.size = 0
        return answers

    def take_events(self):
        cdef const int64_t* data = self.events.data
        events = [
            results.Event(data[i], results.EventKind(data[i + 1]), data[i + 2], data[i + 3])
            for i in range(0, self.events.size, 4)
        ]
        self.events.size = 0
        return events

    def take_labels(self):
        """Those for events since the last call. Siblings are not kept apart."""
        cdef const int64_t* data = self.labels.data
        cdef const char* text
        labels = []
        for i in range(0, self.labels.size, 4):
            text, name, terms, shown = self.label_texts.data[data[i + 3]], "", [], 0
            if data[i + 2]:
                name = text[:blob_length(text)].decode(errors="replace")
            else:
                terms, shown = kept_label(self.label_texts, data[i + 3])
            labels.append(results.EventLabel(data[i], data[i + 1], name, terms[:shown]))
        self.labels.size, self.label_texts = 0, Blobs()
        return labels

    @property
    def memory_bytes(self):
        return self.counts.memory_bytes() + self.seats.memory_bytes + 16 * self.seats.capacity

    def digest(self):
        """Covers what this class holds. A subclass adds its own state."""
        cdef uint64_t digest = absorb(self.random.state, self.cursor)
        cdef int32_t slot, column
        cdef const char* name
        with nogil:
            digest = absorb(digest, self.counts.digest(self.corpus))
            for slot in self.members.data[:self.members.size]:
                digest = absorb(digest, self.corpus.sequences.data[slot])
                digest = absorb_bytes(
                    digest, self.seats.data[slot], blob_length(self.seats.data[slot])
                )
            for column in range(self.names.size):
                if self.is_named(column):
                    name = self.names.data[column]
                    digest = absorb_bytes(absorb(digest, column), name, blob_length(name))
        return digest

    def save(self):
        """Yields what this class holds. A subclass yields its own state after it."""
        yield Section(self.section, {
            "random": self.random.state,
            "now": self.now,
            "cursor": self.cursor,
            "next_id": self.next_id,
            "members": np.frombuffer(self.members.dump(), np.int32),
            "unlabelled": np.frombuffer(self.unlabelled.dump(), np.int64),
        })
        yield from self.seats.save(f"{self.section}.seats", self.seat_head)
        yield from self.names.save(f"{self.section}.names")

    def load(self, sections):
        """Reads what `save` wrote. The model is whole once `rebuild` has run."""
        fields = sections.require(self.section)
        self.random.state, self.now = fields.get("random", 0), fields.get("now", 0)
        self.cursor, self.next_id = fields.get("cursor", 0), fields.get("next_id", 0)
        self.members.load(fields.array("members", np.int32).tobytes())
        self.unlabelled.load(fields.array("unlabelled", np.int64).tobytes())
        self.seats.load(sections, f"{self.section}.seats", self.seat_head)
        self.names.load(sections, f"{self.section}.names")
        if not (self.now == self.corpus.arrivals and 0 <= self.cursor < 2**31):
            malformed("position in the stream")
        if not 0 < self.next_id < 2**62 or self.seats.size > self.corpus.documents.size:
            malformed("size")
        self.prepare()
        self.index_members()

    def rebuild(self):
        with nogil:
            self.recount()

    cdef int index_members(self) except -1 nogil:
        cdef Py_ssize_t at, slot
        cdef int64_t sequence
        cdef bint taken, is_member
        for at in range(self.members.size):
            slot = self.members.data[at]
            if not 0 <= slot < self.positions.size or self.positions.data[slot]:
                malformed("list of documents")
            self.positions.data[slot] = at + 1
        for slot in range(self.positions.size):
            sequence = self.corpus.sequences.data[slot]
            taken = sequence > 0 and self.takes(slot, document_at(self.corpus, slot).length)
            is_member = self.positions.data[slot] > 0
            if taken != is_member or (taken and self.has_seats) != (self.seats.data[slot] != NULL):
                malformed("list of documents")
            self.positions.data[slot] = self.positions.data[slot] - is_member
            if is_member and self.now - sequence < RECENT:
                if self.recent[sequence % RECENT] >= 0:
                    malformed("order of arrival")
                self.recent[sequence % RECENT] = slot
        return 0


cdef class Questions:
    def __init__(self, Corpus corpus not None, bags, sources, vectors=(), title_lengths=()):
        self.totals, self.strangers = Ints(), Ints()
        title_lengths = title_lengths or [0] * len(bags)
        self.documents = corpus.parse(bags, sources, title_lengths, self.totals, self.strangers)
        self.vectors = Blobs()
        for at, vector in enumerate(vectors):
            check_vector(vector, corpus.dimensions)
            put_vector(self.vectors, at, vector)

    def word_counts(self):
        return [
            ((<Document*>self.documents.data[i]).length, self.totals.data[i])
            for i in range(self.documents.size)
        ]


@cython.final
cdef class Pass:
    """One learner's way through the operations."""
    cdef Learner learner
    cdef Ints operations
    cdef Aside aside

    def __cinit__(self, Learner learner not None, Ints operations not None):
        self.learner, self.operations, self.aside = learner, operations, Aside()
        self.aside.work, self.aside.context = follow_on, <void*>self

    cdef void set_out(self, int fewest) noexcept:
        """On a thread, as far as the operations go by now, if so many of them are new."""
        cdef Py_ssize_t count = self.operations.size // 2
        if count - (self.aside.allowed if self.aside.running else self.aside.done) >= fewest:
            self.aside.allow(count)

    cdef void hold_still(self) noexcept:
        if self.aside.running:
            with nogil:
                self.aside.join()

    cdef int finish(self) except -1:
        with nogil:
            self.aside.finish(self.operations.size // 2)
        self.aside.done = 0
        return 0


cdef bint follow_on(void* way, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    (<Pass>way).learner.follow((<Pass>way).operations, start, stop)
    return True


@cython.final
@cython.no_gc  # The collector must not take a learner apart while a thread has it.
cdef class Runner:
    """Stages operations, and takes every learner through them.

    Given threads, the second of two learners sets out while they are still being staged. The
    first does when it is told to.
    """
    cdef Corpus corpus
    cdef list learners, passes
    cdef Ints operations  # In pairs: the kind and the slot.
    cdef bint parallel, first_is_held

    def __cinit__(self, Corpus corpus not None, learners, int threads):
        self.corpus, self.learners, self.operations = corpus, list(learners), Ints()
        self.passes = [Pass(learner, self.operations) for learner in self.learners]
        self.parallel = threads > 1 and len(self.learners) == 2

    def __dealloc__(self):
        self.hold_still()

    cdef int stage(self, Operation kind, int32_t slot) except -1:
        if self.operations.size + 2 > self.operations.capacity:
            self.hold_still()
        self.operations.push(kind)
        self.operations.push(slot)
        if self.parallel:
            (<Pass>self.passes[1]).set_out(STRIDE)
        return 0

    cdef void hold_still(self) noexcept:
        """Before an array that the threads read is moved."""
        cdef Pass way
        if self.parallel:
            for way in self.passes:
                way.hold_still()

    def release_first(self):
        """Lets the first learner follow what has been staged so far."""
        if self.parallel and not self.first_is_held:
            (<Pass>self.passes[0]).set_out(STRIDE)

    def hold_first(self):
        """Waits for it, and keeps it where it is until the run."""
        if self.parallel and self.operations.size:
            self.first_is_held = True
            (<Pass>self.passes[0]).hold_still()

    def stage_add(
        self, bytes bag not None, int32_t source=0, bytes vector not None=b"", int title_length=0
    ):
        if not self.corpus.has_room(bag, vector):
            self.hold_still()
        slot = self.corpus.add(bag, source, vector, title_length)
        self.stage(ADD, slot)
        return slot

    def stage_delete(self, slot):
        self.corpus.delete(slot)
        self.stage(DELETE, slot)

    def stage_refine(self):
        self.stage(REFINE, 0)

    def run(self):
        cdef Pass way
        if self.parallel:
            (<Pass>self.passes[1]).set_out(FEWEST_SHARED)
        for way in self.passes:
            way.finish()
        self.operations.size, self.first_is_held = 0, False
        self.corpus.settle()

    def rebuild(self):
        with ThreadPoolExecutor(1 + self.parallel) as pool:
            list(pool.map(Learner.rebuild, self.learners))

    def remove_words(self, words, slots=None):
        cdef bytes dropped = self.corpus.flag_words(words)
        for slot in self.corpus.slots_with(dropped).tolist() if slots is None else slots:
            self.corpus.check(slot)
            self.keep_only(slot, self.corpus.without(slot, dropped), -1)
        self.corpus.settle()

    def shorten(self, slot, bytes bag not None):
        """A line that is left alone is no title."""
        if bag != self.corpus.bag(slot):
            self.keep_only(slot, self.parsed(slot, bag, 0), len(unpack_bag(bag)))
            self.corpus.settle()

    def lengthen(self, int32_t slot, bytes bag not None, int title_length):
        """A learner that has a seat for each word takes it anew, and so does one that had none."""
        cdef Learner learner
        cdef int length = self.corpus.word_count(slot)
        cdef int64_t sequence = self.corpus.sequences.data[slot]
        for word in map(str.encode, unpack_bag(bag)):
            self.corpus.intern(word, len(word))
        cdef Blobs copy = self.parsed(slot, bag, title_length)
        anew = []
        for learner in self.learners:
            learner.prepare()
            if learner.has_seats or not learner.takes(slot, length):
                learner.leave(slot)
                anew.append(learner)
            else:
                learner.shorten(slot, <Document*>copy.data[0])
        self.corpus.overwrite(slot, <Document*>copy.data[0])
        for learner in anew:
            if learner.now - sequence < RECENT:
                learner.recent[sequence % RECENT] = slot
            learner.positions.data[slot] = learner.members.size
            learner.members.push(slot)
            learner.add(slot)
            learner.answer_ids.size = learner.answer_values.size = 0
            learner.note_due_labels()
        self.corpus.settle()

    cdef Blobs parsed(self, int32_t slot, bytes bag, int title_length):
        source = document_at(self.corpus, slot).source
        return self.corpus.parse([bag], [source], [title_length], Ints(), Ints())

    cdef int keep_only(self, int32_t slot, Blobs copy, int no_title_length) except -1:
        cdef Learner learner
        cdef Document* kept = <Document*>copy.data[0]
        self.corpus.carry_title(slot, kept)
        if kept.title_length == no_title_length:
            kept.title_length = 0
        for learner in self.learners:
            if learner.takes(slot, kept.length):
                learner.shorten(slot, kept)
            else:
                learner.leave(slot)
        return self.corpus.overwrite(slot, kept)
