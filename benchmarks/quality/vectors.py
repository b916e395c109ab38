"""The corpora's vectors, kept between runs, since long texts take minutes to encode.

python -m benchmarks.quality.vectors CORPORA ENCODER NAME...
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.corpora import load
from topictree import encoders
from topictree.text import Tokenizer

CACHE = Path(os.environ.get("TOPICTREE_BENCH_VECTORS", Path(tempfile.gettempdir(), "vectors")))


def vectors_of(folder: Path, name: str, encoder: str, threads: int | None = None) -> np.ndarray:
    """A row of unit length for each document, in the file's order; zeros if it has no text."""
    file = CACHE / encoder.strip("/") / f"{name}.npy"
    if not file.exists():
        clean = Tokenizer("en").clean
        texts = [clean(document.text) for document in load(folder, name)]
        vectors = encoders.load(encoder).encode(texts, threads)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(f".{os.getpid()}.npy")
        np.save(unfinished, vectors.astype(np.float16))
        unfinished.replace(file)
    return np.load(file).astype(np.float32)


if __name__ == "__main__":
    corpora, chosen, *names = sys.argv[1:]
    for each in names:
        start = time.process_time()
        count = len(vectors_of(Path(corpora), each, chosen, threads=1))
        print(f"{each}: {count:,} in {time.process_time() - start:.1f} s of CPU", flush=True)
