"""Strike two servers at seeded moments of every kind of write, and compare with a calm store.

Then time how long writes stop when the writer is killed.

python -m benchmarks.crashes [--runs 20] [--faults 50] [--seed 0] [--jobs 4]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tests.support.crashes import Run
from tests.support.forked import ForkedServer
from tests.support.redis import RedisServer
from tests.support.text import planted_documents
from topictree import Client

TAKEOVERS = 10


def run(root: Path, faults: int, seed: int) -> tuple[dict[str, Counter[str]], bool]:
    """Every fourth is on SQLite."""
    folder = root / str(seed)
    with RedisServer(folder / "redis", appendfsync="always") as redis:
        if seed % 4 == 3:
            store, one = "SQLite", Run(folder, str(folder / "store.db"), seed)
        else:
            store, one = "Redis", Run(folder, redis.url, seed, redis)
        counts = {"faults": one.faults, "struck": one.struck, "seen": one.seen}
        try:
            with one.started():
                for fault in one.draw_faults(faults):
                    one.suffer(fault)
        except Exception:
            print(f"seed {seed} on {store} FAILED:", traceback.format_exc(), flush=True)
            return counts, False
    print(f"seed {seed} on {store}: {one.faults.total()} faults, and no difference", flush=True)
    return counts, True


def time_takeovers(folder: Path, store: str, seed: int) -> None:
    generator, gaps = random.Random(seed), []
    with ForkedServer(folder / "a", store) as one, ForkedServer(folder / "b", store) as other:
        with Client(one.address) as client:
            client.ingest(planted_documents(1000))
        for number in range(TAKEOVERS):
            time.sleep(generator.random())
            with Client(other.address) as client:
                writer, survivor = (other, one) if client.stats().writer else (one, other)
            with Client(survivor.address) as client:
                start = time.monotonic()
                writer.kill()
                client.ingest(planted_documents(1, prefix=f"after-{number}"))
                gaps.append(time.monotonic() - start)
            writer.start()
    print(
        f"{TAKEOVERS} takeovers, from the kill to the next acknowledged write:"
        f" median {statistics.median(gaps):.1f} s, worst {max(gaps):.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--faults", type=int, default=50, help="in each run")
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--jobs", type=int, default=4, help="runs at once; they mostly wait")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave stores and logs")
    options = parser.parse_args()
    pool = ProcessPoolExecutor(options.jobs, get_context("spawn"))
    with tempfile.TemporaryDirectory() as temporary, pool:
        folder = (options.keep or Path(temporary)).absolute()
        seeds = range(options.seed, options.seed + options.runs)
        ends = list(pool.map(partial(run, folder, options.faults), seeds))
        for name in "faults", "struck", "seen":
            counts = sum((one[name] for one, _ in ends), Counter())
            print(f"{name}:", dict(counts.most_common()), flush=True)
        if not all(agreed for _, agreed in ends):
            sys.exit(1)
        with RedisServer(folder / "takeovers", appendfsync="always") as redis:
            time_takeovers(folder, redis.url, options.seed)


if __name__ == "__main__":
    main()
