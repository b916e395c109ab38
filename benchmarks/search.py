"""How long a search by words takes among a million documents, and what it does to writes.

python -m benchmarks.search FOLDER [--generated N]

The store stays in FOLDER, and a second run starts from it.
"""

import argparse
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from grpc_health.v1 import health_pb2, health_pb2_grpc

import topictree
from benchmarks.similar import CHUNK, SUBJECTS, WORDS, timed
from benchmarks.speed.rig import PATIENCE_SECONDS, cpu_seconds
from tests.support.server import ServerProcess
from tests.support.wire import channel_to
from topictree import Document

START, SECONDS_APART = 1_600_000_000, 100
# Of each kind there are more than the index remembers, so that each is looked for anew.
QUERIES = {
    "A code": [f"E-{1000 + n}" for n in range(10)],
    "A subject's word": [f"w{SUBJECTS + 2 + n}" for n in range(10)],
    "Two common words": [f"w{SUBJECTS + 1} w{(3 + n) * (SUBJECTS + 1)}" for n in range(10)],
    "A phrase of them": [f'"w{SUBJECTS + 1} w{(3 + n) * (SUBJECTS + 1)}"' for n in range(10)],
    "The commonest word": [f"w{SUBJECTS + 1}" + "?" * n for n in range(10)],
}


def _generated(count: int) -> Iterator[Document]:
    """Half of a text's words are common to all, and half are of its subject. It ends in a code."""
    generator = np.random.default_rng(0)
    for start in range(0, count, CHUNK):
        subjects = generator.integers(SUBJECTS, size=CHUNK)
        pools = (1 + subjects[:, None]) * generator.integers(2, size=(CHUNK, WORDS))
        words = np.minimum(generator.zipf(1.3, pools.shape), 2000) * (SUBJECTS + 1) + pools
        for number, row in enumerate(words.tolist(), start):
            text = " ".join(f"w{word}" for word in row) + f" E-{number % 10_000}"
            yield Document(number, text, time=START + number * SECONDS_APART)


def _writes(client: topictree.Client, meanwhile: Callable[[], object]) -> str:
    other, seconds = threading.Thread(target=meanwhile), []
    other.start()
    while other.is_alive():
        start = time.perf_counter()
        client.ingest([Document("new", f"written {start} w{len(seconds)}", time=START)])
        seconds.append(time.perf_counter() - start)
        time.sleep(0.01)
    return "median {:.1f} ms, p99 {:.0f} ms".format(*1e3 * np.quantile(seconds, [0.5, 0.99]))


def _resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096


def measure(folder: Path, count: int) -> Iterator[tuple[str, str]]:
    with (
        ServerProcess(folder / "server", folder / f"{count}.db") as server,
        topictree.Client(server.address, timeout=PATIENCE_SECONDS) as client,
        channel_to(server) as channel,
    ):
        if not client.collections():
            client.create_collection(themes=False)
            if any(it.error for it in client.ingest_stream(_generated(count))):
                raise RuntimeError("a document was refused")
            client.create_snapshot()  # Or one might fall among the timed calls.
        yield "A write, with no search", _writes(client, lambda: time.sleep(3))
        cpu, memory = cpu_seconds(server.pid), _resident_bytes(server.pid)
        yield "A write during the first search", _writes(client, lambda: client.search("first"))
        cpu, memory = cpu_seconds(server.pid) - cpu, _resident_bytes(server.pid) - memory
        yield "The first search", f"{cpu:.1f} s of CPU, {memory / count:.0f} bytes a document"

        check = health_pb2_grpc.HealthStub(channel).Check
        empty = timed(lambda _: check(health_pb2.HealthCheckRequest()), 1000, server.pid)
        yield "An empty call", "{:.2f} ms; CPU {:.2f} ms".format(*empty)
        for name, queries in QUERIES.items():
            found = client.search_summary(queries[-1]).document_count
            times = timed(lambda n, it=queries: client.search_summary(it[n % 10]), 30, server.pid)
            clock, cpu = (f"{a:.0f} ms, {a / b:.0f}x" for a, b in zip(times, empty, strict=True))
            yield f"{name} ({found:,} found)", f"{clock}; CPU {cpu}"
        again = QUERIES["Two common words"] * 10
        yield (
            "A write during searches",
            _writes(client, lambda: [*map(client.search_summary, again)]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--generated", type=int, default=1_000_000)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    print("| Measure | Figure |\n|---|---|")
    for row in measure(options.folder, options.generated):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
