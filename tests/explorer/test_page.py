"""The explorer in Chromium, against a real server."""

import http.server
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

import pytest
from playwright.sync_api import expect

import topictree
from tests.explorer.looking import PHONE, heading, part, tile
from tests.support.text import SUBJECTS, planted_documents

TENNIS = " ".join(SUBJECTS["tennis"])
MARKUP = '</script><img src=x onerror="document.title=1"><b>$title</b>'


def area(locator):
    box = locator.bounding_box()
    return box["width"] * box["height"]


def test_an_empty_collection_says_what_to_do_and_then_grows_without_a_reload(visit, client):
    page = visit(client.page)
    expect(page.get_by_text("topictree ingest tickets.csv --collection")).to_be_visible()
    client.ingest(planted_documents(100))
    expect(page.locator("#totals")).to_contain_text("100 documents")
    expect(page.locator("#start")).to_be_hidden()
    page.get_by_role("link", name="Classify").click()
    page.get_by_label("Text to classify").fill("half typed")
    client.ingest(planted_documents(300))
    expect(page.get_by_role("treeitem").first).to_have_text("All topics300")
    expect(page.get_by_label("Text to classify")).to_be_focused()
    expect(page.get_by_label("Text to classify")).to_have_value("half typed")


def test_the_picture_is_sized_by_documents_and_zooms(visit, learned):
    tree = learned.tree()
    page = visit(learned.page)
    expect(page.locator(".tile")).to_have_count(len(tree) - 1)
    for branch in tree.children(1):
        share = area(tile(page, branch.topic_id)) / area(page.locator("#picture"))
        assert share == pytest.approx(branch.document_count / 720, abs=0.02)
    largest = tree.children(1)[0]
    tile(page, largest.topic_id).click(position={"x": 20, "y": 10})
    expect(page.locator(".tile")).to_have_count(len(tree.children(largest.topic_id)))
    expect(page.locator("#zoom li")).to_have_text(["All topics", largest.label])
    page.keyboard.press("Escape")
    expect(page.locator(".tile")).to_have_count(len(tree) - 1)
    page.go_back()
    expect(heading(page)).to_have_text(largest.label)


def test_a_topic_shows_its_words_documents_share_and_lineage(visit, learned):
    details = learned.topic(learned.get("tennis-119")[0].topic_id)
    page = visit(f"{learned.page}#topic={details.topic.topic_id}")
    expect(part(page, "Words").get_by_role("link").first).to_have_text(details.topic.words[0].word)
    expect(part(page, "Typical")).to_contain_text(details.typical_documents[0].excerpt)
    expect(part(page, "Documents by day")).to_contain_text("Highest on 2024-03-10")
    expect(part(page, "Lineage")).to_contain_text(re.compile("Born|Split from|Took in|Moved"))
    expect(part(page, "Lineage")).not_to_contain_text(re.compile(r"(topic|revision) \d"))
    page.get_by_label("Length of a period").select_option("By month")
    expect(part(page, "Documents by month")).to_contain_text("fall in 2024-03")
    part(page, "Latest").get_by_role("link").first.click()
    expect(heading(page)).to_have_text("tennis-119")
    expect(page.locator("#panel dl")).to_contain_text("subjecttennis")


def test_themes_have_a_picture_and_pages(visit, learned):
    themes = learned.themes()
    page = visit(learned.page)
    page.get_by_role("link", name="Themes", exact=True).click()
    expect(page.locator('.tile[href^="#theme="]')).to_have_count(len(themes))
    page.locator(f'.tile[href="#theme={themes[0].theme_id}"]').click()
    expect(heading(page)).to_have_text(themes[0].label)
    expect(part(page, "Typical").get_by_role("link")).to_have_count(3)


