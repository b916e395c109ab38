"""A copy that is kept by the feed of changes alone equals a full export."""

import random
from datetime import datetime
from functools import partial

import pytest

from tests.engine.harness import refused, stored_bytes, topic_ids
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine import engine
from topictree.engine.state import feed
from topictree.errors import InvalidArgumentError

FOOTER = " This message is confidential and meant only for the person to whom it is addressed."


def row(document):
    fields = document.time, document.source, dict(document.metadata), document.excerpt
    return topic_ids(document), document.taught_topic_id, *fields


class Copy:
    def __init__(self):
        self.rows, self.revision = {}, 0

    def update(self, node, between_pages=lambda: None, **fields):
        """Returns the ids that it was given."""
        after, token, given = self.revision, "", []
        while True:
            page = node.list_changes(after_revision=after, page_token=token, **fields)
            for gone in page.deleted_ids:
                self.rows.pop(gone, None)
            self.rows |= {it.id: row(it) for it in page.documents}
            given += [*page.deleted_ids, *(it.id for it in page.documents)]
            self.revision = page.next_after_revision
            if not (token := page.next_page_token):
                return given
            between_pages()

    def check(self, node, **fields):
        given = self.update(node, **fields)
        assert self.rows == {it.id: row(it) for it in node.listed()}
        return given


def disturb(node, generator, kind):
    try:
        write_something(node, generator, kind)
    except InvalidArgumentError as error:
        assert error.reason == "INVALID_EDIT"


def write_something(node, generator, kind):
    seed, ids = generator.random(), node.ids()
    fresh = planted_documents(40, seed=seed, prefix=f"{seed:.6f}", length=8)
    some = generator.sample(ids, 12)
    topics = list(node.topics().values())[1:]
    one = generator.choice(topics)
    match kind:
        case 0:
            node.delete_documents(ids=some)
        case 1:
            node.learn([it | {"id": old} for it, old in zip(fresh, some, strict=False)])
        case 2:
            node.learn([{"id": "one word", "text": "zebra", "metadata": {"seen": str(seed)}}])
        case 3:
            node.refine()
        case 4:
            node.update_collection(max_leaves=generator.choice([3, 30]))
            node.refine()
        case 5:
            node.learn([it | {"text": it["text"] + "." + FOOTER} for it in fresh])
        case 6:
            node.teach(ids=["one word", *some], topic_id=generator.choice(node.leaves()).topic_id)
            node.teach(ids=some[:3], forget=True)
        case 7:
            peers = [it.topic_id for it in topics if it.level == one.level]
            node.merge_topics(ids=[one.topic_id], into_id=generator.choice(peers))
        case 8:
            above = [it.topic_id for it in topics if it.level == one.level - 1]
            node.move_topic(topic_id=one.topic_id, parent_id=generator.choice(above or [1]))
        case 9:
            node.split_topic(topic_id=generator.choice(node.leaves()).topic_id)
        case 10:
            node.learn([it | {"teach": [f"queue {n % 2}"]} for n, it in enumerate(fresh[:6])])
        case _:
            node.learn(fresh)


@pytest.mark.parametrize("settings", [{"depth": 4}, {"preset": "paper"}], ids=str)
def test_a_copy_stays_right_through_every_kind_of_change(open_node, sqlite_url, settings):
    generator, copy = random.Random(0), Copy()
    node = open_node(sqlite_url).create(themes=False, retain_documents=250, **settings)
    node.learn(planted_documents(100, length=8))
    node.learn([{"id": "one word", "text": "zebra"}])
    copy.check(node)
    node.learn([{"id": "one word", "text": "zebra", "time": datetime(2024, 1, 1)}])
    copy.check(node)
    node.update_collection(add_stop_words=["zebra"])
    for step in range(36):
        copy.check(node, page_size=1000)
        if step % 13 == 7:
            (node.crash if step % 2 else node.close)()
            node = open_node(sqlite_url)
        disturb(node, generator, step % 12)
        if step % 7 == 6:
            copy.update(node, partial(disturb, node, generator, step // 7), page_size=60)
    copy.check(node)
    assert node.stats().document_count > 200
    if "depth" in settings:
        assert {v1.EVENT_KIND_MERGED, v1.EVENT_KIND_MOVED} <= {it.kind for it in node.events()}


def test_it_gives_only_what_changed_and_the_same_from_a_follower(open_node, redis_url):
    writer = open_node(redis_url, address="writer").create(themes=False)
    writer.learn(600)
    follower, copy = open_node(redis_url, address="follower"), Copy()
    copy.check(writer)
    before, after = dict(copy.rows), copy.revision
    writer.learn(planted_documents(20, prefix="later", seed=1))
    revision = writer.delete_documents(ids=["doc-1", "doc-2", "doc-3"]).revision
    asked = {"after_revision": after, "min_revision": revision, "page_size": 1000}
    assert follower.list_changes(**asked) == writer.list_changes(**asked)
    writer.crash()
    given = copy.check(follower, page_size=2)
    unchanged = [it for it in given if before.get(it) == copy.rows.get(it)]
    assert len(unchanged) < 20 < len(given)  # Those few moved, and moved back.
    assert not copy.check(follower)


def test_it_says_when_a_full_export_is_needed(reference, monkeypatch):
    monkeypatch.setattr(feed, "FEWEST_REMOVALS", 20)
    monkeypatch.setattr(feed, "_BLOCK_REMOVALS", 10)
    monkeypatch.setattr(engine, "REVISION_WAIT_SECONDS", 0)
    node, prompt, late = reference.create(themes=False, retain_documents=20), Copy(), Copy()

    def start_again(copy, cause):
        with refused("FULL_EXPORT_NEEDED", cause):
            copy.update(node)
        copy.rows, copy.revision = {}, 0
        copy.check(node)

    for batch in range(5):
        node.learn(planted_documents(15, prefix=f"batch{batch}"))
        prompt.check(node)
        if not batch:
            late.check(node)
    start_again(late, "only the changes after")

    node.delete_documents(ids=["batch4-14"])
    prompt.check(node)
    node.purge_collection()
    assert b"batch4-14" not in stored_bytes(node.url)
    prompt.check(node)
    start_again(late, "only the changes after")

    node.upload(node.download(), replace=True)
    start_again(prompt, "restored")
    node.delete_collection()
    node.learn(3)
    start_again(prompt, "only reached revision 3")
    with refused("INVALID_PAGE_TOKEN"):
        node.list_changes(page_token="7")
