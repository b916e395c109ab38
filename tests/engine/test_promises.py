"""The six promises of the design. The rest of this folder goes into their corners."""

import random

from tests.engine.harness import refused, topic_ids
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine import times
from topictree.engine.replication import replica

QUESTIONS = [*planted_documents(8, seed=9), {"text": "wholly unheard vocabulary"}, {"text": ""}]


def ask_everything(node):
    """Every read, in a form that can be compared."""
    leaf, theme = node.leaves()[0].topic_id, node.list_themes().themes[0].theme_id
    return [
        node.get_tree(),
        node.get_topic(topic_id=leaf),
        node.list_themes(),
        node.get_theme(theme_id=theme),
        node.classify(documents=QUESTIONS),
        node.list_documents(),
        node.list_documents(theme_id=theme),
        node.list_sources(),
        node.search_word(word="orbit"),
        node.get_trends(),
        node.get_trends(themes=True),
        node.events(themes=True),
    ]


def test_1_what_was_acknowledged_is_in_the_store(node, start):
    for number in range(3):
        answer = node.ingest(documents=planted_documents(20, prefix=f"batch{number}"))
        witness = start()
        assert (witness.stats().revision, witness.digest()) == (answer.revision, node.digest())


def test_2_batches_threads_queries_and_restarts_leave_no_mark(start, reference):
    documents = planted_documents(300)
    documents += planted_documents(60, seed=1)  # The same ids, so these replace.
    doomed = [f"doc-{number}" for number in range(0, 300, 7)]
    later = planted_documents(200, seed=2, prefix="later")
    settings = {"seed": 5, "retain_documents": 400}
    reference.create(**settings).learn(documents)
    reference.delete_documents(ids=doomed)
    reference.refine(steps=10)
    reference.learn(later)

    generator = random.Random(0)
    node = start(threads=1).create(**settings)

    def in_pieces(items, call):
        nonlocal node
        while items:
            size = generator.choice([1, 2, 17, 90])
            call(items[:size])
            items = items[size:]
            node.classify(documents=QUESTIONS)
            node.get_tree()
            if generator.random() < 0.3:
                generator.choice([node.close, node.crash])()
                node = start(threads=generator.choice([1, 2]))

    in_pieces(documents, lambda some: node.learn(some))
    in_pieces(doomed, lambda some: node.delete_documents(ids=some))
    in_pieces([None] * 10, lambda some: node.refine(steps=len(some)))
    in_pieces(later, lambda some: node.learn(some))
    assert node.digest() == reference.digest()
    assert node.stats().revision == reference.stats().revision
    assert node.placements() == reference.placements()
    assert node.get_tree() == reference.get_tree()


def test_2_another_seed_gives_another_state(node, reference):
    node.create(seed=1).learn(50)
    reference.create(seed=2).learn(50)
    assert node.digest() != reference.digest()


def test_3_asking_changes_nothing_and_gets_the_same_answer(node, start):
    node.learn(200)
    before, snapshot = node.stats(), node.download()
    answers = ask_everything(node)
    assert ask_everything(node) == answers
    assert (node.stats(), node.download()) == (before, snapshot)
    alone = [node.classify(documents=[question]).results[0] for question in QUESTIONS]
    assert alone == node.classify(documents=QUESTIONS).results[:]
    assert alone[::-1] == node.classify(documents=QUESTIONS[::-1]).results[:]
    assert ask_everything(start()) == answers  # Replayed.
    node.close()
    assert ask_everything(start()) == answers  # From a snapshot.