def test_the_front_page_shows_what_is_rising_and_what_is_new(visit, learned):
    page = visit(learned.page)
    rising = page.locator(".news").first.get_by_role("link").first
    expect(rising).to_have_text(re.compile("|".join(SUBJECTS["tennis"])))
    newest = max(learned.tree().leaves, key=lambda leaf: leaf.topic_id)
    expect(part(page, "Newest topics").get_by_role("link").first).to_have_text(newest.label)
    how = {"born": "born", "split": "cut from an old subject"}
    origin = learned.topic(newest.topic_id).lineage[0]
    expect(part(page, "Newest topics").locator("li").first).to_contain_text(how[origin.kind])


def test_search_finds_words_and_ids_and_says_when_it_does_not(visit, learned):
    page = visit(f"{learned.page}#topic=999999")
    expect(page.locator("#panel")).to_contain_text("There is no topic 999999")

    def search(query):
        page.keyboard.press("/")
        page.keyboard.type(f"{query}\n")

    search("Racket")
    best = learned.search("racket")[0]
    expect(part(page, "Topics that use it").get_by_role("link").first).to_have_text(best.label)
    search("doc-17")
    expect(part(page, "with this id")).to_contain_text(learned.get("doc-17")[0].excerpt)
    search("two zebras & #more")
    expect(heading(page)).to_have_text("“two zebras & #more”")
    expect(page.locator("#panel")).to_contain_text("Nothing found")


def test_the_classify_box_ranks_paths_and_learns_nothing(visit, learned):
    before, expected = learned.stats(), learned.classify(TENNIS)[0]
    page = visit(f"{learned.page}#classify")
    page.get_by_label("Text to classify").fill(TENNIS)
    expect(part(page, "paths").get_by_role("link").first).to_have_text(expected.label)
    first_theme = part(page, "Themes").get_by_role("link").first
    expect(first_theme).to_have_attribute("href", f"#theme={expected.themes[0].theme_id}")
    page.get_by_label("Text to classify").fill("xylophone")
    expect(page.locator("#panel")).to_contain_text("knows none of these words")
    assert learned.stats() == before


def test_a_leaf_can_be_reached_and_renamed_by_keyboard_alone(visit, client):
    client.ingest(planted_documents(200))
    tree = client.tree()
    leaf = tree.children(tree.children(1)[0].topic_id)[0]
    page = visit(client.page)
    expect(page.get_by_role("treeitem").first).to_be_visible()

    def tab_to(locator):
        for _ in range(16):
            page.keyboard.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {locator}")

    tab_to(page.get_by_role("treeitem").first)
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(heading(page)).to_have_text(leaf.label)
    tab_to(page.get_by_role("button", name="Rename"))
    page.keyboard.type("\nOur name\n")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("Our name")
    assert client.topic(leaf.topic_id).topic.label == "Our name"
    page.keyboard.press("Enter")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text(leaf.label)


def test_a_theme_can_be_renamed(visit, client):
    client.ingest(planted_documents(200))
    theme_id = client.themes()[0].theme_id
    page = visit(f"{client.page}#theme={theme_id}")
    expect(heading(page)).to_have_text(client.theme(theme_id).theme.label)
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Our theme\n")
    expect(heading(page)).to_have_text("Our theme")
    expect(page.locator(f'.tile[href="#theme={theme_id}"]')).to_contain_text("Our theme")
    assert client.theme(theme_id).theme.label == "Our theme"
    assert "Our theme" not in [topic.label for topic in client.tree()]


def test_the_address_of_a_merged_topic_leads_to_its_successor(visit, client):
    client.ingest(planted_documents(400))
    before = {leaf.topic_id for leaf in client.tree().leaves}
    client.update_collection(max_leaves=3)
    client.ingest(planted_documents(400, seed=1, prefix="squeezed"))
    successors = {}
    for gone in sorted(before - {topic.topic_id for topic in client.tree()}):
        with suppress(topictree.errors.NotFoundError):  # It lost its documents one by one.
            successors[gone] = client.topic(gone).topic
    gone, successor = successors.popitem()
    page = visit(f"{client.page}#topic={gone}")
    expect(heading(page)).to_have_text(successor.label)
    expect(page.locator("#panel .notice")).to_contain_text(f"id {gone} was merged into this one")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text(successor.label)
    expect(part(page, "Latest").locator(".excerpt").first).to_be_visible()
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Heir\n")
    expect(heading(page)).to_have_text("Heir")
    assert client.topic(successor.topic_id).topic.label == "Heir"


