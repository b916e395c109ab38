"""Score `variable_depth`: on planted uneven trees, and beside a fixed depth on real corpora.

python -m benchmarks.variable_depth CORPORA [--embed ENCODER] [--seeds N ...]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.quality import agreement
from benchmarks.quality.scores import means
from benchmarks.quality.streams import SEEDS, Item, Row, Run, Shelf, print_table
from benchmarks.shared.uneven_trees import LARGE, SMALL, Recipe, recovery
from topictree_core import Document
from topictree_core.results import ROOT_ID

RECIPES = {
    "6 leaves; 2,000 documents of 40 words": Recipe(SMALL, 2000, 40),
    "13 leaves; 3,000 of 60": Recipe(LARGE, 3000, 60),
    "The same with uneven shares of the levels": Recipe(LARGE, 3000, 60, evenness=3),
    "The same with about 60% of the words from the root": Recipe(LARGE, 3000, 60, root_weight=4),
    "13 leaves; 6,000 of 20": Recipe(LARGE, 6000, 20),
    "6 leaves; 1,500 of 25, from 1,000 words a topic": Recipe(SMALL, 1500, 25, vocabulary=1000),
}


def planted(shelf: Shelf) -> Iterator[Row]:
    yield "Planted", "At the true depth", "The worst", "Of those at inner topics", "Exact shapes"
    for name, recipe in RECIPES.items():
        found = []
        for seed in shelf.seeds:
            bags, topics = recipe.draw(seed)
            run = Run([Item(Document(bag), []) for bag in bags], depth=4, variable_depth=True)
            found.append(recovery(run.model.topics(), run.leaves(), topics))
        depths, general, exact = zip(*found, strict=True)
        shares = (f"{it:.0%}" for it in (mean(depths), min(depths), mean(general)))
        yield name, *shares, f"{sum(exact)} of {len(exact)}"


def _stopped(run: Run) -> list[float]:
    """The percentages of documents at the root, and at other inner topics."""
    inner, ends = {topic.parent_id for topic in run.model.topics()}, run.leaves()
    at_root = ends.count(ROOT_ID)
    return [100 * it / len(ends) for it in (at_root, sum(it in inner for it in ends) - at_root)]


def real(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Depth", "Fixed", "Variable", "Stop at the root / a branch, %"
    for name in agreement.NAMES:
        streams = [shelf.shuffled(name, seed) for seed in shelf.seeds]
        for depth in 3, 4:
            fixed = [Run(it, depth=depth) for it in streams]
            varied = [Run(it, depth=depth, variable_depth=True) for it in streams]
            scores = (means(list(map(agreement.score, runs))) for runs in (fixed, varied))
            yield name, str(depth), *scores, means(list(map(_stopped, varied)), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--embed", default="")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, help="Tune on 0, 1 and 2.")
    options = parser.parse_args()
    shelf = Shelf(options.corpora, options.seeds, options.embed)
    for table in planted, real:
        print_table(table(shelf))


if __name__ == "__main__":
    main()
