"""A taught tree beside the best of several linear classifiers, on the last fifth of a corpus.

python -m benchmarks.teaching CORPORA [--encoder NAME] [--seeds N...] [--corpora NAME...]
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.svm import LinearSVC

from benchmarks.quality.streams import DEFAULT_SHAPE, Item, Shelf
from topictree.text import english, excerpt
from topictree.text.cues import CueReader
from topictree_core import Model, Settings
from topictree_core.results import ROOT_ID
from topictree_core.routing import most_doubtful
from topictree_core.sections import Sections

CORPORA = "banking77", "agnews", "20ng", "corefx_issues", "airline_tweets"
FEW = 10
SURE = 0.9
SPOILED = 0.15
CUES = CueReader(english.STOP_WORDS)
Tags = list[str]
"""For each document of the first four fifths: its class, or "" if it is not tagged."""


class Answer(NamedTuple):
    name: str
    """Of the taught topic; empty outside them all."""
    probability: float
    leaf_id: int


def halves(shelf: Shelf, name: str, seed: int) -> tuple[list[Item], list[Item]]:
    items = [item for item in shelf.shuffled(name, seed) if item.labels]
    return items[: len(items) * 4 // 5], items[len(items) * 4 // 5 :]


def all_tags(items: list[Item]) -> Tags:
    return [item.labels[-1] for item in items]


def few_tags(items: list[Item]) -> Tags:
    """The first of each class."""
    seen: Counter[str] = Counter()
    return [tag if seen.update([tag]) or seen[tag] <= FEW else "" for tag in all_tags(items)]


def spoiled_tags(items: list[Item], seed: int) -> Tags:
    """A spoiled tag is any of the others, with equal chances."""
    chance, tags = random.Random(-seed), all_tags(items)
    classes = sorted(set(tags))
    for at in chance.sample(range(len(tags)), round(SPOILED * len(tags))):
        tags[at] = chance.choice([it for it in classes if it != tags[at]])
    return tags


def cues_of(item: Item) -> bytes:
    return CUES.of(excerpt(item.text, 200))


def hidden_classes(items: list[Item], seed: int) -> set[str]:
    classes = sorted(set(all_tags(items)))
    return set(random.Random(seed).sample(classes, len(classes) // 4))


def taught_tree(items: list[Item], tags: Tags) -> Model:
    """One pass in order, as `ingest --teach` makes it."""
    dimensions = max(len(item.document.vector) for item in items)
    model = Model(Settings(themes=False, dimensions=dimensions, **DEFAULT_SHAPE))
    for item, tag in zip(items, tags, strict=True):
        if tag and not model.steering.find([tag]):
            model.run()
            model.steering.make(ROOT_ID, [tag], by_aliases=True)
        slot = model.stage_add(item.document)
        model.routing.set_cues(slot, cues_of(item))
        if tag:
            model.steering.expect(slot, model.steering.find([tag]), 1)
    model.run()
    return model


def answers(model: Model, items: list[Item]) -> list[Answer]:
    taught = [topic.topic_id for topic in model.topics() if topic.taught]
    names = {topic_id: label[0] for topic_id, label in model.topic_labels(taught).items()}
    classified = model.classify([item.document for item in items], 1, map(cues_of, items))
    paths = [it.paths[0] for it in classified]
    tops = [path[:2][-1] for path in paths]
    return [
        Answer(names.get(top.topic_id, ""), top.probability, path[-1].topic_id)
        for top, path in zip(tops, paths, strict=True)
    ]


def best_peer(items: list[Item], tags: Tags, asked: list[Item]) -> float:
    """The highest accuracy of SVMs and regressions, each judged on the very documents asked.

    They get sublinear TF-IDF of all words, with and without pairs; or else the same vectors.
    """
    everything, tagged = items + asked, np.flatnonzero(tags)
    if dimensions := max(len(item.document.vector) for item in items):
        packed = b"".join(item.document.vector or bytes(dimensions) for item in everything)
        rows = np.frombuffer(packed, np.int8).reshape(-1, dimensions).astype(np.float32)
        tables = [rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)]
    else:
        texts = [item.text for item in everything]
        tables = [
            TfidfVectorizer(ngram_range=(1, n), min_df=n, sublinear_tf=True, token_pattern=r"\w+")
            .fit(texts[: len(items)])
            .transform(texts)
            for n in (1, 2)
        ]
    peers = [LinearSVC(C=c, dual=True, tol=0.1, random_state=0) for c in (0.1, 0.3, 1, 3)]
    peers += [LogisticRegression(C=c, solver="saga", tol=0.02, random_state=0) for c in (2, 10)]
    return max(
        accuracy(peer.fit(rows[tagged], np.array(tags)[tagged]).predict(rows[len(items) :]), asked)
        for rows in tables
        for peer in peers
    )


def examined(model: Model, tags: Tags, true_tags: Tags) -> dict[str, float]:
    """What `evaluate` says of a tree whose slots are the documents' positions."""
    found, _ = Model.load(Sections(model.save_tree())).routing.examine(len(tags))
    figures = {"evaluate says": float(np.mean(found["tag_id"] == found["placed_id"]))}
    if any(tag not in ("", true) for tag, true in zip(tags, true_tags, strict=True)):
        listed = found["slot"][most_doubtful(found)[:100]]
        figures["spoiled, of 100 listed"] = sum(tags[at] != true_tags[at] for at in listed)
    return figures


