"""People's changes to the tree, which `steering.py` has checked.

Each takes effect at once, between runs. Those that go over a topic's documents are generators,
which yield after a bounded amount of work with the tree whole, so that it can be read.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.learner cimport BORN, LOCKED, MERGED, MOVED, RECENT, UNLOCKED
from topictree_core.random cimport Random
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport (
    IN_LOCK, IS_EDITED, IS_LOCKED, IS_MADE, IS_UNBORN, ROOT, face_of, has_mark,
    leaf_columns, leaf_count, note_changes, seat_at, set_leaf, set_shortfall, vector_of,
)
from topictree_core.tree.steering.steered cimport SteeredTree
from topictree_core.tree.steering.tuning cimport tuning
from topictree_core.tree.steering.weights cimport Lesson
from topictree_core.tree.stream.bisection cimport Bisection
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.stream.sample cimport Sample
from topictree_core.tree.stream.sweeping cimport Sweeper
from topictree_core.tree.uneven.grafting cimport Grafter

cdef int SLICE = 200  # Documents.
cdef int PASSES = 8  # Of the search for two sides.


@cython.final
cdef class Editor:
    cdef SteeredTree tree
    cdef Grafter grafter  # At a fixed depth, an edit that has been checked leaves it nothing to do.

    def __init__(self, SteeredTree tree not None):
        self.tree, self.grafter = tree, Grafter(tree)
        tree.start_steering()

    cdef int finish(self) except -1:
        self.tree.tidy()
        self.tree.corpus.settle()
        return self.tree.note_due_labels()

    cdef int make_own(self, int column) except -1:
        if not has_mark(self.tree, column, IS_EDITED):
            self.tree.nodes[column].named_at = -1  # It holds what is taught to it, and no more.
        return self.tree.mark(column, IS_MADE)

    cdef int hold(self, int column) except -1:
        """The learner may not take from it what it has now."""
        self.tree.nodes[column].named_at = self.tree.now
        return self.tree.mark(column, IS_EDITED)

    cdef int spare_names(self, int source, int target, int documents) except -1:
        """The named topics that would be emptied if these documents went are made to last."""
        while source != target and self.tree.nodes[source].documents == documents:
            if self.tree.is_named(source):
                self.make_own(source)
            source, target = self.tree.nodes[source].parent, self.tree.nodes[target].parent
        return 0

    def make(self, parent_id, str name not None):
        cdef int parent = self.tree.column_of(parent_id)
        cdef bint is_leaf = self.tree.nodes[parent].level == self.tree.depth - 1
        self.grafter.lift(parent, self.tree.depth - 2)
        cdef int column = self.tree.open_node(parent)
        topic_id = self.tree.nodes[column].id
        self.tree.give_name(topic_id, name)
        self.make_own(column)
        self.tree.emit(BORN, topic_id, parent_id)
        self.finish()
        for _ in self.carry(parent_id) if is_leaf else ():
            pass
        return topic_id

    def adopt(self, topic_id):
        """A named topic counts as made from now on."""
        self.make_own(self.tree.column_of(topic_id))
        self.finish()

    def set_examples(self, topic_id, examples):
        cdef int column = self.tree.column_of(topic_id)
        self.tree.teacher.pass_examples(column, ROOT)
        for example in examples:
            self.tree.teacher.add_example(column, example.bag, example.vector)
            self.tree.teacher.study_others(tuning.taught_studies)
        self.finish()

    def teach(self, int32_t slot, topic_id, int32_t tag):
        cdef SteeredTree tree = self.tree
        cdef Scorer scorer = tree.teacher.scorer
        cdef int topic = tree.column_of(topic_id), own = 0, leaf
        tree.corpus.check(slot)
        tree.prepare()
        tree.make_room_in(topic)
        if seat_at(tree, slot) == NULL:
            self.admit(slot)
            scorer.score_text(document_at(tree.corpus, slot), vector_of(tree, slot))
        else:
            own = tree.leaves.data[slot]
            scorer.score_member(slot)
        cdef Lesson* lesson = tree.lessons.of(slot)
        if lesson == NULL:
            lesson = tree.teacher.enrol(slot, topic)
        tree.teacher.assign(lesson, topic)
        if not (own and tree.admits(topic, own)):
            for leaf in leaf_columns(tree)[:leaf_count(tree)]:
                scorer.scores.data[leaf] -= 0 if tree.admits(topic, leaf) else INFINITY
            leaf = scorer.best_leaf(topic)
            lesson.is_correction = tag == 0
            if own:
                self.spare_names(own, leaf, 1)
            note_changes(tree, leaf, 1)
            tree.place(slot, scorer.terms, leaf, scorer.draw_levels(leaf, &tree.random))
        if not tree.is_under(face_of(tree, slot), topic):
            set_shortfall(tree, slot, 0)
        lesson.tag = tag or lesson.tag
        tree.tidy()
        tree.teacher.study_others(tuning.taught_studies)
        tree.teacher.study(lesson)
        self.finish()

    cdef int admit(self, int32_t slot) except -1:
        """A document with no words has a seat only while it is taught."""
        cdef int64_t sequence = self.tree.corpus.sequences.data[slot]
        if self.tree.now - sequence < RECENT:
            self.tree.recent[sequence % RECENT] = slot
        self.tree.positions.data[slot] = self.tree.members.size
        return self.tree.members.push(slot)

    def forget(self, int32_t slot):
        cdef SteeredTree tree = self.tree
        if tree.lessons.of(slot) == NULL:
            return
        if document_at(tree.corpus, slot).length or vector_of(tree, slot) != NULL:
            tree.teacher.drop(tree.lessons.of(slot))
            tree.seating.resample(slot)
        else:
            tree.leave(slot)
        self.finish()

    def lock(self, topic_id, bint locked):
        cdef SteeredTree tree = self.tree
        cdef int column, topic = tree.column_of(topic_id)
        if topic != ROOT and has_mark(tree, tree.nodes[topic].parent, IN_LOCK) and not locked:
            raise ValueError(f"topic {topic_id} is locked by a topic above it: unlock that one")
        for column in tree.order.data[:tree.order.size]:
            if tree.is_under(column, topic):
                tree.marks.data[column] = tree.marks.data[column] & ~(0 if locked else IS_LOCKED)
                tree.nodes[column].partner = 0
                note_changes(tree, column, 0 if locked else tree.nodes[column].documents)
        tree.mark(topic, IS_LOCKED if locked else 0)
        tree.emit(LOCKED if locked else UNLOCKED, topic_id, 0)
        self.finish()

    def merge(self, topic_id, into_id):
        """`carry` must follow, for the survivor."""
        cdef SteeredTree tree = self.tree
        cdef int child, source = tree.column_of(topic_id), target = tree.column_of(into_id)
        if tree.depths.vary:
            self.level_with(source, target)
        cdef int documents = tree.nodes[source].documents
        cdef int32_t slot
        if not tree.is_named(target):
            tree.give_name(into_id, tree.name(topic_id))
        if has_mark(tree, source, IS_MADE):
            self.make_own(target)
            tree.teacher.pass_examples(source, target)
        tree.mark(target, tree.marks.data[source] & IS_LOCKED)
        self.hold(target)
        self.spare_names(tree.nodes[source].parent, tree.nodes[target].parent, documents)
        if tree.nodes[source].level == tree.depth - 1:
            for slot in tree.members.data[:tree.members.size]:
                if tree.leaves.data[slot] == source:
                    set_leaf(tree, slot, target)
            tree.directions.merge(source, target)
            tree.reshaper.merger.forget_prices(target)
            note_changes(tree, target, documents)
        for child in tree.order.data[1:tree.order.size]:
            if tree.nodes[child].parent == source:
                tree.nodes[child].parent = target
                if not has_mark(tree, child, IS_UNBORN):
                    tree.emit(MOVED, tree.nodes[child].id, into_id)
        tree.nodes[source].documents = 0
        tree.nodes[target].documents += documents
        tree.emit(MERGED, topic_id, into_id)
        tree.close_node(source)
        tree.hand_over(tree.nodes[source].parent, tree.nodes[target].parent, documents)
        self.finish()

    cdef int level_with(self, int source, int target) except -1:
        cdef int height = self.grafter.height(source), bottom = self.tree.depth - 1
        self.grafter.release(source)
        if height == self.grafter.height(target) == 0:
            self.grafter.sink(source, bottom)
            return self.grafter.sink(target, bottom)
        self.grafter.lift(target, bottom - height)
        self.put_below(source, self.tree.nodes[target].parent)
        return self.grafter.hang(source, self.tree.nodes[target].parent)

    def move(self, topic_id, parent_id):
        """`carry` must follow, for the topic."""
        cdef int topic = self.tree.column_of(topic_id), parent = self.tree.column_of(parent_id)
        self.grafter.release(topic)
        self.grafter.lift(parent, self.tree.depth - 2 - self.grafter.height(topic))
        self.tree.emit(MOVED, topic_id, parent_id)
        self.put_below(topic, parent)
        self.hold(topic)
        if self.tree.depths.vary and parent != ROOT:  # Or it could lose its others, and be hidden.
            self.hold(parent)
        self.finish()

    cdef int put_below(self, int topic, int parent) except -1:
        self.grafter.sink(topic, self.tree.nodes[parent].level + 1)
        parent = self.grafter.open_below(parent, self.tree.nodes[topic].level - 1)
        cdef int before = self.tree.nodes[topic].parent
        cdef int documents = self.tree.nodes[topic].documents
        self.spare_names(before, parent, documents)
        self.tree.nodes[topic].parent = parent
        self.tree.list_nodes()
        return self.tree.hand_over(before, parent, documents)

    cdef Ints members_of(self, int topic, bint or_stale=False):
        cdef Ints slots = Ints()
        cdef int32_t slot
        for slot in self.tree.members.data[:self.tree.members.size]:
            if self.tree.is_under(face_of(self.tree, slot), topic) or (
                or_stale and self.tree.is_stale(slot)
            ):
                slots.push(slot)
        return slots

    cdef int bring(self, int32_t slot, int leaf) except -1:
        """Its words, and its lesson, are counted on the path of this leaf."""
        cdef SteeredTree tree = self.tree
        cdef Lesson* lesson = tree.lessons.of(slot)
        tree.read_terms(document_at(tree.corpus, slot), tree.terms)
        tree.place(slot, tree.terms, leaf, NULL)
        if lesson != NULL and lesson.topic != tree.lessons.topic_of(slot):
            tree.teacher.study(lesson)
        return 0

    def carry(self, topic_id):
        cdef Ints slots = self.members_of(self.tree.column_of(topic_id), self.tree.depths.vary)
        cdef Py_ssize_t at
        for at in range(slots.size):
            self.bring(slots.data[at], self.tree.leaves.data[slots.data[at]])
            if at % SLICE == SLICE - 1:
                yield topic_id
        self.finish()

    cdef Ints users_of(self, Ints slots, str text):
        cdef int32_t slot, token, word = self.tree.corpus.words.find(text.encode())
        cdef const Document* document
        cdef Ints users = Ints()
        for slot in slots.data[:slots.size]:
            document = document_at(self.tree.corpus, slot)
            for token in tokens_of(document)[:document.length]:
                if token == word:
                    users.push(slot)
                    break
        if not 0 < users.size < slots.size:
            raise ValueError(f"{'every' if users.size else 'no'} document of it uses {text!r}")
        return users

    cdef Ints bisect(self, int leaf, Bisection bisection):
        """The documents of a sample that would leave. A person's wish stands in for evidence."""
        cdef Sample sample = bisection.sample
        cdef Random before = self.tree.random
        cdef Ints side = Ints()
        sample.draw(leaf, leaf)
        if not bisection.search(max(sample.slots.size // 5, 1), False) and sample.terms.size:
            bisection.seed_by_direction()
            bisection.tally()
            for _ in range(PASSES if sample.slots.size > 20 else 0):
                bisection.improve()
            if 2 * bisection.documents > sample.slots.size:
                for at in range(sample.slots.size):
                    bisection.move(at)
        if not 0 < bisection.documents < sample.slots.size:
            self.tree.random = before
            raise ValueError("its documents do not fall into two parts: give a word to split by")
        for at in range(sample.slots.size):
            if bisection.sides.data[at]:
                side.push(sample.slots.data[at])
        return side

    def split(self, topic_id, str word not None, str name not None):
        """Yields the new leaf's id. If it raises ValueError, nothing has changed."""
        cdef SteeredTree tree = self.tree
        cdef int leaf = tree.column_of(topic_id)
        cdef Budget budget = Budget(tree)  # Apart from the learner's, whose work may be under way.
        cdef Bisection bisection = Bisection(Sample(budget))
        cdef Sweeper sweeper = Sweeper(tree.seating, budget)
        cdef Ints slots = self.members_of(leaf)
        cdef int largest = self.grafter.largest_leaf(leaf)
        cdef Ints first = self.users_of(slots, word) if word else self.bisect(largest, bisection)
        self.grafter.sink(leaf, tree.depth - 1)
        cdef int offshoot = tree.split_node(leaf, False, tree.nodes[leaf].origin)
        cdef Py_ssize_t at
        cdef int32_t slot
        new_id = tree.nodes[offshoot].id
        tree.give_name(new_id, name)
        if name and has_mark(tree, leaf, IS_MADE):
            self.make_own(offshoot)
        for column in leaf, offshoot:
            self.hold(column)
            note_changes(tree, column, slots.size)
        tree.reshaper.merger.forget_prices(leaf)
        for at in range(first.size):
            self.bring(first.data[at], offshoot)
            if at % SLICE == SLICE - 1:
                yield new_id
        if not word:
            sweeper.deal_out(leaf, offshoot, bisection)
        for at in range(0 if word else slots.size):
            slot = slots.data[at]
            if tree.leaves.data[slot] == leaf and tree.nodes[leaf].documents > 1:
                tree.read_terms(document_at(tree.corpus, slot), tree.terms)
                if sweeper.goes_to_offshoot(slot, leaf, offshoot):
                    self.bring(slot, offshoot)
            if at % SLICE == SLICE - 1:
                yield new_id
        yield from [new_id for _ in self.carry(topic_id)] if largest != leaf else ()
        self.finish()
        yield new_id
