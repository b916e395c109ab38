"""Run by the release: calls every method of its clients on a server, and checks the answers.

python -m tests.upgrade.calling ADDRESS FOLDER
"""

import asyncio
import sys
from pathlib import Path

import pytest

from tests.upgrade.writing import EARLY, LATE
from topictree import AsyncClient, Client, errors

COMET = "A comet and a planet in orbit, seen through the telescope"


def learn_and_ask(client):
    assert client.health()
    created = client.create_collection(stop_words=["today"], themes_by_source=True, max_leaves=20)
    assert (created.settings["max_leaves"], created.settings["stop_words"]) == (20, ["today"])
    assert {it.status for it in client.ingest(EARLY)} == {"added"}
    assert [it.id for it in client.ingest_stream(LATE)] == [it["id"] for it in LATE]
    assert client.ingest([{"id": "x" * 10_000, "text": "ale"}])[0].error.code == "INVALID_ARGUMENT"
    assert client.delete(["early-7", "never"]) == [True, False]
    assert client.refine(2) == 2

    [stored] = client.get("early-1")
    assert (stored.metadata, stored.time) == (EARLY[1]["metadata"], EARLY[1]["time"])
    assert len(stored.path) in (2, 3)
    assert "early-1" in {it.id for it in client.documents(topic_id=stored.topic_id)}
    [answer] = client.classify([COMET])
    assert list(client.classify_stream([COMET])) == [answer]
    assert answer.topic_id in {it.topic_id for it in client.search("comet")}
    assert answer.topic_id in {it.topic_id for it in client.tree().leaves}

    client.label_topic(answer.topic_id, "sky")
    assert client.topic(answer.topic_id).topic.label == "sky"
    theme_id = client.label_theme(client.themes()[0].theme_id, "main")
    assert client.theme(theme_id).theme.label == "main"
    assert "tennis" in {it.source for it in client.sources()}
    assert client.trends("week").trends
    assert next(client.watch(0)).kind in ("born", "split")


def manage(client, folder):
    count = client.stats().document_count
    client.create_snapshot("kept")
    assert "kept" in {it.name for it in client.snapshots()}
    client.save_snapshot(folder / "file.snapshot")
    assert client.using("copy").load_snapshot(folder / "file.snapshot").document_count == count
    assert client.update_collection(granularity=2).settings["granularity"] == 2
    assert client.restore_snapshot("kept").document_count == count
    assert client.get_collection().settings["granularity"] == 1
    client.delete_snapshot("kept")
    assert not client.purge(force=True).kept_snapshots
    assert [it.name for it in client.collections()] == ["copy", "default"]
    client.using("copy").delete_collection()
    with pytest.raises(errors.NotFoundError):
        client.using("copy").tree()
    assert client.accept_data_loss() == count


async def call_asynchronously(address):
    async with AsyncClient(address) as client:
        assert (await client.ingest([{"id": "new", "text": COMET}]))[0].status == "added"
        assert [it.id async for it in client.documents()][-1] == "new"


def main(address, folder):
    with Client(address) as client:
        learn_and_ask(client)
        manage(client, Path(folder))
    asyncio.run(call_asynchronously(address))


if __name__ == "__main__":
    main(*sys.argv[1:])
