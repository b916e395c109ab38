"""Paths of varying depth: what is learned, and that answers, events and moves agree on it."""

import random
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

from benchmarks.shared.uneven_trees import LARGE, SMALL, Recipe, recovery
from tests.core.streams import learn, reloaded, resize, tree_model
from topictree_core import Document, pack_bag, pack_vector
from topictree_core.results import ROOT_ID, EventKind


def uneven_model(**settings):
    return tree_model(**{"depth": 4, "variable_depth": True, **settings})


@pytest.mark.parametrize("leaves", [SMALL, LARGE, ("A", "B1", "B2a", "B2b")], ids=len)
def test_a_planted_uneven_tree_is_recovered(leaves):
    bags, planted = Recipe(leaves, 3000, 50).draw(7)
    model = uneven_model()
    slots, _ = learn(model, bags)
    everyone, general, _ = recovery(model.topics(), model.leaf_ids()[slots].tolist(), planted)
    assert everyone > 0.9
    assert general > 0.7


def test_one_general_text_stops_at_its_branch():
    bags, planted = Recipe(SMALL, 2500, 40).draw(1)
    model = uneven_model()
    learn(model, [bag for bag, topic in zip(bags, planted, strict=True) if topic in SMALL])
    general = [f"{topic}_{rank}" for topic in ("", "B") for rank in range(12)]
    asked = [
        Document(pack_bag(Counter(it))) for it in (general, [*general, "B1_0", "B1_1", "B1_2"])
    ]
    (stop, *others), (leaf, *_) = (it.paths for it in model.classify(asked))
    assert len(leaf) == 3
    assert [step.topic_id for step in stop] == [step.topic_id for step in leaf[:2]]
    assert [len(it) for it in others] == [3, 3]


class Watcher:
    """Keeps a copy of the tree and of each document's topic from the outcomes alone."""

    def __init__(self, model):
        self.model, self.slots, self.live, self.dead = model, [], {ROOT_ID}, set()
        self.parents, self.ends = {}, {}

    def follow(self, outcome):
        told = set()
        for _, kind, subject, other in outcome.topic_events:
            told.add(subject)
            if kind in (EventKind.BORN, EventKind.SPLIT):
                assert subject not in self.live | self.dead
                self.live.add(subject)
            assert subject in self.live and other not in self.dead
            if kind in (EventKind.MERGED, EventKind.RETIRED):
                self.live.remove(subject)
                self.dead.add(subject)
        named = {step.topic_id for it in outcome.arrivals for step in it.path}
        named |= {it.other_id for it in outcome.topic_events}
        assert named - {0} <= self.live | self.dead
        topics = {it.topic_id: it for it in self.model.topics()}
        assert topics.keys() == self.live == self.model.topic_ids()
        parents = {it: topic.parent_id for it, topic in topics.items()}
        assert {
            it for it, parent in self.parents.items() if parents.get(it, parent) != parent
        } <= told
        ends = dict(zip(self.slots, self.model.leaf_ids()[self.slots].tolist(), strict=True))
        moved = set(np.frombuffer(outcome.moves, np.int32)[1::2].tolist())
        assert {it for it, end in self.ends.items() if ends.get(it, end) != end} <= moved
        self.parents, self.ends = parents, ends
        self._check_shape(topics)

    def _check_shape(self, topics):
        counts = Counter()
        for end in self.ends.values():
            while end:
                counts[end] += 1
                end = topics[end].parent_id
        children = Counter(it.parent_id for it in topics.values())
        for it in list(topics.values())[1:]:
            assert it.document_count == counts[it.topic_id]
            assert it.level == topics[it.parent_id].level + 1 < self.model.settings.depth
            if self.model.settings.variable_depth and not self.model.steering.is_used:
                assert children[it.parent_id] > 1
                assert it.document_count
        for slot, place in zip(self.slots[-5:], self.model.locate(self.slots[-5:]), strict=True):
            ids = [step.topic_id for step in place.path]
            assert ids[-1] == self.ends[slot]
            assert [topics[it].parent_id for it in ids] == [0, *ids[:-1]]

    def stream(self, documents, rng, retain):
        for document in documents:
            if len(self.slots) > retain:
                self.model.stage_delete(self.slots.pop(rng.randrange(40)))
            self.slots.append(self.model.stage_add(document))
        self.follow(self.model.run())


def documents_of(count, seed, dimensions=0):
    bags, planted = Recipe(LARGE, count, 25).draw(seed)

    def vector(topic):
        parts = [random.Random(topic[:level]) for level in range(len(topic) + 1)]
        return pack_vector([sum(it.gauss(0, 1) for it in parts) for _ in range(dimensions)])

    return [Document(bag, vector=vector(it)) for bag, it in zip(bags, planted, strict=True)]


