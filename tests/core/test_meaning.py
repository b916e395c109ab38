"""A topic keeps its meaning: small forms of the benchmark of disturbed streams."""

import itertools
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from tests.core.streams import agreement, learn, leaves, planted, reloaded, topics_at, tree_model
from topictree_core import Document, pack_bag, pack_vector
from topictree_core.results import EventKind

NINE = list(itertools.product(range(3), range(3)))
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
        members = defaultdict(set)
        for slot, place in zip(slots, self.model.locate(slots), strict=True):
            for step in place.path[1:]:
                members[step.topic_id].add(slot)
        return members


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
    for topic_id, members in before.items():
        assert len(members & after[topic_id]) > 0.95 * len(members)
        assert len(strangers & after[topic_id]) < 0.05 * len(members)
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
    old = stream.send(*planted(100, [(0, 0)]))
    (leaf,) = leaves(stream.model)
    stream.model.name_topic(leaf.topic_id, name)
    new = stream.send(*planted(600, [(0, 0), *[(0, 1)] * 5], 1))
    assert set(topics_at(stream.model, old, 2)) == {leaf.topic_id}
    assert Counter(topics_at(stream.model, new, 2)).most_common(1)[0][0] != leaf.topic_id
    assert names(stream.model) == ({leaf.topic_id: name} if name else {})


@pytest.mark.parametrize("count", [3, 12, 40])
def test_vectors_alone_find_as_many_leaves_as_there_are_subjects(count):
    stream = Stream(True)
    subjects = random.Random(0).choices([(n,) for n in range(count)], k=1500)
    noise = np.random.default_rng(1).normal(size=(len(subjects), DIMENSIONS))
    means = {it: direction(it) for it in set(subjects)}
    rows = noise + [means[it] for it in subjects]
    slots = [stream.model.stage_add(Document(b"", vector=pack_vector(row))) for row in rows]
    stream.model.run()
    assert agreement(topics_at(stream.model, slots, 2), subjects) > 0.9
    assert reloaded(stream.model).digest() == stream.model.digest()


def test_a_run_of_one_text_is_novel_only_at_first():
    model = tree_model()
    learn(model, planted(2000, NINE)[0])
    novelties = [it.novelty for it in learn(model, flood(1)[0] * 1000)[1].arrivals]
    assert novelties[0] > 0.95
    assert max(novelties[20:]) < 0.5
