import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import topictree
from tests.support.text import SUBJECTS, planted_documents


def test_the_tree_does_not_fail_after_incremental_learning(client):
    for batch in range(1, 4):
        client.ingest(planted_documents(50, seed=batch, prefix=str(batch)))
        assert sum(leaf.document_count for leaf in client.tree().leaves) == 50 * batch


def test_unseen_words_do_not_break_an_update(client):
    client.ingest(planted_documents(100))
    [result] = client.ingest("zebra okapi giraffe")
    assert (result.status, len(result.path), result.novelty > 0.9) == ("added", 3, True)
    assert client.classify("okapi")[0].known_word_count == 1


def test_an_inferred_path_does_not_repeat_or_skip_a_topic(client):
    client.create_collection(depth=4)
    client.ingest(planted_documents(400))
    parents = {topic.topic_id: topic.parent_id for topic in client.tree()}
    paths = [path for it in client.classify(planted_documents(50, seed=1)) for path in it.paths]
    assert {len(path) for path in paths} == {4}
    assert all(parents[b.topic_id] == a.topic_id for path in paths for a, b in pairwise(path))


def test_blanks_and_duplicates_do_not_go_missing_or_abort_a_batch(client):
    texts = ["comet orbit", "", "   ", "the of and", "comet orbit"] * 20
    results = client.ingest({"id": number, "text": text} for number, text in enumerate(texts))
    assert [(one.id, one.status) for one in results] == [(str(n), "added") for n in range(100)]
    assert [len(one.path) > 1 for one in results] == [True, False, False, False, True] * 20
    assert len(client.ingest(texts)) == len(client.classify(texts)) == 100


def test_two_questions_at_once_do_not_crash_a_tiny_model(client):
    texts = ["comet orbit", "yeast dough", "comet", "dough oven"]
    with ThreadPoolExecutor(2) as pool:
        for seed in range(15):
            (tiny := client.using(f"tiny-{seed}")).create_collection(seed=seed)
            tiny.ingest(texts)
            first, second = pool.map(tiny.classify, [texts * 10] * 2)
            assert first == second and all(one.themes for one in first)


def test_a_long_run_does_not_turn_to_nan(client):
    client.ingest(planted_documents(16, length=8))
    client.refine(10_000)
    numbers = [word.weight for one in client.tree() + client.themes() for word in one.words]
    for one in [*client.documents(), *client.classify(" ".join(SUBJECTS["tennis"]))]:
        numbers += [one.novelty, *(step.probability for step in one.path)]
        numbers += [theme.share for theme in one.themes]
    assert len(numbers) > 100 and all(map(math.isfinite, numbers))


def test_counts_do_not_drift_as_documents_come_and_go(client, tmp_path):
    for cycle in range(20):
        client.ingest(planted_documents(60, seed=cycle))
        client.delete(f"doc-{number}" for number in range(cycle % 3, 60, 3))
    client.save_snapshot(file := tmp_path / "saved")
    recounted = topictree.FrozenModel(file)  # A snapshot holds assignments, and no counts.
    assert recounted.tree(word_count=100) == client.tree(word_count=100)
    assert recounted.themes(word_count=100) == client.themes(word_count=100)
    for one in client.documents():
        assert sum(theme.share for theme in one.themes) == pytest.approx(1, abs=1e-3)
