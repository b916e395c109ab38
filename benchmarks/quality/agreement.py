"""How well the tree agrees with each corpus's own labels: top-level NMI / leaf AMI."""

import random
from collections.abc import Callable, Iterator
from operator import attrgetter

from benchmarks.quality import peers
from benchmarks.quality.scores import Result, agreement, means, npmi, result_of, with_range
from benchmarks.quality.streams import Item, Row, Run, Shelf

NAMES = (
    "banking77", "stackoverflow_titles", "corefx_issues", "arxiv", "wikispeedia", "20ng", "agnews",
    "bbc",
)  # fmt: skip
INTENT_COUNTS = 5, 20, 77
INTENT_DOCUMENTS = 750
"""About as many as five intents have."""


def score(run: Run) -> list[float]:
    return agreement(Result(run.branches(), run.leaves(), []), run.items)


def size(run: Run) -> list[int]:
    levels = [topic.level for topic in run.model.topics()]
    return [levels.count(1), levels.count(max(levels))]


def _on_arrival(run: Run) -> list[float]:
    """Over the second half of the stream."""
    half = len(run.items) // 2
    result = Result(run.on_arrival(1)[half:], run.on_arrival(-1)[half:], [])
    return agreement(result, run.items[half:])


def on_each_corpus(shelf: Shelf) -> Iterator[Row]:
    yield (
        "Corpus", "Top-level NMI", "Leaf AMI", "On arrival", "First 200", "First 1,000",
        "Branches / leaves", "NPMI",
    )  # fmt: skip
    for name in NAMES if shelf.encoder else (*NAMES, "thucnews_zh"):
        streams = [shelf.shuffled(name, seed) for seed in shelf.seeds]
        runs = list(map(Run, streams))
        yield (
            name,
            *map(with_range, zip(*map(score, runs), strict=True)),
            means(list(map(_on_arrival, runs)), 2),
            *(means([score(Run(it[:count])) for it in streams], 2) for count in (200, 1000)),
            means(list(map(size, runs)), 0),
            means([[npmi(result_of(run), run.items)] for run in runs], 2),
        )


def of_peers(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Peer", "NMI / AMI", "Leaves", "NPMI"
    for name in NAMES:
        items = shelf.shuffled(name, shelf.seeds[0])
        fits = {eta: peers.hlda(items, eta) for eta in peers.HLDA_ETAS}
        eta = max(fits, key=lambda eta: sum(agreement(fits[eta], items)))
        results = {f"tomotopy hLDA, eta {eta}": fits[eta], "k-means": peers.k_means(items, 0)}
        for peer, it in results.items():
            scores = means([agreement(it, items)])
            yield name, peer, scores, str(len(it.words)), f"{npmi(it, items):.2f}"


def under_other_conditions(shelf: Shelf) -> Iterator[Row]:
    def refined(name: str, seed: int) -> Run:
        run = Run(shelf.shuffled(name, seed))
        run.refine(5)
        return run

    def ordered(key: str) -> Callable[[str, int], Run]:
        return lambda name, seed: Run(sorted(shelf.shuffled(name, seed), key=attrgetter(key)))

    conditions: dict[str, Callable[[str, int], Run]] = {
        "Shuffled": lambda name, seed: Run(shelf.shuffled(name, seed)),
        "Sorted by label": ordered("labels"),
        "In date order": ordered("time"),
        "Then five sweeps of `Refine`": refined,
        "No stop list": lambda name, seed: Run(shelf.shuffled(name, seed, "none")),
        "Depth 2": lambda name, seed: Run(shelf.shuffled(name, seed), depth=2),
        "Depth 4": lambda name, seed: Run(shelf.shuffled(name, seed), depth=4),
        "The preset `paper`": lambda name, seed: Run(shelf.shuffled(name, seed), preset="paper"),
    }
    yield "NMI / AMI", *NAMES
    for condition, learn in conditions.items():
        cells = []
        for name in NAMES:
            undated = "date" in condition and not any(item.time for item in shelf.items(name))
            cells.append(means([score(learn(name, it)) for it in shelf.seeds if not undated], 2))
        yield condition, *cells


def of_some_intents(shelf: Shelf, count: int, seed: int) -> list[Item]:
    items = shelf.shuffled("banking77", seed)
    chosen = random.Random(seed).sample(sorted({it.labels[0] for it in items}), count)
    return [it for it in items if it.labels[0] in chosen]


def leaves_by_subjects(shelf: Shelf) -> Iterator[Row]:
    yield "Intents", f"Leaves at {INTENT_DOCUMENTS} documents", "Leaves at 3,000", "Leaves at all"
    for count in INTENT_COUNTS:
        streams = [of_some_intents(shelf, count, seed) for seed in shelf.seeds]
        cells = [
            means([size(Run(it[:documents]))[1:] for it in streams], 0)
            for documents in (INTENT_DOCUMENTS, 3000, None)
        ]
        yield str(count), *cells
