"""A release's clients on the present server, and the present server after a release's."""

import pytest

from tests.upgrade.writing import EARLY, LATE
from topictree import Client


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


def test_after_the_old_server_is_stopped_no_document_has_moved(serve):
    old = serve(old=True)
    named = start_learning(old.client)
    old.client.ingest(LATE[:100])
    last = places(old.client)
    assert old.stop() == 0
    new = serve(old=False).client
    assert places(new) == last
    assert new.topic(named).topic.label == "mine"
    new.ingest(LATE[100:])
    assert ids(new) == [it["id"] for it in EARLY + LATE]
    assert serve(old=False).client.stats().digest == new.stats().digest


def test_after_the_old_server_is_killed_the_first_answer_has_every_document(serve):
    old = serve(old=True)
    old.client.ingest(EARLY)
    old.client.create_snapshot()
    named = start_learning(old.client)
    revision = old.client.ingest(LATE)[-1].revision
    old.kill()
    new = serve(old=False).client  # While the old lease lasts.
    assert new.stats().revision >= revision
    assert ids(new) == [it["id"] for it in EARLY + LATE]
    assert new.topic(named).topic.label == "mine"
    assert named in [step.topic_id for step in new.get("early-0")[0].path]
