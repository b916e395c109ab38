"""Long work is done in parts, and costed by its words."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import current_thread, main_thread
from types import SimpleNamespace

import pytest

from tests.engine.harness import log_head, refused
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import v1
from topictree.engine.ingest import refining
from topictree.engine.replication import expiry, locks, pacing
from topictree.engine.state import stopping
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import MAX_TOKENS


def giants(count, prefix="giant", words=MAX_TOKENS):
    return [{"id": f"{prefix}-{n}", "counts": {"counts": {"w": words}}} for n in range(count)]


def collection_of(node):
    return node.engine._registry.find("default")


@contextmanager
def looking_between_slices(node, look):
    """Gives what `look` finds in the state whenever a reader could have its turn."""
    replica, seen = collection_of(node).replica, []
    writing = replica.lock.writing

    @contextmanager
    def and_look():
        with writing():
            yield
            seen.append(look(replica.state))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replica.lock, "writing", and_look)
        yield seen


def test_a_pass_is_whole_and_the_same_as_in_one_entry(open_node, sqlite_url, reference):
    node = open_node(sqlite_url, limits={"refine_steps": 3})
    for each in node, reference:
        each.learn(160)
    last = log_head(node.url).last
    assert node.refine() == v1.RefineResponse(revision=170, steps=10)
    assert log_head(node.url).last >= last + 4
    collection_of(reference).writer().write(LogEntry(refine=10))  # As the first release logged it.
    reference.crash()
    assert node.digest() == open_node(reference.url).digest()


def test_writes_go_on_while_a_lower_retention_takes_effect(reference, monkeypatch):
    reference.learn(300)
    collection, expire_some, counts = collection_of(reference), expiry.expire_some, []

    def and_ingest(replica, writer):
        if current_thread() is not main_thread():  # The keeper leaves it all to the call.
            return False
        if due := expire_some(replica, writer):
            late = [{"id": f"late-{len(counts)}", "text": "comet"}]
            pool.submit(reference.learn, late).result(timeout=20)
            counts.append(len(collection.replica.state.documents))
        return due

    monkeypatch.setattr(expiry, "_DOCUMENTS_PER_ENTRY", 100)
    monkeypatch.setattr(expiry, "expire_some", and_ingest)
    with ThreadPoolExecutor(1) as pool:
        updated = reference.update_collection(retain_documents=10).collection
    assert (counts, updated.statistics.document_count) == ([200, 100, 10], 10)
    assert reference.ids()[-3:] == ["late-0", "late-1", "late-2"]


def test_a_retry_takes_only_the_steps_that_were_left(open_node, sqlite_url):
    node, steps = open_node(sqlite_url), 2 * refining.MOST_STEPS
    node.learn(20)
    first_attempt = node.engine.refine_in_parts(
        v1.RefineRequest(collection="default", request_id="r", steps=steps)
    )
    assert 0 < next(first_attempt).steps < steps
    node.learn(planted_documents(1, prefix="between"))
    node.crash()
    node = open_node(sqlite_url)
    with refused("REQUEST_ID_REUSED"):
        node.refine(request_id="r", steps=steps + 1)
    whole = v1.RefineResponse(revision=21 + steps, steps=steps)
    assert [node.refine(request_id="r", steps=steps) for _ in "ab"] == [whole, whole]
    assert node.stats().revision == whole.revision


def test_more_words_than_a_batch_of_texts_could_hold_are_refused_before_the_log(reference):
    reference.learn(1)
    last = log_head(reference.url).last
    for call in reference.ingest, reference.classify:
        with refused("BATCH_TOO_LARGE", "words"):
            call(documents=giants(300))
    assert log_head(reference.url).last == last


def test_memory_is_costed_by_words_across_batches_in_flight(open_node, sqlite_url):
    limit = 3 << 20
    node = open_node(sqlite_url, limits={"collection_memory_bytes": limit})
    node.learn(giants(20, "small", words=1))
    # The last batch would get round the limit by replacing small documents with large ones.
    batches = [giants(6, "first"), giants(6, "second"), giants(20, "small")]
    answers = [node.engine.submit_ingest(v1.IngestRequest(documents=it)) for it in batches]
    reasons = [[result.error.reason for result in it.result().results] for it in answers]
    assert reasons[0] == [""] * 6
    assert reasons[2] == ["MEMORY_FULL"] * 20
    assert 0.8 * limit < node.stats().memory_bytes <= limit
    shorter = node.learn(giants(1, "first", words=5))
    assert shorter[0].status == v1.INGEST_STATUS_REPLACED
    digest = node.digest()
    node.crash()
    assert open_node(sqlite_url).digest() == digest  # Under the default limit.


def test_reads_get_their_turn_between_long_documents(reference):
    reference.learn(1)
    with looking_between_slices(reference, lambda state: len(state.documents)) as seen:
        reference.learn(giants(3))
        reference.delete_documents(ids=["giant-0", "giant-1", "giant-2"])
    assert [count for count, _ in itertools.groupby(seen)] == [2, 3, 4, 3, 2, 1]


def test_stop_words_leave_in_steps_that_each_have_a_revision(
    open_node, sqlite_url, reference, monkeypatch
):
    node, words = open_node(sqlite_url), ["today", "report", "orbit"]
    for each in node, reference:
        each.learn(1000)

    def look(state):
        return state.revision, len(state.model.slots_with_word(*words))

    with looking_between_slices(node, look) as seen:
        assert node.update_collection(add_stop_words=words).revision == 1003
    revisions, left = zip(*sorted(set(seen)), strict=True)
    assert revisions == (1001, 1002, 1003)
    assert left[0] > left[1] > left[2] == 0
    monkeypatch.setattr(stopping, "_UNITS_PER_STEP", 10**6)
    assert reference.update_collection(add_stop_words=words).revision == 1001
    assert node.digest() == reference.digest()


def test_a_slow_kind_of_read_rests_while_writes_go_on(reference, monkeypatch):
    """On a clock that only the test moves. While a read sleeps, documents arrive or do not."""
    reference.learn(50)
    replica, numbers = collection_of(reference).replica, itertools.count()
    clock = SimpleNamespace(now=0.0, busy=True, monotonic=lambda: clock.now)

    def write():
        reference.learn(planted_documents(1, prefix=f"more{next(numbers)}"))

    def sleep(seconds):
        clock.now += max(seconds, 1e-6)
        if clock.busy:
            write()

    clock.sleep = sleep
    for module in pacing, locks:
        monkeypatch.setattr(module, "time", clock)

    def keep_the_writer_waiting(seconds):
        with ThreadPoolExecutor(1) as pool, replica.reading(kind=v1.GetTopicRequest):
            pool.submit(write)
            eventually(lambda: replica.lock.writer_waits_since is not None)
            clock.now += seconds

    def delay_of(call, **fields):
        before = clock.now
        call(**fields)
        return clock.now - before

    keep_the_writer_waiting(0.1)
    assert delay_of(reference.get_tree) == delay_of(reference.get_documents, ids=["doc-0"]) == 0
    assert delay_of(reference.get_topic, topic_id=1) == pytest.approx(0.3, abs=0.01)
    keep_the_writer_waiting(100)
    clock.busy = False
    assert delay_of(reference.get_topic, topic_id=1) <= 0.11
