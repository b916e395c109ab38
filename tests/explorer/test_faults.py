"""What once went wrong on the way through the explorer."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

import topictree
from tests.explorer.looking import PHONE, heading, part, search, tile
from tests.support.server import ServerProcess
from tests.support.text import SUBJECTS, planted_documents

TENNIS = " ".join(SUBJECTS["tennis"])
MONDAY = datetime(1987, 3, 2, tzinfo=UTC)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server with tokens and, at first, one collection. Tests may stop it if they start it."""
    folder, tokens = tmp_path_factory.mktemp("guarded"), "read:look,write:touch"
    with (
        ServerProcess(folder, folder / "db", environment={"TOPICTREE_TOKENS": tokens}) as server,
        topictree.Client(server.address, token="touch", collection="second") as client,
    ):
        client.ingest(planted_documents(100))
        server.client, server.page = client, f"http://{server.http_address}/"
        yield server


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    return page


def test_a_chart_has_all_of_time_and_names_the_day_with_most_documents(visit, client):
    # The days after the Monday, each with its documents about tennis and about baking.
    days = {0: (5, 55), 1: (20, 200), 2: (4, 56), 5: (2, 6), 8: (3, 57), None: (2, 2)}
    for day, counts in days.items():
        time = None if day is None else MONDAY + timedelta(days=day)
        for subject, count in zip(("tennis", "baking"), counts, strict=True):
            some = planted_documents(count, subjects=[subject], prefix=f"{subject}-{day}")
            client.ingest([{**one, "time": time} for one in some])
    page = visit(f"{client.page}#topic={client.get('tennis-1-0')[0].path[1].topic_id}")
    page.get_by_label("Length of a period").select_option("By week")
    chart = part(page, "Documents by")
    expect(chart).to_contain_text("Highest in the week of 1987-03-02: 31 of 348")
    expect(chart).to_contain_text("weeks with no documents between 1987-03-09 and 20")
    page.get_by_label("Length of a period").select_option("By day")
    expect(chart).to_contain_text("Highest on 1987-03-03: 20 of 220, 9.1%")
    expect(chart).not_to_contain_text("Largest share on 1987-03-07")
    chart.get_by_text("As a table").click()
    expect(chart.get_by_role("row", name="1987-03-07 2 25%")).to_be_visible()
    chart.get_by_role("link", name="1987-03-03").click()
    expect(page.locator("#page")).to_contain_text("1 to 20 of 20 documents")


def test_escape_back_and_a_reload_keep_to_the_branch_of_a_leaf(visit, learned):
    branch = learned.tree().children(1)[0]
    leaf = learned.tree().children(branch.topic_id)[0]
    page = visit(learned.page)

    def shows(topic):
        expect(heading(page)).to_have_text(topic.label)
        expect(page.locator("#zoom li")).to_have_text(["All topics", branch.label])
        expect(page).to_have_title(re.compile(f"^{topic.label} · "))

    tile(page, branch.topic_id).click(position={"x": 20, "y": 10})
    shows(branch)
    tile(page, leaf.topic_id).click()
    shows(leaf)
    page.reload()
    shows(leaf)
    page.go_back()
    shows(branch)
    page.go_forward()
    shows(leaf)
    page.keyboard.press("Escape")
    shows(branch)


def test_an_address_keeps_its_collection_when_another_comes(visit, guarded):
    topic_id = guarded.client.label_topic(guarded.client.tree().leaves[0].topic_id, "Ours")
    page = sign_in(visit(f"{guarded.page}#topic={topic_id}"), "look")
    expect(heading(page)).to_have_text("Ours")
    guarded.client.using("first").ingest(planted_documents(50))
    page.reload()
    expect(page.get_by_label("Collection", exact=True)).to_have_value("second")
    expect(heading(page)).to_have_text("Ours")


def test_the_chooser_and_the_page_agree_after_back(visit, learned, client):
    client.ingest(planted_documents(50))
    page = visit(learned.page)
    chooser = page.get_by_label("Collection", exact=True)
    chooser.select_option(client.get_collection().name)
    expect(page.locator("#totals")).to_contain_text("50 documents")
    page.go_back()
    expect(page.locator("#totals")).to_contain_text("720 documents")
    expect(chooser).to_have_value(learned.get_collection().name)


