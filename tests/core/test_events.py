"""Answers, events and moves agree on the tree, whatever is learned, deleted and edited."""

import random
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

from tests.core.streams import reloaded, resize, tree_model
from tests.core.uneven_trees import LARGE, Recipe
from topictree_core import Document, pack_vector
from topictree_core.results import ROOT_ID, EventKind, NonsenseError


def uneven_model(**settings):
    return tree_model(**{"depth": 4, "variable_depth": True, **settings})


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
        for it in list(topics.values())[1:]:
            assert it.document_count == counts[it.topic_id]
            assert it.level == topics[it.parent_id].level + 1 < self.model.settings.depth
            assert it.document_count or self.model.steering.is_used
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
    [
        {},
        {"depth": 2},
        {"depth": 6},
        {"dimensions": 8},
        {"preset": "paper"},
        {"max_leaves": 4},
        {"variable_depth": False},
    ],
    ids=str,
)
def test_events_tell_all_that_is_shown_and_a_snapshot_goes_on_alike(settings):
    watcher, rng = Watcher(uneven_model(**settings)), random.Random(0)
    documents = documents_of(1000, 0, settings.get("dimensions", 0))
    for start in range(0, 900, 5):
        watcher.stream(documents[start : start + 5], rng, retain=600)
        if start == 700:
            resize(watcher.model, 1, 3)
    assert watcher.dead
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

    match rng.choice(["make", "merge", "move", "move", "split", "teach", "name", "lock", "open"]):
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
        case "open":
            assert {now(it).parent_id for it in steering.open(one)} == {one}
        case "lock":
            steering.lock(one, rng.random() < 0.3)


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_leave_a_sound_tree(seed):
    dimensions = 8 * (seed % 2)
    watcher = Watcher(uneven_model(depth=3 + seed % 3, dimensions=dimensions))
    documents, rng = documents_of(1000, seed, dimensions), random.Random(seed)
    watcher.stream(documents[:600], rng, retain=700)
    for start in range(600, 1000, 5):
        with suppress(NonsenseError):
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
