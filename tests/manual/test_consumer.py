"""Runs the guide's consumer of a queue, and kills it on both sides of the server's write."""

import re
import sys
from pathlib import Path

from tests.support.process import Process
from tests.support.redis import RedisServer
from tests.support.relay import Relay
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client

GUIDE = Path(__file__).parents[2] / "docs/guide.md"


class Consumer(Process):
    def __init__(self, folder, redis_url, address):
        super().__init__(folder / "routed.txt")
        [code] = re.findall(r"^```python consumer.py\n(.*?)^```", GUIDE.read_text(), re.M | re.S)
        self._code = code.replace("redis://localhost:6379", redis_url)
        self._code = self._code.replace("localhost:7411", address)

    def start(self):
        self.spawn([sys.executable, "-c", self._code])


def test_a_killed_consumer_loses_nothing_and_learns_nothing_twice(
    tmp_path, start_server, sqlite_url
):
    server = start_server(sqlite_url)
    texts = [document["text"] for document in planted_documents(300)]
    ids = []

    def publish(*messages):
        with queue.pipeline() as together:
            for message in messages:
                together.xadd("tickets", message)
            ids.extend(key.decode() for key in together.execute())

    def pending():
        consumer.require_running()
        return queue.xpending("tickets", "router")["pending"]

    def routed():
        consumer.require_running()
        lines = (tmp_path / "routed.txt").read_text().splitlines()
        return {tuple(line.split(maxsplit=1)) for line in lines if re.match(r"\d+-\d+ ", line)}

    with (
        RedisServer(tmp_path / "redis") as redis,
        Relay(int(server.address.rpartition(":")[2])) as relay,
        Client(server.address) as client,
    ):
        queue = redis.client
        queue.xgroup_create("tickets", "router", "0", mkstream=True)
        with Consumer(tmp_path, redis.url, f"127.0.0.1:{relay.port}") as consumer:
            publish(*({"text": text} for text in texts[:100]))
            eventually(lambda: len(routed()) == 100 and not pending())

            relay.cut()  # Taken from the queue, and never stored.
            publish(*({"text": text} for text in texts[100:200]))
            eventually(lambda: pending() == 100)
            consumer.kill()
            assert client.stats().document_count == 100

            relay.mend()  # Stored, and never acknowledged.
            relay.lose_answer_to = ids[100].encode()
            consumer.start()
            eventually(lambda: client.stats().document_count > 100)
            assert pending() == 100
            consumer.kill()

            publish(*({"text": text} for text in texts[200:]))
            consumer.start()
            eventually(lambda: len(routed()) == 300 and not pending())
            digest = client.stats().digest

            publish({"subject": "a message with no text"})
            eventually(lambda: len(routed()) == 301 and not pending())

            unbroken = client.using("unbroken")
            results = unbroken.ingest(
                {"id": key, "text": text} for key, text in zip(ids, texts, strict=False)
            )
            assert {(result.id, str(result.topic_id)) for result in results} < routed()
            assert unbroken.stats().digest == digest
