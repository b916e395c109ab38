import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import topictree
from tests.support.text import SUBJECTS, planted_documents
from topictree.errors import NotFoundError


def test_the_tree_does_not_fail_after_incremental_learning(client):
    for batch in range(1, 4):
        client.ingest(planted_documents(50, seed=batch, prefix=str(batch)))
        assert sum(leaf.document_count for leaf in client.tree().leaves) == 50 * batch


def test_unseen_words_do_not_break_an_update(client):
    client.ingest(planted_documents(100))
    [result] = client.ingest("zebra okapi giraffe")
    assert (result.status, len(result.path), result.novelty > 0.9) == ("added", 3, True)
    assert client.classify("okapi")[0].known_word_count == 1


def test_a_unique_token_in_every_document_does_not_grow_the_vocabulary_for_ever(client):
    client.create_collection(retain_documents=200)
    for start in 0, 500, 1000:
        client.ingest(f"comet orbit unique{number}x" for number in range(start, start + 500))
        assert client.stats().vocabulary_size == 202


def test_a_name_does_not_vanish_in_a_merge(sqlite_url):
    with topictree.open(sqlite_url) as client:
        client.ingest(planted_documents(900))
        leaves = client.tree().leaves
        named = min(leaves, key=lambda leaf: leaf.document_count).topic_id
        client.label_topic(named, "Mine")
        client.update_collection(max_leaves=2)
        client.refine(1000)
        assert len(client.tree().leaves) <= 2 < len(leaves)
    with topictree.open(sqlite_url) as client:
        topic = client.topic(named).topic
        assert (topic.topic_id, topic.label, topic.named) == (named, "Mine", True)


def test_a_dead_topic_does_not_linger_or_lend_its_id(client):
    client.ingest(documents := planted_documents(600))
    dead = client.tree().leaves[0].topic_id
    while inside := [one.id for one in client.documents(topic_id=dead)]:
        client.delete(inside)
        if dead not in [topic.topic_id for topic in client.tree()]:
            break
    assert all(topic.document_count for topic in client.tree())
    client.ingest(documents)
    assert dead not in [topic.topic_id for topic in client.tree()]
    with pytest.raises(NotFoundError):
        client.topic(dead)


def test_an_inferred_path_does_not_repeat_or_skip_a_topic(client):
    client.create_collection(depth=4)
    client.ingest(planted_documents(400))
    parents = {topic.topic_id: topic.parent_id for topic in client.tree()}
    paths = [path for it in client.classify(planted_documents(50, seed=1)) for path in it.paths]
    assert {len(path) for path in paths} == {4}
    assert all(parents[b.topic_id] == a.topic_id for path in paths for a, b in pairwise(path))


def test_placing_a_new_document_does_not_change_the_model(client):
    client.ingest(planted_documents(100))
    before = client.stats()
    assert len(client.classify("comet orbit zebra")[0].path) == 3
    assert client.stats()[:7] == before[:7]


def test_blanks_and_duplicates_do_not_go_missing_or_abort_a_batch(client):
    texts = ["comet orbit", "", "   ", "the of and", "comet orbit"] * 20
    results = client.ingest({"id": number, "text": text} for number, text in enumerate(texts))
    assert [(one.id, one.status) for one in results] == [(str(n), "added") for n in range(100)]
    assert [len(one.path) for one in results] == [3, 1, 1, 1, 3] * 20
    assert len(client.ingest(texts)) == len(client.classify(texts)) == 100


def test_an_untrained_model_does_not_crash_once_reloaded(client, tmp_path):
    client.create_collection()
    client.save_snapshot(file := tmp_path / "empty")
    (reloaded := client.using("reloaded")).load_snapshot(file)
    for model in reloaded, topictree.FrozenModel(file):
        assert (model.classify("comet")[0].topic_id, model.themes()) == (1, [])


def test_two_questions_at_once_do_not_crash_a_tiny_model(client):
    texts = ["comet orbit", "yeast dough", "comet", "dough oven"]
    with ThreadPoolExecutor(2) as pool:
        for seed in range(15):
            (tiny := client.using(f"tiny-{seed}")).create_collection(seed=seed)
            tiny.ingest(texts)
            first, second = pool.map(tiny.classify, [texts * 10] * 2)
            assert first == second and all(one.themes for one in first)


def test_saving_while_others_learn_does_not_corrupt_the_model(client, tmp_path):
    client.create_collection()

    def feed(seed):
        for document in planted_documents(40, seed=seed, prefix=str(seed)):
            client.ingest(document)

    with ThreadPoolExecutor(3) as pool:
        feeders, taken = [pool.submit(feed, seed) for seed in range(3)], []
        while len(taken) < 8:
            taken.append(client.create_snapshot(f"number-{len(taken)}"))
        for feeder in feeders:
            feeder.result()
    everything = planted_documents(40)
    for snapshot in taken:
        client.restore_snapshot(snapshot.name, new_collection=snapshot.name)
        restored = client.using(snapshot.name)
        leaves = [one.topic_id for one in restored.documents()]
        assert len(leaves) == snapshot.document_count
        assert all(leaves.count(it.topic_id) == it.document_count for it in restored.tree().leaves)
        assert not any(one.error for one in restored.ingest(everything))


def test_a_long_run_does_not_turn_to_nan(client):
    client.ingest(planted_documents(16, length=8))
    client.refine(10_000)
    numbers = [word.weight for one in client.tree() + client.themes() for word in one.words]
    for one in [*client.documents(), *client.classify(" ".join(SUBJECTS["tennis"]))]:
        numbers += [one.novelty, *(step.probability for step in one.path)]
        numbers += [theme.share for theme in one.themes]
    assert len(numbers) > 100 and all(map(math.isfinite, numbers))


def test_a_question_does_not_wait_for_learning_to_end(client):
    start = client.ingest(planted_documents(200))[-1].revision
    revisions = set()
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(client.refine, 2000)
        while not learning.done():
            revisions.add(client.classify("comet")[0].revision)
    assert any(start < revision < start + learning.result() for revision in revisions)
