"""The batch peers, on the same tokens. Both see the whole corpus at once."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.quality.scores import SHOWN_WORDS, Result, label_levels
from benchmarks.quality.streams import Item
from topictree_core import unpack_bag

HLDA_ETAS = 0.1, 0.3
HLDA_SWEEPS = 150
DIMENSIONS = 100


def _tokens(item: Item) -> list[str]:
    return list(Counter(unpack_bag(item.bag)).elements())


def hlda(items: Sequence[Item], eta: float) -> Result:
    environment = "--quiet", "--isolated", "--no-project", "--with", "tomotopy==0.13.0"
    script = Path(__file__).with_name("hlda_peer.py")
    arguments = map(str, (script, eta, HLDA_SWEEPS, SHOWN_WORDS))
    finished = subprocess.run(
        [sys.executable, "-m", "uv", "run", *environment, "--python", sys.executable, *arguments],
        input=json.dumps([_tokens(item) for item in items]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return Result(*json.loads(finished.stdout))


def k_means(items: Sequence[Item], seed: int) -> Result:
    """On TF-IDF reduced by SVD, and told the true number of classes at each level."""
    vectoriser = TfidfVectorizer(analyzer=_tokens, sublinear_tf=True, min_df=2)
    weights = vectoriser.fit_transform(items)
    points = normalize(TruncatedSVD(DIMENSIONS, random_state=seed).fit_transform(weights))
    partitions = []
    for level in range(label_levels(items)):
        classes = {item.labels[level] for item in items if len(item.labels) > level}
        partitions.append(KMeans(len(classes), n_init=5, random_state=seed).fit_predict(points))
    leaves, vocabulary = partitions[-1], vectoriser.get_feature_names_out()
    centres = (np.ravel(weights[leaves == leaf].mean(axis=0)) for leaf in np.unique(leaves))
    words = [vocabulary[np.argsort(-centre)[:SHOWN_WORDS]].tolist() for centre in centres]
    return Result(partitions[0].tolist(), leaves.tolist(), words)
