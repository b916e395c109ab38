"""Teh et al. (2006), first experiment: the HDP against LDA with 10 to 120 topics, on AP news.

    python -m benchmarks.papers.hdp_against_lda CORPORA

Both models give every word the pseudo-count 0.5, as the paper does.
"""

import argparse
from collections import Counter
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.shared import flat_peers, held_out
from benchmarks.shared.completion import perplexity
from benchmarks.shared.own_themes import OwnThemes
from topictree_core import Settings

ETA = 0.5
SIZES = 10, 20, 40, 60, 80, 100, 120
LDA_SWEEPS, HDP_SWEEPS = 300, 1000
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
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/hdp_against_lda.png"))
    options = parser.parse_args()
    training, test = held_out.split(read_ap(options.corpora), HELD_OUT)
    print("| Model | Topics | CPU seconds | Perplexity |\n|---|---|---|---|")
    own = OwnThemes(Settings(preset="paper"), ETA)
    own.stream(training)
    own.sweep(HDP_SWEEPS)
    fit = own.fit()
    hdp, themes = perplexity(fit, test), len(fit.shares)
    print(f"| HDP | {themes} | {own.themes.seconds:.0f} | {hdp:,.0f} |", flush=True)
    lda = []
    for size in SIZES:
        fit, seconds = flat_peers.tomotopy_lda(training, size, LDA_SWEEPS, ETA)
        lda.append(perplexity(fit, test))
        print(f"| LDA | {size} | {seconds:.0f} | {lda[-1]:,.0f} |", flush=True)
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(SIZES, lda, "o-", label="LDA")
    axes.axhline(hdp, color="C1", label=f"HDP, which chose {themes}")
    axes.set(xlabel="topics of LDA", ylabel="held-out perplexity")
    axes.legend()
    figure.savefig(options.figure, dpi=90)


if __name__ == "__main__":
    main()
