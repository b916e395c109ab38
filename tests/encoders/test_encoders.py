"""The real models, which the first run downloads."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import ModelInfo, constants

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


def test_a_hub_model_with_no_onnx_file_is_explained_and_asked_about_again(tmp_path, monkeypatch):
    sentence = find("sentence")
    held = {"tokenizer.json": sentence.tokenizer, "config.json": tmp_path / "config.json"}
    held["config.json"].write_text("{}")

    def model_info(*_, **__):
        return ModelInfo(id="a/b", sha="c0ffee", siblings=[{"rfilename": it} for it in held])

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, revision: held[file])
    monkeypatch.setattr("huggingface_hub.model_info", model_info)
    with pytest.raises(FailedPreconditionError, match=r"no ONNX file.* export onnx --model a/b"):
        encoders.load("a/b")
    held["onnx/model.onnx"] = sentence.weights
    assert encoders.load("a/b").dimensions == 384


@pytest.mark.parametrize(
    ("quota", "asked", "threads"),
    [("max", None, 8), ("200000", None, 2), ("200000", 4, 2), ("max", 3, 3), ("50000", 4, 1)],
)
def test_threads_keep_to_the_containers_quota_and_to_what_is_asked_for(
    tmp_path, monkeypatch, quota, asked, threads
):
    """On a machine of eight cores, whose kernel's file of the quota is ours."""
    (tmp_path / "cpu.max").write_text(f"{quota} 100000")

    def redirected(function):
        def call(path, *rest, **options):
            if str(path).startswith("/sys/fs/cgroup/"):
                path = tmp_path / str(path).rpartition("/")[2]
            return function(path, *rest, **options)

        return call

    with monkeypatch.context() as machine:
        machine.setattr("builtins.open", redirected(open))
        machine.setattr(os.path, "exists", redirected(os.path.exists))
        machine.setattr(os, "cpu_count", lambda: 8)
        machine.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
        encoder = encoders.load("sentence")
    pools = []

    def pool(size, name):
        pools.append(size)
        return ThreadPoolExecutor(size, name)

    monkeypatch.setattr("topictree.encoders.network.ThreadPoolExecutor", pool)
    assert encoder.encode([f"card {number}" for number in range(10)], asked).any(1).all()
    assert max(pools, default=1) == threads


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
