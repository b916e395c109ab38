"""Measures and causes in the page, and what its charts lead to."""

import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.explorer.looking import heading, part, tile
from tests.support.text import planted


@pytest.fixture
def baking(client):
    """Five days. Baking has a rating of 1, and on the fourth a partner sends much of it."""
    usual = planted(300, subjects=["baking", "tennis", "astronomy"], length=20)
    partner = planted(60, subjects=["baking"], prefix="partner", length=20)
    stray = planted(1, subjects=["baking"], prefix="stray", length=20)
    days = [n // 60 for n in range(300)] + [3] * 60 + [900]
    client.create_collection(themes=False, ignore_passages=False, taught_only=True)
    documents = (
        {
            "id": it.id,
            "text": it.text,
            "teach": it.subject,
            "time": datetime(2024, 3, 4) + timedelta(days=day),
            "source": "<b>partner</b>" if it in partner else "mail",
            "metadata": {"rating": "n/a" if it in stray else 1 if it.subject == "baking" else 5},
        }
        for day, it in zip(days, usual + partner + stray, strict=True)
    )
    client.ingest(documents, teach="teach")
    return next(it.topic_id for it in client.tree() if it.label == "baking")


def test_a_measure_colours_the_picture_and_stays_in_the_address(visit, client, baking):
    page = visit(f"{client.page}#topic=1")
    page.get_by_label("Colour by").select_option("rating")
    expect(tile(page, baking).locator(".figure")).to_have_text("1.00")
    expect(page.locator(".colouring")).to_contain_text("1 document whose value is no number")
    colours = page.locator(".tile").evaluate_all(
        "tiles => tiles.map(it => getComputedStyle(it).getPropertyValue('--hue'))"
    )
    assert len(set(colours)) == 2
    page.locator("#outline").get_by_text("baking").click()
    page.reload()
    expect(part(page, "Mean rating")).to_contain_text("that of all would be 5.00")
    expect(page.locator(".means .dot")).to_have_count(5)
    page.get_by_label("Colour by").select_option(label="something else…")
    page.get_by_label("Measure", exact=True).fill("rating<low")
    page.keyboard.press("Enter")
    expect(page.locator(".colouring")).to_contain_text("only a number, or a date")
    expect(heading(page)).to_have_text("baking")


def test_a_measure_that_is_chosen_while_a_page_loads_is_on_that_page(visit, client, baking):
    page, held = visit(f"{client.page}#topic=1"), []
    expect(heading(page)).to_have_text("All topics")
    page.route("**/api/GetTopic", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/GetTopic"):
        tile(page, baking).click()
    page.get_by_label("Colour by").select_option("rating")
    held[0].continue_()
    expect(part(page, "Mean rating")).to_contain_text("that of all would be 5.00")


def test_a_cause_a_column_and_late_dates_each_lead_to_as_many_documents(visit, client, baking):
    def leads_to(link, count):
        link.click()
        expect(page.locator("#page")).to_contain_text(re.compile(f"1 to \\d+ of {count} document"))
        page.go_back()

    page = visit(f"{client.page}#topic={baking}")
    [day] = client.trends(ids=[baking]).trends
    leads_to(page.locator(".chart .columns a").nth(3), round(day.counts[3]))
    leads_to(page.locator(".notice", has_text="dated far later").get_by_role("link"), 1)
    page.get_by_label("Length of a period").select_option("day")
    page.get_by_label("Period to explain").select_option("2024-03-07")
    page = visit(page.url)
    expect(page.get_by_label("Length of a period")).to_have_value("day")
    why = part(page, "Why did it rise?")
    expect(why.locator(".card")).to_have_count(2)
    leads_to(why.get_by_role("link", name="Source <b>partner</b>", exact=True), 60)
    assert page.get_by_label("Value", exact=True).bounding_box()["width"] > 150


def test_a_question_that_is_never_answered_is_asked_again(visit, learned):
    page, held = visit(learned.page), []
    expect(heading(page)).to_be_visible()
    page.route("**/api/GetTopic", lambda route: held.append(route), times=1)
    page.locator("#outline a").first.click()
    # Far less than the minute after which a call is given up.
    expect(heading(page)).to_have_text("All topics", timeout=20_000)
    assert held
