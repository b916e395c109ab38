"""Idle collections have no threads and no polling of their own, and are still looked after."""

import threading
import time
from contextlib import closing

import pytest

from tests.engine.harness import log_head, refused
from tests.support.redis import RedisServer
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree.engine.replication import registry
from topictree.engine.replication.collection import Collection
from topictree.engine.replication.keeper import Keeper

NAMES = [f"customer-{number:02}" for number in range(12)]


@pytest.fixture
def unvisited(monkeypatch):
    """So that only heartbeats and the collections' own times can give them a turn."""
    monkeypatch.setattr(registry, "_VISIT_SECONDS", 3600)


def fill(node, names=NAMES):
    for name in names:
        node.learn(2, collection=name)


def figures(node, field):
    """Unlike a call, this wakes no collection."""
    return {it.collection: getattr(it, field) for it in node.engine.figures()}


def resting(node):
    writers = (it.role.writer for it in node.engine._registry.loaded())
    return all(writer.resting for writer in writers if writer)


def test_threads_and_commands_do_not_grow_with_idle_collections(tmp_path, open_node):
    def commands_per_second():
        before, start = redis.command_count(), time.monotonic()
        time.sleep(1)
        return (redis.command_count() - before) / (time.monotonic() - start)

    with RedisServer(tmp_path) as redis:
        threads = set(threading.enumerate())
        nodes = [open_node(redis.url, address=address) for address in ("a:1", "b:1")]
        fill(nodes[0])
        eventually(lambda: figures(nodes[1], "documents") == dict.fromkeys(NAMES, 2))
        eventually(lambda: len(set(threading.enumerate()) - threads) < 2 * len(NAMES))
        eventually(lambda: commands_per_second() < 80, seconds=20)
        for node in nodes:
            node.close()


def test_a_lapsed_lease_stays_with_its_holder_until_its_heartbeat_stops(
    redis_url, open_node, unvisited
):
    writer, follower = (open_node(redis_url, address=address) for address in ("a:1", "b:1"))
    names = NAMES[:3]
    fill(writer, names)
    eventually(lambda: log_head(redis_url, names[-1]).writer is None)
    late = open_node(redis_url, address="c:1")
    for node in follower, late:
        with refused("NOT_WRITER") as caught:
            node.learn(1, collection=names[0])
        assert caught.value.writer_address == "a:1"
    late.close()

    writer.learn(5, collection=names[1])
    eventually(lambda: figures(follower, "documents")[names[1]] == 5)
    writer.delete_collection(collection=names.pop())
    eventually(lambda: sorted(figures(follower, "documents")) == names)
    assert not any(figures(follower, "writer").values())

    writer.engine._registry._closed.set()  # It falls silent, and releases nothing.
    eventually(lambda: all(figures(follower, "writer").values()))
    with refused("NOT_WRITER"):
        writer.learn(9, collection=names[0])


def test_retention_and_snapshots_come_unasked(start, unvisited):
    node = start(address="a:1", snapshot_interval=1.5).create(retain_seconds=2)
    node.learn(3)
    node.learn(3, collection="kept")
    eventually(lambda: figures(node, "documents") == {"default": 0, "kept": 3})
    eventually(lambda: figures(node, "snapshot_bytes")["kept"])


def test_heartbeats_tell_of_a_store_that_was_emptied(tmp_path, open_node, unvisited):
    with RedisServer(tmp_path) as redis:
        node = open_node(redis.url, address="a:1")
        fill(node, NAMES[:3])
        eventually(lambda: resting(node))
        time.sleep(0.3)  # For their last turns.
        redis.client.flushall()
        eventually(lambda: sum("vanished" in it for it in node.engine.health().problems) == 3)
        node.close()


def test_calls_are_answered_while_another_collection_loads(sqlite_url, open_node, monkeypatch):
    first = open_node(sqlite_url)
    fill(first, NAMES[:3])
    first.close()
    load, go = Collection.__init__, threading.Event()

    def slow_load(self, home, stored, *rest):
        assert stored.name != NAMES[0] or go.wait(60)
        load(self, home, stored, *rest)

    monkeypatch.setattr(Collection, "__init__", slow_load)
    node = open_node(sqlite_url, address="a:1")
    try:
        node.learn(planted_documents(1, prefix="more"), collection=NAMES[2])
        assert figures(node, "documents") == {NAMES[2]: 3}
    finally:
        go.set()
    eventually(lambda: sorted(figures(node, "documents")) == NAMES[:3])


def test_a_long_turn_holds_up_no_other_and_a_call_during_it_gets_one_more():
    turns, go = [], threading.Event()

    def tend(name):
        turns.append(name)
        assert name != "slow" or go.wait(60)
        return 3600

    with closing(Keeper(tend)) as keeper:
        keeper.call("slow")
        eventually(lambda: turns)
        for name in "slow", "slow", "quick":
            keeper.call(name)
        eventually(lambda: turns == ["slow", "quick"])
        go.set()
        eventually(lambda: turns == ["slow", "quick", "slow"])
