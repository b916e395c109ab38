"""What Prometheus sees of a server."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from topictree import errors
from topictree.engine import Engine
from topictree.server.lanes import Lane
from topictree.server.status import for_caller

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_FIGURES = {
    "writer": "1 if this server writes the collection, 0 if it follows",
    "revision": "The latest revision applied",
    "documents": "Documents held",
    "topics": "Live topics",
    "vocabulary_words": "Distinct words",
    "memory_bytes": "Memory of the models and documents",
    "queued_bytes": "Writes accepted and not yet applied",
    "lag_entries": "Entries of the log not yet applied",
    "snapshot_age_seconds": "Time since the newest snapshot",
    "snapshot_bytes": "Size of the newest snapshot",
}


class Metrics(Collector):
    def __init__(self, engine: Engine, lanes: Iterable[Lane]) -> None:
        self._engine = engine
        self._lanes = lanes
        self.registry = registry = CollectorRegistry()
        self._calls = Counter(
            "topictree_calls", "Calls that have ended", ["method", "code"], registry=registry
        )
        self._seconds = Histogram(
            "topictree_call_seconds",
            "How long calls took; for a stream, how long it was open",
            ["method"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.ingested = Counter(
            "topictree_ingested_documents",
            "Documents that this server has answered for as their writer",
            registry=registry,
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def count(self, method: str, code: str) -> None:
        self._calls.labels(method, code).inc()

    @contextmanager
    def observing(self, method: str) -> Iterator[None]:
        """Count and time a call. Whatever it raises comes out as an error fit for its caller."""
        start = time.perf_counter()
        try:
            yield
        except asyncio.CancelledError:
            self.count(method, "CANCELLED")
            raise
        except Exception as error:
            refusal: errors.TopicTreeError = for_caller(error)
            self.count(method, refusal.code)
            raise refusal from None
        else:
            self.count(method, "OK")
        finally:
            self._seconds.labels(method).observe(time.perf_counter() - start)

    def collect(self) -> Iterator[Metric]:
        serving = self._engine.health().serving
        yield GaugeMetricFamily("topictree_healthy", "1 while writes work", serving)
        waiting = GaugeMetricFamily(
            "topictree_lane_bytes", "Requests that are waiting or running", labels=["lane"]
        )
        for lane in self._lanes:
            waiting.add_metric([lane.name], lane.queued_bytes)
        yield waiting
        collections = self._engine.figures()
        for name, meaning in _FIGURES.items():
            family = GaugeMetricFamily(f"topictree_{name}", meaning, labels=["collection"])
            for figures in collections:
                if (value := getattr(figures, name)) is not None:
                    family.add_metric([figures.collection], value)
            yield family
