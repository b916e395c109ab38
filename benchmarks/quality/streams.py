"""Corpora as streams of bags, and a tree that learns them. Labels stay outside the model."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import corpora
from topictree.text import Tokenizer
from topictree_core import REFINE_DOCUMENTS, Document, Model, Settings
from topictree_core.results import EventKind

SEEDS = 0, 1, 2
Row = tuple[str, ...]


@dataclass(frozen=True)
class Item:
    bag: bytes
    labels: list[str]
    time: str


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[tuple[str, str], list[Item]] = {}

    def items(self, name: str, language: str = "") -> list[Item]:
        language = language or ("zh" if name.endswith("_zh") else "en")
        if (name, language) not in self._read:
            documents = corpora.load(self._folder, name)
            bags = Tokenizer(language).bags(it.text for it in documents)
            self._read[name, language] = [
                Item(bag, it.labels, it.time or "") for bag, it in zip(bags, documents, strict=True)
            ]
        return self._read[name, language]

    def shuffled(self, name: str, seed: int, language: str = "") -> list[Item]:
        items = self.items(name, language)
        return random.Random(seed).sample(items, len(items))


class Run:
    """One tree, and the documents that it holds, oldest first."""

    def __init__(self, items: Iterable[Item] = (), **settings: object) -> None:
        self.model = Model(Settings(themes=False, **settings))
        self.items: list[Item] = []
        self.slots: list[int] = []
        self._successors: dict[int, int] = {}
        self.learn(items)

    def learn(self, items: Iterable[Item], retain: int = 0) -> None:
        for item in items:
            if retain and len(self.slots) == retain:
                self.items.pop(0)
                self.model.stage_delete(self.slots.pop(0))
            self.items.append(item)
            self.slots.append(self.model.stage_add(Document(item.bag)))
        self._run()

    def refine(self, sweeps: int) -> None:
        for _ in range(sweeps * len(self.slots) // REFINE_DOCUMENTS):
            self.model.stage_refine()
        self._run()

    def _run(self) -> None:
        for event in self.model.run().topic_events:
            if event.kind == EventKind.MERGED:
                self._successors[event.subject_id] = event.other_id

    def successor(self, topic_id: int) -> int:
        while topic_id in self._successors:
            topic_id = self._successors[topic_id]
        return topic_id

    def leaves(self) -> list[int]:
        """Of each document."""
        return self.model.leaf_ids()[self.slots].tolist()

    def branches(self) -> list[int]:
        """Each document's top-level topic."""
        top: dict[int, int] = {}
        for topic in self.model.topics():
            top[topic.topic_id] = top[topic.parent_id] if topic.level > 1 else topic.topic_id
        return [top[leaf] for leaf in self.leaves()]
