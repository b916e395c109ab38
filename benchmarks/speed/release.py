"""Today's server, the last release's and scikit-learn, in turns: in bulk, and one by one."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import HashingVectorizer

from benchmarks.speed.rig import Rig, Row, cpu_seconds
from tests.support.wire import channel_to
from topictree import v1
from topictree.client.batching import BATCH_DOCUMENTS
from topictree.v1.service_pb2_grpc import TopicTreeServiceStub

CORPORA = "thunderbird", "20ng", "banking77"
CLUSTERS = 150
PEER_FEATURES, PEER_BATCH = (
    2**14,
    4 * BATCH_DOCUMENTS,
)  # Its centres are dense, so fewer are faster.
LEARNED, CALLS, CALLERS = 8000, 500, 32
SHORT_TEXTS = 2000


def _in_turns(rig: Rig, measure: Callable[[Rig], list[float]]) -> Iterator[tuple[float, float]]:
    """For each of the figures, its median today and in the release."""
    pairs = [(measure(rig), measure(rig.released)) for _ in range(rig.runs)]
    now, then = (map(median, zip(*runs, strict=True)) for runs in zip(*pairs, strict=True))
    return zip(now, then, strict=True)


def _bulk(rig: Rig, **settings: object) -> list[float]:
    """Documents a second, and microseconds of the server's CPU for each."""
    with rig.serving(**settings) as (server, client):
        start, count = cpu_seconds(server.pid), len(rig.documents)
        return [count / rig.ingest_seconds(client), 1e6 * (cpu_seconds(server.pid) - start) / count]


def _peer_rate(rig: Rig) -> float:
    texts, start = [it.text for it in rig.documents], time.perf_counter()
    words = HashingVectorizer(n_features=PEER_FEATURES, stop_words="english")
    clusters = MiniBatchKMeans(CLUSTERS, n_init=1, random_state=0)
    for at in range(0, len(texts), PEER_BATCH):
        clusters.partial_fit(words.transform(texts[at : at + PEER_BATCH]))
    return len(texts) / (time.perf_counter() - start)


def in_bulk(rig: Rig) -> Iterator[Row]:
    for name in CORPORA:
        (now, then), (cpu, their_cpu) = _in_turns(own := rig.of(name), _bulk)
        peer = median(_peer_rate(own) for _ in range(rig.runs))
        figure = (
            f"{now:,.0f}; the release {then:,.0f} ({now / then:.2f}x); scikit-learn {peer:,.0f}"
        )
        yield Row(f"{name}: documents a second", figure, "2x")
        yield Row(f"{name}: server CPU for each", f"{cpu:.0f} µs; the release {their_cpu:.0f} µs")


def _calls(rig: Rig) -> list[float]:
    asked = [v1.Document(id=it.id, text=it.text) for it in rig.documents[LEARNED:]]
    with rig.serving() as (server, client), channel_to(server) as channel:
        client.ingest(rig.documents[:LEARNED])
        client.create_snapshot()  # Or one might fall among so few calls.
        stub = TopicTreeServiceStub(channel)

        def ingest(document: v1.Document) -> None:
            stub.Ingest(v1.IngestRequest(request_id=document.id, documents=[document]))

        def classify(document: v1.Document) -> None:
            stub.Classify(v1.ClassifyRequest(documents=[document]))

        figures = []
        for call in classify, ingest:
            start = cpu_seconds(server.pid)
            list(map(call, asked[:CALLS]))
            figures.append(1e6 * (cpu_seconds(server.pid) - start) / CALLS)
        with ThreadPoolExecutor(CALLERS) as callers:
            start = time.perf_counter()
            count = len(list(callers.map(ingest, asked[CALLS : 5 * CALLS])))
            return [*figures, count / (time.perf_counter() - start)]


def one_by_one(rig: Rig) -> Iterator[Row]:
    *alone, (now, then) = _in_turns(rig.of("thunderbird"), _calls)
    for name, (cpu, theirs) in zip(("Classify", "Ingest"), alone, strict=True):
        figure = f"{cpu:,.0f} µs; the release {theirs:,.0f} µs ({cpu / theirs:.2f}x)"
        yield Row(f"Server CPU for one ticket's {name}", figure, "0.5x")
    figure = f"{now:,.0f}; the release {then:,.0f} ({now / then:.2f}x)"
    yield Row(f"Calls a second of {CALLERS} callers with one ticket each", figure, "3x")


def by_leaves(rig: Rig) -> Iterator[Row]:
    """Of the last tenth of all three corpora, by when both trees have about their size."""
    mixed = [it._replace(id=f"{name}/{it.id}") for name in CORPORA for it in rig.of(name).documents]
    random.Random(0).shuffle(mixed)
    late, costs = len(mixed) // 10, []
    for settings in {"max_leaves": 100}, {"max_leaves": 1000, "granularity": 10}:
        with rig.serving(**settings) as (server, client):
            client.ingest(mixed[:-late])
            start = cpu_seconds(server.pid)
            client.ingest(mixed[-late:])
            costs.append((cpu_seconds(server.pid) - start, len(client.tree().leaves)))
    (low, few), (high, many) = costs
    yield Row(
        f"Server CPU for a document at {many} leaves, against {few}", f"{high / low:.2f}x", "2x"
    )


def with_encoders(rig: Rig) -> Iterator[Row]:
    tickets = rig.of("thunderbird")
    (plain, _), (static, _) = _bulk(tickets), _bulk(tickets, embed="static")
    figure = f"{static / plain:.0%} ({static:,.0f} documents/s)"
    yield Row("`--embed static` on thunderbird, against words", figure, "70%")
    short = rig.of("banking77", SHORT_TEXTS)
    (now, then), _ = _in_turns(short, lambda it: _bulk(it, embed="sentence"))
    figure = f"{now:,.0f}; the release {then:,.0f} ({now / then:.2f}x)"
    yield Row("`--embed sentence` on banking77: documents a second", figure, "1.3x")
