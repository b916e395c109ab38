"""The speed of questions: Classify in bulk, and single lookups while ingest runs flat out."""

import itertools
import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import numpy as np
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.speed.rig import Rig, Row
from benchmarks.speed.stream import tomotopy_hlda
from tests.support.wire import channel_to
from topictree import Client, Document

PEER_SWEEPS = 20  # Enough for its tree to reach its size, on which the cost of `infer` depends.
PEER_QUESTIONS = 200
PAUSE_SECONDS = 0.005
IDLE_CALLS = 1000
PASSES = 2
QUIET_SECONDS = 2  # For so long after a read, a server expects another.


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def classify_against_infer(rig: Rig) -> Iterator[Row]:
    learned = len(rig.documents) * 3 // 4
    questions = list(filter(None, rig.tokens[learned:]))
    with rig.serving() as (_, client):
        client.ingest(rig.documents[:learned])
        topics = len(client.tree())
        times = [_seconds(lambda: client.classify(questions)) for _ in range(rig.runs)]
    ours = len(questions) / median(times)
    yield Row("Classify of tokens through gRPC", f"{ours:,.0f} documents/s, {topics} topics")

    peer, _ = tomotopy_hlda(rig.tokens[:learned], PEER_SWEEPS)
    samples = [[peer.make_doc(it) for it in questions[:PEER_QUESTIONS]] for _ in range(rig.runs)]
    theirs = median(len(it) / _seconds(lambda it=it: peer.infer(it, workers=1)) for it in samples)
    figure = f"{ours / theirs:.1f}x ({theirs:,.0f} documents/s, {peer.live_k} topics)"
    yield Row("Against tomotopy's infer, with its default 100 iterations", figure, "20x")


def latencies(call: Callable[[], object], finished: Callable[[], bool]) -> list[float]:
    """In milliseconds, of one call at a time with short pauses between."""
    found = []
    while not finished():
        found.append(1e3 * _seconds(call))
        time.sleep(PAUSE_SECONDS)
    return found


def _flood(address: str, documents: list[Document], run: int) -> float:
    copies = (it._replace(id=f"{run}/{n}/{it.id}") for n in range(PASSES) for it in documents)
    with Client(address) as client:
        return (
            PASSES * len(documents) / _seconds(lambda: sum(1 for _ in client.ingest_stream(copies)))
        )


def lookups_under_load(rig: Rig) -> Iterator[Row]:
    spawn = multiprocessing.get_context("spawn")
    with (
        rig.serving("--snapshot-interval", "5") as (server, client),
        channel_to(server) as channel,
        ProcessPoolExecutor(1, spawn) as producer,
    ):
        check, calls = health_pb2_grpc.HealthStub(channel).Check, itertools.count()
        empty = latencies(
            lambda: check(health_pb2.HealthCheckRequest()), lambda: next(calls) >= IDLE_CALLS
        )
        client.ingest(rig.documents)
        ids = itertools.cycle(document.id for document in rig.documents)
        producer.submit(_flood, server.address, [], 0).result()  # Starts the process.
        runs, rates, alone = [], [], []
        for run in range(rig.runs):
            time.sleep(QUIET_SECONDS)
            alone.append(producer.submit(_flood, server.address, rig.documents, 2 * run).result())
            flood = producer.submit(_flood, server.address, rig.documents, 2 * run + 1)
            runs.append(latencies(lambda: client.get(next(ids)), flood.done))
            rates.append(flood.result())
    usual, slow = (median(np.percentile(run, rank) for run in runs) for rank in (50, 99))
    idle = np.percentile(empty, 99)
    yield Row("A path lookup under full ingest: p50 / p99", f"{usual:.1f} / {slow:.1f} ms")
    yield Row("That p99 against an empty call's, idle", f"{slow / idle:.1f}x ({idle:.2f} ms)", "5x")
    worst = f"{max(map(max, runs)):.0f} ms of {sum(map(len, runs)):,}"
    yield Row("The slowest lookup, with a snapshot every 5 s", worst, "250 ms")
    kept = f"{median(rates) / median(alone):.0%} ({median(rates):,.0f} documents/s)"
    yield Row("Ingest meanwhile, against its rate with no lookups", kept, "70%")
