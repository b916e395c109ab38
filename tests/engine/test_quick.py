"""Small questions that a server answers without a thread of their own."""

import pytest

from tests.support.text import planted_documents
from topictree import v1

[FIRST] = planted_documents(1)
ASKED = {
    "get_documents": v1.GetDocumentsRequest(ids=[FIRST["id"], "absent"]),
    "classify": v1.ClassifyRequest(documents=[{"text": FIRST["text"]}]),
}


@pytest.mark.parametrize(("call", "question"), ASKED.items())
def test_they_get_the_usual_answer_or_none_if_they_would_wait(reference, call, question):
    engine = reference.engine
    assert engine.answer_at_once(question) is None
    reference.learn(300)
    assert engine.answer_at_once(question) == getattr(engine, call)(question)
    with engine._registry.find("").replica.lock.writing():
        assert engine.answer_at_once(question) is None
    early = type(question)(min_revision=reference.stats().revision + 1)
    early.MergeFrom(question)
    assert engine.answer_at_once(early) is None


def test_a_text_is_not_searched_for_a_users_patterns_on_the_event_loop(reference):
    reference.create(ignore_patterns=["ticket \\d+"]).learn(20)
    assert reference.engine.answer_at_once(ASKED["classify"]) is None
