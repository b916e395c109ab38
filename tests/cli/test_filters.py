"""A filter is applied whole or refused, alike by every question and through every interface."""

import json
import shlex
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

import topictree
from tests.cli.conftest import Shell
from topictree.engine.queries import listing, similar
from topictree.errors import InvalidArgumentError

METADATA = {
    "a": {"score": "1", "due": "2024-03-01"},
    "b": {"score": "2", "due": "2024-03-01T18:00:00Z", "plan": "team"},
    "c": {"score": "2.5", "due": "2024-03-02T00:30:00+02:00", "plan": "<=2"},
    "d": {"score": "10", "due": "2024-03-02", "order": "9007199254740993"},
    "e": {"score": "nan", "due": "2024-13-01", "order": "9007199254740992"},
    "f": {},
}


@pytest.fixture(scope="module")
def scored(shared_server):
    with Shell(shared_server.address) as shell:
        shell.client.ingest(
            {"id": id, "text": f"parcel late {id * 4}", "time": "2024-03-05", "metadata": metadata}
            for id, metadata in METADATA.items()
        )
        yield shell


@pytest.mark.parametrize(
    ("written", "passing"),
    [
        ("score=1 score=2", "ab"),
        ("score<=2", "ab"),
        ("score<2", "a"),
        ("score>2", "cd"),
        ("score>=2 score<10", "bc"),
        ("score>=2 score<=2", "b"),
        ("score=1 score>=10", "ad"),
        ("score!=1 score!=2", "cdef"),
        ("score<5 score!=2", "ac"),
        ("score<=2 plan=team", "b"),
        ("plan=<=2", "c"),
        ("plan=", "adef"),
        ("order>9007199254740992", "d"),
        ("due<=2024-03-01", "abc"),
        ("due>2024-03-01", "d"),
        ("due>=2024-03-01T18:00", "bcd"),
    ],
)
def test_every_question_passes_the_same_documents(scored, written, passing):
    options = " ".join(f"--metadata {shlex.quote(it)}" for it in written.split())
    assert "".join(it["id"] for it in scored.objects(f"export {options}")) == passing
    found = scored.client.similar("parcel late", metadata=written.split())
    assert sorted(it.document.id for it in found) == list(passing)
    for question in "trends", "report":
        periods = scored.json(f"{question} --by month {options}")["periods"]
        assert sum(it["document_count"] for it in periods) == len(passing)


def test_a_mapping_takes_lists_and_keeps_its_values_as_text(scored):
    def ids(metadata):
        return "".join(it.id for it in scored.client.documents(metadata=metadata))

    assert (ids({"score": [1, 10]}), ids({"plan": "<=2"}), ids("score <= 2")) == ("ad", "c", "ab")
    for senseless in {"score": []}, {"score": {"<=": 2}}:
        with pytest.raises(InvalidArgumentError):
            ids(senseless)


def test_a_report_says_what_it_counted(scored):
    text = scored("report --metadata score=1 --metadata 'score>2' --metadata plan!=team").stdout
    assert "3 documents with score 1 or > 2 and plan not team" in text


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("export --metadata score", 2, "KEY=VALUE"),
        ("export --metadata 'plan>team'", 1, "only a number"),
        ("trends --metadata 'score<2' --metadata 'score>=2'", 1, "empty"),
        ("report --metadata 'due>1' --metadata 'due<2024-03-01'", 1, "with a date"),
        ("export --word parcel --word late", 2, "one value"),
        ("trends --source mail --source chat", 2, "one value"),
    ],
)
def test_what_cannot_be_applied_whole_is_refused(scored, line, status, cause):
    assert cause in scored(line, status=status).stderr


def test_json_takes_conditions_and_drops_no_key(scored, shared_server):
    def listed(fields):
        body = f'{{"collection": "{scored.collection}", {fields}}}'.encode()
        address = f"http://{shared_server.http_address}/api/ListDocuments"
        with urlopen(Request(address, body, {"Content-Type": "application/json"})) as answer:
            return [it["id"] for it in json.load(answer)["documents"]]

    above = '"conditions": [{"key": "score", "operator": ">", "value": "5"}]'
    assert listed(f'"metadata": {{"score": "1"}}, {above}') == ["a", "d"]
    for fields in '"metadata": {"score": "1", "score": "2"}', above.replace(">", "~"):
        with pytest.raises(HTTPError, match="400"):
            listed(fields)


def test_a_rare_value_is_found_beyond_the_first_candidates(sqlite_url, monkeypatch):
    monkeypatch.setattr(similar, "_CANDIDATES", 60)
    monkeypatch.setattr(listing, "_METADATA_BUDGET", 1)
    monkeypatch.setattr(listing, "_RUN", 16)
    rare = {"id": "rare", "text": "parcel invoice refund twice", "metadata": {"plan": "rare"}}
    with topictree.open(sqlite_url) as client:
        client.ingest([rare, *({"id": n, "text": "parcel late"} for n in range(200))])
        client.delete(7)
        assert [it.document.id for it in client.similar(id=0, metadata="plan=rare")] == ["rare"]
        doubtful = client.documents(metadata="plan=rare", least_certain_first=True)
        assert [it.id for it in doubtful] == ["rare"]


@pytest.mark.parametrize(("slip", "meant"), [("score==2", "score=2"), ("score=<2", "score<=2")])
def test_a_comparison_that_is_read_as_a_text_is_pointed_out(scored, slip, meant):
    assert f"write {meant!r}" in scored(f"export --metadata '{slip}'").stderr
