"""The batch peers on a corpus's cached vectors. Both see the whole corpus at once.

python -m benchmarks.quality.vector_peers CORPORA NAME...
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.corpora import Labelled, load
from benchmarks.quality import covering
from benchmarks.quality.scores import means
from benchmarks.quality.vectors import CACHE, vectors_of

Partitions = tuple[list[int], list[int]]
"""Each document's branch, and its leaf."""


def k_means(vectors: np.ndarray, branch_count: int, leaf_count: int, seed: int) -> Partitions:
    """On centred vectors of unit length, and told the true number of classes at each level."""
    points = vectors - vectors.mean(axis=0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    found = {
        count: KMeans(count, n_init=5, random_state=seed).fit_predict(points).tolist()
        for count in {branch_count, leaf_count}
    }
    return found[branch_count], found[leaf_count]


def bertopic(vectors: np.ndarray, texts: Sequence[str], branch_count: int, seed: int) -> Partitions:
    """With its defaults, and outliers given to their nearest topic.

    It is flat, so its branches are its topics reduced to the true number of top classes.
    """
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, vectors)
        script = Path(__file__).with_name("bertopic_peer.py")
        finished = subprocess.run(
            [_bertopic_python(), "-P", script, file.name, str(seed), str(branch_count)],
            input=json.dumps(list(texts)),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
    branches, leaves = json.loads(finished.stdout)
    return branches, leaves


def _bertopic_python() -> Path:
    python, uv = CACHE / "bertopic/bin/python", [sys.executable, "-m", "uv", "--quiet"]
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, python.parents[1]], check=True)
    for packages in "--no-deps bertopic==0.17.*", "hdbscan pandas plotly pyyaml tqdm umap-learn":
        subprocess.run([*uv, "pip", "install", "--python", python, *packages.split()], check=True)
    return python


def _row(partitions: Partitions, documents: Sequence[Labelled], last: int) -> str:
    def against(level: int, topics: list[int]) -> zip:
        pairs = zip(documents, topics, strict=True)
        return zip(
            *((it.labels[level], n) for it, n in pairs if len(it.labels) > level), strict=True
        )

    top = normalized_mutual_info_score(*against(0, partitions[0]))
    leaf = adjusted_mutual_info_score(*against(last, partitions[1]))
    return f"{top:.3f} / {leaf:.3f}"


def _topics(partitions: Partitions) -> list[np.ndarray]:
    return [np.array(level) == topic for level in partitions for topic in set(level)]


def main(folder: Path, names: Sequence[str], seed: int = 101) -> None:
    print("| Corpus | Peer | Subjects, or classes | NMI / AMI | Leaves |\n" + "|---" * 5 + "|")
    for name in names:
        documents = load(folder, name)
        last = min(max(len(it.labels) for it in documents), 2) - 1
        top, low = (len({it.labels[n] for it in documents if it.labels[n:]}) for n in (0, last))
        sentence, texts = vectors_of(folder, name, "sentence"), [it.text for it in documents]
        fits = {"BERTopic": bertopic(sentence, texts, top, seed)}
        if name != covering.TICKETS:
            fits["k-means"] = k_means(sentence, top, low, seed)
        for peer, it in fits.items():
            if name == covering.TICKETS:
                scores = covering.subjects(folder, texts, _topics(it))
            else:
                scores = covering.classes([each.labels for each in documents], _topics(it))
            cells = name, peer, means([scores]), _row(it, documents, last), str(len(set(it[1])))
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
