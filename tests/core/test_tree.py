"""What the default tree makes of streams whose true tree is known."""

import itertools
from collections import Counter

import pytest

from tests.core.streams import (
    agreement,
    learn,
    leaves,
    planted,
    reloaded,
    resize,
    topics_at,
    tree_model,
)
from topictree_core import Document, pack_bag, unpack_bag
from topictree_core.results import ROOT_PATH, EventKind

NINE = list(itertools.product(range(3), range(3)))
FIVE = [(number,) for number in range(5)]
FORTY = list(itertools.product(range(8), range(5)))


def refine(model, steps):
    for _ in range(steps):
        model.stage_refine()
    return model.run()


@pytest.mark.parametrize("in_order", [False, True])
def test_a_planted_tree_is_recovered_in_any_order(in_order):
    stream = list(zip(*planted(1800, NINE), strict=True))
    bags, subjects = zip(
        *(sorted(stream, key=lambda it: it[1]) if in_order else stream), strict=True
    )
    model = tree_model()
    slots, _ = learn(model, bags)
    assert agreement(topics_at(model, slots, 2), subjects) > 0.97
    assert agreement(topics_at(model, slots, 1), [subject[0] for subject in subjects]) > 0.97


def test_two_hundred_documents_already_give_the_tree():
    bags, subjects = planted(200, NINE)
    model = tree_model()
    slots, _ = learn(model, bags)
    assert agreement(topics_at(model, slots, 2), subjects) > 0.9


def test_five_plain_subjects_stay_five_as_the_stream_grows():
    model = tree_model()
    for seed, count in enumerate([100, 900, 9000]):
        learn(model, planted(count, FIVE, seed)[0])
        assert len(leaves(model)) == 5


@pytest.mark.parametrize("depth", [2, 4, 6])
def test_other_depths_find_the_leaves_and_the_top(depth):
    bags, subjects = planted(1500, list(itertools.product(range(3), range(2), range(2))), length=60)
    model = tree_model(depth=depth)
    slots, _ = learn(model, bags)
    assert agreement(topics_at(model, slots, depth - 1), subjects) > 0.95
    if depth > 2:
        assert agreement(topics_at(model, slots, 1), [it[0] for it in subjects]) > 0.95
    if depth == 4:
        assert agreement(topics_at(model, slots, 2), [it[:2] for it in subjects]) > 0.8


def test_granularity_scales_the_tree_and_max_leaves_caps_it():
    bags, _ = planted(3000, FORTY)
    sizes = []
    for settings in {"max_leaves": 7}, {"granularity": 0.1}, {}:
        model = tree_model(**settings)
        for start in range(0, len(bags), 100):
            learn(model, bags[start : start + 100])
            assert len(leaves(model)) <= model.settings.max_leaves
        sizes.append(len(leaves(model)))
    assert sizes[0] == 7 < sizes[1] < 30 < sizes[2]


def test_a_new_subject_is_born_and_the_old_ones_stay():
    model = tree_model()
    old, _ = learn(model, planted(6000, NINE[:8])[0])
    before = topics_at(model, old, 2)
    bags, subjects = planted(500, [NINE[8], *NINE[:4]], seed=1)
    new, outcome = learn(model, bags)
    assert agreement(topics_at(model, new, 2), subjects) > 0.97
    latest = dict(zip(subjects, new, strict=True))[NINE[8]]
    (newcomer,) = topics_at(model, [latest], 2)
    assert (EventKind.BORN, newcomer) in [(it.kind, it.subject_id) for it in outcome.topic_events]
    assert sum(a != b for a, b in zip(before, topics_at(model, old, 2), strict=True)) < 60


