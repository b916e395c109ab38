"""Held-out perplexity, scored alike for every flat topic model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.shared import particles

Tokens = Sequence[str]
FITTING_STEPS = 50
PARTICLES = 1000


class Fit(NamedTuple):
    """A trained model, reduced to what predicts a new document."""

    vocabulary: Sequence[str]
    word_probabilities: NDArray[np.float64]
    """Topics by words; each row sums to 1."""
    prior: NDArray[np.float64]
    """The model's own pseudo-counts on a new document's topics."""
    shares: NDArray[np.float64]
    """Each topic's share of the training words."""

    def topics_over(self, share: float) -> int:
        return int((self.shares > share).sum())


def perplexity(fit: Fit, documents: Iterable[Tokens]) -> float:
    """By completion: a document's shares are fitted to every other word, and predict the rest.

    Every word of the documents must be in the fit's vocabulary: see `restrict`.
    """
    column = {word: index for index, word in enumerate(fit.vocabulary)}
    by_word = np.ascontiguousarray(fit.word_probabilities.T)
    log_probability, predicted = 0.0, 0
    for document in documents:
        words = by_word[[column[word] for word in document]]
        seen, hidden = words[::2], words[1::2]
        log_probability += np.log(hidden @ _fit_shares(seen, fit.prior)).sum()
        predicted += len(hidden)
    return float(np.exp(-log_probability / predicted))


def whole_perplexity(fit: Fit, documents: Sequence[Tokens]) -> float:
    """Of whole documents, so that the prior on their shares counts in full.

    The order of the words does not change the probability, but runs of one subject mislead
    the particles. So it is shuffled.
    """
    random = np.random.default_rng(0)
    column = {word: index for index, word in enumerate(fit.vocabulary)}
    by_word = np.ascontiguousarray(fit.word_probabilities.T)
    log_probability = 0.0
    for seed, document in enumerate(documents):
        words = by_word[random.permutation([column[word] for word in document])]
        log_probability += particles.log_probability(words, fit.prior, PARTICLES, seed)
    return float(np.exp(-log_probability / sum(map(len, documents))))


def restrict(documents: Iterable[Tokens], training: Iterable[Tokens]) -> list[list[str]]:
    """Drop the words that no training document holds, so that all models predict the same."""
    known = {word for document in training for word in document}
    return [[word for word in document if word in known] for document in documents]


def _fit_shares(words: NDArray[np.float64], prior: NDArray[np.float64]) -> NDArray[np.float64]:
    """The posterior mean of the shares, by iterating each word's expected assignment.

    As in a collapsed Gibbs sampler, a word's own assignment is left out of the counts it sees.
    """
    assigned = np.zeros_like(words)
    for _ in range(FITTING_STEPS):
        weights = words * (np.maximum(assigned.sum(axis=0) - assigned, 0) + prior)
        assigned = (assigned + weights / weights.sum(axis=1, keepdims=True)) / 2
    counts = assigned.sum(axis=0) + prior
    return counts / counts.sum()
