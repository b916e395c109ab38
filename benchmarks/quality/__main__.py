"""Score the default tree on labelled corpora, beside its peers.

python -m benchmarks.quality CORPORA [--only PART ...]

It drives the core directly, with the service's tokeniser. The service gives the same tree.
"""

import argparse
from pathlib import Path

from benchmarks.quality import agreement, novelty, steadiness
from benchmarks.quality.streams import Shelf

PARTS = {
    "agreement": agreement.on_each_corpus,
    "peers": agreement.of_peers,
    "conditions": agreement.under_other_conditions,
    "confidence": agreement.by_confidence,
    "steadiness": steadiness.worst_windows,
    "novelty": novelty.new_subjects,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    options = parser.parse_args()
    shelf = Shelf(options.corpora)
    for name in options.only:
        rows = PARTS[name](shelf)
        header = next(rows)
        print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
        for row in rows:
            print("|", " | ".join(row), "|", flush=True)
        print()


if __name__ == "__main__":
    main()
