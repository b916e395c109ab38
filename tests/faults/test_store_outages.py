"""While the store fails, writes say so, reads go on and health is true. Then all is as before."""

import resource
from contextlib import contextmanager

import grpc
import pytest

from tests.support.redis import RedisServer
from tests.support.relay import Relay
from tests.support.server import ServerProcess
from tests.support.waiting import eventually
from tests.support.wire import batch, fetch, refusal, stub_for
from topictree import Client, v1


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), requirepass="sesame") as one:
        yield one


@pytest.fixture(scope="module")
def relay(redis):
    with Relay(redis.port) as one:
        yield one


@pytest.fixture(scope="module")
def server(redis, relay):
    url = f"redis://:sesame@127.0.0.1:{relay.port}?timeout=0.7"
    with ServerProcess(redis.folder, url) as one:
        yield one
        assert "sesame" not in one.log


def write(server, request):
    """Repeat a write until it is acknowledged."""
    stub = stub_for(server)
    return eventually(lambda: stub.Ingest(request), ignoring=grpc.RpcError)


def digest_of(server, collection):
    with Client(server.address, collection=collection) as client:
        return client.stats().digest


def wait_until_healthy(server):
    """On both ports: gRPC's health, and the log with it, follow a moment after HTTP's."""
    with Client(server.address) as client:
        eventually(lambda: fetch(server, "/healthz")[0] == 200 and client.health())


def ride_out(server, outage, name, reason="STORE_UNAVAILABLE"):
    stub = stub_for(server)
    before, during = (batch(40, collection=name, prefix=when) for when in ("before", "during"))
    write(server, before)
    wait_until_healthy(server)
    logged = len(server.log)
    with outage, Client(server.address, collection=name) as client:
        error = refusal(stub.Ingest, during)
        assert (error.code, error.reason) == ("UNAVAILABLE", reason)
        assert "sesame" not in error.message
        assert client.get("before-0")[0].path
        assert client.classify("orbit comet")[0].path
        assert name in [one.name for one in client.collections()]
        eventually(lambda: not client.health())
        assert (fetch(server, "/healthz")[0], fetch(server, "/readyz")[0]) == (503, 200)
        eventually(lambda: "writes are failing" in server.log[logged:])
    wait_until_healthy(server)
    assert {result.status for result in write(server, during).results} == {v1.INGEST_STATUS_ADDED}
    for request in before, during:
        request.collection = f"{name}-calm"
        write(server, request)
    assert digest_of(server, name) == digest_of(server, f"{name}-calm")


@contextmanager
def between(begin, end):
    begin()
    try:
        yield
    finally:
        end()


def test_redis_restarted(server, redis):
    ride_out(server, between(redis.kill, redis.start), "restarted")


def test_redis_paused(server, redis):
    ride_out(server, between(redis.pause, redis.resume), "paused")


def test_redis_cut_off(server, relay):
    ride_out(server, between(relay.cut, relay.mend), "cut-off")


def test_redis_full(server, redis):
    def limit(size):
        return lambda: redis.client.config_set("maxmemory", size)

    ride_out(server, between(limit(1), limit(0)), "full", "STORE_FULL")
    with between(limit(1), limit(0)), Client(server.address, collection="full") as client:
        client.delete_collection()  # The way to make room must stay open.
    assert not redis.client.keys("*{full}*")


def test_a_write_that_landed_unheard_is_applied_once(server, relay):
    before = write(server, batch(1, collection="unheard")).revision
    request = batch(10, collection="unheard", prefix="landed")
    relay.lose_answer_to = b"landed-0"
    assert refusal(stub_for(server).Ingest, request).retryable
    assert relay.lose_answer_to is None
    answer = write(server, request)
    assert answer.revision == before + 10
    assert {result.status for result in answer.results} == {v1.INGEST_STATUS_ADDED}
    digest = digest_of(server, "unheard")
    server.kill()
    server.start()
    assert digest_of(server, "unheard") == digest


def test_sqlite_cannot_grow(start_server, sqlite_url):
    """A limit on the size of files stands for a full disk, which only root could arrange."""
    server = start_server(sqlite_url)

    def limit(size):
        sizes = size, resource.RLIM_INFINITY
        return lambda: resource.prlimit(server.pid, resource.RLIMIT_FSIZE, sizes)

    ride_out(server, between(limit(20_000), limit(resource.RLIM_INFINITY)), "full")
