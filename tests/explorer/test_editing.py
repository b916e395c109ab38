"""Steering the tree from the page."""

from playwright.sync_api import expect

from tests.explorer.looking import heading, part
from tests.support.text import planted, planted_documents
from topictree import Document


def edit(page, button, *fields):
    """Opens a dialog, types in it, and waits for it to close."""
    page.get_by_role("button", name=button, exact=True).press("Enter")
    type_in_dialog(page, *fields)


def type_in_dialog(page, *fields):
    expect(page.get_by_role("dialog")).to_be_visible()
    for text in fields[:-1]:
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.type(f"{fields[-1]}\n")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_topic_is_made_split_moved_merged_and_locked_by_keyboard(visit, client):
    client.ingest(planted_documents(200))
    leaf = client.label_topic(client.search("racket")[0].topic_id, "Tennis")
    size = client.topic(leaf).topic.document_count
    page = visit(f"{client.page}#topic=1")
    selected = page.get_by_role("treeitem", selected=True)
    edit(page, "New topic", "Leisure", "hobby, weekend")
    expect(selected).to_have_text("Leisuretaught0")

    page.goto(f"{client.page}#topic={leaf}")
    expect(selected).to_contain_text("Tennisnamed")
    lobs = len(list(client.documents(topic_id=leaf, word="lob")))
    edit(page, "Split", "lob", "Lobs")
    expect(heading(page)).to_have_text("Lobs")
    expect(selected).to_contain_text(str(lobs))
    edit(page, "Move", "leis")
    expect(page.get_by_label("Path")).to_have_text("All topicsLeisure")
    expect(part(page, "Lineage").locator("li").first).to_contain_text("under “Leisure”")
    edit(page, "Merge", "tennis")
    expect(heading(page)).to_have_text("Tennis")
    edit(page, "Lock", "")
    expect(selected).to_contain_text("locked")
    topic = client.topic(leaf).topic
    assert (topic.document_count, topic.locked) == (size, True)
    edit(page, "Unlock", "")
    expect(selected).not_to_contain_text("locked")

    # A page that is out of date must not rename the topic that its own went into.
    other = client.label_topic(client.search("yeast")[0].topic_id, "Baking")
    client.merge_topics([leaf], into=other)
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Too late\n")
    expect(page.get_by_role("dialog")).to_contain_text("has been merged into another")
    assert client.topic(other).topic.label == "Baking"


def test_a_merge_goes_to_the_exact_name_and_is_taken_back(visit, client):
    client.ingest(planted_documents(200))
    names = {"racket": "Card fees", "yeast": "Fees", "genome": "Fares"}
    _, fees, fares = (client.label_topic(client.search(it)[0].topic_id, names[it]) for it in names)
    page = visit(f"{client.page}#topic={fares}")
    expect(heading(page)).to_have_text("Fares")
    edit(page, "Merge", "fees")
    expect(heading(page)).to_have_text("Fees")
    expect(part(page, "Lineage")).to_contain_text("Merged “Fares”")
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(part(page, "Lineage")).to_contain_text("taken back")
    assert client.topic(fares).topic.label == "Fares"

    page.goto(f"{client.page}#topic={fares}")
    expect(heading(page)).to_have_text("Fares")
    heading(page).hover()
    client.merge_topics(fares, into=fees)
    expect(page.locator("#page")).to_contain_text("This topic has gone: it was merged into Fees.")
    expect(page.get_by_text(f"topic {fares}")).to_be_hidden()

    page.get_by_role("link", name="Edits").click()
    page.get_by_role("button", name="Undo edit 3").click()
    expect(page.get_by_role("status").first).to_contain_text("Edit 5 depends on edit 3")
    page.get_by_role("button", name="Undo edit 5").click()
    expect(page.get_by_role("treeitem", name="Fares")).to_be_attached()
    assert [it.undo_author for it in client.edits()[:2]] == ["the explorer"] * 2


def test_a_suggestion_is_dismissed_brought_back_and_accepted(visit, client):
    twins = {"tennis": ["Tennis", "<b>Rackets"]}
    client.ingest(
        Document(it.id, it.text, teach=[twins.get(it.subject, [it.subject] * 2)[at % 2]])
        for at, it in enumerate(planted(400))
    )
    page = visit(f"{client.page}#suggestions")
    expect(page.locator(".suggestion h3")).to_contain_text("<b>Rackets")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#page")).to_contain_text("None for now.")
    page.keyboard.press("u")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#outline .taught")).to_have_count(6)
    assert page.viewport_size["width"] == 1280
    assert page.locator("body > header").bounding_box()["height"] < 60  # One row, with every tool.
    assert [it.kind for it in client.edits()] == ["merge", "dismiss"]


