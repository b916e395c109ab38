"""Fits BERTopic to the texts on standard input and the vectors in a file, and prints its topics.

It runs in an environment of its own, without PyTorch, which given vectors make needless.
"""

import json
import sys

import numpy as np
from bertopic import BERTopic


def without_outliers(model: BERTopic) -> list[int]:
    if -1 not in model.topics_:
        return model.topics_
    return model.reduce_outliers(texts, model.topics_, strategy="embeddings", embeddings=vectors)


if __name__ == "__main__":
    vectors, seed, branch_count = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    texts = json.load(sys.stdin)
    fitted = BERTopic()
    fitted.umap_model.random_state = seed
    fitted.fit(texts, vectors)
    leaves = without_outliers(fitted)
    fitted.reduce_topics(texts, branch_count + (-1 in fitted.topics_))  # It counts outliers as one.
    json.dump([list(map(int, it)) for it in (without_outliers(fitted), leaves)], sys.stdout)
