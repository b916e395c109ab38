"""Models as their makers save them. tests/makers has the comparisons that need PyTorch."""

import json
import logging
from pathlib import Path

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from tests.support.encoders import TEXTS, copy_of, cosines
from topictree import encoders
from topictree.encoders.encoder import find
from topictree.errors import FailedPreconditionError

SENTENCE = "fa1627828721f97a4c8a379a1e739567"


@pytest.fixture(scope="module")
def plain():
    return encoders.load("sentence").encode(TEXTS)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def modules(*kinds):
    return [
        {"type": f"sentence_transformers.models.{kind}", "path": f"{at}_{kind}"}
        for at, kind in enumerate(("Transformer", "Pooling", *kinds))
    ]


def test_static_agrees_with_wordllama(monkeypatch):
    monkeypatch.setattr(logging, "basicConfig", lambda **_: None)
    import wordllama

    theirs = wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    ).embed(TEXTS)
    ours = encoders.load("static")
    for _ in "new words", "remembered ones":
        assert cosines(ours.encode(TEXTS), theirs).min() > 0.999999


@pytest.mark.parametrize("is_quantised", [False, True])
def test_a_table_agrees_with_model2vec(tmp_path, is_quantised):
    tokenizer, rng = Tokenizer.from_file(str(find("sentence").tokenizer)), np.random.default_rng(0)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    size = tokenizer.get_vocab_size()
    parts = {"weights": rng.random(size), "token_mapping": rng.integers(500, size=size)}
    rows = rng.integers(-127, 127, (500 if is_quantised else size, 16), np.int8)
    model = StaticModel(rows, tokenizer, **(parts if is_quantised else {}))
    model.save_pretrained(tmp_path)
    ours = encoders.load(str(tmp_path)).encode(TEXTS)
    assert cosines(ours, model.encode(TEXTS)).min() > 0.999999


def test_both_ways_to_write_the_pooling_are_one_encoder(tmp_path, plain):
    folder, found = copy_of("sentence", tmp_path), []
    for config in {"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}:
        write(tmp_path, {"1_Pooling/config.json": config})
        found.append(find(folder).fingerprint)
    assert found[0] == found[1] != SENTENCE
    assert cosines(encoders.load(folder).encode(TEXTS), plain).max() < 0.9


def test_a_dense_layer_is_run_and_a_collection_from_before_goes_on_without_it(tmp_path, plain):
    folder, rng = copy_of("sentence", tmp_path), np.random.default_rng(0)
    write(tmp_path, {"modules.json": modules("Dense", "Normalize"), "2_Dense/config.json": {}})
    weight, bias = rng.normal(0, 0.1, (8, 384)), rng.normal(size=8)
    save_file(
        {"linear.weight": weight, "linear.bias": bias}, tmp_path / "2_Dense/model.safetensors"
    )
    whole, earlier = encoders.load(folder), encoders.load(folder, SENTENCE)
    assert whole.encode(TEXTS) == pytest.approx(np.tanh(plain @ weight.T + bias))
    assert np.array_equal(earlier.encode(TEXTS), plain)
    assert earlier.is_outdated and not encoders.load(folder, whole.fingerprint).is_outdated


def test_a_prefix_takes_the_place_of_the_models_own(tmp_path):
    folder, plain = copy_of("static", tmp_path), encoders.load("static")
    prompts = {"prompts": {"topic": "topic: "}, "default_prompt_name": "topic"}
    write(tmp_path, {"config_sentence_transformers.json": prompts})
    own = encoders.load(folder)
    assert own.fingerprint != plain.fingerprint
    assert np.array_equal(own.encode(["moon", ""]), plain.encode(["topic: moon", ""]))
    assert np.array_equal(own.encode(["moon"], prefix="query: "), plain.encode(["query: moon"]))


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"modules.json": modules("LSTM")}, "cannot run its module 2_LSTM"),
        ({"modules.json": modules("Dense")}, "needs the file 2_Dense/model.safetensors"),
        ({"1_Pooling/config.json": {"pooling_mode": "median"}}, "pooling, median"),
    ],
)
def test_what_cannot_be_run_rightly_is_refused(tmp_path, files, why):
    write(tmp_path, files)
    with pytest.raises(FailedPreconditionError, match=why):
        encoders.load(copy_of("sentence", tmp_path))


def test_weights_in_another_file_are_read_through_a_link_and_fingerprinted(tmp_path, plain):
    import onnxruntime  # After `plain`, which has turned its telemetry off.

    folder, blob = tmp_path / "model", tmp_path / "blob"
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to(find("sentence").tokenizer)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(folder / "model.onnx")
    entry = "session.optimized_model_external_initializers_file_name"
    options.add_session_config_entry(entry, "model.onnx_data")
    onnxruntime.InferenceSession(find("sentence").weights, options)
    (folder / "model.onnx_data").rename(blob)
    with pytest.raises(FailedPreconditionError, match=r"needs the file model\.onnx_data"):
        encoders.load(str(folder))
    (folder / "model.onnx_data").symlink_to(blob)
    encoder = encoders.load(str(folder))
    assert cosines(encoder.encode(TEXTS), plain).min() > 0.99
    with blob.open("r+b") as file:
        file.write(b"other numbers")
    with pytest.raises(FailedPreconditionError, match="put the original files back"):
        encoders.load(str(folder), encoder.fingerprint)
