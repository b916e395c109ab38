"""What the explorer's HTTP calls let in."""

import json
import re
import ssl
import urllib.error
import urllib.request
from collections import Counter
from datetime import UTC, datetime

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


@pytest.mark.parametrize("host", ["rebound.example", "localhost.rebound.example", "[:"])
def test_a_call_by_another_sites_name_is_refused(api, host):
    assert post(f"{api}/ListCollections")[0] == 200
    assert post(f"{api}/ListCollections", host=host)[0] == 403


def upload(api, call, file, line=-1, **plan):
    body = json.dumps({"collection": "uploaded", "name": "a.txt", **plan}).encode() + b"\n" + file
    status, answer = post(f"{api}/{call}", body, content_type="application/octet-stream")
    return status, json.loads(answer.splitlines()[line])


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("../lines.txt", b"red comet\nblue comet\n", "red comet"),
        ("a.jsonl", b'{"id": 1, "tokens": ["red", "comet"]}', "red comet"),
        ("a.json", b'[{"n": 1, "post": {"body": "red comet", "by": "A"}}]', "red comet"),
        ("a.csv", b"n,Subject,Body,Type\n1,red comet,seen by me,x\n", "red comet\nseen by me"),
    ],
)
def test_a_preview_finds_the_text_of_a_file(api, name, file, text):
    _, preview = upload(api, "PreviewFile", file, line=0, name=name)
    assert preview["documents"][0]["excerpt"] == text


@pytest.mark.parametrize(
    ("file", "plan", "words"),
    [
        (b"", {}, "the file has no rows"),
        (b"%PDF-1.7", {}, "PDF"),
        (b"text", {"roles": 7}, "plan of the upload"),
        (b"text", {"time_zone": "Mars", "encoding": "zlib"}, "Mars|zlib"),
    ],
)
def test_a_bad_upload_gets_a_reason_that_names_no_folder(api, file, plan, words):
    status, refusal = upload(api, "PreviewFile", file, **plan)
    assert status == 400 and re.search(words, refusal["message"])
    assert "topictree-upload" not in refusal["message"]


def test_a_file_that_is_sent_again_adds_nothing_however_its_ids_were_spelled(api, client):
    client.ingest([{"id": "1.0", "text": "red comet"}])
    plan = {"collection": client.get_collection().name, "roles": {"id": ["id"], "text": ["text"]}}
    file = b"id,text\n1.0,red comet\n2.0,blue comet\n"
    tallies = [upload(api, "LearnFile", file, name="a.csv", **plan)[1]["tally"] for _ in range(2)]
    assert [it["unchanged"] for it in tallies] == [1, 2]
    assert [it.id for it in client.documents()] == ["1.0", "2"]


def test_an_upload_neither_doubles_nor_overwrites_rows(api, client):
    def tally(file, ids=(), **plan):
        plan |= {"collection": client.get_collection().name, "roles": {"id": ids, "text": ["text"]}}
        return +Counter(upload(api, "LearnFile", file, name="a.csv", **plan)[1]["tally"])

    client.create_collection()
    assert tally(b"text,status\nred comet,open\n") == {"added": 1}
    assert tally(b"text,status\nred comet,done\n") == {"unchanged": 1}
    turns = b"id,text\n1,red comet\n1,blue comet\n"
    assert tally(turns, ["id"]) == {"added": 1, "refused": 1}
    assert tally(turns, ["id"], same_id="join") == {"replaced": 1}
    assert client.get(1)[0].excerpt == "red comet blue comet"


def test_a_document_keeps_what_no_chosen_column_speaks_of(api, client):
    def learn(file, **roles):
        plan = {"name": "a.csv", "collection": client.get_collection().name}
        roles |= {"id": ["id"], "text": ["text"]}
        return +Counter(upload(api, "LearnFile", file, roles=roles, **plan)[1]["tally"])

    known = {"time": datetime(2024, 3, 1, tzinfo=UTC), "source": "mail"}
    metadata = {"plan": "pro", "status": "open"}
    client.ingest({"id": it, "text": "red comet", "metadata": metadata} | known for it in "123")
    file = b"id,text,status\n1,red comet,open\n2,blue comet,done\n3,red comet,\n"
    assert learn(file, metadata=["status"]) == {"unchanged": 1, "replaced": 1, "updated": 1}
    stored = client.get(["1", "2", "3"])
    assert all({"time": it.time, "source": it.source} == known for it in stored)
    assert [it.metadata for it in stored] == [
        metadata,
        metadata | {"status": "done"},
        {"plan": "pro"},
    ]


def test_a_preview_counts_as_the_upload_then_does(api, client):
    known = {"text": "red comet", "time": datetime(2024, 3, 1, tzinfo=UTC), "source": "mail"}
    known |= {"metadata": {"plan": "pro", "status": "open"}, "kind": "Sky"}
    client.ingest((known | {"id": it} for it in range(1, 9)), teach="kind")
    client.label_topic(client.get(1)[0].path[1].topic_id, "Heavens")
    file = b"""id,text,time,source,status,kind
1,red comet,2024-03-01,mail,open,Sky
2,red comet,2024-03-01,mail,open,-
3,red comet,2024-03-02,mail,open,Sky
4,red comet,2024-03-01,chat,open,Sky
5,red comet,2024-03-01,mail,done,Sky
6,red comet,2024-03-01,mail,open,Sea
7,red comet,,mail,open,Sky
8,blue comet,2024-03-01,mail,open,Sky
9,red comet,2024-03-01,mail,open,Sky
10,red comet,soon,mail,open,Sky"""
    roles = {it: [it] for it in ("id", "text", "time", "source")}
    roles |= {"metadata": ["status"], "teach": ["kind"]}
    plan = {"name": "a.csv", "collection": client.get_collection().name, "roles": roles}
    foretold, done = (upload(api, it, file, **plan)[1] for it in ("PreviewFile", "LearnFile"))
    expected = {"unchanged": 2, "updated": 5, "replaced": 1, "added": 1, "refused": 1}
    assert foretold["tally"] == done["tally"] == expected


def test_choices_are_kept_with_the_collection_and_are_none_of_its_settings(api, client):
    where = {"collection": (before := client.create_collection()).name}

    def save(choices):
        return post(f"{api}/SaveUploadChoices", json.dumps(where | {"choices": choices}).encode())[
            0
        ]

    assert (save("[1]"), save("x" * 20_000)) == (200, 400)
    assert client.update_collection(max_leaves=9).settings == before.settings | {"max_leaves": 9}
    answer = json.loads(post(f"{api}/GetCollection", json.dumps(where).encode())[1])
    assert answer["collection"]["settings"]["upload_choices"] == "[1]"


def test_it_obeys_the_tokens_and_the_tls_of_grpc(start_server, sqlite_url, tmp_path):
    files = Certificates(tmp_path / "tls")
    tls = ["--tls-cert", files.cert, "--tls-key", files.key]
    server = start_server(sqlite_url, *tls, environment={"TOPICTREE_TOKENS": "read:look"})
    api, context = f"https://{server.http_address}/api", ssl.create_default_context(cafile=files.ca)
    assert post(f"{api}/ListCollections", context=context)[0] == 401
    assert post(f"{api}/ListCollections", context=context, authorization="Bearer look")[0] == 200
    assert post(f"{api}/SetLabel", context=context, authorization="Bearer look")[0] == 403
    file = {"content_type": "application/octet-stream", "authorization": "Bearer look"}
    assert post(f"{api}/PreviewFile", context=context, **file)[0] == 403
    with pytest.raises(OSError):
        post(f"http://{server.http_address}/api/ListCollections", authorization="Bearer look")
