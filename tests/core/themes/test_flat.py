"""The flat model with L different topics for each document."""

import numpy as np
import pytest

from benchmarks.shared import planted_flat
from benchmarks.shared.flat_search import FlatSearch
from benchmarks.shared.flat_topics import FlatTopics

PRIORS = {"alpha": 1.0, "eta": 0.1, "gamma": 1.0, "seed": 0}


def test_it_finds_the_number_of_separate_topics():
    random = np.random.default_rng(0)
    documents = [
        10 * random.choice(random.choice(6, 2, replace=False), 100) + random.integers(10, size=100)
        for _ in range(100)
    ]
    model = FlatTopics(documents, 60, 2, **PRIORS)
    for length in 10, 20, 40, 100:
        model.sweep(100, length)
    assert sum(model.topic_sizes()) == 100 * 100
    assert sum(size > 100 for size in model.topic_sizes()) == 6


def test_pruning_takes_out_a_copy_and_keeps_every_true_topic():
    words, own, choices = planted_flat.generate(8, seed=7)
    model = FlatTopics(words.tolist(), 100, 5, **PRIORS)
    copied = own.copy()
    copied[::2][own[::2] == 0] = 8
    model.restart(copied, choices)
    assert planted_flat.sample(model).topics > 8
    FlatSearch(words, 5, alpha=1, eta=0.1, gamma=1).prune(model, np.random.default_rng(0))
    assert len(model.topic_sizes()) == 8
    assert min(model.topic_sizes()) > 5000
    assert sum(model.topic_sizes()) == words.size


def test_the_joint_gives_the_odds_of_two_states():
    """One topic has (0.1 * 1.1) / (0.2 * 1.2) for the words, and two have 1/2 each and a gamma."""
    model = FlatTopics([[0], [0]], 2, 1, **PRIORS | {"gamma": 3.0})
    model.restart([[0], [0]], [0, 0])
    together = model.log_joint()
    model.restart([[0], [1]], [0, 0])
    assert np.exp(together - model.log_joint()) == pytest.approx((0.11 / 0.24) / (3 / 4))


def test_a_state_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="fit"):
        FlatTopics([[0, 1]], 2, 1, **PRIORS).restart([[0]], [0, 1])


def test_a_document_never_takes_one_topic_twice():
    model = FlatTopics([[0] * 30], 1, 3, **PRIORS)
    model.sweep(20, 30)
    assert len(model.topic_sizes()) == 3


def test_a_word_outside_the_vocabulary_is_refused():
    with pytest.raises(ValueError, match="vocabulary"):
        FlatTopics([[0, 5]], 5, 2, **PRIORS)
