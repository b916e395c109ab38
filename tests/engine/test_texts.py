"""What is kept of a text, in answers and in the store."""

import random

import numpy as np
import pytest

from tests.engine.harness import refused, stored_bytes
from tests.engine.mail import FRAMES, SIGNATURE, framed, messages
from tests.support.text import SUBJECTS
from topictree import v1
from topictree.engine import log
from topictree.engine.state import texts
from topictree_core.sections import Section, Sections

TICKET = "Parcel lost\n\nZoë’s comet orbit kit never came.\r\n\tWrite to zoe@example.com 🙂"
MASKED = TICKET.replace("zoe@example.com", "[EMAIL]")


def kept(node):
    return {it: node.get_documents(ids=[it], text=True).documents[0].text for it in node.ids()}


def test_a_text_is_kept_with_its_lines_and_given_only_if_asked_for(start):
    node = start().create()
    node.learn([{"id": "a", "text": TICKET}, {"id": "b", "tokens": {"tokens": ["comet"]}}])
    assert not node.listed()[0].HasField("text")
    assert b"zoe@" not in stored_bytes(node.url)
    for end in "crash", "close":
        getattr(node, end)()
        node = start()
        assert kept(node) == {"a": MASKED, "b": ""}
    assert node.list_changes(text=True).documents[0].text == MASKED


def test_the_table_agrees_with_a_dictionary(monkeypatch):
    monkeypatch.setattr(texts, "_BLOCK_BYTES", 400)
    draw, table, expected = random.Random(1), texts.Texts(), {}
    for step in range(3000):
        slot = draw.randrange(200)
        expected.pop(slot, None)
        if draw.random() < 0.3:
            table.remove(slot)
        else:
            expected[slot] = f"<{step}>" + "é\n" * draw.randrange(20), step % 3 == 0
            table.put(slot, *expected[slot])
        if step % 100 == 99:
            saved = list(table.save())
            blocks = [texts.Block(it.fields["slots"], it.fields["texts"]) for it in saved]
            assert sum(len(it.texts()) for it in blocks) == len(expected)
            if step % 200 == 99:
                table = texts.Texts()
                table.load(Sections(saved), np.isin(range(200), list(expected)).astype(np.uint64))
        if step % 50 == 0:
            assert {it: (text, table.is_cut(it)) for it, text in table} == expected
            assert [table.get(it) for it in range(200)] == [
                expected.get(it, [""])[0] for it in range(200)
            ]


@pytest.mark.parametrize(
    "blocks", [[{5: b"a"}], [{1: b"a"}], [{0: b"a"}, {0: b"b"}], [{0: b"a\xffb"}], [{0: b"\xc3"}]]
)
def test_malformed_texts_are_refused(blocks):
    saved = [
        Section("texts", dict(zip(["slots", "texts"], texts.Block.of(it), strict=True)))
        for it in blocks
    ]
    table = texts.Texts()
    with pytest.raises(ValueError, match=r"texts|zip|utf-8"):
        table.load(Sections(saved), np.array([1, 0], np.uint64))
        table.audit()


def test_a_purge_leaves_nothing_of_a_text_that_is_gone(node, monkeypatch):
    monkeypatch.setattr(texts, "_BLOCK_BYTES", 2000)
    documents = [{**it, "text": f"{it['text']:300} Of {at}!"} for at, it in enumerate(messages(60))]
    node.create(excerpt_length=20).learn(documents)
    node.create_snapshot()
    node.delete_documents(ids=[documents[20]["id"]])
    node.learn([{**documents[30], "text": "comet"}])
    node.update_collection(retain_documents=58)
    assert all(b"Of %d!" % it in stored_bytes(node.url) for it in range(60))
    node.purge_collection()
    stored = stored_bytes(node.url)
    assert [it for it in range(60) if b"Of %d!" % it not in stored] == [0, 20, 30]


def test_the_length_can_be_changed(node):
    node.create(excerpt_length=30).learn(
        [{"id": "a", "text": TICKET}, {"id": "b", "text": "comet"}]
    )
    revision = node.stats().revision
    node.update_collection(text_length=15)
    [changed] = node.list_changes(after_revision=revision, text=True).documents
    assert (changed.text, changed.text_is_cut) == (TICKET[:15], True)
    assert changed.excerpt == "Parcel lost…"
    node.learn([{"id": "c", "text": TICKET}])
    node.purge_collection()
    assert b"never came" not in stored_bytes(node.url)
    node.update_collection(text_length=1000)
    statuses = [it.status for it in node.learn([{"id": "a", "text": TICKET}] * 2)]
    assert statuses == [v1.INGEST_STATUS_UPDATED, v1.INGEST_STATUS_UNCHANGED]
    assert kept(node) == {"a": MASKED, "b": "comet", "c": TICKET[:15]}
    assert node.listed()[0].excerpt.startswith("Parcel lost Zoë’s comet")


