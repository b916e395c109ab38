"""What Prometheus sees of a consumer."""

import math
from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from topictree.errors import TopicTreeError
from topictree.queues.router import Router


class Metrics(Collector):
    """The queue is asked at each scrape, so the lag is right while the router is held up too."""

    def __init__(self, router: Router) -> None:
        self._router = router

    def collect(self) -> Iterator[Metric]:
        router = self._router
        try:
            lag = router.queue.lag()
        except TopicTreeError:
            lag = None
        yield GaugeMetricFamily(
            "topictree_consume_lag_messages",
            "Messages that the whole group has not committed; NaN if the queue cannot tell",
            math.nan if lag is None else lag,
        )
        yield GaugeMetricFamily(
            "topictree_consume_delay_seconds",
            "How old the latest message was when it was committed",
            router.delay_seconds,
        )
        counts = {
            "routed": "Messages routed",
            "aside": "Messages set aside",
            "retries": "Failures waited out: the queue's, and the server's past --timeout",
        }
        for name, meaning in counts.items():
            yield CounterMetricFamily(f"topictree_consume_{name}", meaning, router.tally[name])
