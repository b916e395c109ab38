"""Tokens, TLS and mutual TLS, on both ports and between servers."""

import ssl

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.support.certificates import Certificates
from tests.support.server import ServerProcess
from tests.support.text import planted_documents
from tests.support.wire import channel_to, fetch, refusal, stub_for
from topictree import Client, v1
from topictree.errors import InvalidArgumentError, PermissionDeniedError, TopicTreeError
from topictree.server import Tls

WRITES = {
    *("Ingest", "StreamIngest", "DeleteDocuments", "Refine", "SetLabel", "Teach"),
    *("CreateTopics", "MergeTopics", "MoveTopic", "SplitTopic", "OpenTopic", "LockTopic"),
    "MatchDocuments",
    "SaveUploadChoices",
    "Undo",
    "DecideSuggestion",
}
READS = {
    *("GetDocuments", "ListDocuments", "Classify", "GetTree", "GetTopic", "ListThemes"),
    *("SearchDocuments", "ExplainTopic"),
    "ListEdits",
    "ListSuggestions",
    *("Evaluate", "FindCandidates"),
    *("GetTheme", "ListSources", "SearchWord", "GetTrends", "Watch", "ListSnapshots"),
    *("ListPassages", "FindSimilar", "ListChanges", "GetReport", "NextAlert"),
    *("GetCollection", "ListCollections"),
}
EVERY_CALL = set(v1.SERVICE.methods_by_name)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    tokens = folder / "tokens"
    tokens.write_bytes(b"\xef\xbb\xbf# Dashboards\r\nread:sesame-r\r\n\r\nwrite:sesame-w\r\n")
    environment = {"TOPICTREE_TOKENS": "admin:sesame-a"}
    with ServerProcess(folder, "store.db", "--tokens-file", tokens, environment=environment) as one:
        yield one
        assert "sesame" not in one.log


def bearer(token):
    return [("authorization", f"Bearer {token}")] if token else []


@pytest.mark.parametrize(
    ("token", "allowed", "code"),
    [
        (None, set(), "UNAUTHENTICATED"),
        ("sesame", set(), "UNAUTHENTICATED"),
        ("sesame-r", READS, "PERMISSION_DENIED"),
        ("sesame-w", READS | WRITES, "PERMISSION_DENIED"),
        ("sesame-a", EVERY_CALL, "PERMISSION_DENIED"),
    ],
)
def test_a_token_opens_just_the_calls_of_its_role(guarded, token, allowed, code):
    stub = stub_for(guarded)
    refused = set()
    for method in v1.SERVICE.methods:
        request = getattr(v1, method.input_type.name)()
        if method.name != "ListCollections":
            request.collection = "not a name"  # So that a call which is let in changes nothing.
        requests = iter([request]) if method.client_streaming else request
        error = refusal(getattr(stub, method.name), requests, metadata=bearer(token))
        assert "sesame" not in str(error)
        if error and error.code == code:
            refused.add(method.name)
    assert EVERY_CALL - refused == allowed


def test_only_health_needs_no_token(guarded):
    channel = channel_to(guarded)
    answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert answer.status == answer.SERVING
    assert fetch(guarded, "/healthz")[0] == 200
    reflect = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
    question = [reflection_pb2.ServerReflectionRequest(list_services="")]
    assert refusal(reflect, iter(question)).code == "UNAUTHENTICATED"
    assert refusal(reflect, iter(question), metadata=bearer("sesame-r")) is None
    for token, status in (None, 401), ("sesame", 401), ("sesame-r", 200):
        assert fetch(guarded, "/metrics", headers=dict(bearer(token)))[0] == status


def test_a_header_that_cannot_be_parsed_stays_out_of_the_log(guarded):
    assert fetch(guarded, "/metrics", headers=dict(bearer("sesame-r" + "x" * 9000)))[0] == 400
    assert "sesame" not in guarded.log


def test_tls_covers_both_ports(start_server, sqlite_url, tmp_path):
    pem = Certificates(tmp_path)
    server = start_server(sqlite_url, "--tls-cert", pem.cert, "--tls-key", pem.key)
    with Client(server.address, ca_cert=pem.ca) as client:
        assert client.health()
    assert fetch(server, "/metrics", tls=ssl.create_default_context(cafile=pem.ca))[0] == 200
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        stub_for(server).ListCollections(v1.ListCollectionsRequest())
    with pytest.raises(OSError):
        fetch(server, "/metrics")


def test_mutual_tls_keeps_strangers_out_and_lets_servers_pass_writes_on(
    start_server, redis_url, tmp_path
):
    pem = Certificates(tmp_path / "ours")
    stranger = Certificates(tmp_path / "theirs")
    named = Certificates(tmp_path / "named", name="trees.example")
    (both := tmp_path / "both.pem").write_bytes(pem.ca.read_bytes() + named.ca.read_bytes())
    environment = {"TOPICTREE_TOKENS": "read:sesame-r,write:sesame-w"}

    def start(own, *options):
        tls = "--tls-cert", own.cert, "--tls-key", own.key, "--tls-client-ca", both
        return start_server(redis_url, *tls, *options, environment=environment)

    # The writer's certificate does not name the address that it advertises, as in Kubernetes.
    writer = start(named)
    credentials = Tls(pem.cert, pem.key, both).peer_credentials()
    naming = [("grpc.default_authority", "trees.example")]
    with grpc.secure_channel(writer.address, credentials, naming) as channel:
        request = v1.IngestRequest(documents=planted_documents(1)).SerializeToString()
        channel.unary_unary(f"/{v1.SERVICE.full_name}/Ingest")(request, metadata=bearer("sesame-w"))
    follower = start(pem, "--tls-peer-name", "trees.example")

    def connect(who, token, **options):
        own = {"client_cert": who.cert, "client_key": who.key} if who else {}
        return Client(follower.address, token=token, ca_cert=pem.ca, **own, **options)

    with connect(pem, "sesame-w") as client:
        assert [one.status for one in client.ingest(planted_documents(2))] == ["unchanged", "added"]
        assert not client.stats().writer
    with connect(pem, "sesame-r") as client, pytest.raises(PermissionDeniedError):
        client.ingest(planted_documents(3))
    context = ssl.create_default_context(cafile=pem.ca)
    for who in None, stranger:
        with connect(who, "sesame-w", timeout=0.3) as client, pytest.raises(TopicTreeError) as told:
            client.tree()
        assert told.value.retryable  # It never got as far as an answer.
    with pytest.raises(OSError):
        fetch(follower, "/healthz", tls=context)
    context.load_cert_chain(pem.cert, pem.key)
    assert fetch(follower, "/healthz", tls=context)[0] == 200


def test_a_key_that_is_not_the_certificates_is_explained(tmp_path):
    one, other = Certificates(tmp_path / "one"), Certificates(tmp_path / "other")
    with pytest.raises(InvalidArgumentError, match="certificate's own"):
        Tls(one.cert, other.key).http_context()
