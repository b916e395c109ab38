"""What every kind of client answers, and what it raises."""

import pickle
from datetime import timedelta

import pandas as pd
import pytest

import topictree
from tests.client.corpus import BREAD, DOCUMENTS, SKY, START, STREAM
from tests.support.text import SUBJECTS
from topictree import errors


def ids(documents):
    return [document.id for document in documents]


def test_get_gives_back_what_was_sent_and_marks_what_is_absent(learned):
    found, absent = learned.get(["doc-3", "absent"])
    assert (found.time, found.source) == (DOCUMENTS[3]["time"], DOCUMENTS[3]["source"])
    assert found.metadata == {"shift": "day"}
    assert found.excerpt[:50] == DOCUMENTS[3]["text"][:50]
    assert (found.topic_id, found.label, found.probability) == found.path[-1][:3]
    assert found.themes and not found.error
    assert (absent.id, absent.error.code, absent.path) == ("absent", "NOT_FOUND", [])


def test_classify_parts_subjects_and_counts_known_words(learned):
    sky, bread, unknown = learned.classify([f"{SKY} zebra", BREAD, "zebra"])
    assert sky.path[1].topic_id != bread.path[1].topic_id
    assert (sky.word_count, sky.known_word_count, sky.paths[0]) == (11, 10, sky.path)
    assert (unknown.topic_id, unknown.known_word_count) == (1, 0)
    assert list(learned.classify_stream(iter([BREAD]))) == [bread]


def test_min_probability_stops_a_doubtful_path(learned):
    [whole] = learned.classify("comet yeast")
    [cut] = learned.classify("comet yeast", min_probability=0.99)
    assert cut.path == [step for step in whole.path if step.probability >= 0.99] != whole.path


def test_documents_are_filtered(learned):
    assert ids(learned.documents()) == ids(STREAM)
    assert ids(learned.documents(newest_first=True)) == ids(STREAM)[::-1]
    assert ids(learned.documents(metadata={"shift": "day"})) == ids(STREAM)[::3]
    assert ids(learned.documents(source="food")) == [it.id for it in STREAM if it.area == "food"]
    assert ids(learned.documents(word="Comet")) == [it.id for it in STREAM if "comet" in it.text]
    second_day = learned.documents(start_time="2024-03-02", end_time=START + timedelta(days=2))
    assert ids(second_day) == ids(STREAM)[24:48]
    branch = learned.tree().children(1)[0]
    assert len(ids(learned.documents(topic_id=branch.topic_id))) == branch.document_count
    assert 0 < len(ids(learned.documents(theme_id=learned.themes()[-1].theme_id))) < len(STREAM)


def test_documents_come_from_every_page(client):
    client.ingest({"id": number, "text": "comet"} for number in range(1001))
    assert ids(client.documents()) == list(map(str, range(1001)))


def test_the_tree_and_one_topic_agree(learned):
    tree = learned.tree(word_count=4)
    assert sum(leaf.document_count for leaf in tree.leaves) == tree[0].document_count == 600
    leaf = learned.topic(learned.classify(SKY)[0].topic_id, word_count=4, typical_count=2)
    assert leaf.topic in tree.leaves
    assert [one.level for one in leaf.ancestors] == [0, 1]
    assert {word.word for word in leaf.topic.words} & set(SUBJECTS["astronomy"])
    assert [one.source for one in leaf.typical_documents] == ["science"] * 2
    assert leaf.topic.topic_id in [use.topic_id for use in learned.search("comet")]


def test_themes_and_sources(learned):
    themes = learned.themes()
    assert [one.share for one in themes] == sorted((one.share for one in themes), reverse=True)
    assert learned.theme(themes[0].theme_id).theme == themes[0]
    assert [one.source for one in learned.sources()] == ["food", "science", "sport"]
    assert learned.themes(source="food") != themes


def test_trends_count_each_document_once(learned):
    trends = learned.trends("day")
    assert (trends.interval, trends.periods[0].label) == ("day", "2024-03-01")
    frame = pd.DataFrame(trends.rows())
    assert list(frame.groupby("period").document_count.sum()) == [24] * 25
    assert learned.trends("day", time_zone="Asia/Tokyo").periods[0].document_count == 15


def test_results_make_data_frames(learned):
    assert pd.DataFrame(learned.tree()).document_count[0] == 600
    assert list(pd.DataFrame(learned.themes()).columns[:3]) == ["theme_id", "share", "label"]
    assert pd.DataFrame(learned.documents()).time.min() == START


def test_a_tree_draws_itself_with_names_as_text(client):
    [result] = client.ingest(SKY)
    client.label_topic(result.topic_id, "<script>&")
    tree = client.tree()
    assert "&lt;script&gt;&amp;" in tree._repr_html_() and "<script>" not in tree._repr_html_()
    assert str(tree).splitlines()[-1] == "└─ <script>& (1)"
    assert pickle.loads(pickle.dumps(tree)) == tree


def test_a_frozen_model_answers_as_its_collection_did(learned, tmp_path):
    learned.save_snapshot(file := tmp_path / "saved")
    shipped = pickle.dumps(topictree.FrozenModel(file))
    file.unlink()
    model = pickle.loads(shipped)
    assert model.classify(DOCUMENTS[:50]) == learned.classify(DOCUMENTS[:50])
    assert (model.tree(), model.themes()) == (learned.tree(), learned.themes())


def test_health(learned):
    assert learned.health() is True


@pytest.mark.parametrize(
    ("call", "kind", "reason"),
    [
        (lambda it: it.using("absent").tree(), errors.NotFoundError, "COLLECTION_NOT_FOUND"),
        (lambda it: next(it.using("absent").watch()), errors.NotFoundError, "COLLECTION_NOT_FOUND"),
        (lambda it: it.using("a/b").ingest(DOCUMENTS), errors.InvalidArgumentError, "INVALID_NAME"),
        (lambda it: it.topic(10**6), errors.NotFoundError, "TOPIC_NOT_FOUND"),
        (lambda it: it.topic(-1), errors.InvalidArgumentError, "INVALID_ARGUMENT"),
        (lambda it: it.trends("decade"), errors.InvalidArgumentError, "INVALID_ARGUMENT"),
        (lambda it: it.trends(end_time="soon"), errors.InvalidArgumentError, "INVALID_TIME"),
        (lambda it: it.create_collection(depth=9), errors.InvalidArgumentError, "INVALID_SETTINGS"),
        (lambda it: it.restore_snapshot("absent"), errors.NotFoundError, "SNAPSHOT_NOT_FOUND"),
        (lambda it: it.load_snapshot(__file__), errors.InvalidArgumentError, "SNAPSHOT_DAMAGED"),
    ],
)
def test_errors_are_typed_and_have_reasons(learned, call, kind, reason):
    with pytest.raises(kind) as raised:
        call(learned)
    assert (raised.value.reason, raised.value.retryable) == (reason, False)
    assert pickle.loads(pickle.dumps(raised.value)).message == str(raised.value)
