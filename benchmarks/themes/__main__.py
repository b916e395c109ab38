"""One streaming pass of the themes against other flat topic models, on 20 Newsgroups.

python -m benchmarks.themes CORPORA
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.shared import flat_peers, held_out
from benchmarks.shared.completion import Fit, Tokens, perplexity
from benchmarks.shared.own_themes import OwnThemes
from benchmarks.shared.planted_themes import planted_stream
from topictree_core import Settings

HELD_OUT = 1000
SWEEPS = 200
HDP_SWEEPS = 50
SEEDS = 3


def fits(training: Sequence[Tokens]) -> Iterator[tuple[str, Fit, float]]:
    sizes = []
    for seed in range(SEEDS):
        own = OwnThemes(Settings(seed=seed))
        own.stream(training)
        fit = own.fit()
        sizes.append(len(fit.shares))
        yield f"topictree, one pass, seed {seed}", fit, own.themes.seconds
    own.sweep(10)
    yield "topictree, and then 10 sweeps of refining", own.fit(), own.themes.seconds
    yield f"tomotopy LDA, {SWEEPS} sweeps", *flat_peers.tomotopy_lda(training, 100, SWEEPS)
    yield f"tomotopy HDP, {HDP_SWEEPS} sweeps", *flat_peers.tomotopy_hdp(training, HDP_SWEEPS)
    yield "gensim online HDP, one pass", *flat_peers.gensim_hdp(training)
    equal = flat_peers.tomotopy_lda(training, sizes[0], SWEEPS)
    yield f"tomotopy LDA of equal size, {SWEEPS} sweeps", *equal


def planted_themes_found(seed: int) -> int:
    own = OwnThemes(Settings(seed=seed))
    own.stream(planted_stream(3000, seed))
    return own.fit().topics_over(0.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    training, test = held_out.split(
        held_out.corpus_words(parser.parse_args().corpora, "20ng"), HELD_OUT
    )
    found = [planted_themes_found(seed) for seed in range(10)]
    print(f"Themes over 1% of the words in ten streams with 12 planted: {found}\n")
    print("| Model | CPU seconds | Themes (over 0.2% of the words) | Perplexity |")
    print("|---|---|---|---|")
    for name, fit, seconds in fits(training):
        size = f"{len(fit.shares)} ({fit.topics_over(0.002)})"
        print(f"| {name} | {seconds:.1f} | {size} | {perplexity(fit, test):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