def test_4_ids_and_revisions_only_rise_even_across_a_restore(node):
    node.learn(planted_documents(100, subjects=("baking", "brewing")))
    node.create_snapshot(name="early")
    node.learn(planted_documents(300, prefix="more"))
    earlier, revision = node.events(themes=True), node.stats().revision

    restored = node.restore_snapshot(snapshot="early").revision
    assert restored > revision
    node.learn(planted_documents(300, seed=1, prefix="other"))
    new = (v1.EVENT_KIND_BORN, v1.EVENT_KIND_SPLIT)
    later = [event for event in node.events(restored, themes=True) if event.kind in new]
    for field in "topic_id", "theme_id":
        given = [getattr(event, field) for event in later if getattr(event, field)]
        assert min(given) > max(getattr(event, field) for event in earlier)
        assert len(given) == len(set(given))


def test_5_a_retry_changes_nothing_and_gets_the_arrival_path(node, start):
    documents = planted_documents(400)
    first = node.learn(documents)
    node.refine()
    node.close()
    node = start()
    before = node.stats()
    again = node.learn(documents)
    assert {result.status for result in again} == {v1.INGEST_STATUS_UNCHANGED}
    assert (node.digest(), node.stats().revision) == (before.digest, before.revision)

    def routing(results):
        return [(it.novelty, [(s.topic_id, s.probability) for s in it.path]) for it in results]

    assert routing(again) == routing(first)
    now = node.listed()
    assert [it.arrival_topic_ids[:] for it in now] == list(map(topic_ids, first))
    assert list(map(topic_ids, now)) != list(map(topic_ids, first))  # Some have moved since.


def test_5_a_bad_document_gets_its_own_error(start):
    node = start(limits={"document_bytes": 1000, "id_bytes": 20, "metadata_bytes": 50})
    bad = {
        "INVALID_ID": {"text": "no id"},
        "DOCUMENT_TOO_LARGE": {"id": "a", "text": "word " * 201},
        "SOURCE_TOO_LARGE": {"id": "b", "source": "s" * 21},
        "METADATA_TOO_LARGE": {"id": "c", "metadata": {"key": "v" * 51}},
        "INVALID_TIME": {"id": "d", "time": {"seconds": 2**50}},
        "INVALID_WORDS": {"id": "e", "counts": {"counts": {"word": 2**31}}},
    }
    good = planted_documents(len(bad))
    results = node.learn([it for pair in zip(bad.values(), good, strict=True) for it in pair])
    assert [(it.status, it.error.reason) for it in results[::2]] == [
        (v1.INGEST_STATUS_REFUSED, reason) for reason in bad
    ]
    assert [(it.id, it.word_count > 0) for it in results[1::2]] == [(it["id"], True) for it in good]
    assert node.ids() == [it["id"] for it in good]


def test_6_growth_ends_in_a_refusal_that_replays_under_other_limits(start):
    node = start(limits={"collection_documents": 10, "collections": 2})
    results = node.learn(12)
    assert [it.error.reason for it in results] == [""] * 10 + ["COLLECTION_FULL"] * 2
    node.create_collection(collection="second")
    with refused("TOO_MANY_COLLECTIONS"):
        node.ingest(collection="third", documents=planted_documents(1))
    assert start().digest() == node.digest()


def test_a_read_changes_nothing_that_is_stored(tmp_path, open_node, monkeypatch):
    """A recent read makes the slices shorter. Repeats among new documents must not show it."""
    monkeypatch.setattr(times, "now", lambda: 10**15)
    documents = planted_documents(600)
    mixed = [it for pair in zip(documents[:300], documents[300:], strict=True) for it in pair]
    mixed += documents[300:320]

    def stored(name, slice_documents):
        monkeypatch.setattr(replica, "_SLICE_ALONE", slice_documents)
        node = open_node(str(tmp_path / name))
        node.learn(documents[:300])
        return node.ingest(documents=mixed, request_id="mixed"), node.download()

    alone = stored("alone.db", replica._SLICE_ALONE)
    assert stored("read.db", replica._SLICE_WITH_READERS) == alone
    repeats = [it for it in alone[0].results if it.status == v1.INGEST_STATUS_UNCHANGED]
    assert len(repeats) == 320 and all(it.themes and it.path for it in repeats)
