"""The gRPC and HTTP ports of a server that lets everyone in."""

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tests.support.waiting import eventually
from tests.support.wire import batch, channel_to, fetch, metric, refusal, stub_for
from topictree import v1
from topictree.engine import Engine
from topictree.server.methods import METHODS


@pytest.fixture
def stub(shared_server):
    return stub_for(shared_server)


def test_the_engine_has_every_call():
    missing = [name for name, one in METHODS.items() if not hasattr(Engine, one.engine_name)]
    assert missing == ["StreamIngest"]  # The transport queues its batches with `submit_ingest`.


@pytest.mark.parametrize("side", ["Request", "Response"])
def test_the_messages_of_the_stream_are_those_of_ingest(side):
    def layout(name):
        fields = getattr(v1, name + side).DESCRIPTOR.fields
        return [(field.number, field.name, field.type, field.message_type) for field in fields]

    assert layout("StreamIngest") == layout("Ingest")


def test_health_and_reflection_are_standard(shared_server):
    channel = channel_to(shared_server)
    for service in "", "reads", v1.SERVICE.full_name:
        request = health_pb2.HealthCheckRequest(service=service)
        answer = health_pb2_grpc.HealthStub(channel).Check(request)
        assert answer.status == answer.SERVING
    described = ProtoReflectionDescriptorDatabase(channel)
    assert v1.SERVICE.full_name in described.get_services()
    assert described.FindFileContainingSymbol(v1.SERVICE.full_name).service
    assert fetch(shared_server, "/healthz") == fetch(shared_server, "/readyz") == (200, "SERVING\n")


def test_errors_carry_a_code_and_a_reason(shared_server, stub):
    for call, request in (stub.GetTree, v1.GetTreeRequest), (stub.Watch, v1.WatchRequest):
        error = refusal(call, request(collection="absent"))
        assert (error.code, error.reason) == ("NOT_FOUND", "COLLECTION_NOT_FOUND")
    assert refusal(stub.GetTree, v1.GetTreeRequest(collection="語" * 50_000)).code == (
        "INVALID_ARGUMENT"
    )
    raw = channel_to(shared_server).unary_unary(METHODS["Ingest"].path)
    assert refusal(raw, b"\xff\xff").reason == "MALFORMED_REQUEST"


def test_the_reason_and_its_details_are_plain_trailers_too(stub):
    where = {"collection": "trailers"}
    topics = [{"names": ["Sky"]}, {"names": ["Bread"]}]
    gone, kept = stub.CreateTopics(v1.CreateTopicsRequest(topics=topics, **where)).topic_ids
    stub.MergeTopics(v1.MergeTopicsRequest(ids=[gone], into_id=kept, **where))
    with pytest.raises(grpc.RpcError) as failure:
        stub.LockTopic(v1.LockTopicRequest(topic_id=gone, **where))
    trailers = dict(failure.value.trailing_metadata())
    assert trailers["topictree-reason"] == "TOPIC_MERGED"
    assert trailers["topictree-successor-id"] == str(kept)


def stream_of(collection, count, size=20):
    for number in range(count):
        yield batch(size, collection=collection, kind=v1.StreamIngestRequest, prefix=f"b{number}")


def test_a_stream_answers_each_batch_in_order(stub):
    answers = list(stub.StreamIngest(stream_of("in-order", 12)))
    assert [answer.results[0].id for answer in answers] == [f"b{n}-0" for n in range(12)]
    assert [answer.revision for answer in answers] == sorted({one.revision for one in answers})


def test_a_refused_batch_ends_the_stream_after_the_answers_before_it(stub):
    requests = list(stream_of("cut-short", 4))
    requests[2].collection = "no/such name"
    answers = stub.StreamIngest(iter(requests))
    assert [len(next(answers).results) for _ in range(2)] == [20, 20]
    with pytest.raises(grpc.RpcError):
        next(answers)
    assert answers.code() == grpc.StatusCode.INVALID_ARGUMENT
    held = stub.GetCollection(v1.GetCollectionRequest(collection="cut-short"))
    assert held.collection.statistics.document_count == 40


def test_a_snapshot_goes_down_and_up_again(stub):
    stub.Ingest(batch(50, collection="original"))
    pieces = stub.DownloadSnapshot(v1.DownloadSnapshotRequest(collection="original"))
    data = b"".join(piece.data for piece in pieces)

    def upload(data):
        for start in range(0, len(data), 1000):
            yield v1.UploadSnapshotRequest(collection="copy", data=data[start : start + 1000])

    assert refusal(stub.UploadSnapshot, upload(data[:-1])).code in ("INVALID_ARGUMENT", "DATA_LOSS")
    assert stub.UploadSnapshot(upload(data)).document_count == 50


def test_metrics_count_calls_and_describe_collections(shared_server, stub):
    def calls(code):
        return metric(shared_server, "topictree_calls_total", method="GetTree", code=code)

    before = calls("OK"), calls("NOT_FOUND")
    stub.Ingest(batch(30, collection="measured"))
    stub.CreateSnapshot(v1.CreateSnapshotRequest(collection="measured"))
    stub.GetTree(v1.GetTreeRequest(collection="measured"))
    refusal(stub.GetTree, v1.GetTreeRequest(collection="absent"))
    assert (calls("OK"), calls("NOT_FOUND")) == (before[0] + 1, before[1] + 1)
    eventually(lambda: metric(shared_server, "topictree_documents", collection="measured") == 30)
    for name in "writer", "memory_bytes", "snapshot_bytes", "snapshot_age_seconds":
        assert metric(shared_server, f"topictree_{name}", collection="measured") > 0
    assert metric(shared_server, "topictree_ingested_documents_total") >= 30
    assert metric(shared_server, "topictree_call_seconds_count", method="Ingest") >= 1


def test_an_open_port_answers_only_to_local_names(shared_server):
    for host, status in ("localhost:80", 200), ("[::1]", 200), ("rebound.example", 403):
        assert fetch(shared_server, "/metrics", headers={"Host": host})[0] == status
