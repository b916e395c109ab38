"""Vectors that were made elsewhere, as by `ingest --ray`."""

import pytest

import topictree
from tests.client.corpus import STREAM
from topictree import v1
from topictree.client.local import add_vectors
from topictree.encoders.encoder import Encoder

GREETING = "Dear team, we hope that this message finds you and all of your colleagues well today.\n"


def messages(greeting=""):
    return [
        v1.Document(id=it.id, text=f"{greeting}{it.text[:90]}", time={"seconds": 1_700_000_000})
        for it in STREAM[:60]
    ]


@pytest.fixture
def client(sqlite_url):
    with topictree.open(sqlite_url) as client:
        yield client


def prepared(client, folder, documents, **settings):
    client.create_collection(**settings)
    client.save_snapshot(folder / "snapshot")
    add_vectors(topictree.FrozenModel(folder / "snapshot"), documents)
    return documents


def learned(client, documents):
    assert not any(it.error for it in client.ingest(documents))
    return client.stats().digest


def plainly(client, documents, **settings):
    client.using("plain").create_collection(**settings)
    return learned(client.using("plain"), documents)


def test_the_server_encodes_nothing_and_learns_the_same(client, tmp_path, monkeypatch):
    expected = plainly(client, messages(), embed="static")
    documents = prepared(client, tmp_path, messages(), embed="static")
    monkeypatch.delattr(Encoder, "encode")
    assert learned(client, documents) == expected


def test_a_passage_that_the_copy_did_not_know_is_still_left_out(client, tmp_path):
    expected = plainly(client, messages(GREETING), embed="sentence")
    documents = prepared(client, tmp_path, messages(GREETING), embed="sentence")
    assert learned(client, documents) == expected
    assert client.passages()


def test_a_vector_of_another_encoder_or_size_is_not_used(client, tmp_path):
    expected = plainly(client, messages(), embed="static")
    others = prepared(
        client.using("other"), tmp_path, messages()[:30], embed="static", embed_prefix="query: "
    )
    short = prepared(client, tmp_path, messages()[30:], embed="static")
    for it in short:
        it.encoded.vector = it.encoded.vector[1:]
    assert learned(client, others + short) == expected
