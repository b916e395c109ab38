"""Reads from a model's files how its makers would have it run. The rest is a ValueError."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from topictree.encoders.files import Files

OWN_OUTPUT = "sentence_embedding"

_TABLE = "model.safetensors"
_WEIGHTS = (
    *("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model_quint8_avx2.onnx"),
    *("onnx/model.onnx", "model.onnx"),
    *(f"onnx/model_qint8_{cpu}.onnx" for cpu in ("avx2", "avx512_vnni", "avx512", "arm64")),
)
# Each under the key by which sentence-transformers turned it on before 5.4.
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# In an ONNX file, the entry "location" of a tensor whose numbers are in another file.
_LOCATION = re.compile(rb"\n\x08location\x12(?=([\x01-\x7f])(.{1,127}))", re.DOTALL)


class Layer(NamedTuple):
    """A step after pooling. Without weights, it scales the vector to length 1."""

    weights: Path | None = None
    has_tanh: bool = False


@dataclass(frozen=True)
class Recipe:
    tokenizer: Path
    weights: Path
    """An ONNX network, or a table of token vectors."""
    pooling: tuple[str, ...] = ("mean",)
    layers: tuple[Layer, ...] = ()
    prefix: str = ""
    pools_prefix: bool = True
    lower_case: bool = False
    is_model2vec: bool = False
    """Whether the table leaves out the unknown token, and may have `weights` and a `mapping`."""
    external: tuple[tuple[str, Path], ...] = ()
    """The files in which the network keeps its numbers, with its names for them."""
    is_bare: bool = False
    """Whether it is one of `bare_recipes`, whose fingerprint has only the first two files."""

    @cached_property
    def fingerprint(self) -> str:
        """Stored collections hold these, so a model that needs only two files must keep its own."""
        digest = hashlib.sha256(bytes([self.pooling == ("cls",)]))
        files = [self.tokenizer, self.weights]
        if not self.is_bare:
            files += [path for _, path in self.external]
            files += [it.weights for it in self.layers if it.weights]
            steps = {
                "pooling": self.pooling not in (("mean",), ("cls",)) and self.pooling,
                "layers": [(bool(it.weights), it.has_tanh) for it in self.layers],
                "prefix": self.prefix,
                "skips_prefix": not self.pools_prefix,
                "lower_case": self.lower_case,
                "model2vec": self.is_model2vec,
            }
            if steps := {name: step for name, step in steps.items() if step}:
                digest.update(json.dumps(steps).encode())
        for path in files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]


def weights_in(files: Files) -> Iterator[str]:
    """The names of the files that can be run, the best first."""
    kinds = [_kind(it) for it in _json(files, "modules.json")]
    is_table = (
        _json(files, "config.json").get("model_type") == "model2vec"
        or "StaticEmbedding" in kinds
        or not (files("config.json") or any(map(files, _WEIGHTS)))
    )
    return (
        filter(files, [_TABLE] if is_table else _WEIGHTS) if files("tokenizer.json") else iter(())
    )


def bare_recipes(files: Files, weights: str) -> list[Recipe]:
    """The ways in which 0.2.0 could run it, and which its collections go on with."""
    bare = replace(_start(files, weights)[0], is_bare=True)
    return [bare, replace(bare, pooling=("cls",))]


def recipe(files: Files, weights: str) -> Recipe:
    start, graph = _start(files, weights)
    prompts = _json(files, "config_sentence_transformers.json")
    prefix = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "")
    start = replace(start, prefix=prefix)
    modules = list(_json(files, "modules.json"))
    if weights == _TABLE:
        from safetensors import safe_open

        if _layers(files, modules[1:]):
            raise ValueError("topictree cannot run a table that has dense layers after it")
        tensors = safe_open(start.weights, "np").keys()
        return replace(start, is_model2vec="embeddings" in tensors)
    start = replace(
        start, lower_case=bool(_json(files, "sentence_bert_config.json").get("do_lower_case"))
    )
    folder = next((it["path"] for it in modules if _kind(it) == "Pooling"), "1_Pooling")
    pooling = _json(files, f"{folder}/config.json")
    if _has_output(graph, OWN_OUTPUT):  # The network has all the steps in it.
        return replace(start, pooling=("cls",)) if pooling.get("pooling_mode_cls_token") else start
    if _has_output(graph, "logits"):
        raise ValueError("its network gives classes or scores, and no vectors")
    after = [it for it in modules if _kind(it) not in ("Transformer", "Pooling")]
    return replace(
        start,
        pooling=_modes(pooling),
        pools_prefix=bool(pooling.get("include_prompt", True)),
        layers=_layers(files, after),
    )


def _start(files: Files, weights: str) -> tuple[Recipe, bytes]:
    """With the network's bytes."""
    path = _needed(files, weights)
    graph = b"" if weights == _TABLE else path.read_bytes()
    names = sorted({rest[: size[0]].decode() for size, rest in _LOCATION.findall(graph)})
    external = [(it, _needed(files, str(PurePosixPath(weights).parent / it))) for it in names]
    return Recipe(_needed(files, "tokenizer.json"), path, external=tuple(external)), graph


def _has_output(graph: bytes, name: str) -> bool:
    """Its name is the first field of a message, and its type the second."""
    return b"\n%c%b\x12" % (len(name), name.encode()) in graph


def _modes(pooling: dict[str, Any]) -> tuple[str, ...]:
    modes = pooling.get("pooling_mode") or [it for key, it in _POOLINGS.items() if pooling.get(key)]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := [it for it in modes if it not in _POOLINGS.values()]:
        raise ValueError(f"topictree does not know its pooling, {unknown[0]}")
    return tuple(modes)


def _layers(files: Files, modules: list[dict[str, str]]) -> tuple[Layer, ...]:
    layers = [Layer() if _kind(it) == "Normalize" else _dense(files, it) for it in modules]
    while layers and not layers[-1].weights:  # Only the direction is kept in any case.
        layers.pop()
    return tuple(layers)


def _dense(files: Files, module: dict[str, str]) -> Layer:
    config = _json(files, f"{module['path']}/config.json")
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    ends = {config.get(f"module_{it}_name") or OWN_OUTPUT for it in ("input", "output")}
    is_plain = ends == {OWN_OUTPUT} and not config.get("use_residual")
    if not (_kind(module) == "Dense" and is_plain and activation in ("Tanh", "Identity")):
        raise ValueError(
            f"topictree cannot run its module {module['path']}: export the whole model as one"
            f" ONNX network, with the output {OWN_OUTPUT}"
        )
    return Layer(_needed(files, f"{module['path']}/{_TABLE}"), activation == "Tanh")


def _kind(module: dict[str, str]) -> str:
    package, _, kind = module["type"].rpartition(".")
    return kind if package.startswith("sentence_transformers") else module["type"]


def _json(files: Files, name: str) -> Any:
    return json.loads(path.read_bytes()) if (path := _file(files, name)) else {}


def _needed(files: Files, name: str) -> Path:
    if not (path := _file(files, name)):
        raise ValueError(f"it needs the file {name}")
    return path


def _file(files: Files, name: str) -> Path | None:
    """A name that a model gives may not lead out of its folder."""
    path = PurePosixPath(name)
    return None if path.is_absolute() or ".." in path.parts else files(str(path))
