"""What the default tree makes of streams whose true tree is known."""

import itertools
from collections import Counter
from dataclasses import replace

import pytest

from tests.core.streams import (
    agreement,
    coverage,
    ends,
    learn,
    leaves,
    members,
    planted,
    refine,
    reloaded,
    resize,
    topics_at,
    tree_model,
)
from tests.core.uneven_trees import LARGE, Recipe
from topictree_core import Document, pack_bag, unpack_bag
from topictree_core.results import ROOT_ID, ROOT_PATH, EventKind

NINE = list(itertools.product(range(3), range(3)))
FIVE = [(number,) for number in range(5)]
FORTY = list(itertools.product(range(8), range(5)))


@pytest.mark.parametrize("shape", [{}, {"depth": 3}], ids=["uneven", "fixed"])
@pytest.mark.parametrize("in_order", [False, True])
def test_a_planted_tree_is_recovered_in_any_order(in_order, shape):
    stream = list(zip(*planted(1800, NINE), strict=True))
    bags, subjects = zip(
        *(sorted(stream, key=lambda it: it[1]) if in_order else stream), strict=True
    )
    model = tree_model(**shape)
    slots, _ = learn(model, bags)
    assert len(leaves(model)) <= 9 + in_order  # While it is alone, a subject may be cut in two.
    assert len(set(zip(ends(model, slots), subjects, strict=True))) == len(leaves(model))
    assert agreement(topics_at(model, slots, 1), [subject[0] for subject in subjects]) > 0.97


def test_a_planted_uneven_tree_is_recovered():
    bags, paths = Recipe(LARGE, 3000, 50).draw(7)
    model = tree_model()
    slots, _ = learn(model, bags)
    specific = [(slot, it) for slot, it in zip(slots, paths, strict=True) if it in LARGE]
    slots, paths = zip(*specific, strict=True)
    for level, least in (1, 0.95), (2, 0.8), (3, 0.95):
        assert coverage(model, slots, [it[:level] for it in paths]) > least


def test_two_hundred_documents_already_give_the_tree():
    bags, subjects = planted(200, NINE)
    model = tree_model()
    slots, _ = learn(model, bags)
    assert agreement(ends(model, slots), subjects) > 0.9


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
    assert agreement(ends(model, slots), subjects) > 0.95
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


def test_a_leaf_that_has_grown_gets_children_and_keeps_its_documents():
    model = tree_model()
    slots, _ = learn(model, planted(150, FORTY)[0])
    before, first = members(model, slots), [it.topic_id for it in leaves(model)]
    learn(model, planted(3000, FORTY, seed=1)[0])
    after, grown = members(model, slots), {it.parent_id for it in model.topics()}
    assert len(grown.intersection(first)) >= 5
    for topic_id in grown.intersection(first):
        assert len(before[topic_id] & after[topic_id]) > 0.8 * len(before[topic_id])


def test_too_many_siblings_get_parents():
    bags, subjects = planted(2500, [(number,) for number in range(40)])
    model = tree_model()
    slots, _ = learn(model, bags)
    assert coverage(model, slots, subjects) > 0.9
    assert max(Counter(it.parent_id for it in model.topics()).values()) <= 15


def test_a_title_decides_between_two_subjects():
    model = tree_model()
    learn(model, planted(500, FIVE)[0])
    words = [f"w{subject}x{rank}" for subject in (0, 1) for rank in range(1, 4 + 3 * subject)]
    bag = pack_bag(dict.fromkeys(words, 1))
    first, second = (Document(planted(1, [(it,)], 7)[0][0]) for it in (0, 1))
    answers = model.classify([Document(bag, title_length=3), Document(bag), first, second])
    titled, plain, *expected = (it.paths[0][-1].topic_id for it in answers)
    assert [titled, plain] == expected


def test_a_new_subject_is_born_and_the_old_ones_stay():
    model = tree_model()
    old, _ = learn(model, planted(6000, NINE[:8])[0])
    before = ends(model, old)
    bags, subjects = planted(500, [NINE[8], *NINE[:4]], seed=1)
    new, outcome = learn(model, bags)
    assert agreement(ends(model, new), subjects) > 0.97
    latest = dict(zip(subjects, new, strict=True))[NINE[8]]
    (newcomer,) = ends(model, [latest])
    assert (EventKind.BORN, newcomer) in [(it.kind, it.subject_id) for it in outcome.topic_events]
    assert sum(a != b for a, b in zip(before, ends(model, old), strict=True)) < 60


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
    places = ends(model, slots)
    model.name_topic(places[0], "refunds")
    for slot, place in list(zip(slots, places, strict=True))[1:]:
        if place == places[0]:
            model.stage_delete(slot)
    kept = [slot for slot, it in zip(slots, places, strict=True) if it != places[0]] + slots[:1]
    resize(model, 1.0, 5)
    refine(model, 300)
    labels = model.topic_labels(it.topic_id for it in leaves(model))
    assert len(labels) < 9
    assert slots[0] in members(model, slots[:1])[places[0]]
    assert labels[places[0]] == ("refunds", True)
    assert model.topics()[0].document_count > 10 * len(members(model, kept)[places[0]])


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
    assert sum(path[-1].probability for path in both.paths) == pytest.approx(1, abs=0.01)
    assert first.paths[0][-1].probability > 0.95
    assert novel.novelty > 0.95 > first.novelty
    assert 0 < novel.known_words < novel.total_words == 40


def test_a_document_with_no_words_sits_at_the_root():
    model = tree_model()
    slots, outcome = learn(model, [b"", *planted(50, FIVE)[0]])
    assert outcome.arrivals[0].path == model.locate(slots[:1])[0].path == ROOT_PATH
    assert model.classify([Document(pack_bag({"unheard": 1}))])[0].paths == [ROOT_PATH]
    assert model.topics()[0].document_count == 51
    assert sum(leaf.document_count for leaf in leaves(model)) == 50


def strays(count):
    """Each has two usual words, and others that nothing else has."""
    return [
        pack_bag({f"wx{n}": 1, f"wx{n + 20}": 1} | {f"odd{n}x{it}": 1 for it in range(8)})
        for n in range(1, count + 1)
    ]


@pytest.mark.parametrize("locked", [False, True])
def test_what_fits_nowhere_is_unsorted_until_there_is_enough_of_it(locked):
    model = tree_model()
    usual, _ = learn(model, planted(1000, NINE)[0])
    model.steering.lock(ROOT_ID, locked)
    before = model.topic_ids()
    odd, _ = learn(model, strays(20) + planted(3, [(7, 7)])[0])
    assert set(ends(model, odd)) == {ROOT_ID} and ROOT_ID not in ends(model, usual)
    assert model.topic_ids() == before
    new, _ = learn(model, planted(40, [(7, 7)], seed=1)[0])
    refine(model, 100)
    (home,) = set(ends(model, new + odd[20:]))
    assert home == ROOT_ID if locked else home not in before
    assert set(ends(model, odd[:20])) == {ROOT_ID}


def test_a_fixed_tree_is_deepened_in_place_and_then_grows_downwards():
    model = tree_model(depth=2)
    slots, _ = learn(model, planted(150, FORTY)[0])
    before = model.topics(), ends(model, slots)
    model.configure(replace(model.settings, depth=4, variable_depth=True))
    assert (model.topics(), ends(model, slots)) == before
    learn(model, planted(3000, FORTY, seed=1)[0])
    assert max(it.level for it in model.topics()) > 1
    assert reloaded(model).digest() == model.digest()
    with pytest.raises(ValueError, match="only rise"):
        model.configure(replace(model.settings, depth=3))
