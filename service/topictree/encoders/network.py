"""A sentence model. It takes one text at a time, so its company cannot change its vector.

An 8-bit network scales its numbers by the range of the whole batch. Batches would save little:
two thirds of the time are products of matrices, which a short text already fills.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from topictree.encoders.recipes import OWN_OUTPUT, Recipe

_TOKENS = 128
_POOLINGS: dict[str, Callable[[NDArray[np.float32], int], NDArray[np.floating]]] = {
    # Each takes the vectors of the tokens, and the number of the first that counts.
    "cls": lambda rows, first: rows[first],
    "max": lambda rows, first: rows[first:].max(0),
    "mean": lambda rows, first: np.add.reduce(rows[first:], 0, np.float64) / (len(rows) - first),
    "mean_sqrt_len_tokens": lambda rows, first: rows[first:].sum(0) / (len(rows) - first) ** 0.5,
    "weightedmean": lambda rows, first: np.average(
        rows[first:], 0, np.arange(first, len(rows)) + 1
    ),
    "lasttoken": lambda rows, _: rows[-1],
}


class Network:
    """Its cost grows with the text, so it reads only the start."""

    characters = 2_000
    reads_little = True

    def __init__(self, recipe: Recipe) -> None:
        # Or else it reports to Microsoft from its import on, which is before any call can stop it.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self._recipe = recipe
        self._cores = int(joblib.cpu_count())  # It knows a container's limit.
        self._tokenizer = Tokenizer.from_file(str(recipe.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)
        self._dense = {it.weights: load_file(it.weights) for it in recipe.layers if it.weights}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # ONNX Runtime would not follow the links of the hub's cache to them.
        external = {name: np.memmap(path, mode="r") for name, path in recipe.external}
        if external:
            options.add_external_initializers_from_files_in_memory(
                list(external), list(external.values()), list(map(len, external.values()))
            )
        self._session = onnxruntime.InferenceSession(
            recipe.weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [it.name for it in self._session.get_inputs()]
        outputs = [it.name for it in self._session.get_outputs()]
        self._output = OWN_OUTPUT if OWN_OUTPUT in outputs else outputs[0]

    def __call__(self, texts: Sequence[str], prefix: str, threads: int) -> NDArray[np.float64]:
        # A prefix alone would end in the token that closes a text.
        skipped = len(self._ids(prefix)[0]) - 1 if prefix and not self._recipe.pools_prefix else 0
        distinct = list(dict.fromkeys(texts))

        def encode(text: str) -> NDArray[np.floating]:
            return self._vector(self._ids(prefix + text), skipped)

        if (threads := min(threads or self._cores, self._cores, len(distinct))) > 1:
            # A pool for each call, so that a question never queues behind a batch.
            with ThreadPoolExecutor(threads, "topictree-encode") as pool:
                vectors = dict(zip(distinct, pool.map(encode, distinct), strict=True))
        else:
            vectors = {text: encode(text) for text in distinct}
        return np.array([vectors[text] for text in texts], np.float64)

    def _ids(self, text: str) -> NDArray[np.int64]:
        text = text.lower() if self._recipe.lower_case else text
        return np.array([self._tokenizer.encode(text).ids], np.int64)

    def _vector(self, ids: NDArray[np.int64], skipped: int) -> NDArray[np.floating]:
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        [[rows]] = self._session.run([self._output], {it: inputs[it] for it in self._inputs})
        if rows.ndim == 1:
            return np.asarray(rows)
        first = min(skipped, len(rows) - 1)
        vector = np.concatenate([_POOLINGS[it](rows, first) for it in self._recipe.pooling])
        for layer in self._recipe.layers:
            if layer.weights:
                dense = self._dense[layer.weights]
                vector = dense["linear.weight"] @ vector + dense.get("linear.bias", 0)
                vector = np.tanh(vector) if layer.has_tanh else vector
            else:
                vector = vector / (np.linalg.norm(vector) or 1)
        return vector
