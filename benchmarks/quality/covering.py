"""How well the best single topic covers a set of documents: the F1 of all that is under it.

The measure does not punish a fine tree, so the number of leaves is given beside it.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.quality.scores import means
from benchmarks.quality.streams import Item, Row, Run, Shelf
from topictree_core.results import ROOT_ID

NAMES = (
    "banking77", "stackoverflow_titles", "corefx_issues", "agnews", "arxiv", "wikispeedia", "20ng",
)  # fmt: skip
TICKETS = "thunderbird"
FOUND = 0.4
RETAINED = 4000


def best_f1(topics: Iterable[np.ndarray], sets: np.ndarray) -> np.ndarray:
    """For each row of `sets`. Rows of both say which documents are in them."""
    rows, sets = np.array(list(topics), np.float32), sets.astype(np.float32)
    return (2 * (sets @ rows.T) / (sets.sum(1)[:, None] + rows.sum(1) + 1e-9)).max(1)


def subjects(folder: Path, texts: Iterable[str], topics: Iterable[np.ndarray]) -> list[float]:
    """The mean over the subjects, each a pattern on the title; and how many are found."""
    patterns = json.loads((folder / f"{TICKETS}_subjects.json").read_text()).values()
    titles = [text.partition("\n")[0].lower() for text in texts]
    sets = np.array([list(map(bool, map(re.compile(it).search, titles))) for it in patterns])
    scores = best_f1(topics, sets)
    return [scores.mean(), (scores >= FOUND).sum()]


def classes(labels: Sequence[list[str]], topics: Iterable[np.ndarray]) -> list[float]:
    """Over the broadest classes and over the finest, weighted by size."""
    topics, scores = list(topics), []
    for levels in 1, None:
        names = np.array(["/".join(it[:levels]) for it in labels])
        sets = names == np.unique(names[names != ""])[:, None]
        scores.append(np.average(best_f1(topics, sets), weights=sets.sum(1)))
    return scores


def _classes(run: Run, first: int = 0) -> list[float]:
    """Of the documents from one on. Earlier ones count against the topics that they are in."""
    labels = [it.labels if n >= first else [] for n, it in enumerate(run.items)]
    return classes(labels, run.members().values())


def _subjects(shelf: Shelf, run: Run) -> list[float]:
    return subjects(shelf.folder, (it.text for it in run.items), run.members().values())


def on_tickets(shelf: Shelf) -> Iterator[Row]:
    yield (
        "Order", "Subjects", "Found", "Leaves", "Top", "Most children", "Leaves under 10",
        "Largest leaf", "Unsorted",
    )  # fmt: skip
    orders: dict[str, Callable[[int], list[Item]]] = {
        "By date": lambda seed: shelf.items(TICKETS),
        "Shuffled": lambda seed: shelf.shuffled(TICKETS, seed),
    }
    for order, stream in orders.items():
        rows = []
        for seed in shelf.seeds:
            run = Run(stream(seed), seed=seed)
            children, sizes = Counter(it.parent_id for it in run.model.topics()), run.leaf_sizes()
            rows.append([
                *_subjects(shelf, run), len(sizes), children[ROOT_ID], max(children.values()),
                sum(it < 10 for it in sizes), max(sizes) / len(run.items),
                run.leaves().count(ROOT_ID) / len(run.items),
            ])  # fmt: skip
        forms = ".3f", *[".0f"] * 5, ".1%", ".1%"
        yield order, *map(_with_range, zip(*rows, strict=True), forms)


def _with_range(values: Sequence[float], form: str) -> str:
    return f"{mean(values):{form}} ({min(values):{form}}-{max(values):{form}})"


def on_each_corpus(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Classes: broad / fine", "Leaves"
    scores = []
    for name in NAMES:
        runs = [Run(shelf.shuffled(name, seed), seed=seed) for seed in shelf.seeds]
        scores += map(_classes, runs)
        yield name, means(scores[-len(runs) :]), means([[len(it.leaf_sizes())] for it in runs], 0)
    yield "Mean", means(scores), ""


def under_other_conditions(shelf: Shelf) -> Iterator[Row]:
    """On the first shuffle."""

    def refined(items: list[Item]) -> Run:
        run = Run(items)
        run.refine(5)
        return run

    conditions: dict[str, Callable[[list[Item]], Run]] = {
        "The defaults": Run,
        "Sorted by label": lambda items: Run(sorted(items, key=attrgetter("labels"))),
        "The first 1,000 alone": lambda items: Run(items[:1000]),
        "Then five sweeps of `Refine`": refined,
        "`--depth 3`": lambda items: Run(items, depth=3),
    }
    yield "Broad / fine", *NAMES
    for condition, learn in conditions.items():
        runs = (learn(shelf.shuffled(name, shelf.seeds[0])) for name in NAMES)
        yield condition, *(means([_classes(run)], 2) for run in runs)


def in_long_streams(shelf: Shelf) -> Iterator[Row]:
    yield "Stream", "Score", "Topics", "A fresh tree's score", "Its topics", "Memory against then"
    rows = []
    for seed in shelf.seeds:
        *others, last = (shelf.shuffled(it, seed) for it in (NAMES[1], NAMES[3], NAMES[0]))
        run, alone = Run([*others[0], *others[1], *last], seed=seed), Run(last, seed=seed)
        rows.append([_classes(run, len(run.items) - len(last))[1], _classes(alone)[1]])
    after, alone_score = means(rows).split(" / ")
    yield f"{NAMES[0]} after {NAMES[1]} and {NAMES[3]}", after, "", alone_score, "", ""
    for name in TICKETS, NAMES[0]:
        score = (
            (lambda it: _subjects(shelf, it)[0]) if name == TICKETS else lambda it: _classes(it)[1]
        )
        retained = RETAINED if name == TICKETS else RETAINED // 3
        rows = [_under_retention(shelf, name, seed, retained, score) for seed in shelf.seeds]
        cells = map(format, np.mean(rows, 0), (".3f", ".0f", ".3f", ".0f", ".2f"))
        yield f"{name}, retaining {retained:,}", *cells


def _under_retention(
    shelf: Shelf, name: str, seed: int, retained: int, score: Callable[[Run], float]
) -> list[float]:
    """Memory is compared with that after twice the retained number."""
    items = shelf.items(name) if name == TICKETS else shelf.shuffled(name, seed)
    run, memory = Run(items[:1], seed=seed), []
    for start in range(1, len(items), retained // 10):
        run.learn(items[start : start + retained // 10], retained)
        memory.append(run.model.memory_bytes)
    fresh = Run(run.items, seed=seed)
    sizes = [len(it.model.topics()) for it in (run, fresh)]
    return [score(run), sizes[0], score(fresh), sizes[1], memory[-1] / memory[20]]
