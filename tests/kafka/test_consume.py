"""`consume` on librdkafka's mock cluster, which speaks Kafka's protocol on real sockets.

A group takes seconds to form, so `make kafka-test` runs these, and `make test` does not.
"""

import ctypes
import json
import subprocess
import sys
import time

import confluent_kafka
import pytest
from confluent_kafka import Producer, TopicPartition, cimpl

from tests.support.queues import Consumer, bear_kills
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client

BROKERS, PARTITIONS = (1, 2, 3), range(4)
UNKNOWN_TOPIC = 3


class MockKafka:
    """The Python package does not wrap the functions that take brokers down, so ctypes does."""

    def __init__(self, folder):
        self._library = library = ctypes.CDLL(cimpl.__file__)
        library.rd_kafka_new.restype = library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
        library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
        owner = ctypes.c_void_p(library.rd_kafka_new(0, None, None, 0))
        self._cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(owner, len(BROKERS)))
        for topic in b"tickets", b"routed", b"tickets.aside":
            self.control("topic_create", topic, len(PARTITIONS), len(BROKERS))
        brokers = self.control("cluster_bootstraps").decode()
        self._config = {"bootstrap.servers": brokers, "log_level": 0}
        self.url = f"kafka://{brokers}"
        settings = "# A dead member is soon missed.\nsession.timeout.ms = 6000\n"
        (folder / "kafka.conf").write_text(f"{settings}heartbeat.interval.ms=500\n")
        self.options = "--kafka-config", folder / "kafka.conf"

    def control(self, function, *arguments):
        return getattr(self._library, f"rd_kafka_mock_{function}")(self._cluster, *arguments)

    def kill(self):
        for broker in BROKERS:
            self.control("broker_set_down", broker)

    def start(self):
        for broker in BROKERS:
            self.control("broker_set_up", broker)

    def put(self, messages):
        producer = Producer(self._config | {"message.max.bytes": 5_000_000})
        for number, it in enumerate(messages):
            value = json.dumps(it) if isinstance(it, dict) else it
            producer.produce("tickets", value, partition=number % len(PARTITIONS))
        assert not producer.flush(30)

    def read(self, topic):
        config = {"group.id": "test", "enable.partition.eof": True, "enable.auto.commit": False}
        reader = confluent_kafka.Consumer(self._config | config | {"fetch.wait.max.ms": 10})
        reader.assign([TopicPartition(topic, it, 0) for it in PARTITIONS])
        found, ended = [], set()
        while len(ended) < len(PARTITIONS):
            message = reader.poll(30)
            ended.add(message.partition()) if message.error() else found.append(message)
        reader.close()
        return found

    def routes(self):
        return [json.loads(it.value()) for it in self.read("routed")]

    def wait_until_taken(self):
        time.sleep(1.5)  # A broker does not know what has been fetched.

    def wait_for_outage(self, consumer):
        eventually(lambda: "Kafka:" in consumer.log)
        time.sleep(3)


@pytest.fixture
def kafka(tmp_path):
    cluster = MockKafka(tmp_path)
    yield cluster
    cluster.control("cluster_destroy")


