"""Searching, and finding one's way in a list."""

from playwright.sync_api import expect

from tests.explorer.looking import heading, part, search
from tests.support.text import planted_documents


def test_a_list_goes_by_dates_shows_its_filters_and_is_returned_to_at_the_row(visit, client):
    documents = planted_documents(120)
    for number, document in enumerate(documents):
        document |= {"time": f"{2030 - number}-01-01", "source": "mail"}
    client.ingest(documents[60:] + documents[:60])
    page = visit(f"{client.page}#documents&topic=1&since=2000-01-01&until=2020-01-01T05")
    rows, chips = page.locator(".rows a"), page.locator("button.chip")
    expect(rows).to_have_count(21)
    expect(rows.first).to_contain_text("doc-10 · mail · 2020-01-01")
    expect(chips).to_contain_text(["Topic: ", "From 2000-01-01", "To 2020-01-01 05:59 UTC"])
    page.get_by_label("From", exact=True).focus()
    page.keyboard.press("Backspace")
    expect(page.locator("#page")).to_contain_text("1 to 50 of 110 documents")
    chips.last.click()
    expect(page.locator("#page")).to_contain_text("1 to 50 of 120 documents")
    expect(page.get_by_label("To", exact=True)).to_have_value("")

    rows.last.click()
    for number in 49, 50:
        expect(heading(page)).to_have_text(f"doc-{number}")
        page.get_by_role("link", name="Next").click()
    expect(heading(page)).to_have_text("doc-51")
    page.get_by_role("link", name="Back to the list").click()
    expect(rows.nth(1)).to_be_focused()
    expect(rows.nth(1)).to_contain_text("doc-51 · ")
    rows.last.click()
    page.get_by_role("link", name="Back to the list").click()
    expect(rows.last).to_be_focused()
    expect(rows.last).to_be_in_viewport()


def test_a_search_shows_its_counts_and_a_cut_off_that_moves(visit, client):
    documents = planted_documents(120)
    for number, document in enumerate(documents):
        document["time"] = f"{2010 + number % 12}-01-01"
    client.create_collection(embed="static")
    client.ingest(documents)
    page = visit(client.page)
    search(page, "comet")
    summary = client.search_summary("comet")
    expect(page.locator("#page")).to_contain_text(f"List {summary.document_count} documents")
    part(page, "Found by year").get_by_text("As a table").click()
    first = summary.periods[0]
    expect(page.locator("td").nth(1)).to_have_text(str(first.document_count))

    page.get_by_label("Search by").select_option(label="Its meaning")
    expect(page.locator("output")).to_contain_text("0.5: ")
    page.get_by_label("Cut-off").fill("0.2")
    alike = list(client.search_documents("comet", min_similarity=0.2))
    assert len(alike) > client.search_summary("comet", by_meaning=True).document_count
    page.get_by_role("link", name=f"List {len(alike)} documents").click()
    expect(page.locator(".rows small > bdi")).to_have_text([it.id for it in alike[:50]])
    expect(page.get_by_label("Cut-off")).to_have_value("0.2")
