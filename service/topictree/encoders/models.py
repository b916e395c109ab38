"""The two kinds of model. Each takes one text at a time, so its company cannot change its vector.

An 8-bit network scales its numbers by the range of the whole batch, and a padded batch would
also spend time on its padding.
"""

import os

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from topictree.encoders.files import Files


class Network:
    """A sentence model. Its cost grows with the text, so it reads only the start."""

    characters = 2_000
    reads_little = True
    worth_threads = True
    _TOKENS = Truncation(128)

    def __init__(self, files: Files) -> None:
        # Or else it reports to Microsoft from its import on, which is before any call can stop it.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            files.weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [it.name for it in self._session.get_inputs()]
        outputs = [it.name for it in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._first_token = files.first_token

    def __call__(self, text: str) -> NDArray[np.float64]:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._TOKENS).ids])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        [[output]] = self._session.run([self._output], {it: inputs[it] for it in self._inputs})
        rows = np.atleast_2d(output)
        return _total(rows[:1] if self._first_token else rows)


class Table:
    """A vector for each token, added up."""

    characters = 10_000
    reads_little = False
    worth_threads = False  # Most of its time is spent with the GIL.

    def __init__(self, files: Files) -> None:
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        tensors = list(load_file(files.weights).values())
        if len(tensors) != 1 or tensors[0].ndim != 2:
            raise ValueError(f"{files.weights.name} must hold one table and nothing else")
        self._table = tensors[0].astype(np.float32)

    def __call__(self, text: str) -> NDArray[np.float64]:
        tokens = self._tokenizer.encode(
            text, add_special_tokens=False, padding=None, truncation=None
        )
        return _total(self._table.take(tokens.ids, axis=0))


def _total(rows: NDArray[np.float32]) -> NDArray[np.float64]:
    """Exact for a table of 16-bit numbers, and so the same on every CPU."""
    total: NDArray[np.float64] = np.add.reduce(rows, axis=0, dtype=np.float64)
    return total
