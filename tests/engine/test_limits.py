"""The bounds on what a caller can make grow, and that one caller cannot stall the others."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from tests.engine.harness import log_head, refused
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import v1
from topictree.text import Tokenizer
from topictree_core import MAX_TOKENS


@contextmanager
def store_held_up(node):
    """Keeps the writer's next append waiting. Yields the sizes of the appends, as they come."""
    stored = node.engine._registry.find("default").replica.stored
    append, sizes, go = stored.append, [], threading.Event()

    def slow_append(lease, sequence, entries):
        sizes.append(len(entries))
        go.wait()
        append(lease, sequence, entries)

    stored.append = slow_append
    try:
        yield sizes
    finally:
        go.set()


def submit(node, prefix):
    return node.engine.submit_ingest(
        v1.IngestRequest(documents=planted_documents(2, prefix=prefix))
    )


def test_requests_past_a_limit_are_refused_before_the_log(start):
    node = start(limits={"batch_documents": 3, "batch_bytes": 5000, "refine_steps": 9})
    node.learn(3)
    last = log_head(node.url).last
    for reason, call, fields in [
        ("BATCH_TOO_LARGE", node.ingest, {"documents": planted_documents(4)}),
        ("BATCH_TOO_LARGE", node.ingest, {"documents": [{"id": "a", "text": "x" * 5000}]}),
        ("BATCH_TOO_LARGE", node.classify, {"documents": planted_documents(4)}),
        ("BATCH_TOO_LARGE", node.delete_documents, {"ids": list("abcd")}),
        ("BATCH_TOO_LARGE", node.get_documents, {"ids": list("abcd")}),
        ("TOO_MANY_STEPS", node.refine, {"steps": 10}),
        ("INVALID_REQUEST_ID", node.refine, {"request_id": "x" * 513}),
        ("INVALID_LABEL", node.set_label, {"topic_id": 1, "label": "x" * 201}),
        ("MISSING_SUBJECT", node.set_label, {"label": "x"}),
        ("INVALID_NAME", node.create_snapshot, {"name": "a/b"}),
    ]:
        with refused(reason):
            call(**fields)
    assert log_head(node.url).last == last


def test_a_full_collection_still_replaces_and_takes_more_after_a_delete(start):
    node = start(limits={"collection_documents": 5})
    node.learn(5)
    replaced = node.learn(planted_documents(6, seed=1))
    assert [it.status for it in replaced[:5]] == [v1.INGEST_STATUS_REPLACED] * 5
    assert (replaced[5].error.code, replaced[5].error.reason) == (
        "RESOURCE_EXHAUSTED",
        "COLLECTION_FULL",
    )
    node.delete_documents(ids=["doc-0"])
    assert node.learn([{"id": "next"}])[0].status == v1.INGEST_STATUS_ADDED


def test_memory_has_a_limit_and_so_has_an_upload(start):
    node = start()
    node.learn(50)
    data = node.download()
    node.close()
    node = start(limits={"collection_memory_bytes": len(data) - 1})
    assert [it.error.reason for it in node.learn(51)[-2:]] == ["", "MEMORY_FULL"]
    with refused("SNAPSHOT_TOO_LARGE"):
        node.upload(data, collection="copy")


def test_unique_tokens_fill_the_vocabulary_and_known_words_still_pass(start):
    node = start(limits={"vocabulary_words": 50})
    results = node.learn([{"id": str(n), "text": f"comet serial{n}x"} for n in range(60)])
    assert [it.error.reason for it in results] == [""] * 49 + ["VOCABULARY_FULL"] * 11
    assert node.learn([{"id": "known", "text": "comet"}])[0].status == v1.INGEST_STATUS_ADDED
    node.delete_documents(ids=["0"])
    assert not node.learn([{"id": "fresh", "text": "zeppelin"}])[0].error.reason
    assert start().digest() == node.digest()


def test_others_go_on_while_a_million_words_are_cut_down(start, monkeypatch):
    node = start(limits={"document_bytes": 16 << 20})
    node.learn(50)
    count, reached, go = Tokenizer.count, threading.Event(), threading.Event()

    def slow_on_the_giant(tokenizer, texts, **options):
        if len(texts[0]) > 10**6:
            reached.set()
            go.wait()
        return count(tokenizer, texts, **options)

    monkeypatch.setattr(Tokenizer, "count", slow_on_the_giant)
    giant = {"id": "giant", "text": "comet orbit crater flour " * 250_000}
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(node.learn, [giant])
        answer.add_done_callback(lambda _: reached.set())  # If it fails sooner.
        reached.wait()
        try:
            assert node.learn([{"id": "small", "text": "comet"}])[0].word_count == 1
            assert node.stats().document_count == 51
        finally:
            go.set()
        assert answer.result()[0].word_count == MAX_TOKENS


def test_reads_get_their_turn_in_the_middle_of_a_long_batch(reference):
    reference.learn(1)
    documents = [{"id": str(n), "text": f"comet orbit serial{n}x"} for n in range(2000)]
    counts = set()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(reference.learn, documents, 2000)
        while not answer.done():
            counts.add(reference.get_tree(word_count=0).topics[0].document_count)
    assert len(counts - {1, 2001}) > 2


def test_writers_that_wait_are_committed_together(node):
    node.learn(1)
    with store_held_up(node) as sizes:
        answers = [submit(node, "first")]
        eventually(lambda: sizes)
        answers += [submit(node, f"waiting{n}") for n in range(5)]
        assert not any(answer.done() for answer in answers)
        assert node.stats().document_count == 1
    assert [answer.result().revision for answer in answers] == [3, 5, 7, 9, 11, 13]
    assert sizes == [1, 5]


def test_a_fast_producer_fills_the_queue_and_no_more(start):
    node = start(limits={"queued_bytes": 5000})
    node.learn(1)
    answers = []
    with store_held_up(node), refused("QUEUE_FULL") as caught:
        for number in range(100):
            answers.append(submit(node, f"batch{number}"))
    assert caught.value.retryable
    assert answers[-1].result().revision == 1 + 2 * len(answers)
    assert submit(node, "later").result().results


def test_open_streams_are_counted(start):
    node = start(limits={"open_streams": 1})
    node.learn(1)
    with closing(node.watch()) as answers:
        next(answers)
        with refused("TOO_MANY_STREAMS"):
            node.download()
    assert node.download()
