"""What the explorer's HTTP calls let in."""

import json
import ssl
import urllib.error
import urllib.request

import pytest

from tests.support.certificates import Certificates


def post(address, body=b"{}", context=None, **headers):
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-").title(): value for name, value in headers.items()
    }
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    try:
        with opener.open(urllib.request.Request(address, body, headers), timeout=30) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.status, refusal.read()


@pytest.fixture
def api(shared_server):
    return f"http://{shared_server.http_address}/api"


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "localhost.rebound.example"},
        {"content_type": "text/plain"},
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site"},
    ],
)
def test_a_call_from_another_site_is_refused(api, headers):
    assert post(f"{api}/ListCollections")[0] == 200
    assert post(f"{api}/ListCollections", **headers)[0] == 403


@pytest.mark.parametrize("name", ["Ingest", "DeleteDocuments", "DeleteCollection", "Watch"])
def test_only_the_calls_that_the_page_makes_are_there(api, name):
    assert post(f"{api}/{name}") == (404, b"404: Not Found")


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"{", 400, "MALFORMED_REQUEST"),
        (b"\xff", 400, "MALFORMED_REQUEST"),
        (b'{"word_count": -1}', 400, "MALFORMED_REQUEST"),
        (b'{"collection": "\\ud800"}', 400, "MALFORMED_REQUEST"),
        pytest.param(b"[" * 100_000, 400, "MALFORMED_REQUEST", id="deep"),
        pytest.param(b" " * (3 << 20), 400, "REQUEST_TOO_LARGE", id="large"),
        (b'{"collection": "absent"}', 404, "COLLECTION_NOT_FOUND"),
    ],
)
def test_a_bad_request_gets_a_reason(api, body, status, reason):
    code, answer = post(f"{api}/GetTree", body)
    assert (code, json.loads(answer)["reason"]) == (status, reason)


def test_it_obeys_the_tokens_and_the_tls_of_grpc(start_server, sqlite_url, tmp_path):
    files = Certificates(tmp_path / "tls")
    tls = ["--tls-cert", files.cert, "--tls-key", files.key]
    server = start_server(sqlite_url, *tls, environment={"TOPICTREE_TOKENS": "read:look"})
    api, context = f"https://{server.http_address}/api", ssl.create_default_context(cafile=files.ca)
    assert post(f"{api}/ListCollections", context=context)[0] == 401
    assert post(f"{api}/ListCollections", context=context, authorization="Bearer look")[0] == 200
    assert post(f"{api}/SetLabel", context=context, authorization="Bearer look")[0] == 403
    with pytest.raises(OSError):
        post(f"http://{server.http_address}/api/ListCollections", authorization="Bearer look")
