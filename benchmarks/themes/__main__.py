"""Measure the quality of the themes.

python -m benchmarks.themes CORPORA [--only PART ...]
"""

import argparse
from pathlib import Path

from benchmarks.themes import floods, main_theme, prediction

PARTS = {
    "main": main_theme.agreement,
    "floods": floods.disturbed_streams,
    "slow": floods.slow_changes,
    "identical": floods.identical_texts,
    "planted": prediction.planted_themes,
    "perplexity": prediction.own_perplexity,
    "peers": prediction.peers_perplexity,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for name in options.only:
        for line in PARTS[name](options.corpora):
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()