def consume_once(kafka, store, *options):
    words = [kafka.url, "--from", "tickets", "--to", "routed", "--store", store, *kafka.options]
    command = [sys.executable, "-m", "topictree", "consume", "--once", "--json", *words, *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_kills_lose_nothing_and_nothing_is_learned_twice(tmp_path, kafka, start_server, sqlite_url):
    bear_kills(tmp_path, kafka, start_server(sqlite_url))


def test_bad_messages_go_aside_and_a_second_run_finds_nothing(kafka, sqlite_url):
    large = json.dumps({"text": "word " * 300_000})
    kafka.put([{"text": "a parcel"}, b"\x00\x01 avro", None, b"[1]", large, {"text": "a parcel"}])
    assert json.loads(consume_once(kafka, sqlite_url).stdout) == {"routed": 2, "aside": 4}
    assert len({it["id"] for it in kafka.routes()}) == 2
    aside = {
        dict(it.headers())["topictree_cause"].decode()[:18]: it.value() or b""
        for it in kafka.read("tickets.aside")
    }
    assert aside == {
        "not valid JSON: ex": b"\x00\x01 avro",
        "the message is emp": b"",
        "the row is not a J": b"[1]",
        "a document can hav": b"",
    }
    assert json.loads(consume_once(kafka, sqlite_url).stdout) == {"routed": 0, "aside": 0}


def test_nothing_is_committed_that_the_brokers_would_not_take(kafka, sqlite_url):
    kafka.put([{"text": "a parcel"}])
    produce, not_allowed = 0, 29
    kafka.control("push_request_errors", produce, ctypes.c_size_t(1), not_allowed)
    failed = consume_once(kafka, sqlite_url)
    assert failed.returncode == 1 and "authorization failed" in failed.stderr
    assert json.loads(consume_once(kafka, sqlite_url).stdout)["routed"] == 1


def test_consumers_share_a_group_and_one_leaves(tmp_path, kafka, start_server, sqlite_url):
    server = start_server(sqlite_url)
    messages = ({"text": it["text"]} for it in planted_documents(5000, length=10))
    with (
        Consumer(tmp_path / "a", kafka, server.address) as a,
        Consumer(tmp_path / "b", kafka, server.address) as b,
        Client(server.address) as client,
    ):

        def both_have_worked():
            kafka.put(next(messages) for _ in PARTITIONS)
            time.sleep(0.2)
            return a.metric("routed_total") and b.metric("routed_total")

        eventually(both_have_worked)
        assert a.stop() == 0
        kafka.put(next(messages) for _ in PARTITIONS)
        eventually(lambda: b.metric("lag_messages") == 0)
        routed = {it["id"] for it in kafka.routes()}
        assert len(routed) == len(kafka.read("tickets")) == client.stats().document_count


def test_it_stops_while_the_brokers_are_down(tmp_path, kafka, start_server, sqlite_url):
    server = start_server(sqlite_url)
    kafka.options = ()  # With sessions of the usual length.
    with Consumer(tmp_path / "log", kafka, server.address) as consumer:
        kafka.put([{"text": "a parcel"}])
        eventually(lambda: consumer.metric("routed_total"))
        server.pause()
        kafka.put([{"text": "a refund"}])
        kafka.wait_until_taken()
        kafka.kill()
        server.resume()
        kafka.wait_for_outage(consumer)
        assert consumer.stop() == 1
        assert "Stopped before 1 message" in consumer.log and consumer.log.count("Kafka:") < 5


@pytest.mark.parametrize("in_hand", [False, True])
def test_once_gives_up_on_brokers_that_stay_down(
    tmp_path, kafka, start_server, sqlite_url, in_hand
):
    server = start_server(sqlite_url)
    kafka.put([{"text": "a parcel"}])
    with Consumer(tmp_path / "log", kafka, server.address, "--once", "--timeout", "10") as consumer:
        if in_hand:
            server.pause()
            time.sleep(6)  # The group forms, and the message is taken.
        kafka.kill()
        server.resume()
        eventually(lambda: "Error: " in consumer.log)
        assert ("timed out" if in_hand else "neither a message nor its end") in consumer.log
    kafka.start()
    assert server.stop() == 0
    again = consume_once(kafka, sqlite_url)
    assert '"routed": 1' in again.stdout, again.stderr


def test_mistakes_are_told_at_the_start(kafka, sqlite_url, tmp_path):
    kafka.control("topic_set_error", b"absent", UNKNOWN_TOPIC)
    assert "the topic absent" in consume_once(kafka, sqlite_url, "--aside", "absent").stderr
    for line, told in {
        "enable.auto.offset.store=true": "sets enable.auto.offset.store itself",
        "no.such=1": "no.such",
        "hunter2": "line 1: write NAME=VALUE",
    }.items():
        (tmp_path / "kafka.conf").write_text(line)
        error = consume_once(kafka, sqlite_url).stderr
        assert told in error and "hunter2" not in error and "Traceback" not in error
