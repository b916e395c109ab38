"""What depends on the way to the engine: faults of the network, access, event loops and files."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import topictree
from tests.client.corpus import BREAD, DOCUMENTS, SKY
from tests.support.certificates import Certificates
from tests.support.relay import Relay
from tests.support.server import ServerProcess
from tests.support.waiting import free_port
from topictree import errors


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A server that wants TLS, a token and small batches, with the options that reach it."""
    folder = tmp_path_factory.mktemp("strict")
    files = Certificates(folder)
    with ServerProcess(
        *(folder, folder / "store.db", "--tls-cert", files.cert, "--tls-key", files.key),
        *("--tls-client-ca", files.ca, "--limit", "batch_documents=50"),
        environment={"TOPICTREE_TOKENS": f"write:{'w' * 20}\nread:{'r' * 20}"},
    ) as server:
        yield server, {"ca_cert": files.ca, "client_cert": files.cert, "client_key": files.key}


@pytest.fixture
def no_second_try(monkeypatch):
    monkeypatch.setattr("topictree.client.transport.FIRST_CONTACT_SECONDS", 0)


def test_tokens_and_certificates_are_presented(strict, connect):
    server, tls = strict
    assert connect(server.address, **tls, token="w" * 20).ingest(SKY)[0].error is None
    with pytest.raises(errors.PermissionDeniedError):
        connect(server.address, **tls, token="r" * 20).ingest(DOCUMENTS)
    with pytest.raises(errors.UnauthenticatedError):
        connect(server.address, **tls).tree()


def test_a_mistake_about_tls_or_the_port_is_named(strict, shared_server, no_second_try):
    server, tls = strict
    for address, options, cause in (
        (server.address, {"tls": True}, "trusted authority"),
        (server.address, {"ca_cert": tls["client_key"]}, "PEM file"),
        (shared_server.address, {"tls": True}, "does not use TLS"),
        (shared_server.http_address, {}, "HTTP port"),
    ):
        with pytest.raises(errors.UnavailableError, match=cause):
            topictree.Client(address, **options).tree()


def test_batches_shrink_to_the_servers_limit(strict, connect):
    server, tls = strict
    client = connect(server.address, **tls, token="w" * 20)
    ids = [document["id"] for document in DOCUMENTS[:300]]
    for answers in client.ingest(DOCUMENTS[:300]), client.classify(DOCUMENTS[:300]):
        assert [(one.id, one.error) for one in answers] == [(one, None) for one in ids]
    assert [(one.id, one.error) for one in client.get(ids)] == [(one, None) for one in ids]
    assert client.delete(ids) == [True] * 300


def test_a_server_that_never_answered_is_not_waited_for(connect, no_second_try):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(errors.UnavailableError, match=f"{address}: connection refused"):
        connect(address, timeout=3600).ingest(DOCUMENTS)


def test_a_restart_is_ridden_out_and_silence_meets_the_deadline(connect, start_server, sqlite_url):
    server = start_server(sqlite_url)
    client, hasty = connect(server.address), connect(server.address, timeout=0.2)
    documents = [{"id": str(n), "text": SKY if n < 1200 else BREAD} for n in range(1500)]
    results = client.ingest_stream(documents)
    answered = [next(results)]
    with closing(client.watch(0)) as watch:
        events = [next(watch)]

        server.pause()
        for call in hasty.tree, lambda: hasty.using("other").ingest(DOCUMENTS):
            with pytest.raises(errors.DeadlineExceededError):
                call()
        server.resume()
        server.stop()
        server.launch()

        answered += results
        while events[-1].revision <= 1200:
            events.append(next(watch))
    assert [(one.id, one.status) for one in answered] == [(it["id"], "added") for it in documents]
    assert client.stats().document_count == 1500
    with closing(client.watch(0)) as unbroken:
        assert [event[:5] for event in events] == [next(unbroken)[:5] for _ in events]


