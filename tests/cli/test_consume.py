"""`consume --once` on a real Redis."""

import json
from datetime import UTC, datetime

import pytest
import redis

from tests.client.corpus import DOCUMENTS
from tests.support.queues import Consumer, RedisQueue
from tests.support.text import planted_documents
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def own_redis(tmp_path_factory):
    with RedisQueue(tmp_path_factory.mktemp("queue"), appendonly="no") as server:
        yield server


@pytest.fixture
def queue(own_redis):
    own_redis.client.flushall()
    own_redis.command = f"consume {own_redis.url} --once --from tickets --to routed"
    return own_redis


def entries(queue, name):
    with redis.from_url(queue.url, decode_responses=True, encoding_errors="replace") as client:
        return [fields for _, fields in client.xrange(name)]


def uncommitted(queue):
    [group] = queue.client.xinfo_groups("tickets")
    return group["lag"] + group["pending"]


def test_a_backlog_is_learned_as_a_file_would_be_and_each_message_gets_its_route(shell, queue):
    documents = [{"id": it["id"], "text": it["text"]} for it in planted_documents(600, length=12)]
    queue.put(documents)
    assert shell.json(f"{queue.command} --min-probability 0.6") == {"routed": 600, "aside": 0}
    other = shell.client.using(f"{shell.collection}-file")
    expected = other.ingest(documents, min_probability=0.6)
    for route, it in zip(entries(queue, "routed"), expected, strict=True):
        assert (route["id"], int(route["topic_id"])) == (it.id, it.topic_id)
        assert json.loads(route["path"]) == [step.topic_id for step in it.path]
        assert len(json.loads(route["labels"])) == len(it.path)
        assert float(route["probability"]) == pytest.approx(it.probability, abs=1e-5)
        assert float(route["novelty"]) == pytest.approx(it.novelty, abs=1e-5)
    assert shell.json(queue.command)["routed"] == uncommitted(queue) == 0


def test_fields_are_chosen_as_for_files_and_the_queue_gives_what_is_missing(shell, queue):
    data = json.dumps({"body": "the parcel is late", "plan": "team"})
    queue.client.xadd("tickets", {"Subject": "Delay", "data": data}, id="1700000000000-0")
    queue.put([{"id": "T-1", "subject": "Refund", "at": "03/04/2024"}])
    options = "--text subject --text data.body --metadata data.plan --time at --date-order dmy"
    assert "no field 'at'" in shell(f"{queue.command} {options}").stderr
    first, second = shell.client.get(["tickets:1700000000000-0", "T-1"])
    assert first.excerpt.split() == ["Delay", "the", "parcel", "is", "late"]
    assert (first.metadata, first.time.timestamp()) == ({"data.plan": "team"}, 1_700_000_000)
    assert second.time == datetime(2024, 4, 3, tzinfo=UTC)


def test_bad_messages_go_aside_with_their_causes_and_hold_up_nothing(shell, queue):
    bad = {
        "no field 'text', only 'body'": {"body": "a parcel"},
        "not UTF-8": {"text": b"caf\xe9"},
        "give --date-order": {"text": "a parcel", "time": "03/04/2024"},
        "at most 1048576 bytes": {"text": "word " * 300_000},
        "not valid JSON": {"counts": "{"},
    }
    queue.put([{"text": "settles no order", "time": "25/04/2024"}, *bad.values()])
    queue.put([{"body": "whole loads of them"}] * 600 + [{"text": "the last"}])
    result = shell(queue.command)
    assert "2 messages routed, 605 set aside in tickets.aside" in result.stdout
    assert len(result.stderr.splitlines()) < 15
    aside = entries(queue, "tickets.aside")
    for cause, message in bad.items():
        it = next(it for it in aside if cause in it["topictree_cause"])
        place = it["topictree_origin"].removeprefix("tickets:")
        [(_, original)] = queue.client.xrange("tickets", place, place)
        assert it.keys() - {"topictree_cause", "topictree_origin"} == message.keys()
        assert all(it[key.decode()] == original[key].decode(errors="replace") for key in original)
    assert not uncommitted(queue)


