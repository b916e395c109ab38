"""Corpora drawn from a known three-level tree, and how a learned tree compares with it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DOCUMENTS = 100
LENGTH = 1000
Path = Sequence[Hashable]


@dataclass(frozen=True)
class Planted:
    counts: NDArray[np.int64]
    """By document, then word."""
    paths: list[tuple[int, int, int]]
    """By document: rows of the topics that it was drawn from."""

    @property
    def documents(self) -> list[dict[str, int]]:
        return [{str(word): int(row[word]) for word in np.flatnonzero(row)} for row in self.counts]


def paths_of(shape: Sequence[int]) -> list[tuple[int, int, int]]:
    """`shape` is each branch's number of leaves. Topics are numbered level by level."""
    branches = [branch for branch, leaves in enumerate(shape, 1) for _ in range(leaves)]
    return [(0, branch, leaf) for leaf, branch in enumerate(branches, 1 + len(shape))]


def plant(
    shape: Sequence[int],
    topics: NDArray[np.float64],
    alpha: Sequence[float],
    random: np.random.Generator,
) -> Planted:
    """Every leaf gets one document, and the other documents choose a leaf uniformly."""
    paths = paths_of(shape)
    leaves = [*range(len(paths)), *random.integers(len(paths), size=DOCUMENTS - len(paths))]
    chosen = [paths[leaf] for leaf in random.permutation(leaves)]
    mixtures = [random.dirichlet(alpha) @ topics[list(path)] for path in chosen]
    return Planted(random.multinomial(LENGTH, mixtures), chosen)


def members(paths: Iterable[Path], level: int) -> dict[Hashable, list[int]]:
    """The documents of each topic on one level."""
    groups = defaultdict(list)
    for document, path in enumerate(paths):
        groups[path[level]].append(document)
    return dict(groups)


def is_same_tree(found: Sequence[Path], true: Sequence[Path]) -> bool:
    """Whether every branch and every leaf has exactly the right documents."""
    return all(
        list(members(found, level).values()) == list(members(true, level).values())
        for level in (1, 2)
    )


def shape_of(paths: Iterable[Path]) -> list[int]:
    return sorted(Counter(path[1] for path in set(paths)).values(), reverse=True)
