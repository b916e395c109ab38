"""What every kind of client takes, and what it does with it."""

import itertools
import time
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

import topictree
from tests.client.corpus import BREAD, DOCUMENTS, SKY
from topictree import Document, errors
from topictree.client.batching import PATIENCE_SECONDS


def statuses(results):
    return [result.status for result in results]


def test_a_document_can_take_any_of_its_forms(client):
    results = client.ingest(
        [
            "comet orbit comet",
            ["Comet", "orbit"],
            Document(7, counts={"comet": 4}),
            {"id": "007", "text": "yeast", "ignored": object()},
            np.str_("dough flour"),
        ]
    )
    assert statuses(results) == ["added"] * 5
    assert [result.word_count for result in results] == [3, 2, 4, 1, 2]
    assert [result.id for result in results[2:4]] == ["7", "007"]


@pytest.mark.parametrize("one", [SKY, Document(text=SKY), {"text": SKY}], ids=type)
def test_one_document_is_not_taken_apart(client, one):
    assert [result.word_count for result in client.ingest(one)] == [10]


def test_nothing_in_is_nothing_out(client):
    assert client.ingest([]) == client.classify(iter([])) == client.get([]) == []


def test_a_document_with_no_id_is_known_by_its_content_time_and_source(client):
    documents = [SKY, BREAD, {"text": SKY, "source": "web"}, {"text": SKY, "time": "2024-03-01"}]
    first, again = client.ingest(documents), client.ingest(documents)
    assert (statuses(first), statuses(again)) == (["added"] * 4, ["unchanged"] * 4)
    assert [result.id for result in again] == [result.id for result in first]


def test_an_id_sent_again_is_unchanged_updated_or_replaced(client):
    client.ingest(DOCUMENTS[:100])
    first, same, updated, replaced = client.ingest(
        [
            Document("mine", SKY),
            Document("mine", SKY),
            Document("mine", SKY, metadata={"seen": True}),
            Document("mine", BREAD),
        ]
    )
    assert statuses([first, same]) == ["added", "unchanged"]
    assert statuses([updated, replaced]) == ["updated", "replaced"]
    assert first.topic_id == same.topic_id == updated.topic_id != replaced.topic_id
    assert client.get("mine")[0].excerpt == BREAD


def test_a_bad_document_has_its_own_error_in_its_own_place(client):
    bad = [
        3.5,
        b"bytes",
        {"id": "a", "body": "no text"},
        {"id": "b", "text": 12},
        {"id": "c", "text": "x", "tokens": ["x"]},
        {"id": "d", "tokens": "one string"},
        {"id": "e", "counts": {"x": -1}},
        {"id": "f", "text": "x", "time": "yesterday"},
        {"id": "g", "text": "lone \ud800 surrogate"},
        {"id": "h" * 600, "text": "refused by the engine"},
    ]
    mixed = [one for pair in zip(bad, DOCUMENTS, strict=False) for one in pair]
    results = client.ingest(mixed)
    assert statuses(results) == ["refused", "added"] * len(bad)
    assert [result.id for result in results[4:18:2]] == list("abcdefg")
    assert {result.error.code for result in results[::2]} == {"INVALID_ARGUMENT"}
    assert "'body'" in results[4].error.message
    assert [bool(one.error) for one in client.classify(mixed[:18])] == [True, False] * 9


def test_a_batch_with_nothing_to_send_still_has_its_answers(client):
    assert statuses(client.ingest([1, 2])) == ["refused"] * 2


def test_times_may_be_given_in_many_ways(client):
    midnight = datetime(2024, 3, 1, tzinfo=UTC)
    times = [
        *(midnight, datetime(2024, 3, 1), date(2024, 3, 1), midnight.timestamp()),
        *("2024-03-01T02:00+02:00", pd.Timestamp(midnight), np.datetime64("2024-03-01", "ns")),
    ]
    client.ingest(Document(number, SKY, time=time) for number, time in enumerate(times))
    assert [one.time for one in client.get(range(len(times)))] == [midnight] * len(times)


def test_a_data_frame_goes_in_gaps_and_all_and_another_comes_out(client):
    frame = pd.DataFrame(
        {
            "id": [1, None, 3],
            "text": [SKY, BREAD, None],
            "time": pd.to_datetime(["2024-03-01", None, None]),
            "source": pd.array(["web", None, None], "string"),
        }
    )
    results = pd.DataFrame(client.ingest(frame))
    assert list(results.status) == ["added"] * 3
    assert list(results.id[::2]) == ["1", "3"]
    assert list(results.word_count) == [10, 10, 0]
    assert list(pd.DataFrame(client.get(results.id)).source) == ["web", "", ""]
    assert list(pd.DataFrame(client.classify(frame.text)).word_count) == [10, 10, 0]


def test_many_documents_are_batched_by_count_and_by_size(client):
    small = ({"id": number, "text": "comet"} for number in range(2100))
    large = ({"id": f"large-{number}", "text": " " * 900_000} for number in range(20))
    results = client.ingest(itertools.chain(small, large))
    assert [result.id for result in results[:2100]] == list(map(str, range(2100)))
    assert statuses(results) == ["added"] * 2120


