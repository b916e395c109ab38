"""An encoder, loaded and ready for any number of threads."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from topictree.encoders.files import Files, find, full_name, unusable
from topictree.errors import TopicTreeError
from topictree.text import excerpt


class Encoder:
    def __init__(self, name: str, files: Files) -> None:
        from topictree.encoders.models import Network, Table

        self.name = name
        self.fingerprint = files.fingerprint()
        """Differs if the files do, wherever they came from."""
        self._model = Network(files) if files.weights.suffix == ".onnx" else Table(files)
        self.dimensions = len(self._model("a"))
        self.reads_little = self._model.reads_little
        """Whether a greeting can be all that it sees of a text."""

    def encode(self, texts: Sequence[str], threads: int | None = None) -> NDArray[np.float64]:
        """One row for each text, of no particular length. A blank text gets zeros."""
        vectors = np.zeros((len(texts), self.dimensions))

        def fill(row: int) -> None:
            if text := excerpt(texts[row], self._model.characters):
                vectors[row] = self._model(text)

        threads = min(threads or os.cpu_count() or 1, len(texts))
        if threads > 1 and self._model.worth_threads:
            # A pool for each call, so that a question never queues behind a batch.
            with ThreadPoolExecutor(threads, "topictree-encode") as pool:
                list(pool.map(fill, range(len(texts))))
        else:
            for row in range(len(texts)):
                fill(row)
        return vectors


def load(name: str) -> Encoder:
    """Reads it, after a download if need be. A hub name may end in @ and a revision."""
    name = full_name(name)
    try:
        return Encoder(name, find(name))
    except ImportError as error:
        advice = 'it needs an extra: run pip install ".[embed]" in the clone of topictree'
        raise unusable(name, advice) from error
    except TopicTreeError:
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors have no narrower base.
        raise unusable(name, str(error).rstrip(".")) from error
