"""The caller's own vectors, in the forms that Python holds them."""

import pickle

import numpy as np
import pandas
import polars
import pytest

from tests.support.text import planted
from topictree import Document
from topictree.estimator import TopicTree

VECTORS = np.random.default_rng(0).normal(size=(6, 200)).astype(np.float32)
ROWS = [{"id": n, "text": "comet", "own": vector.tolist()} for n, vector in enumerate(VECTORS)]


def test_every_form_gives_the_same_document(client):
    assert {it.status for it in client.ingest(ROWS, vector="own")} == {"added"}
    for documents, field in (
        ([Document(n, "comet", vector=it) for n, it in enumerate(VECTORS)], ""),
        ([Document(n, "comet", vector=it) for n, it in enumerate(VECTORS.astype(float))], ""),
        (pandas.DataFrame(ROWS).assign(own=list(VECTORS)), "own"),
        (polars.DataFrame(ROWS), "own"),
    ):
        assert {it.status for it in client.ingest(documents, vector=field)} == {"unchanged"}
    [found] = client.similar(Document(vector=VECTORS[3]), count=1)
    assert (found.document.id, found.similarity) == ("3", pytest.approx(1))
    assert not any(it.error for it in client.classify(ROWS, vector="own"))


def test_a_field_called_vector_is_ignored_unless_it_is_named(client):
    [result] = client.ingest({"text": "comet", "vector": "anything"})
    assert not result.error
    assert client.get_collection().settings["dimensions"] == 0


def test_what_is_no_vector_fails_alone(client):
    sent = [Document(text="comet", vector=it) for it in ("12", ["a"], VECTORS, 7, [1, 2])]
    assert [it.status for it in client.ingest(sent)] == ["refused"] * 4 + ["added"]
    assert "no field 'mine'" in client.ingest(ROWS[0], vector="mine")[0].error.message


def test_documents_that_are_only_vectors_get_ids_of_their_own(client):
    assert {it.status for it in client.ingest(Document(vector=it) for it in VECTORS)} == {"added"}


@pytest.mark.parametrize("own", [False, True])
def test_the_estimator_takes_an_encoder_or_vectors(own):
    texts = [it.text for it in planted(60)]
    X = [Document(text=it, vector=VECTORS[n % 6]) for n, it in enumerate(texts)] if own else texts
    encoder = {} if own else {"embed": "static", "embed_prefix": "query: "}
    fitted = TopicTree(**encoder).fit(iter(X))
    assert encoder.items() <= fitted.client_.get_collection().settings.items()
    assert fitted.n_documents_ == 60
    assert fitted.client_.get_collection().settings["dimensions"] == (200 if own else 256)
    assert (pickle.loads(pickle.dumps(fitted)).predict(X) == fitted.predict(X)).all()
