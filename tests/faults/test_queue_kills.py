"""`consume` on Redis Streams, with kills of itself, the server and the queue."""

from tests.support.queues import Consumer, RedisQueue, bear_kills
from tests.support.text import planted_documents


def test_kills_lose_nothing_and_nothing_is_learned_twice(tmp_path, start_server, sqlite_url):
    with RedisQueue(tmp_path / "redis") as queue:
        queue.options = "--claim-after", "1"
        bear_kills(tmp_path, queue, start_server(sqlite_url))


def test_a_stop_finishes_what_is_in_hand(tmp_path, start_server, sqlite_url):
    server = start_server(sqlite_url)
    messages = [{"text": it["text"]} for it in planted_documents(3000, length=5)]
    with (
        RedisQueue(tmp_path / "redis") as queue,
        Consumer(tmp_path / "log", queue, server.address) as consumer,
    ):
        server.pause()
        queue.put(messages)
        queue.wait_until_taken()
        consumer.terminate()
        server.resume()
        assert consumer.wait() == 0
        assert 0 < len(queue.routes()) < len(messages)
        assert f"{len(queue.routes()):,} messages routed" in consumer.log
        assert not queue.client.xpending("tickets", "topictree")["pending"]
