"""What keeping the texts costs: python -m benchmarks.texts CORPORA [DOCUMENTS]"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

import topictree
from benchmarks import corpora
from topictree.engine.document_record import DocumentRecord
from topictree.engine.state.texts import Texts

TICKETS = "airline_tweets", "banking77", "threads_reviews", "corefx_issues", "hadoop_jira"
OTHERS = "stackoverflow_titles", "agnews", "bbc", "thucnews_zh"
BATCH, ROUNDS = 1000, 3


def share_kept(texts: list[str]) -> float:
    """The bytes of a snapshot's texts, over those of their UTF-8."""
    table = Texts()
    for slot, text in enumerate(texts):
        table.put(slot, text, is_cut=False)
    return sum(len(it.packed()) for it in table.save()) / sum(len(it.encode()) for it in texts)


def costs(texts: list[str], folder: str) -> None:
    """Two collections take turns, so that a busy machine slows both alike."""
    seconds = Counter[tuple[str, str]]()

    @contextmanager
    def timed(work: str, name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[work, name] += time.process_time() - start

    # As in a collection from before there was `text_length`, which has only excerpts.
    ways = {"with": nullcontext(), "without": mock.patch.object(DocumentRecord, "keep_text", _drop)}
    clients = {name: topictree.open(f"{folder}/{name}.db") for name in ways}
    for start in range(0, len(texts), BATCH):
        batch = [{"id": str(at), "text": texts[at]} for at in range(len(texts))[start:][:BATCH]]
        for name, way in ways.items():
            with way, timed("ingest", name):
                clients[name].ingest(batch)
    for _ in range(ROUNDS):
        for name, client in clients.items():
            with timed("snapshots", name):
                client.create_snapshot()
    for name, client in clients.items():
        print(f"{name} texts: {client.stats().memory_bytes / len(texts):.0f} bytes a document")
        client.close()
    for _ in range(ROUNDS):
        for name in ways:
            with topictree.open(f"{folder}/{name}.db") as client, timed("restores", name):
                client.get("0")
    for work in "ingest", "snapshots", "restores":
        kept, dropped = seconds[work, "with"], seconds[work, "without"]
        print(f"{work}: {kept:.2f} s of CPU against {dropped:.2f}, {kept / dropped - 1:+.0%}")


def _drop(*_: object) -> None:
    """In the place of `keep_text`."""


def main(folder: str, count: str = "200000") -> None:
    loaded = {name: corpora.load(Path(folder), name) for name in TICKETS + OTHERS}
    for name, documents in loaded.items():
        print(f"{name}: {share_kept([it.text for it in documents]):.0%}")
    tickets = corpora.shuffled([it for name in TICKETS for it in loaded[name]], seed=0)
    texts = [it.text for it in islice(cycle(tickets), int(count))]
    size = sum(len(it.encode()) for it in texts) / len(texts)
    print(f"{len(texts):,} tickets of {size:.0f} bytes: {share_kept(texts):.0%}")
    with tempfile.TemporaryDirectory() as stores:
        costs(texts, stores)


if __name__ == "__main__":
    main(*sys.argv[1:])
