"""No caller can make a server grow, or stall the others."""

import itertools
import queue
import time

import grpc
import pytest

from tests.support.redis import RedisServer
from tests.support.server import ServerProcess
from tests.support.waiting import eventually
from tests.support.wire import batch, channel_to, fetch, metric, refusal, stub_for
from topictree import v1
from topictree.server.methods import METHODS
from topictree.server.status import refusal_in

LIMITS = {
    "queued_bytes": 400_000,
    "vocabulary_words": 2000,
    "refine_steps": 5,
}


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as one:
        yield one


@pytest.fixture(scope="module")
def server(redis):
    options = [f"--limit={name}={value}" for name, value in LIMITS.items()]
    with ServerProcess(redis.folder, f"{redis.url}?timeout=60", *options) as one:
        stub_for(one).Ingest(batch(20))
        yield one


@pytest.fixture
def stub(server):
    return stub_for(server)


def watch_when_there_is_room(stub, request):
    """Return a watch whose first answer has been read. A cancelled one leaves within a second."""

    def attempt():
        next(watch := stub.Watch(request))
        return watch

    return eventually(attempt, ignoring=grpc.RpcError)


def test_streams_are_counted_and_idle_ones_starve_nobody(start_server, sqlite_url):
    server = start_server(sqlite_url, "--limit=open_streams=12")
    stub = stub_for(server)
    stub.Ingest(batch(20))
    silence = queue.SimpleQueue()
    first = batch(1, kind=v1.StreamIngestRequest, prefix="idle")
    streams = [stub.Watch(v1.WatchRequest()) for _ in range(10)]
    streams += [stub.StreamIngest(itertools.chain([first], iter(silence.get, None))) for _ in "ab"]
    for stream in streams:
        next(stream)
    assert refusal(stub.Watch, v1.WatchRequest()).reason == "TOO_MANY_STREAMS"
    assert refusal(stub.StreamIngest, iter([first])).reason == "TOO_MANY_STREAMS"
    assert stub.GetTree(v1.GetTreeRequest(), timeout=60).topics
    assert fetch(server, "/healthz")[0] == 200
    for stream in streams:
        stream.cancel()
        silence.put(None)

    for watch in [watch_when_there_is_room(stub, v1.WatchRequest()) for _ in streams]:
        watch.cancel()


def test_writes_pile_up_only_so_far_and_reads_pass_them(redis, server, stub):
    piler = stub_for(server)
    piler.GetTree(v1.GetTreeRequest())  # Now it knows how many calls its connection may carry.
    redis.pause()
    try:
        writes = [piler.Ingest.future(batch(1, prefix=f"pile-{n}")) for n in range(100)]
        refused = eventually(lambda: [write for write in writes if write.done()])
        assert refusal_in(refused[0]).reason == "QUEUE_FULL"
        assert metric(server, "topictree_lane_bytes", lane="writes") <= LIMITS["queued_bytes"]
        found = stub.GetDocuments(v1.GetDocumentsRequest(ids=["doc-0"]), timeout=60)
        assert found.documents[0].path
        # A stream waits for room, where a single call is refused.
        patient = stub.StreamIngest(iter([batch(1, kind=v1.StreamIngestRequest, prefix="patient")]))
    finally:
        redis.resume()
    assert len(list(patient)) == 1
    assert grpc.StatusCode.OK in {write.code() for write in writes}
    eventually(lambda: metric(server, "topictree_lane_bytes") == 0)


def test_a_producer_that_reads_no_answers_is_held_back(stub):
    sent = 0

    def flood():
        nonlocal sent
        documents = [{"id": f"{number:0500}", "text": ""} for number in range(400)]
        for sent in range(1, 1001):  # noqa: B007
            yield v1.StreamIngestRequest(collection="flood", documents=documents)

    def has_stalled():
        before = sent
        time.sleep(0.5)
        return sent == before > 0

    answers = stub.StreamIngest(flood())
    eventually(has_stalled)
    assert sent < 200
    assert len(list(itertools.islice(answers, sent + 5))) > 5
    answers.cancel()


