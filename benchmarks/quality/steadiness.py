"""How much stays as it was after 10% more of the same stream."""

from collections.abc import Iterator
from statistics import mean

from benchmarks.quality.streams import Item, Row, Run, Shelf

NAMES = "20ng", "agnews", "stackoverflow_titles", "thucnews_zh", "reuters21578"
FIRST_WINDOW = 5000
STARTS_PER_WINDOW = 10


def worst_window(items: list[Item]) -> list[float]:
    run, moments, worst = Run(), [], [1.0] * 3
    while (size := round(FIRST_WINDOW * 1.1 ** (len(moments) / STARTS_PER_WINDOW))) <= len(items):
        run.learn(items[len(run.items) : size])
        moments.append((run.branches(), run.leaves(), {it.topic_id for it in run.model.topics()}))
        if len(moments) > STARTS_PER_WINDOW:
            (*then, old_ids), (*now, ids) = moments[-1 - STARTS_PER_WINDOW], moments[-1]
            kept = [
                mean(run.successor(old) == new for old, new in zip(before, after, strict=False))
                for before, after in zip(then, now, strict=True)
            ]
            worst = list(map(min, worst, [*kept, len(old_ids & ids) / len(old_ids)]))
    return worst


def worst_windows(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Keep their top-level topic", "Keep their leaf", "Topics that keep their id"
    for name in NAMES:
        runs = [worst_window(shelf.shuffled(name, seed)) for seed in shelf.seeds]
        yield name, *(f"{min(column):.1%}" for column in zip(*runs, strict=True))
