"""A tree of varying depth, in the browser."""

import random

import pytest
from playwright.sync_api import expect

from tests.explorer.looking import heading, part, tile
from tests.support.text import area_text, planted_documents, planted_text


def area(locator):
    box = locator.bounding_box()
    return box["width"] * box["height"]


def test_stopped_documents_have_a_tile_and_edits_cross_levels(visit, client):
    client.create_collection(depth=3, variable_depth=True, ignore_passages=False)
    sky = client.create_topic(["Science", "Sky"])
    science, bread = client.create_topic("Science"), client.create_topic("Bread")
    client.lock_topic()
    generator, stopped = random.Random(0), 30
    for topic_id, texts in (
        (sky, [planted_text("astronomy", generator) for _ in range(60)]),
        (bread, [planted_text("baking", generator) for _ in range(60)]),
        (science, [area_text("science", generator) for _ in range(stopped)]),
    ):
        client.teach([it.id for it in client.ingest(texts)], topic_id)
    client.ingest({"id": "blank", "text": ""})

    page = visit(f"{client.page}#topic=1")
    part(page, "Topics within").get_by_role("link", name="Unsorted").click()
    expect(heading(page)).to_have_text("Documents that are unsorted")
    expect(page.locator(".rows li")).to_have_count(1)

    page.goto(f"{client.page}#topic={science}")
    expect(part(page, "Topics within")).to_contain_text(f"In none of these{stopped}")
    rest = page.locator(".tile.rest")
    expect(rest).to_contain_text(str(stopped))
    share = stopped / client.topic(sky).topic.document_count
    assert area(rest) / area(tile(page, sky)) == pytest.approx(share, rel=0.1)
    rest.click()
    expect(heading(page)).to_have_text("Documents in Science but none of its topics")
    expect(page.locator(".rows li")).to_have_count(stopped)

    page.goto(f"{client.page}#topic={bread}")
    expect(heading(page)).to_have_text("Bread")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_label("Choices")).to_contain_text("Sky · in Science")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Move", exact=True).click()
    expect(page.get_by_label("Choices")).not_to_contain_text("Sky")
    page.keyboard.type("Science\n")
    expect(page.get_by_label("Path")).to_have_text("All topicsScience")


def test_a_merged_topic_is_opened(visit, client):
    client.ingest(planted_documents(200, subjects=("baking", "tennis", "astronomy")))
    kept, gone, *_ = (it.topic_id for it in client.tree().leaves)
    client.merge_topics(gone, into=kept)
    page = visit(f"{client.page}#topic={kept}")
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name="Open").click()
    expect(part(page, "Topics within").get_by_role("link")).to_have_count(2)
