"""Figure 2 of Blei et al. (2003): a three-level hierarchy of bars on a 5 x 5 grid is recovered.

python -m benchmarks.papers.bars [--corpora N] [--figure FILE]

The root is the bottom bar, and the branches are the leftmost and rightmost ones, with two leaves
and one. The paper's text does not name the leaves' bars or alpha; these are our own.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.shared.planted_trees import Planted, is_same_tree, members, plant
from benchmarks.shared.tree_chain import Chain, Move
from benchmarks.shared.tree_search import Problem, find_tree

SHAPE = 2, 1
ALPHA = 6, 4, 2
ETA = 0.1
ROWS, COLUMNS = np.indices((5, 5)).reshape(2, 25)
BARS = np.array([ROWS == 4, COLUMNS == 0, COLUMNS == 4, ROWS == 0, ROWS == 2, COLUMNS == 2]) / 5
FITTING_STEPS = 150  # A branch with one leaf is told from it slowly.
SWEEPS = 500


def corpus(seed: int) -> Planted:
    return plant(SHAPE, BARS, ALPHA, np.random.default_rng(seed))


def learn(planted: Planted, sweeps: int, search: bool = True) -> Chain:
    chain = Chain(planted.documents, alpha=ALPHA, eta=[ETA] * 3)
    if search:
        problem = Problem(planted.counts, ALPHA, ETA, FITTING_STEPS)
        find_tree(problem, chain, np.random.default_rng(0))
    chain.sweep(Move.PATH | Move.LEVELS, sweeps)
    return chain


def topics_of(chain: Chain, planted: Planted) -> dict[int, NDArray[np.float64]]:
    """By id: each word's share of the tokens that are assigned to the topic."""
    counts = {topic: np.zeros(25) for path in chain.paths() for topic in path}
    for document, path in enumerate(chain.paths()):
        words = np.arange(25).repeat(planted.counts[document])
        levels = np.frombuffer(chain.levels(document), np.uint8)
        for level, topic in enumerate(path):
            counts[topic] += np.bincount(words[levels == level], minlength=25)
    return {topic: row / max(row.sum(), 1) for topic, row in counts.items()}


def is_recovered(chain: Chain, planted: Planted) -> bool:
    """Every document is on its true path, and every topic's five heaviest terms are its bar."""
    topics = topics_of(chain, planted)
    return is_same_tree(chain.paths(), planted.paths) and all(
        BARS[bar, np.argsort(topics[topic])[-5:]].all()
        for found, true in zip(chain.paths(), planted.paths, strict=True)
        for topic, bar in zip(found, true, strict=True)
    )


def draw(chain: Chain, planted: Planted, file: Path) -> None:
    from matplotlib.figure import Figure  # The test of this experiment runs without it.

    figure = Figure(figsize=(7, 3))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 14), ylim=(5.4, -0.6), frame_on=False)
    axes.set_axis_off()

    def grid(weights: NDArray[np.generic], x: float, y: float) -> None:
        extent = x - 0.6, x + 0.6, y + 0.6, y - 0.6
        axes.imshow(weights.reshape(5, 5), cmap="viridis", vmin=0, extent=extent, zorder=3)

    for document in range(6):
        grid(planted.counts[document], 1.5 + 1.6 * (document % 3), 1.9 + 1.6 * (document // 3))
    paths = sorted(set(chain.paths()))
    across = np.linspace(8, 12.5, len(paths))
    places = {
        topic: (across[[topic in it for it in paths]].mean(), 1 + 1.7 * level)
        for path in paths
        for level, topic in enumerate(path)
    }
    for path in paths:
        axes.plot(*zip(*map(places.get, path), strict=True), color="gray")
    for topic, shares in topics_of(chain, planted).items():
        grid(shares, *places[topic])
    axes.text(3.1, 0, "Six documents", ha="center")
    axes.text(10.25, 0, "The tree that was found", ha="center")
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=5)
    parser.add_argument("--figure", type=Path, default=Path("docs/figures/bars.png"))
    options = parser.parse_args()
    corpora = [corpus(seed) for seed in range(options.corpora)]
    print("| Method | Recovered | Leaves (3 are true) | Sweeps | CPU seconds a corpus |")
    print("|---" * 5 + "|")
    for name, search in ("splits and merges, then Gibbs", True), ("plain Gibbs", False):
        start = time.process_time()
        chains = [learn(planted, SWEEPS, search) for planted in corpora]
        seconds = (time.process_time() - start) / len(corpora)
        leaves = ", ".join(str(len(members(chain.paths(), 2))) for chain in chains)
        sweeps = np.mean([chain.visits / len(chain) for chain in chains])
        recovered = f"{sum(map(is_recovered, chains, corpora))} of {len(corpora)}"
        print(f"| {name} | {recovered} | {leaves} | {sweeps:.0f} | {seconds:.1f} |", flush=True)
        if search:
            draw(chains[0], corpora[0], options.figure)


if __name__ == "__main__":
    main()
