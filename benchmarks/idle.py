"""What many small, idle collections cost a server and its follower on one Redis.

python -m benchmarks.idle [--collections 2000] [--seconds 60]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from tests.support.redis import RedisServer
from tests.support.server import ServerProcess
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client

DOCUMENTS = 5
SETTLING_SECONDS = 10


def cpu_seconds(server: ServerProcess) -> float:
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch_idle(redis: RedisServer, servers: dict[str, ServerProcess], seconds: float) -> None:
    time.sleep(SETTLING_SECONDS)
    commands = redis.command_count()
    before = {name: cpu_seconds(server) for name, server in servers.items()}
    time.sleep(seconds)
    for name, server in servers.items():
        print(
            f"  {name}: {(cpu_seconds(server) - before[name]) / seconds:.2%} of a core,"
            f" {server.thread_count} threads, {server.peak_memory / 1e6:.0f} MB"
        )
    rate = (redis.command_count() - commands) / seconds / len(servers)
    print(f"  {rate:.0f} Redis commands a second for each server", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    names = [f"customer-{number}" for number in range(options.collections)]
    with (
        tempfile.TemporaryDirectory() as temporary,
        RedisServer(folder := Path(temporary)) as redis,
        ServerProcess(folder / "writer", redis.url) as writer,
        Client(writer.address) as client,
    ):
        print("No collections:")
        watch_idle(redis, {"server": writer}, options.seconds / 4)
        for name in names:
            client.using(name).ingest(planted_documents(DOCUMENTS, seed=name))
        start = time.monotonic()
        with ServerProcess(folder / "follower", redis.url) as follower:
            opened = time.monotonic() - start, cpu_seconds(follower)
            eventually(lambda: "collections are loaded" in follower.log, seconds=600)
            loaded = time.monotonic() - start, cpu_seconds(follower)
            print(f"{len(names):,} collections of {DOCUMENTS} documents:")
            for what, (clock, cpu) in {"ports open": opened, "all loaded": loaded}.items():
                print(f"  {what} after {clock:.1f} s ({cpu:.1f} s of CPU)", flush=True)
            watch_idle(redis, {"writer": writer, "follower": follower}, options.seconds)
            start, cpu = time.monotonic(), cpu_seconds(follower)
            writer.kill()
            eventually(lambda: follower.log.count("writing collection") >= len(names), seconds=600)
            print(
                f"  all taken over {time.monotonic() - start:.1f} s after a kill"
                f" ({cpu_seconds(follower) - cpu:.1f} s of CPU)"
            )


if __name__ == "__main__":
    main()
