"""A store that has lost what it acknowledged is noticed, and never silently continued."""

from pathlib import Path

import pytest

from tests.support.redis import RedisServer
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from tests.support.wire import batch, refusal, stub_for
from topictree import Client
from topictree.errors import DataLossError


@pytest.fixture
def redis(tmp_path):
    """It comes back from a crash with whatever it last saved."""
    with RedisServer(tmp_path, appendonly="no") as one:
        one.url += "?accept_loss=1"
        yield one


@pytest.mark.parametrize("saved", [True, False], ids=["gone backwards", "emptied"])
def test_writes_stop_until_the_loss_is_accepted(redis, start_server, saved):
    server = start_server(redis.url)
    documents = planted_documents(90)
    with Client(server.address) as client:
        client.ingest(documents[:30])
        if saved:
            redis.client.save()
        client.ingest(documents[30:60])
        digest = client.stats().digest
        redis.kill()
        redis.start()

        eventually(lambda: "accept" in client.stats().problem)
        eventually(lambda: not client.health())
        with pytest.raises(DataLossError):
            client.ingest(documents[60:])
        assert client.stats().digest == digest

        assert client.accept_data_loss() == 60
        eventually(client.health)
        client.ingest(documents[60:])
        after = client.stats()
        server.kill()
        server.start()
        assert (client.stats().document_count, client.stats().digest) == (90, after.digest)


def test_a_deleted_sqlite_file_stops_writes_and_its_collections_can_be_rescued(
    start_server, sqlite_url, tmp_path
):
    server = start_server(sqlite_url)
    with Client(server.address) as client:
        client.ingest(planted_documents(30))
        digest = client.stats().digest
        Path(sqlite_url).unlink()
        assert refusal(stub_for(server).Ingest, batch(1, prefix="late")).code == "UNAVAILABLE"
        eventually(lambda: "deleted or replaced" in client.stats().problem)
        eventually(lambda: not client.health())
        client.save_snapshot(tmp_path / "rescued")
        server.stop()
        server.start()
        assert client.load_snapshot(tmp_path / "rescued").document_count == 30
        assert client.stats().digest == digest


def test_a_damaged_snapshot_is_named_and_the_one_before_is_used(redis, start_server):
    server = start_server(redis.url)
    with Client(server.address) as client:
        for prefix in "abc":
            client.ingest(planted_documents(30, prefix=prefix))
            newest = client.create_snapshot().snapshot_id
        digest = client.stats().digest
        server.kill()
        chunks = "topictree:{default}:chunks"
        whole = redis.client.hget(chunks, f"0:{newest}")
        redis.client.hset(chunks, f"0:{newest}", whole[: len(whole) // 2])
        server.start()
        assert client.stats().digest == digest
        assert newest in server.log
