"""Figure 4 of Blei et al. (2003): the number of topics, by a CRP prior and by Bayes factors.

    python -m benchmarks.papers.flat_dimension

Each corpus has 100 documents of 1,000 words from a vocabulary of 100. A document mixes 5 of the K
topics, which are drawn from a Dirichlet with eta 0.1. The paper leaves the mixing weights open:
here they are uniform on the simplex.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import tomotopy
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.special import gammaln, logsumexp

from benchmarks.shared.flat_topics import FlatTopics

DIMENSIONS = range(5, 26)
DOCUMENTS, LENGTH, VOCABULARY, PER_DOCUMENT = 100, 1000, 100, 5
ALPHA, ETA, GAMMA = 1.0, 0.1, 1.0
STAGES = (60, 600), (80, 400), (100, 250), (130, 150), (200, 100), (350, 50), (600, 20), (1000, 20)
"""How many words of each document are read, and for how many sweeps."""
LDA_SIZES = range(5, 30, 2)
LDA_SWEEPS, LDA_SAMPLES = 100, 10


def generate(dimension: int, seed: int) -> list[list[int]]:
    random = np.random.default_rng([dimension, seed])
    topics = random.dirichlet(np.full(VOCABULARY, ETA), dimension)
    return [
        random.choice(
            VOCABULARY,
            LENGTH,
            p=random.dirichlet(np.full(PER_DOCUMENT, ALPHA))
            @ random.choice(topics, PER_DOCUMENT, replace=False),
        ).tolist()
        for _ in range(DOCUMENTS)
    ]


def by_crp(corpus: list[list[int]]) -> int:
    """The topics in use at the end of one run, in which the documents grow to their length."""
    model = FlatTopics(corpus, VOCABULARY, PER_DOCUMENT, alpha=ALPHA, eta=ETA, gamma=GAMMA, seed=0)
    for length, sweeps in STAGES:
        model.sweep(sweeps, length)
    return len(model.topic_sizes())


def by_bayes_factors(corpus: list[list[int]]) -> int:
    documents = [list(map(str, document)) for document in corpus]
    return max(LDA_SIZES, key=lambda size: log_evidence(documents, size))


def log_evidence(documents: list[list[str]], size: int) -> float:
    """The harmonic mean of p(words | assignments) over samples of an LDA of this size."""
    model = tomotopy.LDAModel(k=size, alpha=PER_DOCUMENT * ALPHA / size, eta=ETA, seed=0)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(LDA_SWEEPS - LDA_SAMPLES, workers=1)
    samples = []
    for _ in range(LDA_SAMPLES):
        model.train(1, workers=1)
        smoothed = [model.get_topic_word_dist(k, normalize=False) for k in range(size)]
        samples.append(log_likelihood(np.array(smoothed, dtype=float)))
    return float(np.log(LDA_SAMPLES) - logsumexp(-np.array(samples)))


def log_likelihood(smoothed: NDArray[np.float64]) -> float:
    """From each topic's counts plus eta."""
    words = (gammaln(smoothed) - gammaln(ETA)).sum()
    totals = gammaln(smoothed.sum(axis=1)) - gammaln(ETA * smoothed.shape[1])
    return float(words - totals.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="corpora for each true number")
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/flat_dimension.png"))
    options = parser.parse_args()
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    print("| Method | Corpora | Exact | Within 1 | Mean error | CPU seconds a corpus |")
    print("|---|---|---|---|---|---|")
    methods = [
        ("CRP prior", by_crp, np.repeat(DIMENSIONS, options.repeats)),
        # Far slower, so it gets fewer corpora: those whose true number is among its choices.
        ("Bayes factors", by_bayes_factors, np.repeat(DIMENSIONS[::2], (options.repeats + 1) // 2)),
    ]
    for axes, (name, method, true) in zip(figure.subplots(1, 2, sharey=True), methods, strict=True):
        seeds = [list(true[:at]).count(dimension) for at, dimension in enumerate(true)]
        start = time.process_time()
        found = np.array([method(generate(k, seed)) for k, seed in zip(true, seeds, strict=True)])
        seconds, error = (time.process_time() - start) / len(true), found - true
        print(
            f"| {name} | {len(true)} | {np.mean(error == 0):.0%} | {np.mean(abs(error) <= 1):.0%} "
            f"| {error.mean():+.1f} | {seconds:.1f} |",
            flush=True,
        )
        axes.plot([5, 25], [5, 25], color="0.7")
        axes.plot(true + 0.4 * np.array(seeds) / options.repeats, found, ".")
        axes.set(title=name, xlabel="true number of topics", ylabel="number found")
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
