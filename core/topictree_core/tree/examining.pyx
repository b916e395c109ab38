"""Cross-validation: where each tagged document goes when the classifier has not learned its tag.

Taking one lesson out of the weights would not do, since the others have come to rely on it. So a
part of the lessons is dropped, and the rest are studied again. The untaught documents that have
followed a tag would give it away too, so they are placed anew. All that spoils the tree.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from topictree_core.random cimport below
from topictree_core.tree.constraints cimport admits, in_made
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport ROOT, home_of, lesson_of
from topictree_core.tree.teaching.advice cimport Calibration
from topictree_core.tree.teaching.weights cimport Lesson

cdef int FOLDS = 10, PASSES = 2, MOST_FOLLOWERS = 20_000
ANSWER = np.dtype([
    ("slot", "<i8"), ("tag_id", "<i8"), ("placed_id", "<i8"), ("is_correction", "<i8"),
    ("probability", "<f8"), ("tag_probability", "<f8"),
])


cdef struct Answer:
    int64_t slot, tag_id
    int64_t placed_id  # The nearest made topic at or above where it went, or the root.
    int64_t is_correction
    double probability, tag_probability


def examine(Tree tree not None, most):
    """Gives an array of ANSWER for at least `most` of the tagged documents, and how many those are.

    Documents that people only picked are left out: they were picked for being wrong.
    """
    cdef const Lesson* lesson
    tree.reshaper.call_off()
    tree.prepare()
    tagged = []
    for index in range(tree.lessons.size):
        lesson = tree.lessons.at(index)
        if lesson.pupil >= 0 and lesson.tag and in_made(tree, lesson.topic):
            tagged.append((lesson.topic, tree.corpus.sequences.data[lesson.pupil], lesson.pupil))
    slots = np.array([slot for _, _, slot in sorted(tagged)], np.int32)
    cdef const int32_t[:] followers = take_followers(tree)
    parts = [np.zeros(0, ANSWER)]
    for fold in range(min(FOLDS, len(slots))):
        if sum(map(len, parts)) < most:
            parts.append(hold_out(tree, slots[fold::FOLDS], followers))
    return np.concatenate(parts), len(slots)


cdef take_followers(Tree tree):
    """The untaught documents in the made topics. If they are many, the others stay at the root."""
    cdef int32_t slot
    slots = [
        slot for slot in tree.members.data[:tree.members.size]
        if in_made(tree, home_of(tree, slot)) and lesson_of(tree, slot) == ROOT
    ]
    for slot in slots:
        tree.place(slot, ROOT, NULL)
    return np.array(slots[::len(slots) // MOST_FOLLOWERS + 1], np.int32)


cdef hold_out(Tree tree, const int32_t[:] slots, const int32_t[:] followers):
    found = np.zeros(slots.shape[0], ANSWER)
    cdef Answer[::1] answers = found
    cdef int32_t[::1] topics = np.zeros(slots.shape[0], np.int32), homes = topics.copy()
    cdef Calibration calibration = tree.lessons.calibration
    cdef Scorer scorer = tree.new_scorer()
    cdef Lesson* lesson
    cdef int at, _
    with nogil:
        for at in range(slots.shape[0]):
            lesson = tree.lessons.of(slots[at])
            topics[at], answers[at].is_correction = lesson.topic, lesson.is_correction
            homes[at] = home_of(tree, slots[at])
            tree.teacher.drop(lesson)
            if followers.shape[0]:
                tree.place(slots[at], ROOT, NULL)
        for _ in range(PASSES):
            study_all(tree)
            tree.lessons.calibration = calibration
            for at in range(followers.shape[0]):
                scorer.score_member(followers[at])
                tree.place(followers[at], scorer.best_end(ROOT), NULL)
        for at in range(slots.shape[0]):
            answer(tree, scorer, slots[at], topics[at], &answers[at])
        for at in range(slots.shape[0]):
            tree.place(slots[at], homes[at], NULL)
            tree.teacher.enrol(slots[at], topics[at]).is_correction = answers[at].is_correction
        for at in range(followers.shape[0]):
            tree.place(followers[at], ROOT, NULL)
    return found


cdef int study_all(Tree tree) except -1 nogil:
    """In strides, since those of one topic may lie side by side."""
    cdef int64_t at, size = tree.lessons.size
    cdef int64_t start = below(&tree.random, size) if size else 0
    for at in range(size):
        tree.teacher.study(tree.lessons.at((start + at * 2_147_483_647) % size))
    return 0


cdef int answer(Tree tree, Scorer scorer, int32_t slot, int topic, Answer* it) except -1 nogil:
    scorer.score_member(slot)
    scorer.weigh()
    cdef int end = scorer.best_end(ROOT)
    cdef int placed = topic if admits(tree, topic, end) else tree.nodes[end].maker
    it.slot, it.tag_id, it.placed_id = slot, tree.nodes[topic].id, tree.nodes[placed].id
    it.probability = scorer.probabilities.data[placed] if placed != ROOT else 0
    it.tag_probability = scorer.probabilities.data[topic]
    return 0