def test_the_least_certain_documents_are_corrected_one_or_several_at_a_time(visit, client):
    client.ingest(planted_documents(150) + planted_documents(30, length=1, prefix="short"))
    ids = [it.id for it in client.documents(least_certain_first=True)]
    baking = client.label_topic(client.search("yeast")[0].topic_id, "Baking")
    page = visit(client.page)
    page.get_by_role("link", name="Least certain").click()
    rows = page.locator(".rows li")
    expect(page.locator(".rows li:not([aria-busy] *)").first).to_be_visible()
    page.keyboard.type("jxjxm")
    type_in_dialog(page, "bakin")
    expect(rows.nth(1)).to_contain_text("Bakingtaught")
    expect(rows.nth(1).get_by_role("link")).to_be_focused()
    page.keyboard.type("jc")
    expect(rows.nth(2)).to_contain_text("taught")

    page.get_by_label(f"Tick {ids[3]}", exact=True).check()
    page.get_by_role("button", name="Move to a topic").click()
    page.get_by_label("To", exact=True).last.fill("Oddments")
    page.get_by_label("Choices").select_option("A new topic, “Oddments”")
    page.get_by_role("button", name="Move", exact=True).click()
    expect(page.get_by_role("treeitem", name="Oddments")).to_have_text("Oddmentstaught1")
    taught = [it.taught_topic_id for it in client.get(ids[:5])]
    assert taught[:2] == [baking, baking] and all(taught[2:4]) and not taught[4]
    page.reload()
    expect(rows.first).to_be_visible()
    expect(page.locator(".rows .taught")).to_have_count(0)

    page.goto(f"{client.page}#document={ids[0]}")
    expect(part(page, "Path")).to_contain_text("taught")
    page.get_by_role("button", name="Forget").click()
    expect(part(page, "Path")).not_to_contain_text("taught")


def test_a_row_says_which_of_a_persons_categories_it_is_in(visit, client):
    client.create_collection(depth=3)
    client.create_topic("Sport", words=["racket"])
    [result] = client.ingest({"id": "a", "text": "racket"})
    page = visit(f"{client.page}#documents")
    expect(page.locator(".rows small")).to_contain_text(f"Sport › {result.path[-1].label}")


def test_a_new_topic_shows_its_documents_and_heeds_a_rejection(visit, client):
    client.ingest(planted_documents(120))
    page = visit(f"{client.page}#search=lob")
    page.get_by_role("button", name="Make a topic of them").click()
    dialog, hits = page.get_by_role("dialog"), {it.id for it in client.documents(word="lob")}
    expect(dialog).to_contain_text(f"It would take {len(hits)} documents")
    reject = dialog.get_by_role("button", name="Reject").first
    hits.remove(reject.get_attribute("data-id"))
    reject.click()
    dialog.get_by_role("button", name="Show its documents").click()
    expect(dialog).to_contain_text(f"It would take {len(hits)} documents")
    dialog.get_by_role("button", name="Create").click()
    expect(heading(page)).to_have_text("lob")
    [made] = (it for it in client.tree() if it.taught)
    assert {it.id for it in client.documents(topic_id=made.topic_id)} == hits


def test_the_accuracy_is_shown_and_a_doubtful_tag_is_mended(visit, client):
    rows = [{"id": it.id, "text": it.text, "queue": it.area} for it in planted(200)]
    odd = {"id": "odd", "text": "racket volley backhand umpire match coach", "queue": "food"}
    client.ingest([*rows, odd], teach="queue")
    page = visit(client.page)
    page.get_by_role("link", name="Accuracy").click()
    expect(page.locator("#page")).to_contain_text("99.5% of 201 tagged documents")
    page.get_by_role("button", name="Move it there").click()
    expect(page.locator(".doubtful")).to_contain_text("Changed since")
    assert client.get("odd")[0].path[1].label == "sport"


def test_a_column_of_a_file_teaches_its_categories(visit, client):
    lines = ["text,queue", *(f"{it.text},{it.area}" for it in planted(60))]
    file = {"name": "tagged.csv", "mimeType": "", "buffer": "\n".join(lines).encode()}
    page = visit(client.page)
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("Read queue as").select_option("Your category")
    page.get_by_role("button", name="Learn this file").click()
    expect(page.locator("#outline .taught")).to_have_count(3)
    assert {it.label for it in client.tree().children(1)} == {"food", "science", "sport"}


def test_a_subject_that_has_just_come_is_marked_as_new(visit, client):
    client.ingest(planted_documents(600, subjects=["baking", "brewing", "genetics"]))
    client.ingest(planted_documents(80, subjects=["tennis"], prefix="tennis"))
    tennis, baking = (client.search(word)[0].topic_id for word in ("racket", "yeast"))
    page = visit(f"{client.page}#topic={tennis}")
    expect(page.locator("#page .badge")).to_have_text("new")
    page.goto(f"{client.page}#topic={baking}")
    expect(page.locator("#page")).to_contain_text(f"topic {baking}")
    expect(page.locator("#page .badge")).to_have_count(0)