def test_a_flood_of_single_calls_waits_at_its_sender(start_server, sqlite_url):
    server = start_server(sqlite_url, "--limit=queued_bytes=4000000")
    send = channel_to(server).unary_unary(METHODS["Ingest"].path)
    request = v1.IngestRequest(documents=[{"id": "a", "text": "a" * 2_000_000}]).SerializeToString()
    send(request)
    before = server.peak_memory
    codes = {call.code().name for call in [send.future(request) for _ in range(200)]}
    assert codes <= {"OK", "RESOURCE_EXHAUSTED"}
    assert server.peak_memory - before < 200 * len(request) / 3


def test_nothing_is_queued_for_a_slow_watcher_and_it_misses_nothing(server, stub):
    def until(revision, watch):
        answers = [next(watch)]
        while answers[-1].revision < revision:
            answers.append(next(watch))
        watch.cancel()
        return answers

    def events_in(answers):
        return [(one.revision, one.kind, one.topic_id) for it in answers for one in it.events]

    start = stub.Ingest(batch(1, collection="watched")).revision
    request = v1.WatchRequest(collection="watched", after_revision=start)
    narrow = stub_for(server, ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1))
    slow, quick = (watch_when_there_is_room(one, request) for one in (narrow, stub))
    heard = []
    for number in range(15):
        end = stub.Ingest(batch(20, collection="watched", prefix=str(number), seed=number)).revision
        while not heard or heard[-1].revision < end:
            heard.append(next(quick))
    quick.cancel()
    late = until(end, slow)
    assert len(late) < 8 < len(heard)
    assert events_in(late) == events_in(heard) != []


def test_a_million_words_are_refused_and_the_rest_of_the_batch_is_learned(stub):
    request = batch(2, collection="long")
    request.documents.add(id="long", text="orbit " * 1_000_000)
    request.documents.add(id="tokens", tokens={"tokens": ["orbit"] * 1_000_000})
    reasons = [result.error.reason for result in stub.Ingest(request).results]
    assert reasons == ["", "", "DOCUMENT_TOO_LARGE", "DOCUMENT_TOO_LARGE"]


def test_a_batch_past_the_limit_is_refused_whole(stub):
    assert refusal(stub.Ingest, batch(2001, length=1)).reason == "BATCH_TOO_LARGE"
    with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
        stub.Ingest(v1.IngestRequest(documents=[{"id": "vast", "text": "a" * 40_000_000}]))


def test_a_unique_token_in_every_document_stops_at_the_vocabulary_limit(stub):
    def ingest(name, tokens):
        documents = [
            {"id": f"{name}-{one}", "tokens": {"tokens": ["orbit", one]}} for one in tokens
        ]
        return stub.Ingest(v1.IngestRequest(collection="unique", documents=documents)).results

    results = [one for name in "ab" for one in ingest(name, [f"{name}{n}" for n in range(1200)])]
    assert {result.error.code for result in results} == {"", "RESOURCE_EXHAUSTED"}
    held = stub.GetCollection(v1.GetCollectionRequest(collection="unique")).collection.statistics
    assert held.vocabulary_size == LIMITS["vocabulary_words"]
    assert ingest("known", ["a0"])[0].status == v1.INGEST_STATUS_ADDED


def test_a_collection_and_the_number_of_collections_are_bounded(start_server, sqlite_url):
    limits = {"TOPICTREE_LIMIT": "collections=1 collection_documents=3 id_bytes=9 metadata_bytes=9"}
    stub = stub_for(start_server(sqlite_url, environment=limits))
    request = batch(6)
    request.documents[0].id = "a-long-name"
    request.documents[1].metadata["note"] = "a long note"
    reasons = [result.error.reason for result in stub.Ingest(request).results]
    assert reasons == ["INVALID_ID", "METADATA_TOO_LARGE", "", "", "", "COLLECTION_FULL"]
    assert refusal(stub.Ingest, batch(1, collection="second")).reason == "TOO_MANY_COLLECTIONS"


def test_one_refine_has_a_bounded_cost(stub):
    assert refusal(stub.Refine, v1.RefineRequest(steps=6)).reason == "TOO_MANY_STEPS"
    assert stub.Refine(v1.RefineRequest(steps=5)).steps == 5
