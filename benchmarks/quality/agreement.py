"""How well the tree agrees with each corpus's own labels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import mean

from benchmarks.quality import peers
from benchmarks.quality.scores import Result, ari, label_levels, medians, nmi, npmi, result_of
from benchmarks.quality.streams import SEEDS, Item, Row, Run, Shelf

NAMES = "20ng", "arxiv", "wikispeedia", "bbc", "agnews", "stackoverflow_titles", "thucnews_zh"
COLUMNS = "NMI", "ARI", "NPMI", "Branches / leaves"


def _cells(fits: Sequence[tuple[Result, Sequence[Item]]]) -> Row:
    sizes = [[len(set(result.branches)), len(result.words)] for result, _ in fits]
    return (
        medians([nmi(*fit) for fit in fits]),
        medians([ari(*fit) for fit in fits], 2),
        medians([[npmi(*fit)] for fit in fits], 2),
        medians(sizes, 0),
    )


def _forked_share(run: Run) -> float:
    """Of the branches, those with several leaves."""
    children = Counter(topic.parent_id for topic in run.model.topics() if topic.level == 2)
    return mean(count > 1 for count in children.values())


def on_each_corpus(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", *COLUMNS, "Branches with several leaves"
    for name in (*NAMES, "reuters21578"):
        runs = [Run(shelf.shuffled(name, seed)) for seed in SEEDS]
        forked = medians([[100 * _forked_share(run)] for run in runs], 0)
        yield name, *_cells([(result_of(run), run.items) for run in runs]), f"{forked}%"


def of_peers(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Peer", *COLUMNS
    for name in NAMES:
        items = shelf.shuffled(name, 0)
        fits = {eta: peers.hlda(items, eta) for eta in peers.HLDA_ETAS}
        eta = max(fits, key=lambda eta: sum(nmi(fits[eta], items)))
        yield name, f"tomotopy hLDA, eta {eta}", *_cells([(fits[eta], items)])
        yield name, "k-means", *_cells([(peers.k_means(items, seed), items) for seed in SEEDS])


def under_other_conditions(shelf: Shelf) -> Iterator[Row]:
    def refined(name: str, seed: int) -> Run:
        run = Run(shelf.shuffled(name, seed))
        run.refine(20)
        return run

    def by_date(name: str, seed: int) -> Run:
        return Run(sorted(shelf.shuffled(name, seed), key=lambda item: item.time))

    def by_label(name: str, seed: int) -> Run:
        return Run(sorted(shelf.shuffled(name, seed), key=lambda item: item.labels))

    conditions: dict[str, Callable[[str, int], Run]] = {
        "Shuffled": lambda name, seed: Run(shelf.shuffled(name, seed)),
        "In date order": by_date,
        "Sorted by label": by_label,
        "The first 200 documents": lambda name, seed: Run(shelf.shuffled(name, seed)[:200]),
        "Then 20 sweeps of `Refine`": refined,
        "No stop list": lambda name, seed: Run(shelf.shuffled(name, seed, "none")),
        "Depth 2": lambda name, seed: Run(shelf.shuffled(name, seed), depth=2),
        "Depth 4": lambda name, seed: Run(shelf.shuffled(name, seed), depth=4),
    }
    names = NAMES[:6]
    yield "NMI", *names
    for condition, learn in conditions.items():
        cells = []
        for name in names:
            undated = learn is by_date and not any(item.time for item in shelf.items(name))
            runs = [] if undated else [learn(name, seed) for seed in SEEDS]
            cells.append(medians([nmi(result_of(run), run.items) for run in runs], 2))
        yield condition, *cells


def _right_by_half(run: Run) -> list[float]:
    """How many of the surer and the less sure half have their leaf's commonest label."""
    level = label_levels(run.items) - 1
    placed = [
        (place.path[-1], item.labels[level])
        for place, item in zip(run.model.locate(run.slots), run.items, strict=True)
        if len(item.labels) > level and len(place.path) > 1
    ]
    pairs = Counter((step.topic_id, label) for step, label in placed)
    commonest = dict(pair for pair, _ in reversed(pairs.most_common()))
    placed.sort(key=lambda it: -it[0].probability)
    right = [100 * (commonest[step.topic_id] == label) for step, label in placed]
    return [mean(right[: len(right) // 2]), mean(right[len(right) // 2 :])]


def by_confidence(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Right, %: surer half / other half"
    for name in NAMES:
        yield name, medians([_right_by_half(Run(shelf.shuffled(name, seed))) for seed in SEEDS], 0)
