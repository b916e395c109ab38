"""The explorer's main flows in Firefox. The tests in tests/explorer go deeper, in Chromium."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

import topictree
from tests.firefox.page import soon
from tests.support.text import SUBJECTS, planted, planted_documents
from topictree.cli import main


def test_a_file_is_learned_with_its_categories(page, client, tmp_path):
    rows = (f"{it.id},2024-03-01,{it.text},{it.area}" for it in planted(200))
    (file := tmp_path / "tickets.csv").write_text(
        "\n".join(["Ticket ID,Created,Body,Queue", *rows])
    )
    page.driver.get(client.page)
    page.find("#upload")
    page.driver.find_element(By.NAME, "file").send_keys(str(file))
    page.click('[aria-label="Read Queue as"] option', "Your category")
    page.find("#preview .card", planted(1)[0].area)
    page.find("#forecast", "200 will be added")
    page.click("button:enabled", "Learn this file")
    page.find("#progress", "tickets.csv: 200 added")
    page.click("#tools a", "Accuracy")
    page.find("#page", "of 200 tagged documents")
    assert {it.label for it in client.tree().children(1)} == {"food", "science", "sport"}


def test_the_picture_is_sized_by_documents_and_the_address_keeps_the_place(page, client):
    client.ingest(planted_documents(400))
    page.driver.get(client.page)
    branches, whole = client.tree().children(1), page.find("#picture").rect
    for branch in branches:
        tile = page.find(f'.tile[href="#topic={branch.topic_id}"]').rect
        share = tile["width"] * tile["height"] / (whole["width"] * whole["height"])
        assert share == pytest.approx(branch.document_count / 400, abs=0.02)
    leaf = client.search("racket")[0]
    page.click(f'.tile[href="#topic={leaf.topic_id}"]')
    page.find("#page h2", leaf.label)
    page.driver.refresh()
    page.find("#page h2", leaf.label)
    page.driver.back()
    page.find("#tools [aria-current]", "Rising and new")
    client.ingest(planted_documents(450))
    page.find("#totals", "450 documents")


def test_documents_are_found_read_and_downloaded(page, client, downloads):
    client.ingest(planted_documents(200))
    page.driver.get(client.page)
    page.find("#search")
    page.type("/", "racket", Keys.ENTER)  # Firefox has a search of its own on that key.
    page.find("#page h2", "racket")
    page.click("#page a", "List ")
    page.click("#page button", "Download CSV")
    hits = {it.id for it in client.documents(word="racket")}
    file = downloads / f"{client.get_collection().name}.csv"

    def saved():
        lines = file.read_text("utf-8-sig").splitlines() if file.exists() else []
        assert {row["id"] for row in csv.DictReader(lines)} == hits
        return hits

    soon(saved)
    page.click(".rows a")
    page.find("blockquote", "racket")
    page.click("#tools a", "Classify")
    page.find("#page textarea").send_keys(" ".join(SUBJECTS["baking"]))
    page.find("#page li", client.search("yeast")[0].label)


def test_the_tree_is_tidied_and_an_edit_is_taken_back(page, client):
    client.ingest(planted_documents(200))
    tennis = client.search("racket")[0].topic_id
    baking = client.label_topic(client.search("yeast")[0].topic_id, "Baking")
    page.driver.get(f"{client.page}#topic={tennis}")
    page.edit("Rename", "<b>Tennis", Keys.ENTER)
    page.find("#page h2", "<b>Tennis")
    page.edit("Merge", "bakin", Keys.ENTER)
    page.find("#page h2", "Baking")
    page.click("#undo")
    page.find("#outline", "<b>Tennis")

    page.driver.get(f"{client.page}#documents&topic={tennis}")
    page.click(".rows input[type=checkbox]")
    page.edit("Move to a topic", "bakin", Keys.ENTER)
    assert [it.taught_topic_id for it in client.documents() if it.taught_topic_id] == [baking]


def test_a_rise_is_shown_and_explained(page, client):
    start = datetime(2024, 3, 1, tzinfo=UTC)
    usual = planted_documents(600, subjects=[it for it in SUBJECTS if it != "tennis"])
    burst = planted_documents(120, subjects=["tennis"], prefix="tennis")
    client.ingest(
        {**one, "time": start + timedelta(days=min(number // 60, 9))}
        for number, one in enumerate(usual + burst)
    )
    page.driver.get(client.page)
    page.click(".news a")
    page.find("#page", "Highest on 2024-03-10")
    page.find(".why h3", "Why did it rise?")
    page.find(".why", "would be usual")


def test_a_token_is_asked_for_and_forgotten(page, start_server, sqlite_url):
    server = start_server(sqlite_url, environment={"TOPICTREE_TOKENS": "write:touch"})
    with topictree.Client(server.address, token="touch") as client:
        client.ingest(planted_documents(50))
    page.driver.get(f"http://{server.http_address}/")
    page.find("#sign-in input").send_keys("touch", Keys.ENTER)
    page.find("#totals", "50 documents")
    page.click("#sign-out")
    page.find("#sign-in input")
    assert "50 documents" not in page.driver.page_source


def test_the_page_for_a_colleague_works_from_a_file(page, client, shared_server, tmp_path):
    client.ingest(planted_documents(200))
    leaf, file = client.search("racket")[0], tmp_path / "tree.html"
    where = ["--server", shared_server.address, "--collection", client.get_collection().name]
    main(["tree", "--html", str(file), *where], standalone_mode=False)
    page.driver.get(file.as_uri())
    page.click(f'.tile[href="#topic={leaf.topic_id}"]')
    page.find("#panel h2", leaf.label)
