"""The CPU time of each feature through each interface, at several sizes of a collection.

python -m benchmarks.features CORPORA FOLDER [--sizes N ...] [--through INTERFACE ...]

The stores stay in FOLDER, and a second run starts from them. A figure for Python is the whole
process's, one for gRPC or HTTP is the server's, and one for a command is its own and the server's.
"""

import argparse
from pathlib import Path

from benchmarks import corpora
from benchmarks.features import stores
from benchmarks.features.interfaces import INTERFACES, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", default="thunderbird")
    parser.add_argument("--sizes", type=int, nargs="+", default=[4000, 40_000, 400_000])
    parser.add_argument("--through", choices=INTERFACES, nargs="+", default=INTERFACES)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    corpus = corpora.load(options.corpora, options.corpus)
    texts = [document.text for document in corpus]
    built = [
        stores.built(options.folder / f"{options.corpus}-{size}.db", corpus, size)
        for size in options.sizes
    ]
    timed = [[dict(measure(way, store, texts)) for store in built] for way in options.through]
    print("Milliseconds of CPU at", " / ".join(f"{size:,}" for size in options.sizes), "documents")
    print(f"\n| Feature | {' | '.join(options.through)} |\n|---|{'---|' * len(timed)}")
    for name in timed[0][0]:
        cells = (" / ".join(f"{1e3 * it[name]:,.0f}" for it in sizes) for sizes in timed)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