@pytest.mark.parametrize("holder", ["same", "other"])
def test_a_message_that_was_trimmed_before_it_was_routed_is_told_of(shell, queue, holder):
    queue.put([{"text": "trimmed"}, {"text": "kept"}])
    queue.client.xgroup_create("tickets", "topictree", "0")
    [[_, taken]] = queue.client.xreadgroup("topictree", holder, {"tickets": ">"})
    queue.client.xclaim("tickets", "topictree", holder, 0, [id for id, _ in taken], idle=60_000)
    queue.client.xtrim("tickets", 1, approximate=False)
    assert shell.json(f"{queue.command} --name same") == {"routed": 1, "aside": 1}
    assert "deleted" in entries(queue, "tickets.aside")[0]["topictree_cause"]


def test_a_full_collection_stops_it_and_sets_nothing_aside(shell, queue, start_server, sqlite_url):
    server = start_server(sqlite_url, "--limit", "collection_documents=2")
    queue.put({"text": f"parcel {n}"} for n in range(5))
    assert "raise the limit" in shell(f"{queue.command} --server {server.address}", status=1).stderr
    assert uncommitted(queue) == 5 and not entries(queue, "tickets.aside")


@pytest.mark.parametrize("denied", ["xadd", "xack"])
def test_a_refusal_by_redis_stops_it_and_repeats_no_route(shell, queue, denied):
    queue.client.execute_command(f"ACL SETUSER router reset on >hunter2 ~* +@all -{denied}")
    queue.put([{"text": "a parcel"}])
    command = queue.command.replace("//", "//router:hunter2@")
    error = shell(f"{command} --timeout 5", status=1).stderr
    assert "refuses" in error and denied in error and "Trying again" not in error
    assert uncommitted(queue) == 1 and len(queue.routes()) == (denied == "xack")


def test_a_key_of_another_kind_in_the_place_of_the_routes_stops_it(
    shell, queue, shared_server, tmp_path
):
    options = "--collection", shell.collection
    with Consumer(tmp_path / "log", queue, shared_server.address, *options) as consumer:
        queue.client.set("routed", 1)
        queue.put([{"text": "a parcel"}])
        eventually(lambda: "refuses: WRONGTYPE" in consumer.log)
    assert uncommitted(queue) == 1


def test_a_webhook_gets_the_routes_before_they_are_committed(learned, queue, receiver):
    queue.put({"id": f"new-{n}", "text": it["text"]} for n, it in enumerate(DOCUMENTS[:5]))
    command = f"{queue.command.replace('routed', receiver.url)} --classify"
    before = learned.client.stats().digest
    receiver.answers = [400]
    assert "400 Bad Request: no_text" in learned(command, status=1).stderr
    assert uncommitted(queue) == 5
    receiver.answers = [503]
    learned(command)
    [body] = receiver.taken
    expected = learned.client.classify([it["text"] for it in DOCUMENTS[:5]])
    assert [it["labels"] for it in body["routes"]] == [
        [step.label for step in it.path] for it in expected
    ]
    assert not uncommitted(queue) and learned.client.stats().digest == before


def test_consumers_share_a_group(shell, queue, shared_server, tmp_path):
    def consumer(name):
        options = "--name", name, "--collection", shell.collection
        return Consumer(tmp_path / name, queue, shared_server.address, *options)

    with consumer("a") as a, consumer("b") as b:
        messages = ({"text": f"parcel {n}"} for n in range(10_000))

        def both_have_worked():
            queue.put([next(messages)])
            return a.metric("routed_total") and b.metric("routed_total")

        eventually(both_have_worked)
        eventually(lambda: a.metric("lag_messages") == 0)
    routed = {it["id"] for it in queue.routes()}
    assert len(routed) == queue.client.xlen("tickets") == shell.client.stats().document_count


def test_mistakes_are_told_before_anything_is_taken(shell, queue):
    queue.put([{"text": "a parcel"}])
    queue.client.set("plain", 1)
    for words, status, told in [
        (f"{queue.url} --to tickets", 2, "three different names"),
        (f"{queue.url} --to plain", 1, "plain is a string"),
        (f"{queue.url} --to routed --classify", 1, shell.collection),
        (f"{queue.url} --to routed --metrics 9", 1, "HOST:PORT"),
        (f"{queue.url} --to ftp://127.0.0.1", 2, "https://"),
        (f"{queue.url.replace('//', '//:hunter2@')} --to routed", 1, "password"),
        ("amqp://127.0.0.1 --to routed", 2, "kafka://"),
        ("kafka://user:hunter2@127.0.0.1 --to routed", 1, "--kafka-config"),
    ]:
        error = shell(f"consume --once --from tickets {words}", status=status).stderr
        assert told in error and "hunter2" not in error
    assert queue.client.xinfo_groups("tickets")[0]["last-delivered-id"] == b"0-0"
