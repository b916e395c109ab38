"""A tree of varying depth, in the browser."""

import random

import pytest
from playwright.sync_api import expect

from tests.explorer.looking import heading, part, tile
from tests.support.text import area_text, planted_documents


def area(locator):
    box = locator.bounding_box()
    return box["width"] * box["height"]


def test_stopped_documents_have_a_tile_and_edits_cross_levels(visit, client):
    client.create_collection(variable_depth=True, ignore_passages=False)
    client.ingest(planted_documents(400, subjects=("astronomy", "genetics", "baking", "tennis")))
    generator = random.Random(0)
    client.ingest([area_text("science", generator) for _ in range(60)])
    sky = client.label_topic(client.search("comet")[0].topic_id, "Sky")
    bread = client.label_topic(client.search("dough")[0].topic_id, "Bread")
    science = client.label_topic(client.topic(sky).topic.parent_id, "Science")
    stopped = sum(it.topic_id == science for it in client.documents())
    assert stopped > 40 and client.topic(bread).topic.level == 1

    page = visit(f"{client.page}#topic={science}")
    expect(part(page, "Topics within")).to_contain_text(f"In none of these: {stopped} documents")
    rest = page.locator(".tile.rest")
    expect(rest).to_contain_text(str(stopped))
    share = stopped / client.topic(sky).topic.document_count
    assert area(rest) / area(tile(page, sky)) == pytest.approx(share, rel=0.1)

    page.goto(f"{client.page}#topic={bread}")
    expect(heading(page)).to_have_text("Bread")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_label("Choices")).to_contain_text("Sky · in Science")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Move", exact=True).click()
    expect(page.get_by_label("Choices")).not_to_contain_text("Sky")
    page.keyboard.type("Science\n")
    expect(page.get_by_label("Path")).to_have_text("All topicsScience")
