"""What the tree does for each operation, and its answers about documents."""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from topictree_core.buffers cimport Blobs, Doubles, Ints, Longs
from topictree_core.corpus cimport Corpus, Document, document_at
from topictree_core.gathering cimport Gathering
from topictree_core.learner cimport IDS_PER_OPERATION, REFINE_STEP, Questions
from topictree_core.maths cimport absorb, absorb_bytes
from topictree_core.terms cimport Label
from topictree_core.tree.novelty cimport Novelty
from topictree_core.tree.paper.seating cimport PaperSeating
from topictree_core.tree.recount cimport check_nodes, count_all
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport (
    IS_MADE, MAX_DEPTH, NOWHERE, ROOT, Store, has_mark, home_of, is_hidden, lesson_of, trace,
    vector_of,
)
from topictree_core.tree.stream.reshaping cimport Reshaper
from topictree_core.tree.stream.visiting cimport Visitor
from topictree_core.tree.teaching.advice cimport Advice, Lessons
from topictree_core.tree.teaching.calibrating cimport note_arrival
from topictree_core.tree.teaching.teaching cimport Teacher
from topictree_core.tree.teaching.tuning cimport tuning
from topictree_core.tree.teaching.weights cimport cues_in, put_cues
from topictree_core.tree.view cimport Paths, View
from topictree_core.vectors cimport vector_in

from topictree_core.results import ROOT_PATH
from topictree_core.sections import Section


