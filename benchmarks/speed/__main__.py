"""Time topictree beside its peers. It needs Linux, redis-server and a machine at rest.

python -m benchmarks.speed CORPORA [--only PART ...]

Servers run in processes of their own, on a Redis that syncs each write to disk. Some parts
need the build of the last release, which `make bench` makes.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.speed import asking, breakdown, consuming, million, release, stream, vectors
from benchmarks.speed.rig import Rig, Row

PARTS = {
    "stream": stream.against_tomotopy,
    "release": release.in_bulk,
    "calls": release.one_by_one,
    "consume": consuming.against_the_client,
    "leaves": release.by_leaves,
    "embed": release.with_encoders,
    "threads": stream.two_threads_against_one,
    "breakdown": breakdown.where_the_time_goes,
    "classify": asking.classify_against_infer,
    "lookups": asking.lookups_under_load,
    "released_lookups": lambda rig: _of_release(asking.lookups_under_load(rig.released)),
    "vectors": vectors.own_vectors,
    "encoders": vectors.against_bare_encoders,
    "million": million.scale,
    "released_million": lambda rig: _of_release(million.scale(rig.released)),
}
SWEEPS = "tree_sweep", "theme_sweep"


def _of_release(rows: Iterable[Row]) -> Iterator[Row]:
    return (Row(f"The release: {row.measure}", row.figure) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, *SWEEPS], default=[*PARTS, *SWEEPS])
    parser.add_argument("--runs", type=int, default=3, help="how many runs a median is of")
    parser.add_argument("--documents", type=int, help="take only so many of 20 Newsgroups")
    parser.add_argument("--generated", type=int, default=1_000_000, help="for the part `million`")
    options = parser.parse_args()
    print("| Measure | Figure | Target |\n|---|---|---|")
    for name in filter(options.only.__contains__, PARTS):
        with tempfile.TemporaryDirectory() as folder:
            rig = Rig(
                Path(folder), options.corpora, options.documents, options.runs, options.generated
            )
            with rig.redis:
                for row in PARTS[name](rig):
                    print("|", " | ".join(row), "|", flush=True)
    for name in filter(options.only.__contains__, SWEEPS):
        print(flush=True)
        command = [sys.executable, "-m", f"benchmarks.speed.{name}", options.corpora]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
