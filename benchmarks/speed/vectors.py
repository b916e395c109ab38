"""What vectors cost an ingest: the caller's own, and each encoder's."""

import time
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from benchmarks.speed.rig import Rig, Row, cpu_seconds
from topictree import Document, encoders

DIMENSIONS = 384
SENTENCE_DOCUMENTS = 1024  # Of long texts, that encoder takes a few dozen a second.


def _ingest(rig: Rig, documents: Sequence[Document], **settings: object) -> list[float]:
    """The medians of the seconds, the seconds of both processes' CPU, and the memory."""
    runs = []
    for _ in range(rig.runs):
        with rig.serving(**settings) as (server, client):
            start, cpu = time.perf_counter(), cpu_seconds(server.pid) + time.process_time()
            if any(result.error for result in client.ingest_stream(documents)):
                raise RuntimeError("a document was refused")
            cpu = cpu_seconds(server.pid) + time.process_time() - cpu
            runs.append((time.perf_counter() - start, cpu, client.stats().memory_bytes))
    return [median(column) for column in zip(*runs, strict=True)]


def own_vectors(rig: Rig) -> Iterator[Row]:
    """They are the static encoder's, turned into 384 dimensions, so that they mean something."""
    vectors = encoders.load("static").encode([it.text for it in rig.labelled])
    vectors = vectors @ np.random.default_rng(0).normal(size=(vectors.shape[1], DIMENSIONS))
    pairs = zip(rig.documents, vectors.astype(np.float32), strict=True)
    plain = _ingest(rig, rig.documents)
    both = _ingest(rig, [it._replace(vector=vector) for it, vector in pairs], dimensions=DIMENSIONS)
    figure = f"{both[0] / plain[0]:.2f}x ({rig.rate(both[0])}); {both[1] / plain[1]:.2f}x the CPU"
    yield Row("Ingest with the caller's 384 numbers, against words alone", figure, "1.5x")
    extra = (both[2] - plain[2]) / len(rig.documents)
    yield Row("Their memory for each document", f"{extra:.0f} bytes", "500")


def against_bare_encoders(rig: Rig) -> Iterator[Row]:
    for name, documents in (
        ("sentence", rig.documents[:SENTENCE_DOCUMENTS]),
        ("static", rig.documents),
    ):
        encoder, texts = encoders.load(name), [it.text for it in documents]
        start, cpu = time.perf_counter(), time.process_time()
        encoder.encode(texts)
        bare, bare_cpu = time.perf_counter() - start, time.process_time() - cpu
        seconds, cpu, _ = _ingest(rig, documents, embed=name)
        rates = f"{len(texts) / seconds:,.0f} against {len(texts) / bare:,.0f} documents/s"
        figure = f"{bare / seconds:.0%} ({rates}); {bare_cpu / cpu:.0%} by CPU"
        yield Row(f"Ingest with `--embed {name}`, against the bare encoder", figure, "85%")
