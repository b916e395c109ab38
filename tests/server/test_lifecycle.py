"""Starting and stopping."""

import itertools
import subprocess
import sys

import grpc
import pytest
from click.testing import CliRunner

from tests.support.redis import RedisServer
from tests.support.wire import batch, stub_for
from topictree import v1
from topictree.cli.serve import serve
from topictree.errors import InvalidArgumentError
from topictree.server import Address, ServerConfig, Tokens


def test_sigterm_drains_the_streams_and_ends_with_a_snapshot(start_server, store_url):
    server = start_server(store_url)
    stub = stub_for(server)
    endless = (batch(50, kind=v1.StreamIngestRequest, prefix=str(n)) for n in itertools.count())
    answers = stub.StreamIngest(endless)
    acknowledged = len(next(answers).results)
    watch = stub.Watch(v1.WatchRequest())
    next(watch)
    server.terminate()
    with pytest.raises(grpc.RpcError, match="shutting down"):
        for answer in answers:
            acknowledged += len(answer.results)
    with pytest.raises(grpc.RpcError, match="shutting down"):
        list(watch)
    assert server.wait() == 0
    assert {record["level"] for record in server.records} == {"info"}

    server.start()
    stub = stub_for(server)
    held = stub.GetCollection(v1.GetCollectionRequest()).collection.statistics
    assert held.document_count >= acknowledged
    assert stub.ListSnapshots(v1.ListSnapshotsRequest()).snapshots[0].revision == held.revision


def refusal_to_start(folder, *options):
    port = [] if "--listen" in options else ["--listen", "127.0.0.1:0"]
    command = [sys.executable, "-m", "topictree", "serve", *port, *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_port_that_is_taken_is_not_shared(shared_server, tmp_path):
    assert "another --listen" in refusal_to_start(tmp_path, "--listen", shared_server.address)
    assert "another --http" in refusal_to_start(tmp_path, "--http", shared_server.http_address)
    assert not list(tmp_path.iterdir())


def test_a_redis_that_evicts_is_refused_and_its_password_is_not_shown(tmp_path):
    with RedisServer(tmp_path, requirepass="sesame", maxmemory_policy="allkeys-lru") as redis:
        told = refusal_to_start(tmp_path, "--store", f"redis://:sesame@127.0.0.1:{redis.port}")
    assert "noeviction" in told
    assert "sesame" not in told


@pytest.mark.parametrize(
    ("grpc_host", "http_host"), [("0.0.0.0", "127.0.0.1"), ("localhost", "::"), ("::", "::1")]
)
def test_going_beyond_loopback_needs_a_guard_or_consent(grpc_host, http_host):
    def check(tokens="", insecure=False):
        places = Address(grpc_host, 0), Address(http_host, 0)
        ServerConfig("unused", *places, None, Tokens(tokens), None, insecure).check()

    with pytest.raises(InvalidArgumentError, match="--insecure"):
        check()
    check(tokens="read:secret")
    check(insecure=True)


@pytest.mark.parametrize(
    ("options", "environment", "advice"),
    [
        (["--limit", "colections=3"], {}, "collections"),
        (["--limit", "collections=0"], {}, "above 0"),
        (["--listen", "7411"], {}, "HOST:PORT"),
        (["--tls-client-ca", __file__], {}, "--tls-key"),
        ([], {"TOPICTREE_TOKENS": ""}, "no tokens"),
        ([], {"TOPICTREE_TOKENS": "read:fine sesame"}, "token 2 must be"),
    ],
)
def test_a_bad_option_is_explained(monkeypatch, options, environment, advice):
    monkeypatch.setattr("topictree.server.serve", lambda *_: pytest.fail("it went on to serve"))
    result = CliRunner().invoke(serve, options, env=environment)
    told = result.output + str(result.exception)
    assert advice in told
    assert "sesame" not in told
