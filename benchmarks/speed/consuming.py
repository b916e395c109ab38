"""`consume` on Redis Streams, against the client that it is a layer over."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.speed.rig import Rig, Row, cpu_seconds
from tests.support.queues import Consumer, RedisQueue

LONE = 300


def _consumed(rig: Rig) -> list[float]:
    """Seconds for the backlog, its CPU in all three processes, a lone message and a single call."""
    backlog, rest = rig.documents[: -2 * LONE], rig.documents[-2 * LONE :]
    with (
        TemporaryDirectory() as folder,
        RedisQueue(Path(folder, "queue")) as queue,
        rig.serving() as (server, client),
        Consumer(Path(folder, "log"), queue, server.address) as consumer,
    ):
        consumer.pause()
        queue.put({"id": it.id, "text": it.text} for it in backlog)
        pids = server.pid, consumer.pid, queue.pid
        start, cpu = time.perf_counter(), sum(map(cpu_seconds, pids))
        consumer.resume()
        while queue.client.xlen("routed") < len(backlog):
            consumer.require_running()
            time.sleep(0.02)
        figures = [time.perf_counter() - start, sum(map(cpu_seconds, pids)) - cpu]

        lone, single = [], []
        [(latest, _)] = queue.client.xrevrange("routed", count=1)
        for queued, called in zip(rest[::2], rest[1::2], strict=True):
            time.sleep(0.01)
            start = time.perf_counter()
            queue.client.xadd("tickets", {"id": queued.id, "text": queued.text})
            [(_, [(latest, _)])] = queue.client.xread({"routed": latest}, block=20_000)
            lone.append(time.perf_counter() - start)
            time.sleep(0.01)
            start = time.perf_counter()
            client.ingest(called)
            single.append(time.perf_counter() - start)
    return [*figures, median(lone), median(single)]


def _in_bulk(rig: Rig) -> list[float]:
    with rig.serving() as (server, client):
        start, cpu = time.perf_counter(), cpu_seconds(server.pid) + time.process_time()
        for _ in client.ingest_stream(rig.documents[: -2 * LONE]):
            pass
        return [time.perf_counter() - start, cpu_seconds(server.pid) + time.process_time() - cpu]


def against_the_client(rig: Rig) -> Iterator[Row]:
    rig = rig.of("thunderbird", len(rig.documents))
    count = len(rig.documents) - 2 * LONE
    runs = [_consumed(rig) + _in_bulk(rig) for _ in range(rig.runs)]
    seconds, cpu, lone, single, bulk, bulk_cpu = map(median, zip(*runs, strict=True))
    rates = f"{count / seconds:,.0f} against {count / bulk:,.0f} a second ({bulk / seconds:.0%})"
    yield Row(f"A backlog of {count:,} tickets, against `ingest_stream`", rates, "80%")
    spent = f"{1e6 * cpu / count:.0f} against {1e6 * bulk_cpu / count:.0f} µs"
    yield Row("CPU for each, with the queue's", spent)
    waits = f"{1e3 * lone:.1f} against {1e3 * single:.1f} ms ({lone / single:.2f}x)"
    yield Row("A lone message from added to routed, against a call: medians", waits, "2x")
