"""A topic keeps its meaning: small forms of the benchmark of disturbed streams."""

import itertools
import random

import numpy as np
import pytest

from tests.core.streams import (
    coverage,
    ends,
    learn,
    leaves,
    members,
    planted,
    refine,
    reloaded,
    resize,
    tree_model,
)
from topictree_core import Document, pack_bag, pack_vector
from topictree_core.results import EventKind

NINE = list(itertools.product(range(3), range(3)))
FORTY = list(itertools.product(range(8), range(5)))
OTHERS = list(itertools.product(range(5, 7), range(3)))
BASE = 4500
"""Documents: enough for the topics to be established."""
DIMENSIONS = 48


def direction(subject):
    """The sum of one for the subject and one for each of its ancestors."""
    return sum(
        np.random.default_rng([7, level, *subject[:level]]).normal(size=DIMENSIONS)
        for level in range(len(subject) + 1)
    )


class Stream:
    def __init__(self, vectors):
        self.vectors = vectors
        self.noise = np.random.default_rng(0)
        self.model = tree_model(dimensions=DIMENSIONS * vectors)
        self.events = []

    def send(self, bags, subjects):
        means = {it: direction(it) for it in set(subjects)}
        slots = []
        for bag, subject in zip(bags, subjects, strict=True):
            vector = means[subject] + 2 * self.noise.normal(size=DIMENSIONS)
            document = Document(bag, vector=pack_vector(vector) if self.vectors else b"")
            slots.append(self.model.stage_add(document))
        self.events += self.model.run().topic_events
        return slots

    def delete(self, slots):
        for slot in slots:
            self.model.stage_delete(slot)
        self.model.run()

    def members(self, slots):
        return members(self.model, slots)


def flood(count):
    generator = random.Random(0)
    bags = [
        pack_bag({f"outage{n}": 1 for n in generator.sample(range(15), 7)}) for _ in range(count)
    ]
    return bags, [(9, 9)] * count


def in_traffic(count):
    pairs = zip(
        zip(*flood(count), strict=True), zip(*planted(count, NINE, 3), strict=True), strict=True
    )
    return zip(*itertools.chain.from_iterable(pairs), strict=True)


