"""Corpora as the service tokenises them, and the themes learning them."""

import functools
import random
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from topictree.text import Tokenizer
from topictree_core import Document, Model, Settings

SEEDS = range(101, 106)
"""The defaults were chosen on seeds 0 and 1."""


class Text(NamedTuple):
    bag: bytes
    label: str
    """The finest, for scoring only."""


@functools.cache
def _texts(folder: Path, name: str) -> list[Text]:
    documents = corpora.load(folder, name)
    bags = Tokenizer("zh" if name.endswith("_zh") else "en").bags(it.text for it in documents)
    return [Text(bag, it.labels[-1]) for bag, it in zip(bags, documents, strict=True)]


def shuffled(folder: Path, name: str, seed: int) -> list[Text]:
    texts = _texts(folder, name)
    return random.Random(seed).sample(texts, len(texts))


def new_model(seed: int) -> Model:
    return Model(Settings(tree=False, seed=seed))


def learn(model: Model, bags: Iterable[bytes]) -> list[int]:
    slots = [model.stage_add(Document(bag)) for bag in bags]
    model.run()
    return slots


def main_themes(model: Model, slots: list[int]) -> list[int]:
    """Each document's largest theme, or 0 if it has none."""
    return [it.themes[0].theme_id if it.themes else 0 for it in model.locate(slots)]