def test_events_account_for_every_topic_and_no_id_comes_back():
    model = tree_model()
    slots, outcome = learn(model, planted(1500, FORTY)[0])
    events = outcome.topic_events
    resize(model, 1.0, 10)
    events += refine(model, 300).topic_events
    for slot in slots[:1490]:
        model.stage_delete(slot)
    events += model.run().topic_events
    live, seen = {1}, {1}
    for _, kind, subject, other in events:
        assert kind == EventKind.RETIRED or other in live
        if kind in (EventKind.BORN, EventKind.SPLIT):
            assert subject not in seen
            live.add(subject)
            seen.add(subject)
        elif kind != EventKind.MOVED:
            live.remove(subject)
    assert live == {topic.topic_id for topic in model.topics()}
    assert {event.kind for event in events} == set(EventKind) - {
        EventKind.LOCKED,
        EventKind.UNLOCKED,
    }


def test_shrinking_the_tree_spares_named_topics():
    model = tree_model()
    learn(model, planted(1500, NINE)[0])
    named = [leaf.topic_id for leaf in sorted(leaves(model), key=lambda it: it.document_count)[:2]]
    for topic_id in named:
        model.name_topic(topic_id, f"queue {topic_id}")
    resize(model, 1.0, 3)
    refine(model, 300)
    assert len(leaves(model)) == 3
    assert reloaded(model).topic_labels(named) == {it: (f"queue {it}", True) for it in named}


def test_a_nearly_empty_named_leaf_does_not_put_its_name_on_a_larger_one():
    model = tree_model()
    slots, _ = learn(model, planted(900, NINE)[0])
    places = topics_at(model, slots, 2)
    model.name_topic(places[0], "refunds")
    for slot, place in list(zip(slots, places, strict=True))[1:]:
        if place == places[0]:
            model.stage_delete(slot)
    resize(model, 1.0, 5)
    refine(model, 300)
    labels = model.topic_labels(it.topic_id for it in leaves(model))
    assert len(labels) < 9
    assert [it.document_count for it in leaves(model) if labels[it.topic_id][1]] == [1]


def test_topics_show_their_own_words_labels_and_documents():
    bags, subjects = planted(1500, NINE)
    model = tree_model()
    slots, _ = learn(model, bags)
    subject_of = dict(zip(slots, subjects, strict=True))
    labels = model.topic_labels(topic.topic_id for topic in model.topics())
    assert len(set(labels.values())) == len(labels)
    for leaf in leaves(model):
        ((area, own),) = {subject_of[slot] for slot in model.typical_of_topic(leaf.topic_id, 5)}
        assert all(
            it.word.startswith(f"w{area}_{own}x") for it in model.topic_words(leaf.topic_id, 3)
        )
        assert model.topic_words(leaf.parent_id, 1)[0].word.startswith(f"w{area}x")


def test_a_mixed_text_gets_both_paths_and_a_strange_one_is_novel():
    model = tree_model()
    learn(model, planted(1000, FIVE)[0])
    one, other, strange = (planted(1, [(subject,)], 7)[0][0] for subject in (0, 1, 9))
    mixed = pack_bag(Counter(unpack_bag(one)) + Counter(unpack_bag(other)))
    first, second, both, novel = model.classify(
        list(map(Document, [one, other, mixed, strange])), 5
    )
    assert {path[-1].topic_id for path in both.paths[:2]} == {
        answer.paths[0][-1].topic_id for answer in (first, second)
    }
    assert sum(path[-1].probability for path in both.paths) == pytest.approx(1)
    assert first.paths[0][-1].probability > 0.95
    assert novel.novelty > 0.99 > first.novelty
    assert 0 < novel.known_words < novel.total_words == 40


def test_a_document_with_no_words_sits_at_the_root():
    model = tree_model()
    slots, outcome = learn(model, [b"", *planted(50, FIVE)[0]])
    assert outcome.arrivals[0].path == model.locate(slots[:1])[0].path == ROOT_PATH
    assert model.classify([Document(pack_bag({"unheard": 1}))])[0].paths == [ROOT_PATH]
    assert model.topics()[0].document_count == 51
    assert sum(leaf.document_count for leaf in leaves(model)) == 50
