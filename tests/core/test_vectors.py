"""Vectors in the corpus, and the search for similar documents."""

import math
from collections import Counter

import numpy as np
import pytest

from topictree_core import Document, Model, Settings, pack_bag, pack_vector
from topictree_core.sections import Sections

SIZE = 37  # No multiple of a register's width.


def numbers(packed):
    return np.frombuffer(packed, np.int8).astype(float)


def some_documents(count, seed=0):
    """As (counts, vector). Some lack one or the other."""
    rng = np.random.default_rng(seed)
    return [
        (
            Counter(f"w{n % 300}" for n in rng.zipf(1.3, rng.integers(0, 25))),
            pack_vector(rng.normal(size=SIZE) * (rng.random() < 0.9)),
        )
        for _ in range(count)
    ]


def learned(documents, dimensions=SIZE):
    model = Model(Settings(dimensions=dimensions, themes=False))
    for counts, vector in documents:
        model.stage_add(Document(pack_bag(counts), vector=vector))
    model.run()
    return model


def test_only_the_direction_is_kept():
    assert numbers(pack_vector([0.5, -1, 0.001, 0.3])).tolist() == [64, -127, 0, 38]
    assert pack_vector([3e-320, -1e-320]) == pack_vector([3e300, -1e300]) == pack_vector([3, -1])
    assert pack_vector([0, 0]) == pack_vector([]) == b""


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_number_that_is_not_finite_is_refused(bad):
    with pytest.raises(ValueError, match="finite"):
        pack_vector([1, bad])


@pytest.mark.parametrize("vector", [b"\x7f", bytes(SIZE), b"\x80" * SIZE])
def test_a_malformed_vector_changes_nothing(vector):
    model = learned([])
    for act in model.stage_add, lambda it: model.classify([it]):
        with pytest.raises(ValueError, match="vector"):
            act(Document(pack_bag({"word": 1}), vector=vector))
    assert model.document_count == model.vocabulary_size == 0


def test_vectors_are_in_the_digest_and_the_snapshot():
    documents = some_documents(100)
    model = learned(documents)
    loaded = Model.load(Sections(model.save()))
    assert [loaded.vector(slot) for slot in range(100)] == [vector for _, vector in documents]
    assert loaded.digest() == model.digest()
    documents[-1] = documents[-1][0], pack_vector(range(SIZE))
    assert learned(documents).digest() != model.digest()


def test_a_snapshot_whose_vectors_have_another_size_is_refused():
    sections = [
        it._replace(fields={**it.fields, "dimensions": 64}) if it.name == "model.settings" else it
        for it in learned(some_documents(10)).save()
    ]
    with pytest.raises(ValueError, match="vector"):
        Model.load(Sections(sections))


def test_a_vector_goes_with_its_document():
    model = learned([({"word": 1}, pack_vector(range(SIZE)))])
    model.stage_delete(0)
    model.run()
    slot = model.stage_add(Document(pack_bag({"word": 1})))
    model.run()
    assert (slot, model.vector(slot)) == (0, b"")


def likenesses(documents, counts, vector):
    """The formula, written plainly."""
    uses = Counter(word for each, _ in documents for word in each)
    rarity = np.array([1 + math.log((1 + len(documents)) / (1 + n)) for n in uses.values()])

    def weights(each):
        known = [word for word in each if word in uses]
        own = {
            word: each[word] / (each[word] + 1) * (1 + 1.8 / (1 + place / 10))
            for place, word in enumerate(known)
        }
        return rarity * [own.get(word, 0) for word in uses]

    def cosine(a, b):
        return a @ b / math.sqrt((a @ a) * (b @ b)) if a.any() and b.any() else 0

    asked = weights(counts)
    kinds = [[cosine(asked, weights(each)) for each, _ in documents]] if asked.any() else []
    if vector:
        kinds.append([cosine(numbers(vector), numbers(each)) for _, each in documents])
    return np.mean(kinds or [np.zeros(len(documents))], axis=0)


@pytest.mark.parametrize("with_vectors", [False, True])
def test_the_search_misses_nothing(with_vectors):
    documents = [(counts, vector * with_vectors) for counts, vector in some_documents(400)]
    model, allowed = learned(documents), np.arange(400) % 5 > 0
    for counts, vector in [*some_documents(12, seed=1), ({}, pack_vector(range(SIZE))), ({}, b"")]:
        vector *= with_vectors
        slots, scores = model.similar(Document(pack_bag(counts), vector=vector), allowed, 7)
        expected = likenesses(documents, counts, vector) * allowed
        assert scores == pytest.approx(sorted(expected[expected > 0], reverse=True)[:7])
        assert scores == pytest.approx(expected[slots])


def test_of_equals_the_older_comes_first_whatever_its_slot():
    model, same = learned([({"word": 1}, b"")] * 300), Document(pack_bag({"word": 1}))
    model.stage_delete(0)
    model.run()
    assert model.stage_add(same) == 0
    model.run()
    assert model.similar(same, np.ones(300, bool), 3)[0].tolist() == [1, 2, 3]


def test_two_threads_find_what_one_does():
    documents, answers = some_documents(500), []
    for threads in 1, 2:
        model = Model(Settings(tree=False, themes=False, dimensions=SIZE), threads)
        for counts, vector in documents * 41:
            model.stage_add(Document(pack_bag(counts), vector=vector))
        model.run()
        slots, scores = model.similar(model.document(7), np.ones(20_500, bool), 100)
        answers.append((slots.tolist(), scores.tolist()))
    assert answers[0] == answers[1]
    assert answers[0][0][:41] == list(range(7, 20_500, 500))
