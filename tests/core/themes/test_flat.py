"""The flat model with L different topics for each document."""

import numpy as np
import pytest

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


def test_a_document_never_takes_one_topic_twice():
    model = FlatTopics([[0] * 30], 1, 3, **PRIORS)
    model.sweep(20, 30)
    assert len(model.topic_sizes()) == 3


def test_a_word_outside_the_vocabulary_is_refused():
    with pytest.raises(ValueError, match="vocabulary"):
        FlatTopics([[0, 5]], 5, 2, **PRIORS)