def accuracy(names: list[str], items: list[Item], counts: Callable[[str], bool] = bool) -> float:
    pairs = zip(names, all_tags(items), strict=True)
    return float(np.mean([name == tag for name, tag in pairs if counts(tag)]))


def routing(given: list[Answer], items: list[Item]) -> dict[str, float]:
    sure = [
        answer.name == tag
        for answer, tag in zip(given, all_tags(items), strict=True)
        if answer.name and answer.probability >= SURE
    ]
    return {
        "tree": accuracy([answer.name for answer in given], items),
        "right when sure": float(np.mean(sure)) if sure else np.nan,
        "sure": len(sure) / len(items),
    }


def discovery(
    given: list[Answer], before: list[Answer], items: list[Item], hidden: set[str]
) -> dict[str, float]:
    """`before` is from the tree that was taught every class."""
    strangers = [pair for pair in zip(given, all_tags(items), strict=True) if pair[1] in hidden]
    outside = [(answer.leaf_id, tag) for answer, tag in strangers if not answer.name]
    leaves, tags = zip(*outside, strict=True) if outside else ((), ())
    now, then = (
        accuracy([answer.name for answer in some], items, lambda tag: tag not in hidden)
        for some in (given, before)
    )
    return {
        "outside": len(outside) / len(strangers),
        "their leaves' AMI": adjusted_mutual_info_score(tags, leaves)
        if len(hidden) > 1
        else np.nan,
        "taught classes lose": then - now,
    }


def measure(shelf: Shelf, name: str, seed: int) -> dict[str, dict[str, float]]:
    items, asked = halves(shelf, name, seed)
    figures, given = {}, {}
    for title, tags in (
        ("All tags", all_tags(items)),
        (f"{SPOILED:.0%} of the tags wrong", spoiled_tags(items, seed)),
        (f"{FEW} tags a class", few_tags(items)),
    ):
        start = time.process_time()
        model = taught_tree(items, tags)
        speed = len(items) / (time.process_time() - start)
        given[title] = answers(model, asked)
        figures[title] = {
            "best peer": best_peer(items, tags, asked),
            **routing(given[title], asked),
            **examined(model, tags, all_tags(items)),
            "thousands a second": speed / 1000,
        }
    hidden = hidden_classes(items, seed)
    model = taught_tree(items, ["" if tag in hidden else tag for tag in all_tags(items)])
    found = discovery(answers(model, asked), given["All tags"], asked, hidden)
    return figures | {"A quarter of the classes never taught": found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default="")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101])
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    options = parser.parse_args()
    shelf = Shelf(options.folder, options.seeds, options.encoder)
    runs = {name: [measure(shelf, name, seed) for seed in shelf.seeds] for name in options.corpora}
    for title, figures in runs[options.corpora[0]][0].items():
        print(f"\n{title}\n\n| Corpus | {' | '.join(figures)} |\n|{'---|' * (len(figures) + 1)}")
        for name, seeds in runs.items():
            means = (np.mean([run[title][figure] for run in seeds]) for figure in figures)
            print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in means)} |")


if __name__ == "__main__":
    main()
