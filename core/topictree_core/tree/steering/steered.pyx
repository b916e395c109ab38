"""Takes the lessons through the tree's operations."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from topictree_core.buffers cimport Longs, blob_length
from topictree_core.corpus cimport Corpus, Document, document_at
from topictree_core.learner cimport REFINE_STEP
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.tree.state cimport IS_EDITED, IS_MADE, ROOT, face_at, has_mark, vector_of
from topictree_core.tree.steering.advice cimport Advice, Lessons
from topictree_core.tree.steering.calibrating cimport note_arrival
from topictree_core.tree.steering.teaching cimport Teacher
from topictree_core.tree.steering.tuning cimport tuning
from topictree_core.tree.steering.weights cimport Lesson
from topictree_core.tree.uneven.showing cimport ShownTree

from topictree_core.sections import Section


cdef class SteeredTree(ShownTree):
    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings)
        self.lessons, self.expected = Lessons(self), Longs()

    cdef int start_steering(self) except -1:
        if self.reshaper is None:
            raise ValueError("the paper preset learns by itself, and cannot be taught or edited")
        if self.teacher is None:
            self.teacher = Teacher(self.lessons)
            self.scorer.advisor = self.advice = Advice(self.lessons)
            self.advice.seats = True
        return 0

    def new_advisor(self):
        return Advice(self.lessons) if self.steered else None

    def expect(self, int32_t slot, int64_t topic_id, int32_t tag):
        """The document that is staged for this slot is taught to that topic as it arrives."""
        self.start_steering()
        self.expected.grow(2 * slot + 2)
        self.expected.data[2 * slot], self.expected.data[2 * slot + 1] = topic_id, tag

    def child_named(self, parent_id, str name not None):
        """The id of the oldest, or 0."""
        cdef int column, parent = self.column_of(parent_id)
        return min([
            self.nodes[column].id for column in self.order.data[:self.order.size]
            if self.shown_parent(column) == parent and self.is_named(column)
            and self.names.data[column][:blob_length(self.names.data[column])] == name.encode()
        ], default=0)

    def lesson(self, int32_t slot):
        """The id of the topic that the document was taught to, and its tag; or zeros."""
        if self.lessons.of(slot) == NULL:
            return 0, 0
        cdef int topic = face_at(self, self.lessons.topic_of(slot), 0)
        return self.nodes[topic].id, self.lessons.of(slot).tag

    cdef bint takes(self, int32_t slot, int length) noexcept nogil:
        return ShownTree.takes(self, slot, length) or self.lessons.of(slot) != NULL

    cdef int holder_of(self, int32_t slot) noexcept nogil:
        cdef int holder = ShownTree.holder_of(self, slot)
        cdef int topic = self.lessons.topic_of(slot) if self.steered else ROOT
        return topic if self.nodes[topic].level > self.nodes[holder].level else holder

    cdef int arrive(self, int32_t slot) except -1 nogil:
        cdef int topic
        if 2 * slot < self.expected.size and self.expected.data[2 * slot]:
            topic = self.find_column(self.expected.data[2 * slot])
            self.expected.data[2 * slot] = 0
            if topic > ROOT:
                self.teacher.enrol(slot, topic).tag = self.expected.data[2 * slot + 1]
                self.make_room_in(topic)
        return ShownTree.arrive(self, slot)

    cdef int add(self, int32_t slot) except -1 nogil:
        if not self.steered:
            ShownTree.add(self, slot)
            return self.show()
        self.advice.topic = self.lessons.topic_of(slot)
        ShownTree.add(self, slot)
        self.fetch_pupils()
        self.tidy()
        note_arrival(self.lessons, slot)
        if self.lessons.of(slot) == NULL:
            self.teacher.study_others(tuning.other_studies)
        else:
            self.teacher.study(self.lessons.of(slot))
            self.teacher.study_others(tuning.taught_studies)
        return self.tidy()

    cdef int remove(self, int32_t slot) except -1 nogil:
        if self.lessons.of(slot) != NULL:
            self.teacher.drop(self.lessons.of(slot))
        ShownTree.remove(self, slot)
        self.fetch_pupils()
        return self.tidy()

    cdef int refine(self) except -1 nogil:
        ShownTree.refine(self)
        if self.steered:
            self.fetch_pupils()
            self.tidy()
            self.teacher.study_others(REFINE_STEP)
        return self.tidy()

    cdef int fetch_pupils(self) except -1 nogil:
        """The learner may take a leaf out of a branch, but not what was taught to that branch."""
        cdef const Lesson* lesson
        cdef int index, leaf
        for index in range(self.lessons.size if self.untidy else 0):
            lesson = self.lessons.at(index)
            if lesson.pupil < 0 or self.lessons.topic_of(lesson.pupil) == lesson.topic:
                continue
            if self.nodes[lesson.topic].id and self.nodes[lesson.topic].documents:
                self.teacher.scorer.score_member(lesson.pupil)
                leaf = self.teacher.scorer.best_leaf(lesson.topic)
                self.place(lesson.pupil, self.teacher.scorer.terms, leaf, NULL)
        return 0

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        cdef const int8_t* vector = vector_of(self, slot)
        cdef const Lesson* lesson = self.lessons.of(slot)
        if lesson != NULL:
            self.lessons.weights.add(lesson, document_at(self.corpus, slot), vector, -1)
            self.lessons.weights.add(lesson, kept, vector, 1)
            self.lessons.weights.count_uses(document_at(self.corpus, slot), -1)
            self.lessons.weights.count_uses(kept, 1)
        return ShownTree.shorten(self, slot, kept)

    def replace_vector(self, int32_t slot, bytes vector not None):
        cdef const Lesson* lesson = self.lessons.of(slot)
        cdef const Document* document = document_at(self.corpus, slot)
        if lesson != NULL:
            self.lessons.weights.add(lesson, document, vector_of(self, slot), -1)
        super().replace_vector(slot, vector)
        if lesson != NULL:
            self.lessons.weights.add(lesson, document, vector_of(self, slot), 1)

    cdef int give_name(self, int64_t id, str name) except -1:
        """A made topic holds only what was taught to it."""
        cdef int column = self.column_of(id)
        cdef int64_t held_until = self.nodes[column].named_at
        ShownTree.set_name(self, id, name)
        if has_mark(self, column, IS_MADE if name else IS_EDITED):
            self.nodes[column].named_at = held_until
        return 0

    def set_name(self, id, name):
        """A topic is no longer made without a name."""
        cdef int column = self.column_of(id)
        self.give_name(id, name)
        if has_mark(self, column, IS_MADE) and not name:
            self.teacher.pass_examples(column, ROOT)
            self.corpus.settle()
            self.unmark(column, IS_MADE)
        self.tidy()

    @property
    def memory_bytes(self):
        return super().memory_bytes + (self.teacher.memory_bytes if self.steered else 0)

    def digest(self):
        cdef uint64_t digest = super().digest()
        if not self.steered:
            return digest
        cdef bytes marks = self.save_marks().packed()
        digest = absorb_bytes(absorb(digest, self.taught_only), <const char*>marks, len(marks))
        return absorb(digest, self.teacher.digest())

    def save(self):
        yield Section("tree.steering", {"steered": self.steered})
        if self.steered:
            yield self.save_marks()
            yield from self.teacher.save()
        yield from super().save()

    def load(self, sections):
        if not sections.get("tree.steering").get("steered", False):
            return super().load(sections)
        self.start_steering()
        marks = sections.require("tree.marks").array("marks", "int32")
        self.teacher.load(sections)
        super().load(sections)
        self.load_marks(marks)

    cdef int recount(self) except -1 nogil:
        ShownTree.recount(self)
        if self.steered:
            with gil:
                self.check_marks()
                self.teacher.rebuild()
        self.untidy = False
        return self.resume()
