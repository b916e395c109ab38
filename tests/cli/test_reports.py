"""`report`, and `alerts` with a stand-in for a webhook."""

import json
import re
from datetime import datetime, timedelta
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.cli.conftest import Shell
from tests.support.text import SUBJECTS, planted_documents
from topictree.cli import chat_forms, report_wording
from topictree.cli.report_page import report_page

MARKUP = "<!channel> @here <b>#general</b> [a](https://example.com) <@U1|www.example.com> \x1b[2J"


@pytest.fixture(scope="module")
def outage(shared_server):
    """Four calm days, and one of tennis. Whatever its users can write has markup in it."""
    documents = planted_documents(400, subjects=list(SUBJECTS)[:5], length=20)
    documents += planted_documents(100, subjects=["tennis"], prefix=MARKUP[:24], length=20)
    with Shell(shared_server.address) as shell:
        shell.client.create_collection(themes=False, ignore_passages=False)
        shell.client.ingest(
            {
                "id": it["id"],
                "text": f"{MARKUP} {it['text']}",
                "time": datetime(2024, 3, 4) + timedelta(days=n / 100),
                "metadata": {"plan": ("free", MARKUP)[n % 2]},
            }
            for n, it in enumerate(documents)
        )
        shell.client.label_topic(shell.client.get(documents[-1]["id"])[0].topic_id, MARKUP[:-4])
        yield shell


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, _attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_report_says_the_same_as_text_json_and_a_page(outage, tmp_path):
    command = "report --by day --breakdown plan"
    report, text = outage.json(command), outage(command).stdout
    outage(f"{command} --html {tmp_path}/day.html")
    page = Page((tmp_path / "day.html").read_text())
    assert [it["document_count"] for it in report["groups"]] == [50, 50]
    finding = report["new"][0]
    for shown in text, page.text:
        assert "2024-03-08 (UTC)" in shown
        assert f"“{finding['headline']}” is new, with {finding['document_count']} doc" in shown
        assert (
            "Largest reasons" in shown and "score" not in shown.split("All topics")[1][:99].lower()
        )
        assert finding["examples"][0]["excerpt"][-40:] in shown
        assert MARKUP[:-5] in shown and "\x1b" not in shown
    assert not page.tags & {"a", "b", "script"}


def test_all_others_are_listed_only_if_there_are_any(outage):
    report = outage.client.report("day", end_time="2024-03-08")
    scope = report_wording.Scope("default", "", None, [])
    assert "All others" not in outage("report --by day --until 2024-03-08").stdout
    assert "All others" not in report_page(report, scope)
    assert "All others" in report_page(report._replace(reasons=report.reasons[1:]), scope)


def test_the_opening_names_a_large_reason_that_moved_and_is_no_finding(outage):
    report = outage.client.report("day", end_time="2024-03-08")
    scope = report_wording.Scope("default", "", None, [])
    assert report_wording.summary(report, scope)[-1].startswith("No single subject")
    moved = report.reasons[0]._replace(document_count=60, expected_count=40, score=3.5)
    told = f"Of the largest reasons, “{moved.label}” (+20) is clearly above usual."
    assert report_wording.summary(report._replace(reasons=[moved]), scope)[-1] == told
    assert told not in report_wording.summary(report._replace(reasons=[moved], rose=[moved]), scope)


@pytest.mark.parametrize("command", ["report", "trends"])
def test_a_breakdown_by_a_key_that_was_not_kept_says_so(outage, command):
    assert "No document counted has 'plam'" in outage(f"{command} --breakdown plam").stderr
    assert not outage(f"{command} --breakdown plan").stderr


def test_the_times_of_a_report_are_in_its_zone(outage):
    text = outage("report --since 2024-03-07 --until 2024-03-09 --time-zone Asia/Tokyo").stdout
    assert "2024-03-07 to 2024-03-08 (Asia/Tokyo)" in text
    assert "No documents" in outage("report --metadata plan=none").stdout
    week = outage("report").stdout
    assert "none just before" in week and "partly covered: the documents end on 2024-03-08" in week
    assert "--by" in outage("report --since 2024-03-07 --by day", status=2).stderr
    assert "time zone" in outage("report --since 2024-03-07 --time-zone Mars", status=1).stderr


def test_an_alert_is_retried_kept_until_it_is_taken_and_sent_once(outage, receiver, tmp_path):
    command = f"alerts --once --since 2024-03-01 --state {tmp_path}/place --webhook {receiver.url}"
    for status in 404, 302:
        receiver.answers = [status]
        failure = outage(command, status=1).stderr
        assert str(status) in failure and "secret" not in failure
        assert "no_text \\x1b at /*** long" in failure and len(failure) < 400
    receiver.answers = [500, None, 429]
    [alert] = outage.objects(command)
    assert not outage.objects(command)
    [message] = receiver.taken
    text = message["text"]
    assert f"{alert['document_count']} of {alert['arrival_count']} documents" in text
    assert "&lt;!channel&gt; @here" in text.replace("\u200b", "")
    assert not re.search(r"[<>\x1b]|[@#.]\w|://|\]\(", text)


def test_each_chat_gets_its_own_form_in_which_text_stays_text(outage, receiver):
    for form in "google-chat", "teams":
        outage(f"alerts --once --since 2024-03-01 --webhook {receiver.url} --webhook-form {form}")
    google, teams = receiver.taken
    assert list(google) == ["text"]
    [attachment] = teams["attachments"]
    assert teams["type"] == "message" and attachment["content"]["type"] == "AdaptiveCard"
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    runs = [run for block in attachment["content"]["body"] for run in block["inlines"]]
    assert {run["type"] for run in runs} == {"TextRun"}
    for text in google["text"], "\n".join(run["text"] for run in runs):
        assert "<!channel> @here" in text.replace("\u200b", "")
        assert not re.search(r"<[^\u200b]|\x1b|[@#.]\w|://|\]\(", text)
    assert chat_forms.message("google-chat", ["``` *a*"])["text"].count("```") == 2
    for form in chat_forms.FORMS:
        assert 15_000 < len(json.dumps(chat_forms.message(form, ["長" * 900] * 50))) < 28_000


@pytest.mark.parametrize(
    ("host", "form"),
    [
        ("hooks.slack.com", "slack"),
        ("chat.example.com/chat.googleapis.com", "slack"),
        ("chat.googleapis.com", "google-chat"),
        ("a.b.environment.api.powerplatform.com:443", "teams"),
        ("prod-1.westus.logic.azure.com:443", "teams"),
    ],
)
def test_an_address_tells_its_form(host, form):
    assert chat_forms.form_at(f"https://{host}/a?b=c") == form


def test_alerts_start_from_now_and_keep_their_place_unasked(shell, tmp_path):
    home = {"XDG_CONFIG_HOME": str(tmp_path), "HOME": str(tmp_path)}
    shell.client.create_collection(themes=False)
    shell.client.ingest(planted_documents(300, subjects=list(SUBJECTS)[:5], length=20))
    assert not shell("alerts --once", **home).stdout
    shell.client.ingest(planted_documents(50, subjects=["tennis"], prefix="new", length=20))
    assert shell("alerts --once", **home).stdout.count("would be usual") == 1
    assert not shell("alerts --once", **home).stdout

    for text in "id,text\n", '{"cursor": "nonsense"}':
        Path("other").write_text(text)
        assert "no state of alerts" in shell("alerts --once --state other", status=1).stderr
        assert Path("other").read_text() == text
    assert "https://" in shell("alerts --webhook hooks", status=2).stderr