DISTURBANCES = {
    "another corpus": lambda: planted(BASE, OTHERS, 1),
    "one text": lambda: (flood(1)[0] * BASE, flood(BASE)[1]),
    "a template": lambda: flood(BASE),
    "a template in traffic": lambda: in_traffic(BASE // 2),
}


@pytest.fixture(scope="module", params=[False, True], ids=["words", "vectors"])
def learned(request):
    stream = Stream(request.param)
    return stream, stream.send(*planted(BASE, NINE))


@pytest.fixture
def base(learned):
    """A copy in which a branch and a leaf of another branch have names."""
    stream = Stream(learned[0].vectors)
    stream.model = reloaded(learned[0].model)
    first, *_, last = sorted(leaves(stream.model), key=lambda it: it.parent_id)
    stream.model.name_topic(first.parent_id, "branch")
    stream.model.name_topic(last.topic_id, "leaf")
    return stream, learned[1]


def names(model):
    labels = model.topic_labels(it.topic_id for it in model.topics())
    return {topic_id: text for topic_id, (text, named) in labels.items() if named}


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_topics_keep_their_documents_and_the_newcomers_get_their_own(base, disturbance):
    stream, old = base
    before, named = stream.members(old), names(stream.model)
    bags, subjects = DISTURBANCES[disturbance]()
    new = stream.send(bags, subjects)
    strangers = {slot for slot, it in zip(new, subjects, strict=True) if it not in NINE}
    after = stream.members(old + new)
    for topic_id, own in before.items():
        assert len(own & after[topic_id]) > 0.95 * len(own)
        assert len(strangers & after[topic_id]) < 0.05 * len(own)
    assert names(stream.model) == named
    assert EventKind.BORN in {it.kind for it in stream.events}
    stream.delete(new)
    assert {it.topic_id for it in stream.model.topics()[1:]} == before.keys()


def test_deleting_most_of_a_branch_leaves_the_other_topics_alone(base):
    stream, old = base
    doomed = max(stream.members(old).values(), key=len)
    others = stream.members([slot for slot in old if slot not in doomed])
    stream.delete(sorted(doomed)[len(doomed) // 10 :])
    stream.send(*planted(BASE // 10, NINE, 1))
    assert stream.members([slot for slot in old if slot not in doomed]) == others


@pytest.mark.parametrize("name", ["", "billing"])
def test_a_leaf_that_is_taken_over_gives_the_newcomers_off(name):
    stream = Stream(False)
    bags, subjects = planted(400, [(0, 0), (1, 0), (2, 0)])
    old = [
        slot for slot, it in zip(stream.send(bags, subjects), subjects, strict=True) if not it[0]
    ]
    (leaf,) = set(ends(stream.model, old))
    stream.model.name_topic(leaf, name)
    bags, subjects = planted(600, [(0, 0), *[(0, 1)] * 5], 1)
    new = [slot for slot, it in zip(stream.send(bags, subjects), subjects, strict=True) if it[1]]
    assert stream.members(old + new)[leaf] == set(old)
    assert names(stream.model) == ({leaf: name} if name else {})


def test_a_named_leaf_stays_a_leaf_until_it_is_opened():
    model = tree_model()
    slots, _ = learn(model, planted(100, FORTY)[0])
    leaf = max(leaves(model), key=lambda it: it.document_count).topic_id
    model.name_topic(leaf, "billing")
    bags, subjects = planted(3000, FORTY, 1)
    later, outcome = learn(model, bags)
    assert leaf in [it.topic_id for it in leaves(model)]
    assert all(leaf not in [step.topic_id for step in it.path[:-1]] for it in outcome.arrivals)
    held = members(model, slots + later)[leaf]
    parts = model.steering.open(leaf)
    assert members(model, slots + later)[leaf] == held
    inside = [(slot, it) for slot, it in zip(later, subjects, strict=True) if slot in held]
    assert len(parts) >= 3 and coverage(model, *zip(*inside, strict=True)) > 0.9


@pytest.mark.parametrize("shape", [{}, {"depth": 3}], ids=["uneven", "fixed"])
def test_merged_leaves_draw_all_that_their_parts_did(shape):
    model = tree_model(**shape)
    learn(model, planted(3000, FORTY, length=12)[0])
    asked = list(map(Document, planted(1000, FORTY, 1, length=12)[0]))

    def drawn(ids):
        return sum(it.paths[0][-1].topic_id in ids for it in model.classify(asked, 1))

    kept, *others = merged = [it.topic_id for it in leaves(model) if it.level > 1][::5]
    before = drawn(merged)
    list(model.steering.merge(others, kept))
    learn(model, planted(1000, FORTY, 2, length=12)[0])
    assert drawn([kept]) > 0.85 * before
    assert not model.topic_ids().intersection(others)


def test_an_id_that_goes_leads_to_most_of_its_documents():
    model = tree_model()
    slots, _ = learn(model, planted(1500, FORTY)[0])
    before = members(model, slots)
    resize(model, 1, len(leaves(model)) - 5)
    events = refine(model, 5).topic_events
    heirs = {it.subject_id: it.other_id for it in events if it.kind == EventKind.MERGED}
    after = members(model, slots)
    assert len(heirs) >= 3
    for gone, heir in heirs.items():
        while heir in heirs:
            heir = heirs[heir]
        assert 2 * len(before[gone] & after[heir]) > len(before[gone])


def test_under_retention_old_subjects_leave_nothing_behind():
    model, slots, sizes = tree_model(), [], []
    for era in range(10):
        for bag in planted(600, [(era, it) for it in range(3)] + NINE[:1], era)[0]:
            if len(slots) == 600:
                model.stage_delete(slots.pop(0))
            slots.append(model.stage_add(Document(bag)))
        model.run()
        sizes.append(len(model.topics()))
    assert len(leaves(model)) == 4 and max(sizes) <= 10


@pytest.mark.parametrize("count", [3, 12, 40])
def test_vectors_alone_find_as_many_leaves_as_there_are_subjects(count):
    stream = Stream(True)
    subjects = random.Random(0).choices([(n,) for n in range(count)], k=1500)
    noise = np.random.default_rng(1).normal(size=(len(subjects), DIMENSIONS))
    means = {it: direction(it) for it in set(subjects)}
    rows = noise + [means[it] for it in subjects]
    slots = [stream.model.stage_add(Document(b"", vector=pack_vector(row))) for row in rows]
    stream.model.run()
    assert coverage(stream.model, slots, subjects) > 0.9
    assert reloaded(stream.model).digest() == stream.model.digest()


def test_a_run_of_one_text_is_novel_only_at_first():
    model = tree_model()
    learn(model, planted(2000, NINE)[0])
    novelties = [it.novelty for it in learn(model, flood(1)[0] * 1000)[1].arrivals]
    assert novelties[0] > 0.95
    assert max(novelties[20:]) < 0.5
