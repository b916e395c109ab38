"""A document's whole text, in the browser."""

from playwright.sync_api import expect

from tests.engine.mail import FRAMES, SIGNATURE, framed, messages
from tests.support.text import SUBJECTS


def test_a_text_is_shown_whole_with_what_became_of_it(visit, client):
    text = f"🙂 <b>Help</b>\n{'so ' * 90}{' '.join(SUBJECTS['astronomy'][:6])}{SIGNATURE}"
    client.create_collection(link_pattern="https://desk.example/{id}")
    client.ingest(
        [*framed(messages(600), FRAMES["signature"], "{text}"), {"id": "a/1", "text": text}]
    )
    page = visit(f"{client.page}#document=a%2F1")
    quote = page.locator("blockquote.text")
    expect(quote.locator("s")).to_have_text(SIGNATURE.strip("\n."))
    assert quote.inner_text() == text.replace("<b>", "").replace("</b>", "")
    page.get_by_text("With its markup").click()
    assert page.locator(".sent blockquote").inner_text() == text
    [document] = client.get("a/1", highlights=True)
    assert set(quote.locator("mark").all_inner_texts()) == set(document.telling_words) != set()
    original = page.get_by_role("link", name="Open original")
    expect(original).to_have_attribute("href", "https://desk.example/a%2F1")
    client.update_collection(text_length=20)
    page.reload()
    expect(page.get_by_text("Only the start of this text is kept.")).to_be_visible()


def test_a_topics_page_quotes_its_line_as_text(visit, client):
    client.ingest(messages(100))
    leaf = client.tree().leaves[0].topic_id
    client.title_topic(leaf, "Late", summary="They are <b>late</b>.")
    expect(visit(f"{client.page}#topic={leaf}").locator("p.line")).to_have_text(
        "They are <b>late</b>."
    )
