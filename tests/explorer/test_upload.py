"""Files as a new user brings them, and takes them back."""

from playwright.sync_api import expect

from tests.support.text import planted


def choose(page, name, lines, encoding="utf-8"):
    file = {"name": name, "mimeType": "", "buffer": "\r\n".join(lines).encode(encoding)}
    page.locator("input[type=file]").set_input_files(file)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def test_a_first_file_and_the_next_one(visit, client, shared_server):
    header = "Ticket ID;Created At;Subject;Área;Description"
    rows = [
        f"{it.id};0{n % 9 + 1}/03/2024;{it.subject};{it.area};{it.text}"
        for n, it in enumerate(planted(60))
    ]
    page = visit(client.page)
    problem, forecast, progress = map(page.locator, ("#upload .problem", "#forecast", "#progress"))
    expect(page.locator("#first-command")).to_contain_text(f"--server {shared_server.address}")
    choose(page, "my tickets.csv", [header, *rows, "odd;soon;x;y;comet"], "cp1252")
    expect(problem).to_contain_text("set “Encoding” to cp1252")
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Tab")
    expect(problem).to_contain_text("set “Date order” to dmy")
    expect(page.get_by_label("Read Ticket ID as")).to_have_value("id")
    expect(page.get_by_label("Read Description as")).to_have_value("text")
    for column in "Subject", "Área":
        page.get_by_label(f"Read {column} as").select_option("Your category")
    page.get_by_label("Date order").select_option("dmy")
    second = planted(2)[1]
    card = page.locator("#preview .card").nth(1)
    expect(card).to_contain_text(f"doc-1 · 2024-03-02 · {second.area} › {second.subject}")
    expect(forecast).to_contain_text("60 will be added, 1 left out")
    press(page, "Learn this file")
    expect(progress).to_contain_text("my tickets.csv: 60 added, 1 left out")
    expect(progress).to_contain_text("Line 62, id 'odd': the time 'soon'")
    expect(progress).to_contain_text("or leave that column out")
    expect(page.get_by_role("treeitem").first).to_have_text("All topics60")
    assert [it.label for it in client.get("doc-1")[0].path[1:3]] == [second.area, second.subject]

    page.evaluate("localStorage.clear(), sessionStorage.clear()")  # As in another browser.
    page.reload()
    page.get_by_role("link", name="Add a file").click()
    later = ["new;09/03/2024;x;y;red comet", "doc-0;01/03/2024;x;y;blue comet"]
    choose(page, "next.csv", [header, *rows[1:31], *later])
    expect(forecast).to_contain_text("1 will be added, 30 unchanged, 1 replaced")
    expect(card).to_contain_text(" › ")
    press(page, "Move Subject up")
    expect(page.locator("#preview")).to_contain_text("the tree would be upside down")
    press(page, "Move Área up")
    press(page, "Learn this file")
    expect(progress).to_contain_text("1 added, 30 unchanged, 1 replaced")
    press(page, "Delete what it added")
    press(page, "Delete")
    expect(progress).to_be_hidden()
    assert client.stats().document_count == 60 and client.get("new")[0].error

    after_a_narrower_file = """async (collection) => {
      const { recall, remember } = await import("./static/memory.js");
      await remember(collection, {}, { roles: { id: ["Key"] }, seen: ["Key", "Description"] });
      return (await recall(collection)).chosen.roles;
    }"""
    roles = page.evaluate(after_a_narrower_file, client.get_collection().name)
    assert roles == {"id": ["Key"], "time": ["Created At"], "teach": ["Área", "Subject"]}


def test_roles_are_remembered_however_long_the_headings_or_else_that_is_said(visit, client):
    questions = [f"{n} {'How did we do? ' * 20}".strip() for n in range(60)]
    header = ",".join(["id", "text", "team", *questions])
    page = visit(client.page)
    progress = page.locator("#progress")
    choose(page, "survey.csv", [header, "1,red comet,north" + "," * 60])
    page.get_by_label("Read team as").select_option("source")
    press(page, "Learn this file")
    expect(progress).to_contain_text("1 added")
    expect(progress).not_to_contain_text("remembered")
    recall = 'async (name) => (await import("./static/memory.js")).recall(name)'
    recalled = page.evaluate(recall, client.get_collection().name)
    assert recalled["chosen"]["roles"]["source"] == ["team"]

    too_many = """async ([collection, text]) => {
      const { remember } = await import("./static/memory.js");
      return remember(collection, {}, { roles: { text }, seen: text });
    }"""
    assert page.evaluate(too_many, [client.get_collection().name, questions]) is False


def test_after_a_file_with_no_words_a_new_collection_gets_a_language_and_an_encoder(visit, client):
    page = visit(f"{client.page}-wrong")
    choose(page, "a.txt", ["it is", "12"])
    press(page, "Learn this file")
    expect(page.locator("#progress")).to_contain_text("2 documents had no usable words")

    page.goto(client.page)
    complaint = "Das Paket ist nicht angekommen, und ich habe es schon bezahlt"
    choose(page, "a.txt", [complaint, f"{complaint} gestern", "12"])
    expect(page.locator("#creating")).to_contain_text("The first texts are in German")
    page.get_by_label("Encoder").select_option("static")
    press(page, "Learn this file")
    expect(page.locator("#progress")).to_contain_text("3 added")
    settings = client.get_collection().settings
    assert (settings["language"], settings["embed"]) == ("de", "static")


def test_documents_are_deleted_from_a_list(visit, client):
    client.ingest(
        {"id": it.id, "text": it.text, "source": "wrong" if number % 4 else "right"}
        for number, it in enumerate(planted(80))
    )
    page = visit(f"{client.page}#documents&source=wrong")
    page.get_by_label("Tick doc-79").check()
    press(page, "Delete")
    page.keyboard.press("Enter")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Delete 1 document")
    assert client.stats().document_count == 80
    press(page, "Delete")
    expect(page.locator("#page")).to_contain_text("of 59 documents")
    press(page, "Delete all")
    expect(page.get_by_role("dialog")).to_contain_text("Delete 59 documents")
    press(page, "Delete")
    expect(page.locator("#page")).to_contain_text("No document passes the filters")
    assert [it.source for it in client.documents()] == ["right"] * 20


def test_teaching_stored_documents_is_said_to_take_them_from_their_topics(visit, client):
    documents = planted(30)
    client.ingest({"id": it.id, "text": it.text} for it in documents)
    page = visit(f"{client.page}#file")
    rows = [f"{it.id};{it.subject};{it.text}" for it in documents]
    choose(page, "tagged.csv", ["id;queue;text", *rows])
    forecast, role = page.locator("#forecast"), page.get_by_label("Read queue as")
    role.select_option("Keep for filters")
    expect(forecast).to_contain_text("30 updated")
    expect(forecast).not_to_contain_text("leave the topics")
    role.select_option("Your category")
    expect(forecast).to_contain_text("leave the topics that they are in")
