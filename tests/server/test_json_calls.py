"""The API as JSON over the HTTP port."""

import gzip
import http.client
import json
import socket
from contextlib import closing

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from openapi_schema_validator import OAS30Validator
from openapi_spec_validator import validate

from tests.support.server import ServerProcess
from tests.support.waiting import eventually
from tests.support.wire import batch, fetch, metric, refusal, stub_for
from topictree import Client, v1

CALLS = [it for it in v1.SERVICE.methods if not (it.client_streaming or it.server_streaming)]
JSON = {"Content-Type": "application/json"}


def connect(server):
    return http.client.HTTPConnection(server.http_address, timeout=60)


def post(server, name, body=b"", headers=JSON):
    with closing(connect(server)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("POST", f"/api/{name}", data, headers)
        answer = connection.getresponse()
        return answer.status, json.loads(answer.read())


def begin(server, name, promised, sent, **headers):
    """A request whose body is not all sent."""
    connection = connect(server)
    connection.request("POST", f"/api/{name}", sent, JSON | {"Content-Length": promised} | headers)
    return closing(connection)


def bearer(token):
    return JSON | {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def description(shared_server):
    return json.loads(fetch(shared_server, "/openapi.json")[1])


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """It listens on every interface, and is called on loopback."""
    environment = {
        "TOPICTREE_TOKENS": "read:sesame-r,write:sesame-w,admin:sesame-a",
        "TOPICTREE_LIMIT": "batch_documents=3 batch_bytes=1000000 queued_bytes=1000000",
    }
    server = ServerProcess(tmp_path_factory.mktemp("json"), "store.db", environment=environment)
    server.address = server.http_address = "0.0.0.0:0"
    with server:
        server.address = server.address.replace("0.0.0.0", "127.0.0.1")
        server.http_address = server.http_address.replace("0.0.0.0", "127.0.0.1")
        yield server


def test_the_description_is_valid_and_has_each_call_with_its_comments(description):
    validate(description)
    assert list(description["paths"]) == [f"/api/{call.name}" for call in CALLS]
    assert description["paths"]["/api/SplitTopic"]["post"]["summary"] == "Cuts a leaf in two."
    fields = description["components"]["schemas"]["Document"]["properties"]
    assert fields["metadata"]["description"] == "Kept and given back. It never reaches the models."
    assert fields["text"]["description"].endswith("Give only one of text, tokens, counts.")


def test_every_call_answers_as_described_and_reads_answer_as_grpc_does(shared_server, description):
    stub, where = stub_for(shared_server), {"collection": "json"}
    stub.Ingest(batch(300, **where))
    document = {"id": "a", "text": "orbit", "time": "2020-01-01T00:00:00Z", "metadata": {"k": "v"}}
    topic_id = stub.GetTree(v1.GetTreeRequest(**where)).topics[-1].topic_id
    theme_id = stub.ListThemes(v1.ListThemesRequest(**where)).themes[0].theme_id
    requests = {
        "Ingest": {"documents": [document]},
        "Refine": {"steps": 1},
        "GetDocuments": {"ids": ["a", "absent"]},
        "MatchDocuments": {"probes": [{"id": "a", "content_hash": "7", "list_copies": True}]},
        "Classify": {"documents": [{"counts": {"counts": {"orbit": 2}}}]},
        "FindSimilar": {"id": "doc-0"},
        "GetTopic": {"topic_id": topic_id},
        "ExplainTopic": {"topic_id": topic_id},
        "GetTree": {"measure": "k=v"},
        "GetTheme": {"theme_id": theme_id},
        "SearchDocuments": {"query": "orbit"},
        "SearchWord": {"word": "orbit"},
        "SetLabel": {"topic_id": topic_id, "label": "Café"},
        "GetTrends": {"interval": "INTERVAL_YEAR", "min_revision": "1"},
        "Teach": {"ids": ["a"], "topic_id": topic_id},
        "LockTopic": {"topic_id": 1},
        "SaveUploadChoices": {"choices": "{}"},
        "CreateSnapshot": {"name": "kept"},
        "RestoreSnapshot": {"snapshot": "kept"},
        "DeleteSnapshot": {"snapshot": "kept"},
    }

    def check(value, schema):
        OAS30Validator(description).evolve(schema=schema).validate(value)

    statuses = {}
    for call in CALLS:
        operation = description["paths"][f"/api/{call.name}"]["post"]
        request = {} if call.name == "ListCollections" else where | requests.get(call.name, {})
        check(request, operation["requestBody"]["content"]["application/json"]["schema"])
        statuses[call.name], answer = post(shared_server, call.name, request)
        message = ParseDict(request, getattr(v1, call.input_type.name)())
        over_grpc = getattr(stub, call.name)
        if statuses[call.name] != 200:
            check(answer, description["components"]["schemas"]["Error"])
            error = refusal(over_grpc, message)
            assert answer == {name: getattr(error, name) for name in answer}
            continue
        check(answer, operation["responses"]["200"]["content"]["application/json"]["schema"])
        if call.GetOptions().idempotency_level and "Collection" not in call.name:
            assert ParseDict(answer, getattr(v1, call.output_type.name)()) == over_grpc(message)
    assert {statuses[name] for name in requests} == {200}
    assert (statuses["CreateCollection"], statuses["PurgeCollection"]) == (409, 404)


@pytest.mark.parametrize("token", ["sesame", "sesame-r", "sesame-w", "sesame-a"])
def test_a_token_opens_the_same_calls_as_over_grpc(guarded, token):
    stub, metadata = stub_for(guarded), [("authorization", f"Bearer {token}")]
    for call in CALLS:
        request = getattr(v1, call.input_type.name)()
        if call.name != "ListCollections":
            request.collection = "not a name"
        error = refusal(getattr(stub, call.name), request, metadata=metadata)
        _, answer = post(guarded, call.name, MessageToDict(request), bearer(token))
        assert answer.get("reason") == (error and error.reason)


@pytest.mark.parametrize(
    ("token", "size", "status"), [("sesame", 1000, 401), ("sesame-w", 5_000_000, 400)]
)
def test_a_stranger_and_a_vast_request_are_refused_unread(guarded, token, size, status):
    with begin(guarded, "Ingest", size, b"{", **bearer(token)) as connection:
        answer = connection.getresponse()
        assert answer.status == status
        assert (answer.getheader("WWW-Authenticate") == "Bearer") == (status == 401)


def test_the_limits_hold(guarded):
    def reason(body, **headers):
        return post(guarded, "Ingest", body, bearer("sesame-w") | headers)[1].get("reason")

    assert reason({"documents": [{"id": "a"}] * 3}) is None
    assert reason({"documents": [{"id": "a"}] * 4}) == "BATCH_TOO_LARGE"
    assert reason({"documents": [{"id": "a", "text": "a" * 1_100_000}]}) == "BATCH_TOO_LARGE"
    # The fault at its end is never reached.
    assert reason(b'{"documents": [' + b"{}," * 1_000_000 + b"?") == "BATCH_TOO_LARGE"
    packed = {"Content-Encoding": "gzip"}
    assert reason(gzip.compress(b"{}"), **packed) is None
    assert reason(gzip.compress(b" " * 5_000_000), **packed) == "REQUEST_TOO_LARGE"


def test_stalled_uploads_take_only_so_much_room_and_small_calls_pass_them(guarded):
    def status(padding):
        return post(guarded, "ListCollections", b"{}" + b" " * padding, bearer("sesame-r"))[0]

    with begin(guarded, "Ingest", 2_000_000, b" " * 1_500_000, **bearer("sesame-w")):
        eventually(lambda: status(0) == 200 and status(10_000) == 429)
        assert status(0) == 200
    eventually(lambda: status(10_000) == 200)


def test_a_call_ends_when_its_caller_hangs_up(shared_server):
    def cancelled():
        return metric(shared_server, "topictree_calls_total", method="Classify", code="CANCELLED")

    stub_for(shared_server).Ingest(batch(1, collection="hung-up"))
    before, body = cancelled(), b'{"collection": "hung-up", "min_revision": 99}'
    with begin(shared_server, "Classify", len(body), body):
        assert cancelled() == before
    eventually(lambda: cancelled() == before + 1)


@pytest.mark.parametrize(
    "body",
    [
        *(b"{", b"\xff", b"[]", b"null", b"7", b'"text"', b'{"no_such_field": 1}'),
        *(b'{"documents": 7}', b'{"documents": [7]}', b'{"documents": [null]}'),
        *(b'{"min_revision": -1}', b'{"min_revision": 1e999}', b'{"collection": "\\ud800"}'),
        b'{"\\ud800": 1}',
        b'{"documents": [{"time": 7}]}',
        b'{"documents": [{"text": "a", "tokens": {}}]}',
        b'{"documents": [{"vector": [{}]}]}',
        pytest.param(b'{"min_probability": 1' + b"0" * 400 + b"}", id="long"),
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_body_gets_a_reason(shared_server, body):
    status, answer = post(shared_server, "Classify", body)
    assert (status, answer["reason"]) == (400, "MALFORMED_REQUEST")


@pytest.mark.parametrize("name", ["Classify", "PreviewFile"])
def test_so_does_one_that_cannot_be_unpacked_or_has_no_end(shared_server, name):
    for body, headers in (b"not packed", {"Content-Encoding": "gzip"}), (b"a" * 3_000_000, {}):
        status, answer = post(shared_server, name, body, JSON | headers)
        assert (status, answer["reason"]) == (400, "MALFORMED_REQUEST")


@pytest.mark.parametrize("name", ["Watch", "StreamIngest", "gettree", "a" * 300, "%00%ff"])
def test_there_are_no_other_calls(shared_server, name):
    status, answer = post(shared_server, name)
    assert (status, answer["reason"]) == (404, "CALL_NOT_FOUND")


@pytest.mark.parametrize("start", ["/", "/static/", "/static/../", "/api/"])
def test_a_long_or_odd_path_is_the_callers_fault(shared_server, start):
    for end in "a" * 300, "a/" * 3000, "a" * 9000, "%00", "%ff", "site.py":
        assert 400 <= fetch(shared_server, start + end)[0] < 500


@pytest.mark.parametrize("name", ["ListCollections", "DescribeServer", "LearnFile"])
@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Content-Type": ""},
        {"Content-Type": "nonsense"},
        {"Content-Type": "text/plain"},
        {"Content-Type": "application/json, text/plain"},
        {"Content-Type": "application/json;a=b, text/plain"},
        {"Content-Type": "application/x-www-form-urlencoded"},
        JSON | {"Sec-Fetch-Site": "cross-site"},
        JSON | {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_what_another_sites_page_could_send_is_refused(shared_server, name, headers):
    status, answer = post(shared_server, name, b"{}", headers)
    assert (status, answer["reason"]) == (403, "CROSS_SITE_REQUEST")


def test_a_follower_passes_a_write_on_and_a_repeat_gets_the_first_answer(start_server, redis_url):
    writer, follower = (start_server(redis_url) for _ in range(2))
    request = {"request_id": "once", "documents": [{"id": "a", "text": "red comet"}]}
    assert post(writer, "Ingest", {"documents": [{"id": "b"}]})[0] == 200
    answers = [post(server, "Ingest", request)[1] for server in (follower, writer)]
    assert [it["results"][0]["status"] for it in answers] == ["INGEST_STATUS_ADDED"] * 2
    with Client(writer.address) as client:
        assert client.stats().writer and client.stats().document_count == 2


def test_both_ports_answer_at_the_same_addresses(guarded):
    def answers(host, address):
        try:
            socket.create_connection((host, int(address.rpartition(":")[2]))).close()
        except OSError:
            return False
        return True

    over_http, over_grpc = (
        [answers(host, address) for host in ("127.0.0.1", "::1")]
        for address in (guarded.http_address, guarded.address)
    )
    assert over_http == over_grpc and over_http[0]
