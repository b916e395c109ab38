"""Labels are renewed at fixed points of the log, and when what they quote has gone."""

import random

from tests.support.text import planted_documents


def labels(node):
    return {topic_id: topic.label for topic_id, topic in node.topics().items()}


def test_labels_do_not_depend_on_batches_questions_or_restarts(start):
    documents = planted_documents(900)
    whole, pieces = start().create(), start(collection="pieces").create()
    whole.learn(documents)
    for at in range(0, 600, 37):
        pieces.learn(documents[at : min(at + 37, 600)])
        labels(pieces)
    pieces.close()
    pieces = start(collection="pieces")
    pieces.learn(documents[600:])
    assert labels(pieces) == labels(whole)


def test_a_few_arrivals_change_no_label_of_a_settled_topic(reference):
    documents = planted_documents(1100)
    reference.learn(documents[:1024])
    before, revision = labels(reference), reference.stats().revision
    reference.learn(documents[1024:], batch=1)
    reshaped = {
        it for event in reference.events(revision) for it in (event.topic_id, event.other_id)
    }
    settled = before.keys() - reshaped
    assert len(settled) > 3
    assert all(labels(reference)[it] == before[it] for it in settled)


def with_a_name(node):
    """The ids of the documents that put it in a label."""
    rng = random.Random(0)
    words = ["parcel", "courier", "doorstep", "tracking", "depot", "van", "signature", "porch"]
    named = [
        {"id": f"n{n}", "text": f"Zorblat Quux {' '.join(rng.sample(words, 4))}"} for n in range(40)
    ]
    others = [{"id": f"o{n}", "text": " ".join(rng.sample(words, 4))} for n in range(15)]
    documents = [*planted_documents(457), *named, *others]
    node.create(ignore_passages=False).learn(rng.sample(documents, len(documents)))
    assert "zorblat" in " ".join(labels(node).values()).lower()
    return named


def test_a_label_loses_the_words_of_deleted_documents_at_once(reference):
    reference.delete_documents(ids=[it["id"] for it in with_a_name(reference)])
    assert "zorblat" not in " ".join(labels(reference).values()).lower()


def test_a_label_loses_the_words_that_replacements_take_out_at_once(reference):
    named = with_a_name(reference)
    reference.learn([{**it, "text": it["text"].removeprefix("Zorblat Quux ")} for it in named])
    assert "zorblat" not in " ".join(labels(reference).values()).lower()
