"""Two servers on one Redis."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.text import planted_documents
from tests.support.waiting import eventually
from tests.support.wire import batch, metric, refusal, stub_for
from topictree import Client, v1


@pytest.fixture
def servers(start_server, redis_url):
    writer = start_server(redis_url)
    stub_for(writer).Ingest(batch(30, prefix="first"))
    return writer, start_server(redis_url)


@pytest.fixture
def clients(servers):
    with Client(servers[0].address) as writer, Client(servers[1].address) as follower:
        yield writer, follower


def assert_agreement(clients, document_count):
    revision = max(client.stats().revision for client in clients)
    one, other = (client.stats(min_revision=revision) for client in clients)
    assert (one.digest, one.document_count) == (other.digest, document_count)


def test_a_follower_serves_reads_and_passes_writes_on(servers, clients, tmp_path):
    writer, follower = clients
    written = writer.ingest(planted_documents(1, prefix="fresh"))[0]
    assert follower.get("fresh-0", min_revision=written.revision)[0].path

    requests = [batch(10, kind=v1.StreamIngestRequest, prefix=f"b{n}") for n in range(8)]
    answers = stub_for(servers[1]).StreamIngest(iter(requests))
    assert [answer.revision - written.revision for answer in answers] == list(range(10, 90, 10))
    assert follower.delete(["fresh-0"]) == [True]
    assert_agreement(clients, 110)

    absent = v1.SetLabelRequest(topic_id=10**6, label="nothing")
    assert refusal(stub_for(servers[1]).SetLabel, absent).code == "NOT_FOUND"
    follower.save_snapshot(tmp_path / "saved")
    follower.ingest(planted_documents(5, prefix="undone"))
    assert follower.load_snapshot(tmp_path / "saved", replace=True).dropped_count == 5
    assert_agreement(clients, 110)
    assert [metric(server, "topictree_writer") for server in servers] == [1, 0]
    eventually(lambda: metric(servers[1], "topictree_lag_entries") == 0)


def test_the_follower_takes_over_from_a_dead_writer(servers, clients):
    writer, follower = clients
    before = writer.stats()
    follower.stats(min_revision=before.revision)
    servers[0].kill()
    eventually(lambda: follower.stats().writer, seconds=10)
    assert follower.stats().digest == before.digest
    follower.ingest(planted_documents(30, prefix="second"))
    servers[0].start()
    writer.ingest(planted_documents(30, prefix="third"))
    assert not writer.stats().writer
    assert_agreement(clients, 90)


def test_servers_are_replaced_in_turn_under_a_stream_of_writes(servers, clients):
    enough, sent = threading.Event(), []

    def endless():
        while not enough.is_set():
            sent.append(f"streamed-{len(sent)}")
            yield {"id": sent[-1], "text": "orbit comet"}

    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(clients[1].ingest, endless())
        try:
            for server, other in zip(servers, reversed(clients), strict=True):
                held = other.stats().document_count
                eventually(lambda: other.stats().document_count > held)  # noqa: B023
                assert server.stop() == 0
                eventually(lambda: other.stats().writer)  # noqa: B023
                server.start()
        finally:
            enough.set()
    assert [(one.id, one.status) for one in results.result()] == [(one, "added") for one in sent]
    assert_agreement(clients, 30 + len(sent))


def test_a_paused_writer_that_wakes_writes_nothing_of_its_own(servers, clients):
    writer, follower = clients
    stub = stub_for(servers[0])
    stub.GetTree(v1.GetTreeRequest())
    servers[0].pause()
    stale = stub.Ingest.future(batch(10, prefix="stale"))
    follower.ingest(planted_documents(30, prefix="second"))
    # The sleeper is left behind the trim too, so it must catch up from a snapshot.
    follower.purge()
    servers[0].resume()
    stale.code()
    eventually(lambda: refusal(stub.Ingest, batch(10, prefix="stale")) is None)
    assert (writer.stats().writer, follower.stats().writer) == (False, True)
    assert_agreement(clients, 70)
    assert [one.id for one in follower.documents()][-10:] == [f"stale-{n}" for n in range(10)]
