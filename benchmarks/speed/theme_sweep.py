"""One sweep of the themes under the preset `paper` against tomotopy's HDP, on the same tokens.

    python -m benchmarks.speed.theme_sweep CORPORA

Neither model can be told its size. Ours is brought near each size by its priors, and tomotopy then
starts from as many topics, with the same priors. The table gives the sizes while they were timed.
"""

import argparse
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import tomotopy

from benchmarks.shared import held_out
from benchmarks.shared.completion import Tokens
from benchmarks.shared.own_themes import OwnThemes
from topictree_core import Settings

DOCUMENTS = 4000
WARM_UP_SWEEPS = 10
TIMED_SWEEPS = 5
ALPHA = 1.0
PRIORS = (0.12, 1.0), (0.012, 100.0)
"""The eta and gamma that give about 100 themes and about 1,000."""


class Timing(NamedTuple):
    themes: int
    seconds: float


def own_sweep(documents: Sequence[Tokens], eta: float, gamma: float) -> Timing:
    own = OwnThemes(Settings(preset="paper", theme_alpha=ALPHA, theme_gamma=gamma), eta)
    own.stream(documents)
    own.sweep(WARM_UP_SWEEPS)
    seconds = []
    for _ in range(TIMED_SWEEPS):
        start = time.process_time()
        own.sweep(1)
        seconds.append(time.process_time() - start)
    return Timing(len(own.fit().shares), statistics.median(seconds))


def tomotopy_sweep(documents: Sequence[Tokens], eta: float, gamma: float, themes: int) -> Timing:
    model = tomotopy.HDPModel(initial_k=themes, alpha=ALPHA, eta=eta, gamma=gamma, seed=0)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(WARM_UP_SWEEPS, workers=1)
    seconds = []
    for _ in range(TIMED_SWEEPS):
        start = time.process_time()
        model.train(1, workers=1)
        seconds.append(time.process_time() - start)
    return Timing(model.live_k, statistics.median(seconds))


def rows(corpora: Path) -> Iterator[tuple[Timing, Timing]]:
    """Ours and tomotopy's, for each size."""
    documents = held_out.split(held_out.corpus_words(corpora, "20ng"), 0)[0][:DOCUMENTS]
    for eta, gamma in PRIORS:
        own = own_sweep(documents, eta, gamma)
        yield own, tomotopy_sweep(documents, eta, gamma, own.themes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    print("| Themes | One sweep | tomotopy's topics | Its sweep | Faster by |")
    print("|---|---|---|---|---|")
    for own, peer in rows(corpora):
        print(
            f"| {own.themes} | {own.seconds:.3f} s | {peer.themes} | {peer.seconds:.3f} s "
            f"| {peer.seconds / own.seconds:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
