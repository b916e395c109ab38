"""A caller whose entry comes alone logs and applies it itself, and no promise depends on that."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.harness import refused
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import errors, store, v1


@pytest.fixture
def callers():
    with ThreadPoolExecutor(4, "caller") as pool:
        yield pool


def on_append(node, stand_in):
    """`stand_in` is called for each append, with a function that makes it."""
    stored = node.engine._registry.find("default").replica.stored
    append = stored.append
    stored.append = lambda *arguments: stand_in(lambda: append(*arguments))


def test_a_lone_entry_stays_on_its_callers_thread_unless_a_signal_could_reach_that(node, callers):
    threads = []
    node.learn(1)
    on_append(node, lambda append: (threads.append(threading.current_thread().name), append()))
    documents = planted_documents(20, prefix="later")
    for document in documents:
        callers.submit(node.learn, [document]).result()
    assert any(name.startswith("caller") for name in threads)  # Not while the lease is renewed.
    threads.clear()
    node.learn(documents, batch=1)
    assert set(threads) == {"topictree-log"}


def test_those_who_come_while_a_caller_is_logging_follow_it_in_one_append(node, callers):
    node.learn(1)
    appends, go = [], threading.Event()
    on_append(node, lambda append: (appends.append(append), go.wait(), append()))
    first = callers.submit(node.learn, planted_documents(1, prefix="first"))
    try:
        eventually(lambda: appends)
        others = [
            node.engine.submit_ingest(v1.IngestRequest(documents=planted_documents(1, prefix=it)))
            for it in "ab"
        ]
    finally:
        go.set()
    assert first.result()[0].status == v1.INGEST_STATUS_ADDED
    assert [it.result().revision for it in others] == [3, 4]
    assert len(appends) == 2


def test_callers_lose_and_double_nothing_when_appends_are_left_in_doubt(start, callers):
    node, numbers = start().create(), itertools.count()

    def unsure(append):
        number = next(numbers) % 20
        if number != 3:
            append()
        if number in (3, 13):
            raise store.UnavailableError("no answer")

    def retried(document):
        return eventually(
            lambda: node.ingest(documents=[document], request_id=document["id"]),
            ignoring=errors.UnavailableError,
        )

    on_append(node, unsure)
    documents = planted_documents(60)
    answers = [callers.submit(retried, it).result() for it in documents[:20]]
    answers += callers.map(retried, documents[20:])
    assert {it.results[0].status for it in answers} == {v1.INGEST_STATUS_ADDED}
    assert sorted(it.revision for it in answers) == list(range(1, 61))
    digest = node.digest()
    node.crash()
    assert start().digest() == digest


def test_a_caller_that_is_fenced_off_leaves_nothing_behind(node, callers):
    def fenced(_):
        raise store.FencedError

    node.learn(1)
    writer = node.engine._registry.find("default").writer()
    on_append(node, fenced)
    with refused("NOT_WRITER"):
        callers.submit(node.learn, planted_documents(1, prefix="late")).result()
    assert writer.ended
    assert not writer.queued_bytes
