"""Teh et al. (2006), second experiment: few documents from one source and many from another.

    python -m benchmarks.papers.several_corpora CORPORA

A newsgroup stands for a source. Three models predict the first group's held-out documents: one
ignores the second group, one pools the two, and one gives each a restaurant of its own.

Three levels differ from pooling in the prior on a new document's shares. So whole documents are
scored, and completion, which has seen half of each, is given beside that. The sources are related
groups, unrelated ones, and planted ones that use the same themes in different or equal proportions.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import sem

from benchmarks import corpora
from benchmarks.shared import held_out
from benchmarks.shared.completion import Tokens, perplexity, whole_perplexity
from benchmarks.shared.own_themes import OwnThemes
from topictree_core import Settings

RELATED = [
    ("comp.sys.mac.hardware", "comp.sys.ibm.pc.hardware"),
    ("rec.sport.baseball", "rec.sport.hockey"),
    ("alt.atheism", "soc.religion.christian"),
    ("sci.med", "sci.space"),
]
UNRELATED = [(RELATED[at - 1][0], second) for at, (_, second) in enumerate(RELATED)]
FEW = 5, 20, 80
MANY, HELD_OUT = 200, 100
SWEEPS, SEEDS = 100, 4
MODELS = "second ignored", "pooled", "three levels"
THEMES, VOCABULARY, LENGTH, ALPHA = 20, 500, 100, 5.0
"""Of the planted sources."""


def perplexities(
    first: Sequence[Tokens], second: Sequence[Tokens], few: int, seed: int
) -> list[tuple[float, float]]:
    """Whole and by completion, for each of MODELS. All predict the same words and vocabulary."""
    shuffler = random.Random(seed)
    vocabulary = {word for document in [*first, *second] for word in document}
    first = shuffler.sample(first, HELD_OUT + few)
    test, own = first[:HELD_OUT], [(document, 1) for document in first[HELD_OUT:]]
    both = own + [(document, 2) for document in shuffler.sample(second, MANY)]
    shuffler.shuffle(both)
    scores = []
    for training, by_source in (own, False), (both, False), (both, True):
        model = OwnThemes(Settings(preset="paper", seed=seed, themes_by_source=by_source))
        documents, sources = zip(*training, strict=True)
        model.stream(documents, sources if by_source else None)
        model.sweep(SWEEPS)
        fit = model.fit(int(by_source), vocabulary)
        scores.append((whole_perplexity(fit, test), perplexity(fit, test)))
    return scores


def pair_of(labelled: list[corpora.Labelled], pair: tuple[str, str]) -> list[list[Tokens]]:
    chosen = [document for document in labelled if document.labels[-1] in pair]
    words = held_out.words_of(document.text for document in chosen)
    return [
        [w for w, it in zip(words, chosen, strict=True) if it.labels[-1] == group and len(w) > 1]
        for group in pair
    ]


def planted_pair(seed: int, differ: bool) -> list[list[Tokens]]:
    generator = np.random.default_rng(seed)
    themes = generator.dirichlet(np.full(VOCABULARY, 0.1), THEMES)
    first, second = generator.dirichlet(np.full(THEMES, 0.5), 2)

    def document(proportions: NDArray[np.float64]) -> Tokens:
        words = generator.dirichlet(ALPHA * proportions) @ themes
        return [f"w{word}" for word in generator.choice(VOCABULARY, LENGTH, p=words)]

    return [[document(it) for _ in range(MANY)] for it in (first, second if differ else first)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/several_corpora.png"))
    options = parser.parse_args()
    labelled = corpora.load(options.corpora, "20ng")
    kinds = {
        "related": [pair_of(labelled, pair) for pair in RELATED],
        "unrelated": [pair_of(labelled, pair) for pair in UNRELATED],
        "planted, different": [planted_pair(seed, differ=True) for seed in range(2)],
        "planted, equal": [planted_pair(seed, differ=False) for seed in range(2)],
    }
    print(f"| Sources | Of the first | {' | '.join(MODELS)} | Gain | Wins | Gain by completion |")
    print("|---|---|---|---|---|---|---|---|")
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for kind, pairs in kinds.items():
        # By size, run, model and scorer.
        runs = np.log(
            [
                [
                    perplexities(first, second, few, s)
                    for first, second in pairs
                    for s in range(SEEDS)
                ]
                for few in FEW
            ]
        )
        gains = 100 * (runs[:, :, 1] - runs[:, :, 2])
        means, errors = gains.mean(axis=1), sem(gains, axis=1)
        for at, few in enumerate(FEW):
            cells = " | ".join(f"{it:,.0f}" for it in np.exp(runs[at, ..., 0].mean(axis=0)))
            whole, half = (
                f"{m:.1f}% ± {e:.1f}" for m, e in zip(means[at], errors[at], strict=True)
            )
            wins = f"{(gains[at, :, 0] > 0).sum()} of {gains.shape[1]}"
            print(f"| {kind} | {few} | {cells} | {whole} | {wins} | {half} |", flush=True)
        for axes, mean, error in zip(panels, means.T, errors.T, strict=True):
            axes.errorbar(FEW, mean, error, marker="o", capsize=3, label=kind)
    for axes, title in zip(panels, ["Whole documents", "Completion"], strict=True):
        axes.axhline(0, color="0.7", zorder=0)
        axes.set(title=title, xlabel="training documents from the first source", xticks=FEW)
    panels[0].set(ylabel="gain of three levels over pooling, %")
    panels[1].legend()
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
