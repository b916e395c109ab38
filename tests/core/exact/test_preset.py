"""The preset `paper` keeps the model's promises."""

import random
from collections import Counter

import pytest

from benchmarks.shared.tree_chain import Chain, Move
from tests.core.streams import reloaded, resize
from topictree_core import MAX_TOKENS, Document, Model, Settings, pack_bag
from topictree_core.learner import MAX_IDS_PER_OPERATION
from topictree_core.results import EventKind
from topictree_core.tree import scoring


def paper(**settings):
    return Model(Settings(preset="paper", themes=False, **settings))


def about(subject, rng, length=40):
    return Document(pack_bag(Counter(f"s{subject}w{rng.randrange(12)}" for _ in range(length))))


def leaves(model):
    return [topic for topic in model.topics() if topic.level == model.settings.depth - 1]


def with_subjects(count, each=4, **settings):
    model, rng = paper(**settings), random.Random(0)
    for subject in [*range(count)] * each:
        model.stage_add(about(subject, rng, 150))
    model.run()
    return model


def refine(model, steps):
    for _ in range(steps):
        model.stage_refine()
    return model.run()


def churn(model, seed, batch, restart=False):
    """Seeded adds, deletes and refining. How they are batched decides which slots they get."""
    rng, slots = random.Random(seed), []
    for step in range(1, 401):
        kind = rng.random()
        if kind < 0.3 and slots:
            model.stage_delete(slots.pop(rng.randrange(len(slots))))
        elif kind < 0.4:
            model.stage_refine()
        else:
            slots.append(model.stage_add(about(rng.randrange(30), rng, rng.choice([0, 1, 9, 120]))))
        if step % batch == 0:
            model.run()
            if restart:
                digest, model = model.digest(), reloaded(model)
                assert model.digest() == digest
    return model


@pytest.mark.parametrize("depth", [2, 3, 6])
def test_a_recount_matches_and_neither_batches_nor_restarts_change_anything(depth):
    """Loading rebuilds every count from the assignments, and the digest covers the counts."""
    digests = {
        churn(paper(depth=depth), depth, batch, restart).digest()
        for batch, restart in [(1, False), (400, False), (10, True)]
    }
    assert len(digests) == 1


def test_every_kernel_gives_the_same_state():
    digests = set()
    for kernel in range(3):  # The last is the default, so it is left in use.
        scoring.use_kernel(kernel)
        digests.add(churn(paper(), 0, 400).digest())
    assert len(digests) == 1


def test_clear_subjects_share_no_leaf():
    model = with_subjects(6, each=10)
    refine(model, 100)
    assert len({(leaf, slot % 6) for slot, leaf in enumerate(model.leaf_ids())}) == len(
        leaves(model)
    )


def test_no_operation_gives_out_too_many_ids():
    """One-word documents wander, so the deepest tree opens new paths all the time."""
    model = paper(depth=6, max_leaves=1000)
    given = []
    for step in range(3000):
        before = model.id_ceiling(0)
        model.stage_add(Document(pack_bag({"word": 1}))) if step < 3 else model.stage_refine()
        model.run()
        given.append(model.id_ceiling(0) - before)
    assert MAX_IDS_PER_OPERATION / 2 < max(given) <= MAX_IDS_PER_OPERATION


def test_a_document_that_stays_alone_keeps_its_topics():
    model = with_subjects(1, each=1)
    topics, ceiling = model.topics(), model.id_ceiling(0)
    assert refine(model, 50).topic_events == []
    assert (model.topics(), model.id_ceiling(0)) == (topics, ceiling)


def test_events_tell_of_every_topic():
    model, rng, live = paper(), random.Random(0), {1}
    for _ in range(200):
        model.stage_add(about(rng.randrange(9), rng, 3))
    for event in model.run().topic_events:
        assert event.kind == (EventKind.MERGED if event.subject_id in live else EventKind.BORN)
        live ^= {event.subject_id}
    assert live == {topic.topic_id for topic in model.topics()}


def test_the_limit_on_leaves_holds_and_can_be_lowered():
    model = with_subjects(20, max_leaves=8)
    assert len(leaves(model)) == 8
    smallest = min(leaves(model), key=lambda topic: topic.document_count).topic_id
    model.name_topic(smallest, "kept")
    resize(model, 1, 3)
    refine(model, 20)
    assert len(leaves(model)) <= 3
    assert smallest in [topic.topic_id for topic in leaves(model)]


@pytest.mark.parametrize("level", [1, 2])
def test_a_named_topic_is_never_left_empty(level):
    model = paper()
    for _ in range(4):
        model.stage_add(Document(pack_bag({"word": 1})))
    model.run()
    named = next(topic.topic_id for topic in model.topics() if topic.level == level)
    model.name_topic(named, "kept")
    assert len(refine(model, 200).topic_events) > 100
    assert named in [topic.topic_id for topic in model.topics()]


@pytest.mark.parametrize(
    "counts", [{"s0w0": MAX_TOKENS}, {f"w{i}": 1 for i in range(MAX_TOKENS)}], ids=["one", "many"]
)
def test_the_longest_document_is_seated(counts):
    model = with_subjects(5)
    slot = model.stage_add(Document(pack_bag(counts)))
    (arrival,) = model.run().arrivals
    for path in arrival.path, model.locate([slot])[0].path:
        assert len(path) == 3
        assert all(0 <= step.probability <= 1 for step in path)
    assert reloaded(model).digest() == model.digest()


def test_a_chain_refuses_what_would_break_its_counts():
    chain = Chain([{"a": 2}], alpha=[1, 1], eta=[1, 1])
    for levels in b"\0", b"\0\2":
        with pytest.raises(ValueError, match="one level"):
            chain.place(0, 1, levels)
    with pytest.raises(KeyError):
        chain.sweep(Move.PRESET, documents=[1])
