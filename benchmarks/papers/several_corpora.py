"""Teh et al. (2006), second experiment: few documents from one source and many from another.

    python -m benchmarks.papers.several_corpora CORPORA

A newsgroup stands for a source. Three models predict the first group's held-out documents: one
ignores the second group, one pools the two, and one gives each a restaurant of its own.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import corpora
from benchmarks.shared import held_out
from benchmarks.shared.completion import Tokens, perplexity
from benchmarks.shared.own_themes import OwnThemes
from topictree_core import Settings

PAIRS = [
    ("comp.sys.mac.hardware", "comp.sys.ibm.pc.hardware"),
    ("rec.sport.baseball", "rec.sport.hockey"),
    ("alt.atheism", "soc.religion.christian"),
    ("sci.med", "sci.space"),
]
FEW = 5, 10, 20, 40, 80
MANY, HELD_OUT = 200, 100
SWEEPS, SEEDS = 100, 3
MODELS = "second ignored", "pooled", "three levels"


def perplexities(
    first: Sequence[Tokens], second: Sequence[Tokens], few: int, seed: int
) -> list[float]:
    """In the order of MODELS. All three predict the same words over the same vocabulary."""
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
        scores.append(perplexity(model.fit(int(by_source), vocabulary), test))
    return scores


def pair_of(labelled: list[corpora.Labelled], pair: tuple[str, str]) -> list[list[Tokens]]:
    chosen = [document for document in labelled if document.labels[-1] in pair]
    words = held_out.words_of(document.text for document in chosen)
    return [
        [w for w, it in zip(words, chosen, strict=True) if it.labels[-1] == group and len(w) > 1]
        for group in pair
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/several_corpora.png"))
    options = parser.parse_args()
    labelled = corpora.load(options.corpora, "20ng")
    groups = [pair_of(labelled, pair) for pair in PAIRS]
    print(f"| Documents of the first | {' | '.join(MODELS)} | Runs that three levels wins |")
    print("|---|---|---|---|---|")
    means = []
    for few in FEW:
        runs = np.array([perplexities(*it, few, seed) for it in groups for seed in range(SEEDS)])
        means.append(np.exp(np.log(runs).mean(axis=0)))
        cells = " | ".join(f"{mean:,.0f}" for mean in means[-1])
        print(
            f"| {few} | {cells} | {(runs.argmin(axis=1) == 2).sum()} of {len(runs)} |", flush=True
        )
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(FEW, means, "o-", label=MODELS)
    axes.set(xlabel="training documents from the first source", ylabel="held-out perplexity")
    axes.legend()
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
