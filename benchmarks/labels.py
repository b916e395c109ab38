"""How well labels tell their topics, on streams that are learned in the order of their dates.

It judges from the whole texts, with a tokeniser that the labels had no part in.
"""

import argparse
import math
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import fmean as mean

import Stemmer

import topictree
from benchmarks import corpora
from topictree.results import Topic
from topictree.text.english import STOP_WORDS
from topictree.text.markup import strip_markup
from topictree_core.moods import is_bare_mood

CORPORA = "threads_reviews", "airline_tweets", "thunderbird"
MEASURES = "Matched", "Only its parent's words", "Led by a bare word", "Leaves covered", "An id"
SAMPLE = 200
WIDESPREAD = 0.2
Words = frozenset[str]
_stem = cache(Stemmer.Stemmer("en").stemWord)


def words_of(text: str) -> Words:
    found = set(re.findall(r"[^\W\d]+", strip_markup(text).lower()))
    return frozenset(map(_stem, found - (STOP_WORDS - {"good", "better", "best"})))


def matched(text: Words, own: Words, all_labels: Sequence[Words], rarity: Counter[str]) -> float:
    """Whether its own label has the most in common with it. A tie is a guess."""
    scores = {it: sum(rarity[word] for word in sorted(it & text)) for it in all_labels}
    best = [it for it in all_labels if scores[it] == max(scores.values())]
    return (own in best) / len(best)


def judge(topics: Sequence[Topic], members: Mapping[int, Sequence[Words]]) -> list[float]:
    """Means over the topics but the root, which is the first."""
    everything = members[topics[0].topic_id]
    uses = Counter(chain.from_iterable(everything))
    rarity = Counter({word: math.log(len(everything) / count) for word, count in uses.items()})
    said = {it.topic_id: words_of(it.label) for it in topics}
    children = defaultdict(list)
    for it in topics:
        children[it.parent_id].append(it.topic_id)

    def sample(topic_id: int) -> Sequence[Words]:
        return members[topic_id][:: len(members[topic_id]) // SAMPLE + 1]

    def leaves(topic_id: int) -> list[int]:
        return [leaf for it in children[topic_id] for leaf in leaves(it)] or [topic_id]

    figures = defaultdict(list)
    for it in topics[1:]:
        terms = it.label.split(", ")
        first, own = words_of(terms[0]), said[it.topic_id]
        if len(siblings := [said[other] for other in children[it.parent_id]]) > 1:
            figures[0].append(mean(matched(x, own, siblings, rarity) for x in sample(it.topic_id)))
            if it.level > 1:
                figures[1].append(own <= said[it.parent_id])
        is_widespread = all(uses[word] > WIDESPREAD * len(everything) for word in first)
        figures[2].append(is_bare_mood(terms[0]) or (is_widespread and bool(first)))
        if children[it.topic_id]:
            wanted = list(filter(None, map(words_of, terms)))
            below = leaves(it.topic_id)
            shares = [mean(any(w <= x for w in wanted) for x in sample(leaf)) for leaf in below]
            figures[3].append(mean([x >= 0.2 for x in shares], [len(members[x]) for x in below]))
        figures[4].append("#" in it.label)
    return [mean(figures[at]) for at in range(len(MEASURES))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--read", action="store_true", help="print every label and line too")
    arguments = parser.parse_args()
    print(f"| Corpus | {' | '.join(MEASURES)} |\n" + "|---" * (1 + len(MEASURES)) + "|")
    for name in CORPORA:
        documents = corpora.load(arguments.corpora, name)
        texts = {it.id: words_of(it.text) for it in documents}
        members = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/db") as client:
            client.create_collection(themes=False)
            client.ingest({"id": it.id, "text": it.text} for it in documents)
            topics = [it for it in client.tree(word_count=0, lines=True) if it.document_count]
            for document in client.documents():
                for step in document.path:
                    members[step.topic_id].append(texts[document.id])
        print(f"| {name} | {' | '.join(f'{it:.0%}' for it in judge(topics, members))} |")
        for it in topics if arguments.read else ():
            print(f"{it.level} {it.document_count:5} {it.label:45} {it.line}")


if __name__ == "__main__":
    main()
