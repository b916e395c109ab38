"""Open pages while the writer of two servers on one Redis dies."""

from playwright.sync_api import expect

from tests.explorer.looking import heading
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client


def rename(page, name):
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type(f"{name}\n")


def test_pages_outlive_the_writer_and_each_edit_is_made_once(visit, start_server, redis_url):
    writer = start_server(redis_url)
    with Client(writer.address) as client:
        client.ingest(planted_documents(200))
        topic_id = client.label_topic(client.search("racket")[0].topic_id, "Tennis")
    follower = start_server(redis_url)
    on_writer, on_follower = (
        visit(f"http://{server.http_address}/#topic={topic_id}") for server in (writer, follower)
    )
    for page in on_writer, on_follower:
        expect(heading(page)).to_have_text("Tennis")

    # Frozen first, so that it dies with an edit on its way.
    writer.pause()
    with on_follower.expect_request("**/SetLabel"):
        rename(on_follower, "Rackets")
    writer.kill()
    expect(on_writer.locator("#trouble")).to_contain_text("does not answer")
    expect(heading(on_writer)).to_have_text("Tennis")
    expect(heading(on_follower)).to_have_text("Rackets")

    with Client(follower.address) as client:
        eventually(lambda: client.stats().writer)
        client.ingest(planted_documents(230))
        expect(on_follower.locator("#totals")).to_contain_text("230 documents")

        # What is typed into the dead server's page stays there, to be sent again.
        rename(on_writer, "Courts")
        expect(on_writer.get_by_role("dialog")).to_contain_text("does not answer")
        writer.start()
        expect(on_writer.locator("#totals")).to_contain_text("230 documents")
        expect(on_writer.locator("#trouble")).to_be_hidden()
        on_writer.keyboard.press("Enter")
        expect(heading(on_writer)).to_have_text("Courts")
        assert [edit.author for edit in client.edits()] == ["the explorer", "the explorer", ""]

        on_writer.get_by_role("button", name="Undo", exact=True).click()
        expect(heading(on_writer)).to_have_text("Rackets")
        assert client.topic(topic_id).topic.label == "Rackets"
