"""Corpora drawn from a known number of flat topics, and the number that a chain finds."""

from statistics import fmean, mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.shared.flat_topics import FlatTopics

DOCUMENTS, LENGTH, VOCABULARY, PER_DOCUMENT = 100, 1000, 100, 5
ALPHA, ETA, GAMMA = 1.0, 0.1, 1.0
BURN_IN, SAMPLES = 40, 60


class Planted(NamedTuple):
    words: NDArray[np.int64]
    own: NDArray[np.int64]
    """By document: its topics."""
    choices: NDArray[np.int64]
    """By document and position: which of those the word came from."""


class Answer(NamedTuple):
    topics: int
    log_joint: float


def generate(dimension: int, seed: int) -> Planted:
    random = np.random.default_rng([dimension, seed])
    topics = random.dirichlet(np.full(VOCABULARY, ETA), dimension)
    own = np.array([random.permutation(dimension)[:PER_DOCUMENT] for _ in range(DOCUMENTS)])
    shares = random.dirichlet(np.full(PER_DOCUMENT, ALPHA), DOCUMENTS)
    choices = np.array([random.choice(PER_DOCUMENT, LENGTH, p=it) for it in shares])
    sources, words = np.take_along_axis(own, choices, axis=1), np.zeros_like(choices)
    for number, topic in enumerate(topics):
        words[sources == number] = random.choice(VOCABULARY, np.sum(sources == number), p=topic)
    return Planted(words, own, choices)


def sample(model: FlatTopics) -> Answer:
    """The commonest number of topics over some Gibbs sweeps, and their mean log joint."""
    model.sweep(BURN_IN, LENGTH)
    numbers, joints = [], []
    for _ in range(SAMPLES):
        model.sweep(1, LENGTH)
        numbers.append(len(model.topic_sizes()))
        joints.append(model.log_joint())
    return Answer(mode(numbers), fmean(joints))
