"""Corpora drawn from a tree with leaves on levels 1 to 3.

A topic is named by its path, with one character for each level: "C2a" is below "C2" and "C".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topictree_core import pack_bag

LARGE = "A", "B1", "B2", "B3", "C1", "C2a", "C2b", "C2c", "D1a", "D1b", "D2a", "D2b", "E"
GENERAL_SHARE = 0.2
VOCABULARY = 100


@dataclass(frozen=True)
class Recipe:
    """Each topic has words of its own, by Zipf's law. A fifth of the documents are general."""

    leaves: Sequence[str]
    size: int
    length: int

    def draw(self, seed: int) -> tuple[list[bytes], list[str]]:
        """The bags, and the topic of each."""
        random = np.random.default_rng(seed)
        inner = sorted({leaf[:level] for leaf in self.leaves for level in range(len(leaf))})
        weights = 1 / np.arange(1, VOCABULARY + 1)
        topics = [
            str(random.choice(inner if random.random() < GENERAL_SHARE else self.leaves))
            for _ in range(self.size)
        ]
        bags = []
        for topic in topics:
            levels = random.choice(len(topic) + 1, self.length)
            ranks = random.choice(VOCABULARY, self.length, p=weights / weights.sum())
            words = (f"{topic[:level]}_{rank}" for level, rank in zip(levels, ranks, strict=True))
            bags.append(pack_bag(Counter(words)))
        return bags, topics
