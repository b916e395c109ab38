"""Corpora as streams of documents, and a tree that learns them. Labels stay outside the model."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.quality.vectors import vectors_of
from topictree import encoders
from topictree.text import Tokenizer
from topictree_core import MAX_DEPTH, REFINE_DOCUMENTS, Document, Model, Settings, pack_vector
from topictree_core.results import ROOT_ID, Arrival, Event, EventKind
from topictree_core.sections import Sections

SEEDS = 101, 102, 103, 104, 105
"""For the figures that are reported. Nothing may be tuned on these."""
Row = tuple[str, ...]
DEFAULT_SHAPE = {"depth": MAX_DEPTH, "variable_depth": True}


def print_table(rows: Iterator[Row]) -> None:
    header = next(rows)
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


@dataclass(frozen=True)
class Item:
    document: Document
    labels: list[str]
    time: str = ""
    text: str = ""

    @property
    def bag(self) -> bytes:
        return self.document.bag


def documents_of(texts: Iterable[str], language: str = "en") -> list[Document]:
    tokenizer = Tokenizer(language, stem=None)
    counted = tokenizer.count(map(tokenizer.clean, texts))
    pairs = zip(counted.bags, counted.title_lengths, strict=True)
    return [Document(bag, title_length=length) for bag, length in pairs]


class Shelf:
    """The corpora of one folder, with an encoder's vectors or none, and the seeds to shuffle by."""

    def __init__(self, folder: Path, seeds: Iterable[int] = SEEDS, encoder: str = "") -> None:
        self.folder, self.seeds, self.encoder = folder, tuple(seeds), encoder
        self._read: dict[tuple[str, str], list[Item]] = {}
        self._vectors: dict[str, bytes] = {}

    def items(self, name: str, language: str = "") -> list[Item]:
        language = language or ("zh" if name.endswith("_zh") else "en")
        if (name, language) not in self._read:
            texts = corpora.load(self.folder, name)
            documents = documents_of((it.text for it in texts), language)
            rows = (
                vectors_of(self.folder, name, self.encoder) if self.encoder else [()] * len(texts)
            )
            self._read[name, language] = [
                Item(document._replace(vector=pack_vector(row)), it.labels, it.time or "", it.text)
                for document, row, it in zip(documents, rows, texts, strict=True)
            ]
        return self._read[name, language]

    def shuffled(self, name: str, seed: int, language: str = "") -> list[Item]:
        items = self.items(name, language)
        return random.Random(seed).sample(items, len(items))

    def made_of(self, texts: list[str]) -> list[Item]:
        if self.encoder and (new := list(set(texts) - self._vectors.keys())):
            rows = encoders.load(self.encoder).encode(new, None)
            self._vectors.update(zip(new, map(pack_vector, rows), strict=True))
        return [
            Item(document._replace(vector=self._vectors.get(text, b"")), [])
            for document, text in zip(documents_of(texts), texts, strict=True)
        ]


class Run:
    """One tree, and the documents that it holds, oldest first."""

    def __init__(self, items: Iterable[Item] = (), **settings: object) -> None:
        items = list(items)
        dimensions = max((len(it.document.vector) for it in items), default=0)
        shape = {} if {"depth", "preset"} & settings.keys() else DEFAULT_SHAPE
        self.model = Model(Settings(themes=False, dimensions=dimensions, **shape, **settings))
        self.items: list[Item] = []
        self.slots: list[int] = []
        self.arrivals: list[Arrival] = []
        """Of all documents, the deleted ones too."""
        self.events: list[Event] = []
        self._successors: dict[int, int] = {}
        self.learn(items)

    def copy(self) -> "Run":
        """With the same tree and documents, and no past."""
        run = Run()
        run.model = Model.load(Sections(self.model.save()))
        run.items, run.slots = self.items.copy(), self.slots.copy()
        return run

    def learn(self, items: Iterable[Item], retain: int = 0) -> None:
        for item in items:
            if retain and len(self.slots) == retain:
                self.items.pop(0)
                self.model.stage_delete(self.slots.pop(0))
            self.items.append(item)
            self.slots.append(self.model.stage_add(item.document))
        self._run()

    def delete(self, positions: Iterable[int]) -> None:
        for position in sorted(positions, reverse=True):
            self.items.pop(position)
            self.model.stage_delete(self.slots.pop(position))
        self._run()

    def refine(self, sweeps: int) -> None:
        for _ in range(sweeps * len(self.slots) // REFINE_DOCUMENTS):
            self.model.stage_refine()
        self._run()

    def _run(self) -> None:
        outcome = self.model.run()
        self.arrivals += outcome.arrivals
        self.events += outcome.topic_events
        for event in outcome.topic_events:
            if event.kind == EventKind.MERGED:
                self._successors[event.subject_id] = event.other_id

    def successor(self, topic_id: int) -> int:
        while topic_id in self._successors:
            topic_id = self._successors[topic_id]
        return topic_id

    def leaves(self) -> list[int]:
        """Of each document."""
        return self.model.leaf_ids()[self.slots].tolist()

    def members(self) -> dict[int, np.ndarray]:
        """For each topic but the root, which of the documents are in or under it."""
        ends, topics = np.array(self.leaves()), self.model.topics()
        members = {topic.topic_id: ends == topic.topic_id for topic in topics}
        for topic in topics[:0:-1]:
            members[topic.parent_id] |= members[topic.topic_id]
        del members[ROOT_ID]
        return members

    def leaf_sizes(self) -> list[int]:
        topics = self.model.topics()
        inner = {topic.parent_id for topic in topics}
        return [topic.document_count for topic in topics if topic.topic_id not in inner]

    def on_arrival(self, level: int) -> list[int]:
        """The topic that each document was given at this level when it came."""
        return [it.path[level if len(it.path) > 1 else 0].topic_id for it in self.arrivals]

    def branches(self) -> list[int]:
        """Each document's top-level topic."""
        top: dict[int, int] = {}
        for topic in self.model.topics():
            top[topic.topic_id] = top[topic.parent_id] if topic.level > 1 else topic.topic_id
        return [top[leaf] for leaf in self.leaves()]
