"""The promises hold while repeated passages are being found."""

import random
from pathlib import Path

from tests.engine.harness import stored_bytes
from tests.engine.mail import FRAMES, framed, messages, signed, with_vectors, word_counts, wordings
from topictree import v1
from topictree.passages import known, recent

RELEASED = Path(__file__).parents[1] / "formats" / "v1"


def everything(node):
    documents = [(it.id, it.excerpt, it.word_count, it.path[:]) for it in node.listed()]
    return node.digest(), node.list_passages(), documents


def test_batches_restarts_and_followers_leave_no_mark(start, reference):
    frames = [FRAMES[name] for name in ("signature", "same line", "form", "quoted reply")]
    documents = framed(messages(200), *frames, "{text}")
    documents += documents[150:] + framed(messages(100, seed=1), *frames, seed=1)
    doomed = [f"doc-{number}" for number in range(0, 200, 3)]
    later = framed(messages(60, seed=2, prefix="later"), FRAMES["header"], *frames)
    documents, later = with_vectors(documents), with_vectors(later)
    reference.create(retain_documents=120, dimensions=32).learn(documents)
    reference.delete_documents(ids=doomed)
    reference.learn(later)

    generator = random.Random(0)
    node = start(threads=1).create(retain_documents=120, dimensions=32)
    for items in documents, doomed, later:
        rest = items
        while rest:
            size = generator.choice([1, 3, 17, 60])
            some, rest = rest[:size], rest[size:]
            node.delete_documents(ids=some) if items is doomed else node.learn(some)
            node.classify(documents=later[:5])
            if generator.random() < 0.4:
                generator.choice([node.close, node.crash])()
                node = start(threads=generator.choice([1, 2]))
    assert len(wordings(reference)) >= 5
    assert everything(node) == everything(start()) == everything(reference)


def test_a_document_sent_again_is_unchanged_and_is_not_counted_again(reference):
    documents = framed(messages(40), FRAMES["signature"])
    for _ in range(3):
        reference.learn(documents[:4])
    assert wordings(reference) == []
    reference.learn(documents)
    before = reference.download()
    assert {it.status for it in reference.learn(documents)} == {v1.INGEST_STATUS_UNCHANGED}
    assert reference.list_passages().passages[0].recent_count == 40
    assert len(reference.download()) == len(before)


def test_the_digest_covers_what_passages_will_be_found_in(start):
    texts = "parcel is lost", "parcel was lost"  # The models are given the same words.
    nodes = [start(collection=f"c{number}") for number in range(2)]
    for node, text in zip(nodes, texts, strict=True):
        node.learn([{"id": "a", "text": text}])
    assert nodes[0].digest() != nodes[1].digest()


def test_new_metadata_does_not_bring_the_signature_back_into_the_excerpt(reference):
    documents = framed(messages(20), FRAMES["signature"])
    reference.learn(documents)
    [result] = reference.learn([{**documents[0], "metadata": {"state": "closed"}}])
    assert result.status == v1.INGEST_STATUS_UPDATED
    assert reference.listed()[0].excerpt == messages(1)[0]["text"] + " …"


def test_replaced_and_refused_documents_do_not_count(start):
    node = start(limits={"collection_documents": 3})
    for seed in range(4):
        node.learn(framed(messages(10, seed=seed), FRAMES["signature"]))
    assert (len(node.ids()), wordings(node)) == (3, [])


def test_a_passage_goes_with_its_documents_and_purge_erases_it(node):
    node.learn(messages(30, prefix="plain"))
    documents = framed(messages(60), FRAMES["signature"])
    node.learn(documents)
    node.delete_documents(ids=[it["id"] for it in documents[10:]])
    assert len(wordings(node)) == 1
    assert b"Fleet" in stored_bytes(node.url)
    node.delete_documents(ids=[it["id"] for it in documents])
    node.purge_collection()
    assert wordings(node) == []
    assert b"fleet" not in stored_bytes(node.url).lower()


def test_without_excerpts_no_text_is_stored(node):
    node.create(excerpt_length=0).learn(framed(messages(20), FRAMES["signature"]))
    assert wordings(node)[0].startswith("fleet manager example removals")
    node.create_snapshot()
    assert b"Fleet" not in stored_bytes(node.url)


def test_a_passage_outlasts_the_recent_texts_and_both_are_bounded(reference, monkeypatch):
    monkeypatch.setattr(recent, "MAX_TEXTS", 30)
    monkeypatch.setattr(known, "MAX_PASSAGES", 2)
    for seed, name in enumerate(["header", "form", "signature"]):
        reference.learn(framed(messages(40, seed=seed, prefix=name), FRAMES[name]))
    assert [it.recent_count for it in reference.list_passages().passages] == [30, 0]
    reference.learn(framed(messages(1, seed=3), FRAMES["form"]))
    assert word_counts(reference) == [10] * 121


def test_a_collection_of_the_first_release_keeps_its_passages(reference):
    [snapshot] = [it for it in RELEASED.iterdir() if it.read_bytes().startswith(b"topictree\r\n")]
    reference.upload(snapshot.read_bytes())
    reference.update_collection(max_leaves=50, retain_documents=0, retain_seconds=0)
    reference.learn(signed(60, prefix="new"))
    assert wordings(reference) == []
    assert len(reference.counting("fleet")) > 10
