"""How soon a new subject gets a leaf of its own."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice

from benchmarks.quality.streams import SEEDS, Item, Row, Run, Shelf

GROUPS = "sci.space", "sci.crypt", "rec.sport.hockey"
LEARNED_FIRST = 13_000
RETAINED = 5000
LEAST_LEAF = 10
CHECK_EVERY = 5


def _has_a_leaf(run: Run, group: str) -> bool:
    leaves = run.leaves()
    sizes = Counter(leaves)
    own = Counter(
        leaf for leaf, item in zip(leaves, run.items, strict=True) if item.labels[1] == group
    )
    return any(count >= LEAST_LEAF and 2 * count > sizes[leaf] for leaf, count in own.items())


def _documents_needed(items: list[Item], group: str, first: int, one_in: int, retain: int) -> str:
    """Under retention the other groups go round again, each document long since forgotten."""
    new = [item for item in items if item.labels[1] == group]
    others = cycle(item for item in items if item.labels[1] != group)
    run = Run()
    run.learn(islice(others, first), retain)
    for count, item in enumerate(new, 1):
        run.learn([*islice(others, one_in - 1), item], retain)
        if count % CHECK_EVERY == 0 and _has_a_leaf(run, group):
            return str(count)
    return "never"


def new_subjects(shelf: Shelf) -> Iterator[Row]:
    yield "New group", "As every fifth document", "At 2%, after five retention windows"
    streams = [shelf.shuffled("20ng", seed) for seed in SEEDS]
    for group in GROUPS:
        yield (
            group,
            ", ".join(_documents_needed(it, group, LEARNED_FIRST, 5, 0) for it in streams),
            ", ".join(_documents_needed(it, group, 5 * RETAINED, 50, RETAINED) for it in streams),
        )
