"""Figure 3 of Blei et al. (2003): five simulated three-level hierarchies are recovered.

python -m benchmarks.papers.hierarchies [--corpora-each N]

As in the paper, a corpus is 100 documents of 1,000 words over 100 terms, and topics are drawn from
a symmetric Dirichlet with eta 0.1. The paper does not give the level shares or the documents'
paths: here they come from Dirichlet(10, 10, 10) and from `planted_trees.plant`.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.shared.planted_trees import Planted, is_same_tree, plant, shape_of
from benchmarks.shared.tree_chain import Chain, Move
from benchmarks.shared.tree_search import Problem, find_tree

TERMS = 100
ALPHA = (10, 10, 10)
ETA = 0.1
GIBBS_SWEEPS = 100
ERRORS = 0, 1, 2, "other"
PUBLISHED = {
    (7, 6, 5): (70, 14, 4, 12),
    (6, 6, 5, 5): (48, 30, 2, 20),
    (6, 6, 6, 4): (52, 36, 0, 12),
    (7, 6, 5, 5, 4): (30, 40, 16, 14),
    (6, 5, 5, 5, 4): (50, 22, 16, 12),
}
Method = Callable[[Planted, Chain, np.random.Generator], int]
"""Runs the chain, and gives how many trees it scored on the way."""


def plain_gibbs(planted: Planted, chain: Chain, random: np.random.Generator) -> int:
    chain.sweep(Move.PATH | Move.LEVELS, GIBBS_SWEEPS)
    return 0


def splits_and_merges(planted: Planted, chain: Chain, random: np.random.Generator) -> int:
    return find_tree(Problem(planted.counts, ALPHA, ETA), chain, random)


def leaf_error(found: Sequence[int], true: Sequence[int]) -> int | str:
    if len(found) != len(true):
        return "other"
    error = sum(abs(one - other) for one, other in zip(found, true, strict=True))
    return error if error in ERRORS else "other"


def measure(shape: Sequence[int], method: Method, corpora: int) -> list[str]:
    tally: Counter[int | str] = Counter()
    start = time.process_time()
    for corpus in range(corpora):
        random = np.random.default_rng([*shape, corpus])
        topics = random.dirichlet([ETA] * TERMS, 1 + len(shape) + sum(shape))
        planted = plant(shape, topics, ALPHA, random)
        chain = Chain(planted.documents, alpha=ALPHA, eta=[ETA] * 3, seed=corpus)
        tally["scored"] += method(planted, chain, random)
        tally["visits"] += chain.visits
        tally["same"] += is_same_tree(chain.paths(), planted.paths)
        tally[leaf_error(shape_of(chain.paths()), shape)] += 1
    return [
        *(f"{tally[it] / corpora:.0%}" for it in (*ERRORS, "same")),
        f"{tally['visits'] / corpora / len(chain):.0f}",
        f"{tally['scored'] / corpora:.0f}",
        f"{(time.process_time() - start) / corpora:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora-each", type=int, default=50)
    corpora = parser.parse_args().corpora_each
    print(
        "| Structure | Method | Leaf error 0 | 1 | 2 | Other | Every document right "
        "| Sweeps | Trees scored | CPU seconds |\n" + "|---" * 10 + "|"
    )
    for shape, published in PUBLISHED.items():
        rows = {"published": [*(f"{it}%" for it in published), "", "25 x 11,000", "", ""]}
        with threadpool_limits(1):
            rows["splits and merges"] = measure(shape, splits_and_merges, corpora)
            rows["plain Gibbs"] = measure(shape, plain_gibbs, corpora)
        for name, cells in rows.items():
            structure = f"{len(shape)} ({' '.join(map(str, shape))})"
            print("|", " | ".join([structure, name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
