"""Splits and merges of a three-level tree, kept when they raise the joint probability of the words
and the paths. This is a search for the mode between runs of exact moves, and not a posterior draw.

The levels are summed out of that joint, by the approximation of Cheeseman and Stutz. Sampled levels
would take hundreds of sweeps to settle after each change, and their joint is noisy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from benchmarks.shared.tree_chain import Chain, Move
from topictree_core.results import ROOT_ID

Paths = NDArray[np.int64]
"""By document, then level: a topic's number."""
Reals = NDArray[np.float64]

MOST_ROUNDS = 8
MOST_CLIMBS = 4
SWEEPS_BETWEEN = 6


@dataclass(frozen=True)
class Problem:
    counts: NDArray[np.int64]
    alpha: Sequence[float]
    eta: float
    fitting_steps: int = 20

    def fit(self, paths: Paths) -> tuple[Reals, Reals, float]:
        """Each document's shares of the topics, the topics, and the log joint, for gamma = 1."""
        counts = self.counts.astype(float)
        prior = np.zeros((len(paths), paths.max() + 1))
        np.put_along_axis(prior, paths, self.alpha, axis=1)
        sits = (prior > 0).astype(float)
        sizes = sits.sum(axis=0)
        # A topic starts as the words that all of its documents use.
        in_document, in_topic = prior, sizes[:, None] / (sits.T @ (1 / (counts + 0.5))) - 0.5
        for _ in range(self.fitting_steps):
            shares, topics = _normal(in_document + prior), _normal(in_topic + self.eta)
            mixtures = shares @ topics
            ratios = counts / mixtures
            in_document, in_topic = shares * (ratios @ topics.T), topics * (shares.T @ ratios)
        in_document = np.take_along_axis(in_document, paths, axis=1)
        entropy = (
            (counts * np.log(mixtures)).sum()
            - xlogy(in_document, np.take_along_axis(shares, paths, axis=1)).sum()
            - (in_topic * np.log(topics)).sum()
        )
        # An inner topic is a table and a restaurant, a leaf only a table.
        nested_crp = gammaln(sizes).sum() - gammaln(1 + sizes[np.unique(paths[:, :2])]).sum()
        words = _log_polya(in_topic, np.full(counts.shape[1], self.eta))
        levels = _log_polya(in_document, np.array(self.alpha))
        return shares, topics, float(nested_crp + levels + words + entropy)


def _normal(rows: Reals) -> Reals:
    return rows / rows.sum(axis=1, keepdims=True)


def _log_polya(rows: Reals, prior: Reals) -> float:
    """The Dirichlet-multinomial, summed over the rows."""
    above = (gammaln(rows + prior) - gammaln(prior)).sum()
    return float(above - (gammaln(rows.sum(axis=1) + prior.sum()) - gammaln(prior.sum())).sum())


def _renumbered(paths: Paths) -> Paths:
    """A leaf that is named under two branches becomes two leaves."""
    numbers: dict[tuple[int, ...], int] = {}
    return np.array(
        [
            [numbers.setdefault(tuple(path[:end]), len(numbers)) for end in (1, 2, 3)]
            for path in paths.tolist()
        ]
    )


class Search:
    """Likeness of words picks what to try. The joint alone decides what is kept."""

    def __init__(self, problem: Problem, chain: Chain) -> None:
        self.problem, self.chain = problem, chain
        profiles = np.sqrt(_normal(problem.counts.astype(float)))
        self.profiles = profiles - profiles.mean(axis=0)
        self.paths = _renumbered(np.array(chain.paths()))
        self.joint = problem.fit(self.paths)[2]
        self.tried: set[bytes] = set()

    def climb(self) -> bool:
        """Gives whether it found a better tree."""
        start = self.joint
        for _ in range(MOST_ROUNDS):
            if not sum(map(self.attempt, self.changes())):
                break
        return self.joint > start

    def attempt(self, change: tuple[NDArray[np.bool_], int, Sequence[int]]) -> bool:
        """A change is some documents, and the new start of their paths."""
        documents, level, start = change
        paths = self.paths.copy()
        paths[documents, : level + 1] = start
        paths = _renumbered(paths)
        # What was refused once is not offered to the same documents again.
        joined = (paths[:, level] == paths[documents, level][0]).tobytes()
        key = bytes([level]) + documents.tobytes() + joined
        if key in self.tried:
            return False
        self.tried.add(key)
        joint = self.problem.fit(paths)[2]
        if joint <= self.joint:
            return False
        self.paths, self.joint = paths, joint
        return True

    def changes(self) -> Iterator[tuple[NDArray[np.bool_], int, Sequence[int]]]:
        new = -1
        for leaf in self.topics(2):
            if leaf.sum() > 1:
                yield self.half(leaf, np.arange(len(leaf))), 2, [*self.paths[leaf][0, :2], new]
        for moved, joined, hosts in (2, 2, 1), (1, 1, 3), (2, 1, 1):
            for topic in self.topics(moved):
                for host in self.nearest(topic, joined)[:hosts]:
                    yield topic, joined, self.paths[host, : joined + 1]
        for branch in self.topics(1):
            if len(set(self.paths[branch, 2])) > 1:
                yield self.half(branch, self.paths[:, 2]), 1, [0, new]

    def topics(self, level: int) -> Iterator[NDArray[np.bool_]]:
        """The documents of each topic, as they are when its turn comes."""
        for first in np.unique(self.paths[:, level], return_index=True)[1]:
            yield self.paths[:, level] == self.paths[first, level]

    def nearest(self, documents: NDArray[np.bool_], level: int) -> list[int]:
        """One document of each other topic on the level, likest topic first."""
        _, firsts, topics = np.unique(self.paths[:, level], return_index=True, return_inverse=True)
        likeness = self.profiles @ self.profiles[documents].mean(axis=0)
        ranked = np.argsort(-np.bincount(topics, likeness) / np.bincount(topics))
        return [firsts[topic] for topic in ranked if topic != topics[documents][0]]

    def half(self, documents: NDArray[np.bool_], units: NDArray[np.int64]) -> NDArray[np.bool_]:
        """One side of a cut across the documents' principal direction that keeps units whole."""
        names = np.unique(units[documents])
        points = np.array([self.profiles[units == name].mean(axis=0) for name in names])
        side = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0][:, 0]
        return np.isin(units, names[side > 0])

    def hand_back(self, random: np.random.Generator) -> None:
        """Puts the chain on the tree that was found, with levels drawn from its fit."""
        shares, topics, _ = self.problem.fit(self.paths)
        ids = {0: ROOT_ID}
        for document, (counts, path) in enumerate(
            zip(self.problem.counts, self.paths, strict=True)
        ):
            tokens = random.multinomial(counts, _normal(topics[path].T * shares[document, path]))
            levels = np.tile(np.arange(3, dtype=np.uint8), len(counts)).repeat(tokens.ravel())
            deepest = [ids[topic] for topic in path if topic in ids][-1]
            ids |= zip(path, self.chain.place(document, deepest, levels.tobytes()), strict=True)


def find_tree(problem: Problem, chain: Chain, random: np.random.Generator) -> int:
    """Alternates exact sweeps with climbs, until one gains nothing. Gives the trees it scored."""
    exact_moves = Move.PATH | Move.JUMP | Move.LEVELS
    scored = 0
    chain.sweep(exact_moves, SWEEPS_BETWEEN)
    for _ in range(MOST_CLIMBS):
        search = Search(problem, chain)
        gained = search.climb()
        scored += len(search.tried)
        if not gained:
            break
        search.hand_back(random)
        chain.sweep(exact_moves, SWEEPS_BETWEEN)
    return scored
