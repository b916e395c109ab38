"""Jobs that a person finishes in the explorer."""

import csv
import re

from click.testing import CliRunner
from playwright.sync_api import expect

from tests.explorer.looking import heading, part, search
from tests.support.text import planted, planted_documents
from topictree.cli import main


def shown_ids(page):
    links = page.locator(".rows a").evaluate_all("links => links.map(link => link.hash)")
    return [re.match(r"#document=([^&]+)", link)[1] for link in links]


def test_all_documents_of_a_topic_page_by_page_and_one_by_one(visit, learned):
    branch = learned.tree().children(1)[0]
    ids = [it.id for it in learned.documents(topic_id=branch.topic_id, newest_first=True)]
    page = visit(f"{learned.page}#topic={branch.topic_id}")
    page.get_by_role("link", name="All documents").click()
    expect(page.locator("#page")).to_contain_text(f"1 to 50 of {len(ids)} documents")
    page.keyboard.press("n")
    expect(page.locator("#page")).to_contain_text(f"51 to 100 of {len(ids)} documents")
    assert shown_ids(page) == ids[50:100]
    page.locator(".rows a").nth(48).focus()
    page.keyboard.type("j\n")
    expect(heading(page)).to_have_text(ids[99])
    similar = learned.similar(id=ids[99])[0].document
    expect(part(page, "Similar").get_by_role("link").first).to_have_attribute(
        "href", f"#document={similar.id}"
    )
    page.get_by_role("link", name="Next").click()
    expect(heading(page)).to_have_text(ids[100])
    page.go_back()
    page.go_back()
    expect(page.locator(".rows a").last).to_be_focused()
    expect(page.locator(".rows a").last).to_be_in_viewport()
    page.reload()
    page.get_by_role("link", name="Previous page").click()
    expect(page.locator("#page")).to_contain_text("1 to 50 of")
    assert shown_ids(page) == ids[:50]


def test_a_list_is_filtered_and_downloads_as_export_writes_it(visit, learned, shared_server):
    page = visit(f"{learned.page}#documents&order=oldest")
    for field, value in ("subject", "baking"), ("source", "=desk"):
        page.get_by_label("Only where").select_option(label=field)
        page.get_by_label("Value").fill(value)
        page.keyboard.press("Enter")
    page.get_by_label("From").fill("2024-03-02")
    page.get_by_label("To", exact=True).fill("2024-03-04")
    where = ["--server", shared_server.address, "--collection", learned.get_collection().name]
    filters = ["--metadata=subject=baking", "--source==desk", "--since=2024-03-02"]
    export = ["export", "--format=csv", *where, *filters, "--until=2024-03-05"]
    expected = list(csv.reader(CliRunner().invoke(main, export).stdout.splitlines()))
    expect(page.locator("#page")).to_contain_text(f"of {len(expected) - 1} documents")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    text = download.value.path().read_text(encoding="utf-8-sig")
    assert [[*map(cell, row)] for row in csv.reader(text.splitlines())] == [
        [*map(cell, row)] for row in expected
    ]
    page.get_by_role("button", name="Remove the filter source: =desk").click()
    expect(page.locator(".rows")).to_contain_text("mail")


def test_a_list_takes_either_value_and_comparisons(visit, client):
    client.ingest(
        {"id": it.id, "text": it.text, "metadata": {"score": number % 10 + 1}}
        for number, it in enumerate(planted(40))
    )
    page = visit(f"{client.page}#documents")

    def add(comparison, value, outcome):
        page.get_by_label("Comparison").select_option(label=comparison)
        page.get_by_label("Value").fill(value)
        page.keyboard.press("Enter")
        expect(page.locator("#page")).to_contain_text(outcome)

    add("is", "10", re.compile(r"(?<!\d)4 documents"))
    add("is", "9", "8 documents")
    add("is at most", "low", "only a number")
    add("is at most", "2", "16 documents")
    add("is not", "1", "12 documents")
    page.reload()
    page.get_by_role("button", name="Remove the filter score is at most 2").click()
    expect(page.locator("#page")).to_contain_text("8 documents")


def cell(text):
    """One side writes 1 where the other writes 1.0."""
    return text.removesuffix(".0")


def test_a_chart_is_broken_down_and_filtered_by_metadata(visit, learned):
    page = visit(f"{learned.page}#topic=1")
    page.get_by_label("Break down by").select_option(label="subject")
    chart = part(page, "Documents by day")
    expect(chart.locator("li", has_text="tennis")).to_contain_text("120 of its 120 documents")
    page.get_by_label("Only where").select_option(label="source")
    page.get_by_label("Value").fill("mail")
    page.keyboard.press("Enter")
    expect(chart).to_contain_text("Highest on 2024-03-10: 90 documents")
    page.reload()
    chart.get_by_role("link", name="tennis").click()
    expect(page.locator("#page")).to_contain_text("1 to 50 of 60 documents")


def test_search_finds_what_the_tokeniser_cuts_in_two_and_every_label(visit, client):
    texts = [
        "ASP.NET routing",
        "mod_rewrite loops",
        "Visual Studio hangs",
        "世界杯开幕",
        "error 404",
    ]
    client.ingest(planted_documents(200) + [{"id": text, "text": text} for text in texts])
    topics = list(client.tree())[1:]
    for topic in topics:
        client.label_topic(topic.topic_id, f"Queue {topic.topic_id}")
    page = visit(client.page)
    queries = ["asp.net", "mod_rewrite", "visual studio", "世界杯", "404"]
    for query, text in zip(queries, texts, strict=True):
        search(page, query)
        expect(part(page, "Latest documents").locator(".excerpt")).to_have_text([text])
    page.get_by_role("link", name="List 1 document").click()
    expect(page.locator(".rows .excerpt")).to_have_text(["error 404"])
    search(page, "queue")
    expect(part(page, "In labels").get_by_role("link")).to_have_count(len(topics))
    search(page, f"#{topics[-1].topic_id}")
    expect(part(page, "The topic with this id")).to_contain_text(f"Queue {topics[-1].topic_id}")
