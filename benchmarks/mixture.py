"""Score the several paths of a document.

python -m benchmarks.mixture CORPORA [--only PART ...] [--names NAME ...] [--seeds N ...]

It drives the core directly. Labels serve only to score.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.quality.scores import label_levels, means
from benchmarks.quality.streams import SEEDS, Item, Row, Run, Shelf
from topictree.engine.queries.sentences import Sentences
from topictree.text import Tokenizer
from topictree_core import Document, pack_bag, unpack_bag
from topictree_core.results import Part

NAMES = (
    *("wikispeedia", "bbc", "20ng", "arxiv", "reuters21578"),
    *("agnews", "thucnews_zh", "stackoverflow_titles", "banking77"),
)
MOST_DOCUMENTS, HELD_OUT, SINGLES = 10_000, 600, 200
GAP = "\n\n"


class Trial:
    """A shuffle of one corpus, with its last documents held out."""

    def __init__(self, shelf: Shelf, name: str, seed: int) -> None:
        items = shelf.shuffled(name, seed)[:MOST_DOCUMENTS]
        self.learned, self.held = items[:-HELD_OUT], items[-HELD_OUT:]
        self.tokenizer = Tokenizer("zh" if name.endswith("_zh") else "en", stem=None)
        self._shelf = shelf

    def joined(self, pairs: Sequence[tuple[Item, Item]]) -> list[Item]:
        texts = [one.text + GAP + other.text for one, other in pairs]
        bags, encoded = self.tokenizer.bags(texts), self._shelf.made_of(texts)
        return [
            Item(it.document._replace(bag=bag), [], text=text)
            for it, bag, text in zip(encoded, bags, texts, strict=True)
        ]


def mixtures(run: Run, items: Sequence[Item], tokenizer: Tokenizer) -> list[list[Part]]:
    documents = [it.document for it in items]
    openers = [Sentences(it.text, tokenizer).openers(it.bag) for it in items]
    return run.model.mixtures_of(documents, run.model.classify(documents, 1), openers)


def ends(run: Run, items: Sequence[Item]) -> list[int]:
    return [it.paths[0][-1].topic_id for it in run.model.classify([it.document for it in items], 1)]


def branches(run: Run) -> dict[int, int]:
    top: dict[int, int] = {}
    for topic in run.model.topics():
        top[topic.topic_id] = top[topic.parent_id] if topic.level > 1 else topic.topic_id
    return top


def joined_and_single(trial: Trial, run: Run) -> list[float]:
    """The columns of `two_matters`. The run then has the texts too."""
    top = branches(run)
    placed = [it for it in zip(trial.held, ends(run, trial.held), strict=True) if it[1] != 1]
    singles, rest = [item for item, _ in placed], placed[SINGLES:]
    chosen = [(a, b) for a, b in zip(rest[::2], rest[1::2], strict=False) if top[a[1]] != top[b[1]]]
    joined = trial.joined([(a[0], b[0]) for a, b in chosen])

    def both(answers: list[list[Part]]) -> float:
        wanted = ({top[run.successor(leaf)] for _, leaf in pair} for pair in chosen)
        found = ({top[part.topic_id] for part in parts} for parts in answers)
        return mean(two <= got for two, got in zip(wanted, found, strict=True) if len(two) == 2)

    def one_branch(answers: list[list[Part]]) -> float:
        return mean(len({top[part.topic_id] for part in parts}) == 1 for parts in answers)

    of_joined, of_singles = (mixtures(run, it, trial.tokenizer) for it in (joined, singles))
    row = [both(of_joined), one_branch(of_singles), mean(len(it) == 1 for it in of_singles)]
    rightly = []
    for item, parts, ((first, one), (_, other)) in zip(joined, of_joined, chosen, strict=True):
        if {top[one], top[other]} <= {top[part.topic_id] for part in parts}:
            truth = np.where(np.arange(len(item.text)) < len(first.text), top[one], top[other])
            spans = Sentences(item.text, trial.tokenizer).spans(parts)
            hits = [truth[start:end] == top[topic_id] for topic_id, start, end in spans]
            rightly.append(np.concatenate(hits).mean())
    run.learn(singles[:SINGLES] + joined)
    top, stored = branches(run), run.model.mixtures(run.slots[len(trial.learned) :])
    return [*row, mean(rightly), both(stored[SINGLES:]), one_branch(stored[:SINGLES])]


def two_matters(shelf: Shelf, names: Sequence[str]) -> Iterator[Row]:
    yield (
        *("Corpus", "Joined: both", "Single: one branch", "Single: one path"),
        *("Text in the right branch", "Ingested, joined: both", "Ingested, single: one branch"),
    )
    for name in names or NAMES:
        trials = (Trial(shelf, name, seed) for seed in shelf.seeds)
        rows = [joined_and_single(trial, Run(trial.learned)) for trial in trials]
        yield name, *(f"{share:.0%}" for share in np.mean(rows, axis=0))


def against_ranked(shelf: Shelf, topics: Sequence[list[str]], seed: int) -> list[float]:
    """The columns of `several_topics`, for the held-out stories that have several.

    A leaf stands for the commonest topic of its stories. After the best paths, ranked ones are
    added by rank or by probability, as far as gives the most recall at the mixture's precision.
    """
    stories = random.Random(seed).sample(
        list(zip(shelf.items("reuters21578"), topics, strict=True)), len(topics)
    )
    learned, held = stories[::2], [it for it in stories[1::2] if len(it[1]) > 1]
    run, counts = Run(item for item, _ in learned), defaultdict(Counter)
    for leaf, (_, own) in zip(run.leaves(), learned, strict=True):
        counts[leaf].update(own)
    meaning = defaultdict(str, {leaf: it.most_common(1)[0][0] for leaf, it in counts.items() if it})
    items, wanted = [item for item, _ in held], sum(len(own) for _, own in held)
    answers = run.model.classify([it.document for it in items], 3)
    hits, guesses = [], []
    for (_, own), answer, parts in zip(
        held, answers, mixtures(run, items, Tokenizer("en", stem=None)), strict=True
    ):
        hits += [it in own for it in {meaning[part.topic_id] for part in parts}]
        ranked = {}
        for rank, (*_, (leaf, probability)) in enumerate(answer.paths):
            ranked.setdefault(meaning[leaf], (rank, -probability if rank else -1))
        guesses += [(*order, it in own) for it, order in ranked.items()]
    row = [mean(hits), sum(hits) / wanted]
    for order in itemgetter(0), itemgetter(1):
        found = np.cumsum([hit for *_, hit in sorted(guesses, key=order)])[len(held) - 1 :]
        precisions = found / (len(held) + np.arange(len(found)))
        row.append(found[precisions >= mean(hits)].max(initial=found[0]) / wanted)
    return [precisions[0], found[0] / wanted, *row]


def several_topics(shelf: Shelf, _: Sequence[str]) -> Iterator[Row]:
    yield (
        *("Shuffle", "Best path: precision", "Recall", "Mixture: precision", "Recall"),
        *("Recall at that precision: by rank", "By probability"),
    )
    with gzip.open(shelf.folder / "reuters21578.jsonl.gz", "rt", encoding="utf-8") as lines:
        topics = [sorted(set(json.loads(line).get("topics", ()))) for line in lines]
    rows = {str(seed): against_ranked(shelf, topics, seed) for seed in shelf.seeds}
    for name, row in (rows | {"Mean": np.mean(list(rows.values()), axis=0)}).items():
        yield name, *(f"{share:.1%}" for share in row)


def learned_as_parts(trial: Trial, items: Sequence[Item]) -> Run:
    """Each path of an arrival is learned as a document of its own."""
    run = Run()
    for start in range(0, len(items), 50):
        batch, pieces = items[start : start + 50], []
        for item, parts in zip(batch, mixtures(run, batch, trial.tokenizer), strict=True):
            words = unpack_bag(item.bag)
            others = [{word: words.pop(word) for word in part.words} for part in parts[1:]]
            pieces += [Item(Document(pack_bag(it)), []) for it in (words, *others)]
        run.learn(pieces)
    return run


def shares_in_learning(shelf: Shelf, names: Sequence[str]) -> Iterator[Row]:
    yield "Held-out AMI: learned whole / as parts", "As it is", "With a third of the texts joined"
    for name in names or ("bbc", "20ng", "reuters21578", "agnews", "banking77"):
        scores = []
        for seed in shelf.seeds:
            trial = Trial(shelf, name, seed)
            level, plain = label_levels(trial.held) - 1, trial.learned
            held = [it for it in trial.held if len(it.labels) > level]
            mixed = plain[::2] + trial.joined(list(zip(plain[1::4], plain[3::4], strict=False)))
            random.Random(seed).shuffle(mixed)
            runs = (it for s in (plain, mixed) for it in (Run(s), learned_as_parts(trial, s)))
            labels = [it.labels[level] for it in held]
            scores.append([adjusted_mutual_info_score(labels, ends(run, held)) for run in runs])
        yield name, means([it[:2] for it in scores]), means([it[2:] for it in scores])


PARTS = {"joined": two_matters, "reuters": several_topics, "learning": shares_in_learning}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--names", nargs="+", default=())
    parser.add_argument("--embed", default="", help="An encoder; not for the part on learning.")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, help="Tune on 0, 1 and 2.")
    options = parser.parse_args()
    shelf = Shelf(options.corpora, options.seeds, options.embed)
    for name in options.only:
        rows = PARTS[name](shelf, options.names)
        header = next(rows)
        print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
        for row in rows:
            print("|", " | ".join(row), "|", flush=True)
        print()


if __name__ == "__main__":
    main()
