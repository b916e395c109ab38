"""The real models, which the first run downloads."""

import os
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from huggingface_hub import constants

from tests.support.encoders import TEXTS, copy_of
from topictree import encoders
from topictree.encoders.encoder import find
from topictree.encoders.recipes import Recipe
from topictree.errors import FailedPreconditionError


@pytest.fixture(scope="module", params=encoders.BUILT_IN)
def encoder(request):
    return encoders.load(request.param)


def test_texts_of_one_meaning_point_the_same_way(encoder):
    vectors = encoder.encode(TEXTS[:3])
    stolen, taken, moon = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert stolen @ taken > stolen @ moon + 0.2


def test_a_text_has_one_vector_alone_or_in_a_batch(encoder):
    alone = np.concatenate([encoder.encode([text]) for text in TEXTS])
    assert np.array_equal(encoder.encode(TEXTS, threads=2), alone)


def test_markup_and_spacing_change_nothing_and_a_blank_text_has_no_direction(encoder):
    plain, marked, blank = encoder.encode(["lost card", "<p>lost\r\n card</p>", " <br> "])
    assert np.array_equal(plain, marked)
    assert not blank.any()


def test_the_built_in_encoders_are_those_that_stored_collections_recorded(encoder):
    assert (encoder.dimensions, encoder.fingerprint) == {
        "sentence": (384, "fa1627828721f97a4c8a379a1e739567"),
        "static": (256, "cfe6cffd692980cacb0e2d9f49fa638f"),
    }[encoder.name]


def test_a_folder_with_the_same_files_is_the_same_encoder(encoder, tmp_path, monkeypatch):
    copy_of(encoder.name, tmp_path)
    monkeypatch.chdir(tmp_path.parent)
    copy = encoders.load(tmp_path.name)
    assert (copy.name, copy.fingerprint) == (str(tmp_path), encoder.fingerprint)
    assert np.array_equal(copy.encode(TEXTS), encoder.encode(TEXTS))


def test_a_hub_name_picks_a_model():
    by_name, built_in = encoders.load("Xenova/all-MiniLM-L6-v2"), encoders.load("sentence")
    assert by_name.encode(TEXTS) == pytest.approx(built_in.encode(TEXTS))


def test_a_folder_that_holds_no_model_is_explained(tmp_path):
    with pytest.raises(FailedPreconditionError, match="no such folder"):
        encoders.load(str(tmp_path / "missing"))
    with pytest.raises(FailedPreconditionError, match=r"needs tokenizer\.json and an ONNX file"):
        encoders.load(str(tmp_path))
    (tmp_path / "tokenizer.json").symlink_to(find("sentence").tokenizer)
    (tmp_path / "model.onnx").write_text("cut short")
    with pytest.raises(FailedPreconditionError, match=r"model\.onnx"):
        encoders.load(str(tmp_path))


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "topictree.encoders.table", None)
    with pytest.raises(FailedPreconditionError, match=r"\.\[embed\]"):
        encoders.load("static")


@pytest.mark.parametrize(("name", "imports"), [("sentence", ["telemetry off: 1"]), ("static", [])])
def test_only_a_network_imports_onnx_runtime_and_with_its_telemetry_off(tmp_path, name, imports):
    # A stand-in, so that the real one cannot report even when this test fails.
    (tmp_path / "onnxruntime.py").write_text(
        "import os\nprint('telemetry off:', os.environ.get('ORT_DISABLE_TELEMETRY'))\nexit()"
    )
    environment = {key: it for key, it in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    program = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "from topictree import encoders; encoders.load(sys.argv[2])"
    )
    command = [sys.executable, "-c", program, tmp_path, copy_of(name, tmp_path / "model")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == imports


def test_what_else_the_cache_holds_matters_only_to_the_collections_that_were_made_with_it(
    tmp_path, monkeypatch
):
    eight_bits = find("sentence")
    snapshot = tmp_path.joinpath(*eight_bits.tokenizer.parts[-4:-1])
    (snapshot / "onnx").mkdir(parents=True)
    (snapshot / "tokenizer.json").symlink_to(eight_bits.tokenizer)
    # A stand-in for the 32-bit file: the same network, with a note at its end.
    (other := snapshot / "onnx/model.onnx").write_bytes(eight_bits.weights.read_bytes() + b"2\1a")
    fetched = []

    def download(_, file, revision):
        fetched.append(file)
        return eight_bits.weights

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.model_info", lambda *_, **__: None)
    recorded = Recipe(eight_bits.tokenizer, other).fingerprint
    earlier = encoders.load("sentence", recorded)
    assert (earlier.fingerprint, earlier.is_outdated, fetched) == (recorded, False, [])
    assert find("sentence").fingerprint == eight_bits.fingerprint != recorded
    assert set(fetched) == {"onnx/model_quantized.onnx"}


@pytest.mark.parametrize(("limit", "asked"), [("1", None), ("1", 4), ("4", 1)])
def test_threads_keep_to_the_cores_that_are_allowed_and_asked_for(monkeypatch, limit, asked):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", limit)  # Counted like a container's limit.
    encoder, started = encoders.load("sentence"), []
    start = threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda it: (started.append(it), start(it)))
    assert encoder.encode(TEXTS, asked).any(1).all()
    assert not started


def test_a_machine_with_no_network_is_told_which_folder_to_supply(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {
            "HF_HUB_CACHE": str(tmp_path),
            "HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "no_proxy": "127.0.0.1",
        }

        def load():
            code = "from topictree import encoders; encoders.load('sentence')"
            command = [sys.executable, "-c", code]
            return subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)

        wanted = tmp_path / "models--Xenova--all-MiniLM-L6-v2"
        assert f"Supply the folder {wanted}" in load().stderr
        wanted.symlink_to(find("sentence").tokenizer.parents[2])
        assert load().returncode == 0
