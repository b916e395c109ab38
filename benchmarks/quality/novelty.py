"""How soon a subject that was held back gets a leaf of its own, and whether it scores as novel."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from statistics import correlation, mean, median
from typing import NamedTuple

from sklearn.metrics import roc_auc_score

from benchmarks.quality.streams import Item, Row, Run, Shelf
from topictree_core import unpack_bag

SUBJECTS = 20
NAMES = "20ng", "banking77"
LEARNED_FIRST = 8000
ONE_IN = 5
"""Of the documents that follow, one in so many is of the new subject."""
LEAST_LEAF = 10
CHECK_EVERY = 5
FIRST_DOCUMENTS = 20
"""Those whose novelty is scored."""


class Trial(NamedTuple):
    needed: float
    """Its documents before a leaf was mostly theirs; infinite if none ever was."""
    area: float
    length_correlation: float


def _has_a_leaf(run: Run, subject: str) -> bool:
    leaves = run.leaves()
    sizes = Counter(leaves)
    pairs = zip(leaves, run.items, strict=True)
    own = Counter(leaf for leaf, item in pairs if item.labels[-1] == subject)
    return any(count >= LEAST_LEAF and 2 * count > sizes[leaf] for leaf, count in own.items())


def trial(items: list[Item], subject: str, first: int) -> Trial:
    new = [item for item in items if item.labels[-1] == subject]
    others = cycle(item for item in items if item.labels[-1] != subject)
    run, needed = Run(islice(others, first)), float("inf")
    for count, item in enumerate(new, 1):
        run.learn([*islice(others, ONE_IN - 1), item])
        if count % CHECK_EVERY == 0 and count < needed and _has_a_leaf(run, subject):
            needed = count
        if count >= max(needed, FIRST_DOCUMENTS):
            break
    novelties = [it.novelty for it in run.arrivals]
    scored = slice(first, first + ONE_IN * FIRST_DOCUMENTS)
    truth = [it.labels[-1] == subject for it in run.items[scored]]
    lengths = [sum(unpack_bag(it.bag).values()) for it in run.items[first // 2 : first]]
    return Trial(
        needed,
        roc_auc_score(truth, novelties[scored]),
        correlation(lengths, novelties[first // 2 : first]),
    )


def trials(shelf: Shelf, name: str) -> Iterator[Trial]:
    """Subjects are spread evenly over the alphabet, and the seeds take turns."""
    subjects = sorted({it.labels[-1] for it in shelf.items(name)})
    for number, seed in zip(range(SUBJECTS), cycle(shelf.seeds)):
        subject = subjects[number * len(subjects) // SUBJECTS]
        yield trial(shelf.shuffled(name, seed), subject, LEARNED_FIRST)


def new_subjects(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Documents needed: median", "Worst", "Never", "Novelty: area", "With length"
    for name in NAMES:
        needed, areas, correlations = zip(*trials(shelf, name), strict=True)
        found = [it for it in needed if it != float("inf")]
        yield (
            name,
            f"{median(needed):.0f}",
            str(max(found)),
            f"{SUBJECTS - len(found)} of {SUBJECTS}",
            f"{mean(areas):.2f}",
            f"{mean(correlations):.2f}",
        )
