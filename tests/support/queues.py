"""A real `topictree consume`, a Redis for it, and the kills that every kind of queue must bear."""

import json
import math
import re
import sys
from http.client import HTTPConnection

from tests.support.process import Process
from tests.support.redis import RedisServer
from tests.support.relay import Relay
from tests.support.text import planted_documents
from tests.support.waiting import eventually, free_port
from topictree import Client


class Consumer(Process):
    """It routes `tickets` to `routed`."""

    def __init__(self, log_path, queue, address, *options):
        super().__init__(log_path)
        self._port = free_port()
        self._words = [queue.url, "--from", "tickets", "--to", "routed", "--server", address]
        self._words += ["--metrics", f"127.0.0.1:{self._port}", *queue.options, *options]

    def start(self):
        self.spawn([sys.executable, "-m", "topictree", "consume", *self._words])
        eventually(lambda: self.require_running() or "Routing" in self.log)

    def metric(self, name):
        self.require_running()
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", "/metrics")
        page = connection.getresponse().read().decode()
        connection.close()
        return float(re.search(rf"^topictree_consume_{name} (\S+)", page, re.MULTILINE)[1])


class RedisQueue(RedisServer):
    options = ()

    def put(self, messages):
        with self.client.pipeline() as together:
            for message in messages:
                together.xadd("tickets", message)
            together.execute()

    def routes(self):
        return [
            {"id": it[b"id"].decode(), "path": json.loads(it[b"path"])}
            for _, it in self.client.xrange("routed")
        ]

    def wait_until_taken(self):
        eventually(lambda: self.client.xpending("tickets", "topictree")["pending"])

    def wait_for_outage(self, consumer):
        eventually(lambda: math.isnan(consumer.metric("lag_messages")))
        eventually(lambda: "Trying again: cannot use the Redis" in consumer.log)


def bear_kills(folder, queue, server):
    """Every message is learned once, and routed at least once, always the same way."""
    documents = [{"id": it["id"], "text": it["text"]} for it in planted_documents(1000)]
    parts = iter([documents[at : at + 100] for at in range(0, 500, 100)] + [documents[500:]])

    def finish(consumer, count):
        eventually(lambda: len({it["id"] for it in queue.routes()}) == count)
        eventually(lambda: consumer.metric("lag_messages") == 0)

    with Relay(int(server.address.rpartition(":")[2])) as relay, Client(server.address) as client:
        address = f"127.0.0.1:{relay.port}"
        with Consumer(folder / "first.log", queue, address, "--name", "first") as first:
            queue.put(next(parts))
            finish(first, 100)

            relay.cut()  # The consumer dies with messages that were never stored.
            queue.put(next(parts))
            queue.wait_until_taken()
            assert first.metric("lag_messages") == 100
            first.kill()
            assert client.stats().document_count == 100
            relay.mend()

            relay.lose_answer_to = documents[100]["text"].encode()  # Then with stored ones.
            first.start()
            eventually(lambda: client.stats().document_count > 100)
            first.kill()
            assert len({it["id"] for it in queue.routes()}) < 200

        options = "--name", "second", "--timeout", "3"
        with Consumer(folder / "second.log", queue, address, *options) as second:
            finish(second, 200)  # Another takes its messages over.

            relay.lose_answer_to = documents[200]["text"].encode()  # The server dies unheard.
            queue.put(next(parts))
            eventually(lambda: client.stats().document_count > 200)
            server.kill()
            queue.put(next(parts))
            eventually(lambda: second.metric("retries_total"))
            assert second.metric("lag_messages") >= 100
            server.start()
            finish(second, 400)

            server.pause()  # The queue dies between the taking and the writing.
            queue.put(next(parts))
            queue.wait_until_taken()
            queue.kill()
            server.resume()
            queue.wait_for_outage(second)
            queue.start()
            finish(second, 500)

            queue.put(next(parts))
            finish(second, 1000)
            assert second.stop() == 0

        # The revision rises each time that a document is learned.
        assert client.stats().document_count == client.stats().revision == 1000
        again = client.ingest(documents)
        assert {it.status for it in again} == {"updated"}  # They lose the queue's times.
        arrivals = {it.id: [step.topic_id for step in it.path] for it in again}
        assert all(it["path"] == arrivals[it["id"]] for it in queue.routes())
        assert len({it[-1] for it in arrivals.values()}) > 3
