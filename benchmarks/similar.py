"""`similar`: how many known duplicates it finds, and how long it takes among a million documents.

python -m benchmarks.similar CORPORA [--only duplicates|million]
"""

import argparse
import gzip
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from grpc_health.v1 import health_pb2, health_pb2_grpc
from sklearn.feature_extraction.text import TfidfVectorizer

import topictree
from benchmarks.quality.vectors import vectors_of
from benchmarks.speed.rig import PATIENCE_SECONDS, cpu_seconds
from tests.support.server import ServerProcess
from tests.support.wire import channel_to
from topictree import Document

TOP = 10
WORDS, DIMENSIONS, SUBJECTS = 12, 384, 200
CHUNK = 1000


def duplicates(corpora: Path, folder: Path) -> Iterator[tuple[str, str]]:
    with gzip.open(corpora / "hadoop_jira.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    marked = {n: set(row["duplicates"]) for n, row in enumerate(rows) if row.get("duplicates")}

    def recall(best: Callable[[int], list[str]]) -> str:
        found = sum(bool(wanted.intersection(best(n))) for n, wanted in marked.items())
        return f"{found} of {len(marked)} ({found / len(marked):.1%})"

    vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    weights = vectoriser.fit_transform(row["text"] for row in rows)

    def by_cosine(n: int) -> list[str]:
        order = np.argsort(-(weights @ weights[n].T).toarray().ravel())
        return [rows[other]["id"] for other in order[order != n][:TOP]]

    yield "scikit-learn's TF-IDF cosine", recall(by_cosine)
    for encoder in "", "static", "sentence":
        vectors = vectors_of(corpora, "hadoop_jira", encoder) if encoder else [None] * len(rows)
        with topictree.open(folder / f"{encoder}.db") as client:
            client.create_collection(
                tree=False, themes=False, dimensions=len(vectors[0]) if encoder else 0
            )
            pairs = zip(rows, vectors, strict=True)
            client.ingest(Document(row["id"], row["text"], vector=it) for row, it in pairs)
            yield (
                f"topictree, words and {encoder}" if encoder else "topictree, words",
                recall(lambda n: [it.document.id for it in client.similar(id=rows[n]["id"])]),
            )


def _generated(count: int, with_vectors: bool) -> Iterator[Document]:
    """Short documents. Half of their words are common to all, and half are of their subject."""
    generator = np.random.default_rng(0)
    centres = generator.standard_normal((SUBJECTS, DIMENSIONS), np.float32)
    for start in range(0, count, CHUNK):
        subjects = generator.integers(SUBJECTS, size=CHUNK)
        pools = (1 + subjects[:, None]) * generator.integers(2, size=(CHUNK, WORDS))
        words = np.minimum(generator.zipf(1.3, pools.shape), 2000) * (SUBJECTS + 1) + pools
        vectors = [None] * CHUNK
        if with_vectors:
            vectors = centres[subjects] + 4 * generator.random((CHUNK, DIMENSIONS), np.float32) - 2
        for number, (row, vector) in enumerate(zip(words.tolist(), vectors, strict=True), start):
            yield Document(number, tokens=[f"w{word}" for word in row], vector=vector)


def timed(call: Callable[[int], object], count: int, pid: int) -> tuple[float, float]:
    """The median on the clock, and the mean of both processes' CPU, in milliseconds."""
    seconds, cpu = [], cpu_seconds(pid) + time.process_time()
    for number in range(count):
        start = time.perf_counter()
        call(number)
        seconds.append(time.perf_counter() - start)
    return 1e3 * median(seconds), 1e3 * (cpu_seconds(pid) + time.process_time() - cpu) / count


def million(count: int, folder: Path) -> Iterator[tuple[str, str]]:
    """Both models are off, as the search reads neither. An empty call is a health check."""
    for name, dimensions in ("Words", 0), ("Words and vectors", DIMENSIONS):
        with (
            ServerProcess(folder / name, folder / f"{dimensions}.db") as server,
            topictree.Client(server.address, timeout=PATIENCE_SECONDS) as client,
            channel_to(server) as channel,
        ):
            client.create_collection(tree=False, themes=False, dimensions=dimensions)
            if any(it.error for it in client.ingest_stream(_generated(count, dimensions > 0))):
                raise RuntimeError("a document was refused")
            client.create_snapshot()  # Or one might fall among the timed calls.
            check = health_pb2_grpc.HealthStub(channel).Check
            empty = timed(
                lambda _, check=check: check(health_pb2.HealthCheckRequest()), 1000, server.pid
            )
            search = timed(lambda n: client.similar(id=n), 30, server.pid)
            for kind, nothing, it in zip(("clock", "CPU"), empty, search, strict=True):
                figure = f"{it:.0f} ms, {it / nothing:.0f} times an empty call ({nothing:.2f} ms)"
                yield f"{name}, {count:,} documents, {kind}", figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", choices=["duplicates", "million"])
    parser.add_argument("--generated", type=int, default=1_000_000, help="for the part `million`")
    options = parser.parse_args()
    print("| Measure | Figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "duplicates": duplicates(options.corpora, Path(folder)),
            "million": million(options.generated, Path(folder)),
        }
        for name in [options.only] if options.only else parts:
            for row in parts[name]:
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
