"""Score the default tree on labelled corpora, beside its peers.

python -m benchmarks.quality CORPORA [--only PART ...] [--embed ENCODER] [--seeds N ...]

It drives the core directly, with the service's tokeniser. With repeated passages left in, the
service gives the same tree.
"""

import argparse
from pathlib import Path

from benchmarks.quality import agreement, calibration, disturbed, novelty, steadiness
from benchmarks.quality.streams import SEEDS, Shelf, print_table

PARTS = {
    "agreement": agreement.on_each_corpus,
    "peers": agreement.of_peers,
    "conditions": agreement.under_other_conditions,
    "size": agreement.leaves_by_subjects,
    "calibration": calibration.by_probability,
    "disturbed": disturbed.kept_topics,
    "steadiness": steadiness.worst_windows,
    "novelty": novelty.new_subjects,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--embed", default="")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, help="Tune on 0, 1 and 2.")
    options = parser.parse_args()
    shelf = Shelf(options.corpora, options.seeds, options.embed)
    for name in options.only:
        print_table(PARTS[name](shelf))


if __name__ == "__main__":
    main()
