"""The short form of benchmarks/crashes.py."""

import random
from contextlib import suppress
from itertools import chain

import topictree
from tests.support.crashes import Run
from tests.support.text import planted_documents
from tests.support.workload import Workload
from topictree.engine.replication.writer import Writer
from topictree.v1.stored_pb2 import LogEntry

QUICK_FAULTS = *3 * ["writer killed"], "both killed", "killed again while loading", "writer stopped"


def test_faults_change_no_answer_and_no_state(tmp_path, store_url):
    """The run itself compares every answer and state with those of a calm store."""
    with Run(tmp_path, store_url, seed=1).started() as run:
        for fault in QUICK_FAULTS:
            run.suffer(fault)
    assert run.faults.total() == len(QUICK_FAULTS)
    assert run.seen["passages"]


def test_the_workload_makes_every_kind_of_entry(tmp_path, monkeypatch):
    """But for the first, which is not applied, and the one that test_bad_entries.py causes."""
    unseen = {it.name for it in LogEntry.DESCRIPTOR.oneofs_by_name["change"].fields}
    unseen -= {"create", "failed"}
    write = Writer._apply

    def note(writer, job):
        unseen.discard(job.entry.WhichOneof("change"))
        return write(writer, job)

    monkeypatch.setattr(Writer, "_apply", note)
    with topictree.open(tmp_path / "calm.db") as client:
        workload = Workload(client, tmp_path, seed=0)
        for call in chain(workload.opening(), (workload.next_call() for _ in range(400))):
            with suppress(topictree.TopicTreeError):
                call.make(client.using(call.collection))
            if not unseen:
                break
    assert not unseen


def test_a_new_topic_is_the_same_whether_or_not_the_collection_was_loaded_anew(tmp_path):
    """The two give the room of deleted documents to later ones in different orders."""
    documents = planted_documents(300, length=12)
    with topictree.open(tmp_path / "store.db") as client:
        client.ingest(documents[:200])
        client.delete([it["id"] for it in random.Random(0).sample(documents[:200], 100)])
        client.save_snapshot(tmp_path / "snapshot")
        client.using("loaded").load_snapshot(tmp_path / "snapshot")
        digests = []
        for one in client, client.using("loaded"):
            one.ingest(documents[200:])
            one.create_topic("Comets", words=["comet"])
            one.create_topic("Ovens", search="oven")
            digests.append(one.stats().digest)
    assert digests[0] == digests[1]