@pytest.mark.parametrize(
    "settings",
    [{}, {"depth": 2}, {"depth": 6}, {"dimensions": 8}, {"preset": "paper"}, {"max_leaves": 4}],
    ids=str,
)
def test_events_tell_all_that_is_shown_and_a_snapshot_goes_on_alike(settings):
    watcher, rng = Watcher(uneven_model(**settings)), random.Random(0)
    documents = documents_of(1000, 0, settings.get("dimensions", 0))
    for start in range(0, 900, 5):
        watcher.stream(documents[start : start + 5], rng, retain=600)
        if start == 700:
            resize(watcher.model, 1, 3)
    assert len(watcher.dead) > 3
    model, copy = watcher.model, reloaded(watcher.model)
    assert copy.locate(watcher.slots) == model.locate(watcher.slots)
    for document in documents[900:]:
        model.stage_add(document)
        model.run()
        copy.stage_add(document)
    copy.run()
    assert (copy.digest(), copy.topics()) == (model.digest(), model.topics())


def edit(model, slots, rng):
    """Makes one at random, and checks that it did what was asked."""
    steering, before = model.steering, {it.topic_id: it for it in model.topics()}
    one, other = rng.choices(list(before), k=2)
    name, slot = f"name {rng.randrange(12)}", rng.choice(slots)

    def now(topic_id):
        return {it.topic_id: it for it in model.topics()}.get(topic_id)

    match rng.choice(["make", "merge", "move", "move", "split", "teach", "name", "lock"]):
        case "make":
            assert now(steering.make(one, [name], by_aliases=False)).parent_id == one
        case "merge" if one != other:
            list(steering.merge([one], other))
            assert not now(one)
            assert now(other).document_count >= before[one].document_count
        case "move":
            list(steering.move(one, other))
            assert now(one).document_count >= before[one].document_count
            assert now(one).parent_id == other
        case "split":
            *_, new = steering.split(one, "", "")
            assert now(new).parent_id == now(one).parent_id
        case "teach":
            steering.check_teachable(one)
            steering.teach(slot, one)
            assert one in [step.topic_id for step in model.locate([slot])[0].path]
        case "name" if one != ROOT_ID:
            model.name_topic(one, rng.choice([name, ""]))
        case "lock":
            steering.lock(one, rng.random() < 0.3)


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_leave_a_sound_tree(seed):
    dimensions = 8 * (seed % 2)
    watcher = Watcher(uneven_model(depth=3 + seed % 3, dimensions=dimensions))
    documents, rng = documents_of(1000, seed, dimensions), random.Random(seed)
    watcher.stream(documents[:600], rng, retain=700)
    for start in range(600, 1000, 5):
        with suppress(ValueError):
            edit(watcher.model, watcher.slots, rng)
        watcher.follow(watcher.model.edited())
        copy = reloaded(watcher.model) if start % 25 == 0 else None
        watcher.stream(documents[start : start + 5], rng, retain=10_000)
        if copy:
            learn_too = [copy.stage_add(it) for it in documents[start : start + 5]]
            copy.run()
            assert copy.locate(learn_too) == watcher.model.locate(watcher.slots[-5:])
            assert copy.digest() == watcher.model.digest()


@pytest.mark.parametrize(("seed", "varies"), [(0, False), (2, False), (3, True), (4, True)])
def test_regrouping_takes_no_taught_document_out_of_its_branch(seed, varies):
    watcher, rng = Watcher(uneven_model(variable_depth=varies)), random.Random(seed)
    model, documents = watcher.model, documents_of(1500, seed)
    watcher.stream(documents[:300], rng, retain=10_000)
    branches = sorted({it.parent_id for it in model.topics()[1:]} - {ROOT_ID})
    ends = model.locate(watcher.slots)
    lessons = {
        slot: place.path[1].topic_id
        for slot, place in list(zip(watcher.slots, ends, strict=True))[::10]
        if place.path[1:] and place.path[1].topic_id in branches
    }
    for slot, topic_id in lessons.items():
        model.steering.teach(slot, topic_id)
    watcher.follow(model.edited())
    for start in range(300, 1500, 100):
        watcher.stream(documents[start : start + 100], rng, retain=10_000)
    assert lessons
    for (slot, topic_id), place in zip(lessons.items(), model.locate(list(lessons)), strict=True):
        assert model.steering.lesson(slot)[0] == topic_id
        assert topic_id in [step.topic_id for step in place.path]
