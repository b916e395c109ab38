"""People's changes to the tree, which `steering.py` has checked.

Each takes effect at once, between runs. Those that go over a topic's documents are generators,
which yield after a bounded amount of work with the tree whole, so that it can be read.
"""

from collections import namedtuple

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.learner cimport (
    BORN, IDS_PER_OPERATION, LOCKED, MERGED, MOVED, RECENT, SPLIT, UNLOCKED,
)
from topictree_core.random cimport Random
from topictree_core.tree.constraints cimport admits
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport (
    HIDDEN, IN_LOCK, IS_EDITED, IS_LOCKED, IS_MADE, NOWHERE, ROOT, Node, ancestor_at, has_mark,
    home_of, is_hidden, is_under, lesson_of, shown_as, vector_of,
)
from topictree_core.tree.stream.dividing cimport Divider
from topictree_core.tree.teaching.tuning cimport tuning
from topictree_core.tree.teaching.weights cimport Lesson

from topictree_core import results
from topictree_core.bag import pack_bag

from topictree_core.results import NonsenseError

cdef int SLICE = 200  # Documents.
Kin = namedtuple("Kin", "topic_id parent_id taught")


cdef int admit(Tree tree, int32_t slot) except -1:
    """A document with no words is a member only while it is taught."""
    cdef int64_t sequence = tree.corpus.sequences.data[slot]
    if tree.now - sequence < RECENT:
        tree.recent[sequence % RECENT] = slot
    tree.positions.data[slot] = tree.members.size
    return tree.members.push(slot)


