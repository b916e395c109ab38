"""The hLDA posterior of a tiny corpus, by enumeration. It shares no code or formula with the core:
the joint is built by the chain rule, one customer and one token at a time."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    texts: tuple[str, ...]
    """One letter is one word. Repeats stand side by side."""
    alpha: tuple[float, ...]
    eta: tuple[float, ...]
    gamma: float = 1
    max_leaves: int = 100
    stopping: tuple[float, float] | None = None
    """The Beta on stopping at a topic and going on, if depths vary."""


def canonical(paths):
    """Renames the topics in order of first appearance."""
    names = {}
    return tuple(
        tuple(names.setdefault(path[: level + 1], len(names)) for level in range(len(path)))
        for path in paths
    )


def log_joint(case, paths, levels):
    everything = set("".join(case.texts))
    customers, stopped, in_topic, of_word = Counter(), Counter(), Counter(), Counter()
    total = 0
    for terms, path, assigned in zip(case.texts, paths, levels, strict=True):
        if max(assigned) >= len(path):
            return -math.inf
        for parent, child in itertools.pairwise(path):
            going_on = customers[parent] - stopped[parent]
            chance = (customers[child] or case.gamma) / (going_on + case.gamma)
            total += math.log(chance)
        for topic in path[: len(case.alpha) - 1] if case.stopping else ():
            stop = (stopped[topic] + case.stopping[0]) / (customers[topic] + sum(case.stopping))
            total += math.log(stop if topic == path[-1] else 1 - stop)
        customers.update(path)
        stopped[path[-1]] += 1
        so_far = Counter()
        for word, level in zip(terms, assigned, strict=True):
            topic = path[level]
            prior, strength = case.eta[level], case.eta[level] * len(everything)
            total += math.log(
                (case.alpha[level] + so_far[level])
                / (sum(case.alpha[: len(path)]) + so_far.total())
                * (prior + of_word[topic, word])
                / (strength + in_topic[topic])
            )
            so_far[level] += 1
            in_topic[topic] += 1
            of_word[topic, word] += 1
    return total


def all_trees(case):
    lengths = range(len(case.alpha))[0 if case.stopping else -1 :]
    turns = [it for n in lengths for it in itertools.product(range(len(case.texts)), repeat=n)]
    trees = {
        canonical([(0, *turn) for turn in choice])
        for choice in itertools.product(turns, repeat=len(case.texts))
    }
    return sorted(tree for tree in trees if len(set(tree)) <= case.max_leaves)


def all_levels(case):
    depth = len(case.alpha)
    each = [list(map(bytes, itertools.product(range(depth), repeat=len(it)))) for it in case.texts]
    return list(itertools.product(*each))


def posterior(case, trees, levels):
    """Over the states that pair one of these trees with one of these assignments of levels."""
    logs = {it: log_joint(case, *it) for it in itertools.product(trees, levels)}
    best = max(logs.values())
    weights = {state: math.exp(value - best) for state, value in logs.items() if value > -math.inf}
    total = sum(weights.values())
    return {state: weight / total for state, weight in weights.items()}
