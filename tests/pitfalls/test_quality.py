import random
from collections import Counter

import pytest
from sklearn.metrics import homogeneity_score, normalized_mutual_info_score

from tests.support.text import SUBJECTS, planted, planted_documents


def learn(client, stream):
    client.ingest({"id": item.id, "text": item.text} for item in stream)


def topics_at(level, client, stream):
    return [one.path[level].topic_id for one in client.get(item.id for item in stream)]


def agreement(client, stream):
    subjects = [item.subject for item in stream]
    return normalized_mutual_info_score(subjects, topics_at(2, client, stream))


def test_a_new_subject_is_not_forced_into_the_old_topics(client):
    old = planted(600, subjects=("astronomy", "baking"))
    new = planted(300, subjects=("tennis",), prefix="new")
    learn(client, old + new)
    [(branch, size)] = Counter(topics_at(1, client, new)).most_common(1)
    assert size > 270 and topics_at(1, client, old).count(branch) < 30


@pytest.mark.parametrize(
    "order", [lambda item: 0, lambda item: item.subject], ids=["mixed", "sorted"]
)
def test_a_stream_is_not_much_worse_than_a_batch(client, order):
    stream = sorted(planted(1200), key=order)
    learn(client, stream)
    streamed = agreement(client, stream)
    for _ in range(5):
        client.refine()
    assert streamed > max(0.8, agreement(client, stream) - 0.1)


def test_more_data_does_not_move_the_old_documents(client):
    stream = planted(2200)
    learn(client, old := stream[:2000])
    before = topics_at(2, client, old)
    learn(client, stream[2000:])
    successors = {leaf: client.topic(leaf).topic.topic_id for leaf in set(before)}
    after = topics_at(2, client, old)
    assert sum(successors[a] == b for a, b in zip(before, after, strict=True)) > 0.88 * len(old)


def test_no_vague_topic_takes_all_the_documents(client):
    generator = random.Random(0)
    chatter = [f"chatter{number}" for number in range(200)]
    weights = [1 / rank for rank in range(1, 201)]
    stream = planted(1200, length=20)
    client.ingest(
        {"id": item.id, "tokens": item.text.split() + generator.choices(chatter, weights, k=60)}
        for item in stream
    )
    assert max(leaf.document_count for leaf in client.tree().leaves) < 0.35 * len(stream)
    assert agreement(client, stream) > 0.7


def test_children_are_not_unrelated_to_their_parents(client):
    learn(client, stream := planted(1500))
    assert homogeneity_score([item.area for item in stream], topics_at(1, client, stream)) > 0.9
    assert len(client.tree().children(1)) < len(SUBJECTS) <= len(client.tree().leaves)


def test_short_texts_need_no_tuning(client):
    learn(client, stream := planted(3000, length=8))
    assert agreement(client, stream) > 0.7


def test_the_number_of_themes_is_not_a_fixed_truncation(client):
    generator, subjects = random.Random(0), list(SUBJECTS.values())[:5]
    texts = [generator.choices(generator.choice(subjects), k=30) for _ in range(6000)]
    for size in 60, 600, 6000:
        client.ingest({"id": number, "tokens": it} for number, it in enumerate(texts[:size]))
        assert 4 <= sum(theme.share > 0.01 for theme in client.themes()) <= 6


def test_a_mixed_document_is_not_left_without_alternatives(client):
    client.ingest(planted_documents(900))
    sky, bread, both = client.classify(["comet orbit", "yeast dough", "comet yeast"])
    assert {path[-1].topic_id for path in both.paths} >= {sky.topic_id, bread.topic_id}
    probabilities = [path[-1].probability for path in both.paths]
    assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) < 1.001


def test_other_scripts_are_not_silently_dropped(client):
    texts = {
        "经济": "经济 股票",
        "コーヒー": "コーヒー 紅茶",
        "москва": "Москва Кремль",
        "crème": "Crème brûlée",
    }
    client.ingest({"id": n, "text": text} for n, text in enumerate([*texts.values()] * 50))
    shown = {word.word for topic in client.tree() for word in topic.words}
    assert shown >= texts.keys()