@cython.final
cdef class Editor:
    cdef Tree tree
    cdef Ints retaught  # The documents whose lessons an edit has changed, for `carry` to study.

    def __init__(self, Tree tree not None):
        self.tree, self.retaught = tree, Ints()

    cdef int begin(self, topic_id, bint steers=True) except -1:
        """Gives its column."""
        cdef int column = self.tree.column_of(topic_id)
        if self.tree.reshaper is not None:
            self.tree.reshaper.call_off()
            self.tree.steered |= steers
        return column

    cdef int finish(self) except -1:
        self.tree.corpus.settle()
        return self.tree.note_due_labels()

    cdef int mark(self, int column, int marks) except -1:
        self.tree.nodes[column].marks |= marks
        return self.tree.list_nodes()

    cdef int make_own(self, int column) except -1:
        if not has_mark(self.tree, column, IS_EDITED):
            self.tree.nodes[column].named_at = -1  # It holds what is taught to it, and no more.
        return self.mark(column, IS_MADE)

    cdef int hold(self, int column) except -1:
        """The learner may not take from it what it has now."""
        self.tree.nodes[column].named_at = self.tree.now
        return self.mark(column, IS_EDITED)

    cdef int leave_behind(self, int column, int heir) except -1:
        """Of the topics that an edit has emptied, the named ones are made to last."""
        cdef int above = column
        while above != ROOT and not self.tree.nodes[above].documents:
            if self.tree.is_named(above):
                self.make_own(above)
            above = self.tree.nodes[above].parent
        return self.tree.prune(column, heir)

    cdef int keep_context(self, int column, int topic) except -1:
        """Before a leaf, or a part of one, is taken from where the topic is."""
        cdef Node* nodes = self.tree.nodes
        if not (nodes[column].former or nodes[column].shown_children):
            nodes[column].former = nodes[topic].former or nodes[topic].parent + 1
        return self.tree.list_nodes()

    cdef list children_of(self, int topic):
        return [
            column for column in self.tree.order.data[1:self.tree.order.size]
            if self.tree.nodes[column].parent == topic
        ]

    def holds(self, topic_id):
        return self.tree.find_column(topic_id) != NOWHERE

    def family(self, topic_id):
        """The topic and then its shown children, or none if it has gone."""
        cdef int topic = self.tree.find_column(topic_id)
        cdef const Node* nodes = self.tree.nodes
        cdef int column
        columns = [] if topic == NOWHERE else [topic]
        for column in self.tree.order.data[1:self.tree.order.size if columns else 1]:
            if nodes[column].id > 0 and shown_as(self.tree, nodes[column].parent) == topic:
                columns.append(column)
        return [
            Kin(
                nodes[column].id,
                nodes[shown_as(self.tree, nodes[column].parent)].id if column != ROOT else 0,
                has_mark(self.tree, column, IS_MADE),
            )
            for column in columns
        ]

    def rename(self, topic_id, str name not None):
        """Without a name, a topic is no longer made, and no longer hides its parts."""
        cdef int column = self.begin(topic_id, False)
        self.tree.set_name(topic_id, name)
        if not has_mark(self.tree, column, IS_MADE if name else IS_EDITED):
            self.tree.nodes[column].named_at = self.tree.now if name else 0
        if not name and has_mark(self.tree, column, IS_MADE):
            self.tree.teacher.pass_examples(column, ROOT)
            self.tree.nodes[column].marks &= ~IS_MADE
            self.tree.list_nodes()
        if not (name or self.tree.layered or has_mark(self.tree, column, IS_EDITED)):
            self.show_parts(column)
        self.tree.prune(column, NOWHERE)
        self.finish()

    def open(self, topic_id):
        """Gives the ids that its parts have from now on."""
        cdef int column = self.tree.column_of(topic_id)
        if self.tree.nodes[column].children == self.tree.nodes[column].shown_children:
            raise NonsenseError(f"topic {topic_id} has no hidden parts")
        if not self.tree.reshaper.has_room(column):
            raise NonsenseError(
                f"topic {topic_id} is on the last level: to show its parts takes a greater depth,"
                " or a move to a higher parent"
            )
        ids = self.show_parts(self.begin(topic_id))
        self.finish()
        return ids

    cdef list show_parts(self, int topic):
        parts = [it for it in self.children_of(topic) if is_hidden(self.tree, it)]
        cdef int part
        ids = []
        for part in parts[:IDS_PER_OPERATION if self.tree.reshaper.has_room(topic) else 0]:
            ids.append(self.tree.next_id)
            self.tree.nodes[part].id, self.tree.next_id = self.tree.next_id, self.tree.next_id + 1
            self.tree.list_nodes()
            self.tree.tell(SPLIT, part, topic)
            self.tree.note_moves(part)
        return ids

    def make(self, parent_id, str name not None):
        cdef int parent = self.begin(parent_id), column = self.tree.open_node(parent, False)
        self.tree.set_name(self.tree.nodes[column].id, name)
        self.make_own(column)
        self.tree.tell(BORN, column, parent)
        self.finish()
        return self.tree.nodes[column].id

    def adopt(self, topic_id):
        """A named topic counts as made from now on."""
        self.make_own(self.begin(topic_id))
        self.finish()

    def set_examples(self, topic_id, examples):
        """Its hints go with the examples that it had."""
        self.tree.teacher.pass_examples(self.begin(topic_id), ROOT)
        self.add_examples(topic_id, examples)

    def add_examples(self, topic_id, examples):
        cdef int column = self.begin(topic_id)
        for example in examples:
            self.tree.teacher.add_example(column, example)
            self.tree.teacher.study_others(tuning.taught_studies)
        self.finish()

    def examples(self):
        """Each with the id of its topic."""
        cdef const Lesson* lesson
        cdef const Document* example
        cdef const char* vector
        found = []
        for index in range(self.tree.lessons.size if self.tree.steered else 0):
            lesson = self.tree.lessons.at(index)
            if lesson.pupil < 0:
                example = self.tree.teacher.document(lesson)
                vector = <const char*>self.tree.teacher.vector(lesson)
                words = [self.tree.corpus.text_of(it) for it in tokens_of(example)[:example.length]]
                found.append((self.tree.nodes[lesson.topic].id, results.Document(
                    pack_bag(dict.fromkeys(words, 1)), "",
                    vector[:self.tree.corpus.dimensions] if vector != NULL else b"",
                    example.title_length,
                )))
        return found

    def lessons(self):
        """Of the taught documents: slot, topic id, tag, and whether it was a correction."""
        cdef const Lesson* it
        found = []
        for index in range(self.tree.lessons.size if self.tree.steered else 0):
            it = self.tree.lessons.at(index)
            if it.pupil >= 0:
                topic_id = self.tree.nodes[it.topic].id
                found.append((it.pupil, topic_id, it.tag, it.is_correction != 0))
        return found

    def repeat_lesson(self, int32_t slot, topic_id, int32_t tag, bint is_correction):
        """As `lessons` gave it."""
        if self.tree.lesson(slot)[0] != topic_id:
            self.teach(slot, topic_id, tag)
        cdef Lesson* lesson = self.tree.lessons.of(slot)
        lesson.tag = tag
        if lesson.is_correction != is_correction:
            lesson.is_correction = is_correction
            self.tree.prepare()
            self.tree.teacher.study(lesson)

    def mark_edited(self, topic_id):
        self.hold(self.begin(topic_id))

    def renumber(self, ids):
        """Every shown topic gets another id, with no event."""
        for column in self.tree.order.data[:self.tree.order.size]:
            if not is_hidden(self.tree, column):
                self.tree.nodes[column].id = ids(self.tree.nodes[column].id)
                self.tree.next_id = max(self.tree.next_id, self.tree.nodes[column].id + 1)
        self.tree.unlabelled.size = 0

    def teach(self, int32_t slot, topic_id, int32_t tag):
        cdef Tree tree = self.tree
        tree.corpus.check(slot)
        cdef int end, topic = self.begin(topic_id), home = home_of(tree, slot)
        cdef Scorer scorer = tree.teacher.scorer
        tree.prepare()
        if home == NOWHERE:
            admit(tree, slot)
        scorer.score_member(slot)
        cdef Lesson* lesson = tree.lessons.of(slot)
        cdef bint mends = lesson != NULL and lesson.topic != topic
        if lesson == NULL:
            lesson = tree.teacher.enrol(slot, topic)
        tree.teacher.assign(lesson, topic)
        if home == NOWHERE or not admits(tree, topic, home):
            for end in scorer.ends.data[:scorer.ends.size]:
                scorer.scores.data[end] -= 0 if admits(tree, topic, end) else INFINITY
            lesson.is_correction = tag == 0
            end = tree.reshaper.visitor.settle(slot, scorer.best_end(topic))
            self.leave_behind(max(home, ROOT), end)
        lesson.tag = tag or lesson.tag
        tree.teacher.study_others(tuning.taught_studies)
        tree.teacher.study(lesson)
        if mends:  # They had pulled against the mistake, and would now pull too far.
            tree.teacher.study_kin(topic, tuning.kin_studies)
        self.finish()

    def teach_category(self, int32_t slot, topic_id, int32_t tag):
        self.teach(slot, topic_id, tag)
        self.tree.sort_untaught(lesson_of(self.tree, slot))
        self.finish()

    def forget(self, int32_t slot):
        cdef Tree tree = self.tree
        if tree.lessons.of(slot) == NULL:
            return
        if document_at(tree.corpus, slot).length or vector_of(tree, slot) != NULL:
            tree.teacher.drop(tree.lessons.of(slot))
            tree.seating.resample(slot)
        else:
            tree.leave(slot)
        self.finish()

    def lock(self, topic_id, bint locked):
        cdef Tree tree = self.tree
        cdef int column, topic = tree.column_of(topic_id)
        if topic != ROOT and has_mark(tree, tree.nodes[topic].parent, IN_LOCK) and not locked:
            raise NonsenseError(f"topic {topic_id} is locked by a topic above it: unlock that one")
        self.begin(topic_id)
        under = [it for it in tree.order.data[:tree.order.size] if is_under(tree, it, topic)]
        for column in () if locked else under:
            tree.nodes[column].marks &= ~IS_LOCKED
            tree.nodes[column].changes = tree.nodes[column].own
        self.mark(topic, IS_LOCKED if locked else 0)
        tree.tell(LOCKED if locked else UNLOCKED, topic, NOWHERE)
        for column in under:
            if tree.nodes[column].id:
                tree.prune(column, NOWHERE)
        self.finish()

    def merge(self, topic_id, into_id):
        """The topic's documents become a hidden part. `carry` must follow, for the survivor."""
        cdef Tree tree = self.tree
        cdef int child, source = self.begin(topic_id), target = tree.column_of(into_id)
        cdef int before = tree.nodes[source].parent
        if not tree.is_named(target):
            tree.set_name(into_id, tree.name(topic_id))
        if has_mark(tree, source, IS_MADE):
            self.make_own(target)
        self.mark(target, tree.nodes[source].marks & IS_LOCKED)
        self.hold(target)
        tree.teacher.pass_examples(source, target)
        tree.tell(MERGED, source, target)
        for child in self.children_of(source):
            if is_hidden(tree, child):
                self.keep_context(child, source)
                tree.note_moves(child)
            tree.hang(child, target)
            tree.tell(MOVED, child, target)
        tree.names.release(source)
        tree.nodes[source].id, tree.nodes[source].marks = HIDDEN, 0
        self.keep_context(source, source)
        tree.hang(source, target)
        tree.note_moves(source)
        self.retake_lessons(source, target)
        tree.prune(source, NOWHERE)
        self.leave_behind(before, self.counterpart(before, target))
        self.finish()

    cdef int counterpart(self, int column, int topic) noexcept:
        """What stands above the topic as the column stood above what went there."""
        return ancestor_at(self.tree, topic, max(self.tree.nodes[column].level, 1))

    def move(self, topic_id, parent_id):
        """`carry` must follow, for the topic."""
        cdef int topic = self.begin(topic_id), parent = self.tree.column_of(parent_id)
        cdef int before = self.tree.nodes[topic].parent
        for part in [it for it in self.children_of(topic) if is_hidden(self.tree, it)] + [topic]:
            self.keep_context(part, topic)
        self.tree.hang(topic, parent)
        self.tree.tell(MOVED, topic, parent)
        self.hold(topic)
        self.retake_lessons(NOWHERE, NOWHERE)
        self.leave_behind(before, self.counterpart(before, topic))
        self.finish()

    cdef int retake_lessons(self, int source, int target) except -1:
        """A taught document goes with its leaf, and is then taught to where that has gone."""
        cdef Lesson* lesson
        cdef int index, home, topic
        for index in range(self.tree.lessons.size):
            lesson = self.tree.lessons.at(index)
            if lesson.pupil < 0:
                continue
            home = home_of(self.tree, lesson.pupil)
            topic = target if lesson.topic == source else lesson.topic
            if not is_under(self.tree, home, topic):
                topic = shown_as(self.tree, self.counterpart(topic, home))
            if not admits(self.tree, topic, home):
                topic = self.tree.nodes[home].maker
            if topic != lesson.topic:
                self.tree.teacher.assign(lesson, topic)
                self.retaught.push(lesson.pupil)
        return 0

    cdef Ints members_of(self, int topic):
        cdef Ints slots = Ints()
        cdef int32_t slot
        for slot in self.tree.members.data[:self.tree.members.size]:
            if is_under(self.tree, home_of(self.tree, slot), topic):
                slots.push(slot)
        return slots

    def carry(self, topic_id):
        """What a merged topic had itself becomes a part too, or the others would blur it."""
        cdef Tree tree = self.tree
        cdef int column, topic = tree.column_of(topic_id)
        cdef Ints slots = self.members_of(topic)
        cdef Py_ssize_t at
        parts = {}
        for at in range(slots.size):
            column = home_of(tree, slots.data[at])
            if has_mark(tree, column, IS_EDITED) and (
                tree.nodes[column].children > tree.nodes[column].shown_children
            ):
                if column not in parts:
                    parts[column] = tree.open_node(column, True)
                    self.keep_context(parts[column], column)
                tree.place(slots.data[at], parts[column], NULL)
            if at % SLICE == SLICE - 1:
                yield topic_id
        slots, self.retaught = self.retaught, Ints()
        for at in range(slots.size):
            tree.teacher.study(tree.lessons.of(slots.data[at]))
            if at % SLICE == SLICE - 1:
                yield topic_id
        self.finish()

    cdef bint uses(self, int32_t slot, int32_t word) noexcept:
        cdef const Document* document = document_at(self.tree.corpus, slot)
        cdef int32_t token
        for token in tokens_of(document)[:document.length]:
            if token == word:
                return True
        return False

    cdef Divider bisect(self, int topic):
        """A sample of it. A person's wish stands in for the price."""
        cdef Scorer scorer = Scorer(self.tree)
        cdef Divider divider = Divider(scorer)
        cdef Random before = self.tree.random
        cdef int32_t slot
        self.tree.reshaper.draw_sample(topic, True)
        divider.begin(ROOT)
        for slot in self.tree.reshaper.sample.data[:self.tree.reshaper.sample.size]:
            scorer.score_member(slot)
            divider.take(slot)
        if divider.search(max(divider.size // 20, 1), INFINITY, False) == -INFINITY:
            self.tree.random = before
            raise NonsenseError("its documents do not fall into two parts: give a word to split by")
        return divider

    cdef Divider seeded(self, seeds):
        """With the documents that stay on side 0, and those that leave on side 1."""
        cdef Divider divider = Divider(Scorer(self.tree))
        divider.begin(ROOT)
        for side, slots in enumerate(seeds):
            for slot in slots:
                divider.scorer.score_member(slot)
                divider.take(slot)
                divider.members[divider.size - 1].side = side
        divider.take_sides()
        return divider

    def split(self, topic_id, str word not None, str name not None, seeds):
        """Yields the new leaf's id. If it raises NonsenseError, nothing has changed."""
        cdef Tree tree = self.tree
        cdef int home, leaf = tree.column_of(topic_id), leaving = 1, end = NOWHERE
        cdef int32_t slot, known = tree.corpus.words.find(word.encode())
        cdef Ints slots = self.members_of(leaf)
        cdef Divider divider = None
        cdef Py_ssize_t at
        if word:
            sides = {slot: self.uses(slot, known) for slot in slots.data[:slots.size]}
            if len(set(sides.values())) == 1:
                many = "every" if any(sides.values()) else "no"
                raise NonsenseError(f"{many} document of it uses {word!r}")
        else:
            inside = {slot for slot in slots.data[:slots.size]} if seeds else ()
            seeds = [[it for it in side if it in inside] for side in seeds]
            if not all(seeds):
                raise NonsenseError("the documents to split it by have gone")
            divider = self.seeded(seeds) if seeds else self.bisect(leaf)
            sides = {it.slot: it.side for it in divider.members[:divider.size]}
            leaving = bool(seeds) or divider.sides[1].documents <= divider.sides[0].documents
        self.begin(topic_id)
        cdef int offshoot = tree.open_node(tree.nodes[leaf].parent, False)
        new_id = tree.nodes[offshoot].id
        tree.set_name(new_id, name)
        tree.tell(SPLIT, offshoot, leaf)
        if name and has_mark(tree, leaf, IS_MADE):
            self.make_own(offshoot)
        self.hold(leaf)
        self.hold(offshoot)
        for at in range(slots.size):
            slot, home = slots.data[at], home_of(tree, slots.data[at])
            if slot not in sides:
                divider.scorer.score_member(slot)
                sides[slot] = divider.side_for()
            if sides[slot] == leaving:
                if end == NOWHERE:
                    end = offshoot if tree.uneven else tree.open_path(offshoot, tree.depth - 1)
                tree.place(slot, end, NULL)
                if tree.lessons.of(slot) != NULL and is_under(tree, lesson_of(tree, slot), leaf):
                    tree.teacher.assign(tree.lessons.of(slot), offshoot)
                    tree.teacher.study(tree.lessons.of(slot))
                tree.prune(home, NOWHERE)
            if at % SLICE == SLICE - 1:
                yield new_id
        self.finish()
        yield new_id