@cython.final
cdef class Tree(Store):
    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings)
        self.view, self.novelty, self.expected = View(self), Novelty(), Longs()
        self.lessons = Lessons(self)
        self.advice = Advice(self.lessons)
        self.advice.seats = True
        self.scorer = Scorer(self, self.advice)
        if self.layered:
            self.seating = PaperSeating(self.scorer)
        else:
            self.seating = Visitor(self.scorer)
            self.reshaper, self.teacher = Reshaper(self.seating), Teacher(self.lessons)

    cdef Scorer new_scorer(self):
        return Scorer(self, Advice(self.lessons) if self.steered else None)

    # Operations

    def expect(self, int32_t slot, int64_t topic_id, int32_t tag):
        """The document that is staged for this slot is taught to that topic as it arrives."""
        self.expected.grow(2 * slot + 2)
        self.expected.data[2 * slot], self.expected.data[2 * slot + 1] = topic_id, tag

    def set_cues(self, int32_t slot, bytes cues not None):
        self.steered = True
        self.teacher.set_cues(slot, cues)

    def restudy(self):
        cdef int _
        self.prepare()
        with nogil:
            for _ in range(tuning.restudies):
                self.teacher.study_others(self.lessons.size)

    cdef int arrive(self, int32_t slot) except -1 nogil:
        cdef int topic
        if not self.layered and 2 * slot < self.expected.size:
            topic = self.find_column(self.expected.data[2 * slot])
            self.expected.data[2 * slot] = 0
            if topic > ROOT:
                if topic == self.emptying or not has_mark(self, topic, IS_MADE):
                    self.reshaper.call_off()
                self.steered = True
                self.teacher.enrol(slot, topic).tag = self.expected.data[2 * slot + 1]
        return Store.arrive(self, slot)

    cdef int add(self, int32_t slot) except -1 nogil:
        """Answers with each step of the path, and then with the novelty."""
        cdef int path[MAX_DEPTH + 1]
        cdef int column
        cdef int64_t known_ids = self.next_id
        self.count_frequencies(document_at(self.corpus, slot), 1)
        self.advice.topic = lesson_of(self, slot)
        self.advice.cues = cues_in(self.lessons.weights.cues, slot)
        self.scorer.score_text(document_at(self.corpus, slot), vector_of(self, slot))
        cdef double novelty = self.novelty.of(self.scorer, 0)
        self.novelty.note(self.scorer)
        self.seating.seat(slot)
        if self.next_id != known_ids or self.layered:
            self.scorer.score_member(slot)
        self.scorer.weigh()
        trace(self, home_of(self, slot), path)
        for column in path[:self.nodes[home_of(self, slot)].level + 1]:
            if not is_hidden(self, column):
                self.answer(self.nodes[column].id, self.scorer.probabilities.data[column])
        self.answer(0, novelty)
        self.seating.revisit()
        if self.layered:
            return 0
        self.reshaper.advance(1)
        if self.steered:
            note_arrival(self.lessons, slot)
        if self.lessons.of(slot) == NULL:
            return self.teacher.study_others(tuning.other_studies)
        self.teacher.study(self.lessons.of(slot))
        self.teacher.study_others(tuning.taught_studies)
        return self.sort_untaught(lesson_of(self, slot))

    cdef int sort_untaught(self, int topic) except -1 nogil:
        """A category's first tags change where the others belong, so each pays for some visits."""
        if self.nodes[topic].lessons > tuning.many_tags:
            return 0
        cdef int _, surplus = self.members.size - 2 * self.lessons.size
        cdef int64_t last_id = self.next_id + IDS_PER_OPERATION // 4
        cdef double visits = tuning.sorting_passes * surplus / self.lessons.size
        for _ in range(<int>min(visits, tuning.most_sorted)):
            if self.next_id + self.depth - 1 <= last_id:
                self.seating.resample(self.pick_next())
        return 0

    cdef int remove(self, int32_t slot) except -1 nogil:
        if self.lessons.of(slot) != NULL:
            self.teacher.drop(self.lessons.of(slot))
        if self.lessons.hint_count:
            self.teacher.drop_hints(slot)
        return Store.remove(self, slot)

    cdef int refine(self) except -1 nogil:
        """It leaves half of its ids to the reshaper."""
        cdef int _
        cdef int64_t last_id = self.next_id + IDS_PER_OPERATION // (1 if self.layered else 4)
        for _ in range(REFINE_STEP):
            if self.next_id + self.depth - 1 <= last_id:
                self.seating.resample(self.pick_next())
        if self.layered:
            return 0
        self.reshaper.advance(REFINE_STEP // 4)
        self.teacher.news = 0
        return self.teacher.study_others(REFINE_STEP)

    cdef int shorten(self, int32_t slot, const Document* kept) except -1 nogil:
        cdef const int8_t* vector = vector_of(self, slot)
        cdef Py_ssize_t topic
        for topic in range(self.view.phrases.summaries.size):
            self.view.phrases.summaries.release(topic)
        if self.steered:
            self.teacher.lend(slot, document_at(self.corpus, slot), vector, -1)
            self.teacher.lend(slot, kept, vector, 1)
        return Store.shorten(self, slot, kept)

    def replace_vector(self, int32_t slot, bytes vector not None):
        cdef const Document* document = document_at(self.corpus, slot)
        if self.steered:
            self.teacher.lend(slot, document, vector_of(self, slot), -1)
        super().replace_vector(slot, vector)
        if self.steered:
            self.teacher.lend(slot, document, vector_of(self, slot), 1)

    def configure(self, settings):
        """The tree moves to its new size over the operations that follow."""
        if self.reshaper is not None and settings.granularity != self.granularity:
            self.reshaper.reopen()
        self.granularity, self.max_leaves = settings.granularity, settings.max_leaves
        self.depth, self.uneven = settings.depth, settings.variable_depth
        self.taught_only = settings.taught_only
        self.list_nodes()

    # Questions

    def locate(self, slots):
        cdef Scorer scorer = self.new_scorer()
        cdef Paths paths = Paths()
        cdef Ints asked = Ints()
        cdef int32_t slot
        for each in slots:
            self.corpus.check(each)
            asked.push(each)
        with nogil:
            for slot in asked.data[:asked.size]:
                if home_of(self, slot) != NOWHERE:
                    scorer.score_member(slot)
                    scorer.weigh()
                    paths.note(scorer, home_of(self, slot))
        return [
            paths.take() if home_of(self, slot) != NOWHERE else ROOT_PATH
            for slot in asked.data[:asked.size]
        ]

    def classify(self, Questions questions not None, int path_count, cues=()):
        """For each question, its best paths and its novelty."""
        cdef Scorer scorer = self.new_scorer()
        cdef Paths paths = Paths()
        cdef Doubles novelties = Doubles()
        cdef Ints placed = Ints()
        cdef const Document* document
        cdef const int8_t* vector
        cdef Py_ssize_t i
        cdef Blobs all_cues = Blobs()
        for i, each in enumerate(cues):
            put_cues(all_cues, i, each)
        placed.grow(questions.documents.size)
        novelties.grow(questions.documents.size)
        with nogil:
            for i in range(questions.documents.size):
                document = <Document*>questions.documents.data[i]
                vector = vector_in(questions.vectors, i) if self.directions.dimensions else NULL
                if self.order.size == 1 or not (document.length or vector != NULL):
                    novelties.data[i] = questions.strangers.data[i] > 0
                    continue
                if self.steered:
                    (<Advice>scorer.advisor).cues = cues_in(all_cues, i)
                scorer.score_text(document, vector)
                scorer.weigh()
                novelties.data[i] = self.novelty.of(scorer, questions.strangers.data[i])
                placed.data[i] = paths.note_best(scorer, max(path_count, 1))
        return [
            ([paths.take() for _ in range(placed.data[i])] or [ROOT_PATH], novelties.data[i])
            for i in range(questions.documents.size)
        ]

    def lesson(self, int32_t slot):
        """The id of the topic that the document was taught to, and its tag; or zeros."""
        if self.lessons.of(slot) == NULL:
            return 0, 0
        return self.nodes[lesson_of(self, slot)].id, self.lessons.of(slot).tag

    @property
    def untaught(self):
        """How many members have no lesson."""
        cdef int index, examples = 0
        for index in range(self.teacher.examples.size):
            examples += self.teacher.examples.data[index] != NULL
        return self.members.size - self.lessons.size + examples

    def words(self, topic_id, int count):
        return self.view.words(topic_id, count)

    cdef int find_label(self, int column, Label* label) except -1 nogil:
        return self.view.find_label(column, label)

    cdef bint is_gathering(self, int column) noexcept nogil:
        return self.emptying != NOWHERE and self.nodes[column].parent == self.emptying

    @property
    def reshaping_seconds(self):
        return 0.0 if self.layered else self.reshaper.seconds

    # The whole state

    @property
    def memory_bytes(self):
        return super().memory_bytes + (self.teacher.memory_bytes if self.steered else 0)

    def digest(self):
        cdef bytes packed = self.novelty.save().packed()
        packed += b"" if self.layered else self.reshaper.save().packed()
        cdef uint64_t digest = absorb_bytes(super().digest(), <const char*>packed, len(packed))
        return absorb(digest, self.teacher.digest()) if self.steered else digest

    def save(self):
        yield Section("tree.steering", {"steered": self.steered})
        if self.steered:
            yield from self.teacher.save()
        yield from super().save()
        yield self.novelty.save()
        if not self.layered:
            yield self.reshaper.save()

    def load(self, sections):
        self.steered = sections.get("tree.steering").get("steered", False) and not self.layered
        if self.steered:
            self.teacher.load(sections)
        super().load(sections)
        check_nodes(self)
        self.list_nodes()
        self.novelty.load(sections)
        if not self.layered:
            self.reshaper.load(sections)

    cdef int recount(self) except -1 nogil:
        with gil:
            gathering = Gathering(self.counts)
            with nogil:
                count_all(self, gathering)
            if self.steered:
                self.teacher.rebuild()
        return 0
