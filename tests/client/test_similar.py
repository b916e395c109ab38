"""The documents most like another, through each client."""

from datetime import UTC, datetime

import pytest

from topictree import errors

TEXTS = {
    "stolen": "My card was stolen on the train",
    "lost": "I lost my card",
    "thief": "A thief took my wallet",
    "moon": "The moon orbits the earth",
}


def ids(found):
    return [one.document.id for one in found]


def learn(client):
    client.ingest(
        {"id": id, "text": text, "source": id[0], "time": f"2024-01-0{n}", "metadata": {"n": n}}
        for n, (id, text) in enumerate(TEXTS.items(), 1)
    )


def test_by_words_it_finds_those_that_share_some(client):
    learn(client)
    digest = client.stats().digest
    same, other = client.similar(TEXTS["stolen"])
    assert (same.document, same.similarity) == (client.get("stolen")[0], pytest.approx(1))
    assert ids(client.similar(id="stolen")) == ids([other]) == ["lost"]
    assert client.similar("nothing known") == []
    assert client.stats().digest == digest
    client.delete("lost")
    assert client.similar(id="stolen") == []


def test_numbers_tell_apart_those_of_the_same_words(client):
    client.ingest({"id": n, "text": f"Upgrade the parser to 4.{n}.{n}"} for n in range(20, 30))
    assert ids(client.similar("parser 4.27.27", count=1)) == ["27"]


def test_with_an_encoder_it_finds_other_words_for_the_same(client):
    client.create_collection(embed="sentence")
    learn(client)
    assert ids(client.similar(id="stolen", count=2)) == ["lost", "thief"]
    assert ids(client.similar("astronomy", count=1)) == ["moon"]


def test_filters_apply_before_the_count(client):
    learn(client)
    everything = " ".join(TEXTS.values())
    assert ids(client.similar(everything, count=1)) == ["stolen"]
    for only in (
        {"source": "l"},
        {"metadata": {"n": "2"}},
        {"word": "lost"},
        {"start_time": "2024-01-02", "end_time": datetime(2024, 1, 3, tzinfo=UTC)},
    ):
        assert ids(client.similar(everything, count=1, **only)) == ["lost"]


def test_it_keeps_to_a_topic_or_theme(learned):
    for only in (
        {"topic_id": learned.tree().leaves[-1].topic_id},
        {"theme_id": learned.themes()[-1].theme_id},
    ):
        found = ids(learned.similar("today report people", **only))
        assert found and set(found) <= {one.id for one in learned.documents(**only)}


def test_what_cannot_be_compared_is_an_error(learned):
    with pytest.raises(errors.NotFoundError):
        learned.similar(id="no such id")
    with pytest.raises(errors.InvalidArgumentError, match="at most"):
        learned.similar("word " * 300_000)
    with pytest.raises(TypeError):
        learned.similar()