def test_a_mistake_in_an_address_is_told_in_plain_words(visit, learned):
    name = learned.get_collection().name
    page = visit(f"{learned.page}x")
    expect(page.get_by_role("heading", name=f"There is no collection “{name}x”")).to_be_visible()
    page.get_by_role("link", name=name).click()
    expect(page.locator("#totals")).to_contain_text("720 documents")
    for address in "#documents&topic=seven", "#topic=99999999999", "#documents&pages=x":
        page.goto(f"{learned.page}{address}")
        expect(page.locator("#page:not([aria-busy])")).to_contain_text("address has a mistake")


def test_a_list_holds_still_and_offers_new_documents(visit, client):
    client.ingest(planted_documents(100))
    page = visit(f"{client.page}#topic=1")
    card = part(page, "Latest").get_by_role("link").first
    card.focus()
    place = card.bounding_box()
    client.ingest(planted_documents(103))
    offer = page.get_by_role("button", name="Show 3 new documents")
    expect(offer).to_be_in_viewport()
    expect(page.locator(":focus")).to_contain_text("doc-99 ")
    assert card.bounding_box() == place
    offer.click()
    expect(card).to_contain_text("doc-102 ")
    expect(offer).to_be_hidden()


def test_on_a_phone_the_answer_is_in_view_and_long_names_widen_nothing(visit, client):
    client = client.using(name := client.page[-32:] * 2)
    client.ingest(planted_documents(200))
    branch = client.label_topic(client.get("doc-0")[0].path[1].topic_id, "W" * 200)
    page = visit(re.sub(r"=\w+$", f"={name}#topic={branch}", client.page), **PHONE)
    expect(heading(page)).to_have_text("W" * 200)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="All documents").tap()
    page.locator(".rows a").nth(20).tap()
    expect(page.locator("blockquote")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.go_back()
    expect(page.locator(".rows a").nth(20)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    search(page, "racket")
    expect(part(page, "Topics that use it").locator("li").first).to_be_in_viewport()
    page.get_by_role("link", name="Classify").tap()
    page.get_by_label("Text to classify").fill(TENNIS)
    expect(part(page, "paths").locator("li").first).to_be_in_viewport()


def test_a_token_for_reading_can_be_changed_for_another(visit, guarded):
    topic_id = guarded.client.tree().leaves[-1].topic_id
    page = sign_in(visit(f"{guarded.page}?collection=second#topic={topic_id}"), "guess")
    expect(page.locator("#sign-in")).to_contain_text("does not know the token")

    def rename(name):
        page.get_by_role("button", name="Rename").click()
        page.keyboard.type(f"{name}\n")

    sign_in(page, "look")
    rename("Mine")
    expect(page.get_by_role("dialog")).to_contain_text("lets you look, but not change")
    page.get_by_role("button", name="Use another token").click()
    sign_in(page, "touch")
    rename("\u200b\u3164")
    expect(page.get_by_role("dialog")).to_contain_text("needs a character that can be seen")
    page.keyboard.press("Escape")
    rename("Mine")
    expect(heading(page)).to_have_text("Mine")
    assert page.context.cookies() == []
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert "Mine" not in page.content()


def test_a_server_that_hangs_or_is_down_is_noticed_and_leaves_no_stale_answer(visit, guarded):
    page = sign_in(visit(f"{guarded.page}?collection=second#classify", **PHONE), "look")
    box, trouble = page.get_by_label("Text to classify"), page.locator("#trouble")
    for stop, go_on, notice, text in [
        (guarded.pause, guarded.resume, "slow to answer", "yeast"),
        (guarded.kill, guarded.start, "does not answer", "comet"),
    ]:
        box.fill(TENNIS)
        expect(part(page, "paths")).to_be_visible()
        stop()
        box.fill(text)
        # Far less than the minute after which a call is given up.
        expect(trouble).to_contain_text(notice, timeout=20_000)
        expect(trouble).to_be_in_viewport()
        expect(part(page, "paths")).to_be_hidden()
        go_on()
        expect(page.locator("#page")).to_contain_text("Knows 1 of its 1 word")
        expect(trouble).to_be_hidden()
