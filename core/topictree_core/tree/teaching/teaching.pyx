"""Learns the weights from the lessons, and how far they can be trusted."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, uint64_t
from libc.string cimport memset

from topictree_core.bag cimport BagWord, count_tokens, read_word
from topictree_core.buffers cimport Blobs, blob_length, malformed
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.random cimport below
from topictree_core.tree.constraints cimport admits, in_made
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport (
    IS_MADE, NOWHERE, ROOT, Node, has_mark, home_of, is_under, lesson_of, vector_of,
)
from topictree_core.tree.teaching.advice cimport (
    BROUGHT, LEFT, REJECTED, Advice, Calibration, Hint, Lessons,
)
from topictree_core.tree.teaching.calibrating cimport calibrate, is_sound
from topictree_core.tree.teaching.tuning cimport tuning
from topictree_core.tree.teaching.weights cimport (
    AMOUNT_UNIT, AMOUNTS, MOST_AMOUNT, Lesson, cues_in, put_cues,
)
from topictree_core.vectors cimport check_vector, is_vector, put_vector, vector_in

from topictree_core import sections as stored

LESSON = np.dtype([
    *[(name, "<i4") for name in ("pupil", "topic", "tag", "is_correction")],
    ("scale", "<f4"), ("columns", "<i4", (AMOUNTS,)), ("amounts", "<i4", (AMOUNTS,)),
    ("has_cues", "<i4"),
])
cdef int SECTION_LESSONS = 16_384, KIN_TRIES = 200


def _sections(name, bytes memory, count):
    lessons = np.frombuffer(memory, LESSON, count)
    for start in range(0, count, SECTION_LESSONS):
        yield stored.Section(name, stored.columns(lessons[start:start + SECTION_LESSONS]))


def _packed(sections, name):
    return b"".join([it.records(LESSON).tobytes() for it in sections.each(name)])


@cython.final
cdef class Teacher:
    def __cinit__(self, Lessons lessons not None):
        self.tree, self.lessons, self.advice = lessons.tree, lessons, Advice(lessons)
        self.scorer = Scorer(self.tree)
        self.examples, self.example_vectors = Blobs(), Blobs()

    cdef const Document* document(self, const Lesson* lesson) noexcept nogil:
        if lesson.pupil < 0:
            return <Document*>self.examples.data[~lesson.pupil]
        return document_at(self.tree.corpus, lesson.pupil)

    cdef const int8_t* vector(self, const Lesson* lesson) noexcept nogil:
        if lesson.pupil < 0:
            return vector_in(self.example_vectors, ~lesson.pupil)
        return vector_of(self.tree, lesson.pupil)

    cdef int count(self, int topic, int change) except -1 nogil:
        cdef Node* node = &self.tree.nodes[topic]
        node.lessons += change
        self.tree.claims.data[topic] = self.tree.claims.data[topic] + change
        return self.tree.list_nodes() if node.lessons == (change > 0) else 0

    cdef Lesson* enrol(self, int32_t pupil, int topic) except NULL nogil:
        self.lessons.size += 1
        self.lessons.memory.grow(self.lessons.size * (sizeof(Lesson) // 4))
        cdef Lesson* lesson = self.lessons.at(self.lessons.size - 1)
        memset(lesson, 0, sizeof(Lesson))
        lesson.pupil, lesson.topic = pupil, topic
        if pupil >= 0:
            self.tree.taught_to.grow(pupil + 1)
            self.tree.taught_to.data[pupil] = topic
            self.lessons.places.grow(pupil + 1)
            self.lessons.places.data[pupil] = self.lessons.size
            self.lessons.weights.count_uses(self.document(lesson), 1)
            self.lessons.weights.count_cues(pupil, 1)
        self.count(topic, 1)
        self.news += 1.0 / self.tree.nodes[topic].lessons
        return lesson

    cdef int assign(self, Lesson* lesson, int topic) except -1 nogil:
        if topic != lesson.topic:
            self.count(lesson.topic, -1)
            self.count(topic, 1)
        lesson.topic = topic
        if lesson.pupil >= 0:
            self.tree.taught_to.data[lesson.pupil] = topic
        return 0

    cdef int drop(self, Lesson* lesson) except -1 nogil:
        cdef int32_t* places = self.lessons.places.data
        cdef int32_t pupil = lesson.pupil
        self.lessons.weights.add(lesson, self.document(lesson), self.vector(lesson), -1)
        self.count(lesson.topic, -1)
        if pupil < 0:
            self.tree.corpus.count_uses(self.document(lesson), -1)
            self.examples.release(~pupil)
            self.example_vectors.release(~pupil)
        else:
            self.lessons.weights.count_uses(self.document(lesson), -1)
            self.lessons.weights.count_cues(pupil, -1)
        self.lessons.size -= 1
        lesson[0] = self.lessons.at(self.lessons.size)[0]
        if lesson.pupil >= 0:
            places[lesson.pupil] = lesson - self.lessons.at(0) + 1
        if pupil >= 0:
            places[pupil], self.tree.taught_to.data[pupil] = 0, ROOT
        return 0

    cdef int withdraw(self, Lesson* lesson) except -1 nogil:
        """Takes it out of the weights, and has the advice measure its document without it."""
        cdef const Document* document = self.document(lesson)
        cdef const int8_t* vector = self.vector(lesson)
        self.lessons.weights.add(lesson, document, vector, -1)
        if lesson.pupil < 0:
            self.scorer.score_text(document, vector)
        else:
            self.scorer.score_member(lesson.pupil)
        return self.advice.measure(self.scorer, lesson.pupil, vector)

    cdef int study(self, Lesson* lesson) except -1 nogil:
        cdef Lesson before = lesson[0]
        self.withdraw(lesson)
        self.solve(lesson)
        calibrate(self.advice, self.scorer, &before)
        return self.lessons.weights.add(lesson, self.document(lesson), self.vector(lesson), 1)

    cdef int study_others(self, int count) except -1 nogil:
        cdef int _, index, size = self.lessons.size
        for _ in range(min(count, size + self.lessons.hint_count)):
            index = below(&self.tree.random, size + self.lessons.hint_count)
            if index < size:
                self.study(self.lessons.at(index))
            else:
                self.study_hint(self.lessons.hint(index - size))
        return 0

    cdef int study_kin(self, int topic, int count) except -1 nogil:
        """Up to so many of a topic's lessons, as far as a bounded search finds them."""
        cdef Lesson* lesson
        cdef int _
        for _ in range(min(KIN_TRIES * count, self.lessons.size)):
            lesson = self.lessons.at(below(&self.tree.random, self.lessons.size))
            if lesson.topic == topic and count:
                self.study(lesson)
                count -= 1
        return 0

    cdef void solve(self, Lesson* lesson) noexcept nogil:
        """The lesson's own amount makes up a part of each shortfall, and that against the rival the
        rest. The classes above its topic have no weights against it, since those would be its own.
        """
        cdef const double* margins = self.advice.margins.data
        cdef double rivals[AMOUNTS + 1]
        cdef int32_t columns[AMOUNTS + 1]
        cdef double own = -INFINITY, above = -INFINITY, square = self.advice.lengths.square
        cdef int column, at, size = 1
        memset(lesson.amounts, 0, sizeof(lesson.amounts))
        memset(lesson.columns, 0, sizeof(lesson.columns))
        lesson.scale = self.advice.lengths.scale
        lesson.has_cues = cues_in(self.lessons.weights.cues, lesson.pupil) != NULL
        for column in self.advice.classes.data[:self.advice.classes.size]:
            if admits(self.tree, lesson.topic, column):
                own = max(own, margins[column])
            elif is_under(self.tree, lesson.topic, column):
                above = max(above, margins[column])
            else:
                at = size
                while at > 1 and margins[column] > rivals[at - 1]:
                    rivals[at], columns[at] = rivals[at - 1], columns[at - 1]
                    at -= 1
                rivals[at], columns[at] = margins[column], column
                size = min(size + 1, AMOUNTS)
        if square < 0.01 or own == -INFINITY:
            return
        cdef double softness = tuning.softness, tags = self.tree.nodes[lesson.topic].lessons
        cdef double doubt = tuning.distrust * max(rivals[1] - own, 0) if size > 1 else 0
        if not in_made(self.tree, lesson.topic):
            own -= tuning.learned_margin
        elif lesson.is_correction and not (lesson.tag and doubt == 0):
            own -= tuning.correction_margin
        else:  # A tag; or one that was mended to what the others say, which needs no more pull.
            own -= 1
            softness += (tuning.tag_softness + doubt) * tags / (tags + tuning.many_tags)
        cdef double part = 0, total = 0, stiffness = 1 + softness / square
        for at in range(1, size):
            if rivals[at] - own > part:
                total += rivals[at] - own
                part = stiffness * total / (1 + stiffness * at)
        part = max(part, above - own)
        columns[0], rivals[0] = lesson.topic, part / stiffness
        for at in range(1, size):
            rivals[at] = min(own + part - rivals[at], 0)
        for at in range(size):
            total = AMOUNT_UNIT * rivals[at] / square
            lesson.amounts[at] = <int32_t>min(max(total, -MOST_AMOUNT), MOST_AMOUNT)
            if lesson.amounts[at] == 0:
                break
            lesson.columns[at] = columns[at]

    cdef int add_example(self, int topic, example) except -1:
        cdef bytes bag = example.bag, vector = example.vector
        cdef int index = 0, length = count_tokens(bag)
        cdef const char* at = bag
        cdef const char* end = at + len(bag)
        cdef BagWord word
        check_vector(vector, self.tree.corpus.dimensions)
        while index < self.examples.size and self.examples.data[index] != NULL:
            index += 1
        cdef Document* document = <Document*>self.examples.allocate(
            index, sizeof(Document) + 4 * length
        )
        memset(document, 0, sizeof(Document))
        while at < end:
            at = read_word(at, &word)
            tokens_of(document)[document.length] = self.tree.corpus.intern(word.text, word.length)
            document.length += 1
        document = <Document*>self.examples.allocate(index, sizeof(Document) + 4 * document.length)
        document.title_length = example.title_length
        self.tree.corpus.count_uses(document, 1)
        put_vector(self.example_vectors, index, vector)
        self.tree.prepare()
        return self.study(self.enrol(~index, topic))

    cdef int pass_examples(self, int topic, int heir) except -1 nogil:
        cdef Lesson* lesson
        cdef int index
        for index in range(self.lessons.size - 1 if self.examples.size else -1, -1, -1):
            lesson = self.lessons.at(index)
            if lesson.pupil < 0 and lesson.topic == topic:
                if heir == ROOT:
                    self.drop(lesson)
                else:
                    self.assign(lesson, heir)
        cdef Lesson hint
        for index in range(self.lessons.hint_count - 1, -1, -1):
            hint = self.lessons.hint(index)[0]
            if hint.topic == topic:
                self.drop_hint(index)
                if heir != ROOT and hint.tag == BROUGHT:  # What it left may be the heir's own.
                    self.add_hint(hint.pupil, heir, BROUGHT)
        return 0

    # Hints

    cdef int count_hint(self, const Lesson* hint, int change) except -1 nogil:
        self.lessons.hinted.grow(hint.pupil + 1)
        self.lessons.rejected.grow(hint.pupil + 1)
        (self.lessons.hinted.data + hint.pupil)[0] += change
        (self.lessons.rejected.data + hint.pupil)[0] += change * (hint.tag == REJECTED)
        (self.tree.claims.data + hint.topic)[0] += change
        return self.lessons.weights.add(hint, self.document(hint), self.vector(hint), change)

    cdef int add_hint(self, int32_t slot, int topic, Hint kind) except -1 nogil:
        self.lessons.hint_count += 1
        self.lessons.hints.grow(self.lessons.hint_count * (sizeof(Lesson) // 4))
        cdef Lesson* hint = self.lessons.hint(self.lessons.hint_count - 1)
        memset(hint, 0, sizeof(Lesson))
        hint.pupil, hint.topic, hint.tag = slot, topic, kind
        return self.count_hint(hint, 1)

    cdef int drop_hint(self, int index) except -1 nogil:
        self.count_hint(self.lessons.hint(index), -1)
        self.lessons.hint_count -= 1
        self.lessons.hint(index)[0] = self.lessons.hint(self.lessons.hint_count)[0]
        return 0

    cdef int drop_hints(self, int32_t slot) except -1 nogil:
        cdef int index = self.lessons.hint_count
        while slot < self.lessons.hinted.size and self.lessons.hinted.data[slot]:
            index -= 1
            if self.lessons.hint(index).pupil == slot:
                self.drop_hint(index)
        return 0

    cdef int study_hint(self, Lesson* hint) except -1 nogil:
        """Its topic against the best of all the others. A lesson overrules it."""
        cdef double inside = -INFINITY, outside = -INFINITY, amount = 0
        cdef double sign = 1 if hint.tag == BROUGHT else -1, softness = tuning.softness
        cdef int column, taught = lesson_of(self.tree, hint.pupil)
        self.withdraw(hint)
        for column in self.advice.classes.data[:self.advice.classes.size]:
            if is_under(self.tree, column, hint.topic):
                inside = max(inside, self.advice.margins.data[column])
            else:
                outside = max(outside, self.advice.margins.data[column])
        if hint.tag != REJECTED:
            softness *= 1 + self.tree.nodes[hint.topic].lessons / tuning.hint_lessons
        if min(inside, outside) > -INFINITY and (
            taught == ROOT or sign < 0 and not is_under(self.tree, taught, hint.topic)
        ):
            amount = max(tuning.hint_margin - sign * (inside - outside), 0)
            amount *= AMOUNT_UNIT / (self.advice.lengths.square + softness)
        hint.columns[0], hint.amounts[0] = hint.topic, <int32_t>(sign * min(amount, MOST_AMOUNT))
        hint.scale = self.advice.lengths.scale
        return self.lessons.weights.add(hint, self.document(hint), self.vector(hint), 1)

    # Documents that change

    cdef int lend(
        self, int32_t slot, const Document* document, const int8_t* vector, int sign
    ) except -1 nogil:
        cdef int index
        if self.lessons.of(slot) != NULL:
            self.lessons.weights.add(self.lessons.of(slot), document, vector, sign)
            self.lessons.weights.count_uses(document, sign)
            self.lessons.weights.count_cues(slot, sign)
        if slot < self.lessons.hinted.size and self.lessons.hinted.data[slot]:
            for index in range(self.lessons.hint_count):
                if self.lessons.hint(index).pupil == slot:
                    self.lessons.weights.add(self.lessons.hint(index), document, vector, sign)
        return 0

    cdef int set_cues(self, int32_t slot, bytes cues) except -1:
        cdef const Lesson* lesson = self.lessons.of(slot)
        if lesson != NULL:
            self.lend(slot, self.document(lesson), self.vector(lesson), -1)
        put_cues(self.lessons.weights.cues, slot, cues)
        if lesson != NULL:
            self.lend(slot, self.document(lesson), self.vector(lesson), 1)
        self.has_cues = True
        return 0

    # The whole state

    @property
    def memory_bytes(self):
        return (
            self.lessons.weights.memory_bytes + 4 * self.lessons.memory.capacity
            + 4 * (self.lessons.places.capacity + self.lessons.hints.capacity)
            + 8 * self.lessons.hinted.capacity
            + self.examples.memory_bytes + self.example_vectors.memory_bytes
        )

    def digest(self):
        cdef const Lesson* lesson
        cdef const Document* document
        cdef int32_t word
        cdef uint64_t digest = absorb_bytes(0, &self.lessons.calibration, sizeof(Calibration))
        for index in range(self.lessons.size):
            lesson = self.lessons.at(index)
            digest = absorb_bytes(digest, &lesson.topic, sizeof(Lesson) - 4)
            if lesson.pupil >= 0:
                digest = absorb(digest, self.tree.corpus.sequences.data[lesson.pupil])
                continue
            document = self.document(lesson)
            for word in tokens_of(document)[:document.length]:
                digest = absorb(digest, self.tree.corpus.fingerprints.data[word])
            digest = absorb_bytes(digest, self.vector(lesson), blob_length(self.vector(lesson)))
        for index in range(self.lessons.hint_count):
            lesson = self.lessons.hint(index)
            digest = absorb_bytes(digest, &lesson.topic, sizeof(Lesson) - 4)
            digest = absorb(digest, self.tree.corpus.sequences.data[lesson.pupil])
        cdef const void* cues
        cdef int32_t slot
        for slot in self.tree.members.data[:self.tree.members.size]:
            cues = cues_in(self.lessons.weights.cues, slot)
            digest = absorb_bytes(digest, cues, blob_length(cues))
        return digest

    def save(self):
        """A deleted document's cues are let go only here, or when its slot is used again."""
        cdef Py_ssize_t slot
        for slot in range(self.lessons.weights.cues.size):
            if not self.tree.corpus.sequences.data[slot]:
                self.lessons.weights.cues.release(slot)
        yield stored.Section("tree.calibration", self.lessons.calibration)
        yield stored.Section("tree.teacher", {"has_cues": self.has_cues, "news": self.news})
        yield from _sections("tree.lessons", self.lessons.memory.dump(), self.lessons.size)
        yield from _sections("tree.hints", self.lessons.hints.dump(), self.lessons.hint_count)
        yield from self.lessons.weights.cues.save("tree.cues")
        yield from self.examples.save("tree.examples")
        yield from self.example_vectors.save("tree.example_vectors")

    def load(self, sections):
        """Comes before the tree's own, which asks what has a lesson. `rebuild` checks the rest."""
        fields = sections.require("tree.calibration")
        self.lessons.calibration = fields.fill(self.lessons.calibration)
        if not is_sound(&self.lessons.calibration):
            malformed("calibration")
        fields = sections.get("tree.teacher")
        self.has_cues, self.news = fields.get("has_cues", False), fields.get("news", 0.0)
        packed, hints = _packed(sections, "tree.lessons"), _packed(sections, "tree.hints")
        self.lessons.hints.load(hints)
        self.lessons.hint_count = len(hints) // sizeof(Lesson)
        self.lessons.weights.cues.load(sections, "tree.cues")
        if self.lessons.weights.cues.size > self.tree.corpus.documents.size * self.has_cues:
            malformed("cues")
        self.lessons.memory.load(packed)
        self.lessons.size = len(packed) // sizeof(Lesson)
        self.examples.load(sections, "tree.examples")
        self.example_vectors.load(sections, "tree.example_vectors")
        pupils = np.frombuffer(packed, LESSON)["pupil"]
        held = [index for index in range(self.examples.size) if self.examples.data[index] != NULL]
        if (
            len(np.unique(pupils)) != len(pupils) or sorted(~pupils[pupils < 0]) != held
            or pupils.max(initial=-1) >= self.tree.corpus.documents.size
        ):
            malformed("lessons")
        for index in held:
            self.check_example(index)
        places = np.zeros(pupils.max(initial=-1) + 1, np.int32)
        places[pupils[pupils >= 0]] = np.flatnonzero(pupils >= 0) + 1
        self.lessons.places.load(places.tobytes())
        places[pupils[pupils >= 0]] = np.frombuffer(packed, LESSON)["topic"][pupils >= 0]
        self.tree.taught_to.load(places.tobytes())

    cdef int check_example(self, int index) except -1:
        cdef const Document* document = <Document*>self.examples.data[index]
        cdef const int8_t* vector = vector_in(self.example_vectors, index)
        cdef Py_ssize_t size = blob_length(document) - <Py_ssize_t>sizeof(Document)
        cdef int32_t word
        if size < 0 or size != 4 * <Py_ssize_t>document.length:
            malformed("example")
        for word in tokens_of(document)[:document.length]:
            if not 0 <= word < self.tree.corpus.uses.size:
                malformed("word of an example")
        size = blob_length(vector)
        if vector != NULL and not is_vector(vector, size, self.tree.corpus.dimensions):
            malformed("vector of an example")
        return self.tree.corpus.count_uses(document, 1)

    cdef int check_lesson(self, const Lesson* lesson, bint is_hint) except -1:
        cdef int at, columns = self.tree.node_count
        cdef bint sound = ROOT < lesson.topic < columns and 0 <= lesson.scale <= 1
        sound = sound and self.tree.nodes[lesson.topic].id > 0
        for at in range(AMOUNTS):
            sound &= 0 <= lesson.columns[at] < columns
            sound &= -MOST_AMOUNT <= lesson.amounts[at] <= MOST_AMOUNT
        if sound and is_hint:
            sound = has_mark(self.tree, lesson.topic, IS_MADE) and lesson.pupil >= 0
            sound = sound and home_of(self.tree, lesson.pupil) != NOWHERE and not lesson.has_cues
            sound = sound and lesson.tag in (BROUGHT, LEFT, REJECTED)
        elif sound and lesson.pupil < 0:
            sound = has_mark(self.tree, lesson.topic, IS_MADE)
        elif sound:
            at = home_of(self.tree, lesson.pupil)
            sound = at != NOWHERE and is_under(self.tree, at, lesson.topic)
        return 0 if sound else malformed("lesson")

    def rebuild(self):
        cdef const Lesson* lesson
        for index in range(self.lessons.size):
            lesson = self.lessons.at(index)
            self.check_lesson(lesson, False)
            self.count(lesson.topic, 1)
            if lesson.pupil >= 0:
                self.lessons.weights.count_uses(self.document(lesson), 1)
                self.lessons.weights.count_cues(lesson.pupil, 1)
            self.lessons.weights.add(lesson, self.document(lesson), self.vector(lesson), 1)
        for index in range(self.lessons.hint_count):
            self.check_lesson(self.lessons.hint(index), True)
            self.count_hint(self.lessons.hint(index), 1)
