"""`label --suggest`, against a stand-in for a language model on a local port."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.client.corpus import DOCUMENTS


def completion(content):
    return 200, {}, json.dumps({"choices": [{"message": {"content": content}}]})


class StandIn(ThreadingHTTPServer):
    """Gives the `replies` in turn, and after them titles made of each topic's first word."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        topics = facts(request)["topics"]
        usual = completion("\n".join(f"{it['id']} | About {it['words'][0]} | Oh." for it in topics))
        status, headers, body = self.server.replies.pop(0) if self.server.replies else usual
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def facts(request):
    return json.loads(request["messages"][-1]["content"])


@pytest.fixture
def model():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_titles_are_shown_and_applied_on_request_and_names_stand(shell, model):
    shell.client.ingest(DOCUMENTS)
    named, leaf, *_ = shell.client.tree().leaves
    shell.client.label_topic(named.topic_id, "Ours")
    before, command = shell.client.tree(), f"label --suggest --url {model.url} --model small"
    planned = shell.json(f"{command} --dry-run")["requests"]
    families = [[it["id"] for it in facts(request)["topics"]] for request in planned]
    parents = {it.topic_id: it.parent_id for it in before}
    assert len(families) < sum(map(len, families)) == len(before) - 2 and not model.requests
    assert all(len(set(map(parents.get, family))) == 1 for family in families)

    shown = shell(command, TOPICTREE_LABEL_API_KEY="sesame")
    assert f"Sending to {model.url}" in shown.stderr and "excerpts" in shown.stderr
    assert f"About {leaf.words[0].word}" in shown.stdout and shell.client.tree() == before
    path, key, request = model.requests[0]
    assert (path, key, request["model"]) == ("/v1/chat/completions", "Bearer sesame", "small")
    assert request in planned and facts(request)["topics"][0]["excerpts"]
    assert any("Ours" in facts(it)["beside"] for *_, it in model.requests)

    digest = shell.client.stats().digest
    assert shell.json(f"{command} --apply")["applied"]
    after = {it.topic_id: (it.label, it.named) for it in shell.client.tree()}
    assert after[leaf.topic_id] == (f"About {leaf.words[0].word}", False)
    assert after[named.topic_id] == ("Ours", True) and shell.client.stats().digest == digest
    assert "“Oh.”" in shell(f"tree --topic {leaf.topic_id}").stdout
    shell(f"label {leaf.topic_id} '' --title")
    assert shell.client.topic(leaf.topic_id).topic.label == leaf.label


def for_one_leaf(learned, model):
    return f"label {learned.client.tree().leaves[0].topic_id} --suggest --url {model.url}"


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        ('Here is a title:\n\n**Title: "Late parcels."**\nIt fits because', "Late parcels"),
        ("<think>Hm.\nWell.</think>\n# <b>Late</b>\x1b[31m \u202eparcels\x00", "Late parcels"),
        ("parcel " * 5000, "parcel " * 7 + "parcel…"),
        ("<reasoning>Hm</reasoning>Late parcels", "Late parcels"),
        ("<thinking>\nHm\n</thinking>\nLate parcels | They are late.", "Late parcels"),
        ("[THINK]Hm[/THINK]1. Late parcels", "Late parcels"),
        ([{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "Late"}], "Late"),
        ('```json\n[{\n"id": 0,\n"title": "Late"}]\n```', "Late"),
    ],
    ids=["chatty", "marked", "long", "reasoning", "thinking", "brackets", "parts", "json"],
)
def test_a_reply_becomes_one_short_line_of_plain_text(learned, model, reply, title):
    model.replies = [completion(reply)]
    assert learned.json(for_one_leaf(learned, model))["titles"][0]["title"] == title


def test_a_rate_limit_is_waited_out(learned, model):
    model.replies = [(429, {"Retry-After": "1"}, ""), completion("Patience")]
    assert "Patience" in learned(for_one_leaf(learned, model)).stdout


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(" \n"), "was empty"),
        (completion(None), "was empty"),
        (completion("<reasoning>It was cut short"), "was empty"),
        ((200, {}, "<html>"), "no chat completion"),
        ((200, {}, " " * 1_000_001), "longer than"),
        ((401, {}, "the key sesame is wrong"), "status 401 the key … is wrong"),
        ((307, {"Location": "/elsewhere"}, ""), "status 307"),
    ],
)
def test_a_bad_reply_costs_only_its_own_titles(learned, model, reply, cause):
    model.replies = [reply]
    result = learned(f"label --suggest --url {model.url} --api-key sesame --json", status=1)
    assert cause in result.stderr and "sesame" not in result.stderr
    later = [it["id"] for *_, request in model.requests[1:] for it in facts(request)["topics"]]
    assert sorted(it["topic_id"] for it in json.loads(result.stdout)["titles"]) == sorted(later)
    assert later


def test_a_topic_that_a_reply_leaves_out_is_asked_about_alone(learned, model):
    command = f"label --suggest --url {model.url}"
    first, *others = (
        it["id"] for it in facts(learned.json(f"{command} --dry-run")["requests"][0])["topics"]
    )
    model.replies = [completion(f"| id | title |\n|---|---|\n| {first} | Late | They are late. |")]
    titles = {it["topic_id"]: it for it in learned.json(command)["titles"]}
    assert (titles[first]["title"], titles[first]["summary"]) == ("Late", "They are late.")
    alone = [facts(request)["topics"] for *_, request in model.requests[1 : len(others) + 1]]
    assert [it["id"] for (it,) in alone] == others and others
    assert len(titles) == len(learned.client.tree()) - 1


def test_it_stops_when_nothing_answers(learned):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        result = learned(f"label --suggest --apply --url {url}", status=1)
    assert result.stderr.count("no reply") == 3 and "Stopped" in result.stderr


@pytest.mark.parametrize("words", ["--suggest", "--suggest --url ftp://", "2 x --apply", "2", ""])
def test_a_wrong_command_line_is_refused(learned, words):
    learned(f"label {words}", status=2)


def test_the_tree_has_lines_on_request_and_never_in_its_page(shell, tmp_path):
    shell.client.ingest({"id": str(n), "text": f"The disk is full on web-{n}"} for n in range(30))
    assert "“The disk is full…”" in shell("tree --lines").stdout
    assert not any(it.get("line") for it in shell.json("tree")["topics"])
    shell(f"tree --lines --html {tmp_path / 'tree.html'}", status=2)