def test_a_connection_that_falls_silent_is_replaced(connect, shared_server, monkeypatch):
    monkeypatch.setattr("topictree.client.channel._QUIET_MS", 200)
    monkeypatch.setattr("topictree.client.channel._PING_TIMEOUT_MS", 500)
    with Relay(int(shared_server.address.rpartition(":")[2])) as relay:
        client = connect(f"127.0.0.1:{relay.port}", collection=f"silent-{relay.port}", timeout=30)
        client.ingest(SKY)
        time.sleep(0.3)  # Past the pings by which gRPC sizes its windows, which would find it too.
        relay.lose_answer_to = b"unheard"
        assert client.ingest({"id": "unheard", "text": BREAD})[0].error is None
        assert relay.connections > 1
        assert client.stats().document_count == 2


def test_the_server_puts_up_with_pings_through_a_quiet_call(shared_server, monkeypatch):
    monkeypatch.setattr("topictree.client.channel._QUIET_MS", 1100)

    with (
        Relay(int(shared_server.address.rpartition(":")[2])) as relay,
        topictree.Client(f"127.0.0.1:{relay.port}", collection="pinged") as client,
    ):
        results = client.ingest_stream({"id": number, "text": SKY} for number in range(300))
        next(results)
        time.sleep(5)  # By default, a gRPC server hangs up at the fourth ping.
        assert len(list(results)) == 299
        assert client.health()
        assert relay.connections == 1


def test_threads_share_a_client(shared_server):
    with topictree.Client(shared_server.address, collection="threads") as client:
        with ThreadPoolExecutor(3) as pool:
            parts = list(pool.map(client.ingest, (DOCUMENTS[start::3] for start in range(3))))
        assert [one.id for one in parts[1]] == [one["id"] for one in DOCUMENTS[1::3]]
        assert client.stats().document_count == len(DOCUMENTS)


def test_an_asynchronous_source_that_goes_quiet_gets_its_answers(shared_server):
    async def main():
        answered = asyncio.Event()

        async def source():
            yield SKY
            await answered.wait()
            yield BREAD

        async with topictree.AsyncClient(shared_server.address, collection="quiet") as client:
            async for result in client.ingest_stream(source()):
                answered.set()
                statuses.append(result.status)

    statuses = []
    asyncio.run(asyncio.wait_for(main(), 60))
    assert statuses == ["added", "added"]


def test_the_fault_of_an_asynchronous_source_reaches_the_caller(shared_server):
    async def source():
        yield SKY
        raise EOFError

    async def main():
        async with topictree.AsyncClient(shared_server.address, collection="faulty") as client:
            await client.ingest(source())

    with pytest.raises(EOFError):
        asyncio.run(main())
    with pytest.raises(TypeError, match="AsyncClient"):
        topictree.Client(shared_server.address).ingest(source())


def test_the_plain_client_works_inside_an_event_loop_as_in_a_notebook(shared_server):
    async def cell():
        with topictree.Client(shared_server.address, collection="notebook") as client:
            return client.ingest(DOCUMENTS[:300])

    assert len(asyncio.run(cell())) == 300


def test_a_script_that_never_closes_its_store_ends_cleanly_and_keeps_its_documents(sqlite_url):
    script = f"import topictree; client = topictree.open({sqlite_url!r}); client.ingest({SKY!r})"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert ended.returncode == 0 and b"Traceback" not in ended.stderr
    with topictree.open(sqlite_url) as client:
        assert [snapshot.document_count for snapshot in client.snapshots()][:1] == [1]
    with pytest.raises(ValueError, match="closed"):
        client.tree()


def test_an_address_is_not_a_url():
    with pytest.raises(errors.InvalidArgumentError, match="HOST:PORT"):
        topictree.Client("http://localhost:7411")


def test_a_forked_child_opens_its_own_stores_and_is_refused_its_parents(tmp_path, redis_url):
    script = [sys.executable, Path(__file__).with_name("forking.py"), tmp_path, redis_url]
    ended = subprocess.run(script, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr
