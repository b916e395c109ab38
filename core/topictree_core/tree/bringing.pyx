"""Brings a made topic the documents that were found for it, and keeps the others out."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from topictree_core.tree.constraints cimport admits, holder_of
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport NOWHERE, ROOT, home_of, is_under, lesson_of
from topictree_core.tree.teaching.advice cimport BROUGHT, LEFT, REJECTED
from topictree_core.tree.teaching.weights cimport Lesson

cdef int SLICE = 200, PASSES = 4


def is_held(Tree tree not None, int32_t slot, parent_id):
    """Whether a person's decision keeps a document from a topic that is made below this one."""
    return lesson_of(tree, slot) != ROOT or home_of(tree, slot) != NOWHERE and not is_under(
        tree, tree.column_of(parent_id), holder_of(tree, slot)
    )


def hints(Tree tree not None):
    """By topic id: the slots that were brought, those that were left, and the rejected."""
    cdef const Lesson* hint
    found = {}
    for index in range(tree.lessons.hint_count):
        hint = tree.lessons.hint(index)
        lists = found.setdefault(tree.nodes[hint.topic].id, ([], [], []))
        lists[hint.tag - BROUGHT].append(hint.pupil)
    return found


def bring(Tree tree not None, topic_id, brought, left, rejected, bint moves):
    """Yields after a bounded amount of work, with the tree whole.

    Earlier hints stay, but a document that was left can be brought, and any can be rejected.
    One that the topic has is not left. Unless it `moves` documents, it only gives the hints.
    """
    cdef int at, index, topic = tree.column_of(topic_id)
    tree.reshaper.call_off()
    tree.prepare()
    inside = dict.fromkeys([
        slot for slot in tree.members.data[:tree.members.size]
        if moves and is_under(tree, home_of(tree, slot), topic)
    ])
    old_brought, old_left, old_rejected = hints(tree).get(topic_id, ((), (), ()))
    left = [slot for slot in left if not (moves and slot in inside)]
    kinds = {}
    for kind, slots in (
        (LEFT, (*old_left, *left)), (BROUGHT, (*old_brought, *brought)),
        (REJECTED, (*old_rejected, *rejected)),
    ):
        kinds |= {slot: kind for slot in slots if home_of(tree, slot) != NOWHERE}
    for index in range(tree.lessons.hint_count - 1, -1, -1):
        if tree.lessons.hint(index).topic == topic:
            tree.teacher.drop_hint(index)
    cdef int first = tree.lessons.hint_count
    for slot, kind in kinds.items():
        tree.teacher.add_hint(slot, topic, kind)
    for index, slot in enumerate(brought if moves else (), 1):
        if kinds.get(slot) == BROUGHT:
            carry(tree, slot, topic)
        if index % SLICE == 0:
            yield
    for index in range(PASSES * len(kinds)):
        if index % len(kinds) == 0:
            study_examples(tree, topic)
        # In strides, since those of one kind lie side by side.
        at = first + <long long>index * 2_147_483_647 % len(kinds)
        tree.teacher.study_hint(tree.lessons.hint(at))
        if index % (PASSES * SLICE) == PASSES * SLICE - 1:
            yield
    for index, slot in enumerate([it for it in inside if kinds.get(it) != BROUGHT], 1):
        tree.seating.resample(slot)
        if index % SLICE == 0:
            yield
    tree.note_due_labels()
    yield


cdef int carry(Tree tree, int32_t slot, int topic) except -1:
    cdef Scorer scorer = tree.teacher.scorer
    cdef int end, home = home_of(tree, slot)
    if is_under(tree, home, topic) or is_held(tree, slot, tree.nodes[topic].id):
        return 0
    scorer.score_member(slot)
    for end in scorer.ends.data[:scorer.ends.size]:
        scorer.scores.data[end] -= 0 if admits(tree, topic, end) else INFINITY
    return tree.prune(home, tree.reshaper.visitor.settle(slot, scorer.best_end(topic)))


cdef int study_examples(Tree tree, int topic) except -1:
    cdef int index
    for index in range(tree.lessons.size):
        if tree.lessons.at(index).topic == topic and tree.lessons.at(index).pupil < 0:
            tree.teacher.study(tree.lessons.at(index))
    return 0
