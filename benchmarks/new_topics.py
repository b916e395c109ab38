"""How well a topic that is made from a class's name and one example finds that class.

python -m benchmarks.new_topics CORPORA [--encoder NAME] [--corpus NAME] [--seed N] [--stored N]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.quality.streams import Item, Row, Run, Shelf, print_table
from topictree_core import Document
from topictree_core.candidates import Candidates, Found
from topictree_core.results import ROOT_ID
from topictree_core.routing import Hints

CLASSES, LATER = 20, 3000
Figures = dict[str, tuple[float, float]]


def shares(taken: np.ndarray, wanted: np.ndarray) -> tuple[float, float]:
    """Precision and recall. To take nothing is not precise."""
    hits = np.count_nonzero(taken & wanted)
    return hits / max(np.count_nonzero(taken), 1), hits / max(np.count_nonzero(wanted), 1)


def answered(run: Run, seeds: list[Document], found: Found, wanted: np.ndarray) -> list[int]:
    """Those that are found once a person has judged the borderline ones."""
    asked = [slot for slot, _ in found.borderline()]
    accepted, rejected = ([it for it in asked if wanted[it] == answer] for answer in (True, False))
    return (
        accepted
        + Candidates(run.model, np.array(run.slots), seeds, accepted, rejected).find().inside
    )


def one_topic(run: Run, seeds: list[Document], name: str, later: list[Item]) -> Figures:
    stored, wanted = len(run.slots), np.array([it.labels[-1] == name for it in run.items + later])
    found = Candidates(run.model, np.array(run.slots), seeds).find()
    figures = {
        title: shares(np.isin(run.slots, slots), wanted[:stored])
        for title, slots in {
            "At once": found.inside,
            "With ten accepted or rejected": answered(run, seeds, found, wanted),
        }.items()
    }
    topic_id = run.model.steering.make(ROOT_ID, [name], by_aliases=False)
    run.model.steering.set_examples(topic_id, seeds)
    list(run.model.routing.bring(topic_id, Hints(found.inside, found.left, ())))
    run.learn(later)
    taken = run.members()[topic_id]
    return figures | {
        f"After {len(later):,} more: the earlier": shares(taken[:stored], wanted[:stored]),
        f"After {len(later):,} more: those": shares(taken[stored:], wanted[stored:]),
    }


def rows(shelf: Shelf, corpus: str, stored: int) -> Iterator[Row]:
    [seed] = shelf.seeds
    items = shelf.shuffled(corpus, seed)
    examples = {item.labels[-1]: item for item in items}  # The last of each, which is not stored.
    items = [item for item in items if item is not examples[item.labels[-1]]]
    names = random.Random(seed).sample(sorted(examples), min(CLASSES, len(examples)))
    run, later = Run(items[:stored]), items[stored : stored + LATER]
    titles = shelf.made_of([name.replace("_", " ") for name in names])
    results = [
        one_topic(run.copy(), [title.document, examples[name].document], name, later)
        for name, title in zip(names, titles, strict=True)
    ]
    yield "", "Precision", "Recall"
    for title in results[0]:
        yield title, *(f"{mean:.2f}" for mean in np.mean([it[title] for it in results], axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default="")
    parser.add_argument("--corpus", default="banking77")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--stored", type=int, default=10_000)
    options = parser.parse_args()
    shelf = Shelf(options.folder, [options.seed], options.encoder)
    print_table(rows(shelf, options.corpus, options.stored))


if __name__ == "__main__":
    main()
