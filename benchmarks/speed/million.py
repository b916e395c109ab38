"""A million generated documents of 100 words, through gRPC and Redis, in one run."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.asking import latencies
from benchmarks.speed.rig import PATIENCE_SECONDS, Rig, Row, resident_bytes
from topictree import Client, Document
from topictree.client.batching import BATCH_DOCUMENTS

WORDS = 100
AREAS, SUBJECTS = 10, 60
# For words common to all, of an area and of a subject: their share, and the median of their ranks.
SHARES, SPREADS = [0.35, 0.2, 0.45], np.array([500, 100, 40])
LETTERS = 7
CHUNK = 1000
SPANS = 200


def generate(count: int) -> list[Document]:
    """Each pool of words has a long tail, so the vocabulary grows as the text's square root."""
    generator, texts = np.random.default_rng(0), []
    pool_count = 1 + AREAS + SUBJECTS
    for _ in range(0, count, CHUNK):
        subjects = generator.integers(SUBJECTS, size=(CHUNK, 1))
        levels = generator.choice(3, (CHUNK, WORDS), p=SHARES)
        pools = np.choose(levels, [0, 1 + subjects % AREAS, 1 + AREAS + subjects])
        ranks = np.minimum(SPREADS[levels] * generator.pareto(1, levels.shape), 10**8).astype(int)
        numbers = ranks * pool_count + pools
        letters = np.full((CHUNK, WORDS, LETTERS + 1), ord(" "), np.uint8)
        for place in range(LETTERS):
            numbers, digits = np.divmod(numbers, 26)
            letters[..., place] = ord("a") + digits
        texts += [row.tobytes().decode() for row in letters]
    return [Document(str(number), text) for number, text in enumerate(texts[:count])]


def scale(rig: Rig) -> Iterator[Row]:
    count, documents = rig.generated, generate(rig.generated)
    with rig.serving(excerpt_length=0) as (server, client), ThreadPoolExecutor(1) as aside:
        empty, start = resident_bytes(server.pid), time.perf_counter()
        answered = np.fromiter(
            (time.perf_counter() for _ in client.ingest_stream(documents)), float
        )
        learning, stats = answered[-1] - start, client.stats()
        shape = f"{stats.vocabulary_size:,} words, {stats.leaf_count} leaves"
        figure = f"{learning:.0f} s, {count / learning:,.0f} documents/s; {shape}"
        yield Row(f"Learning {stats.document_count:,} generated documents", figure)

        # The median of short spans leaves out the pauses for snapshots, which the total includes.
        span = max(count // SPANS // BATCH_DOCUMENTS, 1) * BATCH_DOCUMENTS
        twentieths = np.array_split(1e6 * np.diff(answered[::span]) / span, 20)
        early, late = np.median(twentieths[1]), np.median(twentieths[-1])
        figure = f"{late / early:.2f}x ({late:.0f} µs against {early:.0f} µs)"
        yield Row("Time per document at the end against at a tenth", figure, "1.5x")
        sizes = [resident_bytes(server.pid)]
        figure = f"{(sizes[0] - empty) / count:,.0f} B, beyond {empty / 1e6:.0f} MB when empty"
        yield Row("The server's resident memory per document", figure, "1,198 B")

        ids, start = itertools.cycle(range(0, count, 97)), time.perf_counter()
        saving = aside.submit(client.create_snapshot)

        def saved() -> bool:
            sizes.append(resident_bytes(server.pid))
            return saving.done()

        waits = latencies(lambda: client.get(next(ids)), saved)
        figure = (
            f"{saving.result().size_bytes / 1e6:,.0f} MB in {time.perf_counter() - start:.1f} s"
        )
        yield Row("Its snapshot", figure)
        figure = f"{max(sizes) / 1e6:,.0f} MB, from {sizes[0] / 1e6:,.0f} MB"
        yield Row("Peak memory during the snapshot", figure)
        yield Row("The slowest lookup during the snapshot", f"{max(waits):.0f} ms", "250 ms")

        restarts = []
        for _ in range(rig.runs):
            server.kill()
            start = time.perf_counter()
            server.start()
            with Client(server.address, timeout=PATIENCE_SECONDS) as newcomer:
                newcomer.get(0)
            restarts.append(time.perf_counter() - start)
            if client.stats().digest != stats.digest:
                raise RuntimeError("the restored collection has another digest")
    figure = f"{learning / np.median(restarts):.0f}x ({np.median(restarts):.1f} s)"
    yield Row("A new server's first answer from it, against learning it again", figure, "30x")
