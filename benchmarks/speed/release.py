"""20 Newsgroups on today's server and on the last release's, in turns: in bulk, and one by one."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.speed.rig import Rig, Row, cpu_seconds

CALLS = 500


class Cost(NamedTuple):
    seconds: float
    """On the clock, for all documents in bulk."""
    batched: float
    """Microseconds of the server's CPU for each of those."""
    alone: float
    """The same for a call that then ingests one more."""


def _cost(rig: Rig) -> Cost:
    with rig.serving() as (server, client):
        start = cpu_seconds(server.pid)
        seconds = rig.ingest_seconds(client)
        batched = (cpu_seconds(server.pid) - start) / len(rig.documents)
    calls = min(CALLS, len(rig.documents) // 2)
    with rig.serving() as (server, client):
        client.ingest(rig.documents[:-calls])
        client.create_snapshot()  # Or one might fall among so few calls.
        start = cpu_seconds(server.pid)
        for document in rig.documents[-calls:]:
            client.ingest([document])
        alone = (cpu_seconds(server.pid) - start) / calls
    return Cost(seconds, 1e6 * batched, 1e6 * alone)


def against_the_release(rig: Rig) -> Iterator[Row]:
    pairs = [(_cost(rig), _cost(rig.released)) for _ in range(rig.runs)]
    now, then = (Cost(*map(median, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True))
    yield Row("20 Newsgroups through gRPC and Redis", rig.rate(now.seconds))
    figure = f"{then.seconds / now.seconds:.2f}x ({rig.rate(then.seconds)})"
    yield Row("That rate against the release's", figure, "2x")
    figure = f"{now.batched:,.0f} µs (the release: {then.batched:,.0f} µs)"
    yield Row("Server CPU for a batched document", figure)
    figure = f"{now.alone / then.alone:.2f}x ({now.alone:,.0f} µs against {then.alone:,.0f} µs)"
    yield Row("Server CPU for a call with one document, against the release's", figure, "0.5x")
    figure = f"{now.alone / now.batched:.1f} (the release: {then.alone / then.batched:.1f})"
    yield Row("That call in batched documents", figure)
