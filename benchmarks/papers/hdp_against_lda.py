"""Teh et al. (2006), first experiment: the HDP against LDA with 10 to 120 topics, on AP news.

    python -m benchmarks.papers.hdp_against_lda CORPORA

Both models give every word the pseudo-count 0.5, as the paper does, and get the same sweeps and the
same scorer. LDA's prior on the shares is symmetric, with the total that the HDP learns.
The HDP is the product's: it learns the documents as a stream, and then refines.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.shared import flat_peers, held_out
from benchmarks.shared.completion import Fit, perplexity
from benchmarks.shared.own_themes import OwnThemes
from benchmarks.shared.theme_probe import log_joint
from topictree_core import Settings

ETA = 0.5
SIZES = 10, 20, 40, 60, 80, 120
CHAINS = 3
SWEEPS, STRIDE = 1000, 20
LARGE = 0.001
"""The share of the words above which a topic counts as large."""
HELD_OUT = 225


def read_ap(folder: Path) -> list[list[str]]:
    """The LDA-C files, less stop words and words seen under ten times."""
    vocabulary = (folder / "ap" / "vocab.txt").read_text().split()
    documents = []
    for line in (folder / "ap" / "ap.dat").read_text().splitlines():
        pairs = (pair.split(":") for pair in line.split()[1:])
        documents.append([vocabulary[int(word)] for word, n in pairs for _ in range(int(n))])
    counts = Counter(word for document in documents for word in document)
    kept = {word for word, count in counts.items() if count >= 10} - ENGLISH_STOP_WORDS
    return [[word for word in document if word in kept] for document in documents]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the samplers")
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/hdp_against_lda.png"))
    options = parser.parse_args()
    training, test = held_out.split(read_ap(options.corpora), HELD_OUT)
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    scores, chains = figure.subplots(1, 2)

    def report(name: str, fit: Fit, seconds: float, joint: str = "") -> float:
        score = perplexity(fit, test)
        print(
            f"| {name} | {fit.topics_over(0)} | {fit.topics_over(LARGE)} | {score:,.0f} "
            f"| {joint} | {seconds:.0f} |",
            flush=True,
        )
        return score

    print("| Model | Topics in use | Large | Perplexity | Log joint | CPU seconds |")
    print("|---|---|---|---|---|---|")
    done, alphas = range(STRIDE, SWEEPS + 1, STRIDE), []
    for seed in range(options.seed, options.seed + CHAINS):
        model = OwnThemes(Settings(preset="paper", seed=seed), ETA)
        model.stream(training)
        large, joints = [], []
        for _ in done:
            model.sweep(STRIDE)
            fit = model.fit()
            large.append(fit.topics_over(LARGE))
            joints.append(log_joint(model.themes))
        alphas.append(fit.prior.sum())
        name, joint = f"HDP, seed {seed}", fmean(joints[-10:])
        score = report(name, fit, model.themes.seconds, f"{joint:,.0f}")
        (line,) = chains.plot(done, large)
        scores.axhline(score, color=line.get_color(), label=name)
    lda = []
    for size in SIZES:
        fit, seconds = flat_peers.symmetric_lda(
            training, size, SWEEPS, fmean(alphas), ETA, options.seed
        )
        lda.append(report(f"LDA with {size}", fit, seconds))
    scores.plot(SIZES, lda, "ko-", label="LDA")
    scores.set(xlabel="topics of LDA", ylabel="held-out perplexity")
    scores.legend()
    chains.set(xlabel="sweeps", ylabel="large themes of the HDP", ylim=(0, None))
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
