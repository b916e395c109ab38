"""Vectors from the caller and from real encoders, through the log, snapshots and followers."""

import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.engine.harness import refused
from tests.support.encoders import copy_of
from tests.support.text import SUBJECTS, planted, planted_documents
from topictree import encoders, v1
from topictree.engine import FrozenModel
from topictree.errors import FailedPreconditionError

SIZE = 16
QUESTIONS = [{"text": "a comet in the telescope"}, {"text": "bread"}, {"text": ""}]


@pytest.fixture
def store_url(sqlite_url):
    """Nothing here depends on the kind of store."""
    return sqlite_url


def with_vectors(count):
    rng, axes = np.random.default_rng(0), dict(zip(SUBJECTS, np.eye(SIZE), strict=False))
    return [
        {"id": it.id, "text": it.text, "vector": rng.normal(axes[it.subject], 0.1).tolist()}
        for it in planted(count)
    ]


def settings_of(node):
    return node.get_collection().collection.settings


def outcomes(results):
    return [it.error.reason or v1.IngestStatus.Name(it.status).split("_")[-1] for it in results]


def test_a_first_ingest_sets_the_size_and_a_bad_vector_fails_alone(node):
    vectors = [1] * 5000, [1, 2], [1, 2, 3], [1, math.nan], [math.inf, 1], [], [0, 0], [3, 4]
    sent = [{"id": str(n), "text": "comet", "vector": it} for n, it in enumerate(vectors)]
    assert outcomes(node.learn(sent)) == [
        *("INVALID_VECTOR", "ADDED", "INVALID_VECTOR", "INVALID_VECTOR", "INVALID_VECTOR"),
        *("MISSING_VECTOR", "ADDED", "ADDED"),
    ]
    assert settings_of(node).dimensions == 2
    answers = node.classify(documents=sent).results
    assert [bool(it.error.reason) for it in answers] == [1, 0, 1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("settings", [{}, {"embed": "static"}])
def test_a_vector_that_is_not_expected_is_refused(node, settings):
    sent = [{"id": "a", "text": "comet", "vector": [1] * 256}]
    assert outcomes(node.create(**settings).learn(sent)) == ["UNEXPECTED_VECTOR"]


@pytest.mark.parametrize(
    "settings",
    [
        {"dimensions": 5000},
        {"dimensions": 8, "preset": "paper"},
        {"dimensions": 8, "embed": "static"},
        {"embed_fingerprint": "abc"},
        {"embed_prefix": "query: "},
        {"embed": "static", "embed_prefix": "a" * 201},
    ],
)
def test_settings_that_contradict_each_other_are_refused(node, settings):
    with refused("INVALID_SETTINGS"):
        node.create(**settings)


def test_another_direction_replaces_a_document_and_another_length_does_not(node):
    sent = [{"id": "a", "text": "comet", "vector": it} for it in ([1, 2], [2, 4], [2, 1], [0, 0])]
    assert outcomes(node.learn(sent)) == ["ADDED", "UNCHANGED", "REPLACED", "REPLACED"]


def test_batches_and_restarts_change_nothing(start, reference):
    documents = with_vectors(300)
    reference.learn(documents)
    node = start()
    node.learn(documents[:100], batch=7)
    node.create_snapshot()
    node.learn(documents[100:200])
    node.crash()
    node = start()
    node.learn(documents[200:])
    assert node.digest() == reference.digest()


def test_a_purge_leaves_nothing_of_a_deleted_vector(node, tmp_path):
    secret = bytes(range(127, 127 - SIZE, -1))

    def is_stored():
        return any(secret in file.read_bytes() for file in tmp_path.glob("store.db*"))

    node.learn([*with_vectors(20), {"id": "secret", "text": "comet", "vector": list(secret)}])
    assert is_stored()
    node.delete_documents(ids=["secret"])
    node.purge_collection()
    node.close()
    assert not is_stored()


def test_an_encoder_gives_one_answer_whatever_the_batch(node, reference):
    documents = planted_documents(12, length=8)
    node.create(embed="sentence").learn(documents, batch=1)
    reference.create(embed="sentence").learn(documents)
    assert settings_of(node).dimensions == 384
    assert node.digest() == reference.digest()
    alone = [node.classify(documents=[it]).results[0] for it in QUESTIONS]
    assert node.classify(documents=QUESTIONS).results[:] == alone


def test_only_a_new_text_needs_the_encoder(start):
    writer, documents = start(address="writer:1"), planted_documents(60)
    writer.create(embed="static").learn(documents)
    follower, barred = start(address="follower:1"), start(address="barred:1", encoders=())
    revision, digest = writer.stats().revision, writer.digest()
    assert barred.digest(min_revision=revision) == digest
    assert barred.find_similar(id="doc-0") == writer.find_similar(id="doc-0")
    asked = {"documents": QUESTIONS, "min_revision": revision}
    assert follower.classify(**asked) == writer.classify(**asked)
    with refused("ENCODER_NOT_ALLOWED"):
        barred.classify(**asked)
    for node in barred, follower, writer:
        node.close()
    assert set(outcomes(start(encoders=()).learn(documents))) == {"UNCHANGED"}


def test_the_operator_decides_which_encoders_are_loaded(start, reference, tmp_path):
    folder = copy_of("static", tmp_path / "table")
    node = start(encoders=("static",))
    for name in folder, str(tmp_path / "missing"), "someone/model", "sentence":
        with refused("ENCODER_NOT_ALLOWED"):
            node.create(embed=name)
    # Nor can a caller name one in a snapshot.
    node.upload(reference.create(embed=folder).download())
    with refused("ENCODER_NOT_ALLOWED"):
        node.learn(1)
    node.close()
    assert outcomes(start(encoders=(folder,)).learn(1)) == ["ADDED"]


def test_a_collection_refuses_another_encoder(start, tmp_path):
    folder = tmp_path / "table"
    node = start().create(embed=copy_of("static", folder))
    node.learn(5)
    node.close()
    tokenizer = folder / "tokenizer.json"
    edited = tokenizer.read_bytes() + b"\n"
    tokenizer.unlink()
    tokenizer.write_bytes(edited)
    node = start()
    with refused("ENCODER_CHANGED"):
        node.learn(6)
    assert len(node.listed()) == 5


def test_a_collection_goes_on_as_it_began_and_is_told_that_a_rebuild_is_better(start, tmp_path):
    folder = copy_of("static", tmp_path / "table")
    node = start().create(embed=folder)
    node.learn(5)
    before = settings_of(node).embed_fingerprint
    node.close()
    # What 0.2.0 did not read is as if it had not been there.
    (tmp_path / "table/config_sentence_transformers.json").write_text(
        '{"prompts": {"topic": "topic: "}, "default_prompt_name": "topic"}'
    )
    node = start()
    assert outcomes(node.learn(6))[-1] == "ADDED"
    [warning] = node.get_collection().collection.statistics.warnings
    assert f"rebuild --in-place --embed {folder}" in warning
    node.rebuild_collection(settings={"embed": folder})
    assert settings_of(node).embed_fingerprint != before
    assert not node.get_collection().collection.statistics.warnings


def test_a_prefix_is_put_before_each_text_and_a_rebuild_can_take_it_away(node):
    def likeness():
        found = node.find_similar(document={"text": "bread"}).results
        return sum(it.similarity for it in found)

    node.create(embed="static", embed_prefix="a comet in the telescope: ")
    node.learn([{"id": "a", "text": "flour"}])
    with_prefix = likeness()
    node.rebuild_collection(settings={"embed_prefix": ""})
    assert likeness() < with_prefix - 0.05


def test_a_frozen_model_encodes_too(node, tmp_path):
    node.create(embed="static").learn(60)
    file = tmp_path / "model.snapshot"
    file.write_bytes(node.download())
    frozen = pickle.loads(pickle.dumps(FrozenModel(file)))
    request = v1.ClassifyRequest(documents=QUESTIONS)
    assert frozen.classify(request) == node.classify(documents=QUESTIONS)


def test_reads_go_on_while_a_batch_is_encoded(node, monkeypatch):
    node.create(embed="static").learn(20)
    encode, started, finish = encoders.Encoder.encode, threading.Event(), threading.Event()

    def slowly(encoder, texts, *more):
        if len(texts) > len(QUESTIONS):
            started.set()
            finish.wait()
        return encode(encoder, texts, *more)

    monkeypatch.setattr(encoders.Encoder, "encode", slowly)
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(node.learn, 40)
        try:
            assert started.wait(60)
            assert len(node.listed()) == 20
            assert len(node.classify(documents=QUESTIONS).results) == len(QUESTIONS)
        finally:
            finish.set()
    assert len(learning.result()) == 40


def test_an_encoder_that_cannot_be_loaded_makes_no_collection(node, tmp_path):
    with pytest.raises(FailedPreconditionError, match="no such folder"):
        node.create(embed=str(tmp_path / "missing"))
    with refused("COLLECTION_NOT_FOUND"):
        node.get_collection()
