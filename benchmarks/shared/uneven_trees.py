"""Corpora drawn from a tree with leaves on levels 1 to 3, and how much of it a learner finds.

A topic is named by its path, with one character for each level: "C2a" is below "C2" and "C".
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topictree_core import pack_bag
from topictree_core.results import Topic

SMALL = "A", "B1", "B2", "C1", "C2a", "C2b"
LARGE = "A", "B1", "B2", "B3", "C1", "C2a", "C2b", "C2c", "D1a", "D1b", "D2a", "D2b", "E"
GENERAL_SHARE = 0.2


@dataclass(frozen=True)
class Recipe:
    """Each topic has words of its own, by Zipf's law. A fifth of the documents are general."""

    leaves: Sequence[str]
    size: int
    length: int
    vocabulary: int = 100
    evenness: float = 1000
    """The Dirichlet on a document's shares of the levels of its path."""
    root_weight: float = 1
    """Of the root's share, beside that of any other level."""

    def draw(self, seed: int) -> tuple[list[bytes], list[str]]:
        """The bags, and the topic of each."""
        random = np.random.default_rng(seed)
        inner = sorted({leaf[:level] for leaf in self.leaves for level in range(len(leaf))})
        weights = 1 / np.arange(1, self.vocabulary + 1)
        topics = [
            str(random.choice(inner if random.random() < GENERAL_SHARE else self.leaves))
            for _ in range(self.size)
        ]
        bags = []
        for topic in topics:
            shares = random.dirichlet(
                self.evenness * np.array([self.root_weight, *[1] * len(topic)])
            )
            levels = random.choice(len(shares), self.length, p=shares)
            ranks = random.choice(self.vocabulary, self.length, p=weights / weights.sum())
            words = (f"{topic[:level]}_{rank}" for level, rank in zip(levels, ranks, strict=True))
            bags.append(pack_bag(Counter(words)))
        return bags, topics


def recovery(
    topics: Sequence[Topic], ends: Sequence[int], planted: Sequence[str]
) -> tuple[float, float, bool]:
    """The shares at their true depth, of all documents and of the general ones; and whether the
    learned topics, each named by what is commonest among its documents, are the planted tree."""
    by_id, inner = {it.topic_id: it for it in topics}, {it[:-1] for it in planted}
    right = [by_id[end].level == len(true) for end, true in zip(ends, planted, strict=True)]
    general = [it for it, true in zip(right, planted, strict=True) if true in inner]
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for end, true in zip(ends, planted, strict=True):
        while end:
            votes[end][true[: by_id[end].level]] += 1
            end = by_id[end].parent_id
    names = {topic_id: votes[topic_id].most_common(1)[0][0] for topic_id in by_id}
    is_exact = sorted(names.values()) == sorted(inner.union(planted)) and all(
        names[it.parent_id] == names[it.topic_id][:-1] for it in topics[1:]
    )
    return sum(right) / len(right), sum(general) / len(general), is_exact