def test_a_collection_without_the_setting_keeps_no_text_until_it_is_told_to(node):
    node.create(excerpt_length=0).learn([{"id": "a", "text": TICKET}])
    node.update_collection(max_leaves=9)
    node.learn([{"id": "b", "text": TICKET}])
    assert b"Parcel" not in stored_bytes(node.url)
    node.update_collection(text_length=1000)
    node.learn([{"id": "a", "text": TICKET}])
    assert kept(node) == {"a": MASKED, "b": ""}


def test_at_0_the_log_is_the_same_whatever_the_wording(node):
    words = f"{' '.join(SUBJECTS['baking'])} the ovens not rising the flour".split()
    wordings = [" ".join(random.Random(seed).sample(words, len(words))) for seed in range(2)]
    node.create(text_length=0)
    for at, wording in enumerate(wordings):
        node.learn([{"id": str(at), "text": f"Bread fails\n{wording}" + "!" * at}])
    stored = node.engine._registry.find("default").replica.stored
    entries = [it.entry.ingest for it in log.read(stored, log.Position(), stored.head().last)]
    first, second = (it for it in entries if it.ids)
    for entry in first, second:
        del entry.ids[:], entry.content_hashes[:]
    assert first == second
    assert [(it.text, it.excerpt) for it in node.list_changes(text=True).documents] == [
        ("", "")
    ] * 2


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_a_change_to_0_takes_the_wording_and_moves_nothing(start, preset):
    node = start().create(preset=preset)
    documents = framed(messages(300, length=20), FRAMES["signature"], "{half}\n{rest}")
    node.learn(documents)
    node.create_snapshot()

    def places():
        return [(it.path[-1].topic_id, it.themes[:], it.word_count) for it in node.listed()]

    before = places()
    node.update_collection(text_length=0)
    assert places() == before
    assert {(it.text, it.excerpt) for it in node.list_changes(text=True).documents} == {("", "")}
    # The same words as a new collection would hold them, in counts that a restart agrees with.
    fresh = start(collection="fresh").create(preset=preset, text_length=0)
    fresh.learn(plain := [it for it in documents if SIGNATURE not in it["text"]])
    old, new = (it.engine._registry.find(it.collection).replica.state for it in (node, fresh))
    for document_id in (it["id"].encode() for it in plain):
        slot, other = old.documents.find(document_id), new.documents.find(document_id)
        assert old.model.document(slot) == new.model.document(other)
        assert old.spellings.of(slot) == new.spellings.of(other)
    copy = start(collection="copy")
    copy.upload(node.download())
    for it in node, copy:
        it.learn(messages(50, prefix="later"))
    assert (copy.digest(), copy.placements()) == (node.digest(), node.placements())
    node.purge_collection()
    assert b"Fleet" not in stored_bytes(node.url)
    assert not node.list_passages().passages


def test_answers_with_texts_stay_small(reference):
    ids, text = list("abcdef"), "𝒳 comet " * 50_000
    reference.create(text_length=500_000).learn([{"id": it, "text": text} for it in ids], batch=2)
    answer = reference.get_documents(ids=["none", *ids], text=True)
    assert [it.id for it in answer.documents] == ["none", "a"]
    assert len(reference.list_changes(text=True).documents) == 1
    assert len(reference.list_documents().documents) == len(ids)
    assert kept(reference) == dict.fromkeys(ids, text)


def test_highlights_show_what_was_left_out_and_what_placed_it(reference):
    text = f"🙂 Hello, the {' and '.join(SUBJECTS['astronomy'][:6])} in an oven.{SIGNATURE}"
    reference.learn(framed(messages(600), FRAMES["signature"], "{text}", "{text}"))
    reference.learn([{"id": "a", "text": text}])
    [document] = reference.get_documents(ids=["a"], highlights=True).documents
    *words, passage = [(it.kind, text[it.start : it.end]) for it in document.highlights]
    assert passage == (v1.HIGHLIGHT_KIND_PASSAGE, SIGNATURE.strip("\n."))
    assert set(words) == {(v1.HIGHLIGHT_KIND_WORD, it) for it in document.telling_words}
    assert len(words) > 2
    assert set(document.telling_words) <= set(SUBJECTS["astronomy"])


def test_a_passage_that_a_document_still_has_is_not_shown_as_left_out(reference):
    reference.create(ignore_passages=False).learn([{"id": "a", "text": f"comet{SIGNATURE}"}])
    reference.update_collection(ignore_passages=True)
    reference.learn(framed(messages(40), FRAMES["signature"]))
    assert reference.list_passages().passages
    [document] = reference.get_documents(ids=["a"], highlights=True).documents
    assert v1.HIGHLIGHT_KIND_PASSAGE not in {it.kind for it in document.highlights}


def test_a_link_is_made_from_the_id(reference):
    reference.create(link_pattern="https://desk.example/t/{id}?full")
    reference.learn([{"id": "a/b #é", "text": "comet"}])
    assert reference.listed()[0].link == "https://desk.example/t/a%2Fb%20%23%C3%A9?full"
    for bad in "javascript:{id}", "https://desk.example/", "https://{id}/", "http://a/{id}{id}":
        with refused("INVALID_SETTINGS", "link_pattern"):
            reference.update_collection(link_pattern=bad)
    reference.update_collection(link_pattern="")
    assert reference.listed()[0].link == ""
