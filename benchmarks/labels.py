"""How well labels tell their topics, beside each topic's three most distinctive words.

It judges from the whole texts, with a tokeniser and a stemmer that the labels had no part in.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean as mean
from typing import NamedTuple

import Stemmer

import topictree
from benchmarks import corpora
from topictree.text.english import STOP_WORDS

CORPORA = "banking77", "airline_tweets", "agnews"
SEED = 101
FEW = 0.05
MEASURES = "A real phrase", "A rare word", "Two forms", "Recall", "Precision", "Leaves covered"


class Text(NamedTuple):
    running: str
    words: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Text":
        words = re.findall(r"\w+", text.lower())
        return cls(f" {' '.join(words)} ", frozenset(words))


def share(texts: Sequence[Text], terms: Iterable[Text]) -> float:
    """Of the texts, those that have all the words of some term."""
    wanted = [term.words - STOP_WORDS for term in terms]
    return mean(any(words <= text.words for words in wanted) for text in texts)


def judge(
    terms: list[Text], own: list[Text], everything: list[Text], leaves: list[list[Text]]
) -> dict[str, float]:
    words = [word for term in terms for word in term.words - STOP_WORDS]
    phrases = [term.running for term in terms if len(term.words) > 1]
    recall = share(own, terms)
    figures = [
        any(mean(phrase in text.running for text in own) >= FEW for phrase in phrases),
        any(mean(word in text.words for text in own) < FEW for word in words),
        len(set(Stemmer.Stemmer("en").stemWords(words))) < len(words),
        recall,
        recall * len(own) / max(share(everything, terms) * len(everything), 1),
        *([mean(share(leaf, terms) >= 0.2 for leaf in leaves)] if leaves else []),
    ]
    return dict(zip(MEASURES, figures, strict=False))


def row(
    labels: Mapping[int, list[str]], members: Mapping[int, list[Text]], parents: Mapping[int, int]
) -> str:
    judged = []
    for topic_id, terms in labels.items():
        leaves = [members[it] for it, parent in parents.items() if parent == topic_id]
        judged.append(judge(list(map(Text.of, terms)), members[topic_id], members[1], leaves))
    return " | ".join(f"{mean(it[name] for it in judged if name in it):.0%}" for name in MEASURES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--read", action="store_true", help="print every label too")
    arguments = parser.parse_args()
    print(f"| Corpus | Label | {' | '.join(MEASURES)} |\n" + "|---" * 8 + "|")
    for name in CORPORA:
        documents = corpora.shuffled(corpora.load(arguments.corpora, name), SEED)
        texts = {it.id: Text.of(it.text) for it in documents}
        members = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/db") as client:
            client.create_collection(themes=False)
            client.ingest({"id": it.id, "text": it.text} for it in documents)
            topics = [it for it in client.tree(word_count=3) if it.level]
            for document in client.documents():
                for step in document.path:
                    members[step.topic_id].append(texts[document.id])
        parents = {it.topic_id: it.parent_id for it in topics}
        words = {it.topic_id: [word.word for word in it.words] for it in topics}
        labels = {it.topic_id: it.label.split(" #")[0].split(", ") for it in topics}
        for kind, terms in ("three words", words), ("**label**", labels):
            print(f"| {name} | {kind} | {row(terms, members, parents)} |")
        for it in topics if arguments.read else ():
            print(f"{it.level} {it.document_count:5} {' '.join(words[it.topic_id]):40} {it.label}")


if __name__ == "__main__":
    main()
