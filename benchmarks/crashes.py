"""Kill the server at random moments, on both stores, and check that nothing is lost or doubled.

Then time how long writes stop when the writer of two servers is killed.

python -m benchmarks.crashes [--kills 200] [--seed 0]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.crashes import crash_and_compare
from tests.support.redis import RedisServer
from tests.support.server import ServerProcess
from tests.support.text import planted_documents
from topictree import Client

TAKEOVERS = 10


def run(name: str, folder: Path, store: str, kills: int, seed: int) -> bool:
    disturbed, calm, hits = crash_and_compare(folder / name, store, kills, seed)
    ids, expected = ([document[0] for document in end.documents] for end in (disturbed, calm))
    print(f"{name}: {hits.total()} kills, during", dict(hits.most_common()))
    print(
        f"  {len(ids):,} documents, {len(set(expected) - set(ids))} lost,"
        f" {len(ids) - len(set(ids))} doubled; same answers: {disturbed.answers == calm.answers};"
        f" same paths and themes: {disturbed.documents == calm.documents};"
        f" same digest: {disturbed.digest == calm.digest}",
        flush=True,
    )
    return disturbed == calm


def time_takeovers(folder: Path, store: str, seed: int) -> None:
    generator, gaps = random.Random(seed), []
    with ServerProcess(folder / "a", store) as one, ServerProcess(folder / "b", store) as other:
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
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with RedisServer(folder / "store", appendfsync="always") as redis:
            stores = {"Redis": redis.url, "SQLite": str(folder / "store.db")}
            agreed = [
                run(name, folder, store, options.kills, options.seed)
                for name, store in stores.items()
            ]
            time_takeovers(folder, f"{redis.url}?prefix=takeovers", options.seed)
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
