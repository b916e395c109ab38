"""A document's several paths, in the browser."""

from playwright.sync_api import expect

from tests.explorer.looking import part
from tests.support.text import SUBJECTS, planted_documents

SKY, BREAD = (f"{' '.join(SUBJECTS[it])}." for it in ("astronomy", "baking"))


def test_a_text_is_shown_in_its_parts(visit, learned):
    page = visit(f"{learned.page}#classify")
    page.get_by_label("Text to classify").fill(f"🙂 {SKY}\n{BREAD}")
    for text in f"🙂 {SKY}", BREAD:
        row = part(page, "Shares").locator("li", has_text=text)
        expect(row.locator("blockquote")).to_have_text(text)
        expect(row.get_by_role("link")).to_have_text(learned.classify(text)[0].label)
    page.get_by_label("Text to classify").fill(SKY)
    expect(part(page, "paths")).to_be_visible()
    expect(part(page, "Shares")).to_have_count(0)


def test_a_document_is_found_by_its_further_path(visit, client):
    client.ingest([*planted_documents(600), {"id": "both", "text": f"{SKY} {BREAD}"}])
    [both] = client.get("both", mixture=True)
    [further] = [it for it in both.mixture if it.topic_id != both.topic_id]
    usual = client.topic(further.topic_id).topic.document_count
    page = visit(f"{client.page}#documents&topic={further.topic_id}")
    expect(page.locator("#page")).to_contain_text(f"of {usual} documents")
    page.get_by_label("Here by").select_option(label="Any of its paths")
    expect(page.locator("#page")).to_contain_text(f"of {usual + 1} documents")
    page.reload()
    page.locator(".rows a", has_text=f"also {further.label} (50% of its words)").click()
    expect(part(page, "Shares").get_by_role("link")).to_have_text([it.label for it in both.mixture])
