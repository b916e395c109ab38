"""A store of each size, made from one corpus and kept between runs."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

import topictree
from benchmarks.corpora import Labelled

START, APART = datetime(2010, 1, 1, tzinfo=UTC), timedelta(minutes=15)


def _documents(corpus: list[Labelled], size: int) -> Iterator[topictree.Document]:
    """Past the corpus's end its texts come again, shuffled so that none is a repeated passage."""
    chance = random.Random(0)
    for number, document in zip(range(size), cycle(corpus)):
        words = document.text.split(" ")
        if number >= len(corpus):
            chance.shuffle(words)
        yield topictree.Document(
            number,
            " ".join(words),
            time=START + number * APART,
            source=chance.choice(["mail", "chat", "forum"]),
            metadata={"plan": chance.choice(["free", "team"]), "score": chance.randrange(1000)},
        )


def built(store: Path, corpus: list[Labelled], size: int) -> Path:
    if not store.exists():
        draft = store.with_suffix(".draft")
        with topictree.open(draft) as client:
            if any(it.error for it in client.ingest_stream(_documents(corpus, size))):
                raise RuntimeError("a document was refused")
        draft.replace(store)
    return store
