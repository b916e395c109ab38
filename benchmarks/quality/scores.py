"""One way to score every model's partitions and shown words."""

import itertools
import math
from collections.abc import Callable, Sequence
from statistics import mean
from typing import NamedTuple

from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.quality.streams import Item
from topictree_core import unpack_bag

SHOWN_WORDS = 10


class Result(NamedTuple):
    branches: list[int]
    leaves: list[int]
    words: list[list[str]]
    """What each leaf shows."""


def label_levels(items: Sequence[Item]) -> int:
    return min(max(len(item.labels) for item in items), 2)


def _against(metric: Callable, topics: list[int], items: Sequence[Item], level: int) -> float:
    pairs = zip(items, topics, strict=True)
    labelled = [(item.labels[level], topic) for item, topic in pairs if len(item.labels) > level]
    return metric(*zip(*labelled, strict=True))


def agreement(result: Result, items: Sequence[Item]) -> list[float]:
    """The top level's NMI with the broadest labels, and the leaves' AMI with the finest.

    AMI is NMI corrected for chance, so that more leaves do not flatter a tree.
    """
    return [
        _against(normalized_mutual_info_score, result.branches, items, 0),
        _against(adjusted_mutual_info_score, result.leaves, items, label_levels(items) - 1),
    ]


def npmi(result: Result, items: Sequence[Item]) -> float:
    """The mean over leaves and pairs of shown words, by co-occurrence in whole documents."""
    holders: dict[str, set[int]] = {word: set() for words in result.words for word in words}
    for number, item in enumerate(items):
        for word in holders.keys() & unpack_bag(item.bag):
            holders[word].add(number)

    def of_pair(one: set[int], other: set[int]) -> float:
        together = len(one & other) / len(items)
        apart = len(one) * len(other) / len(items) ** 2
        return math.log(apart) / math.log(together) - 1 if 0 < together < 1 else 2 * together - 1

    return mean(
        mean(of_pair(holders[a], holders[b]) for a, b in itertools.combinations(words, 2))
        for words in result.words
        if len(words) > 1
    )


def means(runs: Sequence[Sequence[float]], digits: int = 3) -> str:
    return " / ".join(f"{mean(column):.{digits}f}" for column in zip(*runs, strict=True))
