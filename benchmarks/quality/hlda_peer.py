"""Fits tomotopy's hLDA to the token lists on standard input, and prints paths and words.

It runs in an environment of its own, since only tomotopy 0.13 can give a document's path.
"""

import json
import sys

import tomotopy

if __name__ == "__main__":
    eta, sweeps, shown = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    documents = json.load(sys.stdin)
    model = tomotopy.HLDAModel(depth=3, eta=eta, gamma=1, alpha=10, seed=0)
    for tokens in filter(None, documents):
        model.add_doc(tokens)
    model.train(sweeps, workers=1)
    fitted = (list(map(int, document.path)) for document in model.docs)
    paths = [next(fitted) if tokens else [0, 0, 0] for tokens in documents]
    leaves = sorted({path[2] for path in paths} - {0})
    words = [[word for word, _ in model.get_topic_words(leaf, shown)] for leaf in leaves]
    json.dump([[path[1] for path in paths], [path[2] for path in paths], words], sys.stdout)
