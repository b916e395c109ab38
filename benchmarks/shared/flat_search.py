"""Takes needless topics out of the flat model, whenever that raises the joint probability of the
words and the documents' topics. Like `tree_search`, it climbs between runs of exact moves, and sums
the words' choices out of that joint by the approximation of Cheeseman and Stutz.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from benchmarks.shared.flat_topics import FlatTopics

Reals = NDArray[np.float64]
FITTING_STEPS = 30


class Fitted(NamedTuple):
    log_joint: float
    own: NDArray[np.int64]
    """By document: its topics."""
    shares: Reals
    topics: Reals


@dataclass(frozen=True)
class FlatSearch:
    words: NDArray[np.int64]
    """By document and position."""
    size: int
    alpha: float
    eta: float
    gamma: float

    def prune(self, model: FlatTopics, random: np.random.Generator) -> None:
        """Moves a model that has read all the words to the best state that was found."""
        found = model.word_counts()
        counts = np.array([np.bincount(row, minlength=found.shape[1]) for row in self.words], float)
        best = self.fit(counts, _normal(found[found.any(axis=1)] + self.eta))
        while True:
            best = self.fit(counts, best.topics)
            smallest_first = np.argsort(best.shares.sum(axis=0))
            fewer = (
                self.fit(counts, np.delete(best.topics, topic, axis=0))
                for topic in smallest_first
                if len(best.topics) > self.size
            )
            better = next((it for it in fewer if it.log_joint > best.log_joint), None)
            if better is None:
                break
            best = better
        choices = []
        for words, own, shares in zip(self.words, best.own, best.shares, strict=True):
            weights = _normal(best.topics[own][:, words].T * shares[own])
            choices.append(random.multinomial(1, weights).argmax(axis=1))
        model.restart(best.own, np.array(choices))

    def fit(self, counts: Reals, topics: Reals) -> Fitted:
        """Lets each document mix all the topics, and then only the `size` that it used most."""
        in_document = np.ones((len(counts), len(topics)))
        sits = np.ones_like(in_document)
        in_topic = topics * counts.sum()
        for step in range(2 * FITTING_STEPS):
            if step == FITTING_STEPS:
                own = np.argsort(-in_document, axis=1)[:, : self.size]
                sits = np.zeros_like(sits)
                np.put_along_axis(sits, own, 1, axis=1)
            # The pseudo-counts would blur the first half's choice of topics.
            prior = self.alpha if step >= FITTING_STEPS else 0
            shares, topics = _normal(sits * (in_document + prior)), _normal(in_topic + self.eta)
            mixtures = shares @ topics
            ratios = counts / mixtures
            in_document, in_topic = shares * (ratios @ topics.T), topics * (shares.T @ ratios)
        entropy = (
            (counts * np.log(mixtures)).sum()
            - xlogy(in_document, shares).sum()
            - xlogy(in_topic, topics).sum()
        )
        customers = sits.sum(axis=0)
        restaurant = (np.log(self.gamma) + gammaln(customers[customers > 0])).sum()
        choices = _log_polya(np.take_along_axis(in_document, own, axis=1), self.alpha)
        log_joint = restaurant + choices + _log_polya(in_topic, self.eta) + entropy
        return Fitted(float(log_joint), own, shares, topics)


def _normal(rows: Reals) -> Reals:
    return rows / rows.sum(axis=1, keepdims=True)


def _log_polya(rows: Reals, prior: float) -> float:
    """The symmetric Dirichlet-multinomial, summed over the rows."""
    total = prior * rows.shape[1]
    above = (gammaln(rows + prior) - gammaln(prior)).sum()
    return float(above - (gammaln(rows.sum(axis=1) + total) - gammaln(total)).sum())
