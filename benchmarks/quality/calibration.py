"""What a leaf's probability means, checked with no labels: by classifying halves of unseen texts.

The whole text has the half in it, and so agrees too readily. The other half is as unsure as the
first, and so agrees too seldom. A probability that can be believed lies between the two.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import mean

from benchmarks.quality.streams import Row, Run, Shelf

NAMES = "banking77", "stackoverflow_titles", "agnews", "20ng"
HELD_OUT = 1000
BOUNDS = 0, 0.5, 0.7, 0.9, 0.99, 1


def _halves(text: str) -> list[str]:
    words = text.split()
    return [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]


def verdicts(shelf: Shelf, name: str, seed: int) -> Iterator[tuple[float, bool, bool]]:
    """Each half's probability, and whether the other half and the whole text get its leaf."""
    items = shelf.shuffled(name, seed)
    run, held = Run(items[:-HELD_OUT]), items[-HELD_OUT:]
    halves = shelf.made_of([half for it in held for half in _halves(it.text)])
    for three in zip(held, halves[::2], halves[1::2], strict=True):
        answers = run.model.classify([it.document for it in three], 1)
        whole, *steps = (it.paths[0][-1] for it in answers)
        if all(it.known_words for it in answers):
            for (leaf, probability), other in steps, steps[::-1]:
                yield probability, leaf == other.topic_id, leaf == whole.topic_id


def by_probability(shelf: Shelf) -> Iterator[Row]:
    bins = list(pairwise(BOUNDS))
    yield "Other half / whole agrees (share of halves)", *(f"{a} to {b}" for a, b in bins)
    for name in NAMES:
        found, cells = list(verdicts(shelf, name, shelf.seeds[0])), []
        for low, high in bins:
            within = [it[1:] for it in found if low < it[0] <= high]
            agreed = " / ".join(f"{mean(column):.0%}" for column in zip(*within, strict=True))
            cells.append(f"{agreed} ({len(within) / len(found):.0%})")
        yield name, *cells