def test_a_document_larger_than_any_batch_is_refused_alone(client):
    results = client.ingest([SKY, Document("huge", " " * 20_000_000), BREAD])
    assert statuses(results) == ["added", "refused", "added"]
    assert (results[1].id, results[1].error.reason) == ("huge", "DOCUMENT_TOO_LARGE")


def test_an_endless_stream_is_read_only_a_little_ahead(client):
    numbers = itertools.count()
    results = client.ingest_stream({"id": number, "text": "comet"} for number in numbers)
    assert [next(results).id for _ in range(3)] == ["0", "1", "2"]
    results.close()
    assert next(numbers) < 1000


def test_a_slow_source_gets_each_answer_before_it_is_asked_for_more(client):
    def source():
        time.sleep(1.5 * PATIENCE_SECONDS)
        yield SKY
        raise EOFError

    results = client.ingest_stream(source())
    assert next(results).status == "added"
    with pytest.raises(EOFError):
        next(results)


def test_every_kind_of_client_learns_the_same_state(learned, tmp_path):
    with topictree.open(tmp_path / "store.db") as other:
        other.ingest(DOCUMENTS[:7])
        other.ingest(DOCUMENTS[7:])
        assert (learned.stats().digest, learned.tree()) == (other.stats().digest, other.tree())


def test_delete_says_what_was_there_and_refine_moves_the_revision(client):
    revision = client.ingest(DOCUMENTS[:40])[-1].revision
    assert client.refine(3) == 3
    assert client.stats().revision == revision + 3
    assert client.delete(["doc-1", "absent"]) == [True, False]
    assert client.delete("doc-2") == [True]
    assert client.stats().document_count == 38


def test_topics_and_themes_can_be_named_and_unnamed(client):
    client.ingest(DOCUMENTS[:200])
    [before] = client.classify(SKY)
    theme_id = client.themes()[0].theme_id
    assert client.label_topic(before.topic_id, "Sky") == before.topic_id
    assert client.label_theme(theme_id, "Largest") == theme_id
    step = client.classify(SKY)[0].path[-1]
    assert (step.label, step.named) == ("Sky", True)
    assert client.theme(theme_id).theme.label == "Largest"
    client.label_topic(before.topic_id, "")
    assert client.classify(SKY)[0].path == before.path


def test_watch_starts_after_a_revision_and_goes_on_live(client):
    client.create_collection()
    client.create_snapshot("empty")
    client.ingest(DOCUMENTS[:50])
    events = client.watch(0)
    assert next(events).kind == "born"
    client.restore_snapshot("empty")
    assert next(event for event in events if event.kind == "reset").revision > 50
    events.close()


def test_a_collection_is_created_changed_listed_and_deleted(client):
    created = client.create_collection(depth=2, themes=False, stop_words=["comet"])
    assert {"depth": 2, "themes": False, "language": "en"}.items() <= created.settings.items()
    with pytest.raises(errors.AlreadyExistsError):
        client.create_collection()
    first, _ = client.ingest([SKY, BREAD])
    assert (len(first.path), first.themes, first.word_count) == (2, [], 9)
    updated = client.update_collection(add_stop_words={"yeast"}, retain_documents=1)
    assert sorted(updated.settings["stop_words"]) == ["comet", "yeast"]
    assert [one.word_count for one in client.documents()] == [9]
    assert client.get_collection().settings == updated.settings
    assert created.name in [one.name for one in client.collections()]
    client.delete_collection()
    assert created.name not in [one.name for one in client.collections()]


def test_one_string_is_not_taken_for_a_list_of_stop_words(client):
    with pytest.raises(TypeError, match="list of strings"):
        client.create_collection(stop_words="thanks")


def test_snapshots_are_taken_restored_and_purged(client):
    client.ingest(DOCUMENTS[:30])
    digest, taken = client.stats().digest, client.create_snapshot("before")
    client.delete("doc-0")
    client.ingest([SKY, BREAD])
    restored = client.restore_snapshot("before")
    assert (restored.dropped_count, restored.revived_count) == (2, 1)
    assert (restored.backup.document_count, client.stats().digest) == (31, digest)
    assert taken in client.snapshots()
    client.delete_snapshot(restored.backup.name)
    assert [one.name for one in client.purge().kept_snapshots] == ["before"]


def test_a_file_carries_a_collection(learned, client, tmp_path):
    file = tmp_path / "saved"
    assert learned.save_snapshot(file) == learned.stats().revision
    assert client.load_snapshot(file).document_count == len(DOCUMENTS)
    assert client.stats().digest == learned.stats().digest
    with pytest.raises(errors.AlreadyExistsError):
        client.load_snapshot(file)
    assert client.load_snapshot(file, replace=True).backup is not None


def test_a_failed_save_leaves_the_earlier_file_alone(client, tmp_path):
    (file := tmp_path / "saved").write_text("yesterday's")
    with pytest.raises(errors.NotFoundError):
        client.save_snapshot(file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "yesterday's")
