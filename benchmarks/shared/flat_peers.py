"""Other libraries' flat topic models, each reduced to a `Fit` and the CPU seconds it took."""

import time
from collections.abc import Sequence

import numpy as np
import tomotopy
from gensim.corpora import Dictionary
from gensim.models import HdpModel

from benchmarks.shared.completion import Fit, Tokens


def tomotopy_lda(
    documents: Sequence[Tokens], topics: int, sweeps: int, eta: float = 0.01
) -> tuple[Fit, float]:
    """LDA with tomotopy's defaults, under which it learns an asymmetric prior on the shares."""
    model = tomotopy.LDAModel(k=topics, eta=eta, seed=0)
    seconds = _train(model, documents, sweeps)
    return _reduce(model, range(topics), np.array(model.alpha, dtype=float)), seconds


def symmetric_lda(
    documents: Sequence[Tokens], topics: int, sweeps: int, alpha: float, eta: float, seed: int
) -> tuple[Fit, float]:
    """LDA with a fixed prior on the shares, whose equal parts add up to `alpha`."""
    model = tomotopy.LDAModel(k=topics, alpha=alpha / topics, eta=eta, seed=seed)
    model.optim_interval = 0
    seconds = _train(model, documents, sweeps)
    return _reduce(model, range(topics), np.array(model.alpha, dtype=float)), seconds


def tomotopy_hdp(documents: Sequence[Tokens], sweeps: int) -> tuple[Fit, float]:
    """Its defaults find few topics and predict badly, so it starts from 50 with a larger eta."""
    model = tomotopy.HDPModel(initial_k=50, eta=0.05, seed=0)
    seconds = _train(model, documents, sweeps)
    live = [topic for topic in range(model.k) if model.is_live_topic(topic)]
    sizes = np.array(model.get_count_by_topics(), dtype=float)[live]
    # Its own concentration, where that is at least the 1 with which it predicts better.
    return _reduce(model, live, max(model.alpha, 1) * sizes / sizes.sum()), seconds


def gensim_hdp(documents: Sequence[Tokens]) -> tuple[Fit, float]:
    """Online variational HDP with its defaults: one pass, 150 topics."""
    dictionary = Dictionary(documents)
    bags = [dictionary.doc2bow(document) for document in documents]
    start = time.process_time()
    model = HdpModel(bags, dictionary, random_state=0)
    seconds = time.process_time() - start
    prior, words = model.hdp_to_lda()
    sizes = model.m_lambda.sum(axis=1)
    vocabulary = [dictionary[index] for index in range(len(dictionary))]
    words /= words.sum(axis=1, keepdims=True)
    return Fit(vocabulary, words, prior, sizes / sizes.sum()), seconds


def _train(model: tomotopy.LDAModel, documents: Sequence[Tokens], sweeps: int) -> float:
    for document in documents:
        model.add_doc(document)
    start = time.process_time()
    model.train(sweeps, workers=1)
    return time.process_time() - start


def _reduce(model: tomotopy.LDAModel, topics: Sequence[int], prior: np.ndarray) -> Fit:
    words = np.array([model.get_topic_word_dist(topic) for topic in topics], dtype=float)
    words /= words.sum(axis=1, keepdims=True)
    sizes = np.array(model.get_count_by_topics(), dtype=float)[list(topics)]
    return Fit(list(model.used_vocabs), words, prior, sizes / sizes.sum())
