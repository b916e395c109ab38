"""One sweep of the tree under the preset `paper`, on one thread, against tomotopy's hLDA.

python -m benchmarks.speed.tree_sweep CORPORA [--documents N] [--runs N]

Both get the same tokens of 20 Newsgroups and the same priors. tomotopy goes first, and our limit on
leaves is then set to the number that it holds. Figures are medians of CPU time.
"""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import tomotopy

from benchmarks import corpora
from benchmarks.shared.tree_chain import Chain, Move
from topictree.text import Tokenizer
from topictree_core import unpack_bag

ALPHA = 10
PRIORS = [(0.03, 2.5), (0.003, 30)]
"""Pairs of eta and gamma that leave tomotopy with about 100 and about 1,000 topics."""
WARM_UP = 3
HEADER = (
    "tomotopy's topics (with dead ones)",
    "Ours",
    "tomotopy, ms",
    "Our Gibbs sweep, ms",
    "Faster by",
    "With the preset's jumps, ms",
    "Faster by",
)


def median_seconds(sweep: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        sweep()
        times.append(time.process_time() - start)
    return statistics.median(times)


def compare(documents: list[dict[str, int]], eta: float, gamma: float, runs: int) -> list[str]:
    peer = tomotopy.HLDAModel(depth=3, alpha=ALPHA, eta=eta, gamma=gamma, seed=0)
    peer.optim_interval = 0
    for counts in documents:
        peer.add_doc(list(Counter(counts).elements()))
    peer.train(WARM_UP, workers=1)
    theirs = median_seconds(lambda: peer.train(1, workers=1), runs)
    leaves = sum(peer.is_live_topic(it) and peer.level(it) == 2 for it in range(peer.k))

    chain = Chain(documents, alpha=[ALPHA] * 3, eta=[eta] * 3, gamma=gamma, max_leaves=leaves)
    chain.sweep(Move.PRESET, WARM_UP)
    gibbs = median_seconds(lambda: chain.sweep(Move.PATH | Move.LEVELS), runs)
    preset = median_seconds(lambda: chain.sweep(Move.PRESET), runs)
    row = [f"{peer.live_k} ({peer.k})", str(len(chain.tree.topics())), f"{1000 * theirs:.0f}"]
    for ours in gibbs, preset:
        row += f"{1000 * ours:.0f}", f"{theirs / ours:.1f}x"
    return row


def rows(folder: Path, count: int = 5000, runs: int = 3) -> Iterator[list[str]]:
    """One for each size of tree, with the cells that HEADER names."""
    texts = [it.text for it in corpora.shuffled(corpora.load(folder, "20ng"), 0)[:count]]
    documents = [unpack_bag(bag) for bag in Tokenizer().bags(texts) if bag]
    for eta, gamma in PRIORS:
        yield compare(documents, eta, gamma, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3, help="how many sweeps a median is of")
    options = parser.parse_args()
    print("|", " | ".join(HEADER), "|\n" + "|---" * len(HEADER) + "|")
    for row in rows(options.corpora, options.documents, options.runs):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
