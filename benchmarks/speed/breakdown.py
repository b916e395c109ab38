"""Where the CPU time of the 20 Newsgroups run goes.

The models, the tokeniser and the log are timed alone, and the client and Redis by their processes.
The wire is what a server takes beyond an engine in this process, both with their models off.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from statistics import median

from benchmarks.speed.rig import Rig, Row, cpu_seconds
from benchmarks.speed.stream import learn_in_core
from topictree import v1
from topictree.client.batching import BATCH_DOCUMENTS
from topictree.engine import Engine, log
from topictree.store import open_store
from topictree.text import Tokenizer

OFF = {"tree": False, "themes": False}


def where_the_time_goes(rig: Rig) -> Iterator[Row]:
    runs = [_measure(rig) for _ in range(rig.runs)]
    seconds = {name: median(run[name] for run in runs) for name in runs[0]}
    yield Row("The ceiling, with both models off", rig.rate(seconds.pop("ceiling")))
    for name, spent in seconds.items():
        figure = f"{1e6 * spent / len(rig.documents):.0f} µs ({spent / sum(seconds.values()):.0%})"
        yield Row(f"CPU per document: {name}", figure)


def _cpu_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _measure(rig: Rig) -> dict[str, float]:
    _, client, server, redis = _served(rig)
    ceiling, _, idle_server, _ = _served(rig, **OFF)
    core = learn_in_core(rig.bags, threads=2)[0].seconds
    engine, records = _in_process(rig)
    wire, logging = idle_server - engine, _logging(rig, records)
    tokenizer = Tokenizer(stem=True)
    tokenising = _cpu_of(lambda: tokenizer.bags(it.text for it in rig.labelled))
    return {
        "ceiling": ceiling,
        "client": client,
        "wire": wire,
        "tokenising": tokenising,
        "log, with Redis": logging + redis,
        "tree": core["tree"] - core["reshaping"],
        "reshaping": core["reshaping"],
        "themes": core["themes"],
        "the rest of the server": (
            server - wire - tokenising - logging - core["tree"] - core["themes"]
        ),
    }


def _served(rig: Rig, **settings: object) -> list[float]:
    """The time on the clock, and the CPU time of the client, the server and Redis."""
    with rig.serving(**settings) as (server, client):

        def spent() -> list[float]:
            return [time.process_time(), cpu_seconds(server.pid), cpu_seconds(rig.redis.pid)]

        before, seconds, after = spent(), rig.ingest_seconds(client), spent()
    return [seconds, *(end - start for start, end in zip(before, after, strict=True))]


def _in_process(rig: Rig) -> tuple[float, list[bytes]]:
    """The CPU time of an engine with its models off, and the log that it wrote."""
    messages = [v1.Document(id=it.id, text=it.text) for it in rig.labelled]
    requests = [
        v1.IngestRequest(request_id=str(first), documents=messages[first:][:BATCH_DOCUMENTS])
        for first in range(0, len(messages), BATCH_DOCUMENTS)
    ]
    store = open_store(rig.new_store())
    with Engine(store) as engine:
        engine.create_collection(v1.CreateCollectionRequest(settings=OFF))
        seconds = _cpu_of(lambda: list(map(engine.ingest, requests)))
        stored, records = store.open("default"), []
        while some := stored.read(len(records) + 1):
            records += some
    return seconds, records


def _logging(rig: Rig, records: list[bytes]) -> float:
    with closing(open_store(rig.new_store())) as store:
        stored = store.create("default", records[0])
        lease, start = stored.acquire(""), time.process_time()
        for sequence, record in enumerate(records[1:], 2):
            stored.append(lease, sequence, [log.seal(record, 0, log.Position())[0]])
        return time.process_time() - start
