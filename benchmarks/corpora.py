"""Reads the labelled corpora: one gzipped JSON Lines file each, with id, text, labels and time."""

import gzip
import json
import random
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Labelled:
    id: str
    text: str
    labels: list[str]
    """Broadest first, and for scoring only."""
    time: str | None


def load(folder: Path, name: str) -> list[Labelled]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Labelled(r["id"], r["text"], r.get("labels") or [], r.get("time")) for r in rows]


def shuffled(documents: list[Labelled], seed: int) -> list[Labelled]:
    return random.Random(seed).sample(documents, len(documents))
