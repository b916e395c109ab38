"""Figure 4 of Blei et al. (2003): the number of topics, by a CRP prior and by Bayes factors.

    python -m benchmarks.papers.flat_dimension

Each corpus has 100 documents of 1,000 words from a vocabulary of 100. A document mixes 5 of the K
topics, which are drawn from a Dirichlet with eta 0.1. The paper leaves the mixing weights open:
here they are uniform on the simplex.

The paper takes the best of 25 restarts of 11,000 sweeps. Here one short run is pruned of needless
topics and goes on. A run that starts from the truth shows what the posterior itself would answer.
"""

import argparse
from pathlib import Path

import numpy as np
import tomotopy
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.special import gammaln, logsumexp

from benchmarks.shared.flat_search import FlatSearch
from benchmarks.shared.flat_topics import FlatTopics
from benchmarks.shared.planted_flat import (
    ALPHA,
    ETA,
    GAMMA,
    PER_DOCUMENT,
    VOCABULARY,
    Answer,
    Planted,
    generate,
    sample,
)

DIMENSIONS = range(5, 26)
STAGES = (60, 600), (80, 400), (100, 250), (130, 150), (200, 100), (350, 50), (600, 20), (1000, 20)
"""How many words of each document are read, and for how many sweeps."""
LDA_SIZES = range(5, 30, 2)
LDA_SWEEPS, LDA_SAMPLES = 100, 10


def by_crp(corpus: Planted) -> tuple[Answer, Answer, Answer]:
    """From a run in which the documents grow to their length, its pruning, and the truth."""
    model = FlatTopics(
        corpus.words.tolist(), VOCABULARY, PER_DOCUMENT, alpha=ALPHA, eta=ETA, gamma=GAMMA, seed=0
    )
    for length, sweeps in STAGES:
        model.sweep(sweeps, length)
    plain = sample(model)
    FlatSearch(corpus.words, PER_DOCUMENT, ALPHA, ETA, GAMMA).prune(model, np.random.default_rng(0))
    pruned = sample(model)
    model.restart(corpus.own, corpus.choices)
    return plain, pruned, sample(model)


def by_bayes_factors(corpus: Planted) -> int:
    documents = [list(map(str, document)) for document in corpus.words.tolist()]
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


def print_row(method: str, errors: NDArray[np.int64], gap: str = "") -> None:
    print(
        f"| {method} | {len(errors)} | {np.mean(errors == 0):.0%} "
        f"| {np.mean(abs(errors) <= 1):.0%} | {np.mean(errors < 0):.0%} | {gap} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="corpora for each true number")
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/flat_dimension.png"))
    options = parser.parse_args()
    print("| Method | Corpora | Exact | Within 1 | Too few | Median log joint, less the truth's |")
    print("|---|---|---|---|---|---|")
    cases = [(dimension, seed) for dimension in DIMENSIONS for seed in range(options.repeats)]
    true, seeds = np.array(cases).T
    runs = np.array([by_crp(generate(*case)) for case in cases])
    found, gaps = runs[..., 0].T.astype(int), (runs[..., 1] - runs[:, -1:, 1]).T
    names = "CRP, Gibbs alone", "CRP, pruned", "CRP, from the truth"
    for name, numbers, gap in zip(names, found, gaps, strict=True):
        print_row(name, numbers - true, f"{np.median(gap):,.0f}")
    # Far slower, so it gets fewer corpora: those whose true number is among its choices.
    fewer = np.array(DIMENSIONS[::2])
    chosen = np.array([by_bayes_factors(generate(dimension, 0)) for dimension in fewer])
    print_row("Bayes factors", chosen - fewer)

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    apart = true + 0.5 * (seeds / options.repeats)
    panels = (names[0], apart, found[0]), (names[1], apart, found[1])
    for axes, (title, x, y) in zip(
        figure.subplots(1, 3, sharey=True), [*panels, ("Bayes factors", fewer, chosen)], strict=True
    ):
        axes.plot([5, 25], [5, 25], color="0.7")
        axes.plot(x, y, ".")
        axes.set(title=title, xlabel="true number of topics", ylabel="number found")
        axes.label_outer()
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