def test_users_text_stays_text(visit, client):
    client.ingest(planted_documents(100))
    odd = {"id": MARKUP, "tokens": [MARKUP] * 9, "source": MARKUP, "metadata": {MARKUP: MARKUP}}
    topic_id = client.label_topic(client.ingest([odd])[0].topic_id, MARKUP)
    page = visit(f"{client.page}#topic={topic_id}")
    expect(heading(page)).to_have_text(MARKUP)
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text(MARKUP)
    part(page, "Latest").get_by_role("link").first.click()
    expect(page.locator("#panel dd").last).to_have_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


@pytest.mark.parametrize(("off", "shown"), [("tree", "theme"), ("themes", "topic")])
def test_a_collection_with_one_model_and_no_excerpts(visit, client, off, shown):
    client.create_collection(excerpt_length=0, **{off: False})
    client.ingest(planted_documents(200))
    page = visit(client.page)
    page.locator(f'.tile.leaf[href^="#{shown}="]').first.click()
    expect(part(page, "Latest").locator(".excerpt").first).to_have_text(re.compile(r"^doc-\d+$"))
    expect(page.get_by_role("link", name="Themes", exact=True)).to_be_hidden()


def test_it_fits_a_phone_in_dark_mode(visit, learned):
    page = visit(learned.page, color_scheme="dark", **PHONE)
    branch = learned.tree().children(1)[0]
    tile(page, branch.topic_id).tap()
    leaf = learned.tree().children(branch.topic_id)[0]
    tile(page, leaf.topic_id).tap()
    expect(heading(page)).to_have_text(leaf.label)
    expect(page.get_by_role("button", name="Rename")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_another_site_can_neither_call_it_nor_frame_it(browser, shared_server, client, tmp_path):
    topic_id = client.ingest(planted_documents(50))[-1].topic_id
    before = client.stats()
    (tmp_path / "index.html").write_text(f'<iframe src="{client.page}"></iframe>')
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    script = """async ([address, request]) => {
        const send = (options) =>
            fetch(address, {method: "POST", body: JSON.stringify(request), ...options})
                .then((answer) => answer.type, () => "blocked");
        const headers = {"Content-Type": "application/json"};
        return [await send({headers}), await send({headers, mode: "no-cors"})];
    }"""
    request = {"collection": client.get_collection().name, "topic_id": topic_id, "label": "taken"}
    address = f"http://{shared_server.http_address}/api/SetLabel"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, args=[0.05], daemon=True).start()
        with browser.new_page() as page:
            page.goto(f"http://127.0.0.1:{other.server_port}/")
            assert page.evaluate(script, [address, request]) == ["blocked", "blocked"]
            assert page.frames[1].url.startswith("chrome-error:")
            other.shutdown()
            assert client.stats() == before
            page.goto(client.page)
            assert page.evaluate(script, [address, request])[0] == "basic"
    assert client.topic(topic_id).topic.label == "taken"


def test_the_tree_as_one_file_needs_nothing_else(visit, shared_server, client, tmp_path):
    client.ingest(planted_documents(300))
    tree, file = client.tree(), tmp_path / "tree.html"
    leaf = tree.leaves[0]
    client.label_topic(leaf.topic_id, MARKUP)
    where = ["--server", shared_server.address, "--collection", client.get_collection().name]
    subprocess.run([sys.executable, "-m", "topictree", "tree", "--html", file, *where], check=True)
    assert not re.search(r'(src|href)="[^#]|url\(', file.read_text(encoding="utf-8"))
    page = visit(file.as_uri(), offline=True)
    expect(page.locator(".tile")).to_have_count(len(tree) - 1)
    tile(page, leaf.topic_id).click()
    expect(heading(page)).to_have_text(MARKUP)
    part(page, "Words").get_by_role("link").first.click()
    expect(page.locator("#panel .bars")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
