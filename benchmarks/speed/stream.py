"""20 Newsgroups in one pass, as raw text through gRPC and Redis."""

import time
from collections.abc import Iterator
from statistics import median

import tomotopy
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.speed.rig import Rig, Row
from topictree import Client
from topictree.results import StoredDocument
from topictree_core import Document, Model, Settings

PEER_SWEEPS = 200
CORE_BATCH = 256  # As the engine's slices.


def tomotopy_hlda(tokens: list[list[str]], sweeps: int) -> tuple[tomotopy.HLDAModel, float]:
    """The model, and the seconds of its sweeps alone."""
    model = tomotopy.HLDAModel(depth=3, eta=0.3, gamma=1, alpha=10, seed=0)
    for words in filter(None, tokens):
        model.add_doc(words)
    start = time.perf_counter()
    model.train(sweeps, workers=1)
    return model, time.perf_counter() - start


def against_tomotopy(rig: Rig) -> Iterator[Row]:
    times, intact = [], []
    for _ in range(rig.runs):
        with rig.serving() as (server, client):
            times.append(rig.ingest_seconds(client))
            digest, placed = _learned(client)
            server.kill()
            server.start()
            intact.append(_learned(client) == (digest, placed))
            leaves = len(client.tree().leaves)
    ours = median(times)
    yield Row("20 Newsgroups through gRPC and Redis", rig.rate(ours))
    top, leaf = (_agreement(rig, placed, level) for level in (1, 2))
    yield Row("NMI of its top level / leaves", f"{top:.3f} / {leaf:.3f}")
    yield Row("Its leaves", str(leaves))
    yield Row("Same digest and paths after kill -9", f"{sum(intact)} of {rig.runs} runs", "all")
    model, theirs = tomotopy_hlda(rig.tokens, PEER_SWEEPS)
    peer = f"{theirs / ours:.1f}x ({theirs:.1f} s in one run, {model.live_k} topics)"
    yield Row(f"Against {PEER_SWEEPS} sweeps of tomotopy's hLDA", peer)


def _learned(client: Client) -> tuple[str, list[StoredDocument]]:
    return client.stats().digest, list(client.documents())


def _agreement(rig: Rig, placed: list[StoredDocument], level: int) -> float:
    truth = [document.labels[level - 1] for document in rig.labelled]
    return normalized_mutual_info_score(truth, [it.path[: level + 1][-1].topic_id for it in placed])


def learn_in_core(bags: list[bytes], threads: int) -> tuple[Model, float]:
    model = Model(Settings(), threads)
    start = time.perf_counter()
    for first in range(0, len(bags), CORE_BATCH):
        for bag in bags[first : first + CORE_BATCH]:
            model.stage_add(Document(bag))
        model.run()
    return model, time.perf_counter() - start


def two_threads_against_one(rig: Rig) -> Iterator[Row]:
    pairs = [[learn_in_core(rig.bags, threads)[1] for threads in (1, 2)] for _ in range(rig.runs)]
    one, two = map(median, zip(*pairs, strict=True))
    figure = f"{one / two:.2f}x ({two:.2f} s against {one:.2f} s)"
    yield Row("Both models on two threads against one, core alone", figure, "1.5x")
