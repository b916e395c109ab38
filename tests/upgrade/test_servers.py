"""The release's clients and servers beside the present ones."""

import pytest

from tests.support.waiting import eventually
from tests.upgrade.writing import EARLY, LATE
from topictree import Client, TopicTreeError


@pytest.fixture
def serve(start_server, store_url, release):
    """serve(old) gives a server on this test's store, with a `client`."""
    servers = []

    def serve(old):
        environment = release.environment if old else None
        servers.append(server := start_server(store_url, "--http", "off", environment=environment))
        server.client = Client(server.address)
        return server

    yield serve
    for server in servers:
        server.client.close()


def ids(client):
    return [document.id for document in client.documents()]


def places(client):
    return [(document.id, document.topic_id) for document in client.documents()]


def start_learning(client):
    """Gives the id of the leaf that it names."""
    client.ingest(EARLY)
    return client.label_topic(client.get("early-0")[0].topic_id, "mine")


def test_the_released_clients_work_with_the_present_server(
    release, start_server, sqlite_url, tmp_path
):
    release.run("-m", "tests.upgrade.calling", start_server(sqlite_url).address, tmp_path)


def test_a_rolling_upgrade_loses_no_write_and_moves_no_document(serve):
    writer = serve(old=True)
    named = start_learning(writer.client)
    writer.client.create_snapshot()
    new = serve(old=False)

    new.client.ingest(LATE[:50])  # Passed on to the old writer.
    revision = writer.client.create_snapshot().revision
    assert not new.client.stats(min_revision=revision).writer
    assert places(new.client) == places(writer.client)
    assert "digest differs" not in "".join(new.client.stats().warnings)

    writer.client.ingest(LATE[50:100])
    last = places(writer.client)
    assert writer.stop() == 0
    eventually(lambda: new.client.stats().writer)
    assert places(new.client) == last
    assert new.client.topic(named).topic.label == "mine"
    new.client.ingest(LATE[100:])
    assert ids(new.client) == [it["id"] for it in EARLY + LATE]
    new.client.create_snapshot()
    assert serve(old=False).client.stats().digest == new.client.stats().digest


def test_after_the_old_writer_is_killed_the_new_server_keeps_documents_and_names(serve):
    writer = serve(old=True)
    writer.client.ingest(EARLY)
    writer.client.create_snapshot()
    new = serve(old=False)
    named = start_learning(writer.client)
    revision = writer.client.ingest(LATE)[-1].revision
    writer.kill()
    eventually(lambda: new.client.stats().writer)
    assert new.client.stats().revision >= revision
    assert ids(new.client) == [it["id"] for it in EARLY + LATE]
    assert new.client.get("early-0")[0].label == new.client.topic(named).topic.label == "mine"


def test_an_old_follower_passes_writes_on_and_never_applies_what_it_cannot_read(serve):
    writer = serve(old=True)
    start_learning(writer.client)
    old, new = serve(old=True), serve(old=False)
    revision = writer.client.stats().revision
    before = old.client.stats(min_revision=revision)
    old.pause()  # So that the lease goes to the new server.
    writer.stop()
    eventually(lambda: new.client.stats().writer)
    new.client.ingest(LATE[:50])
    old.resume()

    eventually(lambda: "newer topictree" in old.client.stats().problem)
    eventually(lambda: not old.client.health())
    assert {it.status for it in old.client.ingest(LATE[50:])} == {"added"}
    for _ in range(2):  # The second trims the log that the old server had got to.
        new.client.create_snapshot()
    assert (old.client.stats().revision, old.client.stats().digest) == (revision, before.digest)

    last = new.client.stats()
    new.kill()
    with pytest.raises(TopicTreeError) as caught:
        old.client.ingest([{"id": "refused", "text": "ale"}])
    assert caught.value.reason == "NEWER_FORMAT"
    new.start()
    eventually(lambda: new.client.stats().writer)
    assert new.client.stats().digest == last.digest
    assert ids(new.client) == [it["id"] for it in EARLY + LATE]
