"""What ingesting, deleting and repeating a call do."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.harness import log_head, refused, topic_ids
from tests.support.text import planted, planted_documents
from topictree import v1
from topictree.engine.state import outcomes

ADDED, UNCHANGED = v1.INGEST_STATUS_ADDED, v1.INGEST_STATUS_UNCHANGED
REPLACED, UPDATED = v1.INGEST_STATUS_REPLACED, v1.INGEST_STATUS_UPDATED


def test_other_content_replaces_and_other_metadata_resamples_nothing(node):
    document = {"id": "a", "text": "comet orbit", "metadata": {"queue": "one"}}
    node.learn([*planted_documents(50), document])
    before = node.stats()
    moved = {**document, "metadata": {"queue": "two"}, "source": "web", "time": {"seconds": 99}}
    assert [it.status for it in node.learn([document, moved, moved])] == [
        UNCHANGED,
        UPDATED,
        UNCHANGED,
    ]
    assert (node.digest(), node.stats().revision) == (before.digest, before.revision + 1)
    [found] = node.get_documents(ids=["a"]).documents
    assert (found.metadata, found.source, found.time.seconds) == ({"queue": "two"}, "web", 99)

    assert node.learn([{"id": "a", "text": "zeppelin hangar mooring"}])[0].status == REPLACED
    [found] = node.get_documents(ids=["a"]).documents
    assert (found.excerpt, found.word_count, found.metadata) == ("zeppelin hangar mooring", 3, {})
    assert node.stats().document_count == 51


def test_one_id_several_times_in_a_batch_is_as_in_several_batches(node, reference):
    texts = ["comet orbit", "comet orbit", "flour dough yeast", "comet orbit"]
    documents = planted_documents(30) + [{"id": "a", "text": text} for text in texts]
    together, apart = node.learn(documents), reference.learn(documents, batch=1)
    assert [it.status for it in together[-4:]] == [ADDED, UNCHANGED, REPLACED, REPLACED]
    assert [(topic_ids(it), it.word_count) for it in together] == [
        (topic_ids(it), it.word_count) for it in apart
    ]
    assert node.digest() == reference.digest()


def test_tokens_and_counts_in_any_order_are_the_same_document(node):
    tokens = ["Orbit", "comet", "the", "comet"]
    forms = [{"tokens": {"tokens": tokens}}, {"tokens": {"tokens": tokens[::-1]}}]
    forms.append({"counts": {"counts": Counter(tokens)}})
    results = node.learn([{"id": "a", **form} for form in forms])
    assert [(it.status, it.word_count) for it in results] == [(ADDED, 3), *[(UNCHANGED, 3)] * 2]


def test_a_text_with_no_usable_words_sits_at_the_root(node):
    blanks = [{"id": str(n), "text": text} for n, text in enumerate(["", "  ", "the of and"])]
    results = node.learn(blanks + planted_documents(30))[:3]
    for answers in results, node.listed()[:3], node.classify(documents=blanks).results:
        assert [(topic_ids(it), it.word_count, it.themes[:]) for it in answers] == [
            ([1], 0, [])
        ] * 3
    assert node.topics()[1].document_count == 33


def test_deleting_everything_leaves_no_words_topics_or_themes(node):
    ids = [result.id for result in node.learn(100)]
    answer = node.delete_documents(ids=["absent", *ids, ids[0], ""])
    assert answer.deleted == [False] + [True] * 100 + [False, False]
    stats = node.stats()
    assert (stats.document_count, stats.vocabulary_size, stats.theme_count) == (0, 0, 0)
    assert list(node.topics()) == [1]
    assert node.get_documents(ids=ids[:1]).documents[0].error.reason == "DOCUMENT_NOT_FOUND"
    assert node.refine().steps == 0
    assert node.learn(5)[0].status == ADDED


def test_every_write_answers_a_repeat_with_its_first_answer(start):
    calls = [
        ("create_collection", {"settings": {"seed": 3}}),
        ("ingest", {"documents": [{"id": "blank"}]}),
        ("delete_documents", {"ids": ["doc-1"]}),
        ("refine", {"steps": 3}),
        ("set_label", {"topic_id": 1, "label": "first"}),
        ("update_collection", {"max_leaves": 50}),
        ("create_snapshot", {"name": "kept"}),
        ("restore_snapshot", {"snapshot": "kept"}),
    ]
    node, answers = start(), {}
    for call, fields in calls:
        answers[call] = getattr(node, call)(request_id=call, **fields)
        node.learn(5)
    node.delete_documents(ids=["blank"])
    node.update_collection(max_leaves=60)
    node.set_label(topic_id=1, label="second")
    before = node.stats()
    for restart in "crash", "close":
        getattr(node, restart)()
        node = start()
        for call, fields in calls:
            again = getattr(node, call)(request_id=call, **fields)
            if call == "ingest":
                again.results[0].path[0].CopyFrom(answers[call].results[0].path[0])  # Renamed.
            if not call.endswith("_collection"):  # Those describe the present.
                assert again == answers[call]
        assert (node.digest(), node.stats().revision) == (before.digest, before.revision)
        assert node.get_collection().collection.settings.max_leaves == 60
        assert node.topics()[1].label == "second"


@pytest.mark.parametrize("change", [{"text": "flour"}, {"metadata": {"a": "b"}}, {"id": ""}])
def test_a_request_id_cannot_serve_two_requests(reference, change):
    document = {"id": "a", "text": "comet"}
    reference.ingest(request_id="r", documents=[document])
    with refused("REQUEST_ID_REUSED"):
        reference.ingest(request_id="r", documents=[document | change])
    with refused("REQUEST_ID_REUSED"):
        reference.delete_documents(request_id="r", ids=["a"])
    assert reference.stats().revision == 1


def test_only_the_latest_request_ids_are_remembered(node, monkeypatch):
    monkeypatch.setattr(outcomes, "MAX_OUTCOMES", 3)
    node.learn(5)
    revisions = [node.refine(request_id=name, steps=1).revision for name in "abcd"]
    assert node.refine(request_id="b", steps=1).revision == revisions[1]
    assert node.refine(request_id="a", steps=1).revision == revisions[-1] + 1


def test_a_stream_is_its_batches_in_order(node, reference):
    documents = planted_documents(200)
    futures = [None]
    for start in range(0, 200, 20):
        request = v1.StreamIngestRequest(documents=documents[start : start + 20])
        futures.append(node.engine.submit_ingest(request, after=futures[-1]))
    answers = [future.result() for future in futures[1:]]
    assert [answer.revision for answer in answers] == list(range(20, 201, 20))
    assert [it for answer in answers for it in answer.results] == reference.learn(documents, 20)


def test_concurrent_writers_and_snapshots_leave_a_log_that_replays(node, start):
    def write(number):
        node.learn(planted_documents(40, seed=number, prefix=f"writer{number}"), batch=4)
        node.create_snapshot()
        node.delete_documents(ids=[f"writer{number}-0"])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert node.stats().document_count == 6 * 39
    assert log_head(node.url).first > 1
    assert start().digest() == node.digest()


def test_min_probability_stops_a_path_at_the_last_confident_topic(node):
    node.learn(300)
    vague = [{"id": text, "text": text} for text in ("comet yeast", "research")]
    clear = {"id": "clear", "text": planted(1, seed=4)[0].text}
    node.learn([*vague, clear])
    ids = [it["id"] for it in [*vague, clear]]
    for ask in (
        lambda **cut: node.learn([*vague, clear], **cut),
        lambda **cut: node.get_documents(ids=ids, **cut).documents,
        lambda **cut: node.listed(**cut)[-3:],
        lambda **cut: node.classify(documents=[*vague, clear], **cut).results,
    ):
        whole, cut = ask(), ask(min_probability=0.9)
        assert [it.path[:] for it in cut] == [
            [step for step in it.path if step.probability >= 0.9] for it in whole
        ]
        assert (len(whole[0].path), len(cut[0].path)) == (3, 1)
        assert len(cut[2].path) > 1
    with refused("INVALID_PROBABILITY"):
        node.classify(documents=vague, min_probability=float("nan"))


def test_a_new_subject_is_novel_and_a_usual_one_is_not(node):
    usual = node.learn(planted_documents(400, subjects=("baking", "brewing", "tennis")))[-100:]
    assert 0 < sum(result.novelty for result in usual) / 100 < 0.75
    stranger = planted_documents(1, subjects=("astronomy",), prefix="new")
    [asked] = node.classify(documents=stranger).results
    assert asked.novelty > 0.9  # The first arrivals met an empty tree, and fitted no better.
    assert asked.known_word_count < asked.word_count / 2
    assert node.learn(stranger)[0].novelty > 0.9


@pytest.mark.parametrize(("tree", "themes"), [(True, False), (False, True), (False, False)])
def test_either_model_can_be_off(start, tree, themes):
    node = start().create(tree=tree, themes=themes)
    result = node.learn(60)[-1]
    asked = node.classify(documents=planted_documents(1)).results[0]
    for placed in result, asked, node.listed()[-1]:
        assert (bool(placed.path), bool(placed.themes)) == (tree, themes)
    assert (bool(node.topics()), bool(node.list_themes().themes)) == (tree, themes)
    with refused("MODEL_OFF"):
        node.set_label(**{"theme_id" if tree else "topic_id": 1}, label="name")
    with refused("MODEL_OFF"):
        node.get_trends(themes=tree)
    digest = node.digest()
    node.close()
    assert start().digest() == digest
