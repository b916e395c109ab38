"""Score the default tree on labelled corpora, beside its peers.

python -m benchmarks.quality CORPORA [--only PART ...] [--embed ENCODER] [--seeds N ...]

It drives the core directly, with the service's tokeniser. With repeated passages left in, the
service gives the same tree.
"""

import argparse
from pathlib import Path

from benchmarks.quality import agreement, calibration, covering, disturbed, novelty
from benchmarks.quality.streams import SEEDS, Shelf, print_table

PARTS = {
    "tickets": covering.on_tickets,
    "classes": covering.on_each_corpus,
    "conditions": covering.under_other_conditions,
    "streams": covering.in_long_streams,
    "doubling": disturbed.while_doubling,
    "disturbed": disturbed.kept_topics,
    "novelty": novelty.new_subjects,
    "calibration": calibration.by_probability,
    "agreement": agreement.on_each_corpus,
    "peers": agreement.of_peers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--embed", default="")
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=SEEDS, help="Tune on those below 100."
    )
    options = parser.parse_args()
    shelf = Shelf(options.corpora, options.seeds, options.embed)
    for name in options.only:
        print_table(PARTS[name](shelf))


if __name__ == "__main__":
    main()
